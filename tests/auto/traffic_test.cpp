// That trees are tuned for the traffic that runs, change little, and never lose to a simple engine.
#include <algorithm>

#include <gmock/gmock.h>

#include "analysis/score/lower_bound.h"
#include "analysis/score/score.h"
#include "engines/auto/auto_engine.h"
#include "engines/registry.h"
#include "engines/search/demand.h"
#include "engines/search/shift_loads.h"
#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/parallel.h"
#include "support/random.h"
#include "tables/carry_over.h"
#include "tables/changes.h"
#include "tables/traffic_score.h"
#include "testing/naive_walker.h"
#include "testing/oddities.h"
#include "verify/verify.h"

namespace ibweave::test {
namespace {

analysis::Score score_by_name(const Fabric& fabric, const engines::AutoOptions& options = {}) {
  return analysis::score_tables(fabric, engines::route_auto(fabric, options).routing.tables, hosts_by_name(fabric));
}

bool is_safe_for_all_lids(const Fabric& fabric, const Routing& routing) {
  return verify::verify(fabric, routing).verdict(verify::Traffic::kAll) == verify::Verdict::kSafe;
}

TEST(Ranks, GoByNameAndThenSwitchBySwitch) {
  generate::Blueprint plan;
  for (const char* name : {"leaf10", "leaf9"}) plan.add_hosts(plan.add_switch(name), 2);
  FabricBuilder builder = to_builder(generate::generate(plan));
  for (FabricBuilder::DraftNode& draft : builder.nodes) {
    Node& node = draft.node;
    if (node.description.starts_with("node")) node.description = node.description.starts_with("node00003") ? "a" : "b";
  }
  Warnings ignored;
  const Fabric fabric = builder.build(ignored);
  std::vector<std::string> places;
  for (const EndpointId id : hosts_by_name(fabric)) {
    const Endpoint& host = fabric.endpoint(id);
    places.push_back(fabric.node(host.home).description + ":" + std::to_string(host.home_port.index()));
  }
  EXPECT_THAT(places, testing::ElementsAre("leaf9:2", "leaf9:1", "leaf10:1", "leaf10:2"));
}

TEST(Shifts, ShareNoLinkOnAWholeTreeWithRanksByName) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(8, 3)), generate::fat_tree(generate::full_tree_shape(12, 2)),
        generate::rail_tree(generate::full_tree_shape(8, 3), 4)}) {
    EXPECT_EQ(score_by_name(generate::generate(plan, {.shuffle_ports = true})).shift.worst, 1U);
  }
}

TEST(Shifts, GetMoreThanRandomTrafficUnderDirectors) {
  for (const bool is_loose : {false, true}) {
    const Fabric fabric = generate::generate(
        generate::director_tree({.leaves = 24, .hosts = 8, .directors = 2, .radix = 16, .is_loose = is_loose}, 1),
        {.failures = {.cables = 3}});
    const analysis::Score score = score_by_name(fabric);
    EXPECT_GT(score.shift.bandwidth, 1.15 * score.ebb.bandwidth);
  }
}

TEST(Shifts, FollowTheOrderThatIsGiven) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 3)));
  std::vector<EndpointId> ranks = hosts_by_name(fabric);
  for (std::size_t first = 0; first < ranks.size(); first += 16) {
    std::span pod = std::span(ranks).subspan(first, 16);
    Random(first).shuffle(pod);
  }
  const auto bandwidth = [&](const engines::AutoOptions& options) {
    return analysis::score_tables(fabric, engines::route_auto(fabric, options).routing.tables, ranks).shift.bandwidth;
  };
  EXPECT_GT(bandwidth({.ranks = ranks}), 1.03 * bandwidth({}));
}

TEST(ShiftLoads, AgreeWithCountingEachFlow) {
  for (const std::size_t radix : {4U, 12U}) {  // fewer ranks than a window has, and more
    const Fabric fabric =
        generate::generate(generate::fat_tree(generate::full_tree_shape(radix, 2)), {.failures = {.cables = 1}});
    const SwitchGraph graph(fabric);
    std::vector<EndpointId> ranks = hosts_by_name(fabric);
    Random(radix).shuffle(ranks);
    engines::DestinationTrees trees(graph, engines::Demand(graph, {}, {}).destinations(0, 0));
    trees.copy_from(engines::route_auto(fabric, {}).routing.tables);
    const auto home = [&](std::size_t rank) { return graph.vertex_of(fabric.endpoint(ranks[rank]).home); };
    const auto shift = [&](std::size_t from, std::size_t to) { return (to + ranks.size() - from) % ranks.size(); };
    IdVector<Channel, std::vector<std::uint32_t>> flows(graph.channels().size(),
                                                        std::vector<std::uint32_t>(ranks.size()));
    for (std::size_t pair = 0; pair < ranks.size() * ranks.size(); ++pair) {
      const std::size_t to = pair % ranks.size();
      const std::size_t tree = trees.index_of(fabric.endpoint(ranks[to]).lid);
      for (Vertex v = home(pair / ranks.size()); v != home(to); v = graph.to(trees.next(tree, v)))
        ++flows[trees.next(tree, v)][shift(pair / ranks.size(), to)];
    }
    const engines::ShiftLoads counted(graph, ranks, trees);
    for (const Channel c : graph.channels()) {
      for (std::size_t to = 0; to < ranks.size(); ++to) {
        std::uint32_t met = 0;
        for (std::size_t from = 0; from < ranks.size(); ++from)
          met += home(from) == home(0) ? flows[c][shift(from, to)] : 0;
        ASSERT_EQ(counted.flows_met(home(0), engines::ShiftLoads::Rank(to), c), met);
      }
    }
  }
}

