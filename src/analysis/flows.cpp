#include "analysis/flows.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "support/parallel.h"

namespace ibweave::analysis {
namespace {

/// The flows from a source group to one receiver, by their places in the two lists. A subnet has fewer than 2^16
/// endpoints.
struct Bundle {
  std::uint16_t group = UINT16_MAX;
  std::uint16_t receiver = UINT16_MAX;

  [[nodiscard]] std::uint32_t rank() const { return std::uint32_t{group} << 16 | receiver; }
};

/// Keeps the bundles that come first in the lists, so that the order of counting does not show in the examples.
struct BundleTally {
  std::uint64_t flows = 0;
  std::array<Bundle, FlowTally::kExamples> first;

  void add(Bundle bundle, std::uint64_t its_flows) {
    flows += its_flows;
    if (bundle.rank() >= first.back().rank()) return;
    for (Bundle& kept : first) {
      if (bundle.rank() < kept.rank()) std::swap(bundle, kept);
    }
  }
  void add(const BundleTally& other) {
    flows += other.flows;
    for (const Bundle bundle : other.first) add(bundle, 0);
  }
};

/// Unlike count_routes(), it takes any two sets, and keeps examples for each link.
class FlowCounter {
 public:
  FlowCounter(const Fabric& fabric, const std::vector<SourceGroup>& groups, std::span<const EndpointId> receivers)
      : fabric_(fabric), groups_(groups), receivers_(receivers), on_link_(fabric.switch_ports().size()) {}

  void add(const NextHops& routes, std::size_t group, std::size_t receiver) {
    const Bundle bundle{static_cast<std::uint16_t>(group), static_cast<std::uint16_t>(receiver)};
    const std::size_t flows = count_in(bundle);
    if (flows == 0) return;
    const SwitchId home = groups_[group].home;
    const Lid lid = fabric_.endpoint(receivers_[receiver]).lid;
    path_.clear();
    if (routes.follow(home, lid, [&](PortId link) { path_.push_back(link); })) {
      for (const PortId link : path_) on_link_[link].add(bundle, flows);
    } else {
      (routes.ends_unknown(home, lid) ? unknown_ : lost_).add(bundle, flows);
    }
  }

  /// To receivers that share a fan.
  void add(const Fan& fan, std::size_t group, std::span<const std::size_t> receivers) {
    BundleTally all;
    for (const std::size_t receiver : receivers) {
      const Bundle bundle{static_cast<std::uint16_t>(group), static_cast<std::uint16_t>(receiver)};
      if (const std::size_t flows = count_in(bundle); flows > 0) all.add(bundle, flows);
    }
    const SwitchId home = groups_[group].home;
    if (fan.end(home) != WayEnd::kArrives) return (fan.end(home) == WayEnd::kUnknown ? unknown_ : lost_).add(all);
    if (loads_.empty()) loads_.assign(on_link_.size(), {});
    flow_.assign(fan.stops(), 0);
    flow_[Fan::stop_of(home)] = static_cast<double>(all.flows);
    path_.clear();
    fan.spread(flow_, [&](PortId link, double amount) {
      loads_[link].add(amount);
      path_.push_back(link);
    });
    // Only a switch that has several stops can give a link twice.
    if (fan.stops() > fabric_.switches().size()) {
      std::ranges::sort(path_);
      path_.erase(std::unique(path_.begin(), path_.end()), path_.end());
    }
    for (const PortId link : path_) on_link_[link].add(all);
  }

  void add(const FlowCounter& other) {
    flows_ += other.flows_;
    lost_.add(other.lost_);
    unknown_.add(other.unknown_);
    for (const PortId link : on_link_.ids()) on_link_[link].add(other.on_link_[link]);
    if (loads_.empty()) loads_.assign(other.loads_.size(), {});
    for (const PortId link : other.loads_.ids()) loads_[link].add(other.loads_[link]);
  }

  [[nodiscard]] FlowReport report() const {
    FlowReport report{flows_, with_examples(lost_), with_examples(unknown_)};
    for (const PortId link : on_link_.ids()) {
      if (on_link_[link].flows == 0) continue;
      ++report.links_used;
      const double load = loads_.empty() ? static_cast<double>(on_link_[link].flows) : loads_[link].value();
      (on_link_[link].flows > 1 ? report.shared : report.unshared)
          .push_back({link, with_examples(on_link_[link]), load});
    }
    std::ranges::stable_sort(report.shared, std::greater(), &SharedLink::load);
    return report;
  }

