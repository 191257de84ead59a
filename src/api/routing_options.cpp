#include "api/routing_options.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>

#include "api/sets.h"
#include "formats/config/opensm_conf.h"
#include "pipeline/readdress.h"

namespace ibweave::api {
namespace {

/// An option whose file opensm.conf names, rather than a flag.
struct ConfFile {
  std::string_view key;
  std::string* path;
};

std::vector<ConfFile> take_files_from_conf(const formats::OpensmConf& conf, RoutingOptions& options) {
  std::vector<ConfFile> taken;
  const auto file = [&](std::string_view key, std::string& path) {
    if (!path.empty()) return;
    path = conf.text(key).value_or("");
    if (!path.empty()) taken.push_back({key, &path});
  };
  file("root_guid_file", options.files.roots);
  file("cn_guid_file", options.files.compute_ports);
  file("io_guid_file", options.files.io_ports);
  file("guid_routing_order_file", options.files.routing_order);
  file("port_search_ordering_file", options.files.port_order);
  file("dimn_ports_file", options.files.port_order);
  file("hop_weights_file", options.files.hop_weights);
  file("port_prof_ignore_file", options.files.uncounted_ports);
  file("ids_guid_file", options.files.switch_ids);
  file("pgrp_policy_file", options.files.port_groups);
  return taken;
}

void take_from_conf(const formats::OpensmConf& conf, RoutingOptions& options, const Context& context) {
  const auto number = [&](std::string_view key, Bounds bounds, std::optional<std::size_t>& value) {
    if (!value) value = conf.number(key, bounds.least, bounds.most);
  };
  const auto flag = [&](std::string_view key, bool& value) { value = conf.is_true(key) || value; };
  number("lmc", kLmcBounds, options.lmc);
  number("scatter_ports", kSeedBounds, options.scatter_seed);
  number("max_reverse_hops", kReverseHopBounds, options.max_reverse_hops);
  number("lash_start_vl", kStartLaneBounds, options.lash_start_lane);
  flag("port_shifting", options.port_shifting);
  flag("guid_routing_order_no_scatter", options.no_scatter_for_first);
  flag("port_profile_switch_nodes", options.count_switch_routes);
  flag("connect_roots", options.connect_roots);
  if (const std::optional code = conf.number("max_op_vls", 1, 5)) options.operational_lanes = data_lanes_of_code(*code);

  for (const std::string_view key : {"do_mesh_analysis", "quasi_ftree_indexing", "lmc_esp0", "reassign_lids"}) {
    if (!conf.is_true(key)) continue;
    context.warn(fmt::format("{}: ibweave does not follow {}, so OpenSM's tables may differ",
                             to_string(conf.location(key)), key));
  }
}

std::vector<engines::Engine> engines_of_conf(const formats::OpensmConf& conf, const Context& context) {
  const Location where = conf.location("routing_engine");
  const std::optional<std::string> list = conf.text("routing_engine");
  if (!list)
    context.warn(fmt::format("{}: no routing_engine, which to OpenSM means minhop; -R overrides it", to_string(where)));
  return context.with_warnings(
      [&](Warnings& warnings) { return pipeline::parse_conf_engine_chain(list.value_or("minhop"), warnings, where); });
}

/// An opensm.conf is often copied without the files that it names. They decide a classic engine's tables, but to auto
/// they are only hints.
void drop_missing_files(const formats::OpensmConf& conf, const std::vector<ConfFile>& files, RoutingOptions& options,
                        const Context& context) {
  const bool only_auto = options.engines == std::vector{engines::auto_engine()};
  for (const auto& [key, path] : files) {
    const bool holds_groups = path == &options.files.port_groups;
    if (holds_groups && options.files.roots.empty()) continue;
    if (path->empty() || *path == "-" || access(path->c_str(), R_OK) == 0) continue;
    const std::string reason = std::generic_category().message(errno);
    const std::string cause = fmt::format("{} names {}, which cannot be read: {}", key, *path, reason);
    if (!only_auto && !holds_groups) {
      throw InputError(conf.location(key), cause, "copy the file here and correct the line, or use -R auto");
    }
    context.warn(fmt::format("{}: {}; going on without it", to_string(conf.location(key)), cause));
    path->clear();
    // The roots may name the groups. A classic engine stops at the first such name.
    if (holds_groups) options.port_groups_are_lost = only_auto;
  }
}

bool is_set(bool flag) { return flag; }
bool is_set(const std::optional<std::size_t>& number) { return number.value_or(0) != 0; }
bool is_set(const std::optional<engines::Effort>& effort) { return effort.has_value(); }
bool is_set(const auto& text) { return !text.empty(); }

bool is_read(const RoutingOptions& options, engines::Reads some) {
  return std::ranges::any_of(options.engines, [&](const engines::Engine& engine) { return engine.reads(some); });
}

void drop_unread_options(RoutingOptions& options, const Context& context) {
  const auto drop_unless = [&](engines::Reads set, std::string_view flag, auto& value) {
    if (!is_set(value) || is_read(options, set)) return;
    std::vector<std::string> readers;
    for (const engines::Engine& engine : engines::all_engines()) {
      if (engine.reads(set)) readers.emplace_back(engine.name);
    }
    context.warn(fmt::format("{} has no effect: it is for {}", flag, join(readers, ", ")));
    value = {};
  };
  using enum engines::Reads;
  drop_unless(kSteering, "--effort", options.effort);
  drop_unless(kSteering, "--avoid", options.avoid);
  drop_unless(kSteering, "--jobs", options.jobs_file);
  drop_unless(kSteering, "--traffic", options.traffic);
  drop_unless(kSteering, "--order", options.order);
  drop_unless(kRoots, "-a (root_guid_file)", options.files.roots);
  drop_unless(kHostClasses, "-u (cn_guid_file)", options.files.compute_ports);
  drop_unless(kHostClasses, "-G (io_guid_file)", options.files.io_ports);
  drop_unless(kPortChoice, "-X (guid_routing_order_file)", options.files.routing_order);
  drop_unless(kPortChoice, "-O (port_search_ordering_file)", options.files.port_order);
  drop_unless(kPortChoice, "-i (port_prof_ignore_file)", options.files.uncounted_ports);
  drop_unless(kPortChoice, "--port-shifting", options.port_shifting);
  drop_unless(kPortChoice, "--scatter-ports", options.scatter_seed);
  drop_unless(kPortChoice, "--guid_routing_order_no_scatter", options.no_scatter_for_first);
  drop_unless(kPortChoice, "port_profile_switch_nodes", options.count_switch_routes);
  drop_unless(kHopWeights, "-w (hop_weights_file)", options.files.hop_weights);
  drop_unless(kSwitchIds, "-m (ids_guid_file)", options.files.switch_ids);
  drop_unless(kRanks, "-z (connect_roots)", options.connect_roots);
  drop_unless(kRanks, "--explain", options.explain);
  drop_unless(kFtreeOptions, "-H (max_reverse_hops)", options.max_reverse_hops);
  drop_unless(kFtreeOptions, "--ftree-lookahead", options.ftree_lookahead);
  drop_unless(kLashOptions, "--lash_start_vl", options.lash_start_lane);
}

/// A second call changes nothing.
void complete(RoutingOptions& options, const Context& context) {
  if (options.conf_file.empty()) {
    if (options.engines.empty()) options.engines = {engines::auto_engine()};
    return drop_unread_options(options, context);
  }
  formats::LineScanner scanner(std::exchange(options.conf_file, {}));
  const formats::OpensmConf conf(scanner);
  const std::vector<ConfFile> conf_files = take_files_from_conf(conf, options);
  take_from_conf(conf, options, context);
  if (options.engines.empty()) options.engines = engines_of_conf(conf, context);
  if (options.operational_lanes && options.lanes > options.operational_lanes) {
    options.lanes = options.operational_lanes;
    context.warn(
        fmt::format("{}: max_op_vls lowers --lanes to {}", to_string(conf.location("max_op_vls")), *options.lanes));
  }
  drop_unread_options(options, context);
  drop_missing_files(conf, conf_files, options, context);
}

engines::AutoOptions auto_options_of(const Fabric& fabric, const RoutingOptions& options, Warnings& warnings) {
  const pipeline::ClassicFiles& files = options.files;
  engines::AutoOptions steering{.lanes = options.lanes.value_or(1),
                                .effort = options.effort.value_or(engines::Effort::kNormal)};
  steering.compute_hosts = pipeline::read_hosts(fabric, files.compute_ports, warnings);
  steering.io_hosts = pipeline::read_hosts(fabric, files.io_ports, warnings);
  steering.roots =
      pipeline::read_roots(fabric, files.roots, {files.port_groups, options.port_groups_are_lost}, warnings);
  steering.traffic = load_traffic(fabric, options.traffic);
  steering.ranks = hosts_of(fabric, options.order);
  if (steering.ranks.size() == 1) warnings.add("--order names one host, so there are no shifts to tune for");
  if (options.avoid.empty() && options.jobs_file.empty()) return steering;
  const NameIndex names(fabric);
  steering.avoid = equipment_of(names, options.avoid);
  if (options.jobs_file.empty()) return steering;
  for_each_list('@' + options.jobs_file, [&](std::string_view list, const Location& where) {
    steering.jobs.push_back(names.hosts(list, where));
  });
  return steering;
}

engines::ClassicOptions classic_options_of(const Fabric& fabric, const RoutingOptions& options, Warnings& warnings) {
  engines::ClassicOptions classic{
      .port_choice = {.port_shifting = options.port_shifting,
                      .scatter_seed = static_cast<std::uint32_t>(options.scatter_seed.value_or(0)),
                      .no_scatter_for_first = options.no_scatter_for_first,
                      .count_switch_routes = options.count_switch_routes},
      .connect_roots = options.connect_roots,
      .max_reverse_hops = options.max_reverse_hops.value_or(0),
      .ftree_lookahead = options.ftree_lookahead,
      .lanes = options.lanes,
      .operational_lanes = options.operational_lanes.value_or(kMaxDataLanes),
      .lash_start_lane = options.lash_start_lane.value_or(0)};
  pipeline::read_classic_files(fabric, options.files, classic, warnings);
  return classic;
}

}  // namespace

std::vector<engines::Engine> parse_engines(std::string_view list, const Context& context) {
  return context.with_warnings([&](Warnings& warnings) { return pipeline::parse_engine_chain(list, warnings); });
}

void settle(RoutingOptions& options, bool repairs, const Context& context) {
  complete(options, context);
  if (options.max_changes && (!repairs || !is_read(options, engines::Reads::kSteering))) {
    throw InputError("--max-changes limits a repair by auto", "give the old tables with --from, and leave out -R");
  }
  if (options.refresh && (!repairs || !is_read(options, engines::Reads::kSteering)))
    throw InputError("--refresh replaces old tables with auto's", "give them with --from, and leave out -R");
  if (options.refresh && options.max_changes)
    throw InputError("--refresh goes all the way, so it takes no budget", "leave out --max-changes or --refresh");
}

Fabric with_lmc(Fabric fabric, const RoutingOptions& options, const Context& context) {
  if (!options.lmc) return fabric;
  return context.with_warnings([&](Warnings& warnings) { return pipeline::with_lmc(fabric, *options.lmc, warnings); });
}

Fabric load_fabric(const FabricSource& source, const RoutingOptions& options, const Context& context, Planes planes) {
  return with_lmc(load_fabric(source, context, planes), options, context);
}

pipeline::RouteRequest resolve(const Fabric& fabric, RoutingOptions options, verify::Assumed assumed,
                               const Context& context) {
  complete(options, context);
  pipeline::RouteRequest request{.control = context.control,
                                 .engines = options.engines,
                                 .repair = {.max_changes = options.max_changes, .lane_limit = options.lanes},
                                 .assumed = assumed};
  if (options.refresh) request.repair.renewal = engines::Renewal::kAlways;
  const auto read = [&](auto reader) {
    return context.with_warnings([&](Warnings& warnings) { return reader(fabric, options, warnings); });
  };
  if (is_read(options, engines::Reads::kSteering)) request.auto_options = read(auto_options_of);
  if (options.engines != std::vector{engines::auto_engine()}) request.classic_options = read(classic_options_of);
  return request;
}

}  // namespace ibweave::api
