// Repairs of anyone's tables, judged by the naive walker.
#include "engines/repair/repair.h"

#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "analysis/score/patterns.h"
#include "fabric/name_index.h"
#include "fabric/switch_graph.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "pipeline/route.h"
#include "tables/carry_over.h"
#include "tables/changes.h"
#include "tables/link_loads.h"
#include "testing/broadcast.h"
#include "testing/hand_routes.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"
#include "testing/routing_folder.h"
#include "verify/transition.h"

namespace ibweave::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct Network {
  Fabric fabric;
  Routing routing;
};

Network routed(Fabric fabric, const engines::AutoOptions& steering = {}) {
  Routing routing = engines::route_auto(fabric, steering).routing;
  return {std::move(fabric), std::move(routing)};
}

Fabric without(const Fabric& fabric, const Equipment& removed) {
  Warnings ignored;
  return to_builder(fabric, removed).build(ignored);
}

bool have_same_sls(const Fabric& fabric, const PathSls& one, const PathSls& other) {
  for (const EndpointId from : fabric.hosts()) {
    for (const EndpointId to : fabric.hosts()) {
      const NodeId node = fabric.endpoint(from).node;
      if (one.sl(node, fabric.endpoint(to).lid) != other.sl(node, fabric.endpoint(to).lid)) return false;
    }
  }
  return true;
}

/// One step from an old network to a new fabric.
struct Step {
  Step(const Network& old, Fabric fabric, const engines::RepairOptions& options = {},
       const engines::AutoOptions& steering = {})
      : previous(carry_over(old.fabric, old.routing, fabric)), now(repaired(std::move(fabric), options, steering)) {}

  Network repaired(Fabric fabric, const engines::RepairOptions& options, const engines::AutoOptions& steering) {
    engines::Solution solution = engines::repair(fabric, previous, steering, options);
    notes = texts_of(solution.notes);
    return {std::move(fabric), std::move(solution.routing)};
  }

  [[nodiscard]] std::uint64_t changed() const {
    return count_changed_entries(now.fabric, previous.tables, now.routing.tables);
  }
  [[nodiscard]] bool afresh() const { return notes.front().starts_with("Routed the fabric afresh"); }

  /// Entries for hosts whose old route no longer arrives, and those that changed although it does.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> broken_and_moved() const {
    const NextHops old(now.fabric, previous.tables);
    std::pair<std::uint64_t, std::uint64_t> counts;
    for (const EndpointId host : now.fabric.hosts()) {
      const Lid lid = now.fabric.endpoint(host).lid;
      for (const SwitchId id : now.fabric.switches()) {
        const bool works = old.arrives(id, lid);
        counts.first += works ? 0U : 1U;
        counts.second += works && previous.tables.port(id, lid) != now.routing.tables.port(id, lid) ? 1U : 0U;
      }
    }
    return counts;
  }

  [[nodiscard]] bool kept_sls() const { return have_same_sls(now.fabric, previous.path_sls, now.routing.path_sls); }

  std::vector<std::string> notes;
  Routing previous;
  Network now;
};

double ebb_of(const Network& network) {
  return analysis::random_pairings(NextHops(network.fabric, network.routing.tables)).bandwidth;
}

Equipment random_losses(const Fabric& fabric, Random& random) {
  Equipment lost;
  const std::vector<PortId> cables = fabric.cables();
  for (std::size_t i = random.below(4); i > 0 && cables.size() > 8; --i)
    lost.cables.push_back(cables[random.below(cables.size())]);
  if (random.below(3) == 0 && fabric.switches().size() > 2)
    lost.nodes.emplace_back(random.below(fabric.switches().size()));
  return lost;
}

