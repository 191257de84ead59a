#include "engines/repair/route_editor.h"

#include <algorithm>
#include <utility>

namespace ibweave::engines {

RouteEditor::RouteEditor(RepairState& state)
    : state_(state),
      graph_(state.index.graph()),
      toll_(kToll * state.loads.mean_price()),
      before_(graph_),
      next_(graph_.vertices().size()) {}

void RouteEditor::open(Column& column) {
  std::swap(before_, column);
  for (const Vertex v : graph_.vertices()) next_[v] = before_.arrives[v] != 0 ? before_.next[v] : Channel();
}

/// Turns the old routes into the new ones, moving each changed switch's flow: first all off, then all on, so that no
/// step meets a loop.
void RouteEditor::close() {
  std::vector<Vertex> changed;
  for (const Vertex v : graph_.vertices()) {
    if (next_[v] != before_.next[v]) changed.push_back(v);
  }
  for (const Vertex v : changed) {
    send(v, -before_.flow[v]);
    before_.next[v] = Channel();
  }
  for (const Vertex v : changed) {
    before_.next[v] = next_[v];
    send(v, before_.flow[v]);
    state_.tables.set(graph_.switch_of(v), before_.lid, graph_.port_number(next_[v]));
  }
}

/// The old routes may have a forwarding loop, so the steps are counted.
void RouteEditor::send(Vertex v, Load flow) {
  for (std::size_t step = 0; flow != 0 && before_.next[v].valid() && step < next_.size(); ++step) {
    const Channel c = before_.next[v];
    state_.loads.add(c, std::max(flow, -state_.loads[c]));
    v = graph_.to(c);
    before_.flow[v] = std::max<Load>(0, before_.flow[v] + flow);
  }
}

float RouteEditor::cost_from(Vertex v) const {
  float cost = 0;
  for (; v != home(); v = graph_.to(next(v))) cost += price(next(v));
  return cost;
}

bool RouteEditor::try_set(Vertex v, Channel c) {
  for (Vertex on = graph_.to(c); on != home(); on = graph_.to(next(on))) {
    if (on == v) return false;
  }
  const std::size_t mark = state_.waits.mark();
  const Channel was = std::exchange(next_[v], c);
  if (state_.hitless ? add_mixed_waits(v) : add_waits(v)) return true;
  next_[v] = was;
  state_.waits.undo(mark);
  return false;
}

bool RouteEditor::add_waits(Vertex v) {
  WaitGraph& waits = state_.waits;
  const bool plain = state_.lanes.is_plain();
  const Channel onward = next(graph_.to(next(v)));
  if (plain && onward.valid() && !waits.try_add({next(v), onward})) return false;
  // In one lane only the turns at v are new. With more, what each sender's packets do further on is new as well.
  std::vector<Vertex> senders{v};
  while (!senders.empty()) {
    const Vertex sender = senders.back();
    senders.pop_back();
    const auto add = [&](const Wait& wait, bool /*from_host*/) { return waits.try_add(wait); };
    if (!plain && !state_.lanes.follow(sender, before_.lid, next_, add)) return false;
    for (const Channel back : graph_.out(sender)) {
      const Channel in = graph_.reverse(back);
      if (next(graph_.to(back)) != in) continue;
      if (plain && !waits.try_add({in, next(v)})) return false;
      if (!plain) senders.push_back(graph_.to(back));
    }
  }
  return true;
}

Channel RouteEditor::old_next(Vertex v) const {
  return state_.index.at(v, state_.previous.port(graph_.switch_of(v), before_.lid));
}

/// Every old or new way in, with every old or new way out. A forwarding loop would show as a cycle of these waits.
bool RouteEditor::add_mixed_waits(Vertex v) {
  const Channel c = next(v);
  for (const Channel onward : {next(graph_.to(c)), old_next(graph_.to(c))}) {
    if (onward == graph_.reverse(c)) return false;
    if (onward.valid() && !state_.waits.try_add({c, onward})) return false;
  }
  for (const Channel back : graph_.out(v)) {
    const Channel in = graph_.reverse(back);
    const bool way_in = next(graph_.to(back)) == in || old_next(graph_.to(back)) == in;
    if (way_in && !state_.waits.try_add({in, c})) return false;
  }
  return true;
}

}  // namespace ibweave::engines
