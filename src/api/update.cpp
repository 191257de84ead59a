#include "api/update.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "api/route.h"
#include "api/words.h"
#include "engines/repair/lasting_lanes.h"
#include "fabric/describe.h"
#include "formats/output/result_folder.h"
#include "support/text.h"

namespace ibweave::api {
namespace {

constexpr std::size_t kPausedEntriesListed = 1000;

/// A switch that has just come up has no routes, and no dump from before can have it.
void take_missing_tables_as_empty(const Fabric& fabric, Routing& before, std::vector<std::string>& assumptions) {
  if (!before.provenance) return;
  Provenance& provenance = *before.provenance;
  for (const SwitchId id : std::exchange(provenance.missing_tables, {})) {
    before.tables.set_partial(id, false);
    assumptions.push_back(fmt::format("{} has an empty table, since the old tables lack it.", name_of(fabric, id)));
  }
  std::erase(provenance.gaps, provenance.missing_tables_gap);
}

void add_new_texts(const std::vector<std::string>& texts, std::vector<std::string>& known) {
  for (const std::string& text : texts) {
    if (!text.empty() && std::ranges::count(known, text) == 0) known.push_back(text);
  }
}

/// What the stages need to know, though a verdict on the tables themselves may do without it.
std::string obstacle_to_stages(const Fabric& fabric, const Routing& routing) {
  if (!routing.groups.empty()) return "stages are proven only for static tables, and these have adaptive groups";
  for (const SwitchId id : fabric.switches()) {
    if (!routing.tables.is_partial(id)) continue;
    return fmt::format("the dump lacks some entries of {}; OpenSM's own opensm-lfts.dump has them",
                       name_of(fabric, id));
  }
  return {};
}

std::filesystem::path stage_folder(const std::string& folder, std::size_t number) {
  return std::filesystem::path(folder) / fmt::format("stage-{}", number);
}

void rename_stage(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error) throw InputError({from.native()}, "cannot move it: " + error.message(), "move it yourself");
}

/// Whoever applies every stage that is there would otherwise end in the tables of an earlier update.
void move_later_stages_aside(const std::string& folder, std::size_t stages, const Context& context) {
  std::error_code error;
  while (std::filesystem::exists(stage_folder(folder, ++stages), error)) {
    const std::filesystem::path stale = stage_folder(folder, stages);
    const std::filesystem::path place = formats::spare_path(stale);
    rename_stage(stale, place);
    context.warn(fmt::format("{} is of another update, so it is now {}", stale.string(), place.filename().string()));
  }
}

void write_stages(const Routing& before, const pipeline::VerifiedRouting& goal, const pipeline::Update& update,
                  const UpdateRequest& request, const Context& context, UpdateResult& result) {
  // A route that is broken stays so until its stage, which the proof of the mixtures allows.
  const pipeline::PublishOptions options{
      request.no_guids ? formats::EntryComments::kNone : formats::EntryComments::kGuids, true, context.control};
  bool suits_file_engine = !before.needs_lanes();
  bool moves_a_switch = false;
  // Stages of two updates are no proven sequence, so there is no stage-1 until the last is written.
  const std::filesystem::path first = stage_folder(request.folder, 1);
  std::filesystem::path first_for_now = first;
  if (std::error_code error; update.stages.size() > 1 && std::filesystem::is_directory(first, error))
    rename_stage(first, first_for_now = formats::spare_path(first));
  move_later_stages_aside(request.folder, update.stages.size(), context);
  const auto write = [&](const pipeline::VerifiedRouting& stage) {
    const std::string& folder = result.folders.emplace_back(stage_folder(request.folder, result.folders.size() + 1));
    const pipeline::Publication publication =
        pipeline::publish(result.fabric, stage, result.folders.size() == 1 ? first_for_now.string() : folder, options);
    for (const std::string& message : publication.warnings) context.warn(message);
    suits_file_engine = suits_file_engine && publication.suits_file_engine;
    moves_a_switch = publication.moved_switch.valid();
    result.commands.push_back(opensm_command(result.fabric, publication, folder));
  };
  const auto write_next = [&](const Routing& /*earlier*/, Routing stage) {
    if (result.folders.size() + 1 == update.stages.size()) return write(goal);
    stage.host_order = goal.routing().host_order;
    write({result.fabric, std::move(stage), update.traffic, {.control = context.control}});
    result.commands.back() += " -o";
  };
  try {
    pipeline::for_each_stage(before, goal.routing(), update, write_next);
  } catch (...) {
    if (first_for_now != first || result.folders.size() > 1)
      context.warn(
          fmt::format("some stages in {} were replaced and others were not, so load none of them", request.folder));
    throw;
  }
  if (first_for_now != first) rename_stage(first_for_now, first);
  if (!suits_file_engine) return result.commands.clear();
  if (!moves_a_switch) warn_of_top_lid(result.fabric, context);
}

}  // namespace

