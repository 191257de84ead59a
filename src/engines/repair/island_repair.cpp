#include "engines/repair/island_repair.h"

#include <algorithm>
#include <utility>

#include "engines/repair/improver.h"
#include "engines/repair/lone_entry.h"
#include "engines/search/demand.h"
#include "engines/tree_record.h"

namespace ibweave::engines {
namespace {

/// `first_lids` has the routes to each host's first LID. The others are counted here, since they are rare.
ChannelLoads loads_of(const ChannelIndex& index, const LinkLoads& first_lids, const ForwardingTables& tables) {
  const SwitchGraph& graph = index.graph();
  ChannelLoads loads(graph, uniform_host_cable_load(graph));
  for (const Channel c : graph.channels()) loads.add(c, static_cast<Load>(first_lids[graph.port(c)]));
  Column column(graph);
  for (const Lid lid : graph.fabric().max_lmc() > 0 ? lids_of(graph) : std::vector<Lid>()) {
    const Endpoint& owner = graph.fabric().endpoint(graph.fabric().owner(lid));
    if (!owner.is_host() || owner.lid == lid) continue;
    column.load(index, tables, lid);
    for (const Vertex v : column.downstream) {
      if (column.next[v].valid()) loads.add(column.next[v], column.flow[v]);
    }
  }
  loads.rescale();
  return loads;
}

}  // namespace

IslandRepair::IslandRepair(SwitchGraph graph, const Routing& previous, const LinkLoads& old_loads, Routing& routing,
                           const Control& control)
    : graph_(std::move(graph)),
      previous_(previous),
      control_(control),
      index_(graph_),
      lanes_(graph_, routing),
      waits_(graph_, lanes_.lanes()),
      inspection_(inspect(index_, lanes_, previous.tables, routing.tables, waits_)),
      state_{index_, lanes_, previous.tables, routing.tables, waits_, loads_of(index_, old_loads, routing.tables)} {}

bool IslandRepair::mend(const RepairOptions& options) {
  without_multicast_.assign(graph_.vertices().size(), false);
  for (const SwitchId id : options.without_multicast) {
    if (const Vertex v = graph_.vertex_of(id); v.valid()) without_multicast_[v] = true;
  }
  was_unsafe_ = !waits_.settle();
  if (was_unsafe_) keep_heaviest_waits(nullptr);
  tree_ = find_tree(graph_, lanes_, tree_hint(), without_multicast_, waits_);
  if (!tree_->fits && options.with_escape_tree) make_room_for_tree();

  const MendingRules rules{.sparing = options.max_changes.has_value()};
  if (!was_unsafe_ && !made_room_ && lanes_.is_plain() && attempt(rules, true)) return true;
  if (attempt(rules, false)) return true;
  if (attempt({.sparing = rules.sparing, .novelty_toll = 100}, false)) return true;
  if (tree_->fits) return false;
  make_room_for_tree();
  return attempt(rules, false);
}

IdVector<Channel, bool> IslandRepair::tree_hint() const {
  IdVector<Channel, bool> hint(graph_.channels().size());
  if (previous_.path_sls.all_zero()) {
    for (const Vertex v : graph_.vertices()) {
      const Channel c = index_.at(v, state_.tables.port(graph_.switch_of(v), tree_recording_lid(graph_)));
      if (c.valid()) hint[c] = true;
    }
    return hint;
  }
  const bool only_multicast = previous_.escape_tree.empty() && !previous_.multicast.empty();
  for (const PortId id : only_multicast ? previous_.multicast.front().ports : previous_.escape_tree) {
    const Port& port = graph_.fabric().port(id);
    const Vertex v = graph_.vertex_of(graph_.fabric().as_switch(port.node));
    if (v.valid() && index_.at(v, port.number).valid()) hint[index_.at(v, port.number)] = true;
  }
  return hint;
}

/// Starts the wait graph afresh, with the tree over these channels if there are any, and then as many of the old
/// routes' waits as fit.
void IslandRepair::keep_heaviest_waits(const IdVector<Channel, bool>* tree_first) {
  waits_.clear();
  if (tree_first != nullptr) tree_ = find_tree(graph_, lanes_, *tree_first, without_multicast_, waits_);
  for (const Wait& wait : waits_by_use(index_, lanes_, state_.tables)) waits_.try_add(wait);
}

void IslandRepair::make_room_for_tree() {
  IdVector<Channel, bool> channels;
  for (const Channel c : graph_.channels()) channels.add(tree_.value().tree.contains(c));
  keep_heaviest_waits(&channels);
  made_room_ = true;
}

/// Puts the LIDs with a lone broken entry last, since their way matters least. Returns how many were mended before one
/// failed.
std::size_t IslandRepair::mend_in_turn(const MendingRules& rules, std::vector<Lid>& lids) {
  const bool one_by_one = rules.trust_routes && lanes_.is_plain() && rules.novelty_toll == 0;
  const auto is_shared = [&](Lid lid) {
    const Vertex broken = inspection_.only_break[lid];
    return !one_by_one || !broken.valid() || !is_lone_entry(state_, broken, lid);
  };
  const auto shared =
      static_cast<std::size_t>(std::stable_partition(lids.begin(), lids.end(), is_shared) - lids.begin());
  Mender mender(state_, rules);
  std::size_t mended = mender.mend(std::span(lids).first(shared), control_);
  if (mended < shared) return mended;
  const float toll = RouteEditor::kToll * state_.loads.mean_price();
  waits_.set_patience(Patience::kNone);
  for (; mended < lids.size(); ++mended) {
    const Lid lid = lids[mended];
    if (mend_lone_entry(state_, inspection_.only_break[lid], lid, toll)) continue;
    waits_.set_patience(Patience::kEndless);
    if (mender.mend({&lid, 1}, control_) == 0) break;
  }
  return mended;
}

/// Leaves everything as it was if it fails.
bool IslandRepair::attempt(MendingRules rules, bool hitless) {
  const FoundTree& found = tree_.value();
  rules.trust_routes = !was_unsafe_ && !made_room_;
  rules.reserved = found.fits ? &found.tree : nullptr;
  state_.hitless = hitless;
  const ChannelLoads loads = state_.loads;
  const std::size_t mark = waits_.mark();
  const bool records_tree = found.fits && found.follows_hint && previous_.path_sls.all_zero();
  std::vector<Lid> lids = rules.trust_routes ? inspection_.damaged : lids_of(graph_);
  if (records_tree) std::erase(lids, tree_recording_lid(graph_));
  if (rules.trust_routes) waits_.set_patience(Patience::kWaning);
  const std::size_t mended = mend_in_turn(rules, lids);
  waits_.set_patience(Patience::kEndless);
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
  waits_.undo(mark);
  waits_.forget_refusals();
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
  std::vector<Channel> attractions = budget ? graph_.channels().to_vector() : idle_channels();
  if (attractions.empty() || budget == 0U) return;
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
