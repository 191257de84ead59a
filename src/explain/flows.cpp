#include "explain/flows.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace ibweave {
namespace {

class FlowCounter {
 public:
  explicit FlowCounter(const Routes& routes) : routes_(routes), on_link_(routes.fabric().switch_ports().size()) {}

  /// The senders have the same home, or none.
  void add(std::span<const EndpointId> senders, EndpointId to) {
    const Fabric& fabric = routes_.fabric();
    const Endpoint& target = fabric.endpoint(to);
    const SwitchId home = fabric.endpoint(senders.front()).home;
    const std::size_t count = senders.size() - (home == target.home && std::ranges::count(senders, to) > 0 ? 1 : 0);
    const auto tally = [&](FlowTally& flows) {
      flows.count += count;
      for (std::size_t i = 0; i < senders.size() && flows.examples.size() < FlowTally::kExamples; ++i) {
        if (senders[i] != to) flows.examples.push_back({senders[i], to});
      }
    };
    report_.flows += count;
    path_.clear();
    if (routes_.follow(home, target.lid, [&](PortId link) { path_.push_back(link); })) {
      for (const PortId link : path_) tally(on_link_[link]);
      return;
    }
    const SwitchId last = path_.empty() ? home : routes_.next(path_.back());
    tally(last.valid() && routes_.tables().is_unknown(last, target.lid) ? report_.unknown : report_.lost);
  }

  FlowReport finish() && {
    for (const PortId link : on_link_.ids()) {
      if (on_link_[link].count > 0) ++report_.links_used;
      if (on_link_[link].count > 1) report_.shared.push_back({link, std::move(on_link_[link])});
    }
    std::ranges::stable_sort(report_.shared, std::greater(), [](const SharedLink& link) { return link.flows.count; });
    return std::move(report_);
  }

 private:
  const Routes& routes_;
  IdVector<PortId, FlowTally> on_link_;
  std::vector<PortId> path_;
  FlowReport report_;
};

}  // namespace

FlowReport find_shared_links(const Routes& routes, std::span<const EndpointId> from, std::span<const EndpointId> to,
                             Pairing pairing) {
  FlowCounter counter(routes);
  if (pairing == Pairing::kInOrder) {
    for (std::size_t i = 0; i < from.size(); ++i) counter.add(from.subspan(i, 1), to[i]);
    return std::move(counter).finish();
  }
  std::map<SwitchId, std::vector<EndpointId>> by_home;
  for (const EndpointId id : from) by_home[routes.fabric().endpoint(id).home].push_back(id);
  for (const auto& [home, senders] : by_home) {
    for (const EndpointId target : to) counter.add(senders, target);
  }
  return std::move(counter).finish();
}

}  // namespace ibweave
