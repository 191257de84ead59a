#include "cli/route_summary.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/deployment_text.h"
#include "cli/fabric_text.h"
#include "cli/fault_text.h"
#include "cli/json.h"
#include "cli/premise_text.h"
#include "cli/transition_text.h"
#include "fabric/describe.h"
#include "fabric/island_index.h"
#include "support/text.h"
#include "tables/link_loads.h"

namespace ibweave::cli {
namespace {

std::string_view lane_kind(const Routing& routing) {
  if (!routing.path_sls.all_zero()) return "path_sl";
  return routing.sl2vl.empty() ? "none" : "sl2vl";
}

void warn_of_old_gaps(const Fabric& fabric, const pipeline::VerifiedRouting& verified) {
  const verify::Verification& verification = verified.verification();
  // The switches of different planes are meant to be apart.
  if (verification.of(fabric.has_planes() ? verify::Traffic::kBetweenHosts : verify::Traffic::kAll).disconnected_pairs >
      0) {
    warn("the fabric falls into islands, which are routed apart: " + describe_disconnected(fabric, verification));
  }
  if (verified.verdict() == verify::Verdict::kSafe &&
      verification.verdict(verify::Traffic::kAll) != verify::Verdict::kSafe) {
    const verify::TrafficReport& all = verification.of(verify::Traffic::kAll);
    warn(fmt::format("traffic to or from switches has {} and {} credit loop; `-R auto` routes all of it safely",
                     counted(all.unreachable_pairs, "unreachable pair"), all.credit_loop.empty() ? "no" : "a"));
  }
}

/// Says why each engine but the last was passed over.
void announce_refusals(const pipeline::RouteResult& result) {
  for (std::size_t i = 0; i < result.refusals.size(); ++i) {
    const auto& [engine, reason] = result.refusals[i];
    if (engine == result.engine) return;
    const std::string& next = i + 1 < result.refusals.size() ? result.refusals[i + 1].engine : result.engine;
    warn(fmt::format("{} refuses this fabric, so {} is next: {}", engine, next, reason));
  }
}

void warn_of_group_sls(const RouteSummary& summary) {
  const auto on_sl_0 = [](const engines::MulticastGroup& group) { return group.sl == Sl(0); };
  if (summary.publication.files.empty() || std::ranges::all_of(summary.groups, on_sl_0)) return;
  warn("opensm.mcfdbs cannot hold the groups' SLs: the verdict is for those, but `check` will take SL 0");
}

void print_verdict(const Fabric& fabric, const pipeline::VerifiedRouting& verified) {
  const verify::Verification& verification = verified.verification();
  const verify::TrafficReport& hosts = verification.of(verify::Traffic::kBetweenHosts);
  const verify::TrafficReport& promised = verification.of(verified.promise());
  if (verified.verdict() == verify::Verdict::kSafe) {
    print_field("Verdict", fmt::format("safe: {} ({}), with no credit loop, in {}",
                                       describe_reach(fabric, verification, verified.promise()),
                                       counted(hosts.pairs - hosts.disconnected_pairs, "host pair"),
                                       counted(verification.lanes, "lane")));
  } else {
    print_field("Verdict", fmt::format("{}: {}, {} credit loop", to_string(verified.verdict()),
                                       counted(promised.unreachable_pairs, "unreachable pair"),
                                       promised.credit_loop.empty() ? "no" : "and a"));
    print_faults(fabric, promised);
    print_some("Open", verification.premises.open_for(verified.promise()));
    for (const verify::MulticastFault& fault : verification.multicast_faults)
      print_field("Faults", describe(fabric, fault));
  }
  const std::size_t groups = verified.routing().multicast.size();
  if (fabric.has_planes()) {
    return print_field("", fmt::format("The proof covers unicast{}, without adaptive routing.",
                                       groups > 0 ? " and the trees of " + counted(groups, "group") : ""));
  }
  print_field("", fmt::format("The proof covers unicast{}: under -R file, OpenSM builds its own multicast trees.",
                              groups > 0 ? fmt::format(" and the trees of {}, which only a plugin can deploy",
                                                       counted(groups, "group"))
                                         : ""));
}

std::string describe_engine(const pipeline::RouteResult& result) {
  std::vector<std::string> refusers;
  for (const pipeline::EngineRefusal& refusal : result.refusals) refusers.push_back(refusal.engine);
  return result.engine + (refusers.empty() ? "" : fmt::format(", since {} refused", join(refusers, " and ")));
}

void print_route_text(const RouteSummary& summary, const pipeline::VerifiedRouting& verified, const LinkLoads& loads) {
  const Fabric& fabric = summary.fabric;
  const pipeline::RouteResult& result = summary.result;
  for (const std::string& line : summary.explanation) print_line(line);
  print_field("Fabric", describe_counts(fabric));
  if (const std::size_t assigned = fabric.assigned_lid_count(); assigned > 0) {
    print_field(
        "", fmt::format("Assigned LIDs to {} without usable ones; guid2lid tells OpenSM.", counted(assigned, "port")));
  }
  print_field("Engine", describe_engine(result));
  for (const Note& note : result.notes) print_field("", note.text);
  print_verdict(fabric, verified);
  if (summary.result.changed) {
    print_field("Changed", fmt::format("{} of the old entries for hosts' LIDs", with_commas(*summary.result.changed)));
  }
  if (result.transition) print_field("Update", transition_text(fabric, *result.transition));
  if (const PortId busiest = busiest_link(loads); busiest.valid()) {
    const std::size_t hosts = IslandIndex(fabric).hosts_in_island_of(fabric.peer_switch(busiest));
    print_field("Busiest", fmt::format("{}: {} (a host's own cable has {})", name_of_link(fabric, busiest),
                                       counted(loads[busiest], "route"), with_commas(hosts - 1)));
  }
  print_field("Seconds", fmt::format("read {:.3f}, route {:.3f}, verify {:.3f}, write {:.3f}", summary.read_seconds,
                                     result.route_seconds, result.verify_seconds, summary.write_seconds));
  print_deployment(summary, verified);
}

/// What can be said with or without tables.
Json route_object(const RouteSummary& summary, std::string_view verdict) {
  const pipeline::RouteResult& result = summary.result;
  Json object = {{"engine", result.engine},
                 {"verdict", verdict},
                 {"notes", texts_of(result.notes)},
                 {"refusals", Json::array()},
                 {"files", summary.publication.files},
                 {"seconds",
                  {{"read", summary.read_seconds},
                   {"route", result.route_seconds},
                   {"verify", result.verify_seconds},
                   {"write", summary.write_seconds}}}};
  for (const auto& [engine, reason] : result.refusals) {
    object["refusals"].push_back({{"engine", engine}, {"reason", reason}});
  }
  if (!summary.explanation.empty()) object["explanation"] = summary.explanation;
  return object;
}

void print_route_object(const RouteSummary& summary, const pipeline::VerifiedRouting& verified,
                        const LinkLoads& loads) {
  const verify::TrafficReport& hosts = verified.verification().of(verify::Traffic::kBetweenHosts);
  const PortId busiest = busiest_link(loads);
  const std::string command = opensm_command(summary, verified);
  Json object = route_object(summary, to_string(verified.verdict()));
  object.update({{"lanes", verified.verification().lanes},
                 {"lanes_by", lane_kind(verified.routing())},
                 {"host_pairs", host_pairs(summary.fabric)},
                 {"unreachable_host_pairs", hosts.unreachable_pairs},
                 {"disconnected_host_pairs", hosts.disconnected_pairs},
                 {"max_routes", busiest.valid() ? loads[busiest] : 0},
                 {"busiest_link", busiest.valid() ? Json{{"ends", ends_json(summary.fabric, busiest)}} : Json()},
                 {"opensm_command", command.empty() ? Json() : Json(command)}});
  object.update(premises_json(verified.verification().premises, verified.promise()));
  if (const SwitchId moved = summary.publication.moved_switch; moved.valid()) {
    object["moved_switch"] = node_json(summary.fabric, Fabric::node_of(moved));
    object["moved_switch"]["lid"] = summary.publication.top_lid.index();
  }
  if (summary.result.changed) object["changed"] = *summary.result.changed;
  if (summary.result.transition) object["transition"] = transition_json(summary.fabric, *summary.result.transition);
  for (const engines::MulticastGroup& group : summary.groups) {
    object["groups"].push_back({{"name", group.name},
                                {"mlid", group.mlid.index()},
                                {"sl", group.sl.index()},
                                {"members", group.members.size()}});
  }
  print_json(object);
}

}  // namespace

void print_route_summary(const RouteSummary& summary, const pipeline::VerifiedRouting& verified, bool as_json) {
  announce_refusals(summary.result);
  warn_of_old_gaps(summary.fabric, verified);
  warn_of_group_sls(summary);
  warn_of_deployment(summary, verified);
  const LinkLoads loads = count_routes(summary.fabric, verified.routing().tables);
  (as_json ? print_route_object : print_route_text)(summary, verified, loads);
}

void print_route_refusal(const RouteSummary& summary, bool as_json) {
  if (as_json) {
    print_json(route_object(summary, "refused"));
  } else {
    for (const std::string& line : summary.explanation) print_line(line);
  }
  announce_refusals(summary.result);
  const auto& [engine, reason] = summary.result.refusals.back();
  print_error(
      fmt::format("{} refuses this fabric: {}. Nothing was written; `-R auto` routes any fabric", engine, reason));
}

}  // namespace ibweave::cli
