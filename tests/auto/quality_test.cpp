// That auto's routes are good, and follow what the user asks for.
#include <algorithm>
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "analysis/score/score.h"
#include "engines/auto/auto_engine.h"
#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/random.h"
#include "testing/hand_routes.h"
#include "testing/naive_walker.h"
#include "testing/oddities.h"
#include "testing/shapes.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

analysis::Score quality_score(const Fabric& fabric, const engines::AutoOptions& options = {}) {
  const Routing routing = engines::route_auto(fabric, options).routing;
  return analysis::score_tables(fabric, routing.tables, routing.host_order);
}

std::vector<PortId> switch_links(const Fabric& fabric, const ForwardingTables& tables, EndpointId from, Lid to) {
  std::vector<PortId> links = links_to(fabric, tables, from, to).value();
  std::erase_if(
      links, [&](PortId link) { return !fabric.peer_switch(link).valid() || !fabric.switch_ports().contains(link); });
  return links;
}

PortId link_between(const Fabric& fabric, std::string_view from, std::string_view to) {
  const NameIndex names(fabric);
  for (const PortId port : fabric.ports(names.node(from))) {
    if (fabric.peer_switch(port) == fabric.as_switch(names.node(to))) return port;
  }
  throw std::invalid_argument("no such cable");
}

TEST(WholeTree, HasNoContentionInShiftsAndEvenLoads) {
  for (const generate::TreeShape& shape :
       {generate::full_tree_shape(12, 2), generate::full_tree_shape(8, 3), generate::full_tree_shape(4, 4),
        generate::TreeShape{.down = {8, 6}, .up = {4}, .parallel = {2}}}) {
    const Fabric fabric = generate::generate(generate::fat_tree(shape), {.shuffle_ports = true});
    const analysis::Score score = quality_score(fabric);
    EXPECT_EQ(score.shift.worst, 1U);
    EXPECT_LT(score.max_routes, fabric.hosts().size());
    EXPECT_EQ(score.lengths.stretch(), 1);
  }
  EXPECT_EQ(quality_score(generate::generate(generate::fat_tree({.down = {8, 6}, .up = {4}}))).shift.worst, 2U);
}

TEST(WholeTree, SendsAHostsFourLidsOverFourTopSwitches) {
  for (const std::size_t levels : {2U, 3U}) {
    const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, levels)), {.lmc = 2});
    const ForwardingTables tables = engines::route_auto(fabric, {}).routing.tables;
    std::size_t far_pairs = 0;
    for (const EndpointId from : fabric.hosts()) {
      for (const EndpointId to : fabric.hosts()) {
        std::set<SwitchId> tops;
        for (const Lid lid : fabric.endpoint(to).lids()) {
          const std::vector<PortId> links = switch_links(fabric, tables, from, lid);
          if (links.size() == 2 * (levels - 1)) tops.insert(fabric.peer_switch(links[levels - 2]));
        }
        far_pairs += tops.empty() ? 0U : 1U;
        ASSERT_TRUE(tops.empty() || tops.size() == 4);
      }
    }
    EXPECT_GT(far_pairs, 0U);
  }
}

/// The routes on each uplink of a full leaf, if they were shared out evenly.
std::size_t even_share(const Fabric& fabric, const generate::DirectorShape& shape) {
  return shape.hosts * (fabric.hosts().size() - shape.hosts) / (shape.radix / 2);
}

TEST(Directors, DoNotCrowdRoutesOntoALoneShortestPath) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const generate::DirectorShape shape{.leaves = 24, .hosts = 8, .directors = 2, .radix = 16, .is_loose = true};
    const Fabric fabric = generate::generate(generate::director_tree(shape, seed));
    EXPECT_LE(quality_score(fabric).max_routes, even_share(fabric, shape) * 3 / 2) << seed;
  }
}

TEST(Directors, KeepTheWholeBackplaneOfALoneOneOpen) {
  for (const generate::DirectorShape& shape :
       {generate::DirectorShape{.leaves = 14, .hosts = 8, .radix = 16, .is_loose = true},
        generate::DirectorShape{
            .leaves = 22, .hosts = 6, .radix = 12, .levels = 4, .empty_cards = 1, .is_loose = true}}) {
    const Fabric fabric = generate::generate(generate::director_tree(shape, 71));
    EXPECT_LE(quality_score(fabric).max_routes, even_share(fabric, shape) * 8 / 5) << shape.levels;
  }
}

TEST(Directors, LetASideSwitchUseAllItsCables) {
  generate::Blueprint plan = generate::director_tree({.leaves = 12, .hosts = 8, .radix = 16}, 1);
  const DraftId side = plan.add_switch("side");
  plan.add_hosts(side, 4);
  for (const char* leaf : {"leaf0", "leaf1"}) plan.connect(side, plan.find(leaf));
  const Fabric fabric = generate::generate(plan);
  const analysis::Score score = quality_score(fabric);
  for (const analysis::LinkLoad& link : score.links) {
    if (fabric.node(fabric.port(link.link).node).description == "side") {
      EXPECT_LT(link.routes, 4 * 96 * 3 / 4);
    }
  }
}

