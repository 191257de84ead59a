// Finds flows through one link without listing pairs of hosts.
//
// The link's switch says which LIDs it sends that way. From there each LID has one way on, and a tree of ways back to
// senders, which is searched depth first, the most valuable link first. A try costs O(ports of a switch + hops).
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "graph/adjacency_array.h"
#include "linktest/flow_census.h"
#include "support/random.h"

namespace ibweave::linktest {

/// A flow, and its links in any order. An empty one has none.
struct RoutedFlow {
  Flow flow;
  std::vector<PortId> links;
};

inline constexpr std::int64_t kBlocked = std::numeric_limits<std::int64_t>::min();

struct FlowGoal {
  /// Steers the way back: what a link would add to the flow, or kBlocked.
  std::function<std::int64_t(PortId)> link_value;
  /// Chooses among the flows found.
  std::function<std::int64_t(std::span<const PortId>)> flow_value;
  std::size_t candidates = 0;  ///< the search ends after finding so many flows,
  std::size_t tries = 0;       ///< or after so many LIDs and switches; with enough it misses no flow
};

class FlowSearch {
 public:
  explicit FlowSearch(const FlowCensus& census);

  /// The best flow that it finds through `link`, which some flow must use.
  RoutedFlow best_through(PortId link, const FlowGoal& goal);

  [[nodiscard]] Random& random() { return random_; }

 private:
  /// A link into a switch that some flow uses.
  struct Inlet {
    PortId link;
    SwitchId from;      ///< none for a host's link
    PortNumber number;  ///< at `from`
  };
  struct Option {
    std::int64_t rank = 0;
    const Inlet* inlet = nullptr;
  };

  void try_lids_of(PortId link);
  void try_receivers_for(EndpointId sender);
  void try_lid(PortId link, Lid lid);
  bool find_sender(SwitchId at);
  [[nodiscard]] bool may_send(EndpointId sender) const;
  [[nodiscard]] bool done() const { return found_ >= goal_->candidates || tried_ >= goal_->tries; }

  const FlowCensus& census_;
  const Fabric& fabric_;
  AdjacencyArray<SwitchId, Inlet> inlets_;
  IdVector<Lid, PortId> last_link_;  // none unless the LID takes part
  Random random_{1};

  const FlowGoal* goal_ = nullptr;
  std::size_t found_ = 0;
  std::size_t tried_ = 0;
  RoutedFlow current_;
  RoutedFlow best_;
  std::int64_t best_value_ = 0;
  std::vector<Option> options_;  // a stack, with a run for each switch on the way back
};

}  // namespace ibweave::linktest
