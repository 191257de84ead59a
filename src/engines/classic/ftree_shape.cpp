#include "engines/classic/ftree_shape.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "engines/classic/orders.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

/// What is wrong, if anything.
using Breach = std::optional<std::string>;
using Groups = std::vector<PortGroup> FtreeSwitch::*;

/// OpenSM keeps a digit in a byte, whose top value means none.
constexpr std::uint32_t kDigitValues = 255;

bool is_ca(const Fabric& fabric, EndpointId id) { return fabric.node(fabric.endpoint(id).node).kind == NodeKind::kCa; }

Breach check_basics(const Fabric& fabric) {
  std::set<NodeId> cas;
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (endpoint.lmc > 0) return fmt::format("{} has LMC {}, but only 0 is allowed", name_of(fabric, id), endpoint.lmc);
    if (!is_ca(fabric, id)) continue;
    if (!endpoint.home.valid()) return fmt::format("{} is cabled to no switch", name_of(fabric, id));
    cas.insert(endpoint.node);
  }
  if (cas.size() < 2) return fmt::format("the fabric has {}, but a tree needs two or more", counted(cas.size(), "CA"));
  const std::vector<std::vector<SwitchId>>& islands = fabric.islands().switches;
  if (islands.size() == 1) return {};
  return fmt::format("no cables join {} to {}, but a tree must be in one piece", name_of(fabric, islands[1][0]),
                     name_of(fabric, islands[0][0]));
}

class ShapeFinder {
 public:
  ShapeFinder(const SwitchGraph& graph, const ClassicOptions& options)
      : graph_(graph), fabric_(graph.fabric()), options_(options), order_(switches_in_opensm_order(fabric_)) {
    shape_.switches.assign(order_.size(), {});
  }

  std::variant<FtreeShape, Refusal> find() && {
    if (const Breach breach = check_basics(fabric_)) return Refusal{*breach};
    classify_ca_ports();
    rank();
    group_cables();
    Breach breach = check_leaves();
    if (!breach) {
      index();
      list_leaves();
      if (options_.roots.empty()) breach = check_regularity();
    }
    if (options_.explain) explain();
    if (breach) return Refusal{*breach};
    return std::move(shape_);
  }

 private:
  [[nodiscard]] std::string name(SwitchId id) const { return name_of(fabric_, id); }
  [[nodiscard]] bool is_leaf(SwitchId id) const { return !shape_.switches[id].compute_ports.empty(); }
  [[nodiscard]] bool has_tuple(SwitchId id) const { return !shape_.switches[id].tuple.empty(); }

  void classify_ca_ports() {
    IdVector<EndpointId, bool> computes(fabric_.endpoints().size(), options_.compute_ports.empty());
    for (const EndpointId id : options_.io_ports) computes[id] = false;
    for (const EndpointId id : options_.compute_ports) computes[id] = true;
    for (const SwitchId home : order_) {
      for (const EndpointId id : attached_ports(fabric_, home)) {
        if (!is_ca(fabric_, id)) continue;
        ++shape_.switches[home].ca_ports;
        (computes[id] ? shape_.switches[home].compute_ports : shape_.other_ports).push_back(id);
      }
    }
    std::ranges::sort(shape_.other_ports, {}, [&](EndpointId id) {
      return std::pair(opensm_sort_key(fabric_.node(fabric_.endpoint(id).node).guid), fabric_.endpoint(id).port);
    });
  }

  void rank() {
    std::vector<SwitchId> roots = options_.roots;
    if (roots.empty()) {
      std::vector<SwitchId> with_cas = order_;
      std::erase_if(with_cas, [&](SwitchId id) { return shape_.switches[id].ca_ports == 0; });
      const Ranks heights = rank_from(graph_, with_cas);
      const std::uint32_t top = std::ranges::max(heights);
      std::ranges::copy_if(order_, std::back_inserter(roots), [&](SwitchId id) { return heights[id] == top; });
    }
    shape_.ranks = rank_from(graph_, roots);
    lowest_rank_ = std::ranges::max(shape_.ranks);
  }

