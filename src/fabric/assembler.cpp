// FabricBuilder::build: the one place where a fabric is checked, whatever format it came in.
#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "fabric/builder.h"
#include "fabric/describe.h"
#include "fabric/inactive_cables.h"
#include "fabric/limits.h"
#include "fabric/plane_finder.h"
#include "fabric/planes.h"
#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

constexpr std::string_view kCaptureAgain = "capture the fabric again, or correct the file";

/// The lesser of two values, where 0 means unknown.
template <class T>
T least_known(T a, T b) {
  return a == T{} || b == T{} ? std::max(a, b) : std::min(a, b);
}

template <class T>
bool disagree(T a, T b) {
  return a != T{} && b != T{} && a != b;
}

std::string also_at(const Location& where) {
  return where.file.empty() ? "" : fmt::format(" (see {})", to_string(where));
}

}  // namespace

class FabricAssembler {
 public:
  FabricAssembler(const FabricBuilder& draft, Warnings& warnings) : draft_(draft), warnings_(warnings) {}

  Fabric assemble() && {
    add_nodes();
    mark_namesakes();
    check_node_guids();
    add_cables();
    find_common_rate();
    for (const auto& [port, text] : draft_.labels) fabric_.labels_[locate(port, draft_.nodes[port.node].origin)] = text;
    add_endpoints();
    for (const FabricBuilder::DraftAddress& given : draft_.addresses) apply(given);
    join_planes();
    fabric_.capture_ = draft_.capture;
    for (const PortId cable : link_states_.heed(fabric_, fabric_.capture_, warnings_)) unplug(cable);
    fabric_.islands_ = Islands(fabric_);
    list_hosts();
    index_port_guids();
    claim_given_lids();
    assign_missing_lids();
    return std::move(fabric_);
  }

 private:
  void add_nodes() {
    draft_of_ = draft_.nodes.ids().to_vector();
    std::ranges::sort(draft_of_, {}, [&](DraftId id) {
      const Node& node = draft_.nodes[id].node;
      return std::tuple(node.kind != NodeKind::kSwitch, node.guid, id);
    });
    node_of_.assign(draft_of_.size(), {});
    fabric_.nodes_.reserve(draft_of_.size());
    std::size_t port_total = 0;
    for (const DraftId id : draft_of_) {
      const Node& node = draft_.nodes[id].node;
      const Location& origin = draft_.nodes[id].origin;
      if (node.port_count > kMaxPorts) {
        throw InputError(origin, fmt::format("{} has {} ports", excerpt(node.description), node.port_count),
                         fmt::format("a node has at most {}", kMaxPorts));
      }
      node_of_[id] = fabric_.nodes_.add(node);
      fabric_.switch_count_ += node.kind == NodeKind::kSwitch ? 1 : 0;
      fabric_.first_port_.add(PortId(port_total));
      port_total += node.port_count + 1;
      check_port_total(port_total - fabric_.nodes_.size(), origin);
    }
    fabric_.first_port_.add(PortId(port_total));
    fabric_.ports_.reserve(port_total);
    for (const NodeId id : fabric_.nodes()) {
      for (std::size_t n = 0; n <= fabric_.node(id).port_count; ++n) fabric_.ports_.add({id, PortNumber(n)});
    }
  }

  void mark_namesakes() {
    for (const NodeId id : fabric_.nodes()) fabric_.has_namesake_.add(draft_node(id).had_namesake);
    for (const std::vector<NodeId>& namesakes : find_namesakes(fabric_)) {
      for (const NodeId id : namesakes) fabric_.has_namesake_[id] = true;
    }
  }

  void check_node_guids() const {
    for (const NodeId id : fabric_.nodes()) {
      const Guid guid = fabric_.node(id).guid;
      const NodeId first = fabric_.find_node(guid);
      if (first == id) continue;
      throw InputError(draft_node(id).origin,
                       fmt::format("GUID {} is also that of {}{}", to_string(guid),
                                   quoted_description(fabric_.node(first)), also_at(draft_node(first).origin)),
                       "remove the repeated record, or give each node its own GUID");
    }
  }

  [[nodiscard]] const FabricBuilder::DraftNode& draft_node(NodeId id) const {
    return draft_.nodes[draft_of_[id.index()]];
  }

  [[nodiscard]] PortId locate(DraftPort port, const Location& origin) const {
    const NodeId node = node_of_[port.node];
    const PortId id = fabric_.port_id(node, port.number);
    if (id.valid()) return id;
    throw InputError(origin,
                     fmt::format("{} has {}, so no port {}", name_of(fabric_, node),
                                 counted(fabric_.node(node).port_count, "port"), port.number.index()),
                     "correct the port number or the node's port count");
  }

