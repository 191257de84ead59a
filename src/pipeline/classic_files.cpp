#include "pipeline/classic_files.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/config/guid_list.h"
#include "formats/config/port_groups.h"
#include "formats/text/opensm_number.h"
#include "pipeline/listed_names.h"
#include "support/text.h"

namespace ibweave::pipeline {
namespace {

/// A line whose GUID is in the fabric.
struct OptionLine {
  EndpointId endpoint;
  std::vector<std::string_view> arguments;
  const formats::LineScanner& scanner;

  [[nodiscard]] SwitchId as_switch() const { return SwitchId(endpoint.index()); }

  void expect_arguments(std::size_t count, std::string_view what) const {
    if (arguments.size() == count) return;
    scanner.fail(fmt::format("the GUID has {} after it, not {}", counted(arguments.size(), "word"), count),
                 fmt::format("write a switch GUID and {}", what));
  }

  [[nodiscard]] std::uint64_t number(std::size_t place, std::string_view what, std::uint64_t least,
                                     std::uint64_t most) const {
    const std::optional value = formats::parse_opensm_number(arguments[place]);
    if (value && *value >= least && *value <= most) return *value;
    scanner.fail(fmt::format("{} is not {}", excerpt(arguments[place]), what),
                 fmt::format("give a whole number from {} to {}", least, most));
  }
};

enum class GuidKind : std::uint8_t { kSwitch, kCaPort, kPort, kHost };
constexpr std::array<std::string_view, 4> kGuidNouns = {"switch", "CA port", "port", "host"};

class OptionFileReader {
 public:
  OptionFileReader(const Fabric& fabric, Warnings& warnings) : fabric_(fabric), warnings_(warnings) {}

  void read(const std::string& path, GuidKind kind, const std::function<void(const OptionLine&)>& visit) const {
    if (path.empty()) return;
    const std::string_view noun = kGuidNouns.at(static_cast<std::size_t>(kind));
    formats::LineScanner scanner(path);
    bool any = false;
    const auto visit_guid = [&](Guid guid, std::string_view arguments) {
      if (const EndpointId id = find(guid, kind); id.valid()) {
        any = true;
        return visit({id, split(arguments, " \t,"), scanner});
      }
      warnings_.add(scanner.location(),
                    kind == GuidKind::kHost
                        ? fmt::format("ignored {}, which is no host port GUID in this fabric", to_string(guid))
                        : fmt::format("ignored {}: the fabric has no such {}", to_string(guid), noun));
    };
    ListedNames names(fabric_);
    const auto visit_name = [&](std::string_view line) {
      std::vector<EndpointId> named = names.endpoints(line, scanner.location());
      std::erase_if(named, [&](EndpointId id) { return !is_of_kind(id, kind); });
      if (named.empty())
        warnings_.add(scanner.location(), fmt::format("ignored {}, which names no {}", excerpt(line), noun));
      any = any || !named.empty();
      for (const EndpointId id : named) visit({id, {}, scanner});
    };
    const bool takes_names = kind == GuidKind::kCaPort || kind == GuidKind::kHost;
    takes_names ? formats::read_guid_list(scanner, visit_guid, visit_name)
                : formats::read_guid_list(scanner, visit_guid);
    if (any) return;
    if (kind == GuidKind::kHost)
      throw InputError({path}, "the file has no host port GUID of this fabric", "list one such GUID a line");
    warnings_.add({scanner.name()}, fmt::format("the file has no {} GUID of this fabric", noun));
  }

  /// In the file's order, and each once.
  [[nodiscard]] std::vector<EndpointId> list(const std::string& path, GuidKind kind) const {
    std::vector<EndpointId> listed;
    std::set<EndpointId> seen;
    read(path, kind, [&](const OptionLine& line) {
      if (seen.insert(line.endpoint).second) listed.push_back(line.endpoint);
    });
    return listed;
  }

  [[nodiscard]] PortId port(const OptionLine& line, std::size_t place) const {
    const std::uint64_t number = line.number(place, "a port of " + name_of(fabric_, line.as_switch()), 1,
                                             fabric_.node(line.as_switch()).port_count);
    return fabric_.port_id(line.as_switch(), PortNumber(number));
  }

  [[nodiscard]] std::vector<PortNumber> port_order(const OptionLine& line) const {
    if (line.arguments.empty()) line.scanner.fail("the GUID has no ports after it", "list the ports to try first");
    std::vector<PortNumber> order;
    for (std::size_t place = 0; place < line.arguments.size(); ++place) {
      const PortNumber number = fabric_.port(port(line, place)).number;
      if (std::ranges::count(order, number) > 0) {
        line.scanner.fail(fmt::format("port {} is listed twice", number.index()), "list each port once");
      }
      order.push_back(number);
    }
    return order;
  }

 private:
  [[nodiscard]] bool is_of_kind(EndpointId id, GuidKind kind) const {
    if (kind == GuidKind::kHost) return fabric_.endpoint(id).is_host();
    return kind == GuidKind::kPort || fabric_.node(fabric_.endpoint(id).node).kind == NodeKind::kCa;
  }

  [[nodiscard]] EndpointId find(Guid guid, GuidKind kind) const {
    if (kind == GuidKind::kSwitch) {
      const SwitchId id = fabric_.as_switch(fabric_.find_node(guid));
      return id.valid() ? Fabric::endpoint_of(id) : EndpointId();
    }
    const EndpointId id = fabric_.find_endpoint(guid);
    return id.valid() && is_of_kind(id, kind) ? id : EndpointId();
  }

