// The levels of switches, as updn, dnup and ftree count them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "fabric/switch_graph.h"

namespace ibweave::engines {

using Ranks = IdVector<SwitchId, std::uint32_t>;

/// The cables between each switch and the nearest of `sources`, or kUnreached. `graph` holds the whole fabric.
Ranks rank_from(const SwitchGraph& graph, std::span<const SwitchId> sources);

/// A line for --explain. `detail` stands between the rank and the switch.
std::string describe_rank(const Fabric& fabric, SwitchId id, std::uint32_t rank, std::string_view detail = "");

}  // namespace ibweave::engines
