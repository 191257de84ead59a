#include "testing/naive_walker.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace ibweave::test {
namespace {

/// In rising order of harm.
enum class End : std::uint8_t { kDelivered, kUnknown, kLost };

class Walker {
 public:
  Walker(const Fabric& fabric, const Routing& routing, NaiveResult& result)
      : fabric_(fabric), routing_(routing), result_(result) {}

  /// The endpoints that a packet from `source` could get to, through switches only.
  [[nodiscard]] std::set<EndpointId> connected_to(EndpointId source) const {
    std::set<EndpointId> found;
    std::set<NodeId> seen;
    for (std::vector<PortId> open{entry_of(source)}; !open.empty();) {
      const Port& port = fabric_.port(open.back());
      open.pop_back();
      const SwitchId id = fabric_.as_switch(port.node);
      found.insert(id.valid() ? Fabric::endpoint_of(id) : port.endpoint);
      if (!id.valid() || !seen.insert(port.node).second) continue;
      for (const PortId out : fabric_.ports(id)) {
        if (fabric_.port(out).peer.valid()) open.push_back(fabric_.port(out).peer);
      }
    }
    return found;
  }

  End send(EndpointId source, Lid lid, Sl sl) {
    Packet packet{lid, sl};
    return pass(packet, entry_of(source), std::nullopt);
  }

  void flood(const MulticastTree& tree) {
    std::map<EndpointId, PortId> members;
    for (const PortId id : tree.ports) {
      if (behind(id).valid()) members[behind(id)] = id;
    }
    for (const auto& [source, port] : members) {
      std::map<EndpointId, std::size_t> copies{{source, 1}};
      std::set<std::pair<PortId, std::optional<LinkLane>>> seen;
      copy(tree, port, std::nullopt, seen, copies);
      const std::set<EndpointId> connected = connected_to(source);
      for (const auto& [member, unused] : members) {
        if (connected.contains(member) && copies[member] != 1) result_.broken_multicast = true;
      }
    }
  }

 private:
  struct Packet {
    Lid lid;
    Sl sl;
    std::set<std::pair<PortId, std::optional<LinkLane>>> seen;
    std::multiset<PortId> behind_it;  ///< the ports that it has come in by, on the way at hand
  };

  /// Tries every choice, and gives the worst end.
  End pass(Packet& packet, PortId in, std::optional<LinkLane> held) {
    const SwitchId at = fabric_.as_switch(fabric_.port(in).node);
    const EndpointId owner = fabric_.owner(packet.lid);
    if (!at.valid()) return fabric_.port(in).endpoint == owner ? End::kDelivered : End::kLost;
    End worst = packet.behind_it.contains(in) ? End::kLost : End::kDelivered;
    if (!packet.seen.emplace(in, held).second) return worst;
    const auto place = packet.behind_it.insert(in);
    for (const PortNumber number : ports_to_try(at, fabric_.port(in).number, packet.lid)) {
      const PortId out = fabric_.port_id(at, number);
      std::optional<LinkLane> next = held;
      if (!number.valid() && routing_.tables.is_unknown(at, packet.lid)) {
        worst = std::max(worst, End::kUnknown);
      } else if (number == kManagementPort) {
        worst = std::max(worst, Fabric::endpoint_of(at) == owner ? End::kDelivered : End::kLost);
      } else if (const std::optional<End> end = cross(in, out, packet.sl, next)) {
        worst = std::max(worst, *end);
      } else {
        worst = std::max(worst, pass(packet, fabric_.port(out).peer, next));
      }
    }
    packet.behind_it.erase(place);
    return worst;
  }

  [[nodiscard]] std::vector<PortNumber> ports_to_try(SwitchId at, PortNumber in, Lid lid) const {
    std::vector<PortNumber> ports{routing_.tables.port(at, lid)};
    if (routing_.groups.empty() || routing_.groups.state(at, lid) == EntryState::kStatic) return ports;
    for (const PortNumber number : IdRange<PortNumber>(0, kMaxPorts + 1)) {
      if (number != in && routing_.groups.ports(at, lid).contains(number)) ports.push_back(number);
    }
    return ports;
  }

