#include "held_tables.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <span>

namespace ibweave::opensm {
namespace {

constexpr std::size_t kBlock = IB_SMP_DATA_SIZE;

/// A switch forwards nothing above its LinearFDBTop, whatever the entries there say.
std::size_t entries_in_use(const osm_switch_t* sw) {
  const std::size_t top = be16toh(sw->switch_info.lin_top);
  return top == 0 ? 0 : std::min({top + 1, capacity_of(sw), std::size_t{IB_LID_UCAST_END_HO} + 1});
}

/// OpenSM, too, fills a block with port 0 until its answer comes.
bool is_unanswered(std::span<const std::uint8_t> block) {
  return std::ranges::all_of(block, [](std::uint8_t port) { return port == 0; });
}

bool lacks_a_block(const osm_switch_t* sw) {
  const std::size_t end = entries_in_use(sw);
  for (std::size_t first = 0; first < end; first += kBlock) {
    if (first >= sw->lft_size || is_unanswered({sw->lft + first, kBlock})) return true;
  }
  return false;
}

void ask_for_table(osm_opensm_t& opensm, osm_switch_t* sw) {
  const std::size_t blocks = (entries_in_use(sw) + kBlock - 1) / kBlock;
  if (blocks * kBlock > sw->lft_size) {
    // NOLINTNEXTLINE(cppcoreguidelines-no-malloc): OpenSM owns the table, and frees it
    auto* const larger = static_cast<std::uint8_t*>(std::realloc(sw->lft, blocks * kBlock));
    if (larger == nullptr) throw std::bad_alloc();
    sw->lft = larger;
    sw->lft_size = static_cast<std::uint16_t>(blocks * kBlock);
  }
  std::fill_n(sw->lft, sw->lft_size, OSM_NO_PATH);
  std::fill_n(sw->lft, blocks * kBlock, 0);
  const osm_physp_t* const port = osm_node_get_physp_ptr(sw->p_node, 0);
  osm_madw_context_t context{};
  context.lft_context.node_guid = osm_node_get_node_guid(sw->p_node);
  for (std::uint32_t block = 0; port != nullptr && block < blocks; ++block) {
    osm_req_get(&opensm.sm, osm_physp_get_dr_path_ptr(port), IB_MAD_ATTR_LIN_FWD_TBL, htobe32(block), FALSE,
                ib_port_info_get_m_key(&port->port_info), 0, CL_DISP_MSGID_NONE, &context);
  }
}

/// Calls `visit(switch, port out, port in)` for the rows that packets can take.
template <class Visit>
void for_each_row(const Fabric& fabric, const osm_subn_t& subnet, Visit visit) {
  for (osm_switch_t* const sw : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    const SwitchId id = switch_of(fabric, sw->p_node);
    if (!id.valid()) continue;
    for (const PortId out : fabric.ports(id)) {
      const osm_physp_t* const port =
          osm_node_get_physp_ptr(sw->p_node, static_cast<std::uint32_t>(fabric.port(out).number.index()));
      for (const PortId in : fabric.ports(id)) {
        const bool is_way_in = fabric.port(in).peer.valid() || fabric.port(in).number == kManagementPort;
        if (fabric.port(out).peer.valid() && is_way_in)
          visit(id, port, static_cast<std::uint8_t>(fabric.port(in).number.index()));
      }
    }
  }
}

}  // namespace

void fetch_sl2vl(osm_opensm_t& opensm, const Fabric& fabric) {
  {
    const ExclusiveLock lock(opensm);
    for_each_row(fabric, opensm.subn, [&](SwitchId /*id*/, const osm_physp_t* out, std::uint8_t in) {
      std::ranges::fill(osm_physp_get_slvl_tbl(out, in)->raw_vl_by_sl, 0xff);
      const osm_physp_t* const port = osm_node_get_physp_ptr(out->p_node, 0);
      osm_madw_context_t context{};
      context.slvl_context.node_guid = osm_node_get_node_guid(out->p_node);
      context.slvl_context.port_guid = osm_physp_get_port_guid(port);
      osm_req_get(&opensm.sm, osm_physp_get_dr_path_ptr(port), IB_MAD_ATTR_SLVL_TABLE,
                  htobe32(std::uint32_t{in} << 8U | out->port_num), FALSE, ib_port_info_get_m_key(&port->port_info), 0,
                  CL_DISP_MSGID_NONE, &context);
    });
  }
  await_answers(opensm);
}

Sl2VlTables held_sl2vl(const Fabric& fabric, const osm_subn_t& subnet) {
  Sl2VlTables tables;
  for_each_row(fabric, subnet, [&](SwitchId id, const osm_physp_t* out, std::uint8_t in) {
    LaneMap map;
    for (const Sl sl : IdRange<Sl>(0, kSlCount))
      map.set(sl, Lane(ib_slvl_table_get(osm_physp_get_slvl_tbl(out, in), static_cast<std::uint8_t>(sl.index()))));
    tables.set(fabric, id, PortNumber(in), PortNumber(out->port_num), map);
  });
  return tables;
}

void fetch_tables(osm_opensm_t& opensm, bool all) {
  {
    const ExclusiveLock lock(opensm);
    for (osm_switch_t* const sw : items_of<osm_switch_t>(opensm.subn.sw_guid_tbl)) {
      const bool is_there = sw->p_node->discovery_count > 0;
      if (is_there && (all || sw->need_update != 0 || lacks_a_block(sw))) ask_for_table(opensm, sw);
    }
  }
  await_answers(opensm);
}

std::optional<ForwardingTables> held_tables(const Fabric& fabric, const osm_subn_t& subnet) {
  ForwardingTables tables(fabric);
  std::vector<Lid> unused = IdRange<Lid>(0, fabric.top_lid().index() + 1).to_vector();
  std::erase_if(unused, [&](Lid lid) { return fabric.owner(lid).valid(); });
  for (const osm_switch_t* const sw : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    const std::span<PortNumber> row = tables.row(switch_of(fabric, sw->p_node));
    const std::size_t end = std::min({entries_in_use(sw), row.size(), std::size_t{sw->lft_size}});
    for (std::size_t first = 0; first < end; first += kBlock) {
      const auto is_used = [&](Lid lid) { return fabric.owner(lid).valid(); };
      if (is_unanswered({sw->lft + first, kBlock}) &&
          std::ranges::any_of(IdRange<Lid>(first, std::min(first + kBlock, end)).to_vector(), is_used))
        return {};
    }
    std::transform(sw->lft, sw->lft + end, row.begin(), [](std::uint8_t port) { return PortNumber(port); });
    for (const Lid lid : unused) row[lid.index()] = PortNumber();
  }
  return tables;
}

}  // namespace ibweave::opensm
