#include "live/subnet_router.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "fabric/renumbering.h"
#include "support/stopwatch.h"
#include "support/text.h"
#include "tables/carry_over.h"

namespace ibweave::live {
namespace {

/// How many switches, hosts and cables between switches `fabric` has that `other` lacks.
std::array<std::size_t, 3> count_missing_from(const Fabric& other, const Fabric& fabric) {
  std::array<std::size_t, 3> counts{};
  const Renumbering same(fabric, other);
  for (const SwitchId id : fabric.switches()) counts[0] += same(id).valid() ? 0U : 1U;
  for (const EndpointId id : fabric.hosts()) counts[1] += same(id).valid() ? 0U : 1U;
  for (const PortId id : fabric.cables()) {
    if (!fabric.peer_switch(id).valid()) continue;  // switches have the lower ends
    const SwitchId far = same(fabric.peer_switch(id));
    counts[2] += same(id).valid() && far.valid() && other.peer_switch(same(id)) == far ? 0U : 1U;
  }
  return counts;
}

/// "-1 cable", "+2 hosts".
std::vector<std::string> describe_changes(const Fabric& before, const Fabric& after) {
  constexpr std::array<std::string_view, 3> kNouns{"switch", "host", "cable"};
  std::vector<std::string> parts;
  for (const auto& [sign, counts] :
       {std::pair('-', count_missing_from(after, before)), std::pair('+', count_missing_from(before, after))}) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts.at(i) > 0) parts.push_back(sign + counted(counts.at(i), kNouns.at(i)));
    }
  }
  return parts;
}

std::string_view describe_update(const verify::Transition& transition) {
  if (transition.verdict == verify::Verdict::kUnproven)
    return "; unproven transition, since the saved tables are incomplete";
  return transition.safe() ? "; safe transition for every LID" : "; a loop is possible while switches are updated";
}

std::string describe_result(const pipeline::RouteResult& result, const pipeline::VerifiedRouting& verified,
                            double seconds) {
  const Routing& routing = verified.routing();
  const std::string_view by_sl2vl = routing.sl2vl.empty() ? "" : " by SL2VL";
  return fmt::format("{} in {:.3f} s; safe in {}{}{}",
                     result.changed ? fmt::format("entries moved: {}", with_commas(*result.changed)) : "routed afresh",
                     seconds, counted(verified.verification().lanes, "lane"),
                     routing.path_sls.all_zero() ? by_sl2vl : " by path SL, so not for applications that send on SL 0",
                     result.transition ? describe_update(*result.transition) : "");
}

/// Every group's tree is a part of this one's, so it stands for all of them in the proof.
engines::MulticastGroup group_of_everything(const Fabric& fabric) {
  engines::MulticastGroup group{.name = "everything"};
  for (const EndpointId id : fabric.endpoints()) {
    if (fabric.endpoint(id).home.valid()) group.members.push_back(id);
  }
  return group;
}

}  // namespace

SubnetRouter::SubnetRouter(std::string options_file, std::string default_state_folder, LiveLog log)
    : options_file_(std::move(options_file)),
      default_state_folder_(std::move(default_state_folder)),
      log_(std::move(log)),
      writer_(log_) {}

std::shared_ptr<const Snapshot> SubnetRouter::current() const {
  const std::scoped_lock lock(current_guard_);
  return current_;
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
                                 .groups = {group_of_everything(sweep.fabric)}};
  for (const std::string& message : warnings.messages()) log_(message);
  request.auto_options.lanes = std::min(settings.lanes, sweep.lanes);
  request.repair = {
      .lane_limit = request.auto_options.lanes, .with_escape_tree = true, .without_multicast = sweep.without_multicast};
  return request;
}

std::shared_ptr<const Snapshot> SubnetRouter::route_sweep(Discovery sweep,
                                                          const std::function<void(const Snapshot&)>& install) {
  Stopwatch stopwatch;
  const LiveSettings settings = read_settings();
  const std::string state_folder = settings.state.value_or(default_state_folder_);
  const std::shared_ptr<const Snapshot> last = current();
  std::optional<Routing> previous;
  std::string occasion = "new options";
  bool same_fabric = false;
  if (!last) {
    previous = load_state(sweep.fabric, state_folder, log_);
    occasion = previous ? "restart with saved tables" : "first sweep";
  } else if (!settings_ || !settings.routes_unlike(*settings_)) {
    previous = carry_over(last->fabric(), last->routing(), sweep.fabric);
    const std::vector<std::string> changes = describe_changes(last->fabric(), sweep.fabric);
    same_fabric = changes.empty();
    occasion = same_fabric ? "no change" : join(changes, ", ");
  }

  pipeline::RouteRequest request = request_for(sweep, settings);
  request.previous = previous ? &*previous : nullptr;
  pipeline::RouteResult result = pipeline::route(sweep.fabric, request);
  if (!result.verified || result.verified->verdict() != verify::Verdict::kSafe)
    throw std::runtime_error("the verifier rejected the new tables");
  log_(fmt::format("{}: {}", occasion, describe_result(result, *result.verified, stopwatch.lap())));
  for (const Note& note : result.notes) {
    if (!note.is_routine && std::ranges::count(last_notes_, note) == 0) log_(note.text);
  }

  auto snapshot = std::make_shared<const Snapshot>(std::move(sweep.fabric), std::move(*result.verified));
  if (install) install(*snapshot);
  {
    const std::scoped_lock lock(current_guard_);
    current_ = snapshot;
  }
  const bool saved_already =
      same_fabric && settings_ && settings_->state == settings.state && last->routing() == snapshot->routing();
  if (!state_folder.empty() && !saved_already) writer_.save(snapshot, state_folder);
  settings_ = settings;
  last_notes_ = std::move(result.notes);
  return snapshot;
}

}  // namespace ibweave::live
