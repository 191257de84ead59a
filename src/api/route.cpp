#include "api/route.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "api/words.h"
#include "pipeline/group_file.h"
#include "pipeline/readdress.h"
#include "support/stopwatch.h"
#include "tables/link_loads.h"

namespace ibweave::api {
namespace {

std::vector<engines::MulticastGroup> load_groups(const Fabric& fabric, const std::string& path,
                                                 const Context& context) {
  if (path.empty()) return {};
  if (path == "all") return {pipeline::group_of_all_hosts(fabric)};
  formats::LineScanner scanner(path);
  return context.with_warnings(
      [&](Warnings& warnings) { return pipeline::read_multicast_groups(fabric, scanner, warnings); });
}

void warn_of_forgetful(const std::vector<engines::Engine>& engines, const Context& context) {
  for (const engines::Engine& engine : engines) {
    if (engine.old_tables != engines::OldTables::kIgnored) continue;
    context.warn(fmt::format("{} keeps no old entries: --from only counts those that change", engine.name));
  }
}

/// Says why each engine but the last was passed over.
void announce_refusals(const pipeline::RouteResult& result, const Context& context) {
  for (std::size_t i = 0; i < result.refusals.size(); ++i) {
    const auto& [engine, reason] = result.refusals[i];
    if (engine == result.engine) return;
    const std::string& next = i + 1 < result.refusals.size() ? result.refusals[i + 1].engine : result.engine;
    context.warn(fmt::format("{} refuses this fabric, so {} is next: {}", engine, next, reason));
  }
}

void warn_of_old_gaps(const Fabric& fabric, const pipeline::VerifiedRouting& verified, const Context& context) {
  const verify::Verification& verification = verified.verification();
  // The switches of different planes are meant to be apart.
  if (verification.of(fabric.has_planes() ? verify::Traffic::kBetweenHosts : verify::Traffic::kAll).disconnected_pairs >
      0) {
    context.warn("the fabric falls into islands, which are routed apart: " +
                 describe_disconnected(fabric, verification));
  }
  if (verified.verdict() == verify::Verdict::kSafe &&
      verification.verdict(verify::Traffic::kAll) != verify::Verdict::kSafe) {
    const verify::TrafficReport& all = verification.of(verify::Traffic::kAll);
    context.warn(fmt::format("traffic to or from switches has {} and {} credit loop; `-R auto` routes all of it safely",
                             counted(all.unreachable_pairs, "unreachable pair"), all.credit_loop.empty() ? "no" : "a"));
  }
}

/// OpenSM hands LIDs out without gaps, but for alignment, and keeps those of ports that are off.
void warn_of_absent_hosts(const Fabric& fabric, const Context& context) {
  if (fabric.max_lmc() > 0 || fabric.assigned_lid_count() > 0) return;
  const std::size_t unused = fabric.top_lid().index() - fabric.endpoints().size();
  if (unused == 0) return;
  context.warn(fmt::format(
      "hosts may have been off at the capture, since it skips {}. `opensm -R file` would give them no routes, in "
      "silence: capture again once they are up, or use the plugin",
      counted(unused, "LID")));
}

void warn_of_deployment(const RouteResult& result, const Context& context) {
  const auto on_sl_0 = [](const engines::MulticastGroup& group) { return group.sl == Sl(0); };
  if (!result.publication.files.empty() && !std::ranges::all_of(result.groups, on_sl_0))
    context.warn("opensm.mcfdbs cannot hold the groups' SLs: the verdict is for those, but `check` will take SL 0");
  for (const std::string& message : result.publication.warnings) context.warn(message);
  if (result.fabric.capture().adaptive_routing == AdaptiveRouting::kOn) {
    context.warn(
        "the switches route adaptively today, and these static tables would give adaptive routing up; `ibweave score "
        "--adaptive` shows what that costs");
  }
  if (result.opensm_command().empty()) return;
  if (!result.publication.moved_switch.valid()) warn_of_top_lid(result.fabric, context);
  warn_of_absent_hosts(result.fabric, context);
}

std::string_view lane_kind(const Routing& routing) {
  if (!routing.path_sls.all_zero()) return "path_sl";
  return routing.sl2vl.empty() ? "none" : "sl2vl";
}

Json tables_json(const RouteResult& result, const pipeline::VerifiedRouting& verified) {
  const Fabric& fabric = result.fabric;
  const verify::TrafficReport& hosts = verified.verification().of(verify::Traffic::kBetweenHosts);
  const auto [busiest, max_routes] = result.busiest_link();
  const std::string command = result.opensm_command();
  Json object = {{"lanes", verified.verification().lanes},
                 {"lanes_by", lane_kind(verified.routing())},
                 {"host_pairs", host_pairs(fabric)},
                 {"unreachable_host_pairs", hosts.unreachable_pairs},
                 {"disconnected_host_pairs", hosts.disconnected_pairs},
                 {"max_routes", max_routes},
                 {"busiest_link", busiest.valid() ? link_json(fabric, busiest) : Json()},
                 {"opensm_command", command.empty() ? Json() : Json(command)}};
  object.update(premises_json(verified.verification().premises, verified.promise()));
  if (const SwitchId moved = result.publication.moved_switch; moved.valid()) {
    object["moved_switch"] =
        joined(node_json(fabric, Fabric::node_of(moved)), {{"lid", result.publication.top_lid.index()}});
  }
  if (result.routed.changed) object["changed"] = *result.routed.changed;
  if (const std::optional<engines::Lag>& lag = result.routed.lag) {
    object["lag"] = {{"matters", lag->matters()},
                     {"ebb", lag->bandwidth},
                     {"shift_bandwidth", lag->shifts},
                     {"max_routes", lag->busiest}};
  }
  if (!result.drained.empty()) object["drained"] = drained_json(fabric, result.drained);
  if (result.routed.transition) object["transition"] = transition_json(fabric, *result.routed.transition);
  for (const engines::MulticastGroup& group : result.groups) {
    object["groups"].push_back({{"name", group.name},
                                {"mlid", group.mlid.index()},
                                {"sl", group.sl.index()},
                                {"members", group.members.size()}});
  }
  return object;
}

}  // namespace

std::pair<PortId, std::uint64_t> RouteResult::busiest_link() const {
  const LinkLoads loads = count_routes(fabric, routed.verified.value().routing().tables);
  const PortId link = tables::busiest_link(loads);
  return {link, link.valid() ? loads[link] : 0};
}

std::string RouteResult::opensm_command() const {
  if (publication.files.empty() || !publication.suits_file_engine || verdict() != verify::Verdict::kSafe) return {};
  return api::opensm_command(fabric, publication, folder);
}

void warn_of_top_lid(const Fabric& fabric, const Context& context) {
  const IdRange<Lid> lids = pipeline::exposed_lids(fabric);
  if (lids.empty()) return;
  context.warn(fmt::format(
      "no switch has a LID above {}. If the hosts that do are off when `opensm -R file` starts, it corrupts its heap "
      "and dies; --top-lid-on-switch writes a guid2lid that prevents this",
      lids[0].index() - 1));
}

std::string opensm_command(const Fabric& fabric, const pipeline::Publication& publication, const std::string& folder) {
  const std::filesystem::path place = std::filesystem::absolute(folder).lexically_normal();
  const std::size_t lmc = fabric.max_lmc();
  return fmt::format("{}opensm -R file,no_fallback -U {}{}",
                     publication.is_lid_cache ? fmt::format("OSM_CACHE_DIR={} ", shell_quoted(place.string())) : "",
                     shell_quoted((place / "opensm-lfts.dump").string()), lmc > 0 ? fmt::format(" -l {}", lmc) : "");
}

const Routing* RouteDraft::routing() const {
  if (unproven) return &unproven->routing;
  return result.routed.verified ? &result.routed.verified->routing() : nullptr;
}

RouteDraft draft_routes(const Fabric& fabric, const RouteRequest& request, const Context& context) {
  Stopwatch stopwatch;
  pipeline::RouteRequest resolved = resolve(fabric, request.routing, request.assumed, context);
  RouteDraft draft{{.fabric = fabric, .groups = load_groups(fabric, request.groups, context)}};
  RouteResult& result = draft.result;
  if (!request.routing.avoid.empty()) draft.avoided = resolved.auto_options.avoid;
  resolved.groups = result.groups;
  resolved.previous = request.previous;
  resolved.with_transition = request.with_transition;
  resolved.with_lag = request.with_lag;
  if (request.previous != nullptr) warn_of_forgetful(resolved.engines, context);
  if (request.routing.explain) {
    resolved.classic_options.explain = [&](std::string line) { result.explanation.push_back(std::move(line)); };
  }
  result.read_seconds = stopwatch.lap();

  if (request.previous != nullptr) {
    result.routed = pipeline::route(fabric, resolved);
  } else {
    draft.unproven = pipeline::run_engines(fabric, resolved, result.routed);
  }
  announce_refusals(result.routed, context);
  return draft;
}

RouteResult finish_routes(RouteDraft draft, const RouteRequest& request, const Context& context) {
  RouteResult result = std::move(draft.result);
  const Fabric& fabric = result.fabric;
  result.folder = request.folder;
  if (draft.unproven)
    pipeline::prove(fabric, std::move(*draft.unproven), {.assumed = request.assumed, .control = context.control},
                    result.routed);
  if (!result.routed.verified) return result;
  if (draft.avoided && result.verdict() == verify::Verdict::kSafe && !fabric.has_planes()) {
    const Routing& routing = result.routed.verified->routing();
    result.drained = pipeline::find_drained(fabric, *draft.avoided, routing.tables, routing.multicast);
  }
  if (!request.folder.empty()) {
    Stopwatch stopwatch;
    const auto comments = request.no_guids ? formats::EntryComments::kNone : formats::EntryComments::kGuids;
    result.publication =
        pipeline::publish(fabric, *result.routed.verified, request.folder,
                          {comments, request.allow_unsafe, context.control, request.top_lid_on_switch});
    result.write_seconds = stopwatch.lap();
  }
  if (request.top_lid_on_switch && !result.publication.moved_switch.valid()) {
    context.warn(
        "--top-lid-on-switch has no effect: it needs -o, tables that `opensm -R file` can load, and a host on top");
  }
  warn_of_old_gaps(fabric, *result.routed.verified, context);
  warn_of_deployment(result, context);
  return result;
}

RouteResult route(const Fabric& fabric, const RouteRequest& request, const Context& context) {
  return finish_routes(draft_routes(fabric, request, context), request, context);
}

std::string describe_refusal(const RouteResult& result) {
  const auto& [engine, reason] = result.routed.refusals.back();
  return fmt::format("{} refuses this fabric: {}. Nothing was written; `-R auto` routes any fabric", engine, reason);
}

Json to_json(const RouteResult& result) {
  const pipeline::RouteResult& routed = result.routed;
  Json object = {{"engine", routed.engine},
                 {"verdict", routed.verified ? to_string(result.verdict()) : "refused"},
                 {"notes", texts_of(routed.notes)},
                 {"refusals", refusals_json(routed.refusals)},
                 {"files", result.publication.files},
                 {"seconds",
                  {{"read", result.read_seconds},
                   {"route", routed.route_seconds},
                   {"verify", routed.verify_seconds},
                   {"write", result.write_seconds}}}};
  if (routed.lag) object["seconds"]["lag"] = routed.lag_seconds;
  if (!result.explanation.empty()) object["explanation"] = result.explanation;
  if (routed.verified) object.update(tables_json(result, *routed.verified));
  return object;
}

}  // namespace ibweave::api
