#include "engines/repair/island_repair.h"

#include <algorithm>
#include <utility>

#include "engines/repair/local_search.h"
#include "engines/tree_record.h"

namespace ibweave::engines {
namespace {

/// `first_lids` has the routes to each host's first LID. The others are counted here, since they are rare.
void count_old_loads(const LinkLoads& first_lids, RepairState& state) {
  const Fabric& fabric = state.graph.fabric();
  for (const Channel c : state.graph.channels()) state.loads.add(c, static_cast<Load>(first_lids[state.graph.port(c)]));
  CountedTree tree(state.graph);
  for (const Lid lid : state.lids) {
    if (!state.is_host(lid) || fabric.endpoint(fabric.owner(lid)).lid == lid) continue;
    tree.load(state, lid);
    for (const Vertex v : tree.order) {
      if (tree.next[v].valid()) state.loads.add(tree.next[v], tree.flow[v]);
    }
  }
  state.loads.rescale();
}

}  // namespace

IslandRepair::IslandRepair(SwitchGraph graph, OldRouting& old, const NextHops& hops, Routing& routing,
                           const Control& control)
    : state_(std::move(graph), old.hops, hops, routing),
      graph_(state_.graph),
      old_(old),
      previous_(old.routing),
      control_(control),
      inspection_(inspect(previous_.tables, old.survey, state_)) {}

void IslandRepair::count_loads() {
  if (busiest_before_) return;
  if (!old_.loads) {
    old_.loads = old_.survey != nullptr ? old_.survey->counted.loads_of(old_.hops)
                                        : count_routes(graph_.fabric(), previous_.tables);
  }
  count_old_loads(*old_.loads, state_);
  busiest_before_ = state_.loads.busiest();
}

std::uint64_t IslandRepair::growth(const IdVector<PortId, bool>& is_avoided) const {
  const auto returned = static_cast<std::uint64_t>(
      std::ranges::count_if(inspection_.returned, [&](Channel c) { return !is_avoided[graph_.port(c)]; }));
  const std::uint64_t column = graph_.vertices().size();
  const std::uint64_t per_channel = column * graph_.host_count() / std::max<std::size_t>(1, graph_.channels().size());
  return inspection_.joined * column + returned * (per_channel + 1);
}

void IslandRepair::leave_room_for(const NextHops& other, Room room) {
  const auto sorted = [&](const NextChannels& entries) {
    std::vector<deadlock::ChannelDependency> dependencies = dependencies_by_use(state_, entries);
    std::ranges::sort(dependencies);
    return dependencies;
  };
  const std::vector theirs = sorted(NextChannels(graph_, other));
  if (room == Room::kAllTurns) return void(std::ranges::copy(theirs, std::back_inserter(kept_first_)));
  const std::vector ours = sorted(state_.entries);
  std::ranges::set_difference(theirs, ours, std::back_inserter(kept_first_));
  std::ranges::set_difference(ours, theirs, std::back_inserter(kept_first_));
}

bool IslandRepair::mend(const RepairOptions& options) {
  without_multicast_.assign(graph_.vertices().size(), false);
  for (const SwitchId id : options.without_multicast) {
    if (const Vertex v = graph_.vertex_of(id); v.valid()) without_multicast_[v] = true;
  }
  if (!kept_first_.empty()) return mend_round_kept_turns();
  if (inspection_.is_unsafe) keep_heaviest_dependencies(nullptr);
  tree_ = find_escape_tree(graph_, state_.lanes, tree_hint(), without_multicast_, state_.dependencies);
  if (!tree_->fits && options.with_escape_tree) make_room_for_tree();

  const LocalRepairRules rules{.sparing = options.max_changes.has_value()};
  if (!inspection_.is_unsafe && !made_room_ && state_.lanes.is_plain() && attempt(rules, true)) return true;
  if (attempt(rules, false)) return true;
  if (attempt({.sparing = rules.sparing, .avoid_new_turns = true}, false)) return true;
  if (tree_->fits) return false;
  make_room_for_tree();
  return attempt(rules, false);
}

bool IslandRepair::mend_round_kept_turns() {
  const IdVector<Channel, bool> hint = tree_hint();
  keep_heaviest_dependencies(&hint);
  made_room_ = true;
  return attempt({.sparing = true, .avoid_new_turns = true}, false);
}

IdVector<Channel, bool> IslandRepair::tree_hint() const {
  IdVector<Channel, bool> hint(graph_.channels().size());
  if (previous_.path_sls.all_zero()) {
    for (const Vertex v : graph_.vertices()) {
      const Channel c = state_.entries.at(v, tree_recording_lid(graph_));
      if (c.valid()) hint[c] = true;
    }
    return hint;
  }
  const bool only_multicast = previous_.escape_tree.empty() && !previous_.multicast.empty();
  for (const PortId id : only_multicast ? previous_.multicast.front().ports : previous_.escape_tree) {
    const Port& port = graph_.fabric().port(id);
    const Vertex v = graph_.vertex_of(graph_.fabric().as_switch(port.node));
    const Channel c = v.valid() ? graph_.channel_at(v, port.number) : Channel();
    if (c.valid()) hint[c] = true;
  }
  return hint;
}

/// Starts the dependency graph afresh, with the tree over these channels if there are any, and then as many of the old
/// routes' dependencies as fit.
void IslandRepair::keep_heaviest_dependencies(const IdVector<Channel, bool>* tree_first) {
  state_.dependencies.clear();
  for (const deadlock::ChannelDependency& d : kept_first_) state_.dependencies.try_add(d);
  if (tree_first != nullptr)
    tree_ = find_escape_tree(graph_, state_.lanes, *tree_first, without_multicast_, state_.dependencies);
  for (const deadlock::ChannelDependency& d : dependencies_by_use(state_, state_.entries))
    state_.dependencies.try_add(d);
}

void IslandRepair::make_room_for_tree() {
  IdVector<Channel, bool> channels;
  for (const Channel c : graph_.channels()) channels.add(tree_.value().tree.contains(c));
  keep_heaviest_dependencies(&channels);
  made_room_ = true;
}

/// Leaves everything as it was if it fails.
bool IslandRepair::attempt(LocalRepairRules rules, bool hitless) {
  const FoundTree& found = tree_.value();
  rules.trust_routes = !inspection_.is_unsafe && !made_room_;
  rules.escape = found.fits ? &found.tree : nullptr;
  state_.hitless = hitless;
  if (!rules.trust_routes || !inspection_.damaged.empty()) count_loads();
  const ChannelLoads loads = state_.loads;
  const std::size_t mark = state_.dependencies.mark();
  const bool is_record_broken = std::ranges::binary_search(inspection_.damaged, tree_recording_lid(graph_));
  const bool records_tree =
      found.fits && (found.follows_hint || is_record_broken || made_room_) && previous_.path_sls.all_zero();
  std::vector<Lid> lids = rules.trust_routes ? inspection_.damaged : state_.lids;
  if (records_tree) std::erase(lids, tree_recording_lid(graph_));
  const std::size_t mended = repair_locally(state_, rules, inspection_.only_break, lids, control_);
  if (mended == lids.size()) {
    if (records_tree) record_tree(graph_, found.tree, state_.tables);
    return true;
  }
  for (const Lid lid : std::span(lids).first(mended)) {
    const SwitchId home = graph_.fabric().endpoint(graph_.fabric().owner(lid)).home;
    for (const Vertex v : graph_.vertices()) {
      const SwitchId id = graph_.switch_of(v);
      if (id != home) state_.tables.set(id, lid, previous_.tables.port(id, lid));
    }
  }
  state_.loads = loads;
  state_.dependencies.undo(mark);
  state_.dependencies.forget_refusals();
  return false;
}

/// A switch that was drained, or cut off but for one cable, has some that were never gone and are idle all the same.
std::vector<Channel> IslandRepair::idle_channels() const {
  IdVector<Vertex, bool> has_returned(graph_.vertices().size());
  for (const Channel c : inspection_.returned) has_returned[graph_.from(c)] = true;
  std::vector<Channel> idle = graph_.channels().to_vector();
  std::erase_if(idle, [&](Channel c) {
    const bool near_one = has_returned[graph_.from(c)] || has_returned[graph_.to(c)];
    return !std::ranges::binary_search(inspection_.returned, c) && (!near_one || state_.loads[c] > 0);
  });
  return idle;
}

void IslandRepair::rebalance(std::optional<std::uint64_t> budget) {
  if (budget ? budget == 0U : inspection_.returned.empty()) return;
  count_loads();
  std::vector<Channel> attractions = budget ? graph_.channels().to_vector() : idle_channels();
  if (attractions.empty()) return;
  state_.loads.rescale();
  improve(state_, attractions, budget.value_or(UINT64_MAX), control_);
  if (budget || !state_.hitless) return;
  // A safe transition is preferred, but not at the price of a cable that stays idle.
  std::erase_if(attractions, [&](Channel c) { return state_.loads[c] > 0; });
  state_.hitless = false;
  if (!attractions.empty()) improve(state_, attractions, UINT64_MAX, control_);
}

std::optional<std::vector<PortId>> IslandRepair::escape_tree() const {
  return tree_ && tree_->fits ? std::optional(tree_->tree.cables()) : std::nullopt;
}

}  // namespace ibweave::engines
