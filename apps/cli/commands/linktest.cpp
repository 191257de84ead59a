#include "api/linktest.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kListed = 5;
constexpr std::size_t kSuspectsListed = 20;

/// The first few of some items, a line each.
template <class Items, class Describe>
void print_first_few(const Items& items, Describe describe) {
  for (const auto& item : api::first(items, kListed)) print_verbatim_field("", "    " + describe(item));
  if (items.size() > kListed) {
    print_verbatim_field("", fmt::format("    and {} more; --json lists all", with_commas(items.size() - kListed)));
  }
}

void print_links(const Fabric& fabric, std::string_view heading, std::string_view what,
                 const std::vector<PortId>& links) {
  if (links.empty()) return;
  print_field(heading, fmt::format("{} {}", counted(links.size(), "link"), what));
  print_first_few(links, [&](PortId link) { return name_of_link(fabric, link); });
}

void print_alike(const Fabric& fabric, const linktest::LinkPlan& plan) {
  if (plan.alike.empty()) return;
  print_field("Alike", fmt::format("{} of links that no flow tells apart under these tables",
                                   counted(plan.alike.size(), "set")));
  print_first_few(plan.alike, [&](const std::vector<PortId>& links) {
    std::vector<std::string> names;
    names.reserve(links.size());
    for (const PortId link : links) names.push_back(name_of_link(fabric, link));
    return join(names, "; ");
  });
}

void print_how_to_run(const api::WrittenPlan& plan) {
  print_field("Wrote", join(plan.files, ", ") + " in " + printable(plan.folder));
  const std::string script = printable(shell_quoted((std::filesystem::path(plan.folder) / "run.sh").string()));
  print_verbatim_field("Next", script + "    (--dry-run shows what it would do)");
}

void print_stages(const linktest::LinkPlan& plan, bool locate) {
  print_field("Plan", fmt::format("{} in {} over {}", counted(plan.rows.size(), "flow"), counted(plan.stages, "stage"),
                                  counted(plan.links, "directed link")));
  if (locate) {
    print_field("", fmt::format("{} to cover the links, and {} to tell them apart", counted(plan.cover_stages, "stage"),
                                plan.stages - plan.cover_stages));
  }
  print_field("Bound", fmt::format("no plan covers them in fewer than {}", counted(plan.lower_bound, "stage")));
}

void print_plan_text(const api::PlanResult& result) {
  const Fabric& fabric = result.fabric;
  const api::WrittenPlan& plan = result.plan;
  if (!plan.rows.empty()) print_stages(plan, result.locate);
  if (result.static_flows.is_certain && !result.static_flows.text.empty())
    print_field("Adaptive", result.static_flows.text);
  std::string_view heading = "Untested";
  for (const api::ObstacleText& text : api::kObstacles) {
    std::vector<PortId> links;
    for (const linktest::UntestableLink& entry : plan.untestable) {
      if (entry.obstacle == text.obstacle) links.push_back(entry.link);
    }
    if (!links.empty())
      print_links(fabric, std::exchange(heading, ""), fmt::format("{}; {}", text.cause, text.remedy), links);
  }
  print_alike(fabric, plan);
  if (plan.folder.empty()) return print_field("Wrote", "nothing, since no flow can run");
  print_how_to_run(plan);
}

std::string describe_row(const Fabric& fabric, const linktest::PlanRow& row) {
  return fmt::format("stage {}, {} to {}", row.stage, name_of(fabric, row.flow.from),
                     name_of(fabric, fabric.owner(row.flow.to)));
}

std::string describe_measurement(const api::LocateResult& result, std::size_t index) {
  const linktest::Measurement& measurement = result.measurements[index];
  return fmt::format("{}{}: {}", result.coverage.rounds > 1 ? fmt::format("round {}, ", measurement.round) : "",
                     describe_row(result.fabric, measurement.row),
                     measurement.gbps ? fmt::format("{:.1f} Gb/s", *measurement.gbps) : "unmeasured");
}

std::string describe_evidence(const linktest::LinkEvidence& seen) {
  const std::string answers =
      seen.unanswered == 0 ? "" : fmt::format("; the way back of {}", counted(seen.unanswered, "failed flow"));
  if (seen.flows == 0) return "not measured" + answers;
  return fmt::format("{} of {} slow; the best got {:.1f} Gb/s, of {:.1f} expected{}", seen.slow_flows,
                     counted(seen.flows, "flow"), seen.best_gbps, seen.expected_gbps, answers);
}

