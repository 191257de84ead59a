#include "pipeline/update.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engines/auto/auto_engine.h"
#include "engines/repair/detours.h"
#include "update/stages.h"
#include "verify/interruptions.h"

namespace ibweave::pipeline {
namespace {

/// As many as a drain on a tree takes without detours.
constexpr std::size_t kFewStages = 7;

Routing on_lanes(ForwardingTables tables, const Routing& lanes) {
  return {std::move(tables), lanes.path_sls, lanes.sl2vl};
}

/// For the paths and the rows that packets can take: a file need not list the others.
bool have_same_lanes(const Fabric& fabric, const Routing& one, const Routing& other) {
  for (const PortId out : fabric.switch_ports()) {
    const SwitchId id = fabric.switch_at(out);
    if (!fabric.port(out).peer.valid() || (!one.sl2vl.has_rows(id) && !other.sl2vl.has_rows(id))) continue;
    for (const PortId in : fabric.ports(id)) {
      const auto row_in = [&](const Routing& routing) {
        return routing.sl2vl.map(id, fabric.port(in).number, fabric.port(out).number);
      };
      const bool is_way_in = fabric.port(in).peer.valid() || fabric.port(in).number == kManagementPort;
      if (is_way_in && row_in(one) != row_in(other)) return false;
    }
  }
  if (one.path_sls == other.path_sls) return true;
  for (const Lid lid : lids_in_use(fabric)) {
    for (const NodeId id : fabric.nodes()) {
      if (one.path_sls.sl(id, lid) != other.path_sls.sl(id, lid)) return false;
    }
  }
  return true;
}

/// Fills in what the verifier finds.
void prove(const Fabric& fabric, const Routing& before, const Routing& after, Update& update, const Control& control) {
  std::size_t done = 0;
  for_each_stage(before, after, update, [&](const Routing& earlier, const Routing& later) {
    control.checkpoint("proving stages", done++, update.stages.size());
    const verify::Transition mixtures = verify::judge_mixtures(fabric, earlier, later, update.traffic);
    update.is_free_of_loops &= mixtures.safe();
    update.interrupted += mixtures.lids_with_drops;  // one route each, at least
    const verify::Interruptions found = verify::count_interruptions(fabric, earlier.tables, later.tables, after.tables);
    update.interrupted += found.passing;
    update.given_up += found.lasting;
    if (done == update.stages.size() && later.tables != after.tables)
      throw std::logic_error("the stages do not end in the new tables");
  });
}

class UpdatePlanner {
 public:
  UpdatePlanner(const Fabric& fabric, const Routing& before, const Routing& after, verify::Traffic traffic,
                const Control& control)
      : fabric_(fabric), before_(before), after_(after), traffic_(traffic), control_(control) {}

  /// Nothing if no way is proven free of loops.
  std::optional<Update> plan() {
    if (have_same_lanes(fabric_, before_, after_)) {
      Update update{.traffic = traffic_};
      if (add_entries(before_.tables, after_.tables, after_, update)) offer(std::move(update));
      if (best_ && (!best_->is_hitless() || best_->stages.size() > kFewStages)) try_backwards();
      return std::move(best_);
    }
    if (try_lanes_at(before_.tables) || try_lanes_at(after_.tables)) return std::move(best_);
    try_lanes_at(engines::route_auto(fabric_, {.effort = engines::Effort::kFast}, control_).routing.tables);
    return std::move(best_);
  }

 private:
  /// True if that is hitless.
  bool try_lanes_at(const ForwardingTables& bridge) {
    if (!verify::judge_mixtures(fabric_, on_lanes(bridge, before_), on_lanes(bridge, after_), traffic_).safe())
      return false;
    Update update{.traffic = traffic_};
    if (!add_entries(before_.tables, bridge, before_, update)) return false;
    update.stages.push_back({.sets_lanes = true});
    if (add_entries(bridge, after_.tables, after_, update)) offer(std::move(update));
    return best_ && best_->is_hitless();
  }

