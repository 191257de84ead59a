// How many flows each channel carries in each shift: the step of an all-to-all in which every rank sends to the one k
// places on. Only flows of one shift meet, so balance over all pairs says little about what such a job feels.
//
// It takes a byte for each channel and rank. The hosts of a switch mostly have ranks close together, so their flows to
// one destination lie in adjacent shifts, and are read or counted as a few vectors. A count wraps round at 256, where
// the channel's whole load has long since set its price.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/search/destination_trees.h"

namespace ibweave::engines {

class ShiftLoads {
 public:
  using Rank = Id<struct RankTag>;

  /// The hosts of `source` begin or cease to send to `target` over `channel`.
  struct Change {
    Vertex source;
    Rank target;
    Channel channel;
    bool is_added = true;
  };

  /// Counts the flows among `ranks`, which are hosts of the graph, to those that `trees` leads to.
  ShiftLoads(const SwitchGraph& graph, std::span<const EndpointId> ranks, const DestinationTrees& trees);

  void apply(std::span<const Change> changes);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// None unless the LID is the first of a host with a rank.
  [[nodiscard]] Rank rank_of(Lid lid) const { return rank_of_[lid]; }
  /// How many of the switch's hosts have a rank.
  [[nodiscard]] std::uint32_t senders(Vertex v) const { return senders_[v]; }

  /// The flows on the channel in the shifts in which the hosts of `source` send to `target`, with any of their own.
  [[nodiscard, gnu::always_inline]] std::uint32_t flows_met(Vertex source, Rank target, Channel c) const {
    const std::uint8_t* const row = counts_.row(c.index()).data();
    std::uint32_t flows = 0;
    for (const Window& window : windows_[source]) {
      const std::uint8_t* const counts = row + column(window, target);
      for (std::size_t i = 0; i < kWidth; ++i) flows += static_cast<std::uint8_t>(counts[i] & window.mask[i]);
    }
    return flows;
  }

 private:
  static constexpr std::size_t kWidth = 32;

  /// Those of kWidth ranks in a row that are at one switch.
  struct Window {
    std::array<std::uint8_t, kWidth> mask{};
    std::size_t first = 0;
  };

  void apply(const Change& change);
  /// A flow's column is its source's rank less its target's. The first kWidth columns stand again after the last, so
  /// that a window need not wrap round.
  [[nodiscard]] std::size_t column(const Window& window, Rank target) const {
    return window.first + (window.first < target.index() ? size_ : 0) - target.index();
  }

  std::size_t size_;
  IdVector<Lid, Rank> rank_of_;
  IdVector<Vertex, std::uint32_t> senders_;
  IdVector<Vertex, std::vector<Window>> windows_;
  Matrix<std::uint8_t> counts_;  // by channel
};

}  // namespace ibweave::engines
