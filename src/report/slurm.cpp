#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "report/exports.h"
#include "support/disjoint_sets.h"
#include "support/text.h"

namespace ibweave {
namespace {

using Names = std::vector<std::string>;

bool is_name_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.';
}

/// Empty, with a warning, for a description that starts with no host name, such as the one from the factory.
std::string usable_host_name(const Fabric& fabric, EndpointId id, Warnings& warnings) {
  const Node& node = fabric.node(fabric.endpoint(id).node);
  const std::string_view name = host_name(node);
  const bool unnamed = trim(node.description).ends_with("Mellanox Technologies");
  if (!unnamed && !name.empty() && name[0] != '-' && std::ranges::all_of(name, is_name_letter))
    return std::string(name);
  warnings.add(fmt::format("left out {} ({}), which has no host name; --node-name-map can give it one",
                           name_of(fabric, id), to_string(node.guid)));
  return {};
}

IdVector<SwitchId, Names> hosts_by_switch(const Fabric& fabric, Warnings& warnings) {
  std::vector<EndpointId> ports(fabric.hosts().begin(), fabric.hosts().end());
  std::ranges::stable_sort(ports, {},
                           [&](EndpointId id) { return trim(fabric.node(fabric.endpoint(id).node).description); });
  IdVector<SwitchId, Names> hosts(fabric.switches().size());
  std::set<std::string> seen;
  for (const EndpointId id : ports) {
    const std::string name = usable_host_name(fabric, id, warnings);
    const SwitchId home = fabric.endpoint(id).home;
    if (!name.empty() && home.valid() && seen.insert(name).second) hosts[home].push_back(name);
  }
  if (seen.empty()) throw InputError("no switch has a host with a name", "name the hosts with --node-name-map");
  return hosts;
}

/// Hands out names that Slurm takes, each once.
class SwitchNames {
 public:
  std::string take(std::string_view description) {
    if (description.starts_with("MF0;")) description = description.substr(4, description.find(':') - 4);
    std::string base(trim(description).substr(0, 48));
    std::ranges::replace_if(
        base, [](char c) { return !is_name_letter(c); }, '_');
    if (base.empty()) base = "switch";
    std::string name = base;
    while (!taken_.insert(name).second) name = fmt::format("{}_{}", base, ++repeats_[base]);
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> repeats_;
};

class SlurmTree {
 public:
  SlurmTree(const Fabric& fabric, const Places& places, Warnings& warnings)
      : fabric_(fabric), places_(places), hosts_(hosts_by_switch(fabric, warnings)), name_(fabric.switches().size()) {}

  void write(const TextSink& out) {
    std::vector<SwitchId> order = fabric_.switches().to_vector();
    std::ranges::stable_sort(order, {}, [&](SwitchId id) { return std::string_view(fabric_.node(id).description); });
    std::map<std::size_t, std::vector<SwitchId>> levels;
    for (const SwitchId id : order) levels[places_.of[id].level.value_or(0)].push_back(id);
    for (const auto& [level, switches] : levels) add_level(switches, out);
    // Slurm runs a job only on nodes that have a switch in common.
    std::map<std::size_t, std::set<std::string>> tops;
    for (const SwitchId id : order) {
      if (!name_[id].empty() && !has_parent_.contains(name_[id])) tops[places_.of[id].island].insert(name_[id]);
    }
    for (const auto& [island, names] : tops) {
      if (names.size() > 1) parent_of(names, "fabric", out);
    }
  }

 private:
  /// Switches that share a child are one to Slurm, so that a missing cable changes nothing.
  void add_level(const std::vector<SwitchId>& switches, const TextSink& out) {
    DisjointSets<SwitchId> groups(fabric_.switches().size());
    std::map<std::string, SwitchId> parent;
    for (const SwitchId id : switches) {
      for (const std::string& child : children_of(id, out))
        groups.unite(parent.try_emplace(child, id).first->second, id);
    }
    std::map<SwitchId, std::set<std::string>> children;
    for (const auto& [child, id] : parent) children[groups.find(id)].insert(child);
    std::map<SwitchId, std::string> group_name;
    for (const SwitchId id : switches) {
      const SwitchId group = groups.find(id);
      if (!children.contains(group)) continue;
      if (!group_name.contains(group))
        group_name[group] = parent_of(children[group], fabric_.node(id).description, out);
      name_[id] = group_name[group];
    }
  }

