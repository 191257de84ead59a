#include "cli/classic_options.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/with_warnings.h"
#include "formats/config/opensm_conf.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr Bounds kLmcBounds{0, kMaxLmc};
constexpr Bounds kSeedBounds{0, UINT32_MAX};
constexpr Bounds kReverseHopBounds{0, UINT16_MAX};
constexpr Bounds kStartLaneBounds{0, kMaxDataLanes - 1};

/// An option whose file opensm.conf names, rather than a flag.
struct ConfFile {
  std::string_view key;
  std::string* path;
};

std::vector<ConfFile> take_files_from_conf(const formats::OpensmConf& conf, ClassicArguments& classic,
                                           AutoArguments& shared) {
  std::vector<ConfFile> taken;
  const auto file = [&](std::string_view key, std::string& path) {
    if (!path.empty()) return;
    path = conf.text(key).value_or("");
    if (!path.empty()) taken.push_back({key, &path});
  };
  file("root_guid_file", shared.root_file);
  file("cn_guid_file", shared.compute_file);
  file("io_guid_file", shared.io_file);
  file("guid_routing_order_file", classic.files.routing_order);
  file("port_search_ordering_file", classic.files.port_order);
  file("dimn_ports_file", classic.files.port_order);
  file("hop_weights_file", classic.files.hop_weights);
  file("port_prof_ignore_file", classic.files.uncounted_ports);
  file("ids_guid_file", classic.files.switch_ids);
  file("pgrp_policy_file", shared.port_group_file);
  return taken;
}

void take_from_conf(const formats::OpensmConf& conf, ClassicArguments& classic) {
  const auto number = [&](std::string_view key, Bounds bounds, std::optional<std::size_t>& value) {
    if (!value) value = conf.number(key, bounds.least, bounds.most);
  };
  const auto flag = [&](std::string_view key, bool& value) { value = conf.is_true(key) || value; };
  number("lmc", kLmcBounds, classic.lmc);
  number("scatter_ports", kSeedBounds, classic.scatter_seed);
  number("max_reverse_hops", kReverseHopBounds, classic.max_reverse_hops);
  number("lash_start_vl", kStartLaneBounds, classic.lash_start_lane);
  flag("port_shifting", classic.port_shifting);
  flag("guid_routing_order_no_scatter", classic.no_scatter_for_first);
  flag("port_profile_switch_nodes", classic.count_switch_routes);
  flag("connect_roots", classic.connect_roots);
  if (const std::optional code = conf.number("max_op_vls", 1, 5)) classic.operational_lanes = data_lanes_of_code(*code);

  for (const std::string_view key : {"do_mesh_analysis", "quasi_ftree_indexing", "lmc_esp0", "reassign_lids"}) {
    if (!conf.is_true(key)) continue;
    warn(fmt::format("{}: ibweave does not follow {}, so OpenSM's tables may differ", to_string(conf.location(key)),
                     key));
  }
}

std::vector<pipeline::Engine> engines_of_conf(const formats::OpensmConf& conf) {
  const Location where = conf.location("routing_engine");
  const std::optional<std::string> list = conf.text("routing_engine");
  if (!list)
    warn(fmt::format("{}: no routing_engine, which to OpenSM means minhop; -R overrides it", to_string(where)));
  return with_warnings(
      [&](Warnings& warnings) { return pipeline::parse_conf_engine_chain(list.value_or("minhop"), warnings, where); });
}

