// Which buffers wait for which under the routes so far. It never takes a wait that would close a credit loop.
#pragma once

#include <optional>
#include <vector>

#include "fabric/switch_graph.h"
#include "graph/incremental_order.h"
#include "tables/lanes.h"

namespace ibweave::engines {

/// A packet on `in` waits for room on `out`.
struct Wait {
  Channel in;
  Channel out;
  Lane in_lane{0};
  Lane out_lane{0};

  friend auto operator<=>(const Wait&, const Wait&) = default;
};

/// How long to search for a wait's cycle. Without patience, a wait is refused unless a short search clears it.
enum class Patience : std::uint8_t {
  kNone,
  kWaning,  ///< ends when long searches keep finding cycles, as nearly all do on a fat tree
  kEndless,
};

class WaitGraph {
 public:
  /// Empty, and not yet settled.
  WaitGraph(const SwitchGraph& graph, std::size_t lanes);
  WaitGraph(const WaitGraph&) = delete;
  WaitGraph& operator=(const WaitGraph&) = delete;
  ~WaitGraph() = default;

  /// Adds a wait unchecked. Only before settle(), but from any thread.
  void note(const Wait& wait) { status_[index_of(wait)] = kPresent; }
  /// The same if `present`, without a branch. Each wait may be named once.
  void note_if(bool present, const Wait& wait) { status_[index_of(wait)] = present ? kPresent : kAbsent; }
  /// False if what was noted has a cycle; then only clear() may follow.
  bool settle();
  /// Leaves it empty and settled.
  void clear();

  [[nodiscard]] bool has(const Wait& wait) const { return status_[index_of(wait)] == kPresent; }
  [[nodiscard]] bool was_refused(const Wait& wait) const { return status_[index_of(wait)] == kRefused; }
  bool try_add(const Wait& wait);

  /// Forgets the refusals so far, if they may have been for lack of it.
  void set_patience(Patience patience);
  [[nodiscard]] bool is_patient() const;

  /// A point in time for undo().
  [[nodiscard]] std::size_t mark() const { return added_.size(); }
  /// Takes out what was added since. Refusals that were due to it stand until forget_refusals().
  void undo(std::size_t mark);
  void forget_refusals();

  /// A number of its own for each wait.
  [[nodiscard]] std::size_t index_of(const Wait& wait) const {
    const Place& place = places_[wait.in];
    const std::size_t way_out = wait.out.index() - place.first_out.index();
    return ((place.first + way_out) * lanes_ + wait.in_lane.index()) * lanes_ + wait.out_lane.index();
  }

 private:
  using Node = IncrementalOrder::Node;
  enum Status : std::uint8_t { kAbsent, kPresent, kRefused };

  struct Place {
    std::size_t first = 0;  // among the turns
    Channel first_out;
  };

  [[nodiscard]] std::size_t buffer(Channel c, Lane lane) const { return c.index() * lanes_ + lane.index(); }
  template <class Visit>
  void for_each_successor(std::size_t from, Visit visit) const;
  void list_neighbours(std::size_t b, std::vector<Node>& successors, std::vector<Node>& predecessors) const;

  const SwitchGraph* graph_;
  std::size_t lanes_;
  IdVector<Channel, Place> places_;
  std::vector<Status> status_;
  std::vector<std::size_t> refused_;
  Patience patience_ = Patience::kEndless;
  std::size_t searched_in_vain_ = 0;  // buffers, since a long search last cleared a wait
  std::vector<Wait> added_;
  std::vector<Node> rank_;  // by buffer, as settled; also its node in the guard
  std::optional<IncrementalOrder> guard_;
};

}  // namespace ibweave::engines
