#include "generate/generate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "support/random.h"
#include "support/text.h"

namespace ibweave::generate {
namespace {

/// Each choice draws its own numbers, so that one option never changes what another decides.
enum class Choice : std::uint8_t { kGuids = 1, kLids, kPorts, kFailedSwitches, kFailedCables };

Random random_for(Choice choice, const GenerateOptions& options) {
  return Random(Random(options.seed).next() + static_cast<std::uint64_t>(choice));
}

std::vector<std::size_t> numbers_from_one(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

std::size_t switch_port_count(const Blueprint& plan) {
  std::size_t count = 1;
  for (const DraftId id : plan.all(Role::kSwitch)) count = std::max(count, plan.parts()[id].highest_port);
  return count;
}

void add_aggregation_nodes(Blueprint& plan) {
  const std::size_t port = switch_port_count(plan) + 1;
  for (const DraftId id : plan.all(Role::kSwitch)) {
    plan.connect_ports(id, port, plan.add(Role::kAggregationNode, std::string(kAggregationNodeName)), 1);
  }
}

NodeKind node_kind_for(Role role) {
  if (role == Role::kSwitch) return NodeKind::kSwitch;
  return role == Role::kRouter ? NodeKind::kRouter : NodeKind::kCa;
}

void add_nodes(FabricBuilder& builder, const Blueprint& plan, const GenerateOptions& options) {
  constexpr std::uint64_t kGuidPrefix = 0x0002c90300000000;
  Random random = random_for(Choice::kGuids, options);
  std::vector<std::size_t> serials = numbers_from_one(plan.parts().size());
  if (options.shuffle_addresses) random.shuffle(serials);
  const std::size_t radix = switch_port_count(plan);
  for (const DraftId id : plan.parts().ids()) {
    const Blueprint::Part& part = plan.parts()[id];
    const bool is_switch = part.role == Role::kSwitch;
    const std::uint64_t batch = options.shuffle_addresses ? random.below(256) : 0;
    const Guid guid{kGuidPrefix | batch << 24 | serials[id.index()] << 8};  // the last byte is for port GUIDs
    builder.add_node(
        {.kind = node_kind_for(part.role),
         .guid = guid,
         .system_guid = part.chassis.valid() && part.chassis != id ? builder.nodes[part.chassis].node.guid : guid,
         .port_count = is_switch ? radix : std::max<std::size_t>(part.highest_port, 1),
         .description = part.description,
         .vendor_id = 0x2c9,
         .device_id = is_switch ? 0xcf08U : (part.role == Role::kAggregationNode ? kAggregationNodeDevice : 0x1017U),
         .enhanced_port0 = is_switch});
  }
}

bool is_switch(const FabricBuilder& builder, DraftId id) { return builder.nodes[id].node.kind == NodeKind::kSwitch; }

void shuffle_switch_ports(FabricBuilder& builder, const GenerateOptions& options) {
  Random random = random_for(Choice::kPorts, options);
  IdVector<DraftId, std::vector<std::size_t>> numbers;
  for (const DraftId id : builder.nodes.ids()) {
    numbers.add(numbers_from_one(builder.nodes[id].node.port_count));
    if (is_switch(builder, id)) random.shuffle(numbers[id]);
  }
  for (FabricBuilder::DraftCable& cable : builder.cables) {
    for (DraftPort* end : {&cable.near, &cable.far}) {
      end->number = PortNumber(numbers[end->node][end->number.index() - 1]);
    }
  }
}

/// Switches get the first LIDs, and the others aligned ranges after them; then owners of equal ranges swap at random.
void add_addresses(FabricBuilder& builder, const GenerateOptions& options) {
  if (options.lmc > kMaxLmc) throw InputError(fmt::format("LMC {} is out of range", options.lmc), "give 0 to 7");
  std::vector<DraftPort> singles;
  std::vector<DraftPort> ranges;
  for (const DraftId id : builder.nodes.ids()) {
    if (is_switch(builder, id)) singles.push_back({id, kManagementPort});
  }
  for (const FabricBuilder::DraftCable& cable : builder.cables) {
    for (const DraftPort end : {cable.near, cable.far}) {
      if (!is_switch(builder, end.node)) (options.lmc == 0 ? singles : ranges).push_back(end);
    }
  }
  const std::size_t first_range = (singles.size() >> options.lmc) + 1;
  const std::size_t needed = ((first_range + ranges.size()) << options.lmc) - 1;
  if (needed > kMaxUnicastLid) {
    throw InputError(fmt::format("this fabric needs {} LIDs, but a subnet has 49,151", with_commas(needed)),
                     "choose smaller sizes or a lower LMC");
  }
  if (options.shuffle_addresses) {
    Random random = random_for(Choice::kLids, options);
    random.shuffle(singles);
    random.shuffle(ranges);
  }
  const auto give = [&](DraftPort port, std::size_t lid, std::size_t lmc) {
    builder.set_address(port, {.lid = options.without_lids ? 0 : lid, .lmc = lmc});
  };
  for (std::size_t i = 0; i < singles.size(); ++i) give(singles[i], i + 1, 0);
  for (std::size_t i = 0; i < ranges.size(); ++i) give(ranges[i], (first_range + i) << options.lmc, options.lmc);
}

std::vector<NodeId> choose_failed_switches(const Fabric& fabric, const GenerateOptions& options) {
  const std::size_t count = options.failures.switches;
  if (count > 0 && count >= fabric.switches().size()) {
    throw InputError(
        fmt::format("{} cannot fail in a fabric of {}", counted(count, "switch"), fabric.switches().size()),
        "leave at least one");
  }
  IdVector<NodeId, bool> has_hosts(fabric.switches().size());
  for (const EndpointId host : fabric.hosts()) {
    if (const SwitchId home = fabric.endpoint(host).home; home.valid()) has_hosts[Fabric::node_of(home)] = true;
  }
  std::vector<NodeId> order = has_hosts.ids().to_vector();
  random_for(Choice::kFailedSwitches, options).shuffle(order);
  std::stable_partition(order.begin(), order.end(), [&](NodeId id) { return !has_hosts[id]; });
  order.resize(count);
  return order;
}

std::vector<PortId> choose_failed_cables(const Fabric& fabric, const std::vector<NodeId>& failed_switches,
                                         const GenerateOptions& options) {
  const Failures& failures = options.failures;
  if (!(failures.cable_percent >= 0 && failures.cable_percent <= 100)) {
    throw InputError(fmt::format("{}% of the cables cannot fail", failures.cable_percent), "give 0 to 100");
  }
  std::vector<PortId> order = fabric.cables();
  std::erase_if(order, [&](PortId id) { return !fabric.peer_switch(id).valid(); });
  const auto share =
      static_cast<std::size_t>(std::lround(failures.cable_percent / 100 * static_cast<double>(order.size())));
  random_for(Choice::kFailedCables, options).shuffle(order);

  IdVector<NodeId, bool> failed(fabric.nodes().size());
  for (const NodeId id : failed_switches) failed[id] = true;
  std::erase_if(order, [&](PortId id) {
    return failed[fabric.port(id).node] || failed[Fabric::node_of(fabric.peer_switch(id))];
  });
  if (failures.cables > order.size()) {
    throw InputError(fmt::format("{} cannot fail, for there are only {} between working switches",
                                 counted(failures.cables, "cable"), with_commas(order.size())),
                     "let fewer fail");
  }
  order.resize(std::min(failures.cables + share, order.size()));
  return order;
}

}  // namespace

Fabric generate(Blueprint plan, const GenerateOptions& options) {
  if (options.aggregation_nodes) add_aggregation_nodes(plan);
  FabricBuilder builder;
  add_nodes(builder, plan, options);
  for (const auto& [near, far, link] : plan.cables()) builder.connect(near, far, link.value_or(options.link));
  if (options.shuffle_ports) shuffle_switch_ports(builder, options);
  add_addresses(builder, options);
  Warnings none;
  Fabric whole = builder.build(none);

  Equipment failed{.nodes = choose_failed_switches(whole, options)};
  failed.cables = choose_failed_cables(whole, failed.nodes, options);
  if (failed.nodes.empty() && failed.cables.empty()) return whole;
  FabricBuilder rest = to_builder(whole, failed);
  forget_assigned_lids(whole, rest);
  return rest.build(none);
}

}  // namespace ibweave::generate