void print_suspects(const api::LocateResult& result) {
  const Fabric& fabric = result.fabric;
  const std::vector<linktest::Suspect>& suspects = result.diagnosis.suspects;
  if (suspects.empty()) {
    return print_field("Suspects",
                       result.diagnosis.unmeasured.empty() ? "none" : "none, but not every link was tested");
  }
  for (std::size_t i = 0; i < std::min(suspects.size(), kSuspectsListed); ++i) {
    const linktest::Suspect& suspect = suspects[i];
    const PortId link = suspect.there.link;
    const bool opens_group = i == 0 || suspects[i - 1].group != suspect.group;
    if (opens_group && suspect.group_size > 1) {
      print_field("Unsure", fmt::format("these results cannot tell the next {} cables apart", suspect.group_size));
    }
    print_verbatim_field(opens_group ? "Suspect" : "  or",
                         fmt::format("{} {} {}, {}{}", name_of(fabric, link), suspect.back.blamed ? "<->" : "->",
                                     name_of(fabric, fabric.port(link).peer), to_string(fabric.port(link).link),
                                     linktest::joins_switches(fabric, link) ? "" : " (the cable, or the host itself)"));
    print_verbatim_field("", "    this way: " + describe_evidence(suspect.there));
    print_verbatim_field("", "    way back: " + describe_evidence(suspect.back));
    if (result.coverage.rounds > 1) {
      print_verbatim_field("", fmt::format("    slow in {} of {}", with_commas(result.rounds_of(suspect).size()),
                                           counted(result.coverage.rounds, "round")));
    }
    print_verbatim_field("", "    for example " + describe_measurement(result, suspect.flows.front()));
  }
  if (suspects.size() > kSuspectsListed) {
    print_field("",
                fmt::format("and {}; --json lists all", counted(suspects.size() - kSuspectsListed, "more suspect")));
  }
}

void print_follow_up(const api::LocateResult& result) {
  const api::WrittenPlan& plan = result.follow_up;
  if (plan.rows.empty()) return;
  print_field("Retest", fmt::format("{} in {} would tell the suspects apart{}:", counted(plan.rows.size(), "flow"),
                                    counted(plan.stages, "stage"), plan.alike.empty() ? "" : ", as far as any can"));
  print_first_few(plan.rows, [&](const linktest::PlanRow& row) { return describe_row(result.fabric, row); });
  print_alike(result.fabric, plan);
  if (plan.folder.empty()) return print_field("Next", "add -o DIR to write that plan and its run.sh");
  print_how_to_run(plan);
}

void print_unmeasured_flows(const api::LocateResult& result) {
  std::string_view heading = "No result";
  for (const linktest::GapText& text : linktest::kGaps) {
    std::vector<std::size_t> flows = result.coverage.unmeasured;
    std::erase_if(flows, [&](std::size_t i) { return result.measurements[i].gap != text.gap; });
    if (flows.empty()) continue;
    print_field(std::exchange(heading, ""), fmt::format("{} {}", counted(flows.size(), "unmeasured flow"), text.cause));
    print_first_few(flows, [&](std::size_t i) { return describe_row(result.fabric, result.measurements[i].row); });
  }
}

void print_lapses(const api::LocateResult& result) {
  std::string_view heading = "Gaps";
  for (const linktest::GapText& text : linktest::kGaps) {
    std::vector<linktest::Lapse> lapses = result.coverage.lapses;
    std::erase_if(lapses, [&](const linktest::Lapse& lapse) { return lapse.gap != text.gap; });
    if (lapses.empty()) continue;
    print_field(std::exchange(heading, ""),
                fmt::format("in some rounds, {} {}", counted(lapses.size(), "unmeasured flow"), text.cause));
    print_first_few(lapses, [&](const linktest::Lapse& lapse) {
      return fmt::format("{}: in {} of {}", describe_row(result.fabric, lapse.row), with_commas(lapse.rounds),
                         counted(result.coverage.rounds, "round"));
    });
  }
}

void print_failed_tries(const api::LocateResult& result) {
  const std::vector<std::size_t>& flows = result.coverage.failed_once;
  if (flows.empty()) return;
  print_field(
      "Flaky",
      fmt::format(
          "{} failed once as over a dead cable, but not twice; a cable may be intermittent. See the logs of run.sh",
          counted(flows.size(), "flow")));
  print_first_few(flows, [&](std::size_t i) { return describe_measurement(result, i); });
}

