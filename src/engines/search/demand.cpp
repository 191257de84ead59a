#include "engines/search/demand.h"

#include <algorithm>

#include "engines/tuning.h"

namespace ibweave::engines {

Demand::Demand(const SwitchGraph& graph, const std::vector<std::vector<EndpointId>>& classes,
               const std::vector<std::vector<EndpointId>>& jobs)
    : graph_(graph) {
  IdVector<EndpointId, std::size_t> class_of(graph.fabric().endpoints().size(), classes.size());
  for (std::size_t i = classes.size(); i-- > 0;) {
    for (const EndpointId host : classes[i]) class_of[host] = i;
  }
  classes_.resize(classes.size() + 1);
  for (const Vertex v : graph.vertices()) {
    hosts_at_.add(static_cast<Load>(graph.hosts(v).size()));
    for (const EndpointId host : graph.hosts(v)) classes_[class_of[host]].push_back(host);
  }
  std::erase_if(classes_, [](const auto& hosts) { return hosts.empty(); });
  for (const std::vector<EndpointId>& job : jobs) add_job(job);
}

void Demand::add_job(std::span<const EndpointId> hosts) {
  std::vector<EndpointId> here;
  std::ranges::copy_if(hosts, std::back_inserter(here), [&](EndpointId host) { return home_of(host).valid(); });
  if (here.size() < 2) return;
  const Load per_pair =
      tuning::kJobEmphasis * static_cast<Load>(graph_.host_count()) / static_cast<Load>(here.size() - 1);
  std::map<Vertex, Load> sent;
  for (const EndpointId host : here) {
    sent[home_of(host)] += per_pair;
    jobs_of_.emplace(host, jobs_.size());
  }
  jobs_.emplace_back(sent.begin(), sent.end());
}

std::vector<Destination> Demand::destinations(std::size_t host_class, std::size_t lid_offset) const {
  std::vector<Destination> found;
  for (const EndpointId host : classes_[host_class]) {
    const Endpoint& endpoint = graph_.fabric().endpoint(host);
    if (lid_offset < endpoint.lid_count()) found.push_back({endpoint.lid + lid_offset, home_of(host)});
  }
  return found;
}

void Demand::sources(const Destination& destination, IdVector<Vertex, Load>& flow) const {
  flow = hosts_at_;
  const auto [first, last] = jobs_of_.equal_range(graph_.fabric().owner(destination.lid));
  for (auto entry = first; entry != last; ++entry) {
    for (const auto& [v, load] : jobs_[entry->second]) flow[v] += load;
  }
  flow[destination.home] = 0;
}

}  // namespace ibweave::engines