TEST(Lmc, GivesPairsDifferentPathsOnAnyFabric) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(8, 3)), generate::random_graph(30, 5, 2, 1),
        generate::torus({5, 5}, 1), generate::hyperx({4, 4}, 2), generate::mesh({4, 4}, 1)}) {
    const Fabric fabric = generate::generate(plan, {.lmc = 1, .failures = {.cables = 2}});
    const ForwardingTables tables = engines::route_auto(fabric, {}).routing.tables;
    std::size_t pairs = 0;
    std::size_t different = 0;
    for (const EndpointId from : fabric.hosts()) {
      for (const EndpointId to : fabric.hosts()) {
        const std::vector<PortId> first = switch_links(fabric, tables, from, fabric.endpoint(to).lid);
        pairs += first.size() >= 2 ? 1U : 0U;
        different +=
            first.size() >= 2 && first != switch_links(fabric, tables, from, fabric.endpoint(to).lid + 1) ? 1U : 0U;
      }
    }
    const bool in_dimension_order = shape_of(plan).starts_with("a HyperX") || shape_of(plan).starts_with("a mesh");
    EXPECT_GT((in_dimension_order ? 4 : 2) * different, pairs) << shape_of(plan);
  }
}

TEST(OneLane, ComesCloseToOrBeatsUnsafeShortestPaths) {
  const auto ratio = [](const Fabric& fabric) {
    return quality_score(fabric).ebb.bandwidth /
           analysis::score_tables(fabric, shortest_tables(fabric, 1), {}).ebb.bandwidth;
  };
  EXPECT_GT(ratio(generate::generate(generate::fat_tree(generate::full_tree_shape(8, 3)), {.failures = {.cables = 6}})),
            1.1);
  EXPECT_GT(ratio(generate::generate(generate::hyperx({5, 5}, 4), {.shuffle_ports = true})), 1.02);
  EXPECT_GT(ratio(generate::generate(generate::torus({5, 5, 5}, 1))), 0.97);
  EXPECT_GT(ratio(generate::generate(generate::random_graph(64, 6, 2, 1))), 0.9);
}

TEST(Lanes, AreUsedOnlyWhereTheyHelp) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(8, 2)), generate::mesh({5, 5}, 2), generate::hyperx({4, 5}, 3)}) {
    const Routing routing = engines::route_auto(generate::generate(plan), {.lanes = 8}).routing;
    EXPECT_TRUE(routing.sl2vl.empty() && routing.path_sls.all_zero()) << shape_of(plan);
  }
}

TEST(Lanes, ComeFromSl2VlAloneWhereThatIsEnough) {
  for (const generate::Blueprint& plan :
       {generate::slim_fly(5, 2), generate::dragonfly({.switches = 4, .hosts = 2, .global_links = 2}),
        generate::torus({6, 6}, 2)}) {
    const Fabric fabric = generate::generate(plan);
    const Routing routing = engines::route_auto(fabric, {.lanes = 2}).routing;
    const NaiveResult walked = walk_every_pair(fabric, routing);
    EXPECT_TRUE(walked.safe());
    EXPECT_EQ(walked.lanes, 2U);
    EXPECT_TRUE(routing.path_sls.all_zero());
    EXPECT_GT(analysis::score_tables(fabric, routing.tables, {}).ebb.bandwidth, quality_score(fabric).ebb.bandwidth);
  }
}

TEST(Lanes, ComeFromPathSlsOnLongRingsUnlessANodeHasTwoSwitches) {
  generate::Blueprint plan = generate::torus({12, 9}, 1);
  const Fabric fabric = generate::generate(plan, {.shuffle_ports = true});
  const Routing routing = engines::route_auto(fabric, {.lanes = 8, .effort = engines::Effort::kFast}).routing;
  EXPECT_FALSE(routing.path_sls.all_zero());
  EXPECT_TRUE(walk_every_pair(fabric, routing).safe());
  EXPECT_EQ(analysis::score_tables(fabric, routing.tables, {}).lengths.stretch(), 1);

  plan.connect(plan.all(Role::kHost).front(), plan.find("sw5.5"));
  EXPECT_TRUE(engines::route_auto(generate::generate(plan), {.lanes = 8, .effort = engines::Effort::kFast})
                  .routing.path_sls.all_zero());
}

TEST(Lanes, AreNoMoreThanTheLinksHave) {
  const Fabric fabric =
      generate::generate(generate::slim_fly(5, 1), {.link = {.width = 4, .speed = Speed::kEdr, .data_lanes = 1}});
  const engines::Solution solution = engines::route_auto(fabric, {.lanes = 8});
  EXPECT_TRUE(solution.routing.sl2vl.empty());
  EXPECT_THAT(texts_of(solution.notes), Contains(HasSubstr("The budget is 1 lane")));
}

