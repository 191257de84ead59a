// The numbers by which InfiniBand, and this library, refer to things.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/id.h"

namespace ibweave {
inline namespace fabric {

enum class Guid : std::uint64_t {};

using Lid = Id<struct LidTag, std::uint16_t>;
/// A port of one node. 0 is a switch's own management port; "none" is 255, which in a table means "no route".
using PortNumber = Id<struct PortNumberTag, std::uint8_t>;

/// Nodes are numbered by GUID, switches first, so nothing depends on the order or format of a file.
using NodeId = Id<struct NodeTag>;
/// A switch has the same number as a switch and as a node.
using SwitchId = Id<struct SwitchTag>;
/// A port anywhere in the fabric; also the directed link that leaves by it. Switches' ports come first.
using PortId = Id<struct PortTag>;
/// Something that owns LIDs: a switch, or a cabled port of a CA or router.
using EndpointId = Id<struct EndpointTag>;

inline constexpr std::size_t kMaxPorts = 254;
inline constexpr std::size_t kMaxUnicastLid = 0xbfff;
inline constexpr std::size_t kMaxLmc = 7;
inline constexpr std::size_t kMaxDataLanes = 15;
inline constexpr PortNumber kManagementPort{0};

constexpr std::uint64_t raw(Guid guid) { return static_cast<std::uint64_t>(guid); }

/// "0x" and sixteen lower-case digits.
std::string to_string(Guid guid);

}  // namespace fabric
}  // namespace ibweave
