#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "fabric/host_list.h"
#include "formats/export/exports.h"
#include "formats/export/slurm_writer.h"
#include "graph/disjoint_sets.h"
#include "support/text.h"
#include "support/votes.h"

namespace ibweave::formats {
namespace {

using Names = std::vector<std::string>;

/// The ports of each host, with the hosts in the order of their first ports. Those whose description starts with no
/// host name, such as the one from the factory, are left out with a warning.
std::vector<std::pair<std::string, std::vector<EndpointId>>> named_hosts(const Fabric& fabric,
                                                                         std::span<const EndpointId> ports,
                                                                         Warnings& warnings) {
  std::vector<std::pair<std::string, std::vector<EndpointId>>> hosts;
  std::map<std::string_view, std::size_t> index_of;
  std::vector<EndpointId> unnamed;
  for (const EndpointId id : ports) {
    const Node& node = fabric.node(fabric.endpoint(id).node);
    const std::string_view name = host_name(node);
    if (has_factory_name(node) || name.starts_with('-') || !is_plain_name(name)) {
      unnamed.push_back(id);
      continue;
    }
    if (index_of.try_emplace(name, hosts.size()).second) hosts.emplace_back().first = name;
    hosts[index_of[name]].second.push_back(id);
  }
  if (unnamed.empty()) return hosts;
  warnings.add(fmt::format("left out {} ({}), which has no host name{}; --node-name-map can give names",
                           quoted_description(fabric.node(fabric.endpoint(unnamed[0]).node)),
                           to_string(fabric.node(fabric.endpoint(unnamed[0]).node).guid),
                           unnamed.size() > 1 ? ", and " + counted(unnamed.size() - 1, "more such port") : ""));
  return hosts;
}

/// A host stands under the switch of its first adapter. If that one is dead or miscabled, it joins the hosts that share
/// its other switches.
IdVector<SwitchId, Names> hosts_by_switch(const Fabric& fabric, std::span<const EndpointId> wanted,
                                          Warnings& warnings) {
  const auto home = [&](EndpointId id) { return fabric.endpoint(id).home; };
  std::vector<EndpointId> ports(wanted.begin(), wanted.end());
  std::erase_if(ports, [&](EndpointId id) { return !home(id).valid(); });
  std::ranges::sort(
      ports, {}, [&](EndpointId id) { return std::pair(trim(fabric.node(fabric.endpoint(id).node).description), id); });
  const auto hosts = named_hosts(fabric, ports, warnings);
  if (hosts.empty()) throw InputError("no switch has a host with a name", "name the hosts with --node-name-map");
  IdVector<SwitchId, Votes<SwitchId>> first_switches(fabric.switches().size());
  for (const auto& [name, own] : hosts) {
    for (const EndpointId id : own) first_switches[home(id)].add(home(own.front()));
  }
  IdVector<SwitchId, Names> names(fabric.switches().size());
  for (const auto& [name, own] : hosts) {
    const Votes<SwitchId>& neighbours = first_switches[home(own.front())];
    names[neighbours.agree(3, 4) ? neighbours.winner() : home(own.front())].push_back(name);
  }
  return names;
}

/// Hands out names that Slurm takes, each once.
class SwitchNames {
 public:
  /// Where the name is not the switch's own, a comment says which switch has it.
  std::string take(const Fabric& fabric, SwitchId id, SlurmWriter& out, std::string_view suffix = "") {
    const Node& node = fabric.node(id);
    std::string name = take(switch_name(node), suffix);
    const bool is_made_up =
        name != trim(switch_name(node)) || has_factory_name(node) || !chip_name(node).slot().empty();
    if (is_made_up || fabric.has_namesake(Fabric::node_of(id)))
      out.comment(fmt::format("{} is {}", name, to_string(node.guid)));
    return name;
  }

  std::string take(std::string_view wanted, std::string_view suffix = "") {
    std::string base(trim(wanted).substr(0, 48));
    std::ranges::replace_if(
        base,
        [](char c) {
          return !is_plain_name({&c, 1});
        },
        '_');
    if (base.empty()) base = "switch";
    base += suffix;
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
  SlurmTree(const Fabric& fabric, const topology::Places& places, IdVector<SwitchId, Names> hosts)
      : fabric_(fabric), places_(places), hosts_(std::move(hosts)), name_(fabric.switches().size()) {}

  void write(SlurmWriter& out) {
    std::vector<SwitchId> order = fabric_.switches().to_vector();
    std::ranges::stable_sort(order, {}, [&](SwitchId id) { return std::string_view(fabric_.node(id).description); });
    std::map<std::size_t, std::vector<SwitchId>> levels;
    for (const SwitchId id : order) levels[places_.of[id].level.value_or(0)].push_back(id);
    for (const auto& [level, switches] : levels) add_level(switches, out);
    // Slurm runs a job only on nodes that have a switch in common.
    std::map<std::size_t, std::set<std::string>> tops;
    for (const SwitchId id : order) {
      if (!name_[id].empty() && !has_parent_.contains(name_[id])) tops[fabric_.islands().of[id]].insert(name_[id]);
    }
    for (const auto& [island, names] : tops) {
      if (names.size() > 1) write_parent(names_.take("fabric"), names, out);
    }
  }

 private:
  /// Switches that share a child are one to Slurm, so that a missing cable changes nothing. That merges the
  /// planes of cores too, so these groups are not the pods of `places_`, though they are built on them.
  void add_level(const std::vector<SwitchId>& switches, SlurmWriter& out) {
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
      if (!group_name.contains(group)) {
        group_name[group] = names_.take(fabric_, id, out);
        write_parent(group_name[group], children[group], out);
      }
      name_[id] = group_name[group];
    }
  }

