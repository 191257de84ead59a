#include "analysis/score/score.h"

#include <gmock/gmock.h>

#include "analysis/diff.h"
#include "analysis/score/lower_bound.h"
#include "fabric/host_list.h"
#include "fabric/name_index.h"
#include "fabric/workload.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "pipeline/route.h"
#include "testing/engines.h"
#include "testing/hand_routes.h"
#include "testing/oddities.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

analysis::Score score_of(const Fabric& fabric, const ForwardingTables& tables) {
  return analysis::score_tables(fabric, tables, hosts_by_name(fabric));
}

void corrupt(const Fabric& fabric, ForwardingTables& tables, Random& random) {
  const SwitchId at = fabric.switches()[random.below(fabric.switches().size())];
  const Endpoint& host = fabric.endpoint(fabric.hosts()[random.below(fabric.hosts().size())]);
  tables.set(at, host.lids()[random.below(host.lid_count())], PortNumber(random.below(fabric.ports(at).size() + 1)));
}

// Two switches with two hosts each. Of the three pairings, one stays within the switches.
TEST(Score, GivesTheFiguresWorkedOutForOneCable) {
  const Fabric fabric = generate::generate(generate::mesh({2}, 2));
  const analysis::Score score = score_of(fabric, shortest_tables(fabric));
  EXPECT_NEAR(score.ebb.bandwidth, 2.0 / 3, 0.05);
  EXPECT_DOUBLE_EQ(score.ebb.weighted_bandwidth, score.ebb.bandwidth);
  EXPECT_EQ(score.max_routes, 4);
  EXPECT_DOUBLE_EQ(score.mean_hops, 8.0 / 12);
  EXPECT_THAT(score.lengths.pairs_by_hops, ElementsAre(4, 8));
  EXPECT_DOUBLE_EQ(score.shift.bandwidth, 2.5 / 3);
  EXPECT_EQ(score.shift.worst, 2);
  EXPECT_EQ(score.ring.bandwidth, 1);
  EXPECT_EQ(score.recursive_doubling.bandwidth, 0.75);
  EXPECT_THAT(analysis::load_histogram(score, 2), ElementsAre(0, 0, 2));
}

TEST(Score, HostsCabledBackToBackReachEachOtherAlone) {
  generate::Blueprint plan = generate::mesh({1}, 1);
  plan.connect(plan.add(Role::kHost, "a"), plan.add(Role::kHost, "b"));
  const Fabric fabric = generate::generate(plan);
  const ForwardingTables tables = shortest_tables(fabric);
  const NextHops routes(fabric, tables);
  EXPECT_EQ(analysis::shifts(routes, NameIndex(fabric).endpoints("a,b")).bandwidth, 1);
  const analysis::FlowReport report =
      analysis::find_shared_links(routes, fabric.hosts(), fabric.hosts(), analysis::Pairing::kAllToAll);
  EXPECT_EQ(report.flows, 6);
  EXPECT_EQ(report.lost.count, 4);
}

TEST(Flows, TakesExamplesInTheOrderOfTheSetsWhateverTheirLids) {
  const Fabric fabric = generate::generate(generate::mesh({2}, 100));
  const ForwardingTables tables = shortest_tables(fabric);
  const std::vector<EndpointId> from = NameIndex(fabric).endpoints("node[00001-00003]");
  const std::vector<EndpointId> to = NameIndex(fabric).endpoints("node[00100-00199]");
  const analysis::FlowReport report =
      analysis::find_shared_links(NextHops(fabric, tables), from, to, analysis::Pairing::kAllToAll);
  ASSERT_EQ(report.shared.size(), 1);
  EXPECT_EQ(report.shared[0].flows.count, 300);
  EXPECT_EQ(
      report.shared[0].flows.examples,
      (std::vector<analysis::EndpointPair>{{from[0], to[0]}, {from[1], to[0]}, {from[2], to[0]}, {from[0], to[1]}}));
}

TEST(Score, WeighsByLinkRate) {
  generate::Blueprint plan = generate::mesh({2}, 2);
  set_link(plan, plan.find("sw0"), plan.find("sw1"), {.width = 1, .speed = Speed::kEdr});
  const Fabric fabric = generate::generate(plan);
  const analysis::Score score = score_of(fabric, shortest_tables(fabric));
  EXPECT_EQ(score.weighted_max_routes, 16);
  EXPECT_EQ(analysis::busiest_link_bound(fabric).weighted_routes, 16);
  EXPECT_DOUBLE_EQ(score.recursive_doubling.weighted_bandwidth, (1 + 0.125) / 2);
}

