// Routes a subnet sweep after sweep: afresh the first time, and by repair from then on. It knows nothing of OpenSM.
//
// Each sweep gives a proven routing, and the stages that lead there from what the switches hold. A sweep may end
// between two stages, so nothing counts as done before conclude().
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "live/background.h"
#include "live/held_routing.h"
#include "live/lanes_in_force.h"
#include "live/route_choice.h"
#include "live/settings.h"
#include "live/state_store.h"
#include "pipeline/update.h"

namespace ibweave::live {

struct Rollout {
  std::shared_ptr<const Snapshot> goal;
  std::shared_ptr<const LanesInForce> lanes;  ///< the goal's
  /// From what the switches hold. None if they have no routes to lose, or have not said: then all is sent at once.
  std::optional<pipeline::Update> update;
  bool held_is_known = true;
  bool lanes_are_known = true;
  std::chrono::milliseconds stage_pause{};
  std::vector<std::string> drained;  ///< to be logged once multicast has followed
  Aims aims;                         ///< that the goal follows
  bool is_behind = false;            ///< some move by choice is still to come
};

class SubnetRouter {
 public:
  /// `options_file` may be empty, and is read again at every sweep.
  SubnetRouter(std::string options_file, std::string default_state_folder, LiveLog log);

  /// Returns a routing that is proven safe, or throws and keeps the last one. `prepare` may throw too: it runs before
  /// the routing becomes current.
  Rollout route_sweep(Discovery sweep, const std::function<void(const Snapshot&)>& prepare = {});
  /// Before a stage is sent. After that of the lanes, lanes() has the goal's.
  void begin_stage(const Rollout& rollout, const pipeline::UpdateStage& stage);
  /// Once the switches have acknowledged those.
  void confirm_lanes(const Rollout& rollout);
  /// Once the switches have all of it: saves it, and logs how far it lags behind a fresh routing.
  void conclude(const Rollout& rollout);

  /// Both are null before the first sweep, and may be called from any thread.
  [[nodiscard]] std::shared_ptr<const Snapshot> current() const;
  [[nodiscard]] std::shared_ptr<const LanesInForce> lanes() const;

 private:
  struct Start;

  [[nodiscard]] LiveSettings read_settings() const;
  [[nodiscard]] pipeline::RouteRequest request_for(const Discovery& sweep, const LiveSettings& settings) const;
  Start recall(const Discovery& sweep, const LiveSettings& settings);
  Wish wish_for(const Discovery& sweep, const LiveSettings& settings, Start& start) const;
  Rollout route_with(Discovery sweep, const LiveSettings& settings,
                     const std::function<void(const Snapshot&)>& prepare);
  void log_choice(const RouteChoice& choice, bool is_blind);
  void adopt(const Rollout& rollout, std::shared_ptr<const Fabric> fabric, std::optional<HeldRouting> held);

  std::string options_file_;
  std::string default_state_folder_;
  LiveLog log_;
  std::optional<LiveSettings> settings_;  // the last that could be read
  std::optional<std::string> state_option_;
  std::string state_folder_;
  std::optional<std::filesystem::file_time_type> text_time_;
  Aims aims_;  // of the last routing that was concluded
  bool is_behind_ = false;
  std::optional<Routing> under_way_;  // from the start of an update to its end: the stage that was sent last
  bool is_saved_ = false;
  std::shared_ptr<std::atomic<bool>> save_is_due_ = std::make_shared<std::atomic<bool>>(false);  // after one has failed
  std::optional<engines::AutoOptions> to_compare_;  // if the current routing's lag is still to be measured
  Notes last_notes_;
  mutable std::mutex current_guard_;
  std::shared_ptr<const Snapshot> current_;
  std::shared_ptr<const LanesInForce> lanes_;
  Background writer_;
  Background lag_meter_;
};

}  // namespace ibweave::live
