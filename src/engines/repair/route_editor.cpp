#include "engines/repair/route_editor.h"

#include <algorithm>
#include <utility>

namespace ibweave {

RouteEditor::RouteEditor(RepairState& state)
    : state_(state), graph_(state.index.graph()), toll_(kToll * state.loads.mean_price()), before_(graph_), now_(graph_) {}

void RouteEditor::open(Lid lid) {
  before_.load(state_.index, state_.tables, lid);
  add_loads(before_, -1);
  now_.lid = lid;
  now_.home = before_.home;
  for (const Vertex v : graph_.vertices()) now_.next[v] = before_.arrives[v] != 0 ? before_.next[v] : Channel();
}

void RouteEditor::close() {
  now_.analyse(graph_);
  add_loads(now_, 1);
  for (const Vertex v : graph_.vertices()) {
    if (next(v).valid() && next(v) != before_.next[v])
      state_.tables.set(graph_.switch_of(v), now_.lid, graph_.port_number(next(v)));
  }
}

void RouteEditor::add_loads(const Column& column, Load sign) {
  if (!graph_.fabric().endpoint(graph_.fabric().owner(column.lid)).is_host()) return;
  for (const Vertex v : column.downstream) {
    const Channel c = column.next[v];
    if (column.flow[v] != 0 && c.valid()) state_.loads.add(c, std::max(sign * column.flow[v], -state_.loads[c]));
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
  const Channel was = std::exchange(now_.next[v], c);
  if (state_.hitless ? add_mixed_waits(v) : add_waits(v)) return true;
  now_.next[v] = was;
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
    if (!plain && !state_.lanes.follow(sender, now_.lid, now_.next, add)) return false;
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
  return state_.index.at(v, state_.previous.port(graph_.switch_of(v), now_.lid));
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

}  // namespace ibweave