TEST(Score, CountsDetoursAndIdleLinks) {
  const Fabric fabric = generate::generate(generate::torus({3}, 1));
  ForwardingTables tables = shortest_tables(fabric);
  const Endpoint& a = fabric.endpoint(fabric.hosts()[0]);
  tables.set(a.home, fabric.endpoint(fabric.hosts()[1]).lid,
             tables.port(a.home, fabric.endpoint(fabric.hosts()[2]).lid));
  const analysis::Score score = score_of(fabric, tables);
  EXPECT_DOUBLE_EQ(score.lengths.stretch(), 7.0 / 6);
  EXPECT_EQ(score.lengths.max_hops(), 2);
  EXPECT_EQ(score.idle_links, 1);
}

TEST(Score, AgreesWithAWalkOfEveryPair) {
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    const Fabric fabric = random_fabric(seed);
    const ForwardingTables tables = shortest_tables(fabric, seed);
    LinkLoads loads(fabric.switch_ports().size());
    for (const EndpointId from : fabric.hosts()) {
      for (const EndpointId to : fabric.hosts()) {
        const auto links = links_to(fabric, tables, from, fabric.endpoint(to).lid).value_or(std::vector<PortId>());
        for (std::size_t i = 1; i + 1 < links.size(); ++i) ++loads[links[i]];
      }
    }
    EXPECT_EQ(count_routes(fabric, tables), loads) << seed;
    const analysis::FlowReport flows = analysis::find_shared_links(NextHops(fabric, tables), fabric.hosts(),
                                                                   fabric.hosts(), analysis::Pairing::kAllToAll);
    for (const analysis::SharedLink& shared : flows.shared) EXPECT_EQ(shared.flows.count, loads[shared.link]) << seed;
  }
}

TEST(LowerBound, NeverExceedsTheFigureOfAnyRouting) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Fabric fabric = random_fabric(seed);
    const analysis::LowerBound bound = analysis::busiest_link_bound(fabric);
    const pipeline::RouteResult routed = pipeline::route(fabric, {});
    if (!routed.verified) FAIL() << seed;
    for (const ForwardingTables& tables : {shortest_tables(fabric, seed), routed.verified->routing().tables}) {
      const analysis::Score score = analysis::score_tables(fabric, tables, {});
      EXPECT_LE(bound.routes, score.max_routes) << seed;
      EXPECT_LE(bound.weighted_routes, score.weighted_max_routes + 1e-6) << seed;
    }
  }
}

TEST(LowerBound, IsMetOnHealthyTrees) {
  for (const generate::TreeShape& shape :
       {generate::full_tree_shape(8, 2), generate::full_tree_shape(6, 3), generate::TreeShape{{6, 8}, {2}},
        generate::TreeShape{{4, 4, 4}, {4, 2}}, generate::TreeShape{{4, 6}, {2}, {2}}}) {
    const Fabric fabric = generate::generate(generate::fat_tree(shape));
    const pipeline::RouteResult routed = pipeline::route(fabric, {.engines = engine_chain("ftree")});
    if (!routed.verified) FAIL();
    EXPECT_EQ(analysis::busiest_link_bound(fabric).routes,
              score_of(fabric, routed.verified->routing().tables).max_routes);
  }
}

TEST(LowerBound, FindsTheBisectionOfAGrid) {
  EXPECT_EQ(analysis::busiest_link_bound(generate::generate(generate::mesh({4, 4}, 2))).routes, 16 * 16 / 4);
  EXPECT_EQ(analysis::busiest_link_bound(generate::generate(generate::torus({6}, 1))).routes, 5);
}