  void add_cables() {
    cable_at_.assign(fabric_.ports_.size(), nullptr);
    IdVector<PortId, bool> listed(fabric_.ports_.size());
    for (std::size_t i = 0; i < draft_.cables.size(); ++i) {
      constexpr std::size_t kAhead = 16;
      if (i + kAhead < draft_.cables.size()) prefetch(draft_.cables[i + kAhead]);
      const FabricBuilder::DraftCable& cable = draft_.cables[i];
      const PortId near = locate(cable.near, cable.origin);
      const PortId far = locate(cable.far, cable.origin);
      if (near == far || cable.near.number == kManagementPort || cable.far.number == kManagementPort) {
        throw InputError(cable.origin,
                         fmt::format("no cable can join {} to {}", name_of(fabric_, near), name_of(fabric_, far)),
                         "a cable joins two different ports, numbered from 1");
      }
      plug(near, far, cable);
      plug(far, near, cable);
      fabric_.ports_[near].link = fabric_.ports_[far].link = merged_link(near, cable);
      listed[near] = true;
      link_states_.add(std::min(near, far), cable.state, cable_at_[near]->origin);
    }
    if (!draft_.cables_listed_twice) return;
    for (const FabricBuilder::DraftCable& cable : draft_.cables) {
      const PortId far = locate(cable.far, cable.origin);
      if (listed[far]) continue;
      throw InputError(cable.origin,
                       fmt::format("one-sided cable: {} leads to {}, but that node's record{} does not list the port",
                                   name_of(fabric_, fabric_.port(far).peer), name_of(fabric_, far),
                                   also_at(draft_node(fabric_.port(far).node).origin)),
                       "the file is cut short or was edited: capture it again, or list the cable at both ends");
    }
  }

  /// Cables lead all over the fabric, and most of their time would be spent waiting for memory.
  void prefetch(const FabricBuilder::DraftCable& cable) const {
    for (const DraftPort end : {cable.near, cable.far}) {
      const PortId id = fabric_.port_id(node_of_[end.node], end.number);
      if (!id.valid()) continue;
      __builtin_prefetch(&fabric_.port(id));
      __builtin_prefetch(&cable_at_[id]);
    }
  }

  void plug(PortId here, PortId there, const FabricBuilder::DraftCable& cable) {
    Port& port = fabric_.ports_[here];
    if (port.peer.valid() && port.peer != there) {
      throw InputError(
          cable.origin,
          fmt::format("contradictory cable: {} leads to {} here, but also to {}{}", name_of(fabric_, here),
                      name_of(fabric_, there), name_of(fabric_, port.peer), also_at(cable_at_[here]->origin)),
          kCaptureAgain);
    }
    if (!port.peer.valid()) cable_at_[here] = &cable;
    port.peer = there;
  }

  /// The two ends are read at different moments, and only some ports can tell FDR10 from QDR.
  Link merged_link(PortId near, const FabricBuilder::DraftCable& cable) {
    const Link known = fabric_.port(near).link;
    const Link merged{least_known(known.width, cable.link.width), least_known(known.speed, cable.link.speed),
                      least_known(known.data_lanes, cable.link.data_lanes)};
    if (disagree(known.width, cable.link.width) || disagree(known.speed, cable.link.speed)) {
      warnings_.add(cable.origin, fmt::format("the cable at {} is {} here but {} at its other end{}; taking {}",
                                              name_of(fabric_, near), to_string(cable.link), to_string(known),
                                              also_at(cable_at_[near]->origin), to_string(merged)));
    }
    return merged;
  }

  void find_common_rate() {
    std::map<std::uint32_t, std::size_t> ports_by_rate;
    for (const Port& port : fabric_.ports_) ++ports_by_rate[port.link.megabits_per_second()];
    ports_by_rate.erase(0);
    if (ports_by_rate.empty()) return;
    const auto ports = [](const auto& entry) { return entry.second; };
    fabric_.common_rate_ = std::ranges::max_element(ports_by_rate, {}, ports)->first;
  }

  /// For formats without device IDs. The port after a chip's last cage can have no cable.
  [[nodiscard]] bool aggregates_by_place(const Port& port) const {
    constexpr std::array<std::size_t, 5> kExtraPorts = {37, 41, 65, 81, 129};
    const Node& node = fabric_.node(port.node);
    const Port& peer = fabric_.port(port.peer);
    return node.device_id == 0 && node.description.find("Aggregation Node") != std::string::npos &&
           peer.number.index() == fabric_.node(peer.node).port_count &&
           std::ranges::count(kExtraPorts, peer.number.index()) > 0;
  }

