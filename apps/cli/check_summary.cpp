#include "cli/check_summary.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/fabric_text.h"
#include "cli/fault_text.h"
#include "cli/pair_text.h"
#include "cli/premise_text.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kFaultsListed = 1000;
constexpr std::array kTraffics = {verify::Traffic::kBetweenHosts, verify::Traffic::kWithHostToSwitch,
                                  verify::Traffic::kAll};

std::string_view traffic_name(verify::Traffic traffic) {
  constexpr std::array<std::string_view, verify::kTrafficKinds> kNames = {"between hosts", "with host-to-switch",
                                                                          "everything"};
  return kNames[static_cast<std::size_t>(traffic)];
}

std::size_t lids_in_use(const Fabric& fabric) {
  std::size_t count = 0;
  for (const Lid lid : IdRange<Lid>(1, fabric.top_lid().index() + 1)) count += fabric.owner(lid).valid() ? 1U : 0U;
  return count;
}

std::size_t whole_tables(const CheckSummary& summary) {
  std::size_t count = 0;
  for (const SwitchId id : summary.fabric.switches()) count += summary.loaded.routing.tables.is_partial(id) ? 0U : 1U;
  return count;
}

/// "12 unreachable, no credit loop".
std::string findings_of(const verify::TrafficReport& report) {
  std::vector<std::string> parts;
  if (report.unreachable_pairs > 0) parts.push_back(with_commas(report.unreachable_pairs) + " unreachable");
  if (report.unproven_pairs > 0) parts.push_back(with_commas(report.unproven_pairs) + " unproven");
  if (parts.empty()) parts.emplace_back(report.disconnected_pairs > 0 ? "all connected ones arrive" : "all arrive");
  if (report.disconnected_pairs > 0) parts.push_back(with_commas(report.disconnected_pairs) + " disconnected");
  const std::string_view none = report.unproven_pairs > 0 ? "no credit loop so far" : "no credit loop";
  parts.emplace_back(report.credit_loop.empty() ? none : "a credit loop");
  return join(parts, ", ");
}

void warn_of_the_rest(const CheckSummary& summary) {
  const verify::Verification& verification = summary.verification;
  const verify::TrafficReport& hosts = verification.of(verify::Traffic::kBetweenHosts);
  if (hosts.disconnected_pairs > 0) {
    warn("the fabric falls into islands: " + describe_disconnected(summary.fabric, verification));
  }
  if (hosts.pairs == 0) warn("the fabric has fewer than two hosts, so there is no traffic between hosts to judge");
  if (verification.lanes_folded) {
    warn("some packets ask for a lane that their link lacks; they were judged on the lane that OpenSM would give them");
  }
  if (verification.verdict(summary.judged) == verify::Verdict::kSafe &&
      verification.verdict(verify::Traffic::kAll) != verify::Verdict::kSafe) {
    warn(fmt::format("once traffic to and from switches is added: {}; --all judges that too, and shows where",
                     findings_of(verification.of(verify::Traffic::kAll))));
  }
  if (summary.path_sls && summary.path_sls->on_sl0.verdict(summary.judged) == verify::Verdict::kUnsafe &&
      summary.verdict() == verify::Verdict::kSafe) {
    warn("these tables are not safe for applications that send on SL 0 without asking for the path's SL");
  }
}

void print_inputs(const CheckSummary& summary) {
  const formats::LoadedRouting& loaded = summary.loaded;
  const std::vector<std::string>& files = loaded.table_files;
  print_field("Fabric", describe_counts(summary.fabric));
  print_field("Tables", files.size() == 1
                            ? printable(files[0])
                            : fmt::format("{} in {}", counted(files.size(), "file"), printable(loaded.paths.tables)));
  const auto mention = [](std::string_view what, const std::string& path) {
    if (!path.empty()) print_field("", fmt::format("{} from {}", what, printable(path)));
  };
  mention("path SLs", loaded.paths.path_sls);
  mention("SL2VL", loaded.paths.sl2vl);
  mention("multicast", loaded.paths.multicast);
  print_field("Checked",
              fmt::format("{}, {}, {} of {} tables whole, {}, {}", counted(host_pairs(summary.fabric), "host pair"),
                          counted(lids_in_use(summary.fabric), "LID"), with_commas(whole_tables(summary)),
                          with_commas(summary.fabric.switches().size()), counted(summary.verification.lanes, "lane"),
                          counted(loaded.routing.multicast.size(), "multicast group")));
}

