#include "engines/search/channel_loads.h"

#include <algorithm>
#include <vector>

#include "engines/tuning.h"

namespace ibweave::engines {
namespace {

std::uint32_t median_rate(const SwitchGraph& graph) {
  std::vector<std::uint32_t> rates;
  for (const Channel c : graph.channels()) rates.push_back(graph.fabric().megabits_per_second(graph.port(c)));
  if (rates.empty()) return 1;
  const auto middle = rates.begin() + static_cast<std::ptrdiff_t>(rates.size() / 2);
  std::ranges::nth_element(rates, middle);
  return *middle;
}

}  // namespace

ChannelLoads::ChannelLoads(const SwitchGraph& graph, Load harmless)
    : graph_(&graph),
      harmless_(harmless),
      per_load_(graph.channels().size()),
      loads_(graph.channels().size()),
      limits_(graph.channels().size()),
      prices_(graph.channels().size()) {
  const auto common = static_cast<float>(median_rate(graph));
  for (const Channel c : graph.channels())
    slowness_.add(common / static_cast<float>(graph.fabric().megabits_per_second(graph.port(c))));
  rescale();
}

/// The scale is the load that the busiest switch's channels would have if they shared it evenly.
void ChannelLoads::rescale() {
  auto scale = static_cast<double>(harmless_);
  for (const Vertex v : graph_->vertices()) {
    double total = 0;
    double capacity = 0;
    for (const Channel c : graph_->out(v)) {
      const Load both_ways = loads_[c] + loads_[graph_->reverse(c)];
      total += static_cast<double>(both_ways);
      capacity += both_ways > 0 ? 2 / double{slowness_[c]} : 0;
    }
    if (capacity > 0) scale = std::max(scale, total / capacity);
  }
  scale_ = scale;
  for (const Channel c : graph_->channels()) {
    per_load_[c] = slowness_[c] / static_cast<float>(scale);
    // One route more hurts a slow cable most, so it gets no headroom.
    limits_[c] = static_cast<Load>(scale * (slowness_[c] > 1 ? 1 : tuning::kHeadroom) / double{slowness_[c]});
    add(c, 0);
  }
}

double ChannelLoads::busiest() const {
  auto most = static_cast<double>(harmless_);
  for (const Channel c : graph_->channels())
    most = std::max(most, static_cast<double>(loads_[c]) * double{slowness_[c]});
  return most;
}

float ChannelLoads::mean_price() const {
  double paid = tuning::kIdlePrice;
  double hops = 1;
  for (const Channel c : graph_->channels()) {
    paid += static_cast<double>(loads_[c]) * static_cast<double>(loads_[c]) * double{per_load_[c]};
    hops += static_cast<double>(loads_[c]);
  }
  return tuning::kIdlePrice + static_cast<float>(paid / hops);
}

ChannelLoads count_channel_loads(const SwitchGraph& graph, std::span<const EndpointId> hosts, std::size_t lid_offset,
                                 const ForwardingTables& tables, Passages* passages) {
  const LinkLoads routes = count_routes(graph.fabric(), tables, hosts, lid_offset, passages);
  ChannelLoads loads(graph, std::max<Load>(1, std::ssize(hosts) - 1));
  for (const Channel c : graph.channels()) loads.add(c, static_cast<Load>(routes[graph.port(c)]));
  loads.rescale();
  return loads;
}

}  // namespace ibweave::engines