  void group_cables() {
    for (const SwitchId id : order_) {
      FtreeSwitch& self = shape_.switches[id];
      for (const Channel c : graph_.out(graph_.vertex_of(id))) {
        const SwitchId far = graph_.switch_of(graph_.to(c));
        std::vector<PortGroup>& level = shape_.ranks[far] < shape_.ranks[id] ? self.up : self.down;
        std::vector<PortGroup>& groups = shape_.ranks[far] == shape_.ranks[id] ? self.sideways : level;
        const auto found = std::ranges::find(groups, far, &PortGroup::far);
        (found == groups.end() ? groups.emplace_back(PortGroup{far}) : *found).cables.push_back(c);
      }
    }
  }

  Breach check_leaves() {
    std::vector<SwitchId> leaves = order_;
    std::erase_if(leaves, [&](SwitchId id) { return !is_leaf(id); });
    if (leaves.empty()) return "no CA port is a compute port";
    const SwitchId first = first_leaf_ = leaves[0];
    const std::uint32_t rank = shape_.leaf_rank = shape_.ranks[first];
    for (const SwitchId id : leaves) {
      if (shape_.ranks[id] == rank) continue;
      return fmt::format(
          "{} has compute ports at rank {} and {} at rank {}, but all must be at one rank; -u or -G can "
          "say which ports are not compute ports",
          name(first), rank, name(id), shape_.ranks[id]);
    }
    if (leaves.size() < 2) return fmt::format("only {} has compute ports, but a tree needs two leaves", name(first));
    if (rank == 0) {
      return fmt::format("{} is a root and has compute ports{}, but a tree needs two levels or more", name(first),
                         fabric_.count(Role::kAggregationNode) > 0 ? " (without -u, aggregation nodes count)" : "");
    }
    if (rank < kMaxFtreeLevels) return {};
    return fmt::format("the leaf {} is on level {}, but a tree has at most {}", name(first), rank + 1, kMaxFtreeLevels);
  }

