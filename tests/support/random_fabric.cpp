#include "testing/random_fabric.h"

#include <array>
#include <ostream>

#include <fmt/core.h>
#include <rapidcheck.h>

#include "fabric/builder.h"
#include "fabric/switch_graph.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "testing/oddities.h"

namespace ibweave::test {
namespace {

std::size_t between(Random& random, std::size_t least, std::size_t most) {
  return least + random.below(most - least + 1);
}

bool one_in(Random& random, std::size_t odds) { return random.below(odds) == 0; }

generate::TreeShape random_tree_shape(Random& random) {
  const std::size_t levels = one_in(random, 16) ? 1 : between(random, 2, 4);
  const std::size_t widest = 6 - levels;
  generate::TreeShape shape{.down = {between(random, 1, 4)}};
  for (std::size_t level = 1; level < levels; ++level) {
    shape.down.push_back(between(random, 2, levels == 2 ? 8 : widest));
    shape.up.push_back(one_in(random, 6) ? 1 : between(random, 2, widest));
    shape.parallel.push_back(one_in(random, 4) ? 2 : 1);
  }
  return shape;
}

std::vector<std::size_t> random_sizes(Random& random) {
  constexpr std::array<std::size_t, 3> kLongestAxis = {9, 6, 3};
  std::vector<std::size_t> sizes(between(random, 1, 3));
  for (std::size_t& size : sizes) size = between(random, 2, kLongestAxis[sizes.size() - 1]);
  return sizes;
}

void add_oddity(generate::Blueprint& plan, Random& random, bool routers) {
  const auto any = [&](Role role) {
    const std::vector<DraftId> ids = plan.all(role);
    return ids[random.below(ids.size())];
  };
  const DraftId here = any(Role::kSwitch);
  const generate::Blueprint::Cable cable = plan.cables()[random.below(plan.cables().size())];
  switch (random.below(routers ? 6 : 5)) {
    case 0: plan.add_host(here, "store"); break;
    case 1: plan.connect(here, any(Role::kSwitch)); break;
    case 2: plan.connect(here, here); break;
    case 3: plan.connect(here, any(Role::kHost)); break;
    case 4: set_link(plan, cable.near.node, cable.far.node, {.width = 1, .speed = Speed::kEdr}); break;
    default: add_router(plan, here);
  }
}

generate::Failures draw_failures(const generate::Blueprint& plan, Random& random) {
  const std::size_t switches = plan.all(Role::kSwitch).size();
  return {.cable_percent = static_cast<double>(random.below(one_in(random, 4) ? 60 : 15)),
          .switches = one_in(random, 3) ? random.below(switches / 4 + 1) : 0};
}

Fabric draw_fabric(std::uint64_t seed, const FabricVariety& variety) {
  Random random(seed);
  generate::Blueprint plan = random_blueprint(random);
  generate::GenerateOptions options{.seed = random.next(), .shuffle_ports = one_in(random, 2)};
  if (one_in(random, 3)) options.lmc = random.below(variety.max_lmc + 1);
  if (variety.oddities && one_in(random, 2)) {
    options.aggregation_nodes = one_in(random, 5);
    for (std::size_t count = between(random, 1, 4); count > 0; --count) add_oddity(plan, random, variety.routers);
  }
  if (variety.failures && !one_in(random, 3)) options.failures = draw_failures(plan, random);
  for (;;) {
    Fabric fabric = generate::generate(plan, options);
    if (variety.islands || fabric.islands().switches.size() == 1) return fabric;
    options.failures = {.cable_percent = options.failures.cable_percent / 2, .switches = options.failures.switches / 2};
  }
}

/// A fabric as RapidCheck holds it.
struct DrawnFabric {
  Fabric fabric;
};

/// Cable by cable, from the end with the lower id: switches come first.
std::ostream& operator<<(std::ostream& stream, const DrawnFabric& drawn) {
  const Fabric& fabric = drawn.fabric;
  const auto end_text = [&](PortId id) {
    return fmt::format("{} port {}", fabric.node(fabric.port(id).node).description, fabric.port(id).number.index());
  };
  stream << fmt::format("{}, {}, LMC {}", counted(fabric.switches().size(), "switch"),
                        counted(fabric.hosts().size(), "host"), fabric.max_lmc());
  for (const PortId id : fabric.cables())
    stream << fmt::format("\n  {} -- {} ({})", end_text(id), end_text(fabric.port(id).peer),
                          to_string(fabric.port(id).link));
  stream << "\n  LIDs:";
  for (const EndpointId id : fabric.endpoints())
    stream << fmt::format(" {} = {};", fabric.endpoint(id).lid.index(),
                          fabric.node(fabric.endpoint(id).node).description);
  return stream;
}

/// A step towards a smaller fabric. What stays keeps its GUIDs, LIDs and ports.
struct ShrinkStep {
  Equipment removed;
  std::vector<PortId> joined;  ///< two ports that have lost their switch, and get a cable between them
  bool drops_lmc = false;
};

/// Halves of `items`, then quarters, and so on down to each alone.
template <class T>
void add_removals(const std::vector<T>& items, std::vector<T> Equipment::*kind, std::vector<ShrinkStep>& steps) {
  for (std::size_t size = (items.size() + 1) / 2; size > 0; size /= 2) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i % size == 0) steps.emplace_back();
      (steps.back().removed.*kind).push_back(items[i]);
    }
  }
}

