#include "deadlock/layering.h"

#include <algorithm>

namespace ibweave::deadlock {
namespace {

IncrementalOrder::Node node_of(Channel c) { return static_cast<IncrementalOrder::Node>(c.index()); }

}  // namespace

Layering::Layering(const SwitchGraph& graph) {
  std::size_t turns = 0;
  for (const Channel c : graph.channels()) {
    const IdRange<Channel> onward = graph.out(graph.to(c));
    turn_base_.add(turns - onward[0].index());  // may wrap round, which index_of undoes
    turns += onward.size();
  }
  refused_.resize(turns);
}

bool Layering::add_one(Turn turn, std::size_t lane) {
  std::uint32_t& uses = lanes_[lane].uses[index_of(turn)];
  if (uses == 0 && !lanes_[lane].graph.try_add(node_of(turn.in), node_of(turn.out))) return false;
  ++uses;
  return true;
}

bool Layering::try_add(std::span<const Turn> turns, std::size_t lane) {
  const LaneMask bit = LaneMask{1} << lane;
  if (std::ranges::any_of(turns, [&](Turn turn) { return (refused_[index_of(turn)] & bit) != 0; })) return false;
  while (lanes_.size() <= lane) {
    lanes_.push_back({IncrementalOrder(turn_base_.size()), std::vector<std::uint32_t>(refused_.size())});
  }
  bool any_new = false;
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (add_one(turns[i], lane)) {
      any_new = any_new || lanes_[lane].uses[index_of(turns[i])] == 1;
      continue;
    }
    remove(turns.first(i), lane);
    // The cycle may have run through the turns just taken back, and then says nothing about later paths.
    if (any_new && add_one(turns[i], lane)) {
      remove(turns.subspan(i, 1), lane);
    } else {
      refused_[index_of(turns[i])] |= bit;
    }
    return false;
  }
  return true;
}

std::size_t Layering::add_to_lowest(std::span<const Turn> turns) {
  LaneMask refused = 0;
  for (const Turn turn : turns) refused |= refused_[index_of(turn)];
  std::size_t lane = 0;
  while (lane < kMaxLanes && ((refused >> lane & 1) != 0 || !try_add(turns, lane))) ++lane;
  return lane;
}

void Layering::remove(std::span<const Turn> turns, std::size_t lane) {
  for (const Turn turn : turns) {
    if (--lanes_[lane].uses[index_of(turn)] == 0) lanes_[lane].graph.remove(node_of(turn.in), node_of(turn.out));
  }
}

void Layering::forget_refusals() { std::ranges::fill(refused_, 0); }

}  // namespace ibweave::deadlock