  /// The port at which an endpoint's packets first arrive.
  [[nodiscard]] PortId entry_of(EndpointId id) const {
    const Endpoint& endpoint = fabric_.endpoint(id);
    return endpoint.role == Role::kSwitch ? endpoint.port : fabric_.port(endpoint.port).peer;
  }

  [[nodiscard]] EndpointId behind(PortId id) const {
    const Port& port = fabric_.port(id);
    return port.peer.valid() ? fabric_.port(port.peer).endpoint : port.endpoint;
  }

  /// Takes a packet through a switch and onto a cable, unless it ends there.
  std::optional<End> cross(PortId in, PortId out, Sl sl, std::optional<LinkLane>& held) {
    if (!out.valid() || !fabric_.port(out).peer.valid()) return End::kLost;
    const SwitchId at = fabric_.as_switch(fabric_.port(in).node);
    const std::optional<LaneMap> map = routing_.sl2vl.map(at, fabric_.port(in).number, fabric_.port(out).number);
    if (!map) return End::kUnknown;
    std::size_t lane = map->lane(sl).index();
    if (lane == 15) return End::kLost;
    if (const std::size_t lanes = fabric_.port(out).link.data_lanes; lanes > 0) lane %= lanes;
    result_.lanes = std::max(result_.lanes, lane + 1);
    const LinkLane next{out, Lane(lane)};
    if (held && fabric_.peer_switch(out).valid()) result_.waits.emplace(*held, next);
    held = next;
    return std::nullopt;
  }

  void copy(const MulticastTree& tree, PortId in, std::optional<LinkLane> held,
            std::set<std::pair<PortId, std::optional<LinkLane>>>& seen, std::map<EndpointId, std::size_t>& copies) {
    if (!seen.emplace(in, held).second) {
      result_.broken_multicast = true;  // it goes round for ever
      return;
    }
    for (const PortId out : tree.ports) {
      if (out == in || fabric_.port(out).node != fabric_.port(in).node) continue;
      std::optional<LinkLane> next = held;
      if (fabric_.port(out).number != kManagementPort && cross(in, out, tree.sl, next)) continue;
      behind(out).valid() ? void(++copies[behind(out)]) : copy(tree, fabric_.port(out).peer, next, seen, copies);
    }
  }

  const Fabric& fabric_;
  const Routing& routing_;
  NaiveResult& result_;
};

/// Strikes out waits for a buffer that itself waits for nothing. Whatever stays is stuck for ever.
bool has_cycle(std::set<std::pair<LinkLane, LinkLane>> waits) {
  for (std::size_t struck = 1; struck > 0;) {
    std::set<LinkLane> waiting;
    for (const auto& wait : waits) waiting.insert(wait.first);
    struck = std::erase_if(waits, [&](const auto& wait) { return !waiting.contains(wait.second); });
  }
  return !waits.empty();
}

bool is_data_port(const Endpoint& end) { return end.role != Role::kSwitch && end.role != Role::kAggregationNode; }

}  // namespace

NaiveResult walk_every_pair(const Fabric& fabric, const Routing& routing, Pairs pairs, bool all_on_sl0) {
  NaiveResult result;
  Walker walker(fabric, routing, result);
  const int hosts_needed = 2 - static_cast<int>(pairs);
  for (const EndpointId source : fabric.endpoints()) {
    const std::set<EndpointId> connected = walker.connected_to(source);
    for (const EndpointId destination : fabric.endpoints()) {
      const Endpoint& from = fabric.endpoint(source);
      const Endpoint& to = fabric.endpoint(destination);
      if (source == destination || int{is_data_port(from)} + int{is_data_port(to)} < hosts_needed) continue;
      ++result.pairs;
      if (!connected.contains(destination)) {
        ++result.disconnected;
        continue;
      }
      End worst = End::kDelivered;
      for (const Lid lid : to.lids()) {
        worst = std::max(worst, walker.send(source, lid, all_on_sl0 ? Sl(0) : routing.path_sls.sl(from.node, lid)));
      }
      if (worst == End::kLost) ++result.unreachable;
      if (worst == End::kUnknown) ++result.unproven;
    }
  }
  for (const MulticastTree& tree : routing.multicast) walker.flood(tree);
  result.credit_loop = has_cycle(result.waits);
  return result;
}

}  // namespace ibweave::test
