// An OpenSM plugin that times the first engine of -R alone: its hop tables and forwarding tables, without discovery,
// and without sending the tables to the switches. It writes "routed SECONDS" or "refused SECONDS" to the file
// engine-time in the working folder. With `event_plugin_options exit` it then ends OpenSM.
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include <opensm/osm_config.h>  // must come first, since it decides the layout of OpenSM's structures
#define delete delete_member    // one of which has a member of this name
#include <opensm/osm_opensm.h>
#include <opensm/osm_version.h>
#undef delete

namespace {

using Clock = std::chrono::steady_clock;

/// OpenSM hands the callbacks only the engine's own context, so this state is global.
struct Timer {
  osm_opensm_t* opensm = nullptr;
  osm_routing_engine_t timed{};
  osm_routing_engine_t minhop{};
  Clock::time_point start;
} timer;

/// A step that is missing, or returns more than 0, is left to minhop's code.
int run_step(int (*osm_routing_engine_t::*step)(void*)) {
  const int status = timer.timed.*step == nullptr ? 1 : (timer.timed.*step)(timer.timed.context);
  return status > 0 ? (timer.minhop.*step)(timer.minhop.context) : status;
}

void stop(int status) {
  const std::chrono::duration<double> seconds = Clock::now() - timer.start;
  std::ofstream("engine-time") << (status == 0 ? "routed " : "refused ") << seconds.count() << '\n';
  const char* const options = timer.opensm->subn.opt.event_plugin_options;
  if (status != 0 || (options != nullptr && std::string_view(options) == "exit")) std::_Exit(0);
}

int timed_hop_tables(void* /*context*/) {
  timer.start = Clock::now();
  const int status = run_step(&osm_routing_engine_t::build_lid_matrices);
  if (status != 0) stop(status);
  return status;
}

int timed_forwarding_tables(void* /*context*/) {
  const int status = run_step(&osm_routing_engine_t::ucast_build_fwd_tables);
  stop(status);
  return status;
}

void* create(osm_opensm_t* opensm) { return timer.opensm = opensm; }

/// The engines are set up after the plugins load, and before the first sweep.
void report(void* /*plugin*/, osm_epi_event_id_t event, void* /*data*/) {
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_START || timer.timed.name != nullptr) return;
  osm_routing_engine_t* const engine = timer.opensm->routing_engine_list;
  if (engine == nullptr) std::_Exit(1);  // -R names no engine that OpenSM knows
  timer.minhop = *timer.opensm->default_routing_engine;
  timer.timed = *engine;
  engine->build_lid_matrices = timed_hop_tables;
  engine->ucast_build_fwd_tables = timed_forwarding_tables;
}

}  // namespace

extern "C" {
__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {OSM_VERSION, create, nullptr, report};
}