TEST(Traffic, GetsLessOnItsBusiestLink) {
  for (const auto& [plan, from, to] :
       {std::tuple(generate::fat_tree({.down = {12, 8}, .up = {4}}), "node[00048-00095]", "node[00000,00004,00008]"),
        {generate::random_graph(16, 6, 12, 1), "node[00000-00011]", "node[00096-00107]"}}) {
    const Fabric fabric = generate::generate(plan);
    const TrafficMatrix traffic{{NameIndex(fabric).hosts(from), NameIndex(fabric).hosts(to), 0.5}};
    const auto busiest = [&](const engines::AutoOptions& options) {
      return score_traffic(NextHops(fabric, engines::route_auto(fabric, options).routing.tables), traffic).max_load;
    };
    EXPECT_LT(busiest({.traffic = traffic}), 0.9 * busiest({})) << to;
  }
}

TEST(Traffic, LeavesTheRoutesAloneIfItHasNothingToGain) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 3)));
  const TrafficMatrix one_flow{{{fabric.hosts()[0]}, {fabric.hosts()[100]}}};
  EXPECT_TRUE(engines::route_auto(fabric, {.traffic = one_flow}).routing == engines::route_auto(fabric, {}).routing);
}

TEST(Shifts, OfSomeHostsAreNoWorseForNamingThem) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(12, 3)));
  const std::vector<EndpointId> all = hosts_by_name(fabric);
  std::vector<EndpointId> ranks;
  for (std::size_t i = 0; i < all.size(); i += 5) ranks.push_back(all[i]);
  EXPECT_EQ(
      analysis::shifts(NextHops(fabric, engines::route_auto(fabric, {.ranks = ranks}).routing.tables), ranks).worst,
      1U);
}

TEST(Shifts, OfHostsThatTheFormulaSendsOverOneSpineAreSpread) {
  const Fabric fabric = generate::generate(generate::fat_tree({.down = {12, 12}, .up = {3}}));
  const std::vector<EndpointId> all = hosts_by_name(fabric);
  std::vector<EndpointId> ranks;
  for (std::size_t i = 0; i < all.size(); i += 3) ranks.push_back(all[i]);
  const auto shifts = [&](const engines::AutoOptions& options) {
    return analysis::score_tables(fabric, engines::route_auto(fabric, options).routing.tables, ranks).shift.bandwidth;
  };
  EXPECT_GT(shifts({.ranks = ranks}), 1.3 * shifts({}));
}

TEST(Shifts, KeepWhatTheFormulaGivesWhereHostsDoNotDivideAmongTheUplinks) {
  const Fabric fabric = generate::generate(generate::fat_tree({.down = {24, 32}, .up = {16}}));
  EXPECT_GT(score_by_name(fabric).shift.bandwidth, 0.68);  // 0.57 with an even load
}

TEST(Shifts, ShareNoLinkOnRailsWithSpareUplinks) {
  EXPECT_EQ(score_by_name(generate::generate(generate::rail_tree({.down = {9, 20}, .up = {10}}, 4))).shift.worst, 1U);
}

TEST(DamagedTree, ChangesLittleWhenACableOrAHostGoes) {
  const Fabric fabric =
      generate::generate(generate::fat_tree(generate::full_tree_shape(16, 3)), {.failures = {.cables = 10}});
  const Routing before = engines::route_auto(fabric, {}).routing;
  const NameIndex names(fabric);
  const PortId uplink = fabric.port_id(names.node("leaf5"), PortNumber(10));
  ASSERT_TRUE(fabric.peer_switch(uplink).valid());
  for (const Equipment& lost : {Equipment{.cables = {uplink}}, Equipment{.nodes = {names.node("node00100")}}}) {
    Warnings ignored;
    const Fabric rest = to_builder(fabric, lost).build(ignored);
    const ForwardingTables after = engines::route_auto(rest, {}).routing.tables;
    EXPECT_LT(count_changed_entries(rest, carry_over(fabric, before, rest).tables, after),
              rest.hosts().size() * rest.switches().size() / 100);
  }
}

TEST(DamagedTree, IsRelievedToNearTheBoundWhateverTheThreads) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(16, 3)),
                                           {.lmc = 1, .failures = {.cables = 40, .switches = 1}});
  const Routing routing = engines::route_auto(fabric, {}).routing;
  run_with_threads(1, [&] { EXPECT_TRUE(engines::route_auto(fabric, {}).routing == routing); });
  EXPECT_TRUE(is_safe_for_all_lids(fabric, routing));
  EXPECT_LE(analysis::score_tables(fabric, routing.tables, {}).max_routes,
            analysis::busiest_link_bound(fabric).routes * 11 / 10);
}

