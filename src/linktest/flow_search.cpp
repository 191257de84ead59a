#include "linktest/flow_search.h"

#include <algorithm>
#include <utility>

namespace ibweave::linktest {

FlowSearch::FlowSearch(const FlowCensus& census)
    : census_(census), fabric_(census.fabric()), last_link_(fabric_.top_lid().index() + 1) {
  inlets_ = {fabric_.switches().size(), [&](auto add) {
               for (const PortId link : fabric_.ports()) {
                 const SwitchId to = fabric_.peer_switch(link);
                 if (census.use(link).flows > 0 && to.valid())
                   add(to, Inlet{link, fabric_.switch_at(link), fabric_.port(link).number});
               }
             }};
  for (const Lid lid : census.lids()) last_link_[lid] = link_into(fabric_, fabric_.owner(lid));
}

RoutedFlow FlowSearch::best_through(PortId link, const FlowGoal& goal) {
  IBWEAVE_ASSERT(census_.use(link).flows > 0);
  goal_ = &goal;
  found_ = tried_ = 0;
  best_.links.clear();
  if (goal.link_value(link) == kBlocked) return {};
  if (const EndpointId sender = fabric_.port(link).endpoint; sender.valid()) {
    try_receivers_for(sender);
  } else if (const EndpointId receiver = fabric_.port(fabric_.port(link).peer).endpoint; receiver.valid()) {
    // The way back has chance in it, so a LID is worth several tries.
    const IdRange<Lid> lids = census_.lids_of(receiver);
    const std::size_t start = random_.below(lids.size());
    for (std::size_t i = 0; !done() && i < lids.size() + found_; ++i) try_lid(link, lids[(start + i) % lids.size()]);
  } else {
    try_lids_of(link);
  }
  return best_;
}

void FlowSearch::try_lids_of(PortId link) {
  const std::size_t start = random_.below(last_link_.size());
  for (auto [first, last] : {std::pair(start, last_link_.size()), std::pair(std::size_t{0}, start)}) {
    while (!done()) {
      const Lid lid = census_.routes().first_lid_by(link, {first, last});
      if (!lid.valid()) break;
      try_lid(link, lid);
      first = lid.index() + 1;
    }
  }
}

void FlowSearch::try_receivers_for(EndpointId sender) {
  const Endpoint& source = fabric_.endpoint(sender);
  // Chance would seldom pick a neighbour, whose flow takes no link between switches.
  const IdRange<PortId> ports = fabric_.ports(source.home);
  for (std::size_t i = 0, start = random_.below(ports.size()); i < ports.size() && found_ == 0; ++i) {
    const PortId peer = fabric_.port(ports[(start + i) % ports.size()]).peer;
    if (peer.valid() && census_.takes_part(fabric_.port(peer).endpoint)) {
      try_lid(source.port, fabric_.endpoint(fabric_.port(peer).endpoint).lid);
    }
  }
  const std::vector<Lid>& lids = census_.lids();
  for (std::size_t i = 0, start = random_.below(lids.size()); i < lids.size() && !done(); ++i) {
    try_lid(source.port, lids[(start + i) % lids.size()]);
  }
}

void FlowSearch::try_lid(PortId link, Lid lid) {
  const PortId last = last_link_[lid];
  if (!last.valid() || goal_->link_value(last) == kBlocked) return;
  ++tried_;
  const EndpointId sender = fabric_.port(link).endpoint;
  const SwitchId at = sender.valid() ? fabric_.endpoint(sender).home : fabric_.switch_at(link);
  current_.flow = {sender, lid};
  current_.links.assign(1, last);
  bool blocked = false;
  const bool arrives = census_.routes().follow(at, lid, [&](PortId next) {
    blocked = blocked || goal_->link_value(next) == kBlocked;
    current_.links.push_back(next);
  });
  if (!arrives || blocked || !(sender.valid() ? may_send(sender) : find_sender(at))) return;
  if (sender.valid()) current_.links.push_back(link);
  const std::int64_t value = goal_->flow_value(current_.links);
  if (found_++ > 0 && value <= best_value_) return;
  best_ = current_;
  best_value_ = value;
}

bool FlowSearch::may_send(EndpointId sender) const {
  const EndpointId receiver = fabric_.owner(current_.flow.to);
  return sender != receiver && census_.can_answer(fabric_.endpoint(receiver).home, sender);
}

bool FlowSearch::find_sender(SwitchId at) {
  constexpr std::int64_t kTieBreakers = 1024;
  // A link that adds nothing may still lead to one that does, so it is sometimes preferred to a host.
  const bool explore = random_.below(4) == 0;
  const std::size_t first = options_.size();
  ++tried_;
  for (const Inlet& inlet : inlets_[at]) {
    if (inlet.from.valid() && !census_.routes().may_exit_by(inlet.from, current_.flow.to, inlet.number)) continue;
    const std::int64_t value = goal_->link_value(inlet.link);
    if (value == kBlocked || (!inlet.from.valid() && !may_send(fabric_.port(inlet.link).endpoint))) continue;
    const bool preferred = inlet.from.valid() == (value > 0 || explore);
    const auto chance = static_cast<std::int64_t>(random_.next() % kTieBreakers);
    options_.push_back({(2 * value + (preferred ? 1 : 0)) * kTieBreakers + chance, &inlet});
  }
  bool found = false;
  while (!found && options_.size() > first) {
    const auto best = std::ranges::max_element(options_.begin() + static_cast<std::ptrdiff_t>(first), options_.end(),
                                               {}, &Option::rank);
    const Inlet& inlet = *best->inlet;
    *best = options_.back();
    options_.pop_back();
    if (!inlet.from.valid()) current_.flow.from = fabric_.port(inlet.link).endpoint;
    found = !inlet.from.valid() || find_sender(inlet.from);
    if (found) current_.links.push_back(inlet.link);
  }
  options_.resize(first);
  return found;
}

}  // namespace ibweave::linktest
