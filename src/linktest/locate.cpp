#include "linktest/locate.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <utility>

#include "linktest/baseline.h"

namespace ibweave::linktest {
namespace {

struct MeasuredFlow {
  std::size_t measurement = 0;
  std::vector<PortId> links;
  double gbps = 0;
  double expected = 0;
  bool slow = false;
  std::size_t picks = 0;          ///< how many of the picked cables explain it
  std::vector<PortId> dead_back;  ///< with a rate of 0: the links of the way back that may be dead
};

using Likelihood = std::tuple<std::size_t, std::size_t, bool>;

class Locator {
 public:
  Locator(const NextHops& routes, const std::vector<Measurement>& measurements, std::optional<double> efficiency)
      : fabric_(routes.fabric()),
        evidence_(fabric_.ports().size()),
        planned_(evidence_.size()),
        alive_(evidence_.size()) {
    std::vector<RateSample> samples;
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      std::vector<PortId> links = links_of(routes, measurements[i].row.flow);
      IBWEAVE_ASSERT(!links.empty());
      for (const PortId link : links) planned_[link] = true;
      if (const std::optional<double> gbps = measurements[i].gbps) {
        samples.push_back({line_rate(fabric_, links), *gbps});
        flows_.push_back({i, std::move(links), *gbps});
      }
    }
    for (const PortId link : evidence_.ids()) evidence_[link].link = link;
    if (!samples.empty()) weigh(find_baseline(samples, efficiency));
    if (std::ranges::count(flows_, 0.0, &MeasuredFlow::gbps) > 0) follow_acknowledgements(routes, measurements);
  }

  /// Whether a flow got 0 though no link of either way can be dead, and a link of its own path could explain that.
  [[nodiscard]] bool spares_acknowledgements() const {
    return std::ranges::any_of(flows_, [&](const MeasuredFlow& flow) {
      return flow.gbps == 0 && flow.dead_back.empty() &&
             std::ranges::all_of(flow.links, [&](PortId link) { return alive_[link]; }) &&
             !candidates_for(flow).empty();
    });
  }

  void forget_ways_back() {
    for (MeasuredFlow& flow : flows_) flow.dead_back.clear();
  }

  Diagnosis diagnose() && {
    find_candidates();
    for (const PortId cable : pick_cables()) add_group(cable);
    const auto rank = [](const Suspect& suspect) { return std::pair(suspect.group_size, suspect.group); };
    std::ranges::stable_sort(diagnosis_.suspects, {}, rank);
    for (const PortId link : evidence_.ids()) {
      const LinkEvidence& seen = evidence_[link];
      if (planned_[link] && seen.flows == 0) diagnosis_.unmeasured.push_back(link);
      if (seen.blamed && seen.flows > 0 && !named_.contains(cable_of(link))) diagnosis_.hidden.push_back(link);
    }
    return std::move(diagnosis_);
  }

 private:
  [[nodiscard]] PortId cable_of(PortId link) const { return std::min(link, fabric_.port(link).peer); }

  void weigh(const Baseline& baseline) {
    diagnosis_ = {baseline.efficiency, baseline.noise, baseline.threshold, baseline.slow_throughout, flows_.size()};
    for (std::size_t i = 0; i < flows_.size(); ++i) {
      MeasuredFlow& flow = flows_[i];
      flow.expected = baseline.expected[i];
      flow.slow = flow.gbps < (1 - baseline.threshold) * flow.expected;
      diagnosis_.slow_flows += flow.slow ? 1 : 0;
      for (const PortId link : flow.links) {
        LinkEvidence& seen = evidence_[link];
        ++seen.flows;
        seen.slow_flows += flow.slow ? 1 : 0;
        seen.best_gbps = std::max(seen.best_gbps, flow.gbps);
        seen.expected_gbps = std::max(seen.expected_gbps, flow.expected);
      }
    }
  }

  void follow_acknowledgements(const NextHops& routes, const std::vector<Measurement>& measurements) {
    for (MeasuredFlow& flow : flows_) {
      std::vector<PortId> back = links_of(routes, way_back(fabric_, measurements[flow.measurement].row.flow));
      if (flow.gbps > 0) {
        for (const PortId link : flow.links) alive_[link] = true;
        for (const PortId link : back) alive_[link] = true;
      } else {
        flow.dead_back = std::move(back);
      }
    }
    for (MeasuredFlow& flow : flows_) std::erase_if(flow.dead_back, [&](PortId link) { return alive_[link]; });
  }

  /// A link that carried more is not what held the flow back. That holds whatever the links' line rates are.
  [[nodiscard]] bool could_explain(PortId link, const MeasuredFlow& flow) const {
    const double best = evidence_[link].best_gbps;
    return best <= flow.gbps + diagnosis_.threshold * flow.expected &&
           best < (1 - diagnosis_.threshold / 2) * flow.expected;
  }

  /// The links that could explain a slow flow, those of its own path first.
  [[nodiscard]] std::vector<PortId> candidates_for(const MeasuredFlow& flow) const {
    std::vector<PortId> links = flow.links;
    std::erase_if(links, [&](PortId link) { return !could_explain(link, flow); });
    links.insert(links.end(), flow.dead_back.begin(), flow.dead_back.end());
    return links;
  }

