#include "analysis/score/pairing_ledger.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <tuple>

#include "analysis/score/patterns.h"

namespace ibweave::analysis {
namespace {

template <class T>
void sort_and_drop_repeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

/// None for the odd one out.
Lid PairingLedger::target(Flow flow) const { return lids_[pairings_.partners[flow.pairing][flow.sender]]; }

template <class Visit>
bool PairingLedger::follow(const NextHops& routes, Flow flow, Visit visit) const {
  const Lid lid = target(flow);
  return !lid.valid() || routes.follow(homes_[flow.sender], lid, visit);
}

/// Calls `visit(flow, link)` for every hop of every flow. False as soon as one does not arrive.
template <class Visit>
bool PairingLedger::follow_all(Visit visit) const {
  for (Flow flow; flow.pairing < pairings_.partners.size(); ++flow.pairing) {
    for (flow.sender = 0; flow.sender < homes_.size(); ++flow.sender) {
      if (!follow(routes_, flow, [&](PortId link) { visit(flow, link); })) return false;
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
  if (!follow_all([&](Flow flow, PortId link) { ++counts_[flow.pairing][link]; })) return;
  std::vector<std::uint32_t> ends;
  for (const PortId link : fabric.switch_ports()) {
    for (const IdVector<PortId, std::uint16_t>& counts : counts_) ends.push_back(counts[link]);
  }
  ends.push_back(0);
  const std::uint64_t hops = std::accumulate(ends.begin(), ends.end(), std::uint64_t{0});
  if (hops == 0 || hops > UINT32_MAX) return;
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  senders_.resize(hops);
  follow_all([&](Flow flow, PortId link) { senders_[--ends[slot(link, flow.pairing)]] = flow.sender; });
  first_ = std::move(ends);
}

std::size_t PairingLedger::slot(PortId link, std::size_t pairing) const {
  return link.index() * pairings_.partners.size() + pairing;
}

void PairingLedger::add_flows_on(PortId link, std::size_t pairing, std::vector<Flow>& flows) const {
  const std::size_t at = slot(link, pairing);
  for (std::size_t i = first_[at]; i < first_[at + 1]; ++i)
    flows.push_back({static_cast<std::uint16_t>(pairing), senders_[i]});
}

/// The ports, to switches and to hosts, that lose some LID.
std::vector<PortId> PairingLedger::links_left_by(const ForwardingTables& others) const {
  std::vector<PortId> links;
  for (const SwitchId id : routes_.fabric().switches()) {
    const std::span<const PortNumber> before = routes_.tables().row(id);
    const std::span<const PortNumber> after = others.row(id);
    if (std::memcmp(before.data(), after.data(), before.size_bytes()) == 0) continue;
    for (const Lid lid : std::span(lids_).first(homes_.size())) {
      if (before[lid.index()] != after[lid.index()]) links.push_back(routes_.exit(id, lid));
    }
    sort_and_drop_repeats(links);
  }
  std::erase(links, PortId());
  return links;
}

/// One for each pairing and link that they concern, in that order.
std::vector<PairingLedger::Shift> PairingLedger::shifts_of(std::span<const Flow> moved, const NextHops& others) const {
  std::vector<Shift> steps;
  for (const Flow flow : moved) {
    follow(routes_, flow, [&](PortId link) { steps.push_back({flow.pairing, link, -1}); });
    const std::size_t taken_off = steps.size();
    const auto put_on = [&](PortId link) { steps.push_back({flow.pairing, link, 1}); };
    if (!follow(others, flow, put_on)) steps.resize(taken_off);
  }
  std::ranges::sort(steps, {}, [](const Shift& shift) { return std::tuple(shift.pairing, shift.link); });
  std::vector<Shift> shifts;
  for (const Shift& step : steps) {
    if (shifts.empty() || shifts.back().pairing != step.pairing || shifts.back().link != step.link) {
      shifts.push_back(step);
    } else {
      shifts.back().flows += step.flows;
    }
  }
  return shifts;
}

/// `shifts` are those of the flow's pairing.
double PairingLedger::share(const NextHops& routes, Flow flow, std::span<const Shift> shifts) const {
  int most = 1;
  const bool arrives = follow(routes, flow, [&](PortId link) {
    const auto shift = std::ranges::lower_bound(shifts, link, {}, &Shift::link);
    const int change = shift != shifts.end() && shift->link == link ? shift->flows : 0;
    most = std::max(most, counts_[flow.pairing][link] + change);
  });
  return arrives ? 1.0 / most : 0;
}

double PairingLedger::bandwidth(const ForwardingTables& others) const {
  constexpr std::size_t kCostOfAMove = 50;  // in flows that are only followed
  const NextHops after(routes_.fabric(), others);
  if (first_.empty()) return random_pairings(after).bandwidth;
  const std::size_t senders = pairings_.partners.size() * (pairings_.hosts.size() / 2 * 2);
  std::vector<Flow> moved;
  for (const PortId link : links_left_by(others)) {
    if (!routes_.next(link).valid() || moved.size() * kCostOfAMove > senders) return random_pairings(after).bandwidth;
    const SwitchId at = routes_.fabric().as_switch(routes_.fabric().port(link).node);
    std::vector<Flow> crossing;
    for (std::size_t pairing = 0; pairing < pairings_.partners.size(); ++pairing) add_flows_on(link, pairing, crossing);
    std::ranges::copy_if(crossing, std::back_inserter(moved),
                         [&](Flow flow) { return after.exit(at, target(flow)) != link; });
  }
  sort_and_drop_repeats(moved);
  const std::vector<Shift> shifts = shifts_of(moved, after);
  std::vector<Flow> concerned = std::move(moved);
  for (const Shift& shift : shifts) {
    if (shift.flows != 0) add_flows_on(shift.link, shift.pairing, concerned);
  }
  sort_and_drop_repeats(concerned);
  double gain = 0;
  std::span<const Shift> own;
  for (const Flow flow : concerned) {
    if (own.empty() || own.front().pairing != flow.pairing) {
      own = {std::ranges::lower_bound(shifts, flow.pairing, {}, &Shift::pairing),
             std::ranges::upper_bound(shifts, flow.pairing, {}, &Shift::pairing)};
    }
    gain += share(after, flow, own) - share(routes_, flow, {});
  }
  return bandwidth_ + gain / static_cast<double>(senders);
}

}  // namespace ibweave::analysis
