#include "linktest/locate.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <utility>

#include "linktest/baseline.h"

namespace ibweave {
namespace {

struct MeasuredFlow {
  std::size_t measurement = 0;
  std::vector<PortId> links;
  double gbps = 0;
  double expected = 0;
  bool slow = false;
  std::size_t picks = 0;  ///< how many of the picked cables explain it
};

class Locator {
 public:
  Locator(const Routes& routes, const std::vector<Measurement>& measurements, std::optional<double> efficiency)
      : fabric_(routes.fabric()), evidence_(fabric_.ports().size()), planned_(evidence_.size()) {
    std::vector<RateSample> samples;
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      std::vector<PortId> links = links_of(routes, measurements[i].row.flow);
      for (const PortId link : links) planned_[link] = true;
      if (const std::optional<double> gbps = measurements[i].gbps) {
        samples.push_back({line_rate(fabric_, links), *gbps});
        flows_.push_back({i, std::move(links), *gbps});
      }
    }
    for (const PortId link : evidence_.ids()) evidence_[link].link = link;
    if (!samples.empty()) weigh(find_baseline(samples, efficiency));
  }

  Diagnosis diagnose() && {
    find_candidates();
    for (const PortId cable : pick_cables()) add_group(cable);
    const auto rank = [](const Suspect& suspect) { return std::pair(suspect.group_size, suspect.group); };
    std::ranges::stable_sort(diagnosis_.suspects, {}, rank);
    for (const PortId link : evidence_.ids()) {
      const LinkEvidence& seen = evidence_[link];
      if (planned_[link] && seen.flows == 0) diagnosis_.unmeasured.push_back(link);
      if (seen.blamed && !named_.contains(cable_of(link))) diagnosis_.hidden.push_back(link);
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

  /// A link that carried more is not what held the flow back. That holds whatever the links' line rates are.
  [[nodiscard]] bool could_explain(PortId link, const MeasuredFlow& flow) const {
    const double best = evidence_[link].best_gbps;
    return best <= flow.gbps + diagnosis_.threshold * flow.expected &&
           best < (1 - diagnosis_.threshold / 2) * flow.expected;
  }

  void find_candidates() {
    for (std::size_t i = 0; i < flows_.size(); ++i) {
      if (!flows_[i].slow) continue;
      bool explained = false;
      for (const PortId link : flows_[i].links) {
        if (!could_explain(link, flows_[i])) continue;
        explained = evidence_[link].blamed = true;
        std::vector<std::size_t>& flows = explains_[cable_of(link)];
        if (flows.empty() || flows.back() != i) flows.push_back(i);
      }
      if (!explained) diagnosis_.unexplained.push_back(flows_[i].measurement);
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
    std::priority_queue<std::tuple<std::size_t, std::size_t, PortId>> queue;  // counts only fall, so may be stale
    for (const auto& [cable, flows] : explains_) queue.emplace(flows.size(), flows.size(), cable);
    std::vector<PortId> picked;
    while (!queue.empty()) {
      const auto [claimed, all, cable] = queue.top();
      queue.pop();
      const std::size_t left = flows_with(cable, 0).size();
      if (left == claimed) {
        picked.push_back(cable);
        for (const std::size_t i : explains_.at(cable)) ++flows_[i].picks;
      } else if (left > 0) {
        queue.emplace(left, all, cable);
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

  /// A pick, and the cables that could take its place.
  void add_group(PortId pick) {
    const std::vector<std::size_t> own = flows_with(pick, 1);
    std::vector<PortId> group;
    for (const PortId link : flows_[own.front()].links) {
      const auto found = explains_.find(cable_of(link));
      if (found == explains_.end() || !std::ranges::includes(found->second, own)) continue;
      if (named_.insert(found->first).second) group.push_back(found->first);
    }
    std::ranges::stable_sort(group, std::greater(), [&](PortId cable) { return explains_.at(cable).size(); });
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
  std::map<PortId, std::vector<std::size_t>> explains_;  // by cable: the slow flows that it could explain, rising
  std::set<PortId> named_;
  std::size_t groups_ = 0;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis locate_faults(const Routes& routes, const std::vector<Measurement>& measurements,
                        std::optional<double> efficiency) {
  return Locator(routes, measurements, efficiency).diagnose();
}

}  // namespace ibweave
