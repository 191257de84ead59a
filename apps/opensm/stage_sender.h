// Sends an update stage by stage, each acknowledged before the next.
//
// An engine cannot wait inside its callback, since the answers need the lock. So the callback leaves the tables as the
// switches have them, and the stages follow once OpenSM reports that unicast routing is done: on the sweep's thread,
// without the lock, before multicast is routed and before hosts' ports go active.
#pragma once

#include "live/subnet_router.h"
#include "opensm_api.h"

namespace ibweave::opensm {

struct InactiveLink : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class StageSender {
 public:
  StageSender(osm_opensm_t& opensm, live::LiveLog log) : opensm_(opensm), log_(std::move(log)) {}

  /// OpenSM masks SL2VL tables by the lanes that a link runs, and raises those only later. This does so now, and sets
  /// the tables again. Returns the lanes that all links between switches then run, if that is fewer than `wanted`.
  std::optional<std::size_t> raise_lanes(const Fabric& fabric, std::size_t wanted);

  /// `on_new_lanes` runs when the router has turned to them. Throws at a stage that some switch has not acknowledged.
  void send(const live::Rollout& rollout, live::SubnetRouter& router, const std::function<void()>& on_new_lanes);

 private:
  [[nodiscard]] std::vector<osm_physp_t*> switch_links(const Fabric& fabric) const;
  void configure_links();
  void activate_switch_links(const Fabric& fabric);
  void set_state(const osm_physp_t* port, std::uint8_t state);
  void send_entries(const Fabric& fabric, const TableDelta& entries);
  void require_acknowledged(const Fabric& fabric) const;
  void send_lanes();
  void require_lanes(const live::LanesInForce& lanes, bool reads_back);

  osm_opensm_t& opensm_;
  live::LiveLog log_;
};

}  // namespace ibweave::opensm
