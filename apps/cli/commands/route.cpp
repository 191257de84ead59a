#include "api/route.h"

#include <fmt/core.h>

#include "cli/arguments.h"
#include "cli/findings.h"
#include "fabric/describe.h"
#include "support/stopwatch.h"

namespace ibweave::cli {
namespace {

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
      print_field("Faults", api::describe(fabric, fault));
  }
  const std::size_t groups = verified.routing().multicast.size();
  if (fabric.has_planes() || verified.routing().needs_lanes()) {
    return print_field("", fmt::format("The proof covers unicast{}, without adaptive routing.",
                                       groups > 0 ? " and the trees of " + counted(groups, "group") : ""));
  }
  print_field("", fmt::format("The proof covers unicast{}: under -R file, OpenSM builds its own multicast trees.",
                              groups > 0 ? fmt::format(" and the trees of {}, which only a plugin can deploy",
                                                       counted(groups, "group"))
                                         : ""));
}

std::string describe_engine(const pipeline::RouteResult& routed) {
  std::vector<std::string> refusers;
  for (const pipeline::EngineRefusal& refusal : routed.refusals) refusers.push_back(refusal.engine);
  return routed.engine + (refusers.empty() ? "" : fmt::format(", since {} refused", join(refusers, " and ")));
}

void print_deployment(const api::RouteResult& result, const pipeline::VerifiedRouting& verified) {
  const Routing& routing = verified.routing();
  if (!routing.path_sls.all_zero()) {
    print_field("Lanes",
                "by path SL: applications must ask the subnet manager for each path's SL, and are not safe on SL 0.");
  } else if (!routing.sl2vl.empty()) {
    print_field("Lanes", "by SL2VL alone: applications send on SL 0 as usual, but the switches need the SL2VL tables.");
  }
  if (!result.publication.files.empty())
    print_field("Wrote", fmt::format("{} in {}", join(result.publication.files, ", "), printable(result.folder)));
  if (const SwitchId moved = result.publication.moved_switch; moved.valid()) {
    print_field("", fmt::format("They give {} the top LID, {}, so that OpenSM can start while hosts are off.",
                                name_of(result.fabric, moved), result.publication.top_lid.index()));
  }
  if (verified.verdict() != verify::Verdict::kSafe) {
    if (result.publication.files.empty() && !result.folder.empty())
      print_field("Wrote", "nothing; --allow-unsafe writes these tables anyway");
    if (verified.verdict() == verify::Verdict::kUnsafe && verified.promise() != verify::Traffic::kAll)
      print_field("Next", "`-R auto` routes any fabric safely");
  } else if (routing.needs_lanes()) {
    print_field(
        "Next",
        "Do not load these tables with `opensm -R file`: it sets no lanes, so they could deadlock. They need the "
        "OpenSM plugin, with -Q, which sets the lanes too. For `-R file`, use `-R auto --lanes 1`.");
  } else if (result.fabric.has_planes()) {
    print_field("Next", "Only a subnet manager that knows planes can load these tables; stock OpenSM does not.");
  } else if (result.publication.files.empty()) {
    print_field("Next", "add -o DIR to write the tables, and to get the opensm command that loads them");
  } else {
    print_field("",
                "A host that the fabric file lacks has no route in them: once it is up, capture again and use --from.");
    print_verbatim_field("Next", printable(result.opensm_command()));
    if (result.routed.transition && !result.routed.transition->safe())
      print_field("", "That loads them at once. Under traffic, take the commands of `ibweave update` instead.");
  }
}

void print_route_text(const api::RouteResult& result) {
  const Fabric& fabric = result.fabric;
  const pipeline::RouteResult& routed = result.routed;
  for (const std::string& line : result.explanation) print_line(line);
  if (!routed.verified) return;
  const pipeline::VerifiedRouting& verified = *routed.verified;
  print_field("Fabric", api::describe_counts(fabric));
  if (const std::size_t assigned = fabric.assigned_lid_count(); assigned > 0) {
    print_field(
        "", fmt::format("Assigned LIDs to {} without usable ones; guid2lid tells OpenSM.", counted(assigned, "port")));
  }
  print_field("Engine", describe_engine(routed));
  for (const Note& note : routed.notes) print_field("", note.text);
  print_verdict(fabric, verified);
  if (routed.changed) {
    print_field("Changed", fmt::format("{} of the old entries for hosts' LIDs", with_commas(*routed.changed)));
  }
  if (routed.lag && routed.lag->matters()) {
    print_field("Lag", fmt::format("{} than a fresh routing; --refresh goes there", describe(*routed.lag)));
  }
  if (routed.transition) {
    print_field("Update", api::describe(fabric, *routed.transition));
    if (*routed.changed > 0 && !fabric.has_planes() && verified.verdict() == verify::Verdict::kSafe) {
      print_field("", fmt::format("`ibweave update FABRIC OLD NEW -o DIR` finds stages that {}.",
                                  routed.transition->safe() ? "lose no packet either" : "are safe"));
    }
  }
  if (!result.drained.empty()) print_field("Drained", "once the switches hold these tables:");
  print_some("", describe(fabric, result.drained));
  if (const auto [busiest, routes] = result.busiest_link(); busiest.valid()) {
    const std::size_t hosts = fabric.islands().hosts[fabric.islands().of[fabric.peer_switch(busiest)]];
    print_field("Busiest", fmt::format("{}: {} (a host's own cable has {})", name_of_link(fabric, busiest),
                                       counted(routes, "route"), with_commas(hosts - 1)));
  }
  print_field("Seconds", fmt::format("read {:.3f}, route {:.3f}, verify {:.3f}, write {:.3f}{}", result.read_seconds,
                                     routed.route_seconds, routed.verify_seconds, result.write_seconds,
                                     routed.lag_seconds > 0 ? fmt::format(", lag {:.3f}", routed.lag_seconds) : ""));
  print_deployment(result, verified);
}

ExitCode run_route(const api::FabricSource& source, const std::string& from, api::RouteRequest request, bool json) {
  Stopwatch stopwatch;
  api::settle(request.routing, !from.empty(), console());
  const Fabric fabric = api::load_fabric(source, request.routing, console(), api::Planes::kHandled);
  std::optional<Routing> previous;
  if (!from.empty()) request.previous = &previous.emplace(api::load_routing(fabric, {from}, console()));
  const double loading = stopwatch.lap();
  request.with_lag = true;
  api::RouteResult result = api::route(fabric, request, console());
  result.read_seconds += loading;
  show(json, result, print_route_text);
  if (!result.routed.verified) print_error(api::describe_refusal(result));
  return exit_code_for(result.verdict());
}

void declare_route(Command& program) {
  Command command = program.subcommand("route", "Compute forwarding tables, prove them safe, and write them for OpenSM",
                                       "ibweave route fabric.topo -o routes");
  const auto& source = declare_fabric(command, /*with_lmc=*/false);
  auto& request = command.make<api::RouteRequest>();
  auto& from = command.make<std::string>();
  command.option("--from", from, "TABLES", "Repair these tables: keep the routes that still work");
  const bool& json = command.json_flag();
  declare_request(command, request);
  command.on_run([&] { return run_route(source, from, request, json); });
}

const Registration route_registration("route", declare_route);

}  // namespace
}  // namespace ibweave::cli