/// An opensm.conf is often copied without the files that it names. They decide a classic engine's tables, but to auto
/// they are only hints.
void drop_missing_files(const formats::OpensmConf& conf, const std::vector<ConfFile>& files, bool only_auto,
                        AutoArguments& shared) {
  for (const auto& [key, path] : files) {
    const bool holds_groups = path == &shared.port_group_file;
    if (holds_groups && shared.root_file.empty()) continue;
    if (path->empty() || *path == "-" || access(path->c_str(), R_OK) == 0) continue;
    const std::string reason = std::generic_category().message(errno);
    const std::string cause = fmt::format("{} names {}, which cannot be read: {}", key, *path, reason);
    if (!only_auto && !holds_groups) {
      throw InputError(conf.location(key), cause, "copy the file here and correct the line, or use -R auto");
    }
    warn(fmt::format("{}: {}; going on without it", to_string(conf.location(key)), cause));
    path->clear();
    // The roots may name the groups. A classic engine stops at the first such name.
    if (holds_groups) shared.port_groups_are_lost = only_auto;
  }
}

bool is_set(bool flag) { return flag; }
bool is_set(const std::optional<std::size_t>& number) { return number.value_or(0) != 0; }
bool is_set(const auto& text) { return !text.empty(); }

void drop_unread_options(const std::vector<pipeline::Engine>& chain, ClassicArguments& classic, AutoArguments& shared) {
  const auto read_by = [&](std::string_view readers, std::string_view flag, auto& value) {
    const std::vector<std::string_view> names = split(readers, ", ");
    const auto reads = [&](const pipeline::Engine& engine) { return std::ranges::count(names, engine.name) > 0; };
    if (!is_set(value) || std::ranges::any_of(chain, reads)) return;
    warn(fmt::format("{} has no effect: it is for {}", flag, readers));
    value = {};
  };
  constexpr std::string_view kPortChoosers = "minhop, dor, updn, dnup";
  read_by("auto", "--effort", shared.effort);
  read_by("auto", "--avoid", shared.avoid);
  read_by("auto", "--jobs", shared.jobs_file);
  read_by("auto, updn, ftree", "-a (root_guid_file)", shared.root_file);
  read_by("auto, ftree", "-u (cn_guid_file)", shared.compute_file);
  read_by("auto, ftree", "-G (io_guid_file)", shared.io_file);
  read_by(kPortChoosers, "-X (guid_routing_order_file)", classic.files.routing_order);
  read_by(kPortChoosers, "-O (port_search_ordering_file)", classic.files.port_order);
  read_by(kPortChoosers, "-i (port_prof_ignore_file)", classic.files.uncounted_ports);
  read_by(kPortChoosers, "--port-shifting", classic.port_shifting);
  read_by(kPortChoosers, "--scatter-ports", classic.scatter_seed);
  read_by(kPortChoosers, "--guid_routing_order_no_scatter", classic.no_scatter_for_first);
  read_by(kPortChoosers, "port_profile_switch_nodes", classic.count_switch_routes);
  read_by("minhop, dor, updn, ftree, lash", "-w (hop_weights_file)", classic.files.hop_weights);
  read_by("updn", "-m (ids_guid_file)", classic.files.switch_ids);
  read_by("updn, dnup, ftree", "-z (connect_roots)", classic.connect_roots);
  read_by("updn, dnup, ftree", "--explain", classic.explain);
  read_by("ftree", "-H (max_reverse_hops)", classic.max_reverse_hops);
  read_by("ftree", "--ftree-lookahead", classic.ftree_lookahead);
  read_by("lash", "--lash_start_vl", classic.lash_start_lane);
}

}  // namespace

void ClassicArguments::declare(Command& command) {
  command.group("Engines, with OpenSM's flags");
  command.option("-R,--routing_engine", engines, "NAME[,NAME]",
                 "auto (default), minhop, dor, updn, dnup, ftree or lash; the next if one refuses");
  command.number("-l,--lmc", lmc, kLmcBounds, "Give each CA port 2^N LIDs, whatever the fabric has");
  command.flag("--explain", explain, "List the switches' ranks, and ftree's tuples");
  declare_options(command);
}