  /// Writes the line for the switch's own hosts. To Slurm a switch has nodes or switches, so with both it is two.
  std::set<std::string> children_of(SwitchId id, const TextSink& out) {
    std::set<std::string> children;
    for (const PortId link : fabric_.ports(id)) {
      const SwitchId peer = fabric_.peer_switch(link);
      if (!peer.valid() || name_[peer].empty() || places_.of[peer].level >= places_.of[id].level) continue;
      // A cable that skips a level or strays into another pod must not make one of two pods.
      const Place& own = places_.of[id];
      const bool fits =
          own.level == 1 ? places_.of[peer].pod == own.pod : places_.of[peer].level.value_or(0) + 1 == own.level;
      if (fits) children.insert(name_[peer]);
    }
    if (hosts_[id].empty()) return children;
    name_[id] = names_.take(fabric_.node(id).description + (children.empty() ? "" : "-hosts"));
    out(fmt::format("SwitchName={} Nodes={}\n", name_[id], compress_host_list(hosts_[id])));
    if (!children.empty()) children.insert(name_[id]);
    return children;
  }

  std::string parent_of(const std::set<std::string>& children, std::string_view description, const TextSink& out) {
    std::string name = names_.take(description);
    has_parent_.insert(children.begin(), children.end());
    out(fmt::format("SwitchName={} Switches={}\n", name, compress_host_list({children.begin(), children.end()})));
    return name;
  }

  const Fabric& fabric_;
  const Places& places_;
  IdVector<SwitchId, Names> hosts_;
  IdVector<SwitchId, std::string> name_;  // empty for a switch with no host below it
  SwitchNames names_;
  std::set<std::string> has_parent_;
};

}  // namespace

std::string compress_host_list(const Names& names) {
  constexpr std::size_t kMostDigits = 9;
  std::map<std::string, std::set<std::pair<std::size_t, std::size_t>>> numbers;  // by prefix: width and value
  std::set<std::string> parts;
  for (const std::string& name : names) {
    const std::size_t start = name.find_last_not_of("0123456789") + 1;
    const std::size_t width = name.size() - start;
    if (start == 0 || width == 0 || width > kMostDigits) {
      parts.insert(name);
    } else {
      numbers[name.substr(0, start)].emplace(width, std::stoul(name.substr(start)));
    }
  }
  for (const auto& [prefix, set] : numbers) {
    Names ranges;
    for (const auto& [width, value] : set) {
      const std::string digits = fmt::format("{:0{}}", value, width);
      if (!set.contains({width, value - 1})) {
        ranges.push_back(digits);
      } else if (!set.contains({width, value + 1})) {
        ranges.back() += "-" + digits;
      }
    }
    parts.insert(set.size() == 1 ? prefix + ranges[0] : fmt::format("{}[{}]", prefix, join(ranges, ",")));
  }
  return join({parts.begin(), parts.end()}, ",");
}

void write_slurm_tree(const Fabric& fabric, const Places& places, Warnings& warnings, const TextSink& out) {
  SlurmTree tree(fabric, places, warnings);
  out("# For TopologyPlugin=topology/tree\n");
  tree.write(out);
}

void write_slurm_blocks(const Fabric& fabric, Warnings& warnings, const TextSink& out) {
  const IdVector<SwitchId, Names> hosts = hosts_by_switch(fabric, warnings);
  std::vector<SwitchId> order = fabric.switches().to_vector();
  std::erase_if(order, [&](SwitchId id) { return hosts[id].empty(); });
  std::ranges::sort(order, {}, [&](SwitchId id) { return std::string_view(hosts[id][0]); });
  SwitchNames names;
  std::size_t smallest = SIZE_MAX;
  out("# For TopologyPlugin=topology/block\n");
  for (const SwitchId id : order) {
    out(fmt::format("BlockName={} Nodes={}\n", names.take(fabric.node(id).description), compress_host_list(hosts[id])));
    smallest = std::min(smallest, hosts[id].size());
  }
  out(fmt::format("BlockSizes={}\n", smallest));
}

void write_host_file(const Fabric& fabric, std::span<const EndpointId> order, Warnings& warnings, const TextSink& out) {
  std::set<std::string> seen;
  for (const EndpointId id : order) {
    const std::string name = usable_host_name(fabric, id, warnings);
    if (!name.empty() && seen.insert(name).second) out(name + "\n");
  }
}

}  // namespace ibweave
