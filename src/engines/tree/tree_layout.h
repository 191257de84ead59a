// Numbers a tree's hosts and uplinks so that one formula spreads routes evenly, whatever the GUIDs and port numbers.
//
// A pod is a part that hangs together below some level, a plane one that hangs together above it. Hosts are numbered
// pod by pod, and as far as that allows in the order of their ranks. Uplinks are numbered by plane, so "uplink 3" means
// the same plane at every switch, even one that has lost uplink 2.
#pragma once

#include <vector>

#include "engines/search/demand.h"
#include "topology/levels.h"

namespace ibweave::engines {

struct TreeLayout {
  /// Hosts with consecutive numbers on one switch.
  struct Run {
    Vertex home;
    std::size_t first = 0;
    std::size_t last = 0;  ///< one past; includes any empty places
  };

  std::vector<EndpointId> hosts;  ///< by number; "none" for an empty place
  std::vector<Run> runs;
  std::vector<Vertex> switches;  ///< those with hosts first, pod by pod
  std::size_t host_switches = 0;
  topology::Parts pod;  ///< of the two lowest levels
  /// A switch's number among the ways up from below it, and how many ways up it should have itself.
  IdVector<Vertex, std::size_t> slot;
  IdVector<Vertex, std::size_t> slots_above;
  /// By level: how many consecutive host numbers share one way up.
  std::vector<std::size_t> stride;
};

/// Without any host yet. `ranks` has all the graph's.
TreeLayout lay_out(const SwitchGraph& graph, const topology::Levels& levels, std::span<const EndpointId> ranks);

/// Where to leave empty places.
enum class Padding : std::uint8_t {
  kNone,
  kPods,   ///< each pod starts a new round of the formula, as the rails of a tree must to stay in step
  kAll,    ///< leaves have a place for each missing host too, so that no other's number depends on it
  kLeaves  ///< and each leaf starts a new round
};

/// Numbers the hosts anew, class by class.
void number_hosts(const SwitchGraph& graph, const Demand& demand, std::span<const EndpointId> ranks, Padding padding,
                  TreeLayout& layout);

}  // namespace ibweave::engines
