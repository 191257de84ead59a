// The orders in which OpenSM takes things, which decide all its ties.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave::engines {

/// OpenSM keeps GUIDs in network byte order and compares them as numbers, so the last byte counts most.
constexpr std::uint64_t opensm_sort_key(Guid guid) { return __builtin_bswap64(raw(guid)); }

std::vector<SwitchId> switches_in_opensm_order(const Fabric& fabric);

/// What is cabled to a switch, other than switches, by rising port.
std::vector<EndpointId> attached_ports(const Fabric& fabric, SwitchId id);

/// Every endpoint that has a home: `first`, then CA and router ports from the fullest switch on, then switches.
std::vector<EndpointId> destination_order(const Fabric& fabric, std::span<const EndpointId> first);

/// The hosts in that order, followed by any without a home.
std::vector<EndpointId> host_order(const Fabric& fabric, std::span<const EndpointId> first = {});

}  // namespace ibweave::engines
