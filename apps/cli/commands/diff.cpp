#include "api/diff.h"

#include <fmt/core.h>

#include "cli/arguments.h"
#include "cli/findings.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kSwitchesInText = 5;

void print_changed_choices(const api::DiffResult& diff) {
  if (diff.choice_entries == 0) return;
  print_field("Choices", fmt::format("another set of ports for {}, on {}, such as",
                                     counted(diff.choice_entries, "entry"), counted(diff.choices.size(), "switch")));
  for (const auto& [at, lid, before, after] : api::first(diff.choices, kSwitchesInText)) {
    print_verbatim_field("", fmt::format("{}, LID {}: from {} to {}", name_of(diff.fabric, at), lid.index(),
                                         api::describe(before), api::describe(after)));
  }
}

void print_diff_text(const api::DiffResult& diff) {
  const Fabric& fabric = diff.fabric;
  const verify::Traffic traffic = diff.transition.traffic;
  print_field("Entries", fmt::format("{} changed, {} of them for hosts", with_commas(diff.total.entries),
                                     with_commas(diff.total.host_entries)));
  print_field("Blocks", fmt::format("{} of {} entries each, on {}", with_commas(diff.total.blocks), kLftBlockEntries,
                                    counted(diff.switches.size(), "switch")));
  for (const auto& [id, changes] : api::first(diff.switches, kSwitchesInText)) {
    print_verbatim_field("", fmt::format("{}: {} changed, in {}", name_of(fabric, id), with_commas(changes.entries),
                                         counted(changes.blocks, "block")));
  }
  if (diff.switches.size() > kSwitchesInText) {
    print_field("", fmt::format("and {}", counted(diff.switches.size() - kSwitchesInText, "more switch")));
  }
  print_changed_choices(diff);
  print_field("Pairs", fmt::format("another route for {} of {}", with_commas(diff.moved.count),
                                   counted(api::host_pairs(fabric), "host pair")));
  if (diff.moved.count > 0) print_field("", list_examples(fabric, diff.moved));
  for (const auto& [heading, pairs] : {std::pair{"Broken", &diff.broken}, std::pair{"Mended", &diff.mended}}) {
    if (pairs->count == 0) continue;
    print_field(heading, fmt::format("{}: {}", counted(pairs->count, "host pair"), list_examples(fabric, *pairs)));
  }
  if (diff.pairs_with_other_sl + diff.sl2vl_rows > 0) {
    print_field("Lanes", fmt::format("another SL for {}; {} changed", counted(diff.pairs_with_other_sl, "host pair"),
                                     counted(diff.sl2vl_rows, "SL2VL row")));
  }
  print_field("Verdict", fmt::format("the new tables are {} {}", to_string(diff.verification.verdict(traffic)),
                                     api::describe_scope(traffic)));
  print_field("Update", api::describe(fabric, diff.transition));
  if (diff.total.unknown_entries > 0) {
    print_field("Unproven", fmt::format("entries that are missing from a dump were not compared: {}",
                                        with_commas(diff.total.unknown_entries)));
  }
}

void declare_diff(Command& program) {
  Command command = program.subcommand("diff", "Count the entries, blocks and host pairs that new tables change",
                                       "ibweave diff fabric.topo /var/log/opensm-lfts.dump routes");
  const auto& source = declare_fabric(command);
  auto& old_tables = command.make<formats::RoutingPaths>();
  auto& new_tables = command.make<formats::RoutingPaths>();
  auto& request = command.make<api::DiffRequest>();
  command.positional("OLD", old_tables.tables, "Table file or folder");
  command.positional("NEW", new_tables.tables, "Another, for the same fabric");
  declare_assume(command, request.assumed);
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = load_one_plane(source);
    old_tables.with_groups = new_tables.with_groups = !request.assumed.is_static;
    const Routing before = api::load_routing(fabric, old_tables, console());
    const Routing after = api::load_routing(fabric, new_tables, console());
    const api::DiffResult result = api::diff(fabric, before, after, request, console());
    show(json, result, print_diff_text);
    return exit_code_for(verify::verdict_of(false, result.leaves_doubt()));
  });
}

const Registration diff_registration("diff", declare_diff);

}  // namespace
}  // namespace ibweave::cli
