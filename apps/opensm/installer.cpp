#include "installer.h"

#include <algorithm>
#include <cstddef>
#include <new>
#include <stdexcept>

#include <fmt/core.h>

#include "engines/classic/min_hop_tables.h"
#include "fabric/describe.h"
#include "support/parallel.h"

namespace ibweave::opensm {
namespace {

void install_hops_of(osm_switch_t* sw, SwitchId id, const Fabric& fabric, const engines::MinHopTables& min_hops) {
  // Port 0 holds the least, and setting it makes the row. The rest is quicker to write directly, a port at a time.
  constexpr std::size_t kRowsAtOnce = 128;
  std::vector<std::pair<std::uint8_t*, SwitchId>> rows;
  for (const SwitchId to : fabric.switches()) {
    const auto lid = static_cast<std::uint16_t>(fabric.endpoint(Fabric::endpoint_of(to)).lid.index());
    if (min_hops.distance(id, to) == engines::kNoPath || lid > sw->max_lid_ho) continue;
    if (osm_switch_set_hops(sw, lid, 0, min_hops.distance(id, to)) != CL_SUCCESS) throw std::bad_alloc();
    if (to != id) rows.emplace_back(sw->hops[lid], to);
  }
  for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    const std::span some = std::span(rows).subspan(first, std::min(kRowsAtOnce, rows.size() - first));
    for (const PortId port : fabric.ports(id)) {
      if (!fabric.peer_switch(port).valid()) continue;
      const std::size_t number = fabric.port(port).number.index();
      const engines::Distance* const beyond = min_hops.distances(fabric.peer_switch(port)).data();
      for (const auto& [row, to] : some)
        row[number] = static_cast<engines::Distance>(std::min(beyond[to.index()] + 1, engines::kNoPath - 1));
    }
  }
}

/// The switch ports of a group's members, taken from OpenSM, which may know hosts that came after the last routing.
std::vector<const osm_physp_t*> member_ports(osm_mgrp_box_t& group) {
  struct Members {
    cl_qlist_t list{};
    cl_qmap_t map{};
    Members() = default;
    Members(const Members&) = delete;
    Members& operator=(const Members&) = delete;
    ~Members() { osm_mcast_drop_port_list(&list); }
  } members;
  if (osm_mcast_make_port_list_and_map(&members.list, &members.map, &group) != 0) throw std::bad_alloc();
  std::vector<const osm_physp_t*> ports;
  for (cl_list_item_t* item = cl_qlist_head(&members.list); item != cl_qlist_end(&members.list);
       item = cl_qlist_next(item)) {
    const osm_physp_t* port = reinterpret_cast<osm_mcast_work_obj_t*>(item)->p_port->p_physp;
    if (port->p_node->sw == nullptr) port = port->p_remote_physp;
    if (port != nullptr && port->p_node->sw != nullptr) ports.push_back(port);
  }
  return ports;
}

void check_sls(const live::Snapshot& snapshot, const osm_mgrp_box_t& box) {
  for (const cl_list_item_t* item = cl_qlist_head(&box.mgrp_list); item != cl_qlist_end(&box.mgrp_list);
       item = cl_qlist_next(item)) {
    const auto* const group =
        reinterpret_cast<const osm_mgrp_t*>(reinterpret_cast<const char*>(item) - offsetof(osm_mgrp_t, list_item));
    const Sl sl(be32toh(group->mcmember_rec.sl_flow_hop) >> 28U);
    if (snapshot.carries_multicast_on(sl)) continue;
    throw std::runtime_error(
        fmt::format("SL {} crosses datelines, so it is not safe for multicast; use SL 0", sl.index()));
  }
}

}  // namespace

void install_hop_tables(const live::Snapshot& snapshot, osm_subn_t& subnet) {
  const engines::MinHopTables min_hops = engines::switch_distances(snapshot.fabric());
  const std::vector<osm_switch_t*> switches = items_of<osm_switch_t>(subnet.sw_guid_tbl);
  parallel_for(switches.size(), [&](std::size_t i) {
    install_hops_of(switches[i], switch_of(snapshot.fabric(), switches[i]->p_node), snapshot.fabric(), min_hops);
  });
}

