#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/score/step_runners.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::analysis {
namespace {

/// A figure for each step of a batch. The compiler's own vectors are named, since it finds no maximum of floats by
/// itself.
struct alignas(64) ByStep {
  static constexpr std::size_t kWidth = 8;
  using Floats = float __attribute__((vector_size(kWidth * sizeof(float))));

  [[gnu::always_inline]] void add(const ByStep& other) {
    low += other.low;
    high += other.high;
  }
  [[gnu::always_inline]] void raise_to(const ByStep& other) {
    low = low > other.low ? low : other.low;
    high = high > other.high ? high : other.high;
  }
  [[gnu::always_inline]] void scale(float factor) {
    low *= factor;
    high *= factor;
  }
  void add_one(std::size_t step) {
    auto& half = step < kWidth ? low : high;
    half[step % kWidth] += 1;
  }
  [[nodiscard]] float of(std::size_t step) const { return step < kWidth ? low[step] : high[step - kWidth]; }

  Floats low{};
  Floats high{};
};

constexpr std::size_t kStepsAtOnce = 2 * ByStep::kWidth;

/// Eighteen eighteenths of a flow are one flow, whatever the rounding.
double without_rounding(float load) {
  constexpr float kTolerance = 2e-5F;
  const float whole = std::round(load);
  return std::abs(load - whole) <= kTolerance * whole ? whole : load;
}

/// The one slowness of all links between switches; 0 if they differ.
double common_slowness(const Fabric& fabric, const StepPlan& plan) {
  std::set<double> found;
  for (const PortId link : fabric.switch_ports()) {
    if (fabric.peer_switch(link).valid()) found.insert(plan.slowness[link]);
  }
  return found.size() == 1 ? *found.begin() : 0;
}

/// Spreads each fan's flows forwards to load the links. Then it goes backwards, to find the highest load ahead of each
/// switch.
class BatchRunner {
 public:
  BatchRunner(const SpreadRoutes& routes, const StepPlan& plan, double slowness)
      : routes_(routes),
        plan_(plan),
        common_slowness_(slowness),
        targets_(plan.ranks.size()),
        flows_(routes.fan_count()),
        passed_(flows_.size()),
        loads_(routes.fabric().switch_ports().size()) {
    std::size_t stops = 0;
    for (std::size_t i = 0; i < routes.fan_count(); ++i) stops = std::max(stops, routes.fan(i).stops());
    at_stop_.assign(stops, {});
    is_reached_.assign(stops, 0);
  }

  void run(std::size_t first_step, std::span<PatternScore> scores) {
    std::array<std::size_t, kStepsAtOnce> senders{};
    for (std::vector<Flow>& some : flows_) some.clear();
    for (std::size_t step = 0; step < scores.size(); ++step) {
      plan_.aim(first_step + step, targets_);
      senders[step] = list_flows(step, scores[step]);
    }
    loads_.fill({});
    at_stop_.fill({});
    for (std::size_t fan = 0; fan < flows_.size(); ++fan) load_links(fan);
    judge_flows(scores, false);
    if (common_slowness_ == 0) {
      for (const PortId link : loads_.ids()) loads_[link].scale(static_cast<float>(plan_.slowness[link]));
      judge_flows(scores, true);
    }
    for (std::size_t step = 0; step < scores.size(); ++step) {
      if (senders[step] == 0) continue;
      scores[step].steps = 1;
      scores[step].bandwidth /= static_cast<double>(senders[step]);
      scores[step].weighted_bandwidth /= static_cast<double>(senders[step]);
    }
  }

 private:
  struct Flow {
    Fan::Stop from;
    std::uint32_t step = 0;
    double host_slowness = 0;
  };

  /// Returns the number of senders.
  std::size_t list_flows(std::size_t step, PatternScore& score) {
    std::size_t senders = 0;
    for (std::size_t place = 0; place < targets_.size(); ++place) {
      if (!plan_.sends(place, targets_)) continue;
      ++senders;
      const Rank& from = plan_.ranks[place];
      const Rank& to = plan_.ranks[targets_[place]];
      if (from.direct_peer == to.lid) {
        score = {.bandwidth = score.bandwidth + 1, .weighted_bandwidth = score.weighted_bandwidth + 1, .worst = 1};
      } else if (routes_.fan_to(to.lid).end(from.home) == WayEnd::kArrives) {
        flows_[routes_.fan_index(to.lid)].push_back(
            {Fan::stop_of(from.home), static_cast<std::uint32_t>(step), std::max(from.slowness, to.slowness)});
      }
    }
    return senders;
  }

