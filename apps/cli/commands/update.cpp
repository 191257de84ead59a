#include "api/update.h"

#include <fmt/core.h>

#include "cli/arguments.h"
#include "cli/findings.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

void print_stages(const api::UpdateResult& result, const pipeline::Update& update) {
  print_field("Stages", with_commas(update.stages.size()));
  for (std::size_t i = 0; i < update.stages.size(); ++i) {
    const pipeline::UpdateStage& stage = update.stages[i];
    const bool only_lanes = stage.sets_lanes && stage.entries.empty();
    print_verbatim_field(
        "", fmt::format("{}: {}", i + 1, only_lanes ? "the lanes" : counted(stage.entries.size(), "entry")));
  }
  if (result.changes_sls) {
    print_field("SLs",
                "Some pairs of hosts get another SL. Their open connections must be made again in the stage that sets "
                "the lanes.");
  }
}

void print_proof(const Fabric& fabric, const pipeline::Update& update) {
  const std::string no_loop =
      fmt::format("within a stage, no mixture of old and new entries has a forwarding or credit loop ({})",
                  api::describe_scope(update.traffic));
  if (update.is_hitless()) {
    print_field("Verdict", fmt::format("hitless: {}, and no working route is interrupted", no_loop));
  } else if (update.is_free_of_loops) {
    print_field("Verdict",
                fmt::format("not hitless: {} must pause for a stage, which interrupts {}; {}",
                            counted(update.paused.size(), "entry"), counted(update.interrupted, "route"), no_loop));
  } else {
    print_field("Verdict",
                update.old_has_loop
                    ? "not hitless: the old tables have a loop of their own, so no stages can be proven"
                    : "not hitless: no stages were found that are proven free of loops, so all changes at once");
  }
  std::vector<std::string> paused;
  for (const EntryChange& entry : update.paused) {
    paused.push_back(fmt::format("{} to {} (LID {})", name_of(fabric, entry.at),
                                 name_of(fabric, fabric.owner(entry.lid)), entry.lid.index()));
  }
  print_some("Pause", paused);
  if (update.given_up > 0) {
    print_field("Lost", fmt::format("The new tables lack {} that the old ones have. None is between hosts.",
                                    counted(update.given_up, "route")));
  }
  print_field("", "The proof covers unicast.");
}

void print_next_steps(const api::UpdateResult& result) {
  if (result.verdict() != verify::Verdict::kSafe)
    return print_field("Wrote", "nothing; --allow-drops writes the stages anyway, for a quiet moment");
  if (result.folders.empty()) {
    print_field("Next", "add -o DIR to write the stages");
    return print_some("Then", describe(result.fabric, result.drained));
  }
  print_field("Wrote", printable(result.folders.front()) +
                           (result.folders.size() > 1 ? " to " + printable(result.folders.back()) : ""));
  if (result.commands.empty()) {
    print_field("Next", "Do not load these stages with `opensm -R file`: it sets no lanes. The plugin sends its own.");
  } else {
    print_field("Next", "Stop OpenSM, standby ones too, and run these one after the other. The last keeps running.");
  }
  for (const std::string& command : result.commands) print_verbatim_field("", printable(command));
  if (!result.drained.empty() && !result.commands.empty())
    print_field("", "OpenSM builds its own multicast trees, which may cross what is drained until it is off.");
  print_some("Then", describe(result.fabric, result.drained));
}

void print_update_text(const api::UpdateResult& result) {
  print_field("Fabric", api::describe_counts(result.fabric));
  if (result.update) {
    print_stages(result, *result.update);
    print_proof(result.fabric, *result.update);
    return print_next_steps(result);
  }
  if (result.verdict() == verify::Verdict::kUnsafe) {
    print_field("Verdict", "the new tables are unsafe, so no stages were planned");
    print_faults(result.fabric, result.verification.of(verify::Traffic::kBetweenHosts));
    for (const verify::MulticastFault& fault : result.verification.multicast_faults)
      print_field("Faults", api::describe(result.fabric, fault));
  } else {
    print_field("Verdict", "unproven, so no stages were planned");
  }
  print_some("Open", result.open_questions);
}

void declare_update(Command& program) {
  Command command = program.subcommand("update", "Go from old tables to new ones in stages that drop no packet",
                                       "ibweave update fabric.topo routes drained -o stages");
  const auto& source = declare_fabric(command);
  auto& old_tables = command.make<formats::RoutingPaths>();
  auto& new_tables = command.make<formats::RoutingPaths>();
  auto& request = command.make<api::UpdateRequest>();
  command.positional("OLD", old_tables.tables, "What the switches hold: a table file or folder");
  command.positional("NEW", new_tables.tables, "What they should hold");
  declare_request(command, request);
  const bool& json = command.json_flag();
  command.on_run([&] {
    api::refuse_to_replace(old_tables.tables, request.folder);
    const Fabric fabric = load_one_plane(source);
    Routing before = api::load_with_gaps(fabric, old_tables, console()).routing;
    Routing after = api::load_with_gaps(fabric, new_tables, console()).routing;
    const api::UpdateResult result = api::update(fabric, std::move(before), std::move(after), request, console());
    show(json, result, print_update_text);
    return exit_code_for(result.verdict());
  });
}

const Registration update_registration("update", declare_update);

}  // namespace
}  // namespace ibweave::cli
