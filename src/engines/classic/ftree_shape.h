// A fabric as ftree sees it: ranked and indexed switches, whose cables are grouped by neighbour.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "engines/classic/options.h"
#include "engines/classic/ranks.h"
#include "engines/engine.h"

namespace ibweave::engines {

inline constexpr std::size_t kMaxFtreeLevels = 8;

/// A switch's index: its rank, then a digit for each level from below the roots to the leaves. Switches that play the
/// same part in different subtrees find their neighbours in the same order of tuples.
using Tuple = std::vector<std::uint32_t>;

/// A position in the order of tuples, which breaks all ties between equally loaded groups.
using TuplePlace = std::uint16_t;
/// Shared by all switches without a tuple, which so come last.
inline constexpr TuplePlace kNoTuple = UINT16_MAX;

/// All cables from one switch to one neighbour, by rising port.
struct PortGroup {
  SwitchId far;
  std::vector<Channel> cables;
};

struct FtreeSwitch {
  Tuple tuple;
  TuplePlace place = kNoTuple;
  /// Groups that the indexing followed are in the order of their neighbours' tuples, others in that of their ports.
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

}  // namespace ibweave::engines
