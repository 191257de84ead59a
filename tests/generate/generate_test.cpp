#include "generate/generate.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "fabric/name_index.h"
#include "fabric/switch_graph.h"
#include "generate/families.h"
#include "testing/oddities.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Switches, hosts, cables between switches, and the most of those between any two switches.
auto sizes_of(const generate::Blueprint& plan) {
  const Fabric fabric = generate::generate(plan);
  const SwitchGraph graph(fabric);
  std::uint32_t diameter = 0;
  for (const Vertex v : graph.vertices())
    diameter = std::max(diameter, std::ranges::max(hops_from(graph, std::span(&v, 1))));
  return std::tuple(fabric.switches().size(), fabric.hosts().size(), graph.channels().size() / 2, diameter);
}

/// Each cable with everything that identifies its ends.
std::set<std::string> cables_of(const Fabric& fabric) {
  const auto end = [&](PortId id) {
    const Port& port = fabric.port(id);
    const EndpointId owner = port.endpoint.valid() ? port.endpoint : Fabric::endpoint_of(fabric.as_switch(port.node));
    return fabric.node(port.node).description + to_string(fabric.endpoint(owner).guid) + " port " +
           std::to_string(port.number.index()) + " lid " + std::to_string(fabric.endpoint(owner).lid.index());
  };
  std::set<std::string> cables;
  for (const PortId id : fabric.cables()) cables.insert(end(id) + " to " + end(fabric.port(id).peer));
  return cables;
}

TEST(Families, HaveTheirTextbookSizes) {
  EXPECT_THAT(sizes_of(generate::fat_tree(generate::full_tree_shape(8, 1))), FieldsAre(1, 8, 0, 0));
  EXPECT_THAT(sizes_of(generate::fat_tree(generate::full_tree_shape(36, 2))), FieldsAre(54, 648, 648, 2));
  EXPECT_THAT(sizes_of(generate::fat_tree(generate::full_tree_shape(8, 3))), FieldsAre(80, 128, 256, 4));
  EXPECT_THAT(sizes_of(generate::fat_tree(generate::full_tree_shape(4, 4))), FieldsAre(56, 32, 96, 6));
  EXPECT_THAT(sizes_of(generate::fat_tree({.down = {6, 4}, .up = {2}, .parallel = {2}})), FieldsAre(6, 24, 16, 2));
  EXPECT_THAT(sizes_of(generate::mesh({4, 3}, 2)), FieldsAre(12, 24, 17, 5));
  EXPECT_THAT(sizes_of(generate::torus({4, 5, 2, 1}, 1)), FieldsAre(40, 40, 120, 5));
  EXPECT_THAT(sizes_of(generate::hypercube(5, 1)), FieldsAre(32, 32, 80, 5));
  EXPECT_THAT(sizes_of(generate::hyperx({4, 3}, 2)), FieldsAre(12, 24, 30, 2));
  EXPECT_THAT(sizes_of(generate::dragonfly({.switches = 4, .hosts = 2, .global_links = 2})), FieldsAre(36, 72, 90, 3));
  EXPECT_THAT(sizes_of(generate::dragonfly({.switches = 4, .hosts = 1, .global_links = 2, .groups = 3})),
              FieldsAre(12, 12, 30, 2));
  EXPECT_THAT(sizes_of(generate::dragonfly_plus({.groups = 4, .leaves = 3, .spines = 2, .hosts = 2})),
              FieldsAre(20, 24, 36, 3));
  EXPECT_THAT(sizes_of(generate::slim_fly(3, 1)), FieldsAre(18, 18, 45, 2));
  EXPECT_THAT(sizes_of(generate::slim_fly(5, 4)), FieldsAre(50, 200, 175, 2));
  EXPECT_THAT(sizes_of(generate::slim_fly(7, 1)), FieldsAre(98, 98, 539, 2));
  EXPECT_THAT(sizes_of(generate::slim_fly(13, 1)), FieldsAre(338, 338, 3211, 2));
  EXPECT_THAT(sizes_of(generate::random_graph(20, 5, 2, 1)), FieldsAre(20, 40, 50, testing::Lt(6)));
  EXPECT_THAT(sizes_of(generate::ragged_tree(10, 4, 1, 1)), FieldsAre(14, 14, 37, 3));
  for (const bool loose : {false, true}) {
    const generate::DirectorShape shape{
        .leaves = 6, .hosts = 4, .directors = 2, .radix = 8, .empty_cards = 1, .is_loose = loose};
    EXPECT_THAT(sizes_of(generate::director_tree(shape, 1)), FieldsAre(22, 24, 56, 6));
  }
  EXPECT_THAT(sizes_of(generate::director_tree({.leaves = 2, .hosts = 2, .radix = 4, .levels = 4, .storage = 1}, 1)),
              FieldsAre(14, 5, 20, testing::Le(6)));
}

TEST(Families, PutEachAdapterOfAServerOnItsOwnRail) {
  const Fabric fabric = generate::generate(generate::rail_tree({.down = {3, 8}, .up = {3}}, 4));
  std::set<std::string> leaves;
  for (const EndpointId adapter : NameIndex(fabric).endpoints("node00004")) {
    leaves.insert(fabric.node(fabric.endpoint(adapter).home).description);
  }
  EXPECT_THAT(leaves, testing::ElementsAre("leaf4", "leaf5", "leaf6", "leaf7"));
}

