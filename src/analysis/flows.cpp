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
  FlowCounter(const NextHops& routes, const std::vector<SourceGroup>& groups, std::span<const EndpointId> receivers)
      : routes_(routes), groups_(groups), receivers_(receivers), on_link_(routes.fabric().switch_ports().size()) {}

  void add(std::size_t group, std::size_t receiver) {
    const Bundle bundle{static_cast<std::uint16_t>(group), static_cast<std::uint16_t>(receiver)};
    const auto& [home, senders] = groups_[group];
    const EndpointId to = receivers_[receiver];
    const Endpoint& target = routes_.fabric().endpoint(to);
    const std::size_t flows = senders.size() - (home == target.home && std::ranges::count(senders, to) > 0 ? 1 : 0);
    flows_ += flows;
    if (flows == 0 || (!home.valid() && direct_peer(routes_.fabric(), senders.front()) == to)) return;
    path_.clear();
    if (routes_.follow(home, target.lid, [&](PortId link) { path_.push_back(link); })) {
      for (const PortId link : path_) on_link_[link].add(bundle, flows);
    } else {
      (routes_.ends_unknown(home, target.lid) ? unknown_ : lost_).add(bundle, flows);
    }
  }

  void add(const FlowCounter& other) {
    flows_ += other.flows_;
    lost_.add(other.lost_);
    unknown_.add(other.unknown_);
    for (const PortId link : on_link_.ids()) on_link_[link].add(other.on_link_[link]);
  }

  [[nodiscard]] FlowReport report() const {
    FlowReport report{flows_, with_examples(lost_), with_examples(unknown_)};
    for (const PortId link : on_link_.ids()) {
      if (on_link_[link].flows > 0) ++report.links_used;
      if (on_link_[link].flows > 1) report.shared.push_back({link, with_examples(on_link_[link])});
    }
    std::ranges::stable_sort(report.shared, std::greater(), [](const SharedLink& link) { return link.flows.count; });
    return report;
  }

 private:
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

  const NextHops& routes_;
  const std::vector<SourceGroup>& groups_;
  std::span<const EndpointId> receivers_;
  std::uint64_t flows_ = 0;
  BundleTally lost_;
  BundleTally unknown_;
  IdVector<PortId, BundleTally> on_link_;
  std::vector<PortId> path_;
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
  FlowCounter total(routes, groups, to);
  if (pairing == Pairing::kInOrder) {
    for (std::size_t i = 0; i < to.size(); ++i) total.add(i, i);
    return total.report();
  }
  std::vector<std::size_t> by_lid(to.size());
  std::iota(by_lid.begin(), by_lid.end(), 0);
  std::ranges::sort(by_lid, {}, [&](std::size_t i) { return routes.fabric().endpoint(to[i]).lid; });
  PerThread<FlowCounter> counters([&] { return FlowCounter(routes, groups, to); });
  parallel_blocks(to.size(), kDestinationsPerBlock, [&](std::size_t first, std::size_t last) {
    FlowCounter& counter = counters.local();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (std::size_t i = first; i < last; ++i) counter.add(group, by_lid[i]);
    }
  });
  counters.for_each([&](const FlowCounter& counter) { total.add(counter); });
  return total.report();
}

}  // namespace ibweave::analysis
