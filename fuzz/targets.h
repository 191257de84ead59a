// Every reader of a file, behind one signature. The fuzzer feeds them damage; the tests feed them the seeds, saved in
// all the ways that people save files.
#pragma once

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "cabling/comparison.h"
#include "cabling/sheet.h"
#include "fabric/host_list.h"
#include "fabric/name_index.h"
#include "formats/config/list_files.h"
#include "formats/config/opensm_conf.h"
#include "formats/config/port_groups.h"
#include "formats/config/traffic_file.h"
#include "formats/counters/counter_file.h"
#include "formats/tables/companion_readers.h"
#include "formats/tables/far_reader.h"
#include "formats/tables/lft_reader.h"
#include "formats/tables/routing_files.h"
#include "formats/tables/table_writers.h"
#include "formats/topology/fabric_file.h"
#include "formats/topology/fabric_writers.h"
#include "formats/topology/ibdm_types.h"
#include "linktest/plan_files.h"
#include "lint/accepted.h"
#include "live/settings.h"
#include "pipeline/classic_files.h"
#include "pipeline/group_file.h"
#include "support/text.h"
#include "verify/verify.h"
#include "workbook.h"

namespace ibweave::fuzz {

/// The fabric, tables and plan that the input belongs to.
struct Setting {
  /// `made` is a folder that make-seeds has filled.
  explicit Setting(const std::string& made) : folder(made), fabric(ring({})), routing(read_tables(made + "/lash")) {
    formats::LineScanner scanner(made + "/linktest/plan.txt");
    plan = linktest::read_plan(NextHops(fabric, routing.tables), scanner);
  }

  [[nodiscard]] Fabric ring(const formats::FabricSupplements& supplements) const {
    formats::LineScanner scanner(folder + "/ring.topo");
    Warnings ignored;
    return formats::read_fabric(scanner, ignored, supplements);
  }
  [[nodiscard]] Routing read_tables(const std::string& path) const {
    Warnings ignored;
    return formats::read_routing(fabric, {path}, ignored).routing;
  }

  std::string folder;
  Fabric fabric;
  Routing routing;
  std::vector<linktest::PlanRow> plan;
};

/// One input, and what a reader has made of it.
struct Trial {
  [[nodiscard]] formats::LineScanner scanner() const { return {"input", formats::open_text(text)}; }
  /// For the readers that take a path.
  [[nodiscard]] std::string saved_as(const std::string& name) const {
    std::string path = setting.folder + "/" + name;
    std::ofstream(path, std::ios::binary) << text;
    return path;
  }

  [[nodiscard]] formats::TextSink sink() {
    return [this](std::string_view piece) { result += piece; };
  }
  template <class Ids>
  void add_ids(const Ids& ids) {
    for (const auto id : ids) result += std::to_string(id.index()) + ' ';
    result += '\n';
  }