  IBWEAVE_WIDE_VECTORS void load_links(std::size_t index) {
    passed_[index].clear();
    if (flows_[index].empty()) return;
    for (const Flow& flow : flows_[index]) {
      at_stop_[flow.from].add_one(flow.step);
      is_reached_[flow.from] = 1;
    }
    const Fan& fan = routes_.fan(index);
    ByStep* const loads = &*loads_.begin();  // no store can move these
    ByStep* const at_stop = &*at_stop_.begin();
    for (std::uint32_t fork = 0; fork < fan.forks().size(); ++fork) {
      const Fan::Stop stop = fan.forks()[fork].stop;
      if (std::exchange(is_reached_[stop], 0) == 0) continue;
      passed_[index].push_back(fork);
      ByStep share = at_stop_[stop];
      at_stop_[stop] = {};
      share.scale(1 / static_cast<float>(std::max<std::size_t>(1, fan.exit_count(fork))));
      fan.for_each_exit(fork, [&](PortId link, Fan::Stop next) {
        loads[link.index()].add(share);
        at_stop[next.index()].add(share);
        is_reached_[next] = 1;
      });
    }
  }

  IBWEAVE_WIDE_VECTORS void find_highest_loads(std::size_t index) {
    const Fan& fan = routes_.fan(index);
    for (auto fork = passed_[index].rbegin(); fork != passed_[index].rend(); ++fork) {
      ByStep on_links;
      ByStep beyond;
      fan.for_each_exit(*fork, [&](PortId link, Fan::Stop next) {
        on_links.raise_to(loads_[link]);
        beyond.raise_to(at_stop_[next]);
      });
      on_links.raise_to(beyond);
      at_stop_[fan.forks()[*fork].stop] = on_links;
    }
  }

  void judge_flows(std::span<PatternScore> scores, bool loads_are_weighted) {
    for (std::size_t fan = 0; fan < flows_.size(); ++fan) {
      find_highest_loads(fan);
      for (const auto& [from, step, host_slowness] : flows_[fan]) {
        const float highest = at_stop_[from].of(step);
        PatternScore& score = scores[step];
        if (loads_are_weighted) {
          score.weighted_bandwidth += 1 / std::max(1.0, without_rounding(highest / static_cast<float>(host_slowness)));
          continue;
        }
        const double load = without_rounding(highest);
        score.bandwidth += 1 / std::max(1.0, load);
        score.worst = std::max({score.worst, load, 1.0});
        if (common_slowness_ > 0)
          score.weighted_bandwidth += host_slowness / std::max(host_slowness, load * common_slowness_);
      }
    }
  }

  const SpreadRoutes& routes_;
  const StepPlan& plan_;
  double common_slowness_;
  Targets targets_;
  std::vector<std::vector<Flow>> flows_;            // these two by fan
  std::vector<std::vector<std::uint32_t>> passed_;  // the forks that its flows reach
  IdVector<PortId, ByStep> loads_;
  IdVector<Fan::Stop, ByStep> at_stop_;  // what passes, and later the highest load ahead
  IdVector<Fan::Stop, std::uint32_t> is_reached_;
};

}  // namespace

std::vector<PatternScore> run_each_step(const SpreadRoutes& routes, const StepPlan& plan) {
  std::vector<PatternScore> results(plan.steps);
  const double slowness = common_slowness(routes.fabric(), plan);
  PerThread<BatchRunner> runners([&] { return BatchRunner(routes, plan, slowness); });
  parallel_blocks(plan.steps, kStepsAtOnce, [&](std::size_t first, std::size_t last) {
    runners.local().run(first, std::span(results).subspan(first, last - first));
  });
  return results;
}

}  // namespace ibweave::analysis