void ClassicArguments::declare_options(Command& command) {
  command.option("-F,--config", conf_file, "FILE", "Take the routing keys of this opensm.conf; flags override them");
  command.option("-X,--guid_routing_order_file", files.routing_order, "FILE", "Port GUIDs to route first");
  command.option("-O,--port_search_ordering_file,--dimn_ports_file", files.port_order, "FILE",
                 "Switch GUIDs, each with the order in which to try its ports");
  command.option("-w,--hop_weights_file", files.hop_weights, "FILE", "Switch GUIDs, each with a port and its weight");
  command.option("-i,--ignore_guids", files.uncounted_ports, "FILE",
                 "Switch GUIDs, each with a port whose routes do not count as load");
  command.option("-m,--ids_guid_file", files.switch_ids, "FILE", "Switch GUIDs, each with an id for updn's ties");
  command.flag("--port-shifting", port_shifting, "Rotate the choice among equally loaded ports");
  command.number("--scatter-ports", scatter_seed, kSeedBounds, "Choose among them at random, with this seed");
  command.flag("--guid_routing_order_no_scatter", no_scatter_for_first, "Do not scatter the ports of -X");
  command.flag("-z,--connect_roots", connect_roots, "updn, dnup and ftree also route between roots");
  command.number("-H,--max_reverse_hops", max_reverse_hops, kReverseHopBounds, "ftree's wrong-way hops to I/O hosts");
  command.flag("--ftree-lookahead", ftree_lookahead, "ftree breaks ties by the load of the next level");
  command.number("--lash_start_vl", lash_start_lane, kStartLaneBounds, "The first lane that lash uses");
  command.flag("-Q,--qos", qos, "Accepted; it changes no table");
  command.flag("-A,--ucast_cache", ucast_cache, "Accepted; it changes no table");
}

std::vector<pipeline::Engine> ClassicArguments::settle(AutoArguments& shared) {
  std::vector<pipeline::Engine> chain = with_warnings(
      [&](Warnings& warnings) { return pipeline::parse_engine_chain(engines.empty() ? "auto" : engines, warnings); });
  if (conf_file.empty()) {
    drop_unread_options(chain, *this, shared);
    return chain;
  }
  formats::LineScanner scanner(conf_file);
  const formats::OpensmConf conf(scanner);
  const std::vector<ConfFile> conf_files = take_files_from_conf(conf, *this, shared);
  take_from_conf(conf, *this);
  if (engines.empty()) chain = engines_of_conf(conf);
  if (operational_lanes && shared.lanes > operational_lanes) {
    warn(
        fmt::format("{}: max_op_vls lowers --lanes to {}", to_string(conf.location("max_op_vls")), *operational_lanes));
    shared.lanes = operational_lanes;
  }
  drop_unread_options(chain, *this, shared);
  drop_missing_files(conf, conf_files, chain == std::vector{pipeline::Engine()}, shared);
  return chain;
}

engines::ClassicOptions ClassicArguments::resolve(const Fabric& fabric, const AutoArguments& shared) const {
  engines::ClassicOptions options{.port_choice = {.port_shifting = port_shifting,
                                                  .scatter_seed = static_cast<std::uint32_t>(scatter_seed.value_or(0)),
                                                  .no_scatter_for_first = no_scatter_for_first,
                                                  .count_switch_routes = count_switch_routes},
                                  .connect_roots = connect_roots,
                                  .max_reverse_hops = max_reverse_hops.value_or(0),
                                  .ftree_lookahead = ftree_lookahead,
                                  .lanes = shared.lanes,
                                  .operational_lanes = operational_lanes.value_or(kMaxDataLanes),
                                  .lash_start_lane = lash_start_lane.value_or(0)};
  pipeline::ClassicFiles all_files = files;
  all_files.roots = shared.root_file;
  all_files.port_groups = shared.port_group_file;
  all_files.compute_ports = shared.compute_file;
  all_files.io_ports = shared.io_file;
  with_warnings([&](Warnings& warnings) { pipeline::read_classic_files(fabric, all_files, options, warnings); });
  return options;
}

}  // namespace ibweave::cli
