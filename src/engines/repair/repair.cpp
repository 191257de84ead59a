#include "engines/repair/repair.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engines/repair/grafting.h"
#include "engines/repair/lasting_lanes.h"
#include "engines/repair/mending.h"
#include "tables/changes.h"
#include "topology/shape.h"

namespace ibweave::engines {
namespace {

/// Moves no more of anyone's routes than `options` and safety demand.
std::optional<Solution> fit(const Fabric& fabric, const Routing& routing, const AutoOptions& steering,
                            RepairOptions options, const Control& control) {
  options.renewal = Renewal::kNone;
  options.max_changes.reset();
  return Mending(fabric, routing, steering, options, control).run();
}

Solution headed(Solution solution, Note first) {
  solution.notes.insert(solution.notes.begin(), std::move(first));
  return solution;
}

class Repair {
 public:
  Repair(const Fabric& fabric, const Routing& previous, AutoOptions steering, const RepairOptions& options,
         const Control& control)
      : fabric_(fabric),
        previous_(previous),
        steering_(std::move(steering)),
        options_(options),
        control_(control),
        mending_(fabric, previous, steering_, options, control) {
    steering_.lanes = std::min(std::max(steering_.lanes, mending_.lanes()), options.lane_limit.value_or(kMaxDataLanes));
  }

  Solution run() {
    if (options_.renewal == Renewal::kAlways) return afresh("that was asked for");
    if (const std::string reason = mending_.why_unusable(); !reason.empty()) return afresh(reason);
    const bool may_renew = options_.renewal >= Renewal::kOnReturn && !options_.max_changes;
    const std::uint64_t growth = may_renew ? mending_.growth() : 0;
    std::optional<Solution> fresh = growth > 0 ? with_old_sls() : std::nullopt;
    if (fresh && changes_to(*fresh) <= tuning::kNearlyFresh * growth)
      return headed(std::move(*fresh), {"Went back to a fresh routing, since equipment has returned or joined.", true});

    std::optional<Solution> mended = may_renew && growth == 0 ? mend_by_grafting() : std::nullopt;
    if (mended && options_.renewal == Renewal::kOnReturn) return std::move(*mended);
    if (!mended) mended = mending_.run();
    if (!mended) return afresh("no safe routes were found that let every pair keep its SL");
    const bool is_due = growth > 0 || options_.renewal == Renewal::kIfBehind;
    if (may_renew && growth == 0 && (is_due || mending_.made_hot_spot())) fresh = with_old_sls();
    if (!fresh) return std::move(*mended);
    const Lag lag = lag_behind(fabric_, mended->routing.tables, fresh->routing.tables, steering_);
    if (is_due ? lag.matters() : cures_hot_spot(*fresh, lag)) {
      return headed(std::move(*fresh),
                    {fmt::format("Went back to a fresh routing, since the mended tables had {}.", describe(lag))});
    }
    if (fresh->lag) mended->lag = lag;
    return std::move(*mended);
  }

 private:
  [[nodiscard]] std::uint64_t changes_to(const Solution& fresh) const {
    return count_changed_entries(fabric_, previous_.tables, fresh.routing.tables);
  }

  /// Nothing unless the damage is great, and the fabric a tree.
  [[nodiscard]] std::optional<Solution> mend_by_grafting() const {
    if (mending_.dead_ends() < tuning::kGraftingFrom || previous_.needs_lanes() || !steering_.avoid.nodes.empty() ||
        !steering_.avoid.cables.empty() ||
        !topology::find_shape(SwitchGraph(fabric_, fabric_.islands().switches[0])).levels)
      return {};
    const Routing fresh = route_afresh(fabric_, steering_, options_, control_).routing;
    const std::optional<Routing> grafted = fresh.needs_lanes() ? std::nullopt : graft(fabric_, previous_, fresh);
    std::optional<Solution> solution = grafted ? fit(fabric_, *grafted, steering_, options_, control_) : std::nullopt;
    if (solution)
      solution->notes.front() = {"Repaired the old tables: broken routes took the entries of a fresh routing.", true};
    return solution;
  }

  /// A failure is to move little, so the fresh routes must not differ all over.
  [[nodiscard]] bool cures_hot_spot(const Solution& fresh, const Lag& lag) const {
    return 1 + lag.busiest > tuning::kMendedHotSpot &&
           changes_to(fresh) * tuning::kEntriesPerCure <= fabric_.hosts().size() * fabric_.switches().size();
  }

  [[nodiscard]] Solution afresh(std::string_view reason) const {
    Solution solution = route_afresh(fabric_, steering_, options_, control_);
    const bool keeps_sls = keep_sls(fabric_, previous_, solution.routing.path_sls).unlike_fresh == 0;
    return headed(std::move(solution),
                  {fmt::format("Routed the fabric afresh, since {}.{}", reason,
                               keeps_sls ? "" : " SLs change, so connections that are open must be made again."),
                   keeps_sls && options_.renewal == Renewal::kAlways});
  }

  /// Fresh routes, as far as the SLs of surviving pairs allow. They have a lag only if they are the very ones.
  [[nodiscard]] std::optional<Solution> with_old_sls() const {
    Solution fresh = route_afresh(fabric_, steering_, options_, control_);
    KeptSls kept = keep_sls(fabric_, previous_, fresh.routing.path_sls);
    if (kept.unlike_fresh == 0) return fresh;
    if (kept.unlike_fresh * tuning::kPathsPerKeptSl <= fabric_.hosts().size() * fabric_.hosts().size()) {
      fresh.routing.path_sls = std::move(kept.sls);
      std::optional<Solution> bent = fit(fabric_, fresh.routing, steering_, options_, control_);
      if (bent) return Solution{std::move(bent->routing), std::move(fresh.notes)};
    }
    if (!previous_.path_sls.all_zero()) return {};
    AutoOptions on_sl_0 = steering_;
    on_sl_0.path_sls = false;
    fresh = route_afresh(fabric_, on_sl_0, options_, control_);
    fresh.lag.reset();
    return fresh;
  }

  const Fabric& fabric_;
  const Routing& previous_;
  AutoOptions steering_;
  const RepairOptions& options_;
  const Control& control_;
  Mending mending_;
};

}  // namespace

Solution repair(const Fabric& fabric, const Routing& previous, const AutoOptions& steering,
                const RepairOptions& options, const Control& control) {
  return Repair(fabric, previous, steering, options, control).run();
}

Solution route_afresh(const Fabric& fabric, const AutoOptions& steering, const RepairOptions& options,
                      const Control& control) {
  Solution solution = route_auto(fabric, steering, control);
  solution.lag.emplace();
  if (options.without_multicast.empty()) return solution;
  // Only a mending steers the escape tree.
  if (std::optional steered = fit(fabric, solution.routing, steering, options, control))
    solution.routing = std::move(steered->routing);
  return solution;
}

}  // namespace ibweave::engines
