#include "cli/arguments.h"

#include <algorithm>

#include "support/text.h"

namespace ibweave::cli {

const api::FabricSource& declare_fabric(Command& command, bool with_lmc) {
  auto& source = command.make<api::FabricSource>();
  const auto take_lanes = [&](const std::string& text) {
    source.supplements.data_lanes = parse_unsigned(text).value_or(0);
  };
  command.positional("FABRIC", source.path, "Topology file, plain or packed; - for standard input");
  command.choice("--vls", take_lanes, {"1", "2", "4", "8", "15"}, "No link has more data lanes than this");
  command.option("--node-name-map", source.supplements.node_name_map, "FILE",
                 "Names in place of the nodes' descriptions");
  command.option("--guid2lid", source.supplements.guid2lid, "FILE", "OpenSM's LIDs, in place of those in FABRIC");
  if (with_lmc)
    command.number("-l,--lmc", source.lmc, api::kLmcBounds, "Each CA port has 2^N LIDs; for formats that do not say");
  return source;
}

Fabric load_one_plane(const api::FabricSource& source) {
  return api::load_fabric(source, console(), api::Planes::kRefused);
}

formats::RoutingPaths& declare_tables(Command& command, bool with_groups) {
  auto& paths = command.make<formats::RoutingPaths>();
  command.positional("TABLES", paths.tables, "Table file, or a folder from `route`, OpenSM or ibroute");
  command.option("--path-sl", paths.path_sls, "FILE", "Path SLs, in place of the folder's path-sl.dump");
  command.option("--sl2vl", paths.sl2vl, "FILE", "SL2VL tables, in place of the folder's sl2vl.dump");
  command.option("--multicast", paths.multicast, "FILE", "Multicast tables, in place of the folder's .mcfdbs file");
  paths.with_groups = with_groups;
  if (with_groups)
    command.option("--far", paths.far, "FILE", "Adaptive routing tables, in place of the folder's .far file");
  return paths;
}

void declare_plans(Command& command, api::PlanSources& plans) {
  command.option("--plan", plans.paths, "FILE", "Compare with a cabling plan: CSV, xlsx, NDT or .topo. Repeatable");
  command.option("--plan-columns", plans.columns, "LIST",
                 "The sheet's device, port, far device and port, as in C,D,G,H");
  command.option("--plan-adapters", plans.adapters, "LIST",
                 "The adapters that are a host's ports 1, 2, ... in the plan");
}

void check_evidence(std::vector<std::string> paths, const api::PlanSources& plans,
                    const api::CounterSources& counters) {
  for (const auto* const more : {&plans.paths, &counters.now, &counters.before})
    paths.insert(paths.end(), more->begin(), more->end());
  if (std::ranges::count(paths, "-") > 1)
    throw InputError("several inputs name standard input", "give files for all but one");
  if (plans.paths.empty() && !(plans.columns + plans.adapters).empty())
    throw InputError("--plan-columns and --plan-adapters say how to read a plan", "give one with --plan");
}

void declare_counters(Command& command, api::CounterSources& counters) {
  constexpr Bounds kUpToTenYears{1, 315'360'000};
  command.option("--counters", counters.now, "FILE",
                 "Port counters: db_csv, .pm, ibqueryerrors or perfquery. Repeatable");
  command.option("--counters-before", counters.before, "FILE",
                 "An earlier sample, to see which still grow. Repeatable");
  command.number("--counters-interval", counters.seconds, kUpToTenYears,
                 "Seconds between the samples, for rates by the hour");
}

void declare_assume_static(Command& command, formats::RoutingPaths& tables) {
  command.choice(
      "--assume", [&](const std::string& /*word*/) { tables.with_groups = false; }, {"static"},
      "Follow only the static ports");
}

void declare_assume(Command& command, verify::Assumed& assumed) {
  const auto take = [&](const std::string& list) {
    for (const std::string_view word : split(list, ",")) assumed.add(word);
  };
  command.repeatable("--assume", take, "static|lane-is-sl",
                     "No switch routes adaptively; or an SL2VL dump of zeros is not in force. Repeatable");
}

void declare_steering(Command& command, api::RoutingOptions& options) {
  const auto take_effort = [&](const std::string& word) { options.effort = engines::parse_effort(word); };
  command.number("--lanes", options.lanes, {1, kMaxDataLanes}, "The most virtual lanes to use (default 1)");
  command.choice("--effort", take_effort, {"fast", "normal", "best"}, "How long auto refines (default normal)");
  command.option("--avoid", options.avoid, "NODE|CABLE",
                 "Keep host routes off a switch or a cable (NODE:PORT); repeatable");
  command.option("--jobs", options.jobs_file, "FILE", "Favour traffic inside jobs: one host list a line");
  command.option("-a,--root_guid_file", options.files.roots, "FILE", "GUIDs of a tree's top switches; a hint to auto");
  command.option("-u,--cn_guid_file", options.files.compute_ports, "FILE", "Port GUIDs of the compute hosts");
  command.option("-G,--io_guid_file", options.files.io_ports, "FILE", "Port GUIDs of the I/O hosts");
}

void declare_workload(Command& command, api::RoutingOptions& options) {
  command.option("--order", options.order, "SET", "Tune a tree for hosts in this order of ranks (default: by name)");
  command.option("--traffic", options.traffic_file, "FILE", "Favour this traffic: rows of FROM TO WEIGHT");
}

void declare_opensm_options(Command& command, api::RoutingOptions& options) {
  command.option("-F,--config", options.conf_file, "FILE",
                 "Take the routing keys of this opensm.conf; flags override them");
  command.option("-X,--guid_routing_order_file", options.files.routing_order, "FILE", "Port GUIDs to route first");
  command.option("-O,--port_search_ordering_file,--dimn_ports_file", options.files.port_order, "FILE",
                 "Switch GUIDs, each with the order in which to try its ports");
  command.option("-w,--hop_weights_file", options.files.hop_weights, "FILE",
                 "Switch GUIDs, each with a port and its weight");
  command.option("-i,--ignore_guids", options.files.uncounted_ports, "FILE",
                 "Switch GUIDs, each with a port whose routes do not count as load");
  command.option("-m,--ids_guid_file", options.files.switch_ids, "FILE",
                 "Switch GUIDs, each with an id for updn's ties");
  command.flag("--port-shifting", options.port_shifting, "Rotate the choice among equally loaded ports");
  command.number("--scatter-ports", options.scatter_seed, api::kSeedBounds,
                 "Choose among them at random, with this seed");
  command.flag("--guid_routing_order_no_scatter", options.no_scatter_for_first, "Do not scatter the ports of -X");
  command.flag("-z,--connect_roots", options.connect_roots, "updn, dnup and ftree also route between roots");
  command.number("-H,--max_reverse_hops", options.max_reverse_hops, api::kReverseHopBounds,
                 "ftree's wrong-way hops to I/O hosts");
  command.flag("--ftree-lookahead", options.ftree_lookahead, "ftree breaks ties by the load of the next level");
  command.number("--lash_start_vl", options.lash_start_lane, api::kStartLaneBounds, "The first lane that lash uses");
  command.flag("-Q,--qos", options.has_idle_options, "Accepted; it changes no table");
  command.flag("-A,--ucast_cache", options.has_idle_options, "Accepted; it changes no table");
}

std::string engine_names(std::vector<std::string> names) {
  for (const engines::Engine& engine : engines::all_engines()) names.emplace_back(engine.name);
  return '{' + join(names, ",") + '}';
}

void declare_engines(Command& command, api::RoutingOptions& options) {
  const auto take_engines = [&](const std::string& list) { options.engines = api::parse_engines(list, console()); };
  command.group("Engines, with OpenSM's flags");
  command.option("-R,--routing_engine", take_engines, engine_names(),
                 "By default auto. Of a list with commas, the next is tried if one refuses");
  command.number("-l,--lmc", options.lmc, api::kLmcBounds, "Give each CA port 2^N LIDs, whatever the fabric has");
  command.flag("--explain", options.explain, "List the switches' ranks, and ftree's tuples");
  declare_opensm_options(command, options);
}

}  // namespace ibweave::cli
