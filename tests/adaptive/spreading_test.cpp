// Loads and bandwidth where routes fork, against hand-worked figures and a plain recursion.
#include <map>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "analysis/diff.h"
#include "analysis/score/even_spreading.h"
#include "analysis/score/score.h"
#include "analysis/whatif/spread_study.h"
#include "fabric/workload.h"
#include "tables/traffic_score.h"
#include "testing/fabric_text.h"
#include "testing/hand_groups.h"
#include "testing/hand_routes.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using Parts = std::map<PortId, double>;

analysis::Score model_score(const Fabric& fabric) {
  return analysis::score_spread(*analysis::spread_evenly(fabric).routes, hosts_by_name(fabric));
}

/// For routes that all arrive.
void pour(const Fabric& fabric, const Routing& routing, SwitchId at, Lid lid, double amount, Parts& parts) {
  const PortSet ports = routing.choices(at, lid);
  ports.for_each([&](PortNumber number) {
    const PortId link = fabric.port_id(at, number);
    if (!fabric.peer_switch(link).valid()) return;
    const double share = amount / static_cast<double>(ports.size());
    parts[link] += share;
    pour(fabric, routing, fabric.peer_switch(link), lid, share, parts);
  });
}

/// Of the ring's step in which each host sends to the one `distance` places on, plain and weighted.
std::pair<double, double> step_bandwidth(const Fabric& fabric, const Routing& routing, std::size_t distance) {
  const std::vector<EndpointId> hosts = hosts_by_name(fabric);
  std::vector<Parts> flows(hosts.size());
  Parts loads;
  const auto end_of = [&](std::size_t place) -> const Endpoint& {
    return fabric.endpoint(hosts[place % hosts.size()]);
  };
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    pour(fabric, routing, end_of(i).home, end_of(i + distance).lid, 1, flows[i]);
    for (const auto& [link, part] : flows[i]) loads[link] += part;
  }
  std::pair<double, double> sums;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const double rate =
        std::min(fabric.megabits_per_second(end_of(i).port), fabric.megabits_per_second(end_of(i + distance).port));
    std::pair<double, double> highest{1, 1};
    for (const auto& [link, part] : flows[i])
      highest = {std::max(highest.first, loads[link]),
                 std::max(highest.second, loads[link] * rate / fabric.megabits_per_second(link))};
    sums = {sums.first + 1 / highest.first, sums.second + 1 / highest.second};
  }
  return {sums.first / static_cast<double>(hosts.size()), sums.second / static_cast<double>(hosts.size())};
}

bool are_near(double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(1.0, std::abs(b)); }

TEST(EvenSpreading, GivesAWholeTreeFullBandwidth) {
  const analysis::Score score = model_score(fabric_of(gen_text("tree --radix 36")));
  EXPECT_EQ(score.ebb.bandwidth, 1);
  EXPECT_EQ(score.shift.bandwidth, 1);
  EXPECT_EQ(score.max_routes, 630);  // 18 hosts send to 630 others over 18 uplinks
  EXPECT_EQ(score.lengths.stretch(), 1);
}

TEST(EvenSpreading, SharesALostUplinksRoutesAmongTheOthers) {
  const Fabric fabric = fabric_of(gen_text("tree --radix 36 --fail-cables 1"));
  const analysis::Score score = model_score(fabric);
  EXPECT_NEAR(score.max_routes, 18.0 * 630 / 17, 1e-4);
  EXPECT_LT(score.ebb.bandwidth, 1);
  EXPECT_FALSE(analysis::examine_with_spreading(fabric, {}).impact.uneven);
}

TEST(EvenSpreading, HalvesTheBandwidthOfATreeWithHalfTheUplinks) {
  const Fabric fabric = fabric_of(gen_text("tree --down 8,2 --up 4"));
  const analysis::EvenSpreading model = analysis::spread_evenly(fabric);
  const std::vector<EndpointId> hosts = hosts_by_name(fabric);
  const auto across = [](std::size_t /*step*/, analysis::Targets& targets) {
    for (std::size_t place = 0; place < targets.size(); ++place) targets[place] = place ^ 8;
  };
  const analysis::PatternScore score = analysis::run_steps(*model.routes, hosts, 1, across);
  EXPECT_EQ(score.bandwidth, 0.5);
  EXPECT_EQ(score.worst, 2);
}

TEST(EvenSpreading, IsHeldBackWhereASpineKeepsItsShareWithFewerUplinks) {
  const Fabric fabric = fabric_of(gen_text("tree --radix 8 --levels 3"));
  std::vector<PortId> cables = fabric.cables();
  std::erase_if(cables, [&](PortId id) {
    return !fabric.node(fabric.port(id).node).description.starts_with("core") &&
           !fabric.node(fabric.port(fabric.port(id).peer).node).description.starts_with("core");
  });
  const analysis::Impact impact = analysis::examine_with_spreading(fabric, {.cables = {cables.front()}}).impact;
  // A pod's 16 hosts send to 112 others. Each of its 4 spines gets a quarter, though one has 3 of the 15 uplinks.
  EXPECT_NEAR(impact.max_routes, 16.0 * 112 / 4 / 3, 1e-4);
  ASSERT_TRUE(impact.uneven);
  EXPECT_EQ(impact.uneven->worst[0].even_routes, 127);  // a host's own cable has more than a fifteenth
  EXPECT_EQ(impact.uneven->links_above, 6U);
}

