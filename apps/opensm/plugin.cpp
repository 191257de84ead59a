// The entry points that OpenSM calls. No exception may pass them.
#include <algorithm>
#include <cstdlib>
#include <exception>
#include <memory>
#include <string>

#include <fmt/core.h>

#include "held_tables.h"
#include "installer.h"
#include "stage_sender.h"
#include "subnet_reader.h"
#include "support/text.h"

namespace ibweave::opensm {
namespace {

constexpr int kDone = 0;
constexpr int kTryNextEngine = -1;

/// `event_plugin_options` is shared by all plugins; ours is the word ibweave=FILE.
std::string options_file_of(const osm_subn_opt_t& options) {
  constexpr std::string_view kPrefix = "ibweave=";
  for (const std::string_view word :
       split(options.event_plugin_options != nullptr ? options.event_plugin_options : "", " \t")) {
    if (word.starts_with(kPrefix)) return std::string(word.substr(kPrefix.size()));
  }
  return {};
}

std::string default_state_folder() {
  const char* const cache = std::getenv("OSM_CACHE_DIR");  // NOLINT(concurrency-mt-unsafe): OpenSM never sets it
  return fmt::format("{}/ibweave", cache != nullptr && *cache != '\0' ? cache : OSM_DEFAULT_CACHE_DIR);
}

struct Plugin {
  explicit Plugin(osm_opensm_t* host) : opensm(host) {}

  void log(osm_log_level_t level, std::string_view line) const {
    osm_log(&opensm->log, level, "ibweave: %s\n", printable(line).c_str());
  }

  void log_failure(std::string_view consequence, const std::exception& error) const noexcept {
    try {
      log(OSM_LOG_ERROR, fmt::format("{}: {}", consequence, error.what()));
    } catch (const std::exception&) {
      osm_log(&opensm->log, OSM_LOG_ERROR, "ibweave: %.*s: out of memory\n", static_cast<int>(consequence.size()),
              consequence.data());
    }
  }

  /// False, with the cause in the log, if `work` throws.
  template <class Work>
  bool guarded(std::string_view consequence, Work work) const noexcept {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      log_failure(consequence, error);
      return false;
    }
  }

