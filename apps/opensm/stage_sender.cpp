#include "stage_sender.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "held_tables.h"
#include "support/text.h"

namespace ibweave::opensm {
namespace {

/// In a first sweep, and to a new switch, OpenSM sends every block whether it has changed or not. Once is enough.
class OnlyChanges {
 public:
  explicit OnlyChanges(osm_subn_t& subnet) {
    saved_.emplace_back(&subnet.need_update, subnet.need_update);
    for (osm_switch_t* const sw : items_of<osm_switch_t>(subnet.sw_guid_tbl))
      saved_.emplace_back(&sw->need_update, sw->need_update);
    for (const auto& [flag, value] : saved_) *flag = 0;
  }
  OnlyChanges(const OnlyChanges&) = delete;
  OnlyChanges& operator=(const OnlyChanges&) = delete;
  ~OnlyChanges() {
    for (const auto& [flag, value] : saved_) *flag = value;
  }

 private:
  std::vector<std::pair<unsigned*, unsigned>> saved_;
};

}  // namespace

std::vector<osm_physp_t*> StageSender::switch_links(const Fabric& fabric) const {
  std::vector<osm_physp_t*> ports;
  for (osm_switch_t* const sw : items_of<osm_switch_t>(opensm_.subn.sw_guid_tbl)) {
    for (const PortId id : fabric.ports(switch_of(fabric, sw->p_node))) {
      if (fabric.peer_switch(id).valid())
        ports.push_back(osm_node_get_physp_ptr(sw->p_node, static_cast<std::uint32_t>(fabric.port(id).number.index())));
    }
  }
  return ports;
}

void StageSender::configure_links() {
  osm_link_mgr_process(&opensm_.sm, IB_LINK_NO_CHANGE);
  await_answers(opensm_);
}

void StageSender::send_lanes() {
  osm_qos_setup(&opensm_);
  await_answers(opensm_);
}

std::optional<std::size_t> StageSender::raise_lanes(const Fabric& fabric, std::size_t wanted) {
  const auto running = [&] {
    const ExclusiveLock lock(opensm_);
    std::size_t least = wanted;
    for (const osm_physp_t* const port : switch_links(fabric))
      least = std::min(least, std::max<std::size_t>(1, data_lanes_of_code(ib_port_info_get_op_vls(&port->port_info))));
    return least;
  };
  if (wanted == 1 || running() == wanted) return {};
  configure_links();
  send_lanes();
  return running() == wanted ? std::nullopt : std::optional(running());
}

void StageSender::set_state(const osm_physp_t* port, std::uint8_t state) {
  constexpr std::uint8_t kKeepPhysicalState = 0x02;  // and poll when the link goes down, as OpenSM has it
  constexpr std::uint32_t kKnowsExtendedSpeeds = 1U << 31U;
  const ib_port_info_t& of_switch = osm_node_get_physp_ptr(port->p_node, 0)->port_info;
  ib_port_info_t info = port->port_info;
  info.state_info2 = kKeepPhysicalState;
  ib_port_info_set_port_state(&info, state);
  std::array<std::uint8_t, IB_SMP_DATA_SIZE> payload{};
  std::memcpy(payload.data(), &info, sizeof info);
  osm_madw_context_t context{};
  context.pi_context.node_guid = osm_node_get_node_guid(port->p_node);
  context.pi_context.port_guid = osm_physp_get_port_guid(port);
  context.pi_context.set_method = TRUE;
  context.pi_context.active_transition = state == IB_LINK_ACTIVE ? TRUE : FALSE;
  const bool has_extended = (of_switch.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0;
  osm_req_set(&opensm_.sm, osm_physp_get_dr_path_ptr(port), payload.data(), payload.size(), IB_MAD_ATTR_PORT_INFO,
              htobe32(port->port_num | (has_extended ? kKnowsExtendedSpeeds : 0)), FALSE,
              ib_port_info_get_m_key(&of_switch), 0, CL_DISP_MSGID_NONE, &context);
}

/// A link drops data until it is active, and OpenSM would see to that only after routes have moved onto it.
void StageSender::activate_switch_links(const Fabric& fabric) {
  const auto for_each_below = [&](std::uint8_t state, auto visit) {
    const ExclusiveLock lock(opensm_);
    for (const osm_physp_t* const port : switch_links(fabric)) {
      if (osm_physp_get_port_state(port) < state) visit(port);
    }
  };
  bool has_new_links = false;
  for_each_below(IB_LINK_ACTIVE, [&](const osm_physp_t* /*port*/) { has_new_links = true; });
  if (!has_new_links) return;
  configure_links();
  for (const std::uint8_t state : std::array<std::uint8_t, 2>{IB_LINK_ARMED, IB_LINK_ACTIVE}) {
    for_each_below(state, [&](const osm_physp_t* port) { set_state(port, state); });
    await_answers(opensm_);
  }
  for_each_below(IB_LINK_ACTIVE, [&](const osm_physp_t* port) {
    throw InactiveLink(fmt::format("{} port {} has not become active, so the next sweep leaves it out",
                                   name_of(fabric, switch_of(fabric, port->p_node)), port->port_num));
  });
}

void StageSender::send_entries(const Fabric& fabric, const TableDelta& entries) {
  {
    const ExclusiveLock lock(opensm_);
    IdVector<SwitchId, osm_switch_t*> switches(fabric.switches().size());
    for (osm_switch_t* const sw : items_of<osm_switch_t>(opensm_.subn.sw_guid_tbl))
      switches[switch_of(fabric, sw->p_node)] = sw;
    for (const auto& [at, lid, port] : entries) {
      if (lid.index() <= switches[at]->max_lid_ho)
        switches[at]->new_lft[lid.index()] = static_cast<std::uint8_t>(port.index());
    }
    const OnlyChanges only_changes(opensm_.subn);
    osm_ucast_mgr_set_fwd_tables(&opensm_.sm.ucast_mgr);
  }
  await_answers(opensm_);
}

void StageSender::require_acknowledged(const Fabric& fabric) const {
  const ExclusiveLock lock(opensm_);
  for (const osm_switch_t* const sw : items_of<osm_switch_t>(opensm_.subn.sw_guid_tbl)) {
    if (std::memcmp(sw->lft, sw->new_lft, std::min<std::size_t>(sw->max_lid_ho + 1U, capacity_of(sw))) != 0)
      throw std::runtime_error(name_of(fabric, switch_of(fabric, sw->p_node)) + " has not acknowledged its table");
  }
}

/// OpenSM takes a row of zeros for sent whether it is answered or not, so only asking shows that one has arrived.
void StageSender::require_lanes(const live::LanesInForce& lanes, bool reads_back) {
  if (!lanes.are_needed()) return;
  const Fabric& fabric = lanes.fabric();
  if (reads_back) fetch_sl2vl(opensm_, fabric);
  const ExclusiveLock lock(opensm_);
  const Sl2VlTables held = held_sl2vl(fabric, opensm_.subn);
  for (const PortId out : fabric.switch_ports()) {
    if (!fabric.peer_switch(out).valid()) continue;
    const SwitchId id = fabric.switch_at(out);
    for (const PortNumber in : IdRange<PortNumber>(0, fabric.ports(id).size())) {
      const std::optional row = held.map(id, in, fabric.port(out).number);
      const LaneMap wanted = lanes.map(id, in, fabric.port(out).number);
      for (const Sl sl : IdRange<Sl>(0, lanes.highest_sl().index() + 1)) {
        if (row && row->lane(sl) != wanted.lane(sl))
          throw std::runtime_error(name_of(fabric, id) + " has not acknowledged its SL2VL table");
      }
    }
  }
}

void StageSender::send(const live::Rollout& rollout, live::SubnetRouter& router,
                       const std::function<void()>& on_new_lanes) {
  const Fabric& fabric = rollout.goal->fabric();
  const std::span stages =
      rollout.update ? std::span(rollout.update->stages) : std::span<const pipeline::UpdateStage>();
  // OpenSM has sent the first lanes itself.
  require_lanes(*router.lanes(), !rollout.update || (!stages.empty() && stages.front().sets_lanes));
  if (!stages.empty()) activate_switch_links(fabric);
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (i > 0) std::this_thread::sleep_for(rollout.stage_pause);
    router.begin_stage(rollout, stages[i]);
    if (!stages[i].entries.empty()) send_entries(fabric, stages[i].entries);
    require_acknowledged(fabric);
    if (stages[i].sets_lanes && i > 0) {
      on_new_lanes();
      send_lanes();
      require_lanes(*rollout.lanes, true);
    }
    if (stages[i].sets_lanes) router.confirm_lanes(rollout);
    if (stages.size() == 1) return;
    log_(fmt::format("stage {} of {} is acknowledged: {}", i + 1, stages.size(),
                     stages[i].entries.empty() ? "the lanes" : counted(stages[i].entries.size(), "entry")));
  }
}

}  // namespace ibweave::opensm
