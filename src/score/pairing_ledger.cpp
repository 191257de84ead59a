#include "score/pairing_ledger.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <tuple>

#include "score/patterns.h"

namespace ibweave {
namespace {

template <class T>
void sort_and_drop_repeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

std::uint32_t PairingLedger::pairing_of(Flow flow) const { return flow / static_cast<Flow>(pairings_.hosts.size()); }

/// None for the odd one out.
Lid PairingLedger::target(Flow flow) const {
  const std::size_t partner = pairings_.partners[pairing_of(flow)][flow % pairings_.hosts.size()];
  return partner < pairings_.hosts.size() ? routes_.fabric().endpoint(pairings_.hosts[partner]).lid : Lid();
}

template <class Visit>
bool PairingLedger::follow(const Routes& routes, Flow flow, Visit visit) const {
  const Lid lid = target(flow);
  const Endpoint& sender = routes.fabric().endpoint(pairings_.hosts[flow % pairings_.hosts.size()]);
  return !lid.valid() || routes.follow(sender.home, lid, visit);
}

PairingLedger::PairingLedger(const Fabric& fabric, const ForwardingTables& tables)
    : routes_(fabric, tables),
      pairings_(fabric),
      bandwidth_(random_pairings(routes_).bandwidth),
      first_(fabric.switch_ports().size() + 1) {
  const auto count = static_cast<Flow>(pairings_.partners.size() * pairings_.hosts.size());
  for (Flow flow = 0; flow < count && all_arrive_; ++flow)
    all_arrive_ = follow(routes_, flow, [&](PortId link) { ++first_[link.index()]; });
  if (!all_arrive_) return;
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  flows_.resize(first_.back());
  for (Flow flow = count; flow-- > 0;)
    follow(routes_, flow, [&](PortId link) { flows_[--first_[link.index()]] = flow; });
}

std::span<const PairingLedger::Flow> PairingLedger::flows_on(PortId link) const {
  return std::span(flows_).subspan(first_[link.index()], first_[link.index() + 1] - first_[link.index()]);
}

std::span<const PairingLedger::Flow> PairingLedger::flows_on(PortId link, std::uint32_t pairing) const {
  const std::span<const Flow> all = flows_on(link);
  const auto hosts = static_cast<Flow>(pairings_.hosts.size());
  const auto first = std::ranges::lower_bound(all, pairing * hosts);
  return {first, std::find_if(first, all.end(), [&](Flow flow) { return flow >= (pairing + 1) * hosts; })};
}

/// The ports, to switches and to hosts, that lose some LID.
std::vector<PortId> PairingLedger::links_left_by(const ForwardingTables& others) const {
  std::vector<PortId> links;
  for (const SwitchId id : routes_.fabric().switches()) {
    const std::span<const PortNumber> before = routes_.tables().row(id);
    const std::span<const PortNumber> after = others.row(id);
    if (std::memcmp(before.data(), after.data(), before.size_bytes()) == 0) continue;
    for (const EndpointId host : pairings_.hosts) {
      const Lid lid = routes_.fabric().endpoint(host).lid;
      if (before[lid.index()] != after[lid.index()]) links.push_back(routes_.exit(id, lid));
    }
    sort_and_drop_repeats(links);
  }
  std::erase(links, PortId());
  return links;
}

/// One for each pairing and link that they concern, in that order.
std::vector<PairingLedger::Shift> PairingLedger::shifts_of(std::span<const Flow> moved, const Routes& others) const {
  std::vector<Shift> steps;
  for (const Flow flow : moved) {
    follow(routes_, flow, [&](PortId link) { steps.push_back({pairing_of(flow), link, -1}); });
    const std::size_t taken_off = steps.size();
    const auto put_on = [&](PortId link) { steps.push_back({pairing_of(flow), link, 1}); };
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
double PairingLedger::share(const Routes& routes, Flow flow, std::span<const Shift> shifts) const {
  int most = 1;
  const bool arrives = follow(routes, flow, [&](PortId link) {
    const auto shift = std::ranges::lower_bound(shifts, link, {}, &Shift::link);
    const int change = shift != shifts.end() && shift->link == link ? shift->flows : 0;
    most = std::max(most, static_cast<int>(flows_on(link, pairing_of(flow)).size()) + change);
  });
  return arrives ? 1.0 / most : 0;
}

double PairingLedger::bandwidth(const ForwardingTables& others) const {
  constexpr std::size_t kCostOfAMove = 50;  // in flows that are only followed
  const Routes after(routes_.fabric(), others);
  if (!all_arrive_ || flows_.empty()) return random_pairings(after).bandwidth;
  const std::size_t senders = pairings_.partners.size() * (pairings_.hosts.size() / 2 * 2);
  std::vector<Flow> moved;
  for (const PortId link : links_left_by(others)) {
    if (!routes_.next(link).valid() || moved.size() * kCostOfAMove > senders) return random_pairings(after).bandwidth;
    const SwitchId at = routes_.fabric().as_switch(routes_.fabric().port(link).node);
    std::ranges::copy_if(flows_on(link), std::back_inserter(moved),
                         [&](Flow flow) { return after.exit(at, target(flow)) != link; });
  }
  sort_and_drop_repeats(moved);
  const std::vector<Shift> shifts = shifts_of(moved, after);
  std::vector<Flow> concerned = std::move(moved);
  for (const Shift& shift : shifts) {
    if (shift.flows != 0) std::ranges::copy(flows_on(shift.link, shift.pairing), std::back_inserter(concerned));
  }
  sort_and_drop_repeats(concerned);
  double gain = 0;
  for (const Flow flow : concerned) {
    const std::span<const Shift> own(std::ranges::lower_bound(shifts, pairing_of(flow), {}, &Shift::pairing),
                                     std::ranges::upper_bound(shifts, pairing_of(flow), {}, &Shift::pairing));
    gain += share(after, flow, own) - share(routes_, flow, {});
  }
  return bandwidth_ + gain / static_cast<double>(senders);
}

}  // namespace ibweave
