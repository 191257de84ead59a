#include "cli/linktest_text.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "cli/json.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kListed = 5;
constexpr std::size_t kSuspectsListed = 20;

struct ObstacleText {
  linktest::Obstacle obstacle;
  std::string_view key;
  std::string_view cause;
  std::string_view remedy;
};

constexpr std::array<ObstacleText, 6> kObstacles = {{
    {linktest::Obstacle::kBrokenRoutes, "broken_routes", "of hosts that no route serves both ways", "mend the tables"},
    {linktest::Obstacle::kUnused, "unused", "on shortest paths that the tables do not use",
     "other tables would reach them: try `ibweave route`, or LMC above 0"},
    {linktest::Obstacle::kOffPath, "off_path", "on no shortest path between hosts",
     "a host on the switch at each end would reach them, or tables that detour"},
    {linktest::Obstacle::kHostsLeftOut, "hosts_left_out", "that only the routes of other hosts use",
     "let more hosts take part"},
    {linktest::Obstacle::kOtherLids, "other_lids", "that only the routes to LIDs above a base LID use",
     "leave out --base-lids"},
    {linktest::Obstacle::kNoHost, "no_host", "to routers, to the only host of an island, or between two adapters",
     "test each with the equipment at its ends"},
}};

/// The first few of some items, a line each.
template <class Items, class Describe>
void print_first_few(const Items& items, Describe describe) {
  for (std::size_t i = 0; i < std::min(items.size(), kListed); ++i)
    print_verbatim_field("", "    " + describe(items[i]));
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

Json links_json(const Fabric& fabric, const std::vector<PortId>& links) {
  Json list = Json::array();
  for (const PortId link : links) list.push_back({{"ends", ends_json(fabric, link)}});
  return list;
}

Json alike_json(const Fabric& fabric, const linktest::LinkPlan& plan) {
  Json sets = Json::array();
  for (const std::vector<PortId>& links : plan.alike) sets.push_back(links_json(fabric, links));
  return sets;
}

void print_how_to_run(const std::string& folder, const std::vector<std::string>& files) {
  print_field("Wrote", join(files, ", ") + " in " + printable(folder));
  const std::string script = printable(shell_quoted((std::filesystem::path(folder) / "run.sh").string()));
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

void print_plan_text(const PlanSummary& summary) {
  const Fabric& fabric = summary.fabric;
  const linktest::LinkPlan& plan = summary.plan;
  if (!plan.rows.empty()) print_stages(plan, summary.locate);
  std::string_view heading = "Untested";
  for (const ObstacleText& text : kObstacles) {
    std::vector<PortId> links;
    for (const linktest::UntestableLink& entry : plan.untestable) {
      if (entry.obstacle == text.obstacle) links.push_back(entry.link);
    }
    if (!links.empty())
      print_links(fabric, std::exchange(heading, ""), fmt::format("{}; {}", text.cause, text.remedy), links);
  }
  print_alike(fabric, plan);
  if (summary.folder.empty()) return print_field("Wrote", "nothing, since no flow can run");
  print_how_to_run(summary.folder, summary.files);
}

void print_plan_object(const PlanSummary& summary) {
  const linktest::LinkPlan& plan = summary.plan;
  Json untestable = Json::array();
  for (const auto& [link, obstacle] : plan.untestable) {
    const ObstacleText& text = *std::ranges::find(kObstacles, obstacle, &ObstacleText::obstacle);
    untestable.push_back({{"ends", ends_json(summary.fabric, link)}, {"cause", text.key}, {"remedy", text.remedy}});
  }
  Json object = {{"stages", plan.stages},
                 {"cover_stages", plan.cover_stages},
                 {"lower_bound", plan.lower_bound},
                 {"flows", plan.rows.size()},
                 {"links", plan.links},
                 {"broken_routes", plan.broken_routes},
                 {"untestable", plan.untestable.size()},
                 {"untestable_links", untestable}};
  if (summary.locate) object["alike"] = alike_json(summary.fabric, plan);
  print_json(object);
}

std::string describe_row(const Fabric& fabric, const linktest::PlanRow& row) {
  return fmt::format("stage {}, {} to {}", row.stage, name_of(fabric, row.flow.from),
                     name_of(fabric, fabric.owner(row.flow.to)));
}

std::string describe_measurement(const LocateSummary& summary, std::size_t index) {
  const linktest::Measurement& measurement = summary.measurements[index];
  return fmt::format("{}{}: {}", summary.coverage.rounds > 1 ? fmt::format("round {}, ", measurement.round) : "",
                     describe_row(summary.fabric, measurement.row),
                     measurement.gbps ? fmt::format("{:.1f} Gb/s", *measurement.gbps) : "unmeasured");
}

/// Those in which it was slow, rising.
std::vector<std::size_t> rounds_of(const LocateSummary& summary, const linktest::Suspect& suspect) {
  std::vector<std::size_t> rounds;
  for (const std::size_t i : suspect.flows) {
    if (rounds.empty() || rounds.back() != summary.measurements[i].round)
      rounds.push_back(summary.measurements[i].round);
  }
  return rounds;
}

std::string describe_evidence(const linktest::LinkEvidence& seen) {
  const std::string answers =
      seen.unanswered == 0 ? "" : fmt::format("; the way back of {}", counted(seen.unanswered, "failed flow"));
  if (seen.flows == 0) return "not measured" + answers;
  return fmt::format("{} of {} slow; the best got {:.1f} Gb/s, of {:.1f} expected{}", seen.slow_flows,
                     counted(seen.flows, "flow"), seen.best_gbps, seen.expected_gbps, answers);
}

void print_suspects(const LocateSummary& summary) {
  const Fabric& fabric = summary.fabric;
  const std::vector<linktest::Suspect>& suspects = summary.diagnosis.suspects;
  if (suspects.empty()) {
    return print_field("Suspects",
                       summary.diagnosis.unmeasured.empty() ? "none" : "none, but not every link was tested");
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
    if (summary.coverage.rounds > 1) {
      print_verbatim_field("", fmt::format("    slow in {} of {}", with_commas(rounds_of(summary, suspect).size()),
                                           counted(summary.coverage.rounds, "round")));
    }
    print_verbatim_field("", "    for example " + describe_measurement(summary, suspect.flows.front()));
  }
  if (suspects.size() > kSuspectsListed) {
    print_field("",
                fmt::format("and {}; --json lists all", counted(suspects.size() - kSuspectsListed, "more suspect")));
  }
}

void print_follow_up(const LocateSummary& summary) {
  const linktest::LinkPlan& plan = summary.follow_up;
  if (plan.rows.empty()) return;
  print_field("Retest", fmt::format("{} in {} would tell the suspects apart{}:", counted(plan.rows.size(), "flow"),
                                    counted(plan.stages, "stage"), plan.alike.empty() ? "" : ", as far as any can"));
  print_first_few(plan.rows, [&](const linktest::PlanRow& row) { return describe_row(summary.fabric, row); });
  print_alike(summary.fabric, plan);
  if (summary.folder.empty()) return print_field("Next", "add -o DIR to write that plan and its run.sh");
  print_how_to_run(summary.folder, summary.files);
}

void print_unmeasured_flows(const LocateSummary& summary) {
  std::string_view heading = "No result";
  for (const linktest::GapText& text : linktest::kGaps) {
    std::vector<std::size_t> flows = summary.coverage.unmeasured;
    std::erase_if(flows, [&](std::size_t i) { return summary.measurements[i].gap != text.gap; });
    if (flows.empty()) continue;
    print_field(std::exchange(heading, ""), fmt::format("{} {}", counted(flows.size(), "unmeasured flow"), text.cause));
    print_first_few(flows, [&](std::size_t i) { return describe_row(summary.fabric, summary.measurements[i].row); });
  }
}

void print_lapses(const LocateSummary& summary) {
  std::string_view heading = "Gaps";
  for (const linktest::GapText& text : linktest::kGaps) {
    std::vector<linktest::Lapse> lapses = summary.coverage.lapses;
    std::erase_if(lapses, [&](const linktest::Lapse& lapse) { return lapse.gap != text.gap; });
    if (lapses.empty()) continue;
    print_field(std::exchange(heading, ""),
                fmt::format("in some rounds, {} {}", counted(lapses.size(), "unmeasured flow"), text.cause));
    print_first_few(lapses, [&](const linktest::Lapse& lapse) {
      return fmt::format("{}: in {} of {}", describe_row(summary.fabric, lapse.row), with_commas(lapse.rounds),
                         counted(summary.coverage.rounds, "round"));
    });
  }
}

void print_failed_tries(const LocateSummary& summary) {
  const std::vector<std::size_t>& flows = summary.coverage.failed_once;
  if (flows.empty()) return;
  print_field(
      "Flaky",
      fmt::format(
          "{} failed once as over a dead cable, but not twice; a cable may be intermittent. See the logs of run.sh",
          counted(flows.size(), "flow")));
  print_first_few(flows, [&](std::size_t i) { return describe_measurement(summary, i); });
}

void print_plan_totals(const LocateSummary& summary) {
  const linktest::Diagnosis& diagnosis = summary.diagnosis;
  const linktest::Coverage& coverage = summary.coverage;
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

void print_locate_text(const LocateSummary& summary) {
  const Fabric& fabric = summary.fabric;
  const linktest::Diagnosis& diagnosis = summary.diagnosis;
  print_plan_totals(summary);
  if (diagnosis.slow_throughout) {
    print_field("All slow",
                "even the better flows are far below line rate, which no one cable explains. Look at the "
                "hosts and the logs of run.sh; if that rate is all that they can do, give it with --efficiency.");
  }
  print_suspects(summary);
  print_links(fabric, "Hidden", "behind the suspects had no healthy flow either; test again after the repair",
              diagnosis.hidden);
  if (!diagnosis.unexplained.empty()) {
    print_field("Odd", fmt::format("{} whose links all did better in other flows; run them again",
                                   counted(diagnosis.unexplained.size(), "slow flow")));
    print_first_few(diagnosis.unexplained, [&](std::size_t i) { return describe_measurement(summary, i); });
  }
  print_failed_tries(summary);
  print_unmeasured_flows(summary);
  print_lapses(summary);
  print_links(fabric, "Unproven", "without any result, so neither sound nor faulty", diagnosis.unmeasured);
  print_follow_up(summary);
}

Json row_json(const Fabric& fabric, const linktest::PlanRow& row) {
  return {
      {"stage", row.stage}, {"from_lid", fabric.endpoint(row.flow.from).lid.index()}, {"to_lid", row.flow.to.index()}};
}

Json flows_json(const LocateSummary& summary, const std::vector<std::size_t>& flows) {
  Json list = Json::array();
  for (const std::size_t i : flows) {
    list.push_back(row_json(summary.fabric, summary.measurements[i].row));
    list.back()["gbps"] = summary.measurements[i].gbps.value_or(0);
    list.back()["round"] = summary.measurements[i].round;
  }
  return list;
}

Json unmeasured_json(const LocateSummary& summary) {
  Json list = Json::array();
  for (const std::size_t i : summary.coverage.unmeasured) {
    list.push_back(row_json(summary.fabric, summary.measurements[i].row));
    list.back()["cause"] =
        std::ranges::find(linktest::kGaps, summary.measurements[i].gap, &linktest::GapText::gap)->key;
  }
  return list;
}

Json lapses_json(const LocateSummary& summary) {
  Json list = Json::array();
  for (const linktest::Lapse& lapse : summary.coverage.lapses) {
    list.push_back(row_json(summary.fabric, lapse.row));
    list.back()["cause"] = std::ranges::find(linktest::kGaps, lapse.gap, &linktest::GapText::gap)->key;
    list.back()["missed_rounds"] = lapse.rounds;
  }
  return list;
}

Json failed_once_json(const LocateSummary& summary) {
  Json list = Json::array();
  for (const std::size_t i : summary.coverage.failed_once) {
    list.push_back(row_json(summary.fabric, summary.measurements[i].row));
    list.back()["round"] = summary.measurements[i].round;
  }
  return list;
}

void print_locate_object(const LocateSummary& summary) {
  const Fabric& fabric = summary.fabric;
  const linktest::Diagnosis& diagnosis = summary.diagnosis;
  Json suspects = Json::array();
  for (const linktest::Suspect& suspect : diagnosis.suspects) {
    suspects.push_back({{"ends", ends_json(fabric, suspect.there.link)},
                        {"both_directions", suspect.back.blamed},
                        {"host", !linktest::joins_switches(fabric, suspect.there.link)},
                        {"group", suspect.group},
                        {"expected_gbps", suspect.there.expected_gbps},
                        {"rounds", rounds_of(summary, suspect)},
                        {"slow_flows", flows_json(summary, suspect.flows)}});
  }
  Json retest = Json::array();
  for (const linktest::PlanRow& row : summary.follow_up.rows) retest.push_back(row_json(fabric, row));
  print_json({{"flows", summary.coverage.flows},
              {"measured", summary.coverage.flows - summary.coverage.unmeasured.size()},
              {"rounds", summary.coverage.rounds},
              {"results", summary.coverage.results},
              {"slow", diagnosis.slow_flows},
              {"efficiency", diagnosis.efficiency},
              {"noise", diagnosis.noise},
              {"slow_throughout", diagnosis.slow_throughout},
              {"suspects", suspects},
              {"hidden_links", links_json(fabric, diagnosis.hidden)},
              {"unmeasured_flows", unmeasured_json(summary)},
              {"partly_measured_flows", lapses_json(summary)},
              {"failed_once_flows", failed_once_json(summary)},
              {"unmeasured_links", links_json(fabric, diagnosis.unmeasured)},
              {"unexplained_flows", flows_json(summary, diagnosis.unexplained)},
              {"retest", retest},
              {"alike", alike_json(fabric, summary.follow_up)}});
}

}  // namespace

void print_plan_summary(const PlanSummary& summary, bool as_json) {
  (as_json ? print_plan_object : print_plan_text)(summary);
}

void print_locate_summary(const LocateSummary& summary, bool as_json) {
  (as_json ? print_locate_object : print_locate_text)(summary);
}

}  // namespace ibweave::cli
