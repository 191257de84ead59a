// An OpenSM plugin for the tests. It marks a link unhealthy as a storm of error traps would, which ibsim cannot send:
// at the switch called spine0, the one on port 1, while the file `unhealthy` exists.
#include <filesystem>
#include <string_view>

#include "opensm_api.h"

namespace {

void* create(osm_opensm_t* opensm) { return opensm; }

void report(void* opensm, osm_epi_event_id_t event, void* /*data*/) {
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE) return;
  for (osm_switch_t* const sw :
       ibweave::opensm::items_of<osm_switch_t>(static_cast<osm_opensm_t*>(opensm)->subn.sw_guid_tbl)) {
    if (std::string_view(sw->p_node->print_desc) == "spine0")
      osm_physp_set_health(osm_node_get_physp_ptr(sw->p_node, 1), std::filesystem::exists("unhealthy") ? 0 : 1);
  }
}

}  // namespace

extern "C" {
__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {OSM_VERSION, create, nullptr, report};
}
