#include "live/subnet_router.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "live/sweep_words.h"
#include "pipeline/drains.h"
#include "pipeline/group_file.h"
#include "support/parallel.h"
#include "support/stopwatch.h"
#include "tables/carry_over.h"
#include "tables/changes.h"

namespace ibweave::live {
namespace {

using engines::Renewal;

/// Groups come and go between sweeps, so each takes a part of one of these trees, which stand for all in the proof. The
/// first joins everything, and the others the hosts.
std::vector<engines::MulticastGroup> groups_to_prove(const Discovery& sweep) {
  constexpr std::size_t kTrees = 8;
  std::vector<engines::MulticastGroup> groups{{.name = "everything"}};
  for (const EndpointId id : sweep.fabric.endpoints()) {
    if (sweep.fabric.endpoint(id).home.valid()) groups[0].members.push_back(id);
  }
  while (sweep.without_multicast.empty() && groups.size() < kTrees) {
    const Lid mlid = kFirstMulticastLid + groups.size();
    groups.emplace_back(pipeline::group_of_all_hosts(sweep.fabric)).mlid = mlid;
  }
  return groups;
}

void log_lag(const engines::Lag& lag, const LiveLog& log) {
  if (lag.matters()) log(fmt::format("the tables have {} than a fresh routing", describe(lag)));
}

}  // namespace

/// What a sweep starts from.
struct SubnetRouter::Start {
  std::optional<Routing> remembered;  ///< the last sweep's goal, or the saved state
  std::optional<Routing> half_way;    ///< where the switches were left, if they have not reached that
  std::optional<HeldRouting> held;
  bool is_seeded = false;
  bool has_loss = false;
  std::string occasion;
};

SubnetRouter::SubnetRouter(std::string options_file, std::string default_state_folder, LiveLog log)
    : options_file_(std::move(options_file)),
      default_state_folder_(std::move(default_state_folder)),
      log_(std::move(log)) {}

std::shared_ptr<const Snapshot> SubnetRouter::current() const {
  const std::scoped_lock lock(current_guard_);
  return current_;
}

std::shared_ptr<const LanesInForce> SubnetRouter::lanes() const {
  const std::scoped_lock lock(current_guard_);
  return lanes_;
}

void SubnetRouter::begin_stage(const Rollout& rollout, const pipeline::UpdateStage& stage) {
  apply_delta(stage.entries, under_way_.value().tables);
  const std::scoped_lock lock(current_guard_);
  if (stage.sets_lanes) lanes_ = rollout.lanes;
}

void SubnetRouter::confirm_lanes(const Rollout& rollout) {
  if (!under_way_) return;
  under_way_->path_sls = rollout.goal->routing().path_sls;
  under_way_->sl2vl = rollout.goal->routing().sl2vl;
}

/// A slip in the file must not take a running fabric's routes away.
LiveSettings SubnetRouter::read_settings() const {
  if (options_file_.empty()) return {};
  try {
    formats::LineScanner scanner(options_file_);
    return read_live_settings(scanner);
  } catch (const InputError& error) {
    if (!settings_) throw;
    log_(fmt::format("kept the old options: {}", error.what()));
    return *settings_;
  }
}

pipeline::RouteRequest SubnetRouter::request_for(const Discovery& sweep, const LiveSettings& settings) const {
  Warnings warnings;
  pipeline::RouteRequest request{.auto_options = steering_of(settings, sweep.fabric, warnings),
                                 .groups = groups_to_prove(sweep),
                                 .with_transition = false};
  for (const std::string& message : warnings.messages()) log_(message);
  for (const SwitchId id : sweep.too_small) request.auto_options.avoid.nodes.push_back(Fabric::node_of(id));
  request.auto_options.lanes = std::min(settings.lanes, sweep.lanes);
  request.repair = {
      .lane_limit = request.auto_options.lanes, .with_escape_tree = true, .without_multicast = sweep.without_multicast};
  return request;
}

SubnetRouter::Start SubnetRouter::recall(const Discovery& sweep, const LiveSettings& settings) {
  StatePlace place;
  if (const std::string folder = settings.state.value_or(default_state_folder_);
      state_option_ != folder || !current()) {
    place = open_state(sweep.fabric, folder, sweep.port, log_);
    state_option_ = folder;
    state_folder_ = place.folder;
    is_saved_ = false;
  }
  Start start;
  if (const std::shared_ptr<const Snapshot> last = current()) {
    start.remembered = carry_over(last->fabric(), last->routing(), sweep.fabric);
    if (under_way_) start.half_way = carry_over(last->fabric(), *under_way_, sweep.fabric);
    const FabricChanges changes = compare_fabrics(last->fabric(), sweep.fabric);
    start.has_loss = changes.has_loss;
    start.occasion = changes.text;
    return start;
  }
  aims_ = settings.aims();
  if (!place.state) return {.occasion = "first sweep"};
  if (place.state->options) aims_ = Aims::from_text(*place.state->options);
  text_time_ = place.state->text_time;
  return {.remembered = std::move(place.state->routing),
          .is_seeded = !place.state->options,
          .occasion = "restart with saved tables"};
}

Wish SubnetRouter::wish_for(const Discovery& sweep, const LiveSettings& settings, Start& start) const {
  Wish wish{.request = request_for(sweep, settings),
            .lanes_on_offer = sweep.lanes,
            .is_blind = !sweep.held,
            .allow_drops = settings.allow_drops};
  const Routing* const remembered = start.remembered ? &*start.remembered : nullptr;
  wish.request.previous = remembered;
  wish.in_force = start.half_way ? &*start.half_way : remembered;
  start.held = infer_held_routing(sweep, wish.in_force, wish.request);
  Renewal& renewal = wish.request.repair.renewal;
  const bool follows_master = sweep.last_router == LastRouter::kOtherMaster;
  if (follows_master) start.occasion = "taking over from another master";
  if (start.held) wish.held = &start.held->routing;
  if (start.held && !start.held->is_remembered) wish.in_force = wish.held;
  if (start.held && !start.held->is_remembered && !start.is_seeded) {
    wish.request.previous = wish.held;
    const bool may_be_ours = follows_master || remembered != nullptr;
    if (!may_be_ours || is_of_another_engine(sweep.fabric, *wish.held)) renewal = Renewal::kAlways;
  }
  // What has been put off waits while something fails, since that is to be mended at once.
  if (is_behind_ && !start.has_loss) renewal = std::max(renewal, Renewal::kIfBehind);
  if (aims_.fresh != settings.aims().fresh && !(is_behind_ && start.has_loss)) {
    renewal = Renewal::kAlways;
    start.occasion += start.occasion.empty() ? "new options" : ", new options";
  }
  if (aims_.avoid != settings.avoid) {
    LiveSettings as_before = settings;
    as_before.avoid = aims_.avoid;
    wish.avoided = request_for(sweep, as_before).auto_options.avoid;
  }
  return wish;
}

Rollout SubnetRouter::route_sweep(Discovery sweep, const std::function<void(const Snapshot&)>& prepare) {
  settings_ = read_settings();
  Rollout rollout;
  run_with_threads(settings_->threads, [&] { rollout = route_with(std::move(sweep), *settings_, prepare); });
  return rollout;
}

Rollout SubnetRouter::route_with(Discovery sweep, const LiveSettings& settings,
                                 const std::function<void(const Snapshot&)>& prepare) {
  Stopwatch stopwatch;
  Start start = recall(sweep, settings);
  const Wish wish = wish_for(sweep, settings, start);
  RouteChoice choice = choose_routing(sweep.fabric, wish);
  const std::string small_tables = describe_small_tables(sweep);
  const auto fabric = std::make_shared<const Fabric>(std::move(sweep.fabric));
  const auto goal = std::make_shared<const Snapshot>(fabric, std::move(choice.result.verified.value()));
  const Renewal renewal = wish.request.repair.renewal;
  Rollout rollout{.goal = goal,
                  .lanes = std::make_shared<const LanesInForce>(fabric, goal->routing()),
                  .update = std::move(choice.update),
                  .held_is_known = !wish.is_blind,
                  .lanes_are_known = !start.held || start.held->lanes_are_known,
                  .stage_pause = settings.stage_pause,
                  .aims = aims_,
                  .is_behind = !choice.is_as_wished || (is_behind_ && renewal < Renewal::kIfBehind)};
  if (choice.is_as_wished && renewal == Renewal::kAlways) rollout.aims.fresh = settings.aims().fresh;
  if (choice.avoids_as_wished && wish.avoided) {
    rollout.aims.avoid = settings.avoid;
    rollout.drained =
        describe(*fabric, pipeline::find_drained(*fabric, wish.request.auto_options.avoid, goal->routing().tables));
  }
  const std::optional changed = wish.held != nullptr
                                    ? count_changed_entries(*fabric, wish.held->tables, goal->routing().tables)
                                    : choice.result.changed;
  log_(fmt::format("{}: {}{}", start.occasion.empty() ? "no change" : start.occasion,
                   describe(rollout, changed, stopwatch.lap()), small_tables));
  log_choice(choice, wish.is_blind);
  if (prepare) prepare(*goal);

  const std::shared_ptr<const Snapshot> last = current();
  if (!last || !compare_fabrics(last->fabric(), *fabric).text.empty() || last->routing() != goal->routing()) {
    is_saved_ = false;
    lag_meter_.stop_job();
    if (choice.result.lag) log_lag(*choice.result.lag, log_);
    to_compare_.reset();
    if (choice.result.changed && !choice.result.lag) to_compare_ = wish.request.auto_options;
  }
  adopt(rollout, fabric, std::move(start.held));
  return rollout;
}

void SubnetRouter::log_choice(const RouteChoice& choice, bool is_blind) {
  if (!choice.avoids_as_wished || (!choice.is_as_wished && !is_blind)) {
    log_(fmt::format("put off {}, since no hitless way there is known; `allow_drops yes` goes all the same",
                     choice.avoids_as_wished ? "some moves" : "the change of `avoid`"));
  }
  for (const Note& note : choice.result.notes) {
    if (!note.is_routine && std::ranges::count(last_notes_, note) == 0) log_(note.text);
  }
  last_notes_ = choice.result.notes;
}

/// OpenSM sends SL2VL tables before any stage, so those must be the old ones unless the first stage sets the new.
void SubnetRouter::adopt(const Rollout& rollout, std::shared_ptr<const Fabric> fabric,
                         std::optional<HeldRouting> held) {
  const std::span stages =
      rollout.update ? std::span(rollout.update->stages) : std::span<const pipeline::UpdateStage>();
  under_way_.reset();
  if (held && !stages.empty()) under_way_ = std::move(held->routing);
  const bool sets_lanes_later =
      std::ranges::any_of(stages, &pipeline::UpdateStage::sets_lanes) && !stages.front().sets_lanes;
  const auto lanes = under_way_ && sets_lanes_later
                         ? std::make_shared<const LanesInForce>(std::move(fabric), *under_way_)
                         : rollout.lanes;
  const std::scoped_lock lock(current_guard_);
  current_ = rollout.goal;
  lanes_ = lanes;
}

void SubnetRouter::conclude(const Rollout& rollout) {
  under_way_.reset();
  is_behind_ = rollout.is_behind;
  if (std::exchange(aims_, rollout.aims) != rollout.aims) is_saved_ = false;
  const auto in_background = [threads = settings_.value().threads, log = log_](std::string_view failure, auto work) {
    return [=](const std::stop_token& stop) {
      try {
        run_with_threads(threads, [&] { work(stop, log); });
      } catch (const std::exception& error) {
        if (dynamic_cast<const Cancelled*>(&error) == nullptr) log(fmt::format("{}: {}", failure, error.what()));
      }
    };
  };
  if (save_is_due_->exchange(false)) is_saved_ = false;
  if (!state_folder_.empty() && !std::exchange(is_saved_, true)) {
    const auto save = [goal = rollout.goal, aims = aims_, folder = state_folder_, time = text_time_,
                       is_due = save_is_due_](const std::stop_token&, const LiveLog& log) {
      try {
        save_state(*goal, aims.to_text(), folder, time, log);
      } catch (const InputError&) {
        *is_due = true;
        throw;
      }
    };
    writer_.start(in_background("could not save the tables", save));
  }
  if (!to_compare_) return;
  lag_meter_.start(
      in_background("could not compare with a fresh routing",
                    [goal = rollout.goal, steering = *to_compare_](const std::stop_token& stop, const LiveLog& log) {
                      log_lag(pipeline::measure_lag(goal->fabric(), goal->verified(), {steering, {stop}}), log);
                    }));
  to_compare_.reset();
}

}  // namespace ibweave::live
