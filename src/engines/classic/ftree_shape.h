// A fabric as ftree sees it: ranked and indexed switches, whose cables are grouped by neighbour.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "engines/classic/options.h"
#include "engines/classic/ranks.h"
#include "engines/engine.h"

namespace ibweave {

inline constexpr std::size_t kMaxFtreeLevels = 8;

/// A switch's index: its rank, then a digit for each level below the roots. Switches that play the same part in
/// different subtrees find their neighbours in the same order of tuples.
using Tuple = std::vector<std::uint32_t>;

/// All cables from one switch to one neighbour, by rising port.
struct PortGroup {
  SwitchId far;
  std::vector<Channel> cables;
};

struct FtreeSwitch {
  Tuple tuple;
  /// Up and down groups are in the order of their neighbours' tuples, sideways ones in that of their ports.
  std::vector<PortGroup> up;
  std::vector<PortGroup> down;
  std::vector<PortGroup> sideways;
  std::vector<EndpointId> compute_ports;  ///< by rising switch port
  std::size_t ca_ports = 0;               ///< compute or not
};

struct FtreeShape {
  Ranks ranks;
  IdVector<SwitchId, FtreeSwitch> switches;
  std::uint32_t leaf_rank = 0;
  /// By tuple, from the first switch with compute ports to the last, with any empty ones of their rank between.
  std::vector<SwitchId> leaves;
  /// The CA ports that are not compute ports, in the order in which they are routed.
  std::vector<EndpointId> other_ports;
};

/// A refusal names the switch and the rule that it breaks. `graph` holds the whole fabric.
std::variant<FtreeShape, Refusal> find_ftree_shape(const SwitchGraph& graph, const ClassicOptions& options);

}  // namespace ibweave