  /// A cable that skips a level or strays into another pod must not make one of two pods. But a switch with no other
  /// uplinks, as below a loosely cabled director, goes where most of them lead.
  [[nodiscard]] bool is_parent(SwitchId upper, SwitchId lower) const {
    const topology::Place& own = places_.of[lower];
    const auto fits = [&](SwitchId id) {
      const topology::Place& other = places_.of[id];
      return other.level == own.level.value_or(0) + 1 && (other.level != 1 || other.pod == own.pod);
    };
    if (fits(upper)) return true;
    Votes<std::pair<std::size_t, std::size_t>> uplinks;
    const auto place_of = [&](SwitchId id) { return std::pair(places_.of[id].level.value_or(0), places_.of[id].pod); };
    for (const PortId link : fabric_.ports(lower)) {
      const SwitchId peer = fabric_.peer_switch(link);
      if (!peer.valid() || places_.of[peer].level <= own.level) continue;
      if (fits(peer)) return false;
      uplinks.add(place_of(peer));
    }
    return uplinks.winner() == place_of(upper);
  }

  /// Writes the line for the switch's own hosts. To Slurm a switch has nodes or switches, so with both it is two.
  std::set<std::string> children_of(SwitchId id, SlurmWriter& out) {
    std::set<std::string> children;
    for (const PortId link : fabric_.ports(id)) {
      const SwitchId peer = fabric_.peer_switch(link);
      if (!peer.valid() || name_[peer].empty() || places_.of[peer].level >= places_.of[id].level) continue;
      if (is_parent(id, peer)) children.insert(name_[peer]);
    }
    if (hosts_[id].empty()) return children;
    name_[id] = names_.take(fabric_, id, out, children.empty() ? "" : "-hosts");
    out.leaf(name_[id], compress_host_list(hosts_[id]));
    if (!children.empty()) children.insert(name_[id]);
    return children;
  }

  void write_parent(std::string_view name, const std::set<std::string>& children, SlurmWriter& out) {
    has_parent_.insert(children.begin(), children.end());
    out.parent(name, compress_host_list({children.begin(), children.end()}));
  }

  const Fabric& fabric_;
  const topology::Places& places_;
  IdVector<SwitchId, Names> hosts_;
  IdVector<SwitchId, std::string> name_;  // empty for a switch with no host below it
  SwitchNames names_;
  std::set<std::string> has_parent_;
};

}  // namespace

std::string compress_host_list(const Names& names) {
  std::map<std::string, std::set<std::pair<std::size_t, std::size_t>>> numbers;  // by prefix: width and value
  std::set<std::string> parts;
  for (const std::string& name : names) {
    if (const auto [prefix, width, value] = split_number(name); width > 0) {
      numbers[std::string(prefix)].emplace(width, value);
    } else {
      parts.insert(name);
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

void write_slurm_tree(const Fabric& fabric, std::span<const EndpointId> ports, SlurmSyntax syntax, Warnings& warnings,
                      const TextSink& out) {
  const topology::Places places = topology::find_places(fabric);
  SlurmTree tree(fabric, places, hosts_by_switch(fabric, ports, warnings));
  SlurmWriter writer(syntax, out);
  writer.start("tree", "switches");
  tree.write(writer);
}

void write_slurm_blocks(const Fabric& fabric, std::span<const EndpointId> ports, SlurmSyntax syntax, Warnings& warnings,
                        const TextSink& out) {
  const IdVector<SwitchId, Names> hosts = hosts_by_switch(fabric, ports, warnings);
  const topology::Places places = topology::find_places(fabric);
  std::vector<SwitchId> order = fabric.switches().to_vector();
  std::erase_if(order, [&](SwitchId id) { return hosts[id].empty(); });
  std::ranges::sort(order, {}, [&](SwitchId id) { return std::string_view(hosts[id][0]); });
  // Slurm makes larger blocks of consecutive ones, so those of a pod stay together.
  std::map<std::size_t, std::size_t> rank_of_pod;
  for (const SwitchId id : order) rank_of_pod.try_emplace(places.of[id].pod, rank_of_pod.size());
  std::ranges::stable_sort(order, {}, [&](SwitchId id) { return rank_of_pod[places.of[id].pod]; });
  SwitchNames names;
  Votes<std::size_t> sizes;
  SlurmWriter writer(syntax, out);
  writer.start("block", "blocks");
  for (const SwitchId id : order) {
    writer.block(names.take(fabric, id, writer), compress_host_list(hosts[id]));
    sizes.add(hosts[id].size());
  }
  const std::size_t smallest = sizes.counts().begin()->first;
  // Slurm makes only the sizes that are listed, so with one size a larger job could land on any blocks.
  Names block_sizes;
  for (std::size_t blocks = 1; blocks <= order.size(); blocks *= 2)
    block_sizes.push_back(std::to_string(blocks * smallest));
  writer.block_sizes(block_sizes);
  if (2 * smallest >= sizes.winner()) return;
  warnings.add(
      fmt::format("BlockSizes is {} and up, from the size of the smallest block, though {} is usual; --hosts can leave "
                  "out service nodes",
                  smallest, sizes.winner()));
}

void write_host_file(const Fabric& fabric, std::span<const EndpointId> order, Warnings& warnings, const TextSink& out) {
  for (const auto& [name, ports] : named_hosts(fabric, order, warnings)) out(name + "\n");
}

}  // namespace ibweave::formats