  const Setting& setting;
  std::string text;
  const Fabric& fabric = setting.fabric;
  Warnings warnings;
  std::string result;
};

inline void try_fabric(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::write_ibnetdiscover(formats::read_fabric(scanner, trial.warnings), "", trial.sink());
}

inline void try_edge_list(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::write_ibnetdiscover(formats::read_fabric(scanner, trial.warnings, {.hosts_per_switch = 1}), "",
                               trial.sink());
}

inline void try_guid2lid(Trial& trial) {
  formats::write_guid2lid(trial.setting.ring({.guid2lid = trial.saved_as("input")}), trial.sink());
}

inline void try_node_names(Trial& trial) {
  formats::write_ibnetdiscover(trial.setting.ring({.node_name_map = trial.saved_as("input")}), "", trial.sink());
}

inline void try_ibnl(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::SystemTypes types;
  formats::read_ibnl(scanner, types);
  for (const auto& [name, type] : types) {
    for (const auto& [label, port] : type.ports) {
      trial.result += fmt::format("{} {} {} {}\n", name, label, port.chip.name, port.number.index());
    }
  }
}

inline void try_tables(Trial& trial) {
  formats::LidMap lids(trial.fabric);
  Provenance provenance;
  const ForwardingTables tables =
      formats::read_lfts(trial.fabric, std::array{trial.saved_as("input")}, "input", lids, provenance, trial.warnings);
  for (const SwitchId id : trial.fabric.switches()) trial.add_ids(tables.row(id));
  trial.result += fmt::format("{} gaps", provenance.gaps.size());
}

inline void try_far(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  const Routing routing = formats::read_far(trial.fabric, scanner, trial.warnings);
  for (const SwitchId id : trial.fabric.switches()) {
    for (const Lid lid : lids_in_use(trial.fabric))
      routing.choices(id, lid).for_each([&](PortNumber port) { trial.result += fmt::format("{} ", port.index()); });
  }
  // Groups may hold any port, so the proof gets input that nothing else gives it.
  trial.result += to_string(verify::verify(trial.fabric, routing).verdict(verify::Traffic::kAll));
}

inline void try_path_sls(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  std::vector<std::string> gaps;
  formats::write_path_sls(
      trial.fabric, formats::read_path_sls(trial.fabric, formats::LidMap(trial.fabric), scanner, trial.warnings, gaps),
      {}, trial.sink());
  for (const std::string& gap : gaps) trial.warnings.add(gap);
}

inline void try_sl2vl(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::write_sl2vl(trial.fabric, formats::read_sl2vl(trial.fabric, scanner, trial.warnings).tables, trial.sink());
}

inline void try_multicast(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::write_mcfdbs(trial.fabric, formats::read_multicast(trial.fabric, scanner, trial.warnings), trial.sink());
}

inline void try_host_order(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  trial.add_ids(formats::read_host_order(trial.fabric, formats::LidMap(trial.fabric), scanner, trial.warnings));
}

inline void try_guid_lists(Trial& trial) {
  const std::string path = trial.saved_as("input");
  engines::ClassicOptions options;
  pipeline::read_classic_files(trial.fabric, {.roots = path, .port_order = path, .hop_weights = path}, options,
                               trial.warnings);
  trial.add_ids(options.roots);
  for (const auto& [id, order] : options.port_choice.port_order) trial.add_ids(order);
  for (const auto& [port, weight] : options.hop_weights) trial.result += fmt::format("{} {}\n", port.index(), weight);
}

inline void try_port_groups(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::PortGroups groups(trial.fabric);
  groups.read(scanner);
  if (groups.has("roots")) trial.add_ids(groups.switches("roots"));
}

inline void try_opensm_conf(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  const formats::OpensmConf conf(scanner);
  for (const char* key : {"routing_engine", "root_guid_file", "cn_guid_file"})
    trial.result += conf.text(key).value_or("-");
  trial.result += fmt::format(" {} {}", conf.number("lmc", 0, kMaxLmc).value_or(0), conf.is_true("connect_roots"));
}

inline void try_host_list(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  formats::read_host_lists(scanner, [&](std::string_view list, const Location& where) {
    const std::vector<std::string> names = expand_host_list(list, where);
    if (names.size() > host_list_size(list)) throw std::logic_error("a host list is longer than its size");
    trial.result += join(names, " ");
  });
}

inline void try_traffic(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  const NameIndex names(trial.fabric);
  const auto hosts_of = [&](const std::string& set, const Location& where) { return names.hosts(set, where); };
  for (const TrafficRow& row : formats::read_traffic(scanner, hosts_of)) {
    trial.add_ids(row.from);
    trial.add_ids(row.to);
  }
}

inline void try_host_file(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  const NameIndex names(trial.fabric);
  Equipment equipment;
  formats::read_host_lists(scanner, [&](std::string_view list, const Location& where) {
    names.add_equipment(list, equipment, where);
    trial.add_ids(names.endpoints(list, where));
  });
  trial.add_ids(equipment.cables);
}

inline void try_groups(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  for (const engines::MulticastGroup& group : pipeline::read_multicast_groups(trial.fabric, scanner, trial.warnings)) {
    trial.result += fmt::format("{} {} ", group.name, group.sl.index());
    trial.add_ids(group.members);
  }
}

inline void try_plan(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  linktest::write_plan(trial.fabric, linktest::read_plan(NextHops(trial.fabric, trial.setting.routing.tables), scanner),
                       trial.sink());
}

inline void try_results(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  for (const linktest::Measurement& flow :
       linktest::read_results(trial.fabric, trial.setting.plan, scanner, trial.warnings)) {
    trial.result += fmt::format("{} ", flow.gbps.value_or(-1));
  }
}

inline void try_plugin_options(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  const live::LiveSettings settings = live::read_live_settings(scanner);
  const engines::AutoOptions options = live::steering_of(settings, trial.fabric, trial.warnings);
  trial.result =
      fmt::format("{} {} '{}' ", options.lanes, static_cast<int>(options.effort), settings.state.value_or("-"));
  trial.add_ids(options.avoid.nodes);
  trial.add_ids(options.avoid.cables);
  trial.add_ids(options.compute_hosts);
  trial.add_ids(options.io_hosts);
}

struct Target {
  std::string_view name;
  void (*read)(Trial&);
};

/// Formats that are told apart by content share a function, and differ in their seeds.
inline void try_counters(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  CounterHistory history{.now = CounterSample(trial.fabric)};
  formats::read_counters(trial.fabric, scanner, history.now, &history.during_run, trial.warnings);
  for (const PortId port : trial.fabric.ports()) {
    for (const CounterKind& kind : kCounterKinds) {
      const std::uint64_t value = history.now.at(port, kind.counter).value;
      if (value > 0)
        trial.result +=
            fmt::format("{} {} {}+{}\n", port.index(), kind.name, value, history.growth(port, kind.counter).amount);
    }
  }
}

inline void try_cabling_plan(Trial& trial) {
  cabling::Plan plan;
  cabling::read_plan(trial.text, "input", {}, plan, trial.warnings);
  const cabling::Comparison found = cabling::compare(trial.fabric, plan, {}, trial.warnings);
  trial.result = fmt::format("{} {} {} {} {}", found.planned, found.matched, found.missing, found.mismatched,
                             found.unplanned.size());
  if (found.planned != found.matched + found.missing + found.mismatched)
    throw std::logic_error("cables are lost: " + trial.result);
}

/// Checksums would stop almost any change to a whole workbook, so other input is packed as its one sheet.
inline void try_workbook(Trial& trial) {
  if (!cabling::is_zip(trial.text))
    trial.text = workbook_of({trial.text}, "<si><t>StartDevice</t></si><si><r><t>Port</t></r><r><t> 4</t></r></si>");
  try_cabling_plan(trial);
}

inline void try_accepted(Trial& trial) {
  formats::LineScanner scanner = trial.scanner();
  for (const auto& [key, severity] : lint::read_accepted(scanner))
    trial.result += fmt::format("{} {}\n", key, to_string(severity));
}

inline constexpr std::array<Target, 37> kTargets = {{{"ibnetdiscover", try_fabric},
                                                     {"port_list", try_fabric},
                                                     {"iblinkinfo", try_fabric},
                                                     {"subnet_list", try_fabric},
                                                     {"db_csv", try_fabric},
                                                     {"net_dump", try_fabric},
                                                     {"ibdm_topo", try_fabric},
                                                     {"graphml", try_fabric},
                                                     {"edge_list", try_edge_list},
                                                     {"ibnl", try_ibnl},
                                                     {"guid2lid", try_guid2lid},
                                                     {"node_names", try_node_names},
                                                     {"lfts", try_tables},
                                                     {"ibroute", try_tables},
                                                     {"fdbs", try_tables},
                                                     {"far", try_far},
                                                     {"path_sls", try_path_sls},
                                                     {"sl2vl", try_sl2vl},
                                                     {"multicast", try_multicast},
                                                     {"host_order", try_host_order},
                                                     {"guid_lists", try_guid_lists},
                                                     {"port_groups", try_port_groups},
                                                     {"opensm_conf", try_opensm_conf},
                                                     {"host_list", try_host_list},
                                                     {"host_file", try_host_file},
                                                     {"traffic", try_traffic},
                                                     {"groups", try_groups},
                                                     {"plan", try_plan},
                                                     {"results", try_results},
                                                     {"pm_info", try_counters},
                                                     {"pm", try_counters},
                                                     {"ibqueryerrors", try_counters},
                                                     {"perfquery", try_counters},
                                                     {"cabling_plan", try_cabling_plan},
                                                     {"workbook", try_workbook},
                                                     {"accepted", try_accepted},
                                                     {"plugin_options", try_plugin_options}}};

struct Reading {
  std::string result;  ///< empty after an error
  std::string error;
  std::string warnings;
};

/// Throws if the reader fails with anything but an InputError, or says something that could drive a terminal.
inline Reading read_as(const Target& target, const Setting& setting, std::string text) {
  Trial trial{setting, std::move(text)};
  Reading reading;
  try {
    target.read(trial);
    reading.result = std::move(trial.result);
  } catch (const InputError& error) {
    reading.error = error.what();
  }
  reading.warnings = join(trial.warnings.messages(), " | ");
  const std::string said = reading.error + reading.warnings;
  if (printable(said) != said) throw std::logic_error("a message is not printable: " + printable(said));
  return reading;
}

/// As read_as(). Tables are read once more with every line indented, which keeps them off the fast path, and must give
/// the same result.
inline Reading read_checked(const Target& target, const Setting& setting, const std::string& text) {
  Reading reading = read_as(target, setting, text);
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c > 0 && c < 0x80; });
  if (target.read != try_tables || !is_ascii || text.starts_with("PK") || text.starts_with("BZh")) return reading;
  std::string indented;
  for (const char c : text) indented.append(indented.empty() || indented.back() == '\n' ? " " : "").push_back(c);
  const Reading slow = read_as(target, setting, indented);
  if (slow.result == reading.result && slow.error == reading.error && slow.warnings == reading.warnings) return reading;
  throw std::logic_error(
      fmt::format("the fast path differs: {}{}, not {}{}", reading.result, reading.error, slow.result, slow.error));
}

}  // namespace ibweave::fuzz
