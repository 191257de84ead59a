// The ways that packets for one LID can take while each switch may use either of two entries.
#pragma once

#include <cstdint>
#include <vector>

#include "deadlock/lane_model.h"
#include "tables/destination_tree.h"

namespace ibweave::update {

/// Whose packets must not deadlock.
enum class Senders : std::uint8_t { kAll, kHostsAndRouters };

/// It knows which channel holds which packets on which lane, so a further entry costs only the ways that it opens.
class MixedRoutes {
 public:
  using Dependencies = std::vector<deadlock::ChannelDependency>;

  /// Of `routing`, only the lanes count.
  MixedRoutes(const SwitchGraph& graph, const Routing& routing, Senders senders);

  [[nodiscard]] std::size_t lanes() const { return lanes_.lanes(); }
  /// Whether every entry is in use, and on lane 0.
  [[nodiscard]] bool is_plain() const { return lanes_.is_plain() && senders_ == Senders::kAll; }

  /// Starts with one entry for each switch, and returns their dependencies. O(switches x SLs).
  const Dependencies& open(const NextChannels& entries, Lid lid);
  [[nodiscard]] Channel first_choice(Vertex v) const { return choices_[v][0]; }

  /// Whether some choice of entries leads from one switch to the other.
  bool leads(Vertex from, Vertex to);
  /// Gives the near end of `c` that as its second entry, unless `graph` refuses the dependencies that come with it.
  bool try_add(Channel c, deadlock::ChannelDependencyGraph& graph);

 private:
  struct Packet {
    Channel on;
    Sl sl;
    Lane lane;
  };

  std::uint16_t& lanes_held(Channel c, Sl sl) { return held_[c.index() * sls_ + sl.index()]; }
  void hold(Packet packet);
  void send_over(Channel c);
  void pass_on(Packet packet, Channel out);
  void spread(std::size_t first);
  void forget(std::size_t first);

  const SwitchGraph& graph_;
  const PathSls& path_sls_;
  deadlock::LaneModel lanes_;
  Senders senders_;
  std::size_t sls_;
  IdVector<Vertex, std::vector<EndpointId>> sources_;
  Lid lid_;
  bool carries_ = true;  // whether the senders send to this LID
  IdVector<Vertex, std::array<Channel, 2>> choices_;
  std::vector<std::uint16_t> held_;  // a bit for each lane, by channel and SL
  std::vector<Packet> packets_;      // the same, in the order found
  Dependencies found_;
  IdVector<Vertex, std::uint64_t> seen_in_;
  std::uint64_t search_ = 0;
  std::vector<Vertex> open_;
};

}  // namespace ibweave::update
