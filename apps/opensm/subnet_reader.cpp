#include "subnet_reader.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "formats/topology/port_values.h"
#include "held_tables.h"

namespace ibweave::opensm {
namespace {

Node describe_node(const osm_node_t* node) {
  const auto* const text = reinterpret_cast<const char*>(node->node_desc.description);
  const NodeKind end_kind = osm_node_get_type(node) == IB_NODE_TYPE_ROUTER ? NodeKind::kRouter : NodeKind::kCa;
  return {.kind = node->sw != nullptr ? NodeKind::kSwitch : end_kind,
          .guid = guid_of(node),
          .system_guid = Guid{be64toh(node->node_info.sys_guid)},
          .port_count = node->node_info.num_ports,
          .description = std::string(text, strnlen(text, IB_NODE_DESCRIPTION_SIZE)),
          .device_id = be16toh(node->node_info.device_id),
          .enhanced_port0 = node->sw != nullptr && ib_switch_info_is_enhanced_port0(&node->sw->switch_info) != 0};
}

std::size_t base_lid_of(const osm_physp_t* port) {
  return formats::lid_as_shown(be16toh(osm_physp_get_base_lid(port)));
}

/// `capabilities` are those of the port itself, or on a switch of its port 0.
Link describe_link(const osm_physp_t* port, const osm_physp_t* capabilities) {
  const ib_port_info_t& info = port->port_info;
  const bool has_extended =
      capabilities != nullptr && (capabilities->port_info.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0;
  const unsigned extended = has_extended ? info.link_speed_ext >> 4U : 0;
  Link link{.width = width_of_code(info.link_width_active)};
  for (const auto& [code, speed] : {std::pair(1U, Speed::kSdr), {2U, Speed::kDdr}, {4U, Speed::kQdr}}) {
    if (info.link_speed >> 4U == code) link.speed = speed;
  }
  if ((port->ext_port_info.link_speed_active & FDR10) != 0) link.speed = Speed::kFdr10;
  for (const auto& [code, speed] :
       {std::pair(1U, Speed::kFdr), {2U, Speed::kEdr}, {4U, Speed::kHdr}, {8U, Speed::kNdr}}) {
    if (extended == code) link.speed = speed;
  }
  return link;
}

class SubnetReader {
 public:
  explicit SubnetReader(Links links) : links_(links) {}

  void add_cables_of(osm_node_t* node) {
    if (node->sw != nullptr) draft_of(node);
    for (std::uint32_t number = 1; number < node->physp_tbl_size; ++number) {
      const osm_physp_t* const near = osm_node_get_physp_ptr(node, number);
      const osm_physp_t* const far = near != nullptr ? near->p_remote_physp : nullptr;
      if (far == nullptr || far->p_remote_physp != near || !is_usable(near, far) || order_of(far) < order_of(near))
        continue;
      const osm_physp_t* const capabilities = node->sw != nullptr ? osm_node_get_physp_ptr(node, 0) : near;
      builder_.connect(end_of(near), end_of(far), describe_link(near, capabilities));
    }
  }

  Fabric build(Warnings& warnings) const { return builder_.build(warnings); }

 private:
  /// A cable is described from one end: a switch's if it has one.
  static std::tuple<bool, Guid, std::uint8_t> order_of(const osm_physp_t* port) {
    return {port->p_node->sw == nullptr, guid_of(port->p_node), port->port_num};
  }

  /// A host has no other cable to fall back on, so only its lack of a LID counts against it.
  bool is_usable(const osm_physp_t* near, const osm_physp_t* far) const {
    if (near->p_node->sw != nullptr && far->p_node->sw != nullptr)
      return osm_link_is_healthy(near) != 0 &&
             (links_ == Links::kHealthy || osm_physp_get_port_state(near) == IB_LINK_ACTIVE);
    const auto has_lid = [](const osm_physp_t* port) {
      return port->p_node->sw != nullptr ||
             (osm_node_get_type(port->p_node) != IB_NODE_TYPE_SWITCH && base_lid_of(port) != 0);
    };
    return has_lid(near) && has_lid(far);
  }

  void set_address(DraftId id, const osm_physp_t* port) {
    builder_.set_address(
        {id, PortNumber(port->port_num)},
        {.guid = Guid{be64toh(port->port_guid)}, .lid = base_lid_of(port), .lmc = osm_physp_get_lmc(port)});
  }

  DraftId draft_of(osm_node_t* node) {
    const auto [entry, is_new] = drafts_.try_emplace(node);
    if (!is_new) return entry->second;
    entry->second = builder_.add_node(describe_node(node));
    const osm_physp_t* const management = node->sw != nullptr ? osm_node_get_physp_ptr(node, 0) : nullptr;
    if (management != nullptr) set_address(entry->second, management);
    return entry->second;
  }

  DraftPort end_of(const osm_physp_t* port) {
    const DraftId id = draft_of(port->p_node);
    if (port->p_node->sw == nullptr) set_address(id, port);
    return {id, PortNumber(port->port_num)};
  }

  Links links_;
  FabricBuilder builder_;
  std::unordered_map<const osm_node_t*, DraftId> drafts_;
};

}  // namespace

live::Discovery read_subnet(osm_subn_t& subnet, Links links, Warnings& warnings) {
  SubnetReader reader(links);
  for (osm_node_t* const node : items_of<osm_node_t>(subnet.node_guid_tbl)) reader.add_cables_of(node);
  live::Discovery sweep{reader.build(warnings)};
  if (sweep.fabric.has_planes()) {
    throw InputError("the fabric has several planes, which the plugin cannot route", "use a subnet manager that can");
  }
  if (subnet.opt.qos != 0) sweep.lanes = std::clamp<std::size_t>(subnet.min_sw_data_vls, 1, kMaxDataLanes);
  for (const osm_switch_t* const sw : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    if (osm_switch_supports_mcast(sw) == 0) sweep.without_multicast.push_back(switch_of(sweep.fabric, sw->p_node));
    if (capacity_of(sw) <= sweep.fabric.top_lid().index())
      sweep.too_small.push_back(switch_of(sweep.fabric, sw->p_node));
  }
  sweep.held = held_tables(sweep.fabric, subnet);
  sweep.port = Guid{be64toh(subnet.sm_port_guid)};
  return sweep;
}

}  // namespace ibweave::opensm