  [[nodiscard]] Role role_of(const Port& port) const {
    const NodeId id = port.node;
    if (fabric_.node(id).kind == NodeKind::kSwitch) return Role::kSwitch;
    if (fabric_.node(id).kind == NodeKind::kRouter) return Role::kRouter;
    return draft_node(id).is_aggregation_node || aggregates_by_place(port) ? Role::kAggregationNode : Role::kHost;
  }

  void add_endpoints() {
    for (const PortId id : fabric_.ports()) {
      Port& port = fabric_.ports_[id];
      const SwitchId self = fabric_.as_switch(port.node);
      if (self.valid() ? port.number != kManagementPort : !port.peer.valid()) continue;
      Endpoint endpoint{.role = role_of(port), .node = port.node, .port = id};
      endpoint.home = self.valid() ? self : fabric_.peer_switch(id);
      if (endpoint.home.valid()) endpoint.home_port = self.valid() ? kManagementPort : fabric_.port(port.peer).number;
      endpoint.first_plane = EndpointId(fabric_.endpoints_.size());
      port.endpoint = fabric_.endpoints_.add(endpoint);
      origin_of_.add(draft_node(port.node).origin);
    }
  }

  void apply(const FabricBuilder::DraftAddress& given) {
    const auto& [port, address, origin] = given;
    const EndpointId id = fabric_.port(locate(port, origin)).endpoint;
    if (!id.valid()) return;  // an uncabled port is no part of the subnet
    check_range(address, origin);
    Endpoint& endpoint = fabric_.endpoints_[id];
    const std::size_t known_lid = endpoint.lid.valid() ? endpoint.lid.index() : 0;
    if (disagree(endpoint.guid, address.guid) || disagree(known_lid, address.lid)) {
      const bool by_lid = disagree(known_lid, address.lid);
      throw InputError(
          origin,
          fmt::format("{} has {} {} here, but {}{}", name_of(fabric_, id), by_lid ? "LID" : "port GUID",
                      by_lid ? std::to_string(address.lid) : to_string(address.guid),
                      by_lid ? std::to_string(known_lid) : to_string(endpoint.guid), also_at(origin_of_[id])),
          kCaptureAgain);
    }
    if (known_lid == 0) origin_of_[id] = origin;
    if (address.guid != Guid{}) endpoint.guid = address.guid;
    if (address.lid != 0) endpoint.lid = Lid(address.lid);
    endpoint.lmc = std::max(endpoint.lmc, static_cast<std::uint8_t>(address.lmc));
  }

  static void check_range(const Address& address, const Location& origin) {
    if (address.lmc > kMaxLmc) {
      throw InputError(origin, fmt::format("LMC {} is out of range", address.lmc), "it is 0 to 7");
    }
    if (address.lid > kMaxUnicastLid) {
      throw InputError(origin, fmt::format("LID {} is not a unicast LID", address.lid),
                       "use 1 to 49151, or 0 to have one assigned");
    }
  }

  void join_planes() {
    IdVector<NodeId, bool> had_planes;
    for (const NodeId id : fabric_.nodes()) had_planes.add(draft_node(id).had_planes);
    const FoundPlanes found = find_planes(fabric_, had_planes, origin_of_);
    for (const IdRange<EndpointId> planes : found.aggregated_ports) join(planes);
    if (found.management_cables.empty()) return;
    const PortId example = found.management_cables.front();
    warnings_.add(cable_at_[example]->origin,
                  fmt::format("left out {} between FNM ports, which are for management only, such as {}",
                              counted(found.management_cables.size(), "cable"), name_of_link(fabric_, example)));
    for (const PortId near : found.management_cables) unplug(near);
  }

  void unplug(PortId near) {
    for (const PortId end : {near, fabric_.port(near).peer}) {
      fabric_.ports_[end] = {fabric_.port(end).node, fabric_.port(end).number};
    }
  }

  /// A plane without a LID takes that of the others.
  void join(IdRange<EndpointId> planes) {
    Lid lid;
    std::uint8_t lmc = 0;
    for (const EndpointId id : planes) {
      lid = std::min(lid, fabric_.endpoint(id).lid);  // "none" is above every LID
      lmc = std::max(lmc, fabric_.endpoint(id).lmc);
    }
    for (const EndpointId id : planes) {
      Endpoint& endpoint = fabric_.endpoints_[id];
      endpoint.lid_was_assigned = !std::exchange(endpoint.lid, lid).valid();
      endpoint.lmc = lmc;
      endpoint.first_plane = planes[0];
      endpoint.plane_count = static_cast<std::uint8_t>(planes.size());
    }
    fabric_.plane_count_ = std::max(fabric_.plane_count_, planes.size());
  }

  void list_hosts() {
    for (const EndpointId id : fabric_.endpoints()) {
      if (fabric_.endpoint(id).is_host() && fabric_.endpoint(id).first_plane == id) fabric_.hosts_.push_back(id);
    }
  }

