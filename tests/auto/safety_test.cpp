// What auto promises for every fabric, judged by the naive walker.
#include <algorithm>
#include <array>
#include <numeric>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "engines/auto/auto_engine.h"
#include "fabric/switch_graph.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/parallel.h"
#include "testing/broadcast.h"
#include "testing/fabric_text.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

engines::AutoOptions random_options(const Fabric& fabric, std::uint64_t seed) {
  Random random(seed);
  engines::AutoOptions options{.lanes = std::array<std::size_t, 6>{1, 1, 2, 3, 8, 15}.at(random.below(6)),
                               .effort = random.below(2) == 0 ? engines::Effort::kFast : engines::Effort::kNormal};
  const auto some_hosts = [&](std::size_t one_in) {
    std::vector<EndpointId> hosts;
    std::ranges::copy_if(fabric.hosts(), std::back_inserter(hosts), [&](auto) { return random.below(one_in) == 0; });
    return hosts;
  };
  if (random.below(4) == 0) options.io_hosts = some_hosts(6);
  if (random.below(6) == 0) options.compute_hosts = some_hosts(2);
  if (random.below(4) == 0) options.jobs = {some_hosts(3), some_hosts(3)};
  const bool with_roots = random.below(6) == 0;
  const bool draining = random.below(4) == 0;
  for (const SwitchId id : fabric.switches()) {
    if (with_roots && random.below(4) == 0) options.roots.push_back(id);
    if (draining && random.below(8) == 0) options.avoid.nodes.push_back(Fabric::node_of(id));
  }
  for (const PortId cable : fabric.cables()) {
    if (draining && random.below(12) == 0) options.avoid.cables.push_back(cable);
  }
  return options;
}

bool has_one_sl_per_pair(const Fabric& fabric, const PathSls& sls) {
  for (const EndpointId a : fabric.endpoints()) {
    for (const EndpointId b : fabric.endpoints()) {
      const Sl back = sls.sl(fabric.endpoint(b).node, fabric.endpoint(a).lid);
      for (const Lid lid : fabric.endpoint(b).lids()) {
        if (sls.sl(fabric.endpoint(a).node, lid) != back) return false;
      }
    }
  }
  return true;
}

RC_GTEST_PROP(Auto, RoutesEveryLidOfAnyFabricSafelyWithinTheBudget, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed);
  const engines::AutoOptions options = random_options(fabric, seed);
  const Routing routing = engines::route_auto(fabric, options).routing;
  const NaiveResult walked = walk_every_pair(fabric, with_broadcast(fabric, routing));
  RC_ASSERT(walked.unreachable + walked.unproven == 0U);
  RC_ASSERT(!walked.credit_loop);
  RC_ASSERT(walked.lanes <= options.lanes);
  RC_ASSERT(has_one_sl_per_pair(fabric, routing.path_sls));
  RC_ASSERT(routing.escape_tree.size() == fabric.switches().size() - fabric.islands().switches.size());

  std::vector<EndpointId> ordered = routing.host_order;
  std::erase(ordered, EndpointId());
  std::ranges::sort(ordered);
  RC_ASSERT(std::ranges::equal(ordered, fabric.hosts()));
}

/// The blocks of ibnetdiscover text, which blank lines part, in another order.
std::string shuffle_records(const std::string& text, std::uint64_t seed) {
  std::vector<std::string> records;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find("\n\n", start), text.size());
    records.push_back(text.substr(start, end - start) + "\n\n");
    start = end + 2;
  }
  Random(seed).shuffle(records);
  return std::accumulate(records.begin(), records.end(), std::string());
}

RC_GTEST_PROP(Auto, DependsOnNeitherThreadsNorTheOrderOfRecords, (std::uint64_t seed)) {
  const std::string text = topology_text(random_fabric(seed));
  const auto route = [&](const std::string& topology, std::size_t threads) {
    const Fabric fabric = fabric_of(topology);
    std::optional<Routing> routing;
    run_with_threads(threads, [&] { routing = engines::route_auto(fabric, random_options(fabric, seed)).routing; });
    return routing;
  };
  const bool same = route(text, 1) == route(shuffle_records(text, seed), 2);
  RC_ASSERT(same);
}

TEST(Auto, GivesTheSameOnAnyThreadsWhereBatchesAreLarge) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(12, 3)), generate::random_graph(100, 5, 2, 1)}) {
    const Fabric fabric = generate::generate(plan, {.lmc = 1, .failures = {.cables = 12}});
    std::vector<Routing> routings;
    for (const std::size_t threads : {1U, 2U, 5U}) {
      run_with_threads(threads, [&] {
        routings.push_back(engines::route_auto(fabric, {.lanes = 2, .effort = engines::Effort::kFast}).routing);
      });
    }
    EXPECT_TRUE(routings[0] == routings[1] && routings[0] == routings[2]);
  }
}

TEST(Auto, RoutesASingleSwitch) {
  generate::Blueprint plan;
  plan.add_hosts(plan.add_switch("only"), 3);
  const Fabric fabric = generate::generate(plan, {.lmc = 1});
  const engines::Solution solution = engines::route_auto(fabric, {});
  EXPECT_TRUE(walk_every_pair(fabric, solution.routing).safe());
  EXPECT_THAT(texts_of(solution.notes), Contains(HasSubstr("a single switch")));
}

TEST(Auto, RoutesTwoHostsBackToBack) {
  generate::Blueprint plan;
  const DraftId first = plan.add(Role::kHost, "a");
  plan.connect(first, plan.add(Role::kHost, "b"));
  const Fabric fabric = generate::generate(plan);
  const engines::Solution solution = engines::route_auto(fabric, {});
  EXPECT_TRUE(walk_every_pair(fabric, solution.routing).safe());
  EXPECT_THAT(solution.routing.host_order, UnorderedElementsAreArray(fabric.hosts()));
}

TEST(Auto, RoutesIslandsApartAndSaysSo) {
  generate::Blueprint plan = generate::torus({9}, 1);
  const DraftId top = plan.add_switch("top");
  for (const char* name : {"left", "right", "middle"}) {
    const DraftId leaf = plan.add_switch(name);
    plan.add_hosts(leaf, 2, name);
    plan.connect(leaf, top);
  }
  const Fabric fabric = generate::generate(plan);
  const engines::Solution solution = engines::route_auto(fabric, {.lanes = 2});
  const NaiveResult walked = walk_every_pair(fabric, solution.routing, Pairs::kBothHosts);
  EXPECT_TRUE(walked.safe());
  EXPECT_EQ(walked.disconnected, 2U * 9 * 6);
  EXPECT_THAT(texts_of(solution.notes), Contains(HasSubstr("is a ring of 9 switches")));
  EXPECT_THAT(texts_of(solution.notes), Contains(HasSubstr("is a fat tree of 2 levels")));
}

TEST(Auto, RoutesPathsTooLongForATreesHopCounts) {
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(4, 2));
  DraftId last = plan.find("spine0");
  for (int i = 0; i < 260; ++i) {
    const DraftId next = plan.add_switch("tail");
    plan.connect(std::exchange(last, next), next);
  }
  const Fabric fabric = generate::generate(plan);
  EXPECT_TRUE(walk_every_pair(fabric, engines::route_auto(fabric, {}).routing, Pairs::kAtLeastOneHost).safe());
}

TEST(Auto, StopsWhenAsked) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_THROW(engines::route_auto(generate::generate(generate::torus({4, 5}, 1)), {}, {.stop = source.get_token()}),
               Cancelled);
}

}  // namespace
}  // namespace ibweave::test
