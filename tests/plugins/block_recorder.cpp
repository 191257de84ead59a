// An OpenSM plugin for the tests. It adds a line to the file `blocks` for each block of a forwarding table that a
// switch acknowledges after the first sweep: the switch's GUID, the first LID, and the ports as the switch gave them
// back.
#include <fstream>

#include "opensm_api.h"

namespace {

void* create(osm_opensm_t* opensm) { return opensm; }

/// It comes under OpenSM's lock.
void report(void* /*opensm*/, osm_epi_event_id_t event, void* data) {
  const auto* const change = static_cast<const osm_epi_lft_change_event_t*>(data);
  if (event != OSM_EVENT_ID_LFT_CHANGE || (change->flags & LFT_CHANGED_BLOCK) == 0) return;
  std::ofstream file("blocks", std::ios::app);
  const std::size_t first = std::size_t{change->block_num} * IB_SMP_DATA_SIZE;
  file << raw(ibweave::opensm::guid_of(change->p_sw->p_node)) << ' ' << first;
  for (std::size_t i = 0; i < IB_SMP_DATA_SIZE; ++i) file << ' ' << int{change->p_sw->lft[first + i]};
  file << '\n';
}

}  // namespace

extern "C" {
__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {OSM_VERSION, create, nullptr, report};
}