void print_plan_totals(const api::LocateResult& result) {
  const linktest::Diagnosis& diagnosis = result.diagnosis;
  const linktest::Coverage& coverage = result.coverage;
  const std::string measured = fmt::format(
      "{} of {} measured", with_commas(coverage.flows - coverage.unmeasured.size()), counted(coverage.flows, "flow"));
  if (coverage.rounds == 1) {
    print_field("Results", fmt::format("{}, {} slow", measured, with_commas(diagnosis.slow_flows)));
  } else {
    print_field("Results", measured + " at least once");
    print_field("Soak", fmt::format("{} with {}, {} slow; {} missing", counted(coverage.rounds, "round"),
                                    counted(coverage.results, "result"), with_commas(diagnosis.slow_flows),
                                    with_commas(coverage.rounds * coverage.flows - coverage.results)));
  }
  if (coverage.results == 0) return;
  print_field(
      "Healthy",
      fmt::format("{}noise {:.1f}%; a flow is slow if it falls short by {:.0f}%",
                  diagnosis.efficiency > 0 ? fmt::format("{:.0f}% of line rate, ", 100 * diagnosis.efficiency) : "",
                  100 * diagnosis.noise, 100 * diagnosis.threshold));
}

void print_locate_text(const api::LocateResult& result) {
  const Fabric& fabric = result.fabric;
  const linktest::Diagnosis& diagnosis = result.diagnosis;
  print_plan_totals(result);
  if (diagnosis.slow_throughout) {
    print_field("All slow",
                "even the better flows are far below line rate, which no one cable explains. Look at the "
                "hosts and the logs of run.sh; if that rate is all that they can do, give it with --efficiency.");
  }
  print_suspects(result);
  print_links(fabric, "Hidden", "behind the suspects had no healthy flow either; test again after the repair",
              diagnosis.hidden);
  if (!diagnosis.unexplained.empty()) {
    print_field("Odd", fmt::format("{} whose links all did better in other flows; run them again",
                                   counted(diagnosis.unexplained.size(), "slow flow")));
    print_first_few(diagnosis.unexplained, [&](std::size_t i) { return describe_measurement(result, i); });
  }
  print_failed_tries(result);
  print_unmeasured_flows(result);
  print_lapses(result);
  print_links(fabric, "Unproven", "without any result, so neither sound nor faulty", diagnosis.unmeasured);
  print_follow_up(result);
}

void declare_plan(Command& linktest) {
  Command command =
      linktest.subcommand("plan", "Plan stages of flows that load every cable, and write a script that runs them",
                          "ibweave linktest plan fabric.topo /var/log/opensm-lfts.dump -o test --locate");
  const auto& source = declare_fabric(command);
  const auto& tables = declare_tables(command);
  auto& request = command.make<api::PlanRequest>();
  declare_request(command, request);
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = load_one_plane(source);
    const auto result = api::plan_link_test(fabric, api::load_routing(fabric, tables, console()), request, console());
    show(json, result, print_plan_text);
    return result.plan.rows.empty() ? ExitCode::kNo : ExitCode::kFine;
  });
}

void declare_locate(Command& linktest) {
  Command command = linktest.subcommand(
      "locate", "Name the cables that explain the slow flows of a test",
      "ibweave linktest locate fabric.topo /var/log/opensm-lfts.dump test/plan.txt test/results.txt");
  const auto& source = declare_fabric(command);
  const auto& tables = declare_tables(command);
  auto& request = command.make<api::LocateRequest>();
  declare_request(command, request);
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = load_one_plane(source);
    const auto result = api::locate_faults(fabric, api::load_routing(fabric, tables, console()), request, console());
    show(json, result, print_locate_text);
    return exit_code_for(result.verdict());
  });
}

void declare_linktest(Command& program) {
  Command linktest = program.subcommand("linktest", "Load every cable in few rounds, then name the bad one",
                                        "ibweave linktest plan fabric.topo routes -o test --locate && test/run.sh");
  declare_plan(linktest);
  declare_locate(linktest);
}

const Registration linktest_registration("linktest", declare_linktest);

}  // namespace
}  // namespace ibweave::cli
