#include "engines/repair/lone_entry.h"

namespace ibweave::engines {
namespace {

/// A TurnOracle that reads the tables themselves.
struct LoneEntry {
  [[nodiscard]] float cost_from(Vertex v) const {
    float cost = 0;
    for (Channel c = state.entries.at(v, lid); c.valid(); c = state.entries.at(state.graph.to(c), lid))
      cost += price(c);
    return cost;
  }
  [[nodiscard]] float cost_over(const Hop& hop, float beyond) const { return beyond + price(hop.channel); }
  [[nodiscard]] float surcharge(const Hop& hop) const {
    const Channel onward = state.entries.at(hop.to, lid);
    return onward.valid() && state.dependencies.was_refused({hop.channel, onward}) ? kBarred : 0;
  }
  [[nodiscard]] bool try_attach(const Hop& hop, float /*cost*/) const {
    const auto may_go_on = [&](const NextChannels& entries) {
      const Channel onward = entries.at(hop.to, lid);
      return !onward.valid() || state.dependencies.try_add({hop.channel, onward});
    };
    const std::size_t mark = state.dependencies.mark();
    const bool is_safe = may_go_on(state.entries) && (!state.hitless || may_go_on(state.old_entries));
    is_safe ? state.set_entry(lid, hop.channel) : state.dependencies.undo(mark);
    return is_safe;
  }
  [[nodiscard]] float price(Channel c) const { return hop_cost + state.loads.prices()[c]; }

  RepairState& state;
  Lid lid;
  float hop_cost;
};

}  // namespace

bool is_lone_entry(const RepairState& state, Vertex v, Lid lid) {
  const SwitchGraph& graph = state.graph;
  if (!graph.hosts(v).empty() && state.is_host(lid)) return false;
  for (const Channel back : graph.out(v)) {
    // Only at the LID's home can the new entry differ from the old, and there it leads to no switch.
    if (state.old_entries.at(graph.to(back), lid) == graph.reverse(back)) return false;
  }
  return true;
}

bool mend_lone_entry(RepairState& state, Dijkstra<>& dijkstra, Vertex v, Lid lid, float hop_cost) {
  IBWEAVE_ASSERT(state.lanes.is_plain() && is_lone_entry(state, v, lid));
  LoneEntry entry{state, lid, hop_cost};
  dijkstra.release(v);
  dijkstra.offer_hops_from(v, entry);
  return dijkstra.run(entry);
}

}  // namespace ibweave::engines
