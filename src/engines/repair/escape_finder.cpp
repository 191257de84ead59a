#include "engines/repair/escape_finder.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

namespace ibweave::engines {
namespace {

class EscapeFinder {
 public:
  EscapeFinder(const SwitchGraph& graph, const deadlock::LaneModel& lanes, const IdVector<Channel, bool>& hint,
               const IdVector<Vertex, bool>& dead_ends, deadlock::ChannelDependencyGraph& dependencies)
      : graph_(graph),
        lanes_(lanes),
        hint_(hint),
        dead_ends_(dead_ends),
        dependencies_(dependencies),
        to_parent_(graph.vertices().size()),
        tree_out_(graph.vertices().size()),
        carried_(graph.channels().size()),
        orphan_(graph.vertices().size(), true) {
    for (const Channel c : graph.channels()) {
      if (hint[c]) orphan_[graph.from(c)] = false;
    }
  }

  FoundTree run() && {
    bool fits = true;
    bool follows_hint = true;
    offer_neighbours(Vertex(0));
    for (std::size_t joined = 1; joined < graph_.vertices().size();) {
      auto& queue = *std::ranges::find_if(open_, [](const auto& channels) { return !channels.empty(); });
      const Channel c = queue.front();
      queue.pop_front();
      const Vertex v = graph_.from(c);
      if (v == Vertex(0) || to_parent_[v].valid()) continue;
      const bool forced = &queue == &open_[kRefused];
      if (!try_join(c, forced)) {
        open_[kRefused].push_back(c);
        follows_hint = follows_hint && !hint_[c];
        continue;
      }
      fits = fits && !forced;
      to_parent_[v] = c;
      offer_neighbours(v);
      ++joined;
    }
    dependencies_.forget_refusals();
    return {deadlock::EscapeTree(graph_, std::move(to_parent_)), fits, follows_hint};
  }

 private:
  /// A part that has lost its way to the root is best hung up by its own top, so that none of its routes turn round.
  enum Preference : std::uint8_t { kHinted, kFromOrphan, kOther, kRefused, kPastDeadEnd, kPreferences };

  void offer_neighbours(Vertex v) {
    for (const Channel out : graph_.out(v)) {
      const Channel c = graph_.reverse(out);
      if (to_parent_[graph_.from(c)].valid()) continue;
      const Preference stray = orphan_[graph_.from(c)] ? kFromOrphan : kOther;
      const Preference usual = hint_[c] || hint_[out] ? kHinted : stray;
      open_.at(dead_ends_[v] ? kPastDeadEnd : usual).push_back(c);
    }
  }

  /// `c` leads from a new switch into the tree.
  bool try_join(Channel c, bool forced) {
    const Channel back = graph_.reverse(c);
    const Vertex parent = graph_.to(c);
    const std::size_t mark = dependencies_.mark();
    newly_carried_.clear();
    tree_out_[graph_.from(c)].push_back(c);
    tree_out_[parent].push_back(back);
    if (forced) return true;

    bool safe = carry_from_endpoints(c) && carry_from_endpoints(back);
    for (const Channel other : tree_out_[parent]) {
      const Channel in = graph_.reverse(other);
      for (const Lane lane : IdRange<Lane>(0, lanes_.lanes())) {
        if (safe && other != back && (carried_[in] >> lane.index() & 1) != 0) safe = pass_on(in, lane, back);
      }
    }
    if (safe) return true;
    dependencies_.undo(mark);
    for (const auto& [channel, lane] : newly_carried_) carried_[channel] &= ~(1U << lane.index());
    tree_out_[graph_.from(c)].pop_back();
    tree_out_[parent].pop_back();
    return false;
  }

  bool carry_from_endpoints(Channel c) {
    const Vertex v = graph_.from(c);
    return std::ranges::all_of(graph_.endpoints(v), [&](EndpointId id) {
      return carry(c, lanes_.lane(v, graph_.fabric().endpoint(id).home_port, c, Sl(0)));
    });
  }

  /// What is on a channel of the tree may go on along all the others.
  bool carry(Channel c, Lane lane) {  // NOLINT(misc-no-recursion): as deep as the tree
    if ((carried_[c] >> lane.index() & 1) != 0) return true;
    carried_[c] |= 1U << lane.index();
    newly_carried_.emplace_back(c, lane);
    for (const Channel out : tree_out_[graph_.to(c)]) {
      if (out != graph_.reverse(c) && !pass_on(c, lane, out)) return false;
    }
    return true;
  }

  bool pass_on(Channel in, Lane lane, Channel out) {  // NOLINT(misc-no-recursion)
    const Lane after = lanes_.lane(in, out, Sl(0));
    return dependencies_.try_add({in, out, lane, after}) && carry(out, after);
  }

  const SwitchGraph& graph_;
  const deadlock::LaneModel& lanes_;
  const IdVector<Channel, bool>& hint_;
  const IdVector<Vertex, bool>& dead_ends_;
  deadlock::ChannelDependencyGraph& dependencies_;
  IdVector<Vertex, Channel> to_parent_;
  IdVector<Vertex, std::vector<Channel>> tree_out_;
  IdVector<Channel, unsigned> carried_;  // a bit for each lane
  std::vector<std::pair<Channel, Lane>> newly_carried_;
  IdVector<Vertex, bool> orphan_;
  std::array<std::deque<Channel>, kPreferences> open_;
};

}  // namespace

FoundTree find_escape_tree(const SwitchGraph& graph, const deadlock::LaneModel& lanes,
                           const IdVector<Channel, bool>& hint, const IdVector<Vertex, bool>& dead_ends,
                           deadlock::ChannelDependencyGraph& dependencies) {
  return EscapeFinder(graph, lanes, hint, dead_ends, dependencies).run();
}

}  // namespace ibweave::engines