TEST(Diff, AgreesWithAWalkOfEveryPair) {
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    const Fabric fabric = random_fabric(seed, {.islands = false});
    if (fabric.hosts().empty()) continue;
    const Routing before{shortest_tables(fabric, seed)};
    Routing after = before;
    Random random(seed);
    for (int i = 0; i < 8; ++i) corrupt(fabric, after.tables, random);
    std::uint64_t moved = 0;
    std::uint64_t broken = 0;
    for (const EndpointId from : fabric.hosts()) {
      for (const EndpointId to : fabric.hosts()) {
        bool moves = false;
        bool breaks = false;
        for (const Lid lid : fabric.endpoint(to).lids()) {
          const auto links = links_to(fabric, after.tables, from, lid);
          const bool differs = from != to && links != links_to(fabric, before.tables, from, lid);
          moves |= differs;
          breaks |= differs && !links;
        }
        moved += moves ? 1 : 0;
        broken += breaks ? 1 : 0;
      }
    }
    const analysis::RoutingDiff diff = analysis::diff_routings(fabric, before, after);
    EXPECT_EQ(diff.moved.count, moved) << seed;
    EXPECT_EQ(diff.broken.count, broken) << seed;
    EXPECT_EQ(analysis::diff_routings(fabric, after, before).mended.count, broken) << seed;
  }
}

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_THAT(expand_host_list("n[08-10,3],store1"), ElementsAre("n08", "n09", "n10", "n3", "store1"));
  EXPECT_THAT(expand_host_list("r[1-2]n[9-10]x"), ElementsAre("r1n9x", "r1n10x", "r2n9x", "r2n10x"));
  EXPECT_THAT(expand_host_list(" a HCA-1 ,, b,"), ElementsAre("a HCA-1", "b"));
  for (const auto& [list, cause] :
       std::vector<std::pair<std::string, std::string>>{{"n[1-2", "brackets"},
                                                        {"n]", "brackets"},
                                                        {"n[]", "empty"},
                                                        {"n[3-1]", "rising"},
                                                        {"n[a]", "rising"},
                                                        {"n[0-18446744073709551615]", "limit"},
                                                        {"[1-999][1-999]", "limit"}}) {
    const std::string& text = list;
    EXPECT_THAT([&] { expand_host_list(text); }, ThrowsMessage<InputError>(HasSubstr(cause))) << list;
  }
}

TEST(NameIndex, FindsNodesPortsAndCablesByEveryKindOfName) {
  generate::Blueprint plan;
  const DraftId leaf = plan.add_switch("MF0;leaf3:MQM8700/U1");
  for (const char* name : {"gpu10 mlx5_1", "gpu10 mlx5_0", "twin", "twin", "a,b[1]", "gpu9 HCA-1"}) {
    plan.rename(plan.add_host(leaf), name);
  }
  plan.connect(plan.find("gpu9"), leaf);
  const Fabric fabric = generate::generate(plan);
  const NameIndex names(fabric);
  const EndpointId first = names.endpoint("gpu10 mlx5_0");
  const Endpoint& host = fabric.endpoint(first);
  for (const std::string& name : {to_string(host.guid), to_string(fabric.node(host.node).guid),
                                  std::to_string(host.lid.index()), std::string("gpu10 mlx5_0:1")}) {
    EXPECT_EQ(names.endpoint(name), first) << name;
  }
  EXPECT_THAT(names.endpoints("gpu[10,10]"), ElementsAre(first, names.endpoint("gpu10 mlx5_1")));
  EXPECT_THAT(names.endpoints("gpu9"), ElementsAre(names.endpoint("gpu9:1"), names.endpoint("gpu9:2")));
  EXPECT_EQ(names.endpoints("a,b[1]").size(), 1);
  EXPECT_EQ(fabric.port(names.cable("leaf3:2")).peer, host.port);
  EXPECT_EQ(names.cable("MF0;leaf3:MQM8700/U1:2"), names.cable("leaf3:2"));
  EXPECT_EQ(hosts_by_name(fabric)[3], first);

  EXPECT_THAT([&] { return names.endpoint("gpu10"); }, ThrowsMessage<InputError>(HasSubstr("\"gpu10 mlx5_1\" (0x")));
  EXPECT_THAT([&] { return names.endpoints("twin"); }, ThrowsMessage<InputError>(HasSubstr("ambiguous")));
  EXPECT_THAT(
      [&] {
        return names.endpoints("gpu11", {"set", 4});
      },
      ThrowsMessage<InputError>(HasSubstr("set:4: nothing")));
  EXPECT_THAT([&] { return names.cable("leaf3:99"); }, ThrowsMessage<InputError>(HasSubstr("no cable at port")));
  EXPECT_THAT([&] { return names.cable("leaf3"); }, ThrowsMessage<InputError>(HasSubstr("NODE:PORT")));
}

}  // namespace
}  // namespace ibweave::test