verify::Verdict UpdateResult::verdict() const {
  const bool new_are_unsafe = verification.verdict(verify::Traffic::kBetweenHosts) == verify::Verdict::kUnsafe;
  return verify::verdict_of(new_are_unsafe || (update && !is_hitless() && !allow_drops), !update);
}

void refuse_to_replace(const std::string& old_tables, const std::string& folder) {
  std::error_code error;
  const std::filesystem::path inside = std::filesystem::relative(old_tables, folder, error);
  if (folder.empty() || !inside.native().starts_with("stage-")) return;
  throw InputError({old_tables}, "these stages would replace the tables that OpenSM runs on", "give -o a new folder");
}

UpdateResult update(const Fabric& fabric, Routing before, Routing after, const UpdateRequest& request,
                    const Context& context) {
  require_one_plane(fabric);
  if (after.host_order.empty()) after.host_order = hosts_by_name(fabric);
  const pipeline::VerifiedRouting goal(fabric, std::move(after), verify::Traffic::kBetweenHosts,
                                       {.assumed = request.assumed, .control = context.control});
  UpdateResult result{.fabric = fabric, .verification = goal.verification(), .allow_drops = request.allow_drops};
  take_missing_tables_as_empty(fabric, before, result.assumptions);
  for (const Routing* routing : {&std::as_const(before), &goal.routing()}) {
    const verify::Premises premises = verify::find_premises(fabric, *routing, request.assumed);
    add_new_texts(premises.open_for(verify::Traffic::kBetweenHosts), result.open_questions);
    add_new_texts({verify::doubt_about_lanes(*routing, request.assumed)}, result.open_questions);
    if (result.open_questions.empty()) add_new_texts({obstacle_to_stages(fabric, *routing)}, result.open_questions);
    add_new_texts(premises.assumptions, result.assumptions);
  }
  result.assumptions.emplace_back("Multicast closes no credit loop on the way: the stages are proven for unicast.");
  if (goal.verdict() != verify::Verdict::kSafe || !result.open_questions.empty()) return result;

  pipeline::Update& plan = result.update.emplace(pipeline::plan_update(fabric, before, goal, context.control));
  if (plan.stages.empty()) plan.stages.emplace_back();
  result.changes_sls = engines::keep_sls(fabric, before, goal.routing().path_sls).unlike_fresh > 0;
  if (result.verdict() != verify::Verdict::kSafe) return result;
  result.drained = pipeline::find_drained(fabric, pipeline::cables_in_use(fabric, before.tables), goal.routing().tables,
                                          goal.routing().multicast);
  if (!request.folder.empty()) write_stages(before, goal, plan, request, context, result);
  return result;
}

Json to_json(const UpdateResult& result) {
  const pipeline::Update nothing{.is_free_of_loops = false};
  const pipeline::Update& plan = result.update ? *result.update : nothing;
  const auto paused_json = [&](const EntryChange& entry) {
    return joined(node_json(result.fabric, Fabric::node_of(entry.at)), {{"lid", entry.lid.index()}});
  };
  const auto stage_json = [](const pipeline::UpdateStage& stage) {
    return Json{{"entries", stage.entries.size()}, {"sets_lanes", stage.sets_lanes}};
  };
  return {{"stages", plan.stages.size()},
          {"hitless", plan.is_hitless()},
          {"dropped_entries", plan.paused.size()},
          {"paused", json_list(first(plan.paused, kPausedEntriesListed), paused_json)},
          {"free_of_loops", plan.is_free_of_loops},
          {"interrupted_routes", plan.interrupted},
          {"lost_routes", plan.given_up},
          {"traffic", key_of(plan.traffic)},
          {"new_tables", to_string(result.verification.verdict(verify::Traffic::kBetweenHosts))},
          {"changes", json_list(plan.stages, stage_json)},
          {"changes_sls", result.changes_sls},
          {"drained", drained_json(result.fabric, result.drained)},
          {"folders", result.folders},
          {"opensm_commands", result.commands},
          {"open_questions", result.open_questions},
          {"assumptions", result.assumptions}};
}

}  // namespace ibweave::api
