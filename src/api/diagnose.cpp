#include "api/diagnose.h"

#include <cmath>

#include <fmt/core.h>

#include "api/flows.h"
#include "api/sets.h"
#include "api/words.h"

namespace ibweave::api {
namespace {

/// Those with which the fabric and its tables were read.
std::string options_of(const DiagnoseRequest& request) {
  const formats::FabricSupplements& more = request.source.supplements;
  std::string text;
  for (const auto& [flag, value] :
       {std::pair("--node-name-map", more.node_name_map),
        {"--guid2lid", more.guid2lid},
        {"--vls", more.data_lanes > 0 ? std::to_string(more.data_lanes) : ""},
        {"--hosts-per-switch", more.hosts_per_switch ? std::to_string(*more.hosts_per_switch) : ""},
        {"--lmc", request.source.lmc ? std::to_string(*request.source.lmc) : ""},
        {"--path-sl", request.tables.path_sls},
        {"--sl2vl", request.tables.sl2vl},
        {"--far", request.tables.far}}) {
    if (!value.empty()) text += fmt::format(" {} {}", flag, shell_quoted(value));
  }
  return text;
}

/// By GUIDs, so that no text from the fabric goes into a command. Contention is no fault that a test could find.
std::string link_test_for(const Fabric& fabric, const std::vector<diagnose::Suspect>& suspects,
                          const DiagnoseRequest& request) {
  constexpr std::size_t kMostTested = 3;
  std::vector<std::string> cables;
  for (const diagnose::Suspect& suspect : first(suspects, kMostTested)) {
    if (suspect.clues.front().sign == diagnose::Sign::kContention) continue;
    const Port& port = fabric.port(std::min(suspect.port, fabric.port(suspect.port).peer));
    cables.push_back(fmt::format("{}:{}", to_string(fabric.node(port.node).guid), port.number.index()));
  }
  if (cables.empty()) return "";
  const auto word = [](const std::string& path, const char* stand_in) {
    return path.empty() || path == "-" ? stand_in : shell_quoted(path);
  };
  return fmt::format("ibweave linktest plan {} {}{} --hosts {} --links {} --locate -o linktest",
                     word(request.source.path, "FABRIC"), word(request.tables.tables, "TABLES"), options_of(request),
                     shell_quoted(request.hosts), join(cables, ","));
}

double to_hundredths(double value) { return std::round(100 * value) / 100; }

}  // namespace

DiagnoseResult diagnose(const Fabric& fabric, const Routing& routing, const DiagnoseRequest& request,
                        const Context& context) {
  require_one_plane(fabric);
  const std::vector<EndpointId> hosts = hosts_of(fabric, request.hosts);
  if (hosts.size() < 2) throw InputError("a job of one host makes no flow", "name two or more with --hosts");
  const std::optional counters = load_counters(fabric, request.counters, context);
  context.control.checkpoint("following flows", 0, 1);
  const analysis::FlowReport flows = follow_flows(fabric, routing, hosts, hosts, analysis::Pairing::kAllToAll);
  const diagnose::JobLinks job(fabric, hosts, flows);
  DiagnoseResult result{fabric, hosts.size(), flows.flows, flows.lost, flows.unknown, job.links.size()};
  for (const PortId link : job.links) {
    if (!fabric.switch_at(link).valid() || !fabric.peer_switch(link).valid() || job.pressure(link) <= result.pressure)
      continue;
    result.tightest_link = link;
    result.pressure = job.pressure(link);
  }
  if (counters) {
    result.links_with_counters = std::ranges::count_if(job.links, [&](PortId link) {
      return counters->now.has_error_counters(link) || counters->now.at(link, Counter::kXmitWait).is_given;
    });
  }
  result.suspects = diagnose::find_suspects(job, counters ? &*counters : nullptr);
  result.test_command = link_test_for(fabric, result.suspects, request);
  return result;
}

Json to_json(const DiagnoseResult& result) {
  const auto clue_json = [](const diagnose::Clue& clue) -> Json {
    return {{"kind", key_of(clue.sign)}, {"message", clue.message}};
  };
  const auto suspect_json = [&](const diagnose::Suspect& suspect) {
    return joined(link_json(result.fabric, suspect.port), {{"evidence", json_list(suspect.clues, clue_json)},
                                                           {"flows", amount_json(suspect.flows)},
                                                           {"score", to_hundredths(suspect.score)}});
  };
  return {{"hosts", result.hosts},
          {"flows", result.flows},
          {"unreachable_flows", result.lost.count},
          {"unproven_flows", result.unknown.count},
          {"links_used", result.links},
          {"links_with_counters", result.links_with_counters.value_or(0)},
          {"tightest_link", result.tightest_link.valid() ? joined(link_json(result.fabric, result.tightest_link),
                                                                  {{"pressure", to_hundredths(result.pressure)}})
                                                         : Json()},
          {"suspects", json_list(result.suspects, suspect_json)},
          {"test_command", result.test_command.empty() ? Json() : Json(result.test_command)}};
}

}  // namespace ibweave::api
