#include "pipeline/classic_files.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/limits.h"
#include "fabric/name_index.h"
#include "formats/config/list_files.h"
#include "formats/config/port_groups.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::pipeline {
namespace {

/// A line whose GUID is in the fabric.
struct OptionLine {
  EndpointId endpoint;
  std::vector<std::string_view> arguments;
  const Fabric& fabric;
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

  [[nodiscard]] PortId port(std::size_t place) const {
    const std::uint64_t value =
        number(place, "a port of " + name_of(fabric, as_switch()), 1, fabric.node(as_switch()).port_count);
    return fabric.port_id(as_switch(), PortNumber(value));
  }

  [[nodiscard]] std::vector<PortNumber> port_order() const {
    if (arguments.empty()) scanner.fail("the GUID has no ports after it", "list the ports to try first");
    std::vector<PortNumber> order;
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      const PortNumber number = fabric.port(port(place)).number;
      if (std::ranges::count(order, number) > 0) {
        scanner.fail(fmt::format("port {} is listed twice", number.index()), "list each port once");
      }
      order.push_back(number);
    }
    return order;
  }
};

enum class GuidKind : std::uint8_t { kSwitch, kCaPort, kPort, kHost };
constexpr std::array<std::string_view, 4> kGuidNouns = {"switch", "CA port", "port", "host"};

bool is_of_kind(const Fabric& fabric, EndpointId id, GuidKind kind) {
  const Endpoint& endpoint = fabric.endpoint(id);
  if (kind == GuidKind::kHost) return endpoint.is_host();
  if (kind == GuidKind::kSwitch) return endpoint.role == Role::kSwitch;
  return kind == GuidKind::kPort || fabric.node(endpoint.node).kind == NodeKind::kCa;
}

/// A file of GUIDs of one kind. In those of -a, -u and -G, names may stand in their place.
class OptionFile {
 public:
  using Visit = std::function<void(const OptionLine&)>;
  using LookUp = std::function<std::vector<EndpointId>(std::string_view name)>;

  OptionFile(const Fabric& fabric, const std::string& path, GuidKind kind, Warnings& warnings)
      : fabric_(fabric), scanner_(path), kind_(kind), warnings_(warnings) {}

  /// In the file's order, and each once; `visit` sees every line. Without `look_up`, a name is an error.
  std::vector<EndpointId> read(const LookUp& look_up, const Visit& visit = {}) {
    std::vector<EndpointId> listed;
    std::set<EndpointId> seen;
    const auto add = [&](EndpointId id) {
      if (seen.insert(id).second) listed.push_back(id);
    };
    const auto add_guid = [&](Guid guid, std::string_view arguments) {
      const EndpointId id = find(guid);
      if (!id.valid()) {
        return warn(kind_ == GuidKind::kHost
                        ? fmt::format("ignored {}, which is no host port GUID in this fabric", to_string(guid))
                        : fmt::format("ignored {}: the fabric has no such {}", to_string(guid), noun()));
      }
      add(id);
      if (visit) visit({id, split(arguments, " \t,"), fabric_, scanner_});
    };
    const auto add_name = [&](std::string_view name) { std::ranges::for_each(look_up(name), add); };
    look_up ? formats::read_guid_list(scanner_, add_guid, add_name) : formats::read_guid_list(scanner_, add_guid);
    return listed;
  }

  /// Those of this file's kind that a host list names; if none, there is a warning that ends in `remark`. If the fabric
  /// lacks any name, throws InputError that the line is not `otherwise` either; without `otherwise`, it names none.
  std::vector<EndpointId> named(std::string_view line, std::string_view otherwise, std::string_view remark = {}) {
    const NameIndex& index = index_ ? *index_ : index_.emplace(fabric_);
    names_ += index.names_in(line, scanner_.location()).size();
    if (names_ > kMaxNamesInFile) {
      throw InputError(scanner_.location(), fmt::format("the file has over {} names", with_commas(kMaxNamesInFile)),
                       "name each node once");
    }
    std::vector<EndpointId> found;
    try {
      found = index.endpoints(line);
    } catch (const InputError& error) {
      if (!otherwise.empty())
        throw InputError(scanner_.location(), fmt::format("{} is not {}", excerpt(line), otherwise), error.what());
    }
    std::erase_if(found, [&](EndpointId id) { return !is_of_kind(fabric_, id, kind_); });
    if (found.empty()) warn(fmt::format("ignored {}, which names no {}{}", excerpt(line), noun(), remark));
    return found;
  }

  [[nodiscard]] Location location() const { return {scanner_.name()}; }
  /// Of the current line.
  void warn(const std::string& message) const { warnings_.add(scanner_.location(), message); }
  void warn_of_no_guid() const {
    warnings_.add(location(), fmt::format("the file has no {} GUID of this fabric", noun()));
  }

 private:
  [[nodiscard]] std::string_view noun() const { return kGuidNouns.at(static_cast<std::size_t>(kind_)); }

  [[nodiscard]] EndpointId find(Guid guid) const {
    if (kind_ == GuidKind::kSwitch) {
      const SwitchId id = fabric_.as_switch(fabric_.find_node(guid));
      return id.valid() ? Fabric::endpoint_of(id) : EndpointId();
    }
    const EndpointId id = fabric_.find_endpoint(guid);
    return id.valid() && is_of_kind(fabric_, id, kind_) ? id : EndpointId();
  }

