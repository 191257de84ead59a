// The entry points that OpenSM calls. No exception may pass them.
#include <cstdlib>
#include <exception>
#include <memory>
#include <string>

#include <fmt/core.h>

#include "installer.h"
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

  /// OpenSM calls the later callbacks only if the engine has routed.
  template <class Work>
  bool with_snapshot(std::string_view consequence, Work work) const noexcept {
    return guarded(consequence, [&] {
      const std::shared_ptr<const live::Snapshot> snapshot = router->current();
      if (!snapshot) throw std::runtime_error("there is no routing yet");
      work(*snapshot);
    });
  }

  osm_opensm_t* opensm;
  std::unique_ptr<live::SubnetRouter> router;
};

Plugin& plugin_of(void* context) { return *static_cast<Plugin*>(context); }

/// All the work that can fail is done here, before anything of OpenSM's is touched.
int build_lid_matrices(void* context) {
  Plugin& plugin = plugin_of(context);
  const auto work = [&] {
    Warnings warnings;
    live::Discovery sweep = read_subnet(plugin.opensm->subn, warnings);
    for (const std::string& message : warnings.messages()) plugin.log(OSM_LOG_VERBOSE, message);
    plugin.router->route_sweep(
        std::move(sweep), [&](const live::Snapshot& snapshot) { install_hop_tables(snapshot, plugin.opensm->subn); });
  };
  return plugin.guarded("declined to route", work) ? kDone : kTryNextEngine;
}

int build_forwarding_tables(void* context) {
  const Plugin& plugin = plugin_of(context);
  const auto work = [&](const live::Snapshot& snapshot) { install_forwarding_tables(snapshot, plugin.opensm->subn); };
  return plugin.with_snapshot("declined to route", work) ? kDone : kTryNextEngine;
}

void update_sl2vl(void* context, osm_physp_t* port, std::uint8_t in, std::uint8_t out, ib_slvl_table_t* table) {
  plugin_of(context).with_snapshot("left SL2VL alone", [&](const live::Snapshot& snapshot) {
    install_sl2vl(snapshot, port, PortNumber(in), PortNumber(out), *table);
  });
}

void update_vlarb(void* context, osm_physp_t* port, std::uint8_t /*port_number*/, ib_vl_arb_table_t* block,
                  unsigned length, unsigned block_number) {
  plugin_of(context).with_snapshot("left arbitration alone", [&](const live::Snapshot& snapshot) {
    install_arbitration(snapshot, port, *block, length, block_number);
  });
}

std::uint8_t path_sl(void* context, std::uint8_t wish, ib_net16_t source, ib_net16_t destination) {
  const std::shared_ptr<const live::Snapshot> snapshot = plugin_of(context).router->current();
  if (!snapshot) return wish;
  return static_cast<std::uint8_t>(
      snapshot->path_sl(Lid(be16toh(source)), Lid(be16toh(destination)), Sl(wish)).index());
}

ib_api_status_t build_multicast_tree(void* context, osm_mgrp_box_t* group) {
  const Plugin& plugin = plugin_of(context);
  std::array<char, 48> consequence{};
  fmt::format_to_n(consequence.data(), consequence.size() - 1, "left multicast group {:#x} unrouted", group->mlid);
  const auto work = [&](const live::Snapshot& snapshot) {
    install_multicast_tree(snapshot, plugin.opensm->subn, *group);
  };
  return plugin.with_snapshot(consequence.data(), work) ? IB_SUCCESS : IB_ERROR;
}

int set_up_engine(osm_routing_engine_t* engine, osm_opensm_t* opensm) {
  Plugin& plugin = plugin_of(engine->context);
  const auto start = [&] {
    if (plugin.router) return;  // -R may name the engine twice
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
    OSM_VERSION, ibweave::opensm::create_plugin, ibweave::opensm::destroy_plugin, nullptr};
}
