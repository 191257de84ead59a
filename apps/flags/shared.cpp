#include "flags/shared.h"

#include "support/text.h"

namespace ibweave::flags {

void declare_supplements(Flags& flags, api::FabricSource& source, bool with_lmc) {
  const auto take_lanes = [&](const std::string& text) {
    source.supplements.data_lanes = parse_unsigned(text).value_or(0);
  };
  flags.choice("--vls", take_lanes, {"1", "2", "4", "8", "15"}, "No link has more data lanes than this");
  flags.option("--node-name-map", source.supplements.node_name_map, "FILE",
               "Names in place of the nodes' descriptions");
  flags.option("--guid2lid", source.supplements.guid2lid, "FILE", "OpenSM's LIDs, in place of those in FABRIC");
  flags.number("--hosts-per-switch", source.supplements.hosts_per_switch, {.most = kMaxPorts},
               "For an edge list, or GraphML without hosts");
  if (with_lmc)
    flags.number("-l,--lmc", source.lmc, api::kLmcBounds, "Each CA port has 2^N LIDs; for formats that do not say");
}

void declare_companions(Flags& flags, formats::RoutingPaths& paths, bool with_groups) {
  flags.option("--path-sl", paths.path_sls, "FILE", "Path SLs, in place of the folder's path-sl.dump");
  flags.option("--sl2vl", paths.sl2vl, "FILE", "SL2VL tables, in place of the folder's sl2vl.dump");
  flags.option("--multicast", paths.multicast, "FILE", "Multicast tables, in place of the folder's .mcfdbs file");
  paths.with_groups = with_groups;
  if (with_groups)
    flags.option("--far", paths.far, "FILE", "Adaptive routing tables, in place of the folder's .far file");
}

void declare_threads(Flags& flags, std::optional<std::size_t>& threads) {
  flags.number("--threads", threads, {.least = 1}, "Threads to use (default: all cores); never changes a result");
}

void declare_plans(Flags& flags, api::PlanSources& plans) {
  flags.option("--plan", plans.paths, "FILE", "Compare with a cabling plan: CSV, xlsx, NDT or .topo. Repeatable");
  flags.option("--plan-columns", plans.columns, "LIST", "The sheet's device, port, far device and port, as in C,D,G,H");
  flags.option("--plan-adapters", plans.adapters, "LIST", "The adapters that are a host's ports 1, 2, ... in the plan");
}

void declare_counters(Flags& flags, api::CounterSources& counters) {
  constexpr Bounds kUpToTenYears{1, 315'360'000};
  flags.option("--counters", counters.now, "FILE",
               "Port counters: db_csv, .pm, ibqueryerrors or perfquery. Repeatable");
  flags.option("--counters-before", counters.before, "FILE", "An earlier sample, to see which still grow. Repeatable");
  flags.number("--counters-interval", counters.seconds, kUpToTenYears,
               "Seconds between the samples, for rates by the hour");
}

void declare_assume_static(Flags& flags, formats::RoutingPaths& tables) {
  flags.choice(
      "--assume", [&](const std::string& /*word*/) { tables.with_groups = false; }, {"static"},
      "Follow only the static ports");
}

void declare_assume(Flags& flags, verify::Assumed& assumed) {
  const auto take = [&](const std::string& list) {
    for (const std::string_view word : split(list, ",")) assumed.add(word);
  };
  flags.repeatable("--assume", take, "static|lane-is-sl",
                   "No switch routes adaptively; or an SL2VL dump of zeros is not in force. Repeatable");
}

void declare_steering(Flags& flags, api::RoutingOptions& options) {
  const auto take_effort = [&](const std::string& word) { options.effort = engines::parse_effort(word); };
  flags.number("--lanes", options.lanes, {1, kMaxDataLanes}, "The most virtual lanes to use (default 1)");
  flags.choice("--effort", take_effort, {"fast", "normal", "best"}, "How long auto refines (default normal)");
  flags.option("--avoid", options.avoid, "NODE|CABLE",
               "Keep host routes off a switch or a cable (NODE:PORT); repeatable");
  flags.option("--jobs", options.jobs_file, "FILE", "Favour traffic inside jobs: one host list a line");
  flags.option("-a,--root_guid_file", options.files.roots, "FILE", "GUIDs of a tree's top switches; a hint to auto");
  flags.option("-u,--cn_guid_file", options.files.compute_ports, "FILE", "Port GUIDs of the compute hosts");
  flags.option("-G,--io_guid_file", options.files.io_ports, "FILE", "Port GUIDs of the I/O hosts");
}

void declare_workload(Flags& flags, api::RoutingOptions& options) {
  flags.option("--order", options.order, "SET", "Tune a tree for hosts in this order of ranks (default: by name)");
  flags.option("--traffic", options.traffic.path, "FILE", "Favour this traffic: rows of FROM TO WEIGHT");
}

void declare_opensm_options(Flags& flags, api::RoutingOptions& options) {
  flags.option("-F,--config", options.conf_file, "FILE",
               "Take the routing keys of this opensm.conf; flags override them");
  flags.option("-X,--guid_routing_order_file", options.files.routing_order, "FILE", "Port GUIDs to route first");
  flags.option("-O,--port_search_ordering_file,--dimn_ports_file", options.files.port_order, "FILE",
               "Switch GUIDs, each with the order in which to try its ports");
  flags.option("-w,--hop_weights_file", options.files.hop_weights, "FILE",
               "Switch GUIDs, each with a port and its weight");
  flags.option("-i,--ignore_guids", options.files.uncounted_ports, "FILE",
               "Switch GUIDs, each with a port whose routes do not count as load");
  flags.option("-m,--ids_guid_file", options.files.switch_ids, "FILE", "Switch GUIDs, each with an id for updn's ties");
  flags.flag("--port-shifting", options.port_shifting, "Rotate the choice among equally loaded ports");
  flags.number("--scatter-ports", options.scatter_seed, api::kSeedBounds,
               "Choose among them at random, with this seed");
  flags.flag("--guid_routing_order_no_scatter", options.no_scatter_for_first, "Do not scatter the ports of -X");
  flags.flag("-z,--connect_roots", options.connect_roots, "updn, dnup and ftree also route between roots");
  flags.number("-H,--max_reverse_hops", options.max_reverse_hops, api::kReverseHopBounds,
               "ftree's wrong-way hops to I/O hosts");
  flags.flag("--ftree-lookahead", options.ftree_lookahead, "ftree breaks ties by the load of the next level");
  flags.number("--lash_start_vl", options.lash_start_lane, api::kStartLaneBounds, "The first lane that lash uses");
  flags.flag("-Q,--qos", options.has_idle_options, "Accepted; it changes no table");
  flags.flag("-A,--ucast_cache", options.has_idle_options, "Accepted; it changes no table");
}

std::string engine_names(std::vector<std::string> names) {
  for (const engines::Engine& engine : engines::all_engines()) names.emplace_back(engine.name);
  return '{' + join(names, ",") + '}';
}

void declare_engines(Flags& flags, api::RoutingOptions& options) {
  const auto take_engines = [&options, context = flags.context()](const std::string& list) {
    options.engines = api::parse_engines(list, context);
  };
  flags.group("Engines, with OpenSM's flags");
  flags.option("-R,--routing_engine", take_engines, engine_names(),
               "By default auto. Of a list with commas, the next is tried if one refuses");
  flags.number("-l,--lmc", options.lmc, api::kLmcBounds, "Give each CA port 2^N LIDs, whatever the fabric has");
  flags.flag("--explain", options.explain, "List the switches' ranks, and ftree's tuples");
  declare_opensm_options(flags, options);
}

}  // namespace ibweave::flags