TEST(Directors, StaySafeWithSpareUplinks) {
  for (std::uint64_t seed = 1; seed <= 24; ++seed) {
    const generate::DirectorShape shape{.leaves = 6 + seed % 5,
                                        .hosts = 3,
                                        .directors = 2,
                                        .radix = 8,
                                        .levels = 3 + seed % 2,
                                        .storage = seed % 3,
                                        .side_switches = seed % 4 / 3,
                                        .is_loose = seed % 8 < 4};
    const Fabric fabric =
        generate::generate(generate::director_tree(shape, seed), {.seed = seed, .failures = {.cables = seed / 3}});
    EXPECT_TRUE(walk_every_pair(fabric, engines::route_auto(fabric, {.effort = engines::Effort::kFast}).routing).safe())
        << seed;
  }
}

TEST(Torus, KeepsItsDatelinesWithoutASwitch) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Fabric fabric = generate::generate(generate::torus({12, 12}, 1), {.seed = seed, .failures = {.switches = 1}});
    const Routing routing = engines::route_auto(fabric, {.lanes = 2, .effort = engines::Effort::kFast}).routing;
    EXPECT_FALSE(routing.path_sls.all_zero()) << seed;
    EXPECT_TRUE(walk_every_pair(fabric, routing).safe()) << seed;
  }
}

TEST(Thrift, GivesSafeRoutesInOneLaneAndBetterOnesInTwo) {
  const Fabric fabric = generate::generate(generate::dragonfly({.switches = 12, .hosts = 2, .global_links = 5}),
                                           {.failures = {.cables = 4}});
  std::vector<double> bandwidths;
  for (const std::size_t lanes : {1U, 2U}) {
    const engines::Solution solution = engines::route_auto(fabric, {.lanes = lanes, .effort = engines::Effort::kFast});
    EXPECT_THAT(solution.notes.front().text, testing::HasSubstr("fewer searches"));
    EXPECT_TRUE(is_safe_for_all_lids(fabric, solution.routing));
    bandwidths.push_back(analysis::random_pairings(NextHops(fabric, solution.routing.tables)).bandwidth);
  }
  EXPECT_GT(bandwidths[1], bandwidths[0]);
}

generate::Blueprint small_odd_plan(std::uint64_t seed) {
  Random random(seed);
  const auto from = [&](std::size_t least, std::size_t most) { return least + random.below(most - least + 1); };
  switch (seed % 7) {
    case 0: return generate::fat_tree({{from(1, 6), from(3, 6)}, {from(1, 4)}, {from(1, 3)}});
    case 1: return generate::ragged_tree(from(4, 8), from(2, 4), from(3, 8), seed);
    case 2:
      return generate::director_tree({.leaves = from(3, 9), .hosts = 3, .directors = 2, .radix = 8, .is_loose = true},
                                     seed);
    case 3: return generate::mesh({from(3, 5), from(3, 5)}, from(1, 3));
    case 4: return generate::torus({from(3, 5), from(3, 5)}, from(1, 3));
    case 5: return generate::dragonfly({.switches = from(2, 4), .hosts = from(2, 3), .global_links = 2});
    default: return generate::random_graph(2 * from(5, 12), from(3, 5), from(1, 3), seed);
  }
}

TEST(Rivals, AreNeverMuchBetterOnSmallOddFabrics) {
  for (std::uint64_t seed = 0; seed < 42; ++seed) {
    const Fabric fabric = generate::generate(
        small_odd_plan(seed), {.seed = seed, .failures = {.cable_percent = 7.0 * static_cast<double>(seed % 3)}});
    const analysis::Score own = score_by_name(fabric);
    for (const engines::Engine& engine : engines::all_engines()) {
      const engines::EngineResult result =
          engine.route(fabric, {{.effort = engines::Effort::kFast}, {}, {.lanes = 1}, {}, nullptr, {}});
      const auto* const rival = std::get_if<engines::Solution>(&result);
      if (rival == nullptr || !is_safe_for_all_lids(fabric, rival->routing)) continue;
      const analysis::Score theirs = analysis::score_tables(fabric, rival->routing.tables, {});
      EXPECT_GE(own.ebb.bandwidth, 0.98 * theirs.ebb.bandwidth) << seed << engine.name;
      EXPECT_LE(10 * own.max_routes, 11 * theirs.max_routes) << seed << engine.name;
    }
  }
}

TEST(Star, UsesItsParallelCables) {
  generate::Blueprint plan;
  const DraftId hub = plan.add_switch("hub");
  plan.add_hosts(hub, 4);
  for (int i = 0; i < 3; ++i) {
    const DraftId leaf = plan.add_switch("leaf");
    plan.add_hosts(leaf, 4);
    for (int cable = 0; cable < 2; ++cable) plan.connect(leaf, hub);
  }
  EXPECT_EQ(score_by_name(generate::generate(plan), {.effort = engines::Effort::kFast}).max_routes, 24U);
}

}  // namespace
}  // namespace ibweave::test