TEST(EvenSpreading, IsTheScoreOfShortestGroupsOnWholeFabrics) {
  for (const char* shape : {"tree --radix 6 --levels 3", "torus 4x5 --hosts 2", "dragonfly"}) {
    const Fabric fabric = fabric_of(gen_text(shape));
    const Routing routing{.tables = shortest_tables(fabric), .groups = shortest_groups(fabric)};
    const analysis::Score dumped = analysis::score_routing(fabric, routing, hosts_by_name(fabric));
    EXPECT_EQ(model_score(fabric).ebb.bandwidth, dumped.ebb.bandwidth) << shape;
    EXPECT_EQ(model_score(fabric).max_routes, dumped.max_routes) << shape;
  }
}

RC_GTEST_PROP(EvenSpreading, ReachesEveryHostThatCablesDo, (std::uint64_t seed)) {
  RC_ASSERT(model_score(random_fabric(seed)).lengths.lost_pairs == 0U);
}

RC_GTEST_PROP(SpreadRoutes, LoadLinksAsAPlainRecursionDoes, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.max_lmc = 0, .islands = false});
  RC_PRE(fabric.hosts().size() > 2U && !fabric.switches().empty());
  Random random(seed);
  const Routing routing{.tables = shortest_tables(fabric, seed), .groups = random_groups(fabric, random, 0)};
  const SpreadRoutes routes(fabric, first_lids(fabric, fabric.hosts()), routing);
  const analysis::Score score = analysis::score_spread(routes, hosts_by_name(fabric));
  Parts loads;
  for (const auto& [home, hosts] : group_by_home(fabric, fabric.hosts())) {
    for (const EndpointId to : fabric.hosts())
      pour(fabric, routing, home, fabric.endpoint(to).lid, static_cast<double>(hosts.size()), loads);
  }
  for (const analysis::LinkLoad& load : score.links) RC_ASSERT(are_near(load.routes, loads[load.link]));
  const auto flows = analysis::find_shared_links(routes, fabric.hosts(), fabric.hosts(), analysis::Pairing::kAllToAll);
  for (const analysis::SharedLink& shared : flows.shared) RC_ASSERT(are_near(shared.load, loads[shared.link]));
  const auto [forth, weighted_forth] = step_bandwidth(fabric, routing, 1);
  const auto [back, weighted_back] = step_bandwidth(fabric, routing, fabric.hosts().size() - 1);
  RC_ASSERT(are_near(score.ring.bandwidth, (forth + back) / 2));
  RC_ASSERT(are_near(score.ring.weighted_bandwidth, (weighted_forth + weighted_back) / 2));
}

RC_GTEST_PROP(SpreadRoutes, LoseThePairsThatTheNaiveWalkerDoes, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.max_lmc = 0, .oddities = false});
  Random random(seed);
  const Routing fixed{shortest_tables(fabric, seed)};
  Routing routing = fixed;
  const AdaptiveGroups groups = random_groups(fabric, random, 6);
  routing.groups = groups_from(fabric, [&](SwitchId id, Lid lid) {
    PortSet ports = groups.ports(id, lid);  // a fan does not know by which port a host's packet comes in
    for (const EndpointId host : fabric.hosts()) {
      if (fabric.endpoint(host).home == id) ports.remove(fabric.endpoint(host).home_port);
    }
    return ports;
  });
  const std::uint64_t lost = walk_every_pair(fabric, routing, Pairs::kBothHosts).unreachable;
  RC_ASSERT(analysis::score_routing(fabric, routing, {}).lengths.lost_pairs == lost);
  RC_ASSERT(analysis::diff_routings(fabric, fixed, routing).broken.count == lost);
  RC_ASSERT(analysis::diff_routings(fabric, routing, fixed).mended.count == lost);
}

RC_GTEST_PROP(SpreadRoutes, WithGroupsOfOnePortScoreAsStaticOnes, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed);
  Routing routing{shortest_tables(fabric, seed)};
  routing.groups = one_port_groups(fabric, routing.tables);
  RC_ASSERT(!routing.adapts(fabric));
  const std::vector<EndpointId> hosts = hosts_by_name(fabric);
  const SpreadRoutes routes(fabric, first_lids(fabric, hosts), routing);
  const analysis::Score spread = analysis::score_spread(routes, hosts);
  const analysis::Score fixed = analysis::score_tables(fabric, routing.tables, hosts);
  for (const auto pattern : {&analysis::Score::ebb, &analysis::Score::shift, &analysis::Score::recursive_doubling}) {
    RC_ASSERT(are_near((spread.*pattern).bandwidth, (fixed.*pattern).bandwidth));
    RC_ASSERT(are_near((spread.*pattern).weighted_bandwidth, (fixed.*pattern).weighted_bandwidth));
    RC_ASSERT((spread.*pattern).worst == (fixed.*pattern).worst);
  }
  RC_ASSERT(spread.max_routes == fixed.max_routes && spread.idle_links == fixed.idle_links);
  RC_ASSERT(spread.mean_hops == fixed.mean_hops && spread.lengths.pairs_by_hops == fixed.lengths.pairs_by_hops);
  const TrafficMatrix traffic{{hosts, {hosts.begin(), hosts.begin() + std::ssize(hosts) / 2}, 3}};
  RC_ASSERT(are_near(score_traffic(routes, traffic).bandwidth,
                     score_traffic(NextHops(fabric, routing.tables), traffic).bandwidth));
}

}  // namespace
}  // namespace ibweave::test
