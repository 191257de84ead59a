#include "api/check.h"

#include <set>

#include <fmt/core.h>

#include "api/sets.h"
#include "api/words.h"
#include "fabric/describe.h"
#include "fabric/host_list.h"
#include "support/stopwatch.h"
#include "verify/sl_symmetry.h"

namespace ibweave::api {
namespace {

/// A name counts as present if any cabled port answers to it, so ambiguity does no harm here.
std::vector<std::string> missing_names(const Fabric& fabric, const std::string& set) {
  std::set<std::string_view> present;
  for (const EndpointId id : fabric.endpoints()) {
    const Node& node = fabric.node(fabric.endpoint(id).node);
    present.insert({trim(node.description), host_name(node)});
  }
  const NameIndex index(fabric);
  std::vector<std::string> missing;
  std::set<std::string> seen;
  const auto visit = [&](std::string_view list, const Location& where) {
    if (present.contains(trim(list))) return;
    if (host_list_size(list) == 0) {
      throw InputError(where, "--expect names no host", "give a host list such as node[001-016]");
    }
    for (const std::string& name : index.names_in(list, where)) {
      if (present.contains(name) || !seen.insert(name).second) continue;
      try {
        static_cast<void>(index.endpoints(name, where));
      } catch (const InputError&) {
        missing.push_back(name);
      }
    }
  };
  for_each_list(set, visit);
  return missing;
}

void compare_with_expected(const std::string& expected, CheckResult& result) {
  if (const std::optional count = parse_unsigned(expected)) {
    result.hosts_short = *count - std::min<std::size_t>(*count, result.fabric.hosts().size());
  } else if (!expected.empty()) {
    result.missing_hosts = missing_names(result.fabric, expected);
    result.hosts_short = result.missing_hosts.size();
  }
}

void warn_of_the_rest(const CheckResult& result, const Context& context) {
  const verify::Verification& verification = result.verification;
  const verify::TrafficReport& hosts = verification.of(verify::Traffic::kBetweenHosts);
  if (hosts.disconnected_pairs > 0) {
    context.warn("the fabric falls into islands: " + describe_disconnected(result.fabric, verification));
  }
  if (hosts.pairs == 0)
    context.warn("the fabric has fewer than two hosts, so there is no traffic between hosts to judge");
  if (const auto& way_back = verification.way_back) {
    context.warn(
        fmt::format("packets for LID {} come in by a port that is in their group, such as {}; they were taken "
                    "not to go back by it, as ibdiagnet does, but whether switches agree is not known",
                    way_back->first.index(), name_of(result.fabric, way_back->second)));
  }
  if (verification.lanes_folded) {
    context.warn(
        "some packets ask for a lane that their link lacks; they were judged on the lane that OpenSM would give them");
  }
  if (verification.verdict(result.judged) == verify::Verdict::kSafe &&
      verification.verdict(verify::Traffic::kAll) != verify::Verdict::kSafe) {
    context.warn(fmt::format("once traffic to and from switches is added: {}; --all judges that too, and shows where",
                             describe_findings(verification.of(verify::Traffic::kAll))));
  }
  if (result.path_sls && result.path_sls->on_sl0.verdict(result.judged) == verify::Verdict::kUnsafe &&
      result.verdict() == verify::Verdict::kSafe) {
    context.warn("these tables are not safe for applications that send on SL 0 without asking for the path's SL");
  }
}

/// For a multicast packet there are no ends, and the LID is the group's.
Json path_json(const Fabric& fabric, const verify::Path& path) {
  const auto end = [&](EndpointId id) { return id.valid() ? node_json(fabric, fabric.endpoint(id).node) : Json(); };
  return {{"from", end(path.source)}, {"to", end(fabric.owner(path.destination))}, {"lid", path.destination.index()}};
}

Json choices_json(const Fabric& fabric, const std::vector<verify::Choice>& choices) {
  return json_list(choices, [&](const verify::Choice& choice) -> Json {
    return {{"switch", node_json(fabric, Fabric::node_of(choice.at))}, {"port", choice.port.index()}};
  });
}

Json odd_groups_json(const CheckResult& result) {
  constexpr std::array kKeys = {"dead_port", "missing_port", "empty"};
  return json_list(first(result.odd_groups, verify::kFaultsExplained), [&](const analysis::GroupFinding& one) -> Json {
    return {{"kind", kKeys.at(static_cast<std::size_t>(one.fault))},
            {"switch", node_json(result.fabric, Fabric::node_of(one.at))},
            {"group", one.group},
            {"groups", one.groups},
            {"ports", ports_json(one.ports)},
            {"lid", one.example.valid() ? Json(one.example.index()) : Json()}};
  });
}

Json faults_json(const Fabric& fabric, const verify::TrafficReport& report) {
  return json_list(first(report.faults, verify::kFaultsExplained), [&](const verify::Fault& fault) -> Json {
    return {{"cause", key_of(fault.fate)},
            {"switch", node_json(fabric, Fabric::node_of(fault.where))},
            {"port", fault.port.valid() ? Json(fault.port.index()) : Json()},
            {"pairs", fault.pairs},
            {"example", path_json(fabric, fault.example)},
            {"choices", choices_json(fabric, fault.choices)}};
  });
}

Json loop_json(const Fabric& fabric, const verify::TrafficReport& report) {
  return json_list(report.credit_loop, [&](const verify::LoopStep& step) {
    return joined(link_json(fabric, step.link), {{"lane", step.lane.index()},
                                                 {"example", path_json(fabric, step.cause)},
                                                 {"choices", choices_json(fabric, step.choices)}});
  });
}

Json traffic_json(const CheckResult& result, verify::Traffic traffic) {
  const verify::TrafficReport& report = result.verification.of(traffic);
  return {{"verdict", to_string(result.verification.verdict(traffic))},
          {"pairs", report.pairs},
          {"unreachable", report.unreachable_pairs},
          {"unproven", report.unproven_pairs},
          {"disconnected", report.disconnected_pairs},
          {"credit_loop", !report.credit_loop.empty()}};
}

}  // namespace

CheckResult check(const Fabric& fabric, const Routing& routing, const CheckRequest& request, const Context& context) {
  Stopwatch stopwatch;
  CheckResult result{fabric, request.all ? verify::Traffic::kAll : verify::Traffic::kBetweenHosts,
                     routing.multicast.size()};
  if (routing.provenance) result.gaps = routing.provenance->gaps;
  compare_with_expected(request.expected, result);
  result.read_seconds = stopwatch.lap();

  verify::VerifyOptions options{.assumed = request.assumed, .control = context.control};
  result.verification = verify::verify(fabric, routing, options);
  if (!routing.path_sls.all_zero()) {
    options.ignore_path_sls = true;
    result.path_sls = {verify::verify(fabric, routing, options),
                       verify::count_asymmetric_pairs(fabric, routing.path_sls)};
  }
  result.is_adaptive = !routing.groups.empty() && !request.assumed.is_static;
  if (result.is_adaptive) result.odd_groups = analysis::find_odd_groups(fabric, routing);
  result.verify_seconds = stopwatch.lap();
  warn_of_the_rest(result, context);
  return result;
}

std::string describe(const Fabric& fabric, const analysis::GroupFinding& finding) {
  std::string what = "is empty";
  if (finding.fault == analysis::GroupFault::kDeadPort)
    what = fmt::format("holds {}, without a cable", describe(finding.ports));
  if (finding.fault == analysis::GroupFault::kMissingPort)
    what = fmt::format("lacks {}, where its peers' groups lead", describe(finding.ports));
  return fmt::format("group {} of {} {}{} ({})", finding.group, name_of(fabric, finding.at), what,
                     finding.groups > 1 ? fmt::format(", like {}", counted(finding.groups - 1, "more group")) : "",
                     finding.example.valid() ? fmt::format("used for LID {}", finding.example.index()) : "not in use");
}

Json to_json(const CheckResult& result) {
  const Fabric& fabric = result.fabric;
  const verify::Verification& verification = result.verification;
  const verify::TrafficReport& hosts = verification.of(verify::Traffic::kBetweenHosts);
  const verify::TrafficReport& judged = verification.of(result.judged);
  Json groups = Json::array();
  for (const auto& [mlid, fate, where] : verification.multicast_faults) {
    groups.push_back(
        {{"cause", key_of(fate)}, {"switch", node_json(fabric, Fabric::node_of(where))}, {"lid", mlid.index()}});
  }
  const std::optional<PathSlFindings>& sls = result.path_sls;
  Json object = {{"verdict", to_string(result.verdict())},
                 {"host_pairs", host_pairs(fabric)},
                 {"unreachable_host_pairs", hosts.unreachable_pairs},
                 {"disconnected_host_pairs", hosts.disconnected_pairs},
                 {"credit_loop", !judged.credit_loop.empty()},
                 {"lanes", verification.lanes},
                 {"multicast_groups", result.multicast_groups},
                 {"traffic",
                  {{"between_hosts", traffic_json(result, verify::Traffic::kBetweenHosts)},
                   {"with_host_to_switch", traffic_json(result, verify::Traffic::kWithHostToSwitch)},
                   {"all", traffic_json(result, verify::Traffic::kAll)}}},
                 {"faults", faults_json(fabric, judged)},
                 {"loop", loop_json(fabric, judged)},
                 {"multicast_faults", groups},
                 {"adaptive", result.is_adaptive},
                 {"odd_groups", odd_groups_json(result)},
                 {"gaps", result.gaps},
                 {"missing_hosts", result.missing_hosts},
                 {"verdict_on_sl0", to_string((sls ? sls->on_sl0 : verification).verdict(result.judged))},
                 {"asymmetric_sl_pairs", sls ? sls->asymmetric_pairs : 0},
                 {"seconds", {{"read", result.read_seconds}, {"verify", result.verify_seconds}}}};
  return joined(std::move(object), premises_json(verification.premises, result.judged));
}

}  // namespace ibweave::api