  /// No tuples go to switches below the leaves, nor to a part of the tree that hangs on by those or by sideways cables.
  void index() {
    assign_tuple(first_leaf_, Tuple(shape_.leaf_rank + 1), 1);
    std::vector<SwitchId> queue = {first_leaf_};
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const SwitchId finder = queue[head];
      if (!has_tuple(finder)) continue;
      if (shape_.ranks[finder] < shape_.leaf_rank) index_neighbours(finder, &FtreeSwitch::down, queue);
      index_neighbours(finder, &FtreeSwitch::up, queue);
    }
    TuplePlace place = 0;
    for (const auto& [tuple, id] : by_tuple_) shape_.switches[id].place = place++;
  }

  void index_neighbours(SwitchId finder, Groups side, std::vector<SwitchId>& queue) {
    std::vector<PortGroup>& groups = shape_.switches[finder].*side;
    for (const PortGroup& group : groups) {
      if (has_tuple(group.far)) continue;
      assign_tuple(group.far, shape_.switches[finder].tuple, std::max(shape_.ranks[finder], shape_.ranks[group.far]));
      queue.push_back(group.far);
    }
    std::ranges::stable_sort(groups, {}, [&](const PortGroup& group) {
      return std::pair<bool, const Tuple&>(!has_tuple(group.far), shape_.switches[group.far].tuple);
    });
  }

  /// Takes `tuple` with the switch's rank, and with the lowest value at `digit` that makes it unique. If all values are
  /// taken, the switch is left to a later finder.
  void assign_tuple(SwitchId id, Tuple tuple, std::size_t digit) {
    tuple[0] = shape_.ranks[id];
    for (tuple[digit] = 0; tuple[digit] < kDigitValues; ++tuple[digit]) {
      if (!by_tuple_.emplace(tuple, id).second) continue;
      shape_.switches[id].tuple = std::move(tuple);
      return;
    }
  }

  void list_leaves() {
    std::vector<SwitchId>& leaves = shape_.leaves;
    std::ranges::copy_if(order_, std::back_inserter(leaves),
                         [&](SwitchId id) { return shape_.ranks[id] == shape_.leaf_rank; });
    std::ranges::stable_sort(leaves, {}, [&](SwitchId id) { return shape_.switches[id].place; });
    leaves.erase(leaves.begin(), std::ranges::find_if(leaves, [&](SwitchId id) { return is_leaf(id); }));
    while (!is_leaf(leaves.back())) leaves.pop_back();
  }

  /// OpenSM compares each switch with the first of its rank, and that one with nothing.
  [[nodiscard]] Breach check_regularity() const {
    constexpr std::string_view kCure = "; with -a it accepts an irregular tree";
    std::vector<SwitchId> models(lowest_rank_ + 1);
    for (const SwitchId id : order_) {
      const std::uint32_t rank = shape_.ranks[id];
      if (rank > shape_.leaf_rank) {
        return fmt::format("{} lies below the leaves, which must be the lowest level{}", name(id), kCure);
      }
      if (!models[rank].valid()) {
        models[rank] = id;
        continue;
      }
      Breach breach = compare(id, models[rank], &FtreeSwitch::up);
      if (!breach && rank < shape_.leaf_rank) breach = compare(id, models[rank], &FtreeSwitch::down);
      if (breach) return fmt::format("{}, and the switches of rank {} must agree{}", *breach, rank, kCure);
    }
    return {};
  }

  /// The numbers of cables to each neighbour. Each CA port counts as a neighbour below.
  [[nodiscard]] std::vector<std::size_t> group_sizes(SwitchId id, Groups groups) const {
    std::vector<std::size_t> sizes;
    for (const PortGroup& group : shape_.switches[id].*groups) sizes.push_back(group.cables.size());
    if (groups == &FtreeSwitch::down) sizes.insert(sizes.end(), shape_.switches[id].ca_ports, 1);
    return sizes;
  }

  [[nodiscard]] Breach compare(SwitchId id, SwitchId model, Groups groups) const {
    const std::string_view side = groups == &FtreeSwitch::up ? "above" : "below";
    const std::vector<std::size_t> sizes = group_sizes(id, groups);
    const std::vector<std::size_t> wanted = group_sizes(model, groups);
    if (sizes.size() != wanted.size()) {
      return fmt::format("{} has {} {} it, but {} has {}", name(id), counted(sizes.size(), "neighbour"), side,
                         name(model), wanted.size());
    }
    // Of the groups below, OpenSM checks only the first.
    const auto end = groups == &FtreeSwitch::up || sizes.empty() ? sizes.end() : sizes.begin() + 1;
    const auto odd = std::find_if(sizes.begin(), end, [&](std::size_t size) { return size != wanted[0]; });
    if (odd == end) return {};
    return fmt::format("{} has {} to a neighbour {} it, but {} has {}", name(id), counted(*odd, "cable"), side,
                       name(model), wanted[0]);
  }

  void explain() const {
    std::vector<SwitchId> order = order_;
    std::ranges::stable_sort(order, {},
                             [&](SwitchId id) { return std::pair(shape_.ranks[id], shape_.switches[id].place); });
    for (const SwitchId id : order) {
      const FtreeSwitch& self = shape_.switches[id];
      std::vector<std::string> digits;
      for (const std::uint32_t digit : self.tuple) digits.push_back(std::to_string(digit));
      options_.explain(describe_rank(
          fabric_, id, shape_.ranks[id],
          fmt::format("tuple {:10}  up {:<3} down {:<3} compute {:<3} ", digits.empty() ? "-" : join(digits, "."),
                      self.up.size(), self.down.size(), self.compute_ports.size())));
    }
  }

  const SwitchGraph& graph_;
  const Fabric& fabric_;
  const ClassicOptions& options_;
  std::vector<SwitchId> order_;
  FtreeShape shape_;
  std::uint32_t lowest_rank_ = 0;
  SwitchId first_leaf_;
  std::map<Tuple, SwitchId> by_tuple_;
};

}  // namespace

std::variant<FtreeShape, Refusal> find_ftree_shape(const SwitchGraph& graph, const ClassicOptions& options) {
  return ShapeFinder(graph, options).find();
}

}  // namespace ibweave::engines