RC_GTEST_PROP(Repair, KeepsAnyFabricSafeThroughFailuresAndReturns, (std::uint64_t seed)) {
  Random random(seed);
  const Fabric whole = random_fabric(seed);
  Network network = routed(whole, {.lanes = 1 + random.below(2) * random.below(8), .effort = engines::Effort::kFast});
  for (int event = 0; event < 3; ++event) {
    engines::RepairOptions options{.with_escape_tree = random.below(2) == 0};
    if (random.below(4) == 0) options.max_changes = random.below(40);
    Step step(network, without(whole, random_losses(whole, random)), options);
    const auto& [fabric, routing] = step.now;
    RC_ASSERT(!options.with_escape_tree ||
              routing.escape_tree.size() == fabric.switches().size() - fabric.islands().switches.size());
    const NaiveResult walked = walk_every_pair(fabric, with_broadcast(fabric, routing));
    RC_ASSERT(walked.unreachable + walked.unproven == 0U);
    RC_ASSERT(!walked.credit_loop);
    network = std::move(step.now);
  }
}

RC_GTEST_PROP(Repair, MakesAnyTablesSafe, (std::uint64_t seed)) {
  Random random(seed);
  const Fabric fabric = random_fabric(seed);
  Routing old{shortest_tables(fabric, seed)};
  for (std::size_t i = random.below(3) * 10; i > 0 && !fabric.switches().empty(); --i) {
    old.tables.set(SwitchId(random.below(fabric.switches().size())), Lid(random.below(fabric.top_lid().index() + 1)),
                   PortNumber(random.below(12)));
  }
  const Routing routing = engines::repair(fabric, old, {}).routing;
  RC_ASSERT(walk_every_pair(fabric, routing).safe());
}

RC_GTEST_PROP(Repair, ChangesNothingForOthersWhenHostsComeAndGo, (std::uint64_t seed)) {
  const Fabric whole = random_fabric(seed, {.islands = false});
  RC_PRE(whole.hosts().size() > 4);
  const engines::RepairOptions options{.with_escape_tree = true};
  const Fabric fewer = without(whole, {{whole.endpoint(whole.hosts()[seed % whole.hosts().size()]).node}});
  const engines::AutoOptions steering{.lanes = 1 + seed % 2, .effort = engines::Effort::kFast};
  const Step gone(routed(whole, steering), fewer, options, steering);
  // A cable that only this host's routes used looks like one that has just returned.
  RC_PRE(std::ranges::none_of(gone.notes, [](const std::string& note) {
    return note.starts_with("Offered routes") || note.starts_with("Went back");
  }));
  RC_ASSERT(gone.changed() == 0U);
  const Step back(gone.now, whole, options, steering);
  RC_ASSERT(back.changed() == 0U);
  RC_ASSERT(walk_every_pair(whole, back.now.routing).safe());
}

TEST(Repair, MovesLittleButWhatIsBroken) {
  const std::vector<std::pair<generate::Blueprint, double>> cases{
      {generate::fat_tree(generate::full_tree_shape(8, 3)), 0},
      {generate::ragged_tree(10, 4, 8, 1), 0},
      {generate::dragonfly({.switches = 4, .hosts = 2, .global_links = 2}), 0.5},
      {generate::torus({5, 5, 3}, 2), 0.5}};
  for (const auto& [plan, share_moved] : cases) {
    const Step step(routed(generate::generate(plan)), generate::generate(plan, {.failures = {.cables = 1}}));
    const auto [broken, moved] = step.broken_and_moved();
    EXPECT_GT(broken, 0U);
    EXPECT_LE(static_cast<double>(moved), share_moved * static_cast<double>(broken));
    EXPECT_GT(ebb_of(step.now), 0.95 * ebb_of(routed(step.now.fabric)));
  }
}

TEST(Repair, GivesReturnedCablesAndSwitchesTheirShare) {
  const generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(8, 3));
  const Network whole = routed(generate::generate(plan));
  const Step failed(whole, generate::generate(plan, {.failures = {.cables = 4, .switches = 1}}));
  const Step returned(failed.now, whole.fabric);
  EXPECT_LT(ebb_of(failed.now), 0.96 * ebb_of(whole));
  EXPECT_GT(ebb_of(returned.now), 0.98 * ebb_of(whole));
  EXPECT_EQ(Step(returned.now, whole.fabric).changed(), 0U);
}

