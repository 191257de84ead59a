#include "topology/miswiring/port_conventions.h"

#include <algorithm>
#include <tuple>

namespace ibweave::topology {

PortConventions::PortConventions(const SwitchGraph& graph, const Tiers* tiers)
    : graph_(graph), fabric_(graph.fabric()), tiers_(tiers) {
  if (tiers == nullptr) {
    for (const Channel c : graph.channels())
      ++cables_by_ports_[{graph.port_number(c), graph.port_number(graph.reverse(c))}];
    return;
  }
  std::array<int, 2> balance{};
  for (const Channel c : graph.channels()) {
    balance[leads_up(graph.from(c), graph.to(c)) ? 1 : 0] += is_conventional(graph.port(c), graph.to(c)) ? 1 : -1;
  }
  has_conventions_ = {balance[0] >= 0, balance[1] >= 0};
}

std::size_t PortConventions::precedents(PortId port, Vertex target) const {
  const Port& own = fabric_.port(port);
  std::size_t count = 0;
  for (const Channel c : graph_.out(target)) {
    const Port& other = fabric_.port(graph_.port(graph_.reverse(c)));
    count += other.number == own.number && other.node != own.node ? 1U : 0U;
  }
  return count;
}

bool PortConventions::is_conventional(PortId port, Vertex target) const {
  if (tiers_ == nullptr) return false;
  const Vertex v = graph_.vertex_of(fabric_.switch_at(port));
  const bool up = leads_up(v, target);
  if (!has_conventions_[up ? 1 : 0]) return false;
  const std::vector<Vertex>& peers = up ? tiers_->below[target] : tiers_->above[target];
  const std::size_t count = precedents(port, target);
  return count > 0 && 4 * count >= 3 * (peers.size() - 1);
}

std::size_t PortConventions::like_neighbours(PortId port, Vertex target) const {
  const Port& own = fabric_.port(port);
  const Vertex v = graph_.vertex_of(fabric_.as_switch(own.node));
  std::size_t count = 0;
  for (const std::size_t number : {own.number.index() - 1, own.number.index() + 1}) {
    const Channel c = graph_.channel_at(v, PortNumber(number));
    count += c.valid() && (tiers_ == nullptr || tiers_->level(graph_.to(c)) == tiers_->level(target)) ? 1U : 0U;
  }
  return count;
}

std::vector<Channel> PortConventions::oddest_cables(Vertex a, Vertex b, std::size_t count) const {
  std::vector<Channel> cables = channels_between(graph_, a, b);
  std::reverse(cables.begin(), cables.end());  // what is added later tends to take higher ports
  std::ranges::stable_sort(cables, {}, [&](Channel c) {
    const Channel back = graph_.reverse(c);
    if (tiers_ == nullptr) return cables_by_ports_.at({graph_.port_number(c), graph_.port_number(back)});
    return std::size_t{is_conventional(graph_.port(c), b)} + std::size_t{is_conventional(graph_.port(back), a)};
  });
  cables.resize(std::min(count, cables.size()));
  return cables;
}

std::vector<PortId> PortConventions::free_ports(Vertex v, Vertex target) const {
  std::vector<std::tuple<bool, std::size_t, PortId>> ranked;
  for (const PortId id : fabric_.ports(graph_.switch_of(v))) {
    const Port& port = fabric_.port(id);
    if (port.number == kManagementPort || port.peer.valid() || taken_.contains(id)) continue;
    ranked.emplace_back(!is_conventional(id, target), 2 - like_neighbours(id, target), id);
  }
  std::ranges::sort(ranked);
  std::vector<PortId> ports;
  ports.reserve(ranked.size());
  for (const auto& entry : ranked) ports.push_back(std::get<PortId>(entry));
  return ports;
}

PortId PortConventions::free_port(Vertex v, Vertex target) const {
  const std::vector<PortId> ports = free_ports(v, target);
  return ports.empty() ? PortId() : ports.front();
}

std::pair<PortId, PortId> PortConventions::take_free_ports(Vertex a, Vertex b) {
  const std::vector<PortId> at_a = free_ports(a, b);
  const std::vector<PortId> at_b = free_ports(b, a);
  if (at_a.empty() || at_b.empty()) return {};
  std::pair best(at_a.front(), at_b.front());
  // A grid joins the same two port numbers all along an axis. Rarer pairs are chance.
  std::size_t most = graph_.vertices().size() / 4;
  for (const PortId near : at_a) {
    for (const PortId far : at_b) {
      const auto known = cables_by_ports_.find({fabric_.port(near).number, fabric_.port(far).number});
      if (known == cables_by_ports_.end() || known->second <= most) continue;
      most = known->second;
      best = {near, far};
    }
  }
  take(best.first);
  take(best.second);
  return best;
}

}  // namespace ibweave::topology