void print_path_sls(const CheckSummary& summary, const PathSlFindings& findings) {
  print_field("SLs",
              fmt::format("if applications send on SL 0: {} ({})", to_string(findings.on_sl0.verdict(summary.judged)),
                          findings_of(findings.on_sl0.of(summary.judged))));
  print_field("", findings.asymmetric_pairs == 0
                      ? "every two hosts have the same SL in both directions"
                      : fmt::format("the SL differs by direction for {} of hosts; a connection uses one SL both ways, "
                                    "which the verdict does not cover",
                                    counted(findings.asymmetric_pairs, "pair")));
}

std::string reason_for(const CheckSummary& summary) {
  const verify::TrafficReport& report = summary.verification.of(summary.judged);
  const bool all = summary.judged == verify::Traffic::kAll;
  if (summary.verdict() == verify::Verdict::kSafe)
    return describe_reach(summary.fabric, summary.verification, summary.judged) + ", with no credit loop";
  if (summary.verdict() == verify::Verdict::kUnproven) {
    const bool is_partial =
        !summary.loaded.gaps().empty() || summary.verification.premises.open_for(summary.judged).empty();
    return is_partial ? "the tables are incomplete, and what is there shows no fault"
                      : "the files show no fault, but leave the question open";
  }
  std::vector<std::string> reasons;
  if (summary.hosts_short > 0) reasons.push_back(counted(summary.hosts_short, "expected host") + " missing");
  if (report.unreachable_pairs > 0) {
    reasons.push_back(counted(report.unreachable_pairs, all ? "unreachable pair" : "unreachable host pair"));
  }
  if (!report.credit_loop.empty()) reasons.emplace_back("a credit loop");
  if (!summary.verification.multicast_faults.empty()) {
    reasons.push_back(counted(summary.verification.multicast_faults.size(), "faulty multicast group"));
  }
  return join(reasons, ", ");
}

void print_check_text(const CheckSummary& summary) {
  const verify::Verification& verification = summary.verification;
  print_inputs(summary);
  for (const verify::Traffic traffic : kTraffics) {
    print_field(traffic == kTraffics[0] ? "Traffic" : "",
                fmt::format("{:21}{}: {}", traffic_name(traffic), counted(verification.of(traffic).pairs, "pair"),
                            findings_of(verification.of(traffic))));
  }
  print_faults(summary.fabric, verification.of(summary.judged));
  std::vector<std::string> lines;
  for (const verify::MulticastFault& fault : verification.multicast_faults)
    lines.push_back(describe(summary.fabric, fault));
  print_some("Multicast", lines);
  lines.clear();
  for (const std::string& name : summary.missing_hosts) lines.push_back(printable(name));
  print_some("Missing", lines);
  if (summary.path_sls) print_path_sls(summary, *summary.path_sls);
  print_some("Open", verification.premises.open_for(summary.judged));
  if (summary.verdict() != verify::Verdict::kUnsafe) print_some("Assumed", verification.premises.assumptions);
  print_field("Verdict", fmt::format("{}: {}", to_string(summary.verdict()), reason_for(summary)));
  print_field("", "Adaptive routing is not modelled: this holds for switches that follow these tables.");
}

