#include "linktest/soak.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace ibweave::linktest {
namespace {

/// It has a measurement for each row of the plan, in order.
std::span<const Measurement> first_round(const std::vector<Measurement>& measurements) {
  const auto is_first = [&](const Measurement& measurement) { return measurement.round == measurements[0].round; };
  return {measurements.begin(), std::ranges::partition_point(measurements, is_first)};
}

std::size_t place_in(std::span<const Measurement> plan, const Measurement& measurement) {
  const auto found = std::ranges::lower_bound(plan, measurement.row, {}, &Measurement::row);
  return static_cast<std::size_t>(found - plan.begin());
}

/// Judges the round that starts at `next` against the whole plan, and moves on.
Diagnosis judge_round(const NextHops& routes, const std::vector<Measurement>& all, std::size_t& next,
                      std::optional<double> efficiency) {
  const std::span<const Measurement> plan = first_round(all);
  std::vector<Measurement> round;
  round.reserve(plan.size());
  for (const Measurement& measurement : plan) round.push_back({measurement.row});
  std::vector<std::size_t> origin(plan.size());
  for (const std::size_t number = all[next].round; next < all.size() && all[next].round == number; ++next) {
    const std::size_t place = place_in(plan, all[next]);
    round[place] = all[next];
    origin[place] = next;
  }
  Diagnosis diagnosis = locate_faults(routes, round, efficiency);
  for (std::size_t& i : diagnosis.unexplained) i = origin[i];
  for (Suspect& suspect : diagnosis.suspects) {
    for (std::size_t& i : suspect.flows) i = origin[i];
  }
  return diagnosis;
}

/// What all rounds say of one row of the plan.
struct RowRecord {
  std::size_t last_word = 0;
  std::size_t results = 0;
  std::size_t mentions = 0;
  std::map<Gap, std::size_t> gaps;
};

void add_evidence(LinkEvidence& sum, const LinkEvidence& more) {
  // What a direction got in a round that cleared it must not pass for what it got when it was slow.
  if (sum.blamed != more.blamed) {
    if (more.blamed) sum = more;
    return;
  }
  sum.flows += more.flows;
  sum.slow_flows += more.slow_flows;
  sum.unanswered += more.unanswered;
  sum.best_gbps = std::max(sum.best_gbps, more.best_gbps);
  sum.expected_gbps = std::max(sum.expected_gbps, more.expected_gbps);
}

class RoundMerger {
 public:
  explicit RoundMerger(const Fabric& fabric)
      : fabric_(fabric), unmeasured_in_(fabric.ports().size()), uncleared_in_(fabric.ports().size()) {}

  void add(const Diagnosis& round) {
    if (rounds_++ == 0 || round.measured > fullest_) {
      fullest_ = round.measured;
      sum_.efficiency = round.efficiency;
      sum_.noise = round.noise;
      sum_.threshold = round.threshold;
    }
    sum_.slow_throughout = sum_.slow_throughout || round.slow_throughout;
    sum_.measured += round.measured;
    sum_.slow_flows += round.slow_flows;
    sum_.unexplained.insert(sum_.unexplained.end(), round.unexplained.begin(), round.unexplained.end());
    for (const PortId link : round.unmeasured) ++unmeasured_in_[link];
    for (const PortId link : round.hidden) ++uncleared_in_[link];
    for (std::size_t i = 0; i < round.suspects.size(); ++i) {
      const Suspect& suspect = round.suspects[i];
      if (i == 0 || round.suspects[i - 1].group != suspect.group) groups_.emplace_back();
      groups_.back().push_back(suspect);
      ++uncleared_in_[suspect.there.link];
      if (suspect.back.blamed) ++uncleared_in_[suspect.back.link];
    }
  }

  Diagnosis merge() && {
    std::ranges::stable_sort(groups_, {}, [](const std::vector<Suspect>& group) { return group.size(); });
    for (const std::vector<Suspect>& group : groups_) take(group);
    for (Suspect& suspect : sum_.suspects) std::ranges::sort(suspect.flows);
    for (const PortId link : unmeasured_in_.ids()) {
      if (unmeasured_in_[link] == rounds_) {
        sum_.unmeasured.push_back(link);
      } else if (unmeasured_in_[link] + uncleared_in_[link] == rounds_ && !named_.contains(link)) {
        sum_.hidden.push_back(link);
      }
    }
    return std::move(sum_);
  }

 private:
  /// A group needs no new suspect if another round has named one of its cables already.
  void take(const std::vector<Suspect>& group) {
    bool explained = false;
    for (const Suspect& suspect : group) {
      const auto found = named_.find(suspect.there.link);
      if (found == named_.end()) continue;
      explained = true;
      Suspect& known = sum_.suspects[found->second];
      const bool same_way = known.there.link == suspect.there.link;
      add_evidence(known.there, same_way ? suspect.there : suspect.back);
      add_evidence(known.back, same_way ? suspect.back : suspect.there);
      known.flows.insert(known.flows.end(), suspect.flows.begin(), suspect.flows.end());
    }
    if (explained) return;
    const std::size_t number = sum_.suspects.empty() ? 0 : sum_.suspects.back().group + 1;
    for (const Suspect& suspect : group) {
      named_[suspect.there.link] = named_[fabric_.port(suspect.there.link).peer] = sum_.suspects.size();
      sum_.suspects.emplace_back(suspect).group = number;
    }
  }

  const Fabric& fabric_;
  std::size_t rounds_ = 0;
  std::size_t fullest_ = 0;
  IdVector<PortId, std::size_t> unmeasured_in_;  // so many rounds
  IdVector<PortId, std::size_t> uncleared_in_;
  std::vector<std::vector<Suspect>> groups_;
  std::map<PortId, std::size_t> named_;  // by either end: the place among the suspects
  Diagnosis sum_;
};

}  // namespace

Coverage coverage_of(const std::vector<Measurement>& measurements) {
  const std::span<const Measurement> plan = first_round(measurements);
  Coverage coverage{.flows = plan.size()};
  std::vector<RowRecord> records(plan.size());
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    const Measurement& measurement = measurements[i];
    if (i == 0 || measurement.round != measurements[i - 1].round) ++coverage.rounds;
    if (measurement.failed_once && measurement.gbps != 0.0) coverage.failed_once.push_back(i);
    RowRecord& record = records[place_in(plan, measurement)];
    record.last_word = i;
    ++record.mentions;
    ++(measurement.gbps ? record.results : record.gaps[measurement.gap]);
  }
  for (std::size_t place = 0; place < plan.size(); ++place) {
    RowRecord& record = records[place];
    coverage.results += record.results;
    if (record.results == 0) {
      coverage.unmeasured.push_back(record.last_word);
      continue;
    }
    if (record.mentions < coverage.rounds) record.gaps[Gap::kNotRun] += coverage.rounds - record.mentions;
    for (const auto& [gap, rounds] : record.gaps) coverage.lapses.push_back({plan[place].row, gap, rounds});
  }
  return coverage;
}

Diagnosis locate_in_rounds(const NextHops& routes, const std::vector<Measurement>& measurements,
                           std::optional<double> efficiency) {
  if (first_round(measurements).size() == measurements.size()) return locate_faults(routes, measurements, efficiency);
  RoundMerger merger(routes.fabric());
  for (std::size_t next = 0; next < measurements.size();)
    merger.add(judge_round(routes, measurements, next, efficiency));
  return std::move(merger).merge();
}

}  // namespace ibweave::linktest