  void index_port_guids() {
    for (Endpoint& endpoint : fabric_.endpoints_) {
      if (endpoint.guid != Guid{}) continue;
      endpoint.guid = Guid{raw(fabric_.node(endpoint.node).guid) + fabric_.port(endpoint.port).number.index()};
    }
    std::vector<EndpointId>& sorted = fabric_.endpoints_by_guid_ = fabric_.endpoints().to_vector();
    const auto guid_of = [&](EndpointId id) { return fabric_.endpoint(id).guid; };
    std::ranges::stable_sort(sorted, {}, guid_of);
    const auto twin = std::ranges::adjacent_find(sorted, [&](EndpointId a, EndpointId b) {
      return guid_of(a) == guid_of(b) && fabric_.endpoint(a).first_plane != fabric_.endpoint(b).first_plane;
    });
    if (twin == sorted.end()) return;
    throw InputError(origin_of_[twin[1]],
                     fmt::format("port GUID {} of {} is also that of {}{}", to_string(guid_of(*twin)),
                                 name_of(fabric_, twin[1]), name_of(fabric_, *twin), also_at(origin_of_[*twin])),
                     "give each port its own GUID");
  }

  void claim_given_lids() {
    fabric_.owner_.assign(1, {});
    for (const EndpointId id : fabric_.endpoints()) {
      const Endpoint& endpoint = fabric_.endpoint(id);
      if (!endpoint.lid.valid() || endpoint.first_plane != id) continue;
      if (endpoint.lid.index() % endpoint.lid_count() != 0) {
        throw InputError(
            origin_of_[id],
            fmt::format("LID {} of {} does not suit LMC {}", endpoint.lid.index(), name_of(fabric_, id), endpoint.lmc),
            fmt::format("correct the LMC, or use a multiple of {}", endpoint.lid_count()));
      }
      claim(id);
    }
  }

  void claim(EndpointId id) {
    for (const Lid lid : fabric_.endpoint(id).lids()) {
      while (fabric_.owner_.size() <= lid.index()) fabric_.owner_.add({});
      const EndpointId rival = std::exchange(fabric_.owner_[lid], id);
      if (!rival.valid()) continue;
      const bool could_be_planes = !fabric_.as_switch(fabric_.endpoint(id).node).valid() &&
                                   is_plane_link(fabric_.port(fabric_.endpoint(id).port).link) &&
                                   fabric_.has_namesake(fabric_.endpoint(id).node);
      throw InputError(
          origin_of_[id],
          fmt::format("LID {} of {} is also that of {}{}", lid.index(), name_of(fabric_, id), name_of(fabric_, rival),
                      also_at(origin_of_[rival])),
          could_be_planes
              ? "if these are the planes of one adapter, give a format with node GUIDs, such as ibnetdiscover's"
              : "capture the fabric after a subnet manager's sweep, or set one LID to 0 to have it assigned");
    }
  }

  /// The widest ranges go first, so that single LIDs fill the gaps that alignment leaves.
  void assign_missing_lids() {
    for (std::size_t size = std::size_t{1} << kMaxLmc; size > 0; size /= 2) {
      std::size_t base = size;
      for (const EndpointId id : fabric_.endpoints_by_guid_) {
        Endpoint& endpoint = fabric_.endpoints_[id];
        if (endpoint.lid.valid() || endpoint.lid_count() != size) continue;
        while (!is_free({base, base + size})) base += size;
        if (base > kMaxUnicastLid) {
          throw InputError(origin_of_[id], fmt::format("no LID is left for {}", name_of(fabric_, id)),
                           "a subnet has 49,151 unicast LIDs: lower the LMC or split the subnet");
        }
        for (const EndpointId plane : fabric_.planes(id)) fabric_.endpoints_[plane].lid = Lid(base);
        endpoint.lid_was_assigned = true;
        claim(endpoint.first_plane);
      }
    }
  }

  [[nodiscard]] bool is_free(IdRange<Lid> lids) const {
    for (const Lid lid : lids) {
      if (fabric_.owner(lid).valid()) return false;
    }
    return true;
  }

  const FabricBuilder& draft_;
  Warnings& warnings_;
  Fabric fabric_;
  std::vector<DraftId> draft_of_;
  IdVector<DraftId, NodeId> node_of_;
  IdVector<PortId, const FabricBuilder::DraftCable*> cable_at_;
  IdVector<EndpointId, Location> origin_of_;
  ListedLinkStates link_states_;
};

Fabric FabricBuilder::build(Warnings& warnings) const { return FabricAssembler(*this, warnings).assemble(); }

}  // namespace fabric
}  // namespace ibweave
