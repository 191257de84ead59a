// What OpenSM's routing options say, with the GUIDs looked up.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

/// How minhop, dor, updn and dnup choose among equally short ways.
struct PortChoiceOptions {
  std::vector<EndpointId> first_destinations;              ///< -X
  std::map<SwitchId, std::vector<PortNumber>> port_order;  ///< -O; ports that are not listed follow
  std::vector<PortId> uncounted_ports;                     ///< -i
  bool port_shifting = false;
  std::uint32_t scatter_seed = 0;  ///< 0 is off
  bool no_scatter_for_first = false;
  bool count_switch_routes = false;  ///< port_profile_switch_nodes
  /// Entries of these tables stay where they are still among the shortest ways. Not owned.
  const ForwardingTables* previous = nullptr;
};

using HopWeights = std::map<PortId, std::uint8_t>;

struct ClassicOptions {
  PortChoiceOptions port_choice;
  HopWeights hop_weights;  ///< -w; 1 for a port that is not listed

  std::vector<SwitchId> roots;                   ///< -a
  std::map<SwitchId, std::uint64_t> switch_ids;  ///< -m
  bool connect_roots = false;                    ///< -z

  std::vector<EndpointId> compute_ports;  ///< -u
  std::vector<EndpointId> io_ports;       ///< -G
  std::size_t max_reverse_hops = 0;       ///< -H
  bool ftree_lookahead = false;

  /// For lash, counted from lane 0. The links' own number of lanes caps it, and is the default; failing that, 8.
  std::optional<std::size_t> lanes;
  std::size_t operational_lanes = kMaxDataLanes;  ///< what max_op_vls leaves of each link's
  std::size_t lash_start_lane = 0;

  /// If set, gets a line for each switch with its rank and ftree's tuple, even from an engine that then refuses.
  std::function<void(std::string)> explain;
};

}  // namespace ibweave::engines
