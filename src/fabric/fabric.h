// The immutable model of one subnet: nodes, ports, cables and addresses. FabricBuilder makes one.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/capture.h"
#include "fabric/ids.h"
#include "fabric/islands.h"
#include "fabric/link.h"

namespace ibweave {
inline namespace fabric {

enum class NodeKind : std::uint8_t { kSwitch, kCa, kRouter };

struct Node {
  NodeKind kind = NodeKind::kCa;
  Guid guid{};
  Guid system_guid{};          ///< 0 if unknown
  std::size_t port_count = 0;  ///< without port 0
  std::string description;     ///< free text from the fabric: not unique, and not to be trusted
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;
  bool enhanced_port0 = false;
};

/// What a SHARP aggregation node has from the factory.
inline constexpr std::uint32_t kAggregationNodeDevice = 0xcf09;
inline constexpr std::string_view kAggregationNodeName = "Mellanox Technologies Aggregation Node";

struct Port {
  NodeId node;
  PortNumber number;
  Link link;
  PortId peer;          ///< none without a cable
  EndpointId endpoint;  ///< none for a switch's external ports and for uncabled ones
};

/// Only hosts carry the traffic that routes are balanced for; every role gets routes.
enum class Role : std::uint8_t { kSwitch, kHost, kAggregationNode, kRouter };

/// In a multi-plane fabric an adapter has an endpoint in each plane, all with the same LIDs. The first stands for them
/// wherever a host is looked up or listed, and only a SwitchGraph and endpoints() list the others.
struct Endpoint {
  Role role = Role::kHost;
  NodeId node;
  PortId port;
  Guid guid{};  ///< the port's
  Lid lid;      ///< the first of 2^lmc
  std::uint8_t lmc = 0;
  bool lid_was_assigned = false;  ///< the input gave none, so a subnet manager does not know this one yet
  SwitchId home;                  ///< the switch that delivers to it; none if it is cabled to no switch
  PortNumber home_port;           ///< the port of `home` that does; 0 for a switch itself
  std::uint8_t plane_count = 1;
  EndpointId first_plane;  ///< itself, unless it is a further plane

  [[nodiscard]] std::size_t lid_count() const { return std::size_t{1} << lmc; }
  [[nodiscard]] IdRange<Lid> lids() const { return {lid.index(), lid.index() + lid_count()}; }
  [[nodiscard]] bool is_host() const { return role == Role::kHost; }
  /// A router passes on the traffic of hosts in other subnets.
  [[nodiscard]] bool sends_data() const { return role == Role::kHost || role == Role::kRouter; }
};

class Fabric {
 public:
  [[nodiscard]] IdRange<NodeId> nodes() const { return nodes_.ids(); }
  [[nodiscard]] const Node& node(NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const Node& node(SwitchId id) const { return nodes_[node_of(id)]; }
  /// None if no node has this GUID. O(log nodes).
  [[nodiscard]] NodeId find_node(Guid guid) const;
  /// Whether the node's description is also another's, here or in the fabric that this one was made from.
  [[nodiscard]] bool has_namesake(NodeId id) const { return has_namesake_[id]; }

  [[nodiscard]] IdRange<SwitchId> switches() const { return {0, switch_count_}; }
  [[nodiscard]] static NodeId node_of(SwitchId id) { return NodeId(id.index()); }
  /// None unless the node is a switch.
  [[nodiscard]] SwitchId as_switch(NodeId id) const {
    return id.index() < switch_count_ ? SwitchId(id.index()) : SwitchId();
  }

  [[nodiscard]] IdRange<PortId> ports() const { return ports_.ids(); }
  /// The ports of all switches, each one's port 0 included.
  [[nodiscard]] IdRange<PortId> switch_ports() const { return {0, first_port_[NodeId(switch_count_)].index()}; }
  /// A node's ports by number, from 0 to its port count. Port 0 of a CA or router is a placeholder.
  [[nodiscard]] IdRange<PortId> ports(NodeId id) const {
    return {first_port_[id].index(), first_port_[id + 1].index()};
  }
  [[nodiscard]] IdRange<PortId> ports(SwitchId id) const { return ports(node_of(id)); }
  /// None if the node has no such port.
  [[nodiscard]] PortId port_id(NodeId id, PortNumber number) const {
    return number.index() < ports(id).size() ? ports(id)[number.index()] : PortId();
  }
  [[nodiscard]] PortId port_id(SwitchId id, PortNumber number) const { return port_id(node_of(id), number); }
  /// By the node's GUID. None if there is no such node or port.
  [[nodiscard]] PortId find_port(Guid guid, PortNumber number) const {
    const NodeId id = find_node(guid);
    return id.valid() ? port_id(id, number) : PortId();
  }
  [[nodiscard]] const Port& port(PortId id) const { return ports_[id]; }
  /// The switch that has the port, or none.
  [[nodiscard]] SwitchId switch_at(PortId id) const { return as_switch(port(id).node); }
  /// The switch at the far end of the port's cable, or none.
  [[nodiscard]] SwitchId peer_switch(PortId id) const {
    return port(id).peer.valid() ? switch_at(port(id).peer) : SwitchId();
  }
  /// What the front panel says at this port; empty if unknown.
  [[nodiscard]] std::string_view label(PortId id) const;
  /// The port's data rate. A link whose rate is unknown counts as the fabric's most common one.
  [[nodiscard]] std::uint32_t megabits_per_second(PortId id) const;

  /// Each cable once, by the end with the lower id.
  [[nodiscard]] std::vector<PortId> cables() const;
  [[nodiscard]] const Islands& islands() const { return islands_; }

  [[nodiscard]] IdRange<EndpointId> endpoints() const { return endpoints_.ids(); }
  [[nodiscard]] const Endpoint& endpoint(EndpointId id) const { return endpoints_[id]; }
  [[nodiscard]] static EndpointId endpoint_of(SwitchId id) { return EndpointId(id.index()); }
  /// None if no port has this GUID. O(log endpoints).
  [[nodiscard]] EndpointId find_endpoint(Guid port_guid) const;
  /// The node that has this GUID, or has a port with it. Formats differ in which of the two they give for an adapter.
  [[nodiscard]] NodeId find_node_or_port(Guid guid) const {
    const EndpointId id = find_endpoint(guid);
    return id.valid() ? endpoint(id).node : find_node(guid);
  }
  /// Whether the port is an aggregation node's, or leads to one. Such a link lies within a switch.
  [[nodiscard]] bool is_aggregation_link(PortId id) const;
  [[nodiscard]] std::span<const EndpointId> hosts() const { return hosts_; }
  [[nodiscard]] std::size_t count(Role role) const;

  /// The most that any endpoint has.
  [[nodiscard]] std::size_t plane_count() const { return plane_count_; }
  [[nodiscard]] bool has_planes() const { return plane_count_ > 1; }
  /// The endpoints that share their LIDs with this one, itself included. Each is on an island of its own.
  [[nodiscard]] IdRange<EndpointId> planes(EndpointId id) const {
    const Endpoint& any = endpoint(id);
    return {any.first_plane.index(), any.first_plane.index() + any.plane_count};
  }
  [[nodiscard]] std::vector<EndpointId> hosts_in_every_plane() const;

  [[nodiscard]] Lid top_lid() const { return Lid(owner_.size() - 1); }
  /// None if the LID is not in use.
  [[nodiscard]] EndpointId owner(Lid lid) const { return lid.index() < owner_.size() ? owner_[lid] : EndpointId(); }
  [[nodiscard]] std::size_t max_lmc() const;
  /// How many endpoints got their LIDs from the builder rather than from the input.
  [[nodiscard]] std::size_t assigned_lid_count() const;

  [[nodiscard]] const Capture& capture() const { return capture_; }

  /// A copy with the same ids, less some cables between switches. Each is given by either end. Not with planes. Links
  /// of unknown rate count as they do here.
  [[nodiscard]] Fabric without(std::span<const PortId> cables) const;

 private:
  friend class FabricAssembler;
  Fabric() = default;

  IdVector<NodeId, Node> nodes_;
  IdVector<NodeId, bool> has_namesake_;
  std::size_t switch_count_ = 0;
  IdVector<NodeId, PortId> first_port_;  // one more than there are nodes
  IdVector<PortId, Port> ports_;
  std::map<PortId, std::string> labels_;
  std::uint32_t common_rate_ = 1;
  IdVector<EndpointId, Endpoint> endpoints_;
  std::vector<EndpointId> endpoints_by_guid_;
  std::vector<EndpointId> hosts_;
  IdVector<Lid, EndpointId> owner_;
  std::size_t plane_count_ = 1;
  Islands islands_;
  Capture capture_;
};

/// In rising order.
std::vector<Lid> lids_in_use(const Fabric& fabric);

}  // namespace fabric
}  // namespace ibweave
