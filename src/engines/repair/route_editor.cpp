#include "engines/repair/route_editor.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "engines/tuning.h"

namespace ibweave::engines {

RouteEditor::RouteEditor(RepairState& state)
    : state_(state),
      graph_(state.graph),
      hop_cost_(tuning::kHopCost * state.loads.mean_price()),
      before_(graph_),
      next_(graph_.vertices().size()) {}

void RouteEditor::open(CountedTree& tree) {
  std::swap(before_, tree);
  for (const Vertex v : graph_.vertices()) next_[v] = before_.arrives(v) ? before_.next[v] : Channel();
}

/// Turns the old routes into the new ones, moving each changed switch's flow: first all off, then all on, so that no
/// step meets a loop.
void RouteEditor::close() {
  std::vector<Vertex> changed;
  for (const Vertex v : graph_.vertices()) {
    IBWEAVE_ASSERT(has_route(v));
    if (next_[v] != before_.next[v]) changed.push_back(v);
  }
  for (const Vertex v : changed) {
    send(v, -before_.flow[v]);
    before_.next[v] = Channel();
  }
  for (const Vertex v : changed) {
    before_.next[v] = next_[v];
    send(v, before_.flow[v]);
    state_.set_entry(before_.lid, next_[v]);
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
  IBWEAVE_ASSERT(has_route(v));
  float cost = 0;
  for (; v != home(); v = graph_.to(next(v))) cost += price(v, next(v));
  return cost;
}

bool RouteEditor::try_set(Channel c) {
  IBWEAVE_ASSERT(has_route(graph_.to(c)) && (state_.lanes.is_plain() || !state_.hitless));
  const Vertex v = graph_.from(c);
  for (Vertex on = graph_.to(c); on != home(); on = graph_.to(next(on))) {
    if (on == v) return false;
  }
  const std::size_t mark = state_.dependencies.mark();
  const Channel was = std::exchange(next_[v], c);
  if (state_.lanes.is_plain() ? add_turns_at(v) : add_ways_through(v)) return true;
  next_[v] = was;
  state_.dependencies.undo(mark);
  return false;
}

bool RouteEditor::try_set_path(std::span<const Channel> path) {
  const std::size_t mark = state_.dependencies.mark();
  std::vector<std::pair<Vertex, Channel>> undo;
  for (auto c = path.rbegin(); c != path.rend(); ++c) {
    undo.emplace_back(graph_.from(*c), next(graph_.from(*c)));
    if (try_set(*c)) continue;
    for (; !undo.empty(); undo.pop_back()) set(undo.back().first, undo.back().second);
    state_.dependencies.undo(mark);
    return false;
  }
  return true;
}

/// In one lane only the turns at both ends of the new channel are new. For a hitless update those with the old entries
/// count too, and a forwarding loop in some mixture would show as a cycle of them.
bool RouteEditor::add_turns_at(Vertex v) {
  const auto old_next = [&](Vertex at) { return state_.hitless ? state_.old_entries.at(at, before_.lid) : Channel(); };
  const Channel c = next(v);
  for (const Channel onward : {next(graph_.to(c)), old_next(graph_.to(c))}) {
    if (onward == graph_.reverse(c)) return false;
    if (onward.valid() && !state_.dependencies.try_add({c, onward})) return false;
  }
  for (const Channel back : graph_.out(v)) {
    const Channel in = graph_.reverse(back);
    const bool is_way_in = next(graph_.to(back)) == in || old_next(graph_.to(back)) == in;
    if (is_way_in && !state_.dependencies.try_add({in, c})) return false;
  }
  return true;
}

/// With lanes, what each sender's packets do further on is new as well.
bool RouteEditor::add_ways_through(Vertex v) {
  const auto add = [&](const deadlock::ChannelDependency& d, bool /*from_host*/) {
    return state_.dependencies.try_add(d);
  };
  for (std::vector<Vertex> senders{v}; !senders.empty();) {
    const Vertex sender = senders.back();
    senders.pop_back();
    if (!state_.lanes.follow(sender, before_.lid, next_, add)) return false;
    for (const Channel back : graph_.out(sender)) {
      if (next(graph_.to(back)) == graph_.reverse(back)) senders.push_back(graph_.to(back));
    }
  }
  return true;
}

}  // namespace ibweave::engines
