// The directed links that a job's flows use, if each of its hosts sends to each other.
#pragma once

#include <span>
#include <vector>

#include "analysis/flows.h"

namespace ibweave::diagnose {

struct JobLinks {
  /// `flows` are those among `hosts`.
  JobLinks(const Fabric& its_fabric, std::span<const EndpointId> its_hosts, const analysis::FlowReport& flows);

  [[nodiscard]] bool uses_cable(PortId port) const {
    const PortId far = fabric.port(port).peer;
    return far.valid() && load[port] + load[far] > 0;
  }
  /// How long the link needs for its flows, where a usual host needs 1 for its own. Above 1 it holds the job back.
  [[nodiscard]] double pressure(PortId link) const;

  const Fabric& fabric;
  std::span<const EndpointId> hosts;
  std::vector<PortId> links;      ///< in rising order, with both directions of each host's cable
  IdVector<PortId, double> load;  ///< in flows, or with adaptive routing their parts
  Link usual_host_link;
  double host_rate = 1;  ///< of that link
};

}  // namespace ibweave::diagnose
