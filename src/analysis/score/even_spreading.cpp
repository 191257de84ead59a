#include "analysis/score/even_spreading.h"

#include <atomic>

#include "topology/shape.h"

namespace ibweave::analysis {
namespace {

/// The parts of a route, from its end backwards. A sideways cable counts as climbing.
enum class Leg : std::uint8_t { kDown, kClimbing, kAny, kNone };

bool fits(Leg of_channel, Leg leg) { return of_channel == leg || leg == Leg::kAny; }

/// The shortest routes to one switch that keep to the order of the legs.
class LegSearch {
 public:
  LegSearch(const SwitchGraph& graph, const IdVector<Channel, Leg>& legs, Vertex home)
      : graph_(graph), legs_(legs), leg_(graph.vertices().size(), Leg::kNone), hops_(leg_.size()), at_hops_{{home}} {
    leg_[home] = Leg::kDown;
    for (const Leg leg : {Leg::kDown, Leg::kClimbing, Leg::kAny}) extend(leg);
  }

  [[nodiscard]] Leg leg_of(Vertex v) const { return leg_[v]; }
  [[nodiscard]] PortSet exits_of(Vertex v) const {
    PortSet exits;
    for (const Channel c : graph_.out(v)) {
      const Vertex next = graph_.to(c);
      if (hops_[next] + 1 == hops_[v] && leg_[next] <= leg_[v] && fits(legs_[c], leg_[v]))
        exits.add(graph_.port_number(c));
    }
    return exits;
  }

 private:
  /// Breadth first, from switches that start at different distances.
  void extend(Leg leg) {
    for (std::size_t hops = 0; hops < at_hops_.size() && reached_ < leg_.size(); ++hops) {
      std::vector<Vertex> further;
      for (const Vertex v : at_hops_[hops]) {
        for (const Channel back : graph_.out(v)) {
          const Vertex sender = graph_.to(back);
          if (leg_[sender] != Leg::kNone || !fits(legs_[graph_.reverse(back)], leg)) continue;
          leg_[further.emplace_back(sender)] = leg;
          hops_[sender] = hops + 1;
        }
      }
      if (!further.empty() && hops + 1 == at_hops_.size()) at_hops_.emplace_back();
      for (const Vertex v : further) at_hops_[hops + 1].push_back(v);
      reached_ += further.size();
    }
  }

  const SwitchGraph& graph_;
  const IdVector<Channel, Leg>& legs_;
  IdVector<Vertex, Leg> leg_;
  IdVector<Vertex, std::size_t> hops_;
  std::vector<std::vector<Vertex>> at_hops_;
  std::size_t reached_ = 1;
};

/// Off trees every channel leads down, so that a route is simply a shortest one.
IdVector<Channel, Leg> legs_of(const SwitchGraph& graph) {
  IdVector<Channel, Leg> legs(graph.channels().size(), Leg::kDown);
  for (const std::vector<SwitchId>& switches : graph.fabric().islands().switches) {
    const SwitchGraph island(graph.fabric(), switches);
    const std::optional levels = topology::find_shape(island).levels;
    for (const Vertex v : levels ? island.vertices() : IdRange<Vertex>(0, 0)) {
      const IdRange<Channel> out = graph.out(graph.vertex_of(island.switch_of(v)));
      for (std::size_t i = 0; i < out.size(); ++i) {
        if (levels->of[island.to(island.out(v)[i])] >= levels->of[v]) legs[out[i]] = Leg::kClimbing;
      }
    }
  }
  return legs;
}

}  // namespace

EvenSpreading spread_evenly(const Fabric& fabric, const Fabric* whole) {
  const SwitchGraph graph(fabric);
  const IdVector<Channel, Leg> legs = legs_of(whole != nullptr ? SwitchGraph(*whole) : graph);
  IBWEAVE_ASSERT(legs.size() == graph.channels().size());
  std::atomic<std::uint64_t> off_rule = 0;
  const auto choose = [&](Lid lid, bool is_first_of_switch, Choices& choices) {
    if (!is_first_of_switch) return;
    const SwitchId home = fabric.endpoint(fabric.owner(lid)).home;
    if (!home.valid()) return choices.ends.fill(WayEnd::kLost);
    const LegSearch search(graph, legs, graph.vertex_of(home));
    for (const Vertex v : graph.vertices()) {
      const bool is_apart = search.leg_of(v) == Leg::kNone;
      choices.onward[graph.switch_of(v)] = is_apart ? PortSet() : search.exits_of(v);
      choices.ends[graph.switch_of(v)] = is_apart ? WayEnd::kLost : WayEnd::kArrives;
      if (search.leg_of(v) == Leg::kAny) off_rule += graph.hosts(v).size() * graph.hosts(graph.vertex_of(home)).size();
    }
  };
  auto routes = std::make_unique<SpreadRoutes>(fabric, first_lids(fabric, fabric.hosts()), choose);
  return {std::move(routes), off_rule};
}

}  // namespace ibweave::analysis