void install_forwarding_tables(const Fabric& fabric, const ForwardingTables& tables, osm_subn_t& subnet) {
  for (osm_switch_t* const sw : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    const std::span<const PortNumber> row = tables.row(switch_of(fabric, sw->p_node));
    std::ranges::transform(row.first(std::min<std::size_t>(row.size(), sw->max_lid_ho + 1U)), sw->new_lft,
                           [](PortNumber port) { return static_cast<std::uint8_t>(port.index()); });
  }
}

/// An end port keeps the site's table, but must not drop an SL that paths have.
void install_sl2vl(const live::LanesInForce& lanes, const osm_physp_t* port, PortNumber in, PortNumber out,
                   ib_slvl_table_t& table) {
  if (!lanes.are_needed()) return;
  const SwitchId id = switch_of(lanes.fabric(), port->p_node);
  const bool is_end_port = !id.valid() || out == kManagementPort;
  const LaneMap map = is_end_port ? LaneMap(Lane(0)) : lanes.map(id, in, out);
  for (const Sl sl : IdRange<Sl>(0, is_end_port ? lanes.highest_sl().index() + 1 : kSlCount)) {
    const auto number = static_cast<std::uint8_t>(sl.index());
    if (!is_end_port || ib_slvl_table_get(&table, number) == kDropLane.index())
      ib_slvl_table_set(&table, number, static_cast<std::uint8_t>(map.lane(sl).index()));
  }
}

/// The lanes carry the same kind of traffic, so they get equal weights at low priority, which is block 0.
void install_arbitration(const live::LanesInForce& lanes, const osm_physp_t* port, ib_vl_arb_table_t& block,
                         unsigned length, unsigned block_number) {
  constexpr std::uint8_t kWeight = 64;  // of 64 bytes each: one packet of the largest size
  if (!lanes.are_needed() || !switch_of(lanes.fabric(), port->p_node).valid() || port->port_num == 0) return;
  const std::size_t count = block_number == 0 ? lanes.for_any_sl() : 0;
  for (std::uint8_t i = 0; i < std::min<unsigned>(length, IB_NUM_VL_ARB_ELEMENTS_IN_BLOCK); ++i) {
    block.vl_entry[i] = {.vl = i < count ? i : std::uint8_t{0}, .weight = i < count ? kWeight : std::uint8_t{0}};
  }
}

void install_multicast_tree(const live::Snapshot& snapshot, osm_subn_t& subnet, osm_mgrp_box_t& group) {
  const Fabric& fabric = snapshot.fabric();
  const std::vector<const osm_physp_t*> members = member_ports(group);
  if (members.size() < 2) return;
  check_sls(snapshot, group);
  std::vector<std::pair<osm_switch_t*, std::uint8_t>> entries;
  std::vector<SwitchId> homes;
  for (const osm_physp_t* const port : members) {
    entries.emplace_back(port->p_node->sw, port->port_num);
    if (!homes.emplace_back(switch_of(fabric, port->p_node)).valid())
      throw std::runtime_error("a member's switch has no routes yet");
  }
  for (const PortId id : snapshot.multicast_cables(homes, Lid(group.mlid))) {
    const Port& port = fabric.port(id);
    osm_switch_t* const sw = osm_get_switch_by_guid(&subnet, htobe64(raw(fabric.node(port.node).guid)));
    if (sw == nullptr) throw std::runtime_error(name_of(fabric, port.node) + " has gone since the last routing");
    entries.emplace_back(sw, port.number.index());
  }
  for (const auto& [sw, port] : entries) {
    if (osm_switch_supports_mcast(sw) != 0) continue;
    throw std::runtime_error(
        fmt::format("it needs {}, which cannot multicast", name_of(fabric, switch_of(fabric, sw->p_node))));
  }
  for (const auto& [sw, port] : entries) osm_mcast_tbl_set(&sw->mcast_tbl, group.mlid, port);
}

}  // namespace ibweave::opensm
