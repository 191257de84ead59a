#include "api/check.h"

#include <array>

#include <fmt/core.h>

#include "cli/arguments.h"
#include "cli/findings.h"
#include "support/stopwatch.h"

namespace ibweave::cli {
namespace {

std::string_view traffic_name(verify::Traffic traffic) {
  constexpr std::array<std::string_view, verify::kTrafficKinds> kNames = {"between hosts", "with host-to-switch",
                                                                          "everything"};
  return kNames[static_cast<std::size_t>(traffic)];
}

void print_inputs(const api::CheckResult& result, const formats::LoadedRouting& loaded) {
  std::size_t whole_tables = 0;
  for (const SwitchId id : result.fabric.switches()) whole_tables += loaded.routing.tables.is_partial(id) ? 0U : 1U;
  const std::vector<std::string>& files = loaded.table_files;
  print_field("Fabric", api::describe_counts(result.fabric));
  print_field("Tables", files.size() == 1
                            ? printable(files[0])
                            : fmt::format("{} in {}", counted(files.size(), "file"), printable(loaded.paths.tables)));
  const auto mention = [](std::string_view what, const std::string& path) {
    if (!path.empty()) print_field("", fmt::format("{} from {}", what, printable(path)));
  };
  if (result.is_adaptive && files != std::vector{loaded.paths.far}) mention("adaptive groups", loaded.paths.far);
  mention("path SLs", loaded.paths.path_sls);
  mention("SL2VL", loaded.paths.sl2vl);
  mention("multicast", loaded.paths.multicast);
  print_field("Checked",
              fmt::format("{}, {}, {} of {} tables whole, {}, {}", counted(api::host_pairs(result.fabric), "host pair"),
                          counted(lids_in_use(result.fabric).size(), "LID"), with_commas(whole_tables),
                          with_commas(result.fabric.switches().size()), counted(result.verification.lanes, "lane"),
                          counted(loaded.routing.multicast.size(), "multicast group")));
}

void print_path_sls(const api::CheckResult& result, const api::PathSlFindings& findings) {
  print_field("SLs",
              fmt::format("if applications send on SL 0: {} ({})", to_string(findings.on_sl0.verdict(result.judged)),
                          api::describe_findings(findings.on_sl0.of(result.judged))));
  print_field("", findings.asymmetric_pairs == 0
                      ? "every two hosts have the same SL in both directions"
                      : fmt::format("the SL differs by direction for {} of hosts; a connection uses one SL both ways, "
                                    "which the verdict does not cover",
                                    counted(findings.asymmetric_pairs, "pair")));
}

std::string reason_for(const api::CheckResult& result) {
  const verify::TrafficReport& report = result.verification.of(result.judged);
  const bool all = result.judged == verify::Traffic::kAll;
  if (result.verdict() == verify::Verdict::kSafe)
    return describe_reach(result.fabric, result.verification, result.judged) + ", with no credit loop";
  if (result.verdict() == verify::Verdict::kUnproven) {
    const bool is_partial = !result.gaps.empty() || result.verification.premises.open_for(result.judged).empty();
    return is_partial ? "the tables are incomplete, and what is there shows no fault"
                      : "the files show no fault, but leave the question open";
  }
  std::vector<std::string> reasons;
  if (result.hosts_short > 0) reasons.push_back(counted(result.hosts_short, "expected host") + " missing");
  if (report.unreachable_pairs > 0) {
    reasons.push_back(counted(report.unreachable_pairs, all ? "unreachable pair" : "unreachable host pair"));
  }
  if (!report.credit_loop.empty()) reasons.emplace_back("a credit loop");
  if (!result.verification.multicast_faults.empty()) {
    reasons.push_back(counted(result.verification.multicast_faults.size(), "faulty multicast group"));
  }
  return join(reasons, ", ");
}

void print_check_text(const api::CheckResult& result) {
  const verify::Verification& verification = result.verification;
  constexpr std::array kTraffics = {verify::Traffic::kBetweenHosts, verify::Traffic::kWithHostToSwitch,
                                    verify::Traffic::kAll};
  for (const verify::Traffic traffic : kTraffics) {
    print_field(traffic == kTraffics[0] ? "Traffic" : "",
                fmt::format("{:21}{}: {}", traffic_name(traffic), counted(verification.of(traffic).pairs, "pair"),
                            api::describe_findings(verification.of(traffic))));
  }
  print_faults(result.fabric, verification.of(result.judged));
  std::vector<std::string> lines;
  for (const verify::MulticastFault& fault : verification.multicast_faults)
    lines.push_back(api::describe(result.fabric, fault));
  print_some("Multicast", lines);
  lines.clear();
  for (const std::string& name : result.missing_hosts) lines.push_back(printable(name));
  print_some("Missing", lines);
  lines.clear();
  for (const analysis::GroupFinding& finding : result.odd_groups)
    lines.push_back(api::describe(result.fabric, finding));
  print_some("Groups", lines);
  if (result.path_sls) print_path_sls(result, *result.path_sls);
  print_some("Open", verification.premises.open_for(result.judged));
  if (result.verdict() != verify::Verdict::kUnsafe) print_some("Assumed", verification.premises.assumptions);
  print_field("Verdict", fmt::format("{}: {}", to_string(result.verdict()), reason_for(result)));
  if (!result.is_adaptive)
    return print_field("", "Adaptive routing is not modelled here: this holds for switches that follow these tables.");
  if (result.verdict() == verify::Verdict::kSafe)
    print_field("", "This holds for every choice of the adaptive switches.");
}

void declare_check(Command& program) {
  Command command =
      program.subcommand("check", "Prove any subnet manager's tables safe, or show why they are not",
                         "ibnetdiscover > fabric.topo && dump_fts > tables && ibweave check fabric.topo tables");
  const auto& source = declare_fabric(command);
  auto& tables = declare_tables(command);
  auto& request = command.make<api::CheckRequest>();
  declare_request(command, request);
  const bool& json = command.json_flag();
  command.on_run([&] {
    Stopwatch stopwatch;
    const Fabric fabric = api::load_fabric(source, console());
    tables.with_groups = !request.assumed.is_static;
    const formats::LoadedRouting loaded = api::load_with_gaps(fabric, tables, console());
    const double loading = stopwatch.lap();
    api::CheckResult result = api::check(fabric, loaded.routing, request, console());
    result.read_seconds += loading;
    if (!json) print_inputs(result, loaded);
    show(json, result, print_check_text);
    return exit_code_for(result.verdict());
  });
}

const Registration check_registration("check", declare_check);

}  // namespace
}  // namespace ibweave::cli
