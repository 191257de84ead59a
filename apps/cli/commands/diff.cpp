#include "analysis/diff.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/fabric_argument.h"
#include "cli/pair_text.h"
#include "cli/premise_text.h"
#include "cli/tables_argument.h"
#include "cli/transition_text.h"

namespace ibweave::cli {
namespace {

struct DiffArguments {
  FabricArgument fabric;
  std::string before;
  std::string after;
  AssumeArgument assume;
  bool json = false;
};

constexpr std::size_t kSwitchesInText = 5;

void print_diff_text(const Fabric& fabric, const analysis::RoutingDiff& diff, const verify::Verification& found,
                     const verify::Transition& transition) {
  const std::size_t hosts = fabric.hosts().size();
  print_field("Entries", fmt::format("{} changed, {} of them for hosts", with_commas(diff.total.entries),
                                     with_commas(diff.total.host_entries)));
  print_field("Blocks", fmt::format("{} of {} entries each, on {}", with_commas(diff.total.blocks), kLftBlockEntries,
                                    counted(diff.switches.size(), "switch")));
  for (const auto& [id, changes] : std::span(diff.switches).first(std::min(diff.switches.size(), kSwitchesInText))) {
    print_verbatim_field("", fmt::format("{}: {} changed, in {}", name_of(fabric, id), with_commas(changes.entries),
                                         counted(changes.blocks, "block")));
  }
  if (diff.switches.size() > kSwitchesInText) {
    print_field("", fmt::format("and {}", counted(diff.switches.size() - kSwitchesInText, "more switch")));
  }
  print_field("Pairs", fmt::format("another route for {} of {}", with_commas(diff.moved.count),
                                   counted(hosts * (hosts - 1), "host pair")));
  if (diff.moved.count > 0) print_field("", list_examples(fabric, diff.moved));
  for (const auto& [heading, pairs] : {std::pair{"Broken", &diff.broken}, std::pair{"Mended", &diff.mended}}) {
    if (pairs->count == 0) continue;
    print_field(heading, fmt::format("{}: {}", counted(pairs->count, "host pair"), list_examples(fabric, *pairs)));
  }
  if (diff.pairs_with_other_sl + diff.sl2vl_rows > 0) {
    print_field("Lanes", fmt::format("another SL for {}; {} changed", counted(diff.pairs_with_other_sl, "host pair"),
                                     counted(diff.sl2vl_rows, "SL2VL row")));
  }
  print_field("Verdict", fmt::format("the new tables are {} {}", to_string(found.verdict(transition.traffic)),
                                     transition.traffic == verify::Traffic::kAll ? "for every LID" : "between hosts"));
  print_field("Update", transition_text(fabric, transition));
  if (diff.total.unknown_entries > 0) {
    print_field("Unproven", fmt::format("entries that are missing from a dump were not compared: {}",
                                        with_commas(diff.total.unknown_entries)));
  }
}

void print_diff_object(const Fabric& fabric, const analysis::RoutingDiff& diff, const verify::Verification& found,
                       const verify::Transition& transition) {
  Json switches = Json::array();
  for (const auto& [id, changes] : diff.switches) {
    switches.push_back(node_json(fabric, Fabric::node_of(id)));
    switches.back().update({{"entries", changes.entries}, {"blocks", changes.blocks}});
  }
  print_json({{"entries", diff.total.entries},
              {"host_entries", diff.total.host_entries},
              {"unknown_entries", diff.total.unknown_entries},
              {"blocks", diff.total.blocks},
              {"host_pairs", diff.moved.count},
              {"broken_host_pairs", diff.broken.count},
              {"mended_host_pairs", diff.mended.count},
              {"sl_host_pairs", diff.pairs_with_other_sl},
              {"sl2vl_rows", diff.sl2vl_rows},
              {"verdict", to_string(found.verdict(transition.traffic))},
              {"assumptions", found.premises.assumptions},
              {"transition", transition_json(fabric, transition)},
              {"switches", switches}});
}

ExitCode run_diff(const DiffArguments& arguments) {
  const verify::VerifyOptions options = arguments.assume.verify_options();
  const Fabric fabric = arguments.fabric.load();
  const Routing before = load_routing(fabric, arguments.before);
  const Routing after = load_routing(fabric, arguments.after);
  const analysis::RoutingDiff diff = analysis::diff_routings(fabric, before, after);
  const verify::Verification found = verify::verify(fabric, after, options);
  // The update must cover all that the new tables are safe for.
  const bool serves_all = found.verdict(verify::Traffic::kAll) == verify::Verdict::kSafe;
  const verify::Transition transition =
      verify::judge_transition(fabric, before, after, found,
                               serves_all ? verify::Traffic::kAll : verify::Traffic::kBetweenHosts, options.assumed);
  (arguments.json ? print_diff_object : print_diff_text)(fabric, diff, found, transition);
  return diff.total.unknown_entries > 0 || transition.verdict == verify::Verdict::kUnproven ? ExitCode::kUnproven
                                                                                            : ExitCode::kFine;
}

void declare_diff(Command& program) {
  Command command = program.subcommand("diff", "Count the entries, blocks and host pairs that new tables change",
                                       "ibweave diff fabric.topo /var/log/opensm-lfts.dump routes");
  auto& arguments = command.make<DiffArguments>();
  arguments.fabric.declare(command);
  command.positional("OLD", arguments.before, "Table file or folder");
  command.positional("NEW", arguments.after, "Another, for the same fabric");
  arguments.assume.declare(command);
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_diff(arguments); });
}

const Registration diff_registration("diff", declare_diff);

}  // namespace
}  // namespace ibweave::cli