TEST(Steering, AQuarterRateCableGetsAboutAQuarterOfTheRoutes) {
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(24, 2));
  set_link(plan, plan.find("leaf3"), plan.find("spine2"), {.width = 1, .speed = Speed::kEdr});
  const Fabric fabric = generate::generate(plan);
  const LinkLoads loads = count_routes(fabric, engines::route_auto(fabric, {}).routing.tables);
  const PortId up = link_between(fabric, "leaf3", "spine2");
  const double leaf_routes = 12.0 * (288 - 12);
  for (const PortId slow : {up, fabric.port(up).peer}) {
    const auto own = static_cast<double>(loads[slow]);
    EXPECT_THAT(own / ((leaf_routes - own) / 11), AllOf(Ge(0.17), Le(0.33)));
  }
}

TEST(Steering, IoHostsGetLinksOfTheirOwn) {
  for (const std::size_t failed : {0U, 2U}) {
    const Fabric fabric =
        generate::generate(generate::fat_tree({.down = {18, 8}, .up = {6}}), {.failures = {.cables = failed}});
    const std::vector<EndpointId> io = NameIndex(fabric).endpoints("node[00000,00006,00012]");
    const auto links_shared = [&](const engines::AutoOptions& options) {
      const ForwardingTables tables = engines::route_auto(fabric, options).routing.tables;
      std::map<PortId, std::set<EndpointId>> served;
      for (const EndpointId from : fabric.hosts()) {
        for (const EndpointId to : io) {
          for (const PortId link : switch_links(fabric, tables, from, fabric.endpoint(to).lid)) served[link].insert(to);
        }
      }
      return std::ranges::count_if(served, [](const auto& entry) { return entry.second.size() > 1; });
    };
    EXPECT_GT(links_shared({}), 0);
    EXPECT_EQ(links_shared({.io_hosts = io}), 0);
  }
}

TEST(Steering, JobsGetLessLoadOnTheirBusiestLink) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(8, 3)), generate::random_graph(32, 6, 4, 1)}) {
    const Fabric fabric = generate::generate(plan);
    std::vector<EndpointId> hosts(fabric.hosts().begin(), fabric.hosts().end());
    Random(1).shuffle(hosts);
    const std::vector<std::vector<EndpointId>> jobs{{hosts.begin(), hosts.begin() + 32},
                                                    {hosts.begin() + 32, hosts.begin() + 64}};
    const auto busiest = [&](const engines::AutoOptions& options) {
      const ForwardingTables tables = engines::route_auto(fabric, options).routing.tables;
      LinkLoads loads(fabric.switch_ports().size());
      for (const std::vector<EndpointId>& job : jobs) {
        for (std::size_t pair = 0; pair < job.size() * job.size(); ++pair) {
          const Lid to = fabric.endpoint(job[pair % job.size()]).lid;
          for (const PortId link : switch_links(fabric, tables, job[pair / job.size()], to)) ++loads[link];
        }
      }
      return static_cast<double>(std::ranges::max(loads));
    };
    EXPECT_LT(busiest({.jobs = jobs}), 0.9 * busiest({}));
  }
}

TEST(Steering, AvoidedEquipmentCarriesNoHostRouteButStaysReachable) {
  for (const auto& [plan, name, near, far] :
       {std::tuple(generate::fat_tree(generate::full_tree_shape(8, 2)), "spine1", "leaf0", "spine2"),
        std::tuple(generate::fat_tree(generate::full_tree_shape(8, 3)), "spine5", "spine0", "core1")}) {
    const Fabric fabric = generate::generate(plan);
    const NodeId spine = NameIndex(fabric).node(name);
    const PortId cable = link_between(fabric, near, far);
    const Routing routing = engines::route_auto(fabric, {.avoid = {{spine}, {cable}}}).routing;
    const LinkLoads loads = count_routes(fabric, routing.tables);
    for (const PortId port : fabric.ports(spine)) EXPECT_EQ(loads[port], 0U);
    EXPECT_EQ(loads[cable] + loads[fabric.port(cable).peer], 0U);
    EXPECT_TRUE(walk_every_pair(fabric, routing).safe());
  }
}

TEST(Steering, SaysWhatCannotBeAvoided) {
  const Fabric fabric = generate::generate(generate::mesh({3}, 1));
  const engines::Solution solution = engines::route_auto(fabric, {.avoid = {{NameIndex(fabric).node("sw1")}}});
  EXPECT_THAT(texts_of(solution.notes), Contains(HasSubstr("\"sw1\" stays in use")));
  EXPECT_TRUE(walk_every_pair(fabric, solution.routing).safe());
}

TEST(Steering, RootsAreAHint) {
  const Fabric tree = generate::generate(generate::fat_tree(generate::full_tree_shape(4, 2)));
  const auto id = [](const Fabric& fabric, const char* name) { return fabric.as_switch(NameIndex(fabric).node(name)); };
  EXPECT_EQ(quality_score(tree, {.roots = {id(tree, "spine0"), id(tree, "spine1")}}).shift.worst, 1U);
  const Fabric ring = generate::generate(generate::torus({5, 5}, 1));
  EXPECT_THAT(texts_of(engines::route_auto(ring, {.roots = {id(ring, "sw0.0")}}).notes),
              Contains(HasSubstr("roots are not the top")));
}

}  // namespace
}  // namespace ibweave::test