TEST(Families, RefuseImpossibleSizes) {
  const auto refusal = [](const char* cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); };
  EXPECT_THAT([] { generate::torus({SIZE_MAX, SIZE_MAX}, 1); }, refusal("49,151"));
  EXPECT_THAT([] { generate::hypercube(SIZE_MAX, 1); }, refusal("49,151"));
  EXPECT_THAT([] { generate::fat_tree(generate::full_tree_shape(64, 4)); }, refusal("49,151"));
  EXPECT_THAT([] { generate::full_tree_shape(4, SIZE_MAX); }, refusal("levels"));
  EXPECT_THAT([] { generate::mesh({2}, SIZE_MAX); }, refusal("254 ports"));
  EXPECT_THAT([] { generate::random_graph(4, SIZE_MAX, 1, 1); }, refusal("254 ports"));
  EXPECT_THAT([] { generate::director_tree({.leaves = 9, .radix = 8}, 1); }, refusal("has room for 8"));
  EXPECT_THAT([] { generate::director_tree({.leaves = 1, .directors = 5, .radix = 8}, 1); }, refusal("cannot reach"));
  EXPECT_THAT([] { generate::director_tree({.leaves = 1, .storage = SIZE_MAX - 1}, 1); }, refusal("49,151"));
  EXPECT_THAT([] { generate::mesh({3, 0}, 1); }, refusal("size is 0"));
  EXPECT_THAT([] { generate::slim_fly(9, 1); }, refusal("odd prime"));
  EXPECT_THAT([] { generate::fat_tree({.down = {2, 2}}); }, refusal("do not match"));
  EXPECT_THAT([] { generate::generate(generate::mesh({20, 20}, 1), {.lmc = 7}); }, refusal("lower LMC"));
  EXPECT_THAT([] { generate::generate(generate::mesh({3}, 1), {.failures = {.cables = 3}}); }, refusal("only 2"));
  EXPECT_THAT([] { generate::generate(generate::mesh({3}, 1), {.failures = {.switches = 3}}); },
              refusal("at least one"));
}

TEST(Generate, FailsExactlyWhatIsAskedAndSparesHosts) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2)),
                                           {.failures = {.cables = 3, .switches = 1}});
  EXPECT_EQ(fabric.hosts().size(), 32);
  EXPECT_EQ(fabric.switches().size(), 11);
  EXPECT_EQ(fabric.cables().size(), 64 - 8 - 3);
  EXPECT_EQ(generate::generate(generate::torus({10, 10}, 0), {.failures = {.cable_percent = 2.5}}).cables().size(),
            195);
}

TEST(Generate, AddsWhatTheOptionsAndAmendmentsSay) {
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(4, 2));
  plan.connect(plan.find("node00000"), plan.find("leaf1"));
  add_router(plan, plan.find("spine0"));
  set_link(plan, plan.find("spine1"), plan.find("leaf0"), {.width = 1, .speed = Speed::kSdr});
  const Fabric fabric = generate::generate(plan, {.lmc = 2, .without_lids = true, .aggregation_nodes = true});
  EXPECT_EQ(fabric.hosts().size(), 9);
  EXPECT_EQ(fabric.count(Role::kRouter), 1);
  EXPECT_EQ(fabric.count(Role::kAggregationNode), 6);
  EXPECT_EQ(fabric.max_lmc(), 2);
  EXPECT_EQ(fabric.assigned_lid_count(), fabric.endpoints().size());
  EXPECT_EQ(fabric.megabits_per_second(NameIndex(fabric).cable("leaf0:4")), 2'000);
}

TEST(Generate, ShufflesByTheSeed) {
  const generate::Blueprint plan = generate::torus({3, 3}, 2);
  EXPECT_EQ(cables_of(generate::generate(plan, {.seed = 5})), cables_of(generate::generate(plan, {.seed = 5})));
  EXPECT_NE(cables_of(generate::generate(plan, {.seed = 5})), cables_of(generate::generate(plan, {.seed = 6})));
  EXPECT_NE(cables_of(generate::generate(plan)), cables_of(generate::generate(plan, {.shuffle_ports = true})));
  const Fabric in_order = generate::generate(plan, {.shuffle_addresses = false});
  EXPECT_EQ(in_order.node(in_order.endpoint(in_order.owner(Lid(2))).node).description, "sw0.1");
}

RC_GTEST_PROP(Generate, MoreFailuresGiveTheSameFabricLater, (std::uint64_t seed)) {
  Random random(seed);
  const generate::Blueprint plan = random_blueprint(random);
  generate::GenerateOptions options{.seed = seed, .shuffle_ports = true, .lmc = random.below(3)};
  std::set<std::string> before = cables_of(generate::generate(plan, options));
  for (int step = 0; step < 3; ++step) {
    options.failures.cable_percent += static_cast<double>(random.below(20));
    options.failures.switches += random.below(plan.all(Role::kSwitch).size() / 4 + 1);
    const std::set<std::string> after = cables_of(generate::generate(plan, options));
    RC_ASSERT(std::ranges::includes(before, after));
    before = after;
  }
}

TEST(RandomFabric, ShrinksToTheLeastThatFails) {
  std::optional<Fabric> last_failure;
  const rc::detail::TestResult result = rc::detail::checkTestable([&](std::uint64_t seed) {
    const Fabric fabric = random_fabric(seed, {.islands = false});
    if (fabric.switches().size() < 3) return;
    last_failure = fabric;
    RC_FAIL("three switches");
  });
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_THAT(report.str(), testing::HasSubstr("3 switches, 1 host, LMC 0\n"));
  EXPECT_EQ(last_failure ? last_failure->cables().size() : 0, 3U);
}

RC_GTEST_PROP(RandomFabric, StaysInOnePieceIfAsked, (std::uint64_t seed)) {
  RC_ASSERT(random_fabric(seed, {.islands = false}).islands().switches.size() == 1U);
}

}  // namespace
}  // namespace ibweave::test
