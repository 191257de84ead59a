// OpenSM's C headers, made fit for C++. Include this after all others.
#pragma once

#include <stdexcept>
#include <vector>

#include "fabric/fabric.h"

// clang-format off
#include <opensm/osm_config.h>  // must come first, since it decides the layout of OpenSM's structures
#define delete delete_member    // one of which has a member of this name
#include <opensm/osm_opensm.h>
#include <opensm/osm_remote_sm.h>
#include <opensm/osm_version.h>
extern "C" {
#include <opensm/osm_mcast_mgr.h>

// OpenSM exports these, but declares them in no header.
int osm_link_mgr_process(osm_sm_t* sm, uint8_t link_state);
int osm_qos_setup(osm_opensm_t* opensm);
int wait_for_pending_transactions(osm_stats_t* stats);
}
#undef delete
// clang-format on

namespace ibweave::opensm {

/// The items of one of OpenSM's maps, each of which starts with its map item.
template <class Item>
std::vector<Item*> items_of(const cl_qmap_t& map) {
  std::vector<Item*> items;
  for (cl_map_item_t* item = cl_qmap_head(&map); item != cl_qmap_end(&map); item = cl_qmap_next(item)) {
    items.push_back(reinterpret_cast<Item*>(item));
  }
  return items;
}

/// OpenSM's one lock. The routing callbacks hold it already, and the answers to packets need it.
class ExclusiveLock {
 public:
  explicit ExclusiveLock(osm_opensm_t& opensm) : lock_(&opensm.lock) { cl_plock_excl_acquire(lock_); }
  ExclusiveLock(const ExclusiveLock&) = delete;
  ExclusiveLock& operator=(const ExclusiveLock&) = delete;
  ~ExclusiveLock() { cl_plock_release(lock_); }

 private:
  cl_plock_t* lock_;
};

/// Without the lock. Throws if OpenSM is ending.
inline void await_answers(osm_opensm_t& opensm) {
  if (wait_for_pending_transactions(&opensm.stats) != 0) throw std::runtime_error("OpenSM is ending");
}

inline Guid guid_of(const osm_node_t* node) { return Guid{be64toh(osm_node_get_node_guid(node))}; }

/// None if the node is no switch of this fabric.
inline SwitchId switch_of(const Fabric& fabric, const osm_node_t* node) {
  return fabric.as_switch(fabric.find_node(guid_of(node)));
}

}  // namespace ibweave::opensm