  osm_opensm_t* opensm;
  osm_routing_engine_t* engine = nullptr;
  std::unique_ptr<live::SubnetRouter> router;
  // From one callback of a sweep to the next.
  std::optional<live::Rollout> rollout;
  std::optional<ForwardingTables> held;
  std::vector<std::string> drained;
  Links links = Links::kHealthy;
  bool has_sl2vl = false;  ///< the switches have sent theirs
  live::LastRouter last_router = live::LastRouter::kUnknown;
  /// What the links were seen to run, where that was less than they offer.
  std::optional<std::size_t> lanes_running;
};

Plugin& plugin_of(void* context) { return *static_cast<Plugin*>(context); }

// OpenSM calls these three, and the one for multicast, only if the engine has routed.

void update_sl2vl(void* context, osm_physp_t* port, std::uint8_t in, std::uint8_t out, ib_slvl_table_t* table) {
  const Plugin& plugin = plugin_of(context);
  plugin.guarded("left SL2VL alone",
                 [&] { install_sl2vl(*plugin.router->lanes(), port, PortNumber(in), PortNumber(out), *table); });
}

void update_vlarb(void* context, osm_physp_t* port, std::uint8_t /*port_number*/, ib_vl_arb_table_t* block,
                  unsigned length, unsigned block_number) {
  const Plugin& plugin = plugin_of(context);
  plugin.guarded("left arbitration alone",
                 [&] { install_arbitration(*plugin.router->lanes(), port, *block, length, block_number); });
}

std::uint8_t path_sl(void* context, std::uint8_t wish, ib_net16_t source, ib_net16_t destination) {
  const std::shared_ptr<const live::LanesInForce> lanes = plugin_of(context).router->lanes();
  if (!lanes) return wish;
  return static_cast<std::uint8_t>(lanes->path_sl(Lid(be16toh(source)), Lid(be16toh(destination)), Sl(wish)).index());
}

/// With a callback, OpenSM sends a switch a row for each pair of ports, where it could send one for all.
void offer_sl2vl(const Plugin& plugin) {
  plugin.engine->update_sl2vl = plugin.router->lanes()->are_needed() ? update_sl2vl : nullptr;
}

bool has_other_manager(const osm_subn_t& subnet) {
  return std::ranges::any_of(items_of<osm_remote_sm_t>(subnet.sm_guid_tbl),
                             [&](const osm_remote_sm_t* other) { return other->smi.guid != subnet.sm_port_guid; });
}

/// All the work that can fail is done here, before anything of OpenSM's is touched.
int build_lid_matrices(void* context) {
  Plugin& plugin = plugin_of(context);
  osm_subn_t& subnet = plugin.opensm->subn;
  const auto work = [&] {
    Warnings warnings;
    live::Discovery sweep = read_subnet(subnet, std::exchange(plugin.links, Links::kHealthy), warnings);
    for (const std::string& message : warnings.messages()) plugin.log(OSM_LOG_VERBOSE, message);
    // One with a higher priority becomes master without ever standing by.
    const bool follows_master =
        subnet.coming_out_of_standby != 0 || (subnet.first_time_master_sweep != 0 && has_other_manager(subnet));
    sweep.last_router = follows_master ? live::LastRouter::kOtherMaster : plugin.last_router;
    sweep.lanes = std::min(sweep.lanes, plugin.lanes_running.value_or(kMaxDataLanes));
    if (std::exchange(plugin.has_sl2vl, false)) sweep.held_sl2vl = held_sl2vl(sweep.fabric, subnet);
    plugin.held = sweep.held;
    plugin.rollout = plugin.router->route_sweep(
        std::move(sweep), [&](const live::Snapshot& snapshot) { install_hop_tables(snapshot, subnet); });
    offer_sl2vl(plugin);
  };
  plugin.rollout.reset();
  plugin.drained.clear();  // these routes may cross what the last ones had left
  const bool has_routed = plugin.guarded("declined to route", work);
  plugin.last_router = has_routed ? live::LastRouter::kThisOne : live::LastRouter::kUnknown;
  return has_routed ? kDone : kTryNextEngine;
}

int build_forwarding_tables(void* context) {
  Plugin& plugin = plugin_of(context);
  const auto work = [&] {
    const live::Rollout& rollout = plugin.rollout.value();
    const std::optional<ForwardingTables> held = std::exchange(plugin.held, {});
    install_forwarding_tables(rollout.goal->fabric(), rollout.update ? held.value() : rollout.goal->routing().tables,
                              plugin.opensm->subn);
  };
  return plugin.guarded("declined to route", work) ? kDone : kTryNextEngine;
}

/// With -A, OpenSM would skip the engine after some changes and on SIGHUP. A repair keeps routes as well as its cache.
void prepare_routing(Plugin& plugin) {
  osm_opensm_t& opensm = *plugin.opensm;
  {
    const ExclusiveLock lock(opensm);
    if (opensm.routing_engine_used == plugin.engine) osm_ucast_cache_invalidate(&opensm.sm.ucast_mgr);
  }
  const bool is_taking_over = opensm.subn.need_update != 0;
  plugin.has_sl2vl = false;
  fetch_tables(opensm, is_taking_over);
  if (!is_taking_over) return;
  const live::Discovery found = [&] {
    const ExclusiveLock lock(opensm);
    Warnings given_when_routing;
    return read_subnet(opensm.subn, Links::kHealthy, given_when_routing);
  }();
  if (!live::holds_tables_that_need_lanes(found)) return;
  fetch_sl2vl(opensm, found.fabric);
  plugin.has_sl2vl = true;
}

void send_stages(Plugin& plugin, const live::Rollout& rollout) {
  StageSender sender(*plugin.opensm, [&](std::string_view line) { plugin.log(OSM_LOG_INFO, line); });
  const std::size_t wanted = rollout.lanes->for_routes();
  if (const std::optional running = sender.raise_lanes(rollout.goal->fabric(), wanted)) {
    plugin.lanes_running = running;
    throw std::runtime_error(fmt::format("some link runs only {} of the {} that the routes need, so they are not safe",
                                         *running, counted(wanted, "lane")));
  }
  try {
    sender.send(rollout, *plugin.router, [&] { offer_sl2vl(plugin); });
  } catch (const InactiveLink&) {
    plugin.links = Links::kActive;
    throw;
  }
  std::ranges::copy(rollout.drained, std::back_inserter(plugin.drained));
  plugin.router->conclude(rollout);
}

void report(void* context, osm_epi_event_id_t event, void* /*data*/) {
  Plugin& plugin = plugin_of(context);
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE && plugin.router)
    plugin.guarded("could not read the switches' tables", [&] { prepare_routing(plugin); });
  if (event == OSM_EVENT_ID_SUBNET_UP && plugin.opensm->subn.subnet_initialization_error == 0) {
    plugin.guarded("could not log a drain", [&] {
      for (const std::string& line : std::exchange(plugin.drained, {})) plugin.log(OSM_LOG_INFO, line);
    });
  }
  if (event != OSM_EVENT_ID_UCAST_ROUTING_DONE) return;
  if (!plugin.rollout || plugin.opensm->routing_engine_used != plugin.engine) return;
  const live::Rollout rollout = std::move(*plugin.rollout);
  plugin.rollout.reset();
  if (plugin.guarded("stopped the update, and will sweep again", [&] { send_stages(plugin, rollout); })) return;
  plugin.opensm->subn.subnet_initialization_error = TRUE;
  plugin.opensm->subn.force_heavy_sweep = TRUE;
}