  const Fabric& fabric_;
  formats::LineScanner scanner_;
  GuidKind kind_;
  Warnings& warnings_;
  std::optional<NameIndex> index_;  // most files hold only GUIDs
  std::size_t names_ = 0;
};

std::vector<EndpointId> read_ports(const Fabric& fabric, const std::string& path, GuidKind kind, Warnings& warnings) {
  if (path.empty()) return {};
  OptionFile file(fabric, path, kind, warnings);
  const OptionFile::LookUp look_up = [&](std::string_view name) { return file.named(name, "a GUID"); };
  std::vector<EndpointId> ports = file.read(kind == GuidKind::kPort ? OptionFile::LookUp() : look_up);
  if (ports.empty() && kind == GuidKind::kHost)
    throw InputError({path}, "the file has no host port GUID of this fabric", "list one such GUID a line");
  if (ports.empty()) file.warn_of_no_guid();
  return ports;
}

formats::PortGroups read_port_groups(const Fabric& fabric, const std::string& path) {
  formats::PortGroups groups(fabric);
  if (path.empty()) return groups;
  formats::LineScanner scanner(path);
  groups.read(scanner);
  return groups;
}

}  // namespace

std::vector<SwitchId> read_roots(const Fabric& fabric, const std::string& path, const PortGroupFile& port_groups,
                                 Warnings& warnings) {
  if (path.empty()) return {};
  OptionFile file(fabric, path, GuidKind::kSwitch, warnings);
  const std::string otherwise =
      "a GUID, nor a port group" + (port_groups.path.empty() ? "" : " of " + port_groups.path);
  std::optional<formats::PortGroups> groups;  // read only if there is a name
  bool dropped_a_group = false;
  const auto look_up = [&](std::string_view name) {
    if (!groups) groups.emplace(read_port_groups(fabric, port_groups.path));
    std::vector<EndpointId> found;
    if (groups->has(name)) {
      std::ranges::transform(groups->switches(name), std::back_inserter(found), Fabric::endpoint_of);
      if (found.empty()) file.warn(fmt::format("ignored {}: the group has no switch", excerpt(name)));
    } else if (port_groups.is_lost) {
      found = file.named(name, {}, " without pgrp_policy_file");
      dropped_a_group = dropped_a_group || found.empty();
    } else {
      found = file.named(name, otherwise);
    }
    return found;
  };
  std::vector<SwitchId> roots;
  for (const EndpointId id : file.read(look_up)) roots.push_back(fabric.as_switch(fabric.endpoint(id).node));
  if (!roots.empty() || dropped_a_group) return roots;
  throw InputError(file.location(), "no root is left: the file has no switch GUID of this fabric",
                   "list a switch GUID a line, 0x included, or leave out -a");
}

std::vector<EndpointId> read_hosts(const Fabric& fabric, const std::string& path, Warnings& warnings) {
  return read_ports(fabric, path, GuidKind::kHost, warnings);
}

void read_classic_files(const Fabric& fabric, const ClassicFiles& files, engines::ClassicOptions& options,
                        Warnings& warnings) {
  const auto read_switches = [&](const std::string& path, const OptionFile::Visit& visit) {
    if (path.empty()) return;
    OptionFile file(fabric, path, GuidKind::kSwitch, warnings);
    if (file.read({}, visit).empty()) file.warn_of_no_guid();
  };
  engines::PortChoiceOptions& choice = options.port_choice;
  options.roots = read_roots(fabric, files.roots, {files.port_groups}, warnings);
  options.compute_ports = read_ports(fabric, files.compute_ports, GuidKind::kCaPort, warnings);
  if (!files.compute_ports.empty() && options.compute_ports.empty()) {
    throw InputError({files.compute_ports}, "no compute port is left",
                     "list port GUIDs, not node GUIDs, or leave out -u");
  }
  options.io_ports = read_ports(fabric, files.io_ports, GuidKind::kCaPort, warnings);
  choice.first_destinations = read_ports(fabric, files.routing_order, GuidKind::kPort, warnings);
  read_switches(files.port_order, [&](const OptionLine& line) {
    if (choice.port_order.emplace(line.as_switch(), line.port_order()).second) return;
    warnings.add(line.scanner.location(),
                 fmt::format("ignored a second order for {}, as OpenSM does", name_of(fabric, line.as_switch())));
  });
  read_switches(files.hop_weights, [&](const OptionLine& line) {
    line.expect_arguments(2, "a port and a weight");
    const PortId port = line.port(0);
    options.hop_weights[port] = static_cast<std::uint8_t>(line.number(1, "a weight", 1, UINT8_MAX));
  });
  read_switches(files.uncounted_ports, [&](const OptionLine& line) {
    line.expect_arguments(1, "one port");
    choice.uncounted_ports.push_back(line.port(0));
  });
  read_switches(files.switch_ids, [&](const OptionLine& line) {
    line.expect_arguments(1, "its id");
    options.switch_ids[line.as_switch()] = line.number(0, "an id", 0, UINT64_MAX);
  });
}

}  // namespace ibweave::pipeline