  /// The search is greedy, so the way back may be shorter, or need no pause.
  void try_backwards() {
    const std::optional<update::Stages> back = find_stages(after_.tables, before_.tables, after_);
    if (!back || !back->paused.empty()) return;
    Update update{.traffic = traffic_};
    for (TableDelta& delta : update::reversed(back->deltas, after_.tables)) update.stages.push_back({std::move(delta)});
    offer(std::move(update));
  }

  std::optional<update::Stages> find_stages(const ForwardingTables& from, const ForwardingTables& to,
                                            const Routing& lanes) {
    const auto senders = traffic_ == verify::Traffic::kAll ? update::Senders::kAll : update::Senders::kHostsAndRouters;
    update::StageFinder finder(fabric_, lanes, senders, control_);
    const auto find_detours = [&](const ForwardingTables& tables, const ForwardingTables& other,
                                  const ForwardingTables* beside) {
      return engines::with_detours(fabric_, on_lanes(tables, lanes), other, beside, control_);
    };
    return update::plan_stages(finder, from, to, find_detours);
  }

  bool add_entries(const ForwardingTables& from, const ForwardingTables& to, const Routing& lanes, Update& update) {
    std::optional<update::Stages> stages = find_stages(from, to, lanes);
    if (!stages) return false;
    for (TableDelta& delta : stages->deltas) {
      const bool is_pause = delta == stages->paused;
      update.stages.push_back({.entries = std::move(delta), .is_pause = is_pause});
    }
    std::ranges::copy(stages->paused, std::back_inserter(update.paused));
    return true;
  }

  void offer(Update update) {
    prove(fabric_, before_, after_, update, control_);
    const auto cost = [](const Update& one) { return std::pair(one.interrupted, one.stages.size()); };
    if (update.is_free_of_loops && (!best_ || cost(update) < cost(*best_))) best_ = std::move(update);
  }

  const Fabric& fabric_;
  const Routing& before_;
  const Routing& after_;
  verify::Traffic traffic_;
  const Control& control_;
  std::optional<Update> best_;
};

}  // namespace

Update plan_update(const Fabric& fabric, const Routing& before, const VerifiedRouting& after, const Control& control) {
  using enum verify::Traffic;
  const Routing& goal = after.routing();
  for (const verify::Traffic traffic : {kAll, kBetweenHosts}) {
    const verify::TrafficReport& found = after.verification().of(traffic);
    if (!found.credit_loop.empty() ||
        std::ranges::count(found.faults, verify::Fate::kDropped, &verify::Fault::fate) > 0)
      continue;
    if (std::optional update = UpdatePlanner(fabric, before, goal, traffic, control).plan()) return std::move(*update);
  }
  Update at_once{.stages = {{differences(fabric, before.tables, goal.tables), true}}, .traffic = kBetweenHosts};
  prove(fabric, before, goal, at_once, control);
  const verify::TrafficReport old = verify::verify(fabric, before, {.control = control}).of(kBetweenHosts);
  at_once.old_has_loop = !old.credit_loop.empty() ||
                         std::ranges::count(old.faults, verify::Fate::kForwardingLoop, &verify::Fault::fate) > 0;
  return at_once;
}

std::optional<Routing> before_pause(const Routing& before, const Routing& after, const Update& update) {
  std::optional<Routing> found;
  auto stage = update.stages.begin();
  for_each_stage(before, after, update, [&](const Routing& earlier, const Routing& /*later*/) {
    if ((stage++)->is_pause && !found) found = earlier;
  });
  return found;
}

void for_each_stage(const Routing& before, const Routing& after, const Update& update,
                    const std::function<void(const Routing& earlier, const Routing& later)>& visit) {
  Routing earlier = on_lanes(before.tables, before);
  Routing later = earlier;
  const auto carry_out = [&](const UpdateStage& stage, Routing& routing) {
    apply_delta(stage.entries, routing.tables);
    if (stage.sets_lanes) routing = on_lanes(std::move(routing.tables), after);
  };
  for (const UpdateStage& stage : update.stages) {
    carry_out(stage, later);
    visit(earlier, later);
    carry_out(stage, earlier);
  }
}

}  // namespace ibweave::pipeline