  const Fabric& fabric_;
  Warnings& warnings_;
};

/// A name in a file of roots is that of a port group, or else of nodes. The groups are read only if there is a name.
class RootNames {
 public:
  RootNames(const Fabric& fabric, const PortGroupFile& file, Warnings& warnings)
      : fabric_(fabric), file_(file), warnings_(warnings), groups_(fabric), names_(fabric) {}

  std::vector<SwitchId> switches(std::string_view name, const Location& where) {
    if (!file_.path.empty() && !std::exchange(is_read_, true)) {
      formats::LineScanner scanner(file_.path);
      groups_.read(scanner);
    }
    if (!groups_.has(name)) return switches_called(name, where);
    std::vector<SwitchId> members = groups_.switches(name);
    if (members.empty()) warnings_.add(where, fmt::format("ignored {}: the group has no switch", excerpt(name)));
    return members;
  }

  [[nodiscard]] bool dropped_a_group() const { return dropped_a_group_; }

 private:
  std::vector<SwitchId> switches_called(std::string_view name, const Location& where) {
    const std::string otherwise = "a GUID, nor a port group" + (file_.path.empty() ? "" : " of " + file_.path);
    const std::vector<EndpointId> named =
        file_.is_lost ? names_.endpoints_if_known(name, where) : names_.endpoints(name, where, otherwise);
    std::vector<SwitchId> found;
    for (const EndpointId id : named) {
      if (const SwitchId root = fabric_.as_switch(fabric_.endpoint(id).node); root.valid()) found.push_back(root);
    }
    if (!found.empty()) return found;
    dropped_a_group_ = file_.is_lost;
    warnings_.add(where, fmt::format("ignored {}, which names no switch{}", excerpt(name),
                                     file_.is_lost ? " without pgrp_policy_file" : ""));
    return found;
  }

  const Fabric& fabric_;
  const PortGroupFile& file_;
  Warnings& warnings_;
  formats::PortGroups groups_;
  ListedNames names_;
  bool is_read_ = false;
  bool dropped_a_group_ = false;
};

}  // namespace

std::vector<SwitchId> read_roots(const Fabric& fabric, const std::string& path, const PortGroupFile& port_groups,
                                 Warnings& warnings) {
  std::vector<SwitchId> roots;
  if (path.empty()) return roots;
  formats::LineScanner scanner(path);
  RootNames names(fabric, port_groups, warnings);
  std::set<SwitchId> seen;
  const auto add = [&](SwitchId id) {
    if (seen.insert(id).second) roots.push_back(id);
  };
  const auto add_guid = [&](Guid guid, std::string_view /*arguments*/) {
    if (const SwitchId id = fabric.as_switch(fabric.find_node(guid)); id.valid()) return add(id);
    warnings.add(scanner.location(), fmt::format("ignored {}: the fabric has no such switch", to_string(guid)));
  };
  const auto add_name = [&](std::string_view name) {
    std::ranges::for_each(names.switches(name, scanner.location()), add);
  };
  formats::read_guid_list(scanner, add_guid, add_name);
  if (!roots.empty() || names.dropped_a_group()) return roots;
  throw InputError({scanner.name()}, "no root is left: the file has no switch GUID of this fabric",
                   "list a switch GUID a line, 0x included, or leave out -a");
}

std::vector<EndpointId> read_hosts(const Fabric& fabric, const std::string& path, Warnings& warnings) {
  return OptionFileReader(fabric, warnings).list(path, GuidKind::kHost);
}

void read_classic_files(const Fabric& fabric, const ClassicFiles& files, engines::ClassicOptions& options,
                        Warnings& warnings) {
  const OptionFileReader reader(fabric, warnings);
  engines::PortChoiceOptions& choice = options.port_choice;
  options.roots = read_roots(fabric, files.roots, {files.port_groups}, warnings);
  options.compute_ports = reader.list(files.compute_ports, GuidKind::kCaPort);
  if (!files.compute_ports.empty() && options.compute_ports.empty()) {
    throw InputError({files.compute_ports}, "no compute port is left",
                     "list port GUIDs, not node GUIDs, or leave out -u");
  }
  options.io_ports = reader.list(files.io_ports, GuidKind::kCaPort);
  choice.first_destinations = reader.list(files.routing_order, GuidKind::kPort);
  reader.read(files.port_order, GuidKind::kSwitch, [&](const OptionLine& line) {
    if (choice.port_order.emplace(line.as_switch(), reader.port_order(line)).second) return;
    warnings.add(line.scanner.location(),
                 fmt::format("ignored a second order for {}, as OpenSM does", name_of(fabric, line.as_switch())));
  });
  reader.read(files.hop_weights, GuidKind::kSwitch, [&](const OptionLine& line) {
    line.expect_arguments(2, "a port and a weight");
    const PortId port = reader.port(line, 0);
    options.hop_weights[port] = static_cast<std::uint8_t>(line.number(1, "a weight", 1, UINT8_MAX));
  });
  reader.read(files.uncounted_ports, GuidKind::kSwitch, [&](const OptionLine& line) {
    line.expect_arguments(1, "one port");
    choice.uncounted_ports.push_back(reader.port(line, 0));
  });
  reader.read(files.switch_ids, GuidKind::kSwitch, [&](const OptionLine& line) {
    line.expect_arguments(1, "its id");
    options.switch_ids[line.as_switch()] = line.number(0, "an id", 0, UINT64_MAX);
  });
}

}  // namespace ibweave::pipeline