/// For a multicast packet there are no ends, and the LID is the group's.
Json path_json(const Fabric& fabric, const verify::Path& path) {
  const auto end = [&](EndpointId id) { return id.valid() ? node_json(fabric, fabric.endpoint(id).node) : Json(); };
  return {{"from", end(path.source)}, {"to", end(fabric.owner(path.destination))}, {"lid", path.destination.index()}};
}

Json faults_json(const Fabric& fabric, const verify::TrafficReport& report) {
  Json faults = Json::array();
  for (const verify::Fault& fault : std::span(report.faults).first(std::min(report.faults.size(), kFaultsListed))) {
    faults.push_back({{"cause", key_of(fault.fate)},
                      {"switch", node_json(fabric, Fabric::node_of(fault.where))},
                      {"port", fault.port.valid() ? Json(fault.port.index()) : Json()},
                      {"pairs", fault.pairs},
                      {"example", path_json(fabric, fault.example)}});
  }
  return faults;
}

Json loop_json(const Fabric& fabric, const verify::TrafficReport& report) {
  Json steps = Json::array();
  for (const verify::LoopStep& step : report.credit_loop) {
    steps.push_back({{"ends", ends_json(fabric, step.link)},
                     {"lane", step.lane.index()},
                     {"example", path_json(fabric, step.cause)}});
  }
  return steps;
}

Json traffic_json(const CheckSummary& summary, verify::Traffic traffic) {
  const verify::TrafficReport& report = summary.verification.of(traffic);
  return {{"verdict", to_string(summary.verification.verdict(traffic))},
          {"pairs", report.pairs},
          {"unreachable", report.unreachable_pairs},
          {"unproven", report.unproven_pairs},
          {"disconnected", report.disconnected_pairs},
          {"credit_loop", !report.credit_loop.empty()}};
}

void print_check_object(const CheckSummary& summary) {
  const Fabric& fabric = summary.fabric;
  const verify::Verification& verification = summary.verification;
  const verify::TrafficReport& hosts = verification.of(verify::Traffic::kBetweenHosts);
  const verify::TrafficReport& judged = verification.of(summary.judged);
  Json groups = Json::array();
  for (const auto& [mlid, fate, where] : verification.multicast_faults) {
    groups.push_back(
        {{"cause", key_of(fate)}, {"switch", node_json(fabric, Fabric::node_of(where))}, {"lid", mlid.index()}});
  }
  const std::optional<PathSlFindings>& sls = summary.path_sls;
  Json object = {{"verdict", to_string(summary.verdict())},
                 {"host_pairs", host_pairs(fabric)},
                 {"unreachable_host_pairs", hosts.unreachable_pairs},
                 {"disconnected_host_pairs", hosts.disconnected_pairs},
                 {"credit_loop", !judged.credit_loop.empty()},
                 {"lanes", verification.lanes},
                 {"multicast_groups", summary.loaded.routing.multicast.size()},
                 {"traffic",
                  {{"between_hosts", traffic_json(summary, verify::Traffic::kBetweenHosts)},
                   {"with_host_to_switch", traffic_json(summary, verify::Traffic::kWithHostToSwitch)},
                   {"all", traffic_json(summary, verify::Traffic::kAll)}}},
                 {"faults", faults_json(fabric, judged)},
                 {"loop", loop_json(fabric, judged)},
                 {"multicast_faults", groups},
                 {"gaps", summary.loaded.gaps()},
                 {"missing_hosts", summary.missing_hosts},
                 {"verdict_on_sl0", to_string((sls ? sls->on_sl0 : verification).verdict(summary.judged))},
                 {"asymmetric_sl_pairs", sls ? sls->asymmetric_pairs : 0},
                 {"seconds", {{"read", summary.read_seconds}, {"verify", summary.verify_seconds}}}};
  object.update(premises_json(verification.premises, summary.judged));
  print_json(object);
}

}  // namespace

void print_check_summary(const CheckSummary& summary, bool as_json) {
  warn_of_the_rest(summary);
  (as_json ? print_check_object : print_check_text)(summary);
}

}  // namespace ibweave::cli
