// The channel dependency graph of Dally and Seitz, kept acyclic. Its nodes are buffers, one for each channel and lane,
// and an edge says that some packet in one waits for room in the other. Routes cannot deadlock while it has no cycle.
//
// Repair, multicast and lash add to it only what closes none. A dependency that is there, or that has been refused, is
// answered in O(1). A new one costs a search in an IncrementalOrder, which is mostly short and at worst O(turns).
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "deadlock/turns.h"
#include "graph/incremental_order.h"
#include "tables/lanes.h"

namespace ibweave::deadlock {

/// A packet on `in` waits for room on `out`.
struct ChannelDependency {
  Channel in;
  Channel out;
  Lane in_lane{0};
  Lane out_lane{0};

  friend auto operator<=>(const ChannelDependency&, const ChannelDependency&) = default;
};

/// How long to search for a cycle, in buffers met. Once long searches have met `most_in_vain` without clearing a
/// dependency, one that no short search clears is refused too. The default never gives up.
struct Patience {
  std::size_t short_search = 0;
  std::size_t most_in_vain = SIZE_MAX;
};

class ChannelDependencyGraph {
 public:
  /// Empty.
  ChannelDependencyGraph(const Turns& turns, std::size_t lanes);
  ChannelDependencyGraph(const ChannelDependencyGraph&) = delete;
  ChannelDependencyGraph& operator=(const ChannelDependencyGraph&) = delete;
  ~ChannelDependencyGraph() = default;

  /// Numbers the possible dependencies, from 0 to below size(). In one lane the number is the Turn's.
  [[nodiscard]] std::size_t index_of(const ChannelDependency& d) const {
    IBWEAVE_ASSERT(d.in_lane.index() < lanes_ && d.out_lane.index() < lanes_);
    return (turns_.between(d.in, d.out).index() * lanes_ + d.out_lane.index()) * lanes_ + d.in_lane.index();
  }
  [[nodiscard]] std::size_t size() const { return turns_.size() * lanes_ * lanes_; }

  /// Starts afresh with those whose number has a 1. False, with the graph empty, if they have a cycle. O(size()).
  bool assign(std::vector<std::uint8_t> present);
  void clear();

  [[nodiscard]] bool has(const ChannelDependency& d) const { return status_[index_of(d)] == kPresent; }
  /// A refusal is remembered until forget_refusals(), even if its cycle has been opened since.
  [[nodiscard]] bool was_refused(const ChannelDependency& d) const { return status_[index_of(d)] == kRefused; }
  void forget_refusals();

  /// True if the dependency is there afterwards.
  bool try_add(const ChannelDependency& d) { return has(d) || (!was_refused(d) && try_insert(d)); }
  /// A point in time for undo(), which takes out what try_add() has added since.
  [[nodiscard]] std::size_t mark() const { return added_.size(); }
  void undo(std::size_t mark);

  /// Adds all, or none, and counts a use of each.
  bool try_use(std::span<const ChannelDependency> dependencies);
  /// Ends such a use. A dependency leaves with its last.
  void release(std::span<const ChannelDependency> dependencies);

  /// Forgets the refusals so far, if they may have been for lack of it.
  void set_patience(Patience patience);
  [[nodiscard]] bool is_patient() const { return searched_in_vain_ < patience_.most_in_vain; }

 private:
  using Node = IncrementalOrder::Node;
  enum Status : std::uint8_t { kAbsent, kPresent, kRefused };

  [[nodiscard]] Node node(Channel c, Lane lane) const { return node_[buffer_of(lanes_, c, lane)]; }
  template <class Visit>
  void for_each_predecessor(Buffer to, Visit visit) const;
  void list_neighbours(Buffer buffer, std::vector<Node>& successors, std::vector<Node>& predecessors) const;
  IncrementalOrder& order();
  bool try_insert(const ChannelDependency& d);
  void erase(const ChannelDependency& d);

  const Turns& turns_;
  std::size_t lanes_;
  std::vector<std::uint8_t> status_;
  std::vector<std::uint32_t> further_uses_;  // beyond the first; empty until try_use() is called
  std::vector<std::size_t> refused_;
  std::vector<ChannelDependency> added_;
  Patience patience_;
  std::size_t searched_in_vain_ = 0;  // buffers, since a long search last cleared a dependency
  std::vector<Buffer> sorted_;        // by node, in the order that assign() found
  IdVector<Buffer, Node> node_;
  std::optional<IncrementalOrder> order_;  // made when the first search needs it
};

}  // namespace ibweave::deadlock