 private:
  /// Adds the bundle's flows to the total, and returns those that need a switch.
  std::size_t count_in(Bundle bundle) {
    const auto& [home, senders] = groups_[bundle.group];
    const EndpointId to = receivers_[bundle.receiver];
    const bool has_receiver = home == fabric_.endpoint(to).home && std::ranges::count(senders, to) > 0;
    const std::size_t flows = senders.size() - (has_receiver ? 1 : 0);
    flows_ += flows;
    return !home.valid() && direct_peer(fabric_, senders.front()) == to ? 0 : flows;
  }

  [[nodiscard]] FlowTally with_examples(const BundleTally& tally) const {
    FlowTally flows{tally.flows};
    for (const auto [group, receiver] : tally.first) {
      if (group >= groups_.size()) break;
      for (const EndpointId from : groups_[group].hosts) {
        if (flows.examples.size() == FlowTally::kExamples) return flows;
        if (from != receivers_[receiver]) flows.examples.push_back({from, receivers_[receiver]});
      }
    }
    return flows;
  }

  const Fabric& fabric_;
  const std::vector<SourceGroup>& groups_;
  std::span<const EndpointId> receivers_;
  std::uint64_t flows_ = 0;
  BundleTally lost_;
  BundleTally unknown_;
  IdVector<PortId, BundleTally> on_link_;
  std::vector<PortId> path_;
  IdVector<PortId, Amount> loads_;  // only where routes fork
  IdVector<Fan::Stop, double> flow_;
};

std::vector<SourceGroup> source_groups(const Fabric& fabric, std::span<const EndpointId> senders, Pairing pairing) {
  std::vector<SourceGroup> groups =
      pairing == Pairing::kAllToAll ? group_by_home(fabric, senders) : std::vector<SourceGroup>();
  for (const EndpointId id : senders) {
    const SwitchId home = fabric.endpoint(id).home;
    if (pairing == Pairing::kInOrder || !home.valid()) groups.push_back({home, {id}});
  }
  return groups;
}

}  // namespace

FlowReport find_shared_links(const NextHops& routes, std::span<const EndpointId> from, std::span<const EndpointId> to,
                             Pairing pairing) {
  IBWEAVE_ASSERT(pairing == Pairing::kAllToAll || from.size() == to.size());
  const std::vector<SourceGroup> groups = source_groups(routes.fabric(), from, pairing);
  FlowCounter total(routes.fabric(), groups, to);
  if (pairing == Pairing::kInOrder) {
    for (std::size_t i = 0; i < to.size(); ++i) total.add(routes, i, i);
    return total.report();
  }
  std::vector<std::size_t> by_lid(to.size());
  std::iota(by_lid.begin(), by_lid.end(), 0);
  std::ranges::sort(by_lid, {}, [&](std::size_t i) { return routes.fabric().endpoint(to[i]).lid; });
  PerThread<FlowCounter> counters([&] { return FlowCounter(routes.fabric(), groups, to); });
  parallel_blocks(to.size(), kDestinationsPerBlock, [&](std::size_t first, std::size_t last) {
    FlowCounter& counter = counters.local();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (std::size_t i = first; i < last; ++i) counter.add(routes, group, by_lid[i]);
    }
  });
  counters.for_each([&](const FlowCounter& counter) { total.add(counter); });
  return total.report();
}

FlowReport find_shared_links(const SpreadRoutes& routes, std::span<const EndpointId> from,
                             std::span<const EndpointId> to, Pairing pairing) {
  const Fabric& fabric = routes.fabric();
  const std::vector<SourceGroup> groups = source_groups(fabric, from, pairing);
  std::vector<std::vector<std::size_t>> by_fan(routes.fan_count());
  for (std::size_t i = 0; i < to.size(); ++i) by_fan[routes.fan_index(fabric.endpoint(to[i]).lid)].push_back(i);
  PerThread<FlowCounter> counters([&] { return FlowCounter(fabric, groups, to); });
  parallel_for(by_fan.size(), [&](std::size_t fan) {
    if (pairing == Pairing::kInOrder) {
      for (const std::size_t& i : by_fan[fan]) counters.local().add(routes.fan(fan), i, {&i, 1});
    } else {
      for (std::size_t group = 0; group < groups.size(); ++group)
        counters.local().add(routes.fan(fan), group, by_fan[fan]);
    }
  });
  FlowCounter total(fabric, groups, to);
  counters.for_each([&](const FlowCounter& counter) { total.add(counter); });
  return total.report();
}

}  // namespace ibweave::analysis
