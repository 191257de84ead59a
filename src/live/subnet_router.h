// Routes a subnet sweep after sweep: afresh the first time, and by repair from then on. It knows nothing of OpenSM.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "live/settings.h"
#include "live/state_store.h"
#include "pipeline/route.h"

namespace ibweave::live {

/// What a subnet manager has discovered.
struct Discovery {
  Fabric fabric;
  /// What the links between switches have; 1 if the subnet manager does not set SL2VL tables.
  std::size_t lanes = 1;
  std::vector<SwitchId> without_multicast;
};

class SubnetRouter {
 public:
  /// `options_file` may be empty, and is read again at every sweep.
  SubnetRouter(std::string options_file, std::string default_state_folder, LiveLog log);

  /// Returns a routing that is proven safe, or throws and keeps the last one. `install` may throw too: it runs before
  /// the routing becomes current, and before saving it competes for the cores.
  std::shared_ptr<const Snapshot> route_sweep(Discovery sweep,
                                              const std::function<void(const Snapshot&)>& install = {});
  /// Null before the first. May be called from any thread.
  [[nodiscard]] std::shared_ptr<const Snapshot> current() const;

 private:
  [[nodiscard]] LiveSettings read_settings() const;
  [[nodiscard]] pipeline::RouteRequest request_for(const Discovery& sweep, const LiveSettings& settings) const;

  std::string options_file_;
  std::string default_state_folder_;
  LiveLog log_;
  std::optional<LiveSettings> settings_;  // of the current routing
  Notes last_notes_;
  mutable std::mutex current_guard_;
  std::shared_ptr<const Snapshot> current_;
  StateWriter writer_;
};

}  // namespace ibweave::live
