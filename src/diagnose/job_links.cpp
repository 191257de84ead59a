#include "diagnose/job_links.h"

#include <map>

#include "support/votes.h"

namespace ibweave::diagnose {

JobLinks::JobLinks(const Fabric& its_fabric, std::span<const EndpointId> its_hosts, const analysis::FlowReport& flows)
    : fabric(its_fabric), hosts(its_hosts), load(fabric.ports().size()) {
  for (const auto* const some : {&flows.shared, &flows.unshared}) {
    for (const analysis::SharedLink& one : *some) load[one.link] = one.load;
  }
  Votes<std::uint32_t> rates;
  for (const EndpointId id : hosts) {
    const PortId port = fabric.endpoint(id).port;
    load[port] = load[fabric.port(port).peer] = static_cast<double>(hosts.size() - 1);
    rates.add(fabric.megabits_per_second(port));
    if (rates.winner() == fabric.megabits_per_second(port)) usual_host_link = fabric.port(port).link;
  }
  host_rate = rates.winner();
  for (const PortId link : fabric.ports()) {
    if (load[link] > 0) links.push_back(link);
  }
}

double JobLinks::pressure(PortId link) const {
  return load[link] / static_cast<double>(hosts.size() - 1) * host_rate / fabric.megabits_per_second(link);
}

}  // namespace ibweave::diagnose
