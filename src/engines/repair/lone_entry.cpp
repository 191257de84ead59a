#include "engines/repair/lone_entry.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace ibweave::engines {
namespace {

Channel entry_in(const ForwardingTables& tables, const ChannelIndex& index, Vertex v, Lid lid) {
  return index.at(v, tables.port(index.graph().switch_of(v), lid));
}

}  // namespace

bool is_lone_entry(const RepairState& state, Vertex v, Lid lid) {
  const SwitchGraph& graph = state.index.graph();
  if (!graph.hosts(v).empty() && graph.fabric().endpoint(graph.fabric().owner(lid)).is_host()) return false;
  for (const Channel back : graph.out(v)) {
    // Only at the LID's home can the new entry differ from the old, and there it leads to no switch.
    if (entry_in(state.previous, state.index, graph.to(back), lid) == graph.reverse(back)) return false;
  }
  return true;
}

bool mend_lone_entry(RepairState& state, Vertex v, Lid lid, float toll) {
  const SwitchGraph& graph = state.index.graph();
  std::vector<std::pair<float, Channel>> offers;
  for (const Channel first : graph.out(v)) {
    float cost = 0;
    for (Channel c = first; c.valid(); c = entry_in(state.tables, state.index, graph.to(c), lid))
      cost += toll + state.loads.prices()[c];
    offers.emplace_back(cost, first);
  }
  std::ranges::sort(offers);
  for (const auto& offer : offers) {
    const Channel c = offer.second;
    const auto may_go_on = [&](const ForwardingTables& tables) {
      const Channel onward = entry_in(tables, state.index, graph.to(c), lid);
      return !onward.valid() || state.waits.try_add({c, onward});
    };
    const std::size_t mark = state.waits.mark();
    if (may_go_on(state.tables) && (!state.hitless || may_go_on(state.previous))) {
      state.tables.set(graph.switch_of(v), lid, graph.port_number(c));
      return true;
    }
    state.waits.undo(mark);
  }
  return false;
}

}  // namespace ibweave::engines
