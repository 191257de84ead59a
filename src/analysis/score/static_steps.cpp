#include <algorithm>

#include "analysis/score/step_runners.h"
#include "support/parallel.h"
#include "tables/link_sharing.h"

namespace ibweave::analysis {
namespace {

class StepRunner {
 public:
  StepRunner(const NextHops& routes, const StepPlan& plan)
      : routes_(routes), plan_(plan), ranks_(plan.ranks), flows_(plan.slowness.size()), targets_(ranks_.size()) {}

  Targets& targets() { return targets_; }

  PatternScore run() {
    const std::size_t senders = send();
    if (senders == 0) return {};
    PatternScore score{.steps = 1};
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      const Congestion congestion = flows_.congestion(flow, [&](PortId link) { return plan_.slowness[link]; });
      score.bandwidth += congestion.share();
      score.weighted_bandwidth += congestion.weighted_share(host_slowness_[flow]);
      score.worst = std::max<double>(score.worst, congestion.flows);
    }
    score.bandwidth /= static_cast<double>(senders);
    score.weighted_bandwidth /= static_cast<double>(senders);
    return score;
  }

 private:
  static constexpr std::size_t kFlowsPerFetch = 64;
  static constexpr std::size_t kHopsPerFetch = 5;  // the switches on a way through three levels

  /// Each hop of a flow misses the cache. Taking many flows one hop at a time lets those misses overlap.
  void fetch_entries(std::size_t first, std::size_t last) {
    ahead_.clear();
    for (std::size_t place = first; place < last; ++place) {
      if (plan_.sends(place, targets_)) ahead_.emplace_back(ranks_[place].home, ranks_[targets_[place]].lid);
    }
    for (std::size_t hop = 0; hop < kHopsPerFetch; ++hop) {
      std::erase_if(ahead_, [](const auto& packet) { return !packet.first.valid(); });
      for (const auto& [at, lid] : ahead_) routes_.prefetch(at, lid);
      for (auto& [at, lid] : ahead_) {
        const PortId link = routes_.exit(at, lid);
        at = link.valid() ? routes_.next(link) : SwitchId();
      }
    }
  }

  std::size_t send() {
    flows_.clear();
    host_slowness_.clear();
    std::size_t senders = 0;
    for (std::size_t place = 0; place < ranks_.size(); ++place) {
      if (place % kFlowsPerFetch == 0) fetch_entries(place, std::min(place + kFlowsPerFetch, ranks_.size()));
      if (!plan_.sends(place, targets_)) continue;
      ++senders;
      const Rank& from = ranks_[place];
      const Rank& to = ranks_[targets_[place]];
      if (flows_.add(
              [&](auto visit) { return from.direct_peer == to.lid || routes_.follow(from.home, to.lid, visit); })) {
        host_slowness_.push_back(std::max(from.slowness, to.slowness));
      }
    }
    return senders;
  }

  const NextHops& routes_;
  const StepPlan& plan_;
  const std::vector<Rank>& ranks_;
  ConcurrentFlows<PortId> flows_;
  std::vector<double> host_slowness_;  // by flow
  Targets targets_;
  std::vector<std::pair<SwitchId, Lid>> ahead_;
};

}  // namespace

std::vector<PatternScore> run_each_step(const NextHops& routes, const StepPlan& plan) {
  std::vector<PatternScore> results(plan.steps);
  PerThread<StepRunner> runners([&] { return StepRunner(routes, plan); });
  parallel_for(plan.steps, [&](std::size_t step) {
    StepRunner& runner = runners.local();
    plan.aim(step, runner.targets());
    results[step] = runner.run();
  });
  return results;
}

}  // namespace ibweave::analysis
