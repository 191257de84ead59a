#include "testing/random_fabric.h"

#include <array>

#include "fabric/switch_graph.h"
#include "generate/families.h"
#include "generate/generate.h"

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
    case 4: plan.set_link(cable.near.node, cable.far.node, {.width = 1, .speed = Speed::kEdr}); break;
    default: plan.add_router(here);
  }
}

generate::Failures draw_failures(const generate::Blueprint& plan, Random& random) {
  const std::size_t switches = plan.all(Role::kSwitch).size();
  return {.cable_percent = static_cast<double>(random.below(one_in(random, 4) ? 60 : 15)),
          .switches = one_in(random, 3) ? random.below(switches / 4 + 1) : 0};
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
    if (variety.islands || find_islands(fabric).size() == 1) return fabric;
    options.failures = {.cable_percent = options.failures.cable_percent / 2, .switches = options.failures.switches / 2};
  }
}

}  // namespace ibweave::test