  void find_candidates() {
    for (std::size_t i = 0; i < flows_.size(); ++i) {
      if (!flows_[i].slow) continue;
      const std::vector<PortId> links = candidates_for(flows_[i]);
      for (const PortId link : links) {
        evidence_[link].blamed = true;
        std::vector<std::size_t>& flows = explains_[cable_of(link)];
        if (flows.empty() || flows.back() != i) flows.push_back(i);
      }
      for (const PortId link : flows_[i].dead_back) {
        LinkEvidence& seen = evidence_[link];
        ++seen.unanswered;
        if (seen.flows == 0) seen.expected_gbps = std::max(seen.expected_gbps, flows_[i].expected);
      }
      if (links.empty()) diagnosis_.unexplained.push_back(flows_[i].measurement);
    }
  }

  /// The flows of a cable that so many picks explain.
  [[nodiscard]] std::vector<std::size_t> flows_with(PortId cable, std::size_t picks) const {
    std::vector<std::size_t> flows = explains_.at(cable);
    std::erase_if(flows, [&](std::size_t i) { return flows_[i].picks != picks; });
    return flows;
  }

  /// Takes the cable that explains most of what is left, until nothing is; then drops those that later ones made
  /// needless.
  std::vector<PortId> pick_cables() {
    std::priority_queue<std::tuple<std::size_t, Likelihood, PortId>> queue;  // counts only fall, so may be stale
    for (const auto& [cable, flows] : explains_) queue.emplace(flows.size(), likelihood(cable), cable);
    std::vector<PortId> picked;
    while (!queue.empty()) {
      const auto [claimed, rank, cable] = queue.top();
      queue.pop();
      const std::size_t left = flows_with(cable, 0).size();
      if (left == claimed) {
        picked.push_back(cable);
        for (const std::size_t i : explains_.at(cable)) ++flows_[i].picks;
      } else if (left > 0) {
        queue.emplace(left, rank, cable);
      }
    }
    std::vector<PortId> needed;
    for (const PortId cable : picked) {
      if (!flows_with(cable, 1).empty()) {
        needed.push_back(cable);
      } else {
        for (const std::size_t i : explains_.at(cable)) --flows_[i].picks;
      }
    }
    return needed;
  }

  /// Higher for a cable that explains more flows by their data, then more at all, then for one that may be dead.
  [[nodiscard]] Likelihood likelihood(PortId cable) const {
    const std::vector<std::size_t>& flows = explains_.at(cable);
    const auto by_data = [&](std::size_t i) {
      const auto is_cause = [&](PortId link) { return cable_of(link) == cable && could_explain(link, flows_[i]); };
      return std::ranges::any_of(flows_[i].links, is_cause);
    };
    const auto may_be_dead = [&](PortId link) { return evidence_[link].blamed && !alive_[link]; };
    return {static_cast<std::size_t>(std::ranges::count_if(flows, by_data)), flows.size(),
            may_be_dead(cable) || may_be_dead(fabric_.port(cable).peer)};
  }

  /// A pick, and the cables that could take its place.
  void add_group(PortId pick) {
    const std::vector<std::size_t> own = flows_with(pick, 1);
    std::vector<PortId> group;
    std::vector<PortId> links = flows_[own.front()].links;
    links.insert(links.end(), flows_[own.front()].dead_back.begin(), flows_[own.front()].dead_back.end());
    for (const PortId link : links) {
      const auto found = explains_.find(cable_of(link));
      if (found == explains_.end() || !std::ranges::includes(found->second, own)) continue;
      if (named_.insert(found->first).second) group.push_back(found->first);
    }
    std::ranges::stable_sort(group, std::greater(), [&](PortId cable) { return likelihood(cable); });
    for (const PortId cable : group) {
      Suspect suspect{evidence_[cable], evidence_[fabric_.port(cable).peer], {}, groups_, group.size()};
      if (!suspect.there.blamed) std::swap(suspect.there, suspect.back);
      for (const std::size_t i : explains_.at(cable)) suspect.flows.push_back(flows_[i].measurement);
      diagnosis_.suspects.push_back(std::move(suspect));
    }
    ++groups_;
  }

  const Fabric& fabric_;
  std::vector<MeasuredFlow> flows_;
  IdVector<PortId, LinkEvidence> evidence_;
  LinkSet planned_;
  LinkSet alive_;  // carried some flow's data or acknowledgements; filled only if a flow got 0
  std::map<PortId, std::vector<std::size_t>> explains_;  // by cable: the slow flows that it could explain, rising
  std::set<PortId> named_;
  std::size_t groups_ = 0;
  Diagnosis diagnosis_;
};

/// What a diagnosis must assume: flows that failed for no reason, then faults.
std::pair<std::size_t, std::size_t> assumptions(const Diagnosis& diagnosis) {
  std::size_t groups = 0;
  for (const Suspect& suspect : diagnosis.suspects) groups = std::max(groups, suspect.group + 1);
  return {diagnosis.unexplained.size(), groups};
}

}  // namespace

Diagnosis locate_faults(const NextHops& routes, const std::vector<Measurement>& measurements,
                        std::optional<double> efficiency) {
  Locator locator(routes, measurements, efficiency);
  if (!locator.spares_acknowledgements()) return std::move(locator).diagnose();
  // Where faults let acknowledgements pass, the ways back only add suspects, unless they explain more.
  Diagnosis both_ways = Locator(locator).diagnose();
  locator.forget_ways_back();
  Diagnosis forward = std::move(locator).diagnose();
  if (assumptions(both_ways) < assumptions(forward)) return both_ways;
  return forward;
}

}  // namespace ibweave::linktest