std::vector<ShrinkStep> shrink_steps(const Fabric& fabric) {
  std::vector<ShrinkStep> steps;
  if (fabric.max_lmc() > 0) steps.push_back({.drops_lmc = true});
  add_removals(IdRange<NodeId>(0, fabric.switches().size()).to_vector(), &Equipment::nodes, steps);
  add_removals(fabric.cables(), &Equipment::cables, steps);  // a host goes with its last cable
  for (const SwitchId id : fabric.switches()) {              // shortens a ring without opening it
    std::vector<PortId> peers;
    for (const PortId port : fabric.ports(id)) {
      if (fabric.peer_switch(port).valid() && fabric.peer_switch(port) != id) peers.push_back(fabric.port(port).peer);
    }
    if (peers.size() == 2) steps.push_back({{.nodes = {Fabric::node_of(id)}}, peers});
  }
  return steps;
}

/// Nothing if the result is one that `random_fabric` would never give.
rc::Maybe<DrawnFabric> shrunk(const Fabric& fabric, const ShrinkStep& step, const FabricVariety& variety) {
  FabricBuilder builder = to_builder(fabric, step.removed);
  const auto draft_of = [&](PortId id) {
    const auto node = std::ranges::find(builder.nodes, fabric.node(fabric.port(id).node).guid,
                                        [](const auto& draft) { return draft.node.guid; });
    return DraftPort{DraftId(static_cast<std::size_t>(node - builder.nodes.begin())), fabric.port(id).number};
  };
  if (!step.joined.empty())
    builder.connect(draft_of(step.joined[0]), draft_of(step.joined[1]), fabric.port(step.joined[0]).link);
  for (FabricBuilder::DraftAddress& given : builder.addresses) {
    if (step.drops_lmc) given.address.lmc = 0;
  }
  if (builder.cables.empty()) return rc::Nothing;
  Warnings ignored;
  Fabric smaller = builder.build(ignored);
  if (smaller.hosts().empty() || (!variety.islands && smaller.islands().switches.size() != 1)) return rc::Nothing;
  return DrawnFabric{std::move(smaller)};
}

/// RapidCheck has no public way to ask this.
bool is_inside_property() {
  namespace gen = rc::gen::detail;
  return rc::detail::ImplicitParam<gen::param::CurrentHandler>::value() != gen::param::CurrentHandler::defaultValue();
}

}  // namespace

generate::Blueprint random_blueprint(Random& random) {
  // Drawn here, since the order in which arguments are evaluated differs between compilers.
  const std::size_t hosts = between(random, 1, 3);
  const std::size_t small = between(random, 2, 4);
  const std::size_t large = between(random, 3, 10);
  const std::uint64_t seed = random.next();
  switch (random.below(15)) {
    case 0: return generate::rail_tree({.down = {hosts, 2 * small}, .up = {small}}, small);
    case 1: return generate::ragged_tree(large, small, 2 * hosts, seed);
    case 2: return generate::mesh(random_sizes(random), hosts);
    case 3:
    case 4: return generate::torus(random_sizes(random), hosts);
    case 5: return generate::hypercube(small, hosts);
    case 6: return generate::hyperx(random_sizes(random), hosts);
    case 7: return generate::dragonfly({.switches = small, .hosts = hosts, .global_links = 1 + seed % 2});
    case 8: return generate::dragonfly_plus({.groups = small, .leaves = 2 + seed % 2, .spines = 2, .hosts = hosts});
    case 9: return seed % 4 == 0 ? generate::slim_fly(5, 1) : generate::slim_fly(3, hosts);
    case 10: return generate::random_graph(2 * large, small + seed % 2, hosts, seed);
    case 11:
      return generate::director_tree({.leaves = small,
                                      .hosts = hosts,
                                      .directors = 1 + seed % 2,
                                      .radix = 6,
                                      .levels = 3 + seed / 2 % 2,
                                      .empty_cards = seed / 4 % 2,
                                      .storage = hosts - 1,
                                      .side_switches = hosts == 1 ? 1U : 0U,
                                      .is_loose = large % 2 == 0},
                                     seed);
    default: return generate::fat_tree(random_tree_shape(random));
  }
}

Fabric random_fabric(std::uint64_t seed, const FabricVariety& variety) {
  DrawnFabric drawn{draw_fabric(seed, variety)};
  if (!variety.failures || !is_inside_property()) return std::move(drawn.fabric);
  const auto shrinks = [variety](const DrawnFabric& larger) {
    return rc::seq::mapMaybe(
        rc::seq::fromContainer(shrink_steps(larger.fabric)),
        [larger, variety](const ShrinkStep& step) { return shrunk(larger.fabric, step, variety); });
  };
  return (*rc::gen::shrink(rc::gen::just(std::move(drawn)), shrinks).as("Fabric")).fabric;
}

}  // namespace ibweave::test
