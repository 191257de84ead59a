#include "analysis/score/pairing_ledger.h"

#include <algorithm>
#include <tuple>

#include "tables/changes.h"
#include "tables/link_sharing.h"

namespace ibweave::analysis {
namespace {

template <class T>
void sort_and_drop_repeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

template <class Visit>
bool PairingLedger::follow(const NextHops& routes, Flow flow, Visit visit) const {
  const Lid lid = target(flow);
  return !lid.valid() || routes.follow(homes_[flow.sender], lid, visit);
}

/// Calls `visit(link, flow)` for every hop of every flow. False as soon as one does not arrive.
template <class Visit>
bool PairingLedger::follow_all(Visit visit) const {
  for (Flow flow; flow.pairing < pairings_.partners.size(); ++flow.pairing) {
    for (flow.sender = 0; flow.sender < homes_.size(); ++flow.sender) {
      if (!follow(routes_, flow, [&](PortId link) { visit(link, flow); })) return false;
    }
  }
  return true;
}

PairingLedger::PairingLedger(const Fabric& fabric, const ForwardingTables& tables)
    : routes_(fabric, tables), pairings_(fabric), bandwidth_(random_pairings(routes_).bandwidth) {
  for (const EndpointId host : pairings_.hosts) {
    homes_.push_back(fabric.endpoint(host).home);
    lids_.push_back(fabric.endpoint(host).lid);
  }
  lids_.emplace_back();
  counts_.assign(pairings_.partners.size(), IdVector<PortId, std::uint16_t>(fabric.switch_ports().size()));
  constexpr std::uint64_t kMostHops = std::uint64_t{1} << 31;  // their lists take 8 GiB
  std::uint64_t hops = 0;
  const bool all_arrive = follow_all([&](PortId link, Flow flow) {
    ++counts_[flow.pairing][link];
    ++hops;
  });
  if (!all_arrive || hops == 0 || hops > kMostHops) return;
  flows_on_.emplace(fabric.switch_ports().size(), [&](auto add) { follow_all(add); });
}

/// Nothing if that is more than `most`, or if a host loses its last hop, whose flows are not listed.
auto PairingLedger::flows_moved_by(const NextHops& others, std::size_t most) const -> std::optional<std::vector<Flow>> {
  const Fabric& fabric = routes_.fabric();
  ChangedEntries changed = find_changes(fabric, routes_.tables(), others.tables());
  std::erase_if(changed.lids, [&](Lid lid) { return !std::ranges::binary_search(lids_, lid); });
  std::vector<Flow> moved;
  for (const SwitchId at : changed.switches) {
    std::vector<PortId> left;
    for (const Lid lid : changed.lids) {
      if (routes_.tables().port(at, lid) == others.tables().port(at, lid)) continue;
      if (const PortId link = routes_.exit(at, lid); link.valid()) left.push_back(link);
    }
    sort_and_drop_repeats(left);
    for (const PortId link : left) {
      if (!routes_.next(link).valid() || moved.size() > most) return std::nullopt;
      std::ranges::copy_if((*flows_on_)[link], std::back_inserter(moved),
                           [&](Flow flow) { return others.exit(at, target(flow)) != link; });
    }
  }
  sort_and_drop_repeats(moved);
  return moved;
}

/// One for each pairing and link that they concern, in that order.
auto PairingLedger::changes_by(std::span<const Flow> moved, const NextHops& others) const -> std::vector<LoadChange> {
  std::vector<LoadChange> steps;
  for (const Flow flow : moved) {
    follow(routes_, flow, [&](PortId link) { steps.push_back({flow.pairing, link, -1}); });
    const std::size_t taken_off = steps.size();
    const auto put_on = [&](PortId link) { steps.push_back({flow.pairing, link, 1}); };
    if (!follow(others, flow, put_on)) steps.resize(taken_off);
  }
  const auto key = [](const LoadChange& change) { return std::tuple(change.pairing, change.link); };
  std::ranges::sort(steps, {}, key);
  std::vector<LoadChange> changes;
  for (const LoadChange& step : steps) {
    if (changes.empty() || key(changes.back()) != key(step)) changes.push_back({step.pairing, step.link});
    changes.back().flows += step.flows;
  }
  return changes;
}

/// `changes` are those of the flow's pairing.
double PairingLedger::share(const NextHops& routes, Flow flow, std::span<const LoadChange> changes) const {
  Congestion congestion;
  const bool arrives = follow(routes, flow, [&](PortId link) {
    const auto change = std::ranges::lower_bound(changes, link, {}, &LoadChange::link);
    const int added = change != changes.end() && change->link == link ? change->flows : 0;
    congestion.cross(static_cast<std::uint32_t>(counts_[flow.pairing][link] + added));
  });
  return arrives ? congestion.share() : 0;
}

double PairingLedger::bandwidth(const ForwardingTables& others) const {
  constexpr std::size_t kCostOfAMove = 50;  // in flows that are only followed
  const NextHops after(routes_.fabric(), others);
  const std::size_t senders = pairings_.partners.size() * (pairings_.hosts.size() / 2 * 2);
  std::optional moved = flows_on_ ? flows_moved_by(after, senders / kCostOfAMove) : std::nullopt;
  if (!moved) return random_pairings(after).bandwidth;
  const std::vector<LoadChange> changes = changes_by(*moved, after);
  std::vector<Flow> concerned = std::move(*moved);
  for (const auto& [pairing, link, flows] : changes) {
    if (flows == 0) continue;
    const auto first = std::ranges::lower_bound((*flows_on_)[link], pairing, {}, &Flow::pairing);
    concerned.insert(concerned.end(), first, first + counts_[pairing][link]);
  }
  sort_and_drop_repeats(concerned);
  double gain = 0;
  std::span<const LoadChange> own;
  for (const Flow flow : concerned) {
    if (own.empty() || own.front().pairing != flow.pairing) {
      own = {std::ranges::lower_bound(changes, flow.pairing, {}, &LoadChange::pairing),
             std::ranges::upper_bound(changes, flow.pairing, {}, &LoadChange::pairing)};
    }
    gain += share(after, flow, own) - share(routes_, flow, {});
  }
  return bandwidth_ + gain / static_cast<double>(senders);
}

}  // namespace ibweave::analysis