TEST(Repair, MovesBackJustWhatASwitchMovedWhenItLeft) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(4, 3)), generate::torus({4, 4}, 2)}) {
    const Network whole = routed(generate::generate(plan));
    for (const SwitchId id : whole.fabric.switches()) {
      const Step gone(whole, without(whole.fabric, {{Fabric::node_of(id)}}));
      EXPECT_TRUE(Step(gone.now, whole.fabric).now.routing.tables == whole.routing.tables) << id.index();
    }
  }
}

TEST(Repair, EndsAColdBootAsGoodAsFreshAndKeepsTheSlsOfThoseThatWereUp) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(8, 3)), generate::torus({12, 4}, 2)}) {
    const engines::AutoOptions steering{.lanes = 2, .effort = engines::Effort::kFast};
    const Network whole = routed(generate::generate(plan), steering);
    Equipment off;
    for (const EndpointId host : whole.fabric.hosts().subspan(3)) off.nodes.push_back(whole.fabric.endpoint(host).node);
    Random(1).shuffle(off.nodes);
    Network network = routed(without(whole.fabric, off), steering);
    while (!off.nodes.empty()) {
      off.nodes.resize(off.nodes.size() - std::min(off.nodes.size(), 2 * network.fabric.hosts().size()));
      Step step(network, without(whole.fabric, off), {}, steering);
      const PathSls after = carry_over(step.now.fabric, step.now.routing, network.fabric).path_sls;
      EXPECT_TRUE(have_same_sls(network.fabric, network.routing.path_sls, after));
      network = std::move(step.now);
    }
    EXPECT_TRUE(walk_every_pair(network.fabric, network.routing).safe());
    // Hosts that came up on SL 0 keep a torus from its datelines.
    EXPECT_GT(ebb_of(network), (whole.routing.needs_lanes() ? 0.92 : 0.99) * ebb_of(whole));
  }
}

TEST(Repair, LeavesNoHotSpotWhereAMeshLosesACable) {
  const generate::Blueprint plan = generate::mesh({12, 12}, 1);
  const Network whole = routed(generate::generate(plan));
  const auto most_routes = [](const Network& one) {
    return std::ranges::max(count_routes(one.fabric, one.routing.tables));
  };
  for (std::size_t i = 0; i < 3; ++i) {
    const Step step(whole, without(whole.fabric, {.cables = {whole.fabric.cables()[40 * i + 1]}}));
    EXPECT_LE(most_routes(step.now), 2.1 * static_cast<double>(most_routes(routed(step.now.fabric))));
  }
}

TEST(Repair, GraftsFreshEntriesOnlyOntoBrokenRoutesAfterManyFailures) {
  const generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(22, 3));
  const Step step(routed(generate::generate(plan)), generate::generate(plan, {.failures = {.cables = 130}}));
  EXPECT_THAT(step.notes.front(), HasSubstr("took the entries of a fresh routing"));
  EXPECT_EQ(step.broken_and_moved().second, 0U);
  EXPECT_EQ(verify::verify(step.now.fabric, step.now.routing).verdict(verify::Traffic::kAll), verify::Verdict::kSafe);
}

TEST(Repair, IsFollowedByAFreshRoutingIfTheVerifierRejectsIt) {
  const Fabric fabric = generate::generate(generate::torus({4}, 1));
  Routing old = routed(fabric).routing;
  old.sl2vl = uniform_sl2vl(fabric, LaneMap(kDropLane));
  const pipeline::RouteResult result = pipeline::route(fabric, {.previous = &old});
  EXPECT_EQ(result.verified.value().verdict(), verify::Verdict::kSafe);
  EXPECT_THAT(result.notes.front().text, HasSubstr("rejected the repair"));
}

