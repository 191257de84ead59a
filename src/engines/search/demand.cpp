#include "engines/search/demand.h"

#include <algorithm>
#include <cmath>

#include "engines/tuning.h"

namespace ibweave::engines {

Demand::Demand(const SwitchGraph& graph, const std::vector<std::vector<EndpointId>>& classes,
               const std::vector<std::vector<EndpointId>>& jobs, const TrafficMatrix& traffic)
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
  const Load emphasis = tuning::kJobEmphasis * static_cast<Load>(graph.host_count());
  for (const std::vector<EndpointId>& job : jobs) {
    const Load here = std::ranges::count_if(job, [&](EndpointId host) { return home_of(host).valid(); });
    const Load per_pair = here < 2 ? 0 : emphasis / (here - 1);
    add_flows(job, job, static_cast<double>(per_pair));
  }
  if (const double busiest = traffic.empty() ? 0 : busiest_host(graph.fabric(), traffic); busiest > 0) {
    for (const TrafficRow& row : traffic)
      add_flows(row.from, row.to, row.weight / busiest * static_cast<double>(emphasis));
  }
}

void Demand::add_flows(std::span<const EndpointId> from, std::span<const EndpointId> to, double per_pair) {
  std::map<Vertex, double> sent;
  for (const EndpointId host : from) {
    if (home_of(host).valid() && per_pair > 0) sent[home_of(host)] += per_pair;
  }
  if (sent.empty()) return;
  for (const EndpointId host : to) senders_to_.emplace(host, senders_.size());
  Senders& senders = senders_.emplace_back();
  for (const auto& [v, load] : sent) senders.emplace_back(v, std::llround(load));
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
  const auto [first, last] = senders_to_.equal_range(graph_.fabric().owner(destination.lid));
  for (auto entry = first; entry != last; ++entry) {
    for (const auto& [v, load] : senders_[entry->second]) flow[v] += load;
  }
  flow[destination.home] = 0;
}

}  // namespace ibweave::engines
