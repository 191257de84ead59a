// A link test runs stages of flows between hosts. Within a stage no directed link carries two flows.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tables/next_hops.h"

namespace ibweave::linktest {

struct Flow {
  EndpointId from;
  Lid to;
  friend auto operator<=>(const Flow&, const Flow&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct PlanRow {
  std::size_t stage = 0;  ///< counted from 1
  Flow flow;
  friend auto operator<=>(const PlanRow&, const PlanRow&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// Which of a host's LIDs flows may go to.
enum class LidChoice : std::uint8_t { kAny, kBase };

using LinkSet = IdVector<PortId, bool>;

/// Every link of a flow in order, the hosts' own included. Empty if it does not arrive.
std::vector<PortId> links_of(const NextHops& routes, Flow flow);

/// The flow that its acknowledgements make: they go to the sender's base LID.
inline Flow way_back(const Fabric& fabric, Flow flow) {
  return {fabric.owner(flow.to), fabric.endpoint(flow.from).lid};
}

/// The rate of the slowest of some links, in Gb/s; 0 if the fabric does not say.
double line_rate(const Fabric& fabric, std::span<const PortId> links);

inline bool joins_switches(const Fabric& fabric, PortId link) {
  return !fabric.port(link).endpoint.valid() && fabric.peer_switch(link).valid();
}

/// The link from a host's switch to the host.
inline PortId link_into(const Fabric& fabric, EndpointId host) { return fabric.port(fabric.endpoint(host).port).peer; }

}  // namespace ibweave::linktest