TEST(Repair, PrefersRoutesThatCanBeInstalledUnderTraffic) {
  for (const generate::Blueprint& plan :
       {generate::hyperx({5, 4}, 2), generate::fat_tree({.down = {8, 6}, .up = {4}, .parallel = {2}})}) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      const Network whole = routed(generate::generate(plan, {.seed = seed}));
      const Step failed(whole, generate::generate(plan, {.seed = seed, .failures = {.cables = 1}}));
      const Step returned(failed.now, whole.fabric);
      for (const Step* const step : {&failed, &returned}) {
        EXPECT_GT(step->changed(), 0U);
        EXPECT_TRUE(verify::judge_mixtures(step->now.fabric, step->previous, step->now.routing).safe()) << seed;
      }
    }
  }
}

TEST(Repair, SpendsABudgetWhereItHelpsAndNeverMore) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(12, 2)));
  const Network lopsided = Step({fabric, {shortest_tables(fabric)}}, fabric).now;
  double ebb = ebb_of(lopsided);
  for (const std::uint64_t budget : {20U, 100U, 600U}) {
    const Step step(lopsided, fabric, {.max_changes = budget});
    EXPECT_LE(step.changed(), budget);
    EXPECT_GT(ebb_of(step.now), 1.02 * ebb);
    ebb = ebb_of(step.now);
  }
}

TEST(Repair, WithoutABudgetToSpareChangesOnlyWhatItMust) {
  const generate::Blueprint plan = generate::torus({4, 4, 3}, 2);
  const Network old = routed(generate::generate(plan));
  const Fabric damaged = generate::generate(plan, {.failures = {.cables = 2}});
  const Step least(old, damaged, {.max_changes = 0});
  EXPECT_LT(least.changed(), Step(old, damaged).changed());
  EXPECT_THAT(least.notes, Contains(HasSubstr("over the budget")));
  EXPECT_LE(Step(old, damaged, {.max_changes = least.changed() + 25}).changed(), least.changed() + 25);
}

TEST(Repair, KeepsEveryPairsSlOnATorus) {
  const generate::Blueprint plan = generate::torus({12, 9}, 1);
  Network network = routed(generate::generate(plan), {.lanes = 2, .effort = engines::Effort::kFast});
  ASSERT_FALSE(network.routing.path_sls.all_zero());
  for (const std::size_t failed : {1U, 2U, 0U}) {
    Step step(network, generate::generate(plan, {.failures = {.cables = failed}}), {.with_escape_tree = true});
    EXPECT_TRUE(!step.afresh() && step.kept_sls()) << failed;
    EXPECT_TRUE(walk_every_pair(step.now.fabric, step.now.routing).safe());
    network = std::move(step.now);
  }
}

TEST(Repair, SaysWhenItMustStartAfresh) {
  const Network old = routed(generate::generate(generate::torus({14}, 1)), {.lanes = 2});
  const Step fewer_lanes(old, old.fabric, {.lane_limit = 1});
  EXPECT_THAT(fewer_lanes.notes.front(), HasSubstr("afresh, since the old tables use 2 lanes"));
  EXPECT_EQ(walk_every_pair(old.fabric, fewer_lanes.now.routing).lanes, 1U);
  EXPECT_TRUE(Step({old.fabric, {ForwardingTables(old.fabric)}}, old.fabric).afresh());
}

TEST(Repair, DrainsWhatIsToBeAvoided) {
  const Network old = routed(generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2))));
  const NodeId spine = NameIndex(old.fabric).node("spine1");
  const Step drained(old, old.fabric, {}, {.avoid = {{spine}}});
  const LinkLoads loads = count_routes(old.fabric, drained.now.routing.tables);
  for (const PortId port : old.fabric.ports(spine)) EXPECT_EQ(loads[port], 0U);
  EXPECT_TRUE(walk_every_pair(old.fabric, drained.now.routing).safe());
  EXPECT_GT(ebb_of(Step(drained.now, old.fabric).now), 0.98 * ebb_of(old));
}

}  // namespace
}  // namespace ibweave::test