ib_api_status_t build_multicast_tree(void* context, osm_mgrp_box_t* group) {
  const Plugin& plugin = plugin_of(context);
  std::array<char, 48> consequence{};
  fmt::format_to_n(consequence.data(), consequence.size() - 1, "left multicast group {:#x} unrouted", group->mlid);
  const auto work = [&] { install_multicast_tree(*plugin.router->current(), plugin.opensm->subn, *group); };
  return plugin.guarded(consequence.data(), work) ? IB_SUCCESS : IB_ERROR;
}

int set_up_engine(osm_routing_engine_t* engine, osm_opensm_t* opensm) {
  Plugin& plugin = plugin_of(engine->context);
  const auto start = [&] {
    if (plugin.router) return;  // -R may name the engine twice
    plugin.engine = engine;
    plugin.router =
        std::make_unique<live::SubnetRouter>(options_file_of(opensm->subn.opt), default_state_folder(),
                                             [&plugin](std::string_view line) { plugin.log(OSM_LOG_INFO, line); });
  };
  if (!plugin.guarded("could not start", start)) return -1;
  engine->build_lid_matrices = build_lid_matrices;
  engine->ucast_build_fwd_tables = build_forwarding_tables;
  engine->update_sl2vl = update_sl2vl;
  engine->update_vlarb = update_vlarb;
  engine->path_sl = path_sl;
  engine->mcast_build_stree = build_multicast_tree;
  return 0;
}

void* create_plugin(osm_opensm_t* opensm) {
  std::unique_ptr<Plugin> plugin(new (std::nothrow) Plugin(opensm));
  external_routing_engine_module_t module{.name = "ibweave", .setup = set_up_engine, .context = nullptr};
  if (!plugin || osm_register_external_routing_engine(opensm, &module, plugin.get()) != 0) return nullptr;
  return plugin.release();
}

void destroy_plugin(void* plugin) { const std::unique_ptr<Plugin> owned(static_cast<Plugin*>(plugin)); }

}  // namespace
}  // namespace ibweave::opensm

extern "C" {
__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {
    OSM_VERSION, ibweave::opensm::create_plugin, ibweave::opensm::destroy_plugin, ibweave::opensm::report};
}
