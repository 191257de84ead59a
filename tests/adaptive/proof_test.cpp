// The proof of adaptive routings, judged by the naive walker.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "analysis/group_findings.h"
#include "analysis/trace.h"
#include "engines/auto/auto_engine.h"
#include "testing/fabric_text.h"
#include "testing/hand_groups.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"
#include "testing/routing_folder.h"
#include "verify/choice_rows.h"

namespace ibweave::test {
namespace {

void add_random_lanes(const Fabric& fabric, Random& random, Routing& routing) {
  if (random.below(2) == 0) {
    const bool goes_by_source = random.below(2) == 0;
    routing.path_sls = path_sls_from(
        fabric, [&](NodeId node, Lid) { return Sl(goes_by_source ? node.index() % 3 : random.below(3)); });
  }
  for (const SwitchId id : fabric.switches()) {
    if (random.below(3) > 0) continue;
    const IdRange<PortNumber> numbers(0, fabric.ports(id).size());
    for (const PortNumber in : numbers) {
      for (const PortNumber out : numbers) {
        LaneMap map;
        for (const Sl sl : IdRange<Sl>(0, 3)) map.set(sl, random.below(300) == 0 ? kDropLane : Lane(random.below(3)));
        if (random.below(300) > 0) routing.sl2vl.set(fabric, id, in, out, map);
      }
    }
  }
}

Routing random_adaptive_routing(const Fabric& fabric, std::uint64_t seed) {
  Random random(seed);
  Routing routing = random.below(2) == 0 ? Routing{shortest_tables(fabric, seed)}
                                         : engines::route_auto(fabric, {.effort = engines::Effort::kFast}).routing;
  routing.groups = random_groups(fabric, random, random.below(2) * random.below(6));
  if (random.below(3) == 0) add_random_lanes(fabric, random, routing);
  if (random.below(5) == 0 && !fabric.switches().empty()) {
    const SwitchId id(random.below(fabric.switches().size()));
    routing.tables.set(id, fabric.top_lid(), PortNumber());
    routing.tables.set_partial(id, random.below(2) == 0);
  }
  return routing;
}

RC_GTEST_PROP(AdaptiveProof, AgreesWithAWalkerThatTriesEveryChoice, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.max_lmc = 1});
  const Routing routing = random_adaptive_routing(fabric, seed);
  const verify::Verification found = verify::verify(fabric, routing);
  const auto kind = static_cast<std::size_t>(seed % verify::kTrafficKinds);
  const NaiveResult walked = walk_every_pair(fabric, routing, static_cast<Pairs>(kind));
  const verify::TrafficReport& report = found.reports[kind];
  RC_ASSERT(report.unreachable_pairs == walked.unreachable);
  RC_ASSERT(report.unproven_pairs == walked.unproven);
  RC_ASSERT(report.credit_loop.empty() == !walked.credit_loop);
  for (std::size_t i = 0; i < report.credit_loop.size(); ++i) {
    const verify::LoopStep& step = report.credit_loop[i];
    const verify::LoopStep& next = report.credit_loop[(i + 1) % report.credit_loop.size()];
    RC_ASSERT(walked.waits.contains({{step.link, step.lane}, {next.link, next.lane}}));
    RC_ASSERT(step.cause.source.valid());
  }
}

RC_GTEST_PROP(AdaptiveProof, ShowsChoicesThatLeadToEachFault, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.max_lmc = 0});
  Random random(seed);
  Routing routing{shortest_tables(fabric, seed)};
  routing.groups = random_groups(fabric, random, 5);
  const verify::SwitchModel model(fabric, routing, false);
  const verify::Verification found = verify::verify(fabric, routing);
  for (const verify::Fault& fault : found.of(verify::Traffic::kAll).faults) {
    RC_ASSERT(!fault.choices.empty());  // the static ports are sound
    RC_ASSERT(analysis::trace_path(model, fault.example).fate != verify::Fate::kArrives);
    if (fault.fate == verify::Fate::kForwardingLoop) continue;
    Routing chosen{routing.tables};
    for (const auto& [at, port] : fault.choices) chosen.tables.set(at, fault.example.destination, port);
    RC_ASSERT(!links_to(fabric, chosen.tables, fault.example.source, fault.example.destination));
  }
}

RC_GTEST_PROP(AdaptiveProof, WithGroupsOfOnePortIsTheStaticOne, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed);
  Random random(seed);
  Routing routing{shortest_tables(fabric, seed)};
  for (std::size_t i = random.below(4); i > 0 && !fabric.switches().empty(); --i) {
    routing.tables.set(SwitchId(random.below(fabric.switches().size())),
                       Lid(random.below(fabric.top_lid().index() + 1)), PortNumber(random.below(8)));
  }
  const verify::Verification fixed = verify::verify(fabric, routing);
  routing.groups = one_port_groups(fabric, routing.tables);
  const verify::Verification adaptive = verify::verify(fabric, routing);
  const auto summary = [](const verify::TrafficReport& report) {
    std::vector<std::tuple<int, std::size_t, std::size_t, std::uint64_t>> all;
    for (const verify::Fault& fault : report.faults)
      all.emplace_back(static_cast<int>(fault.fate), fault.where.index(), fault.port.index(),
                       fault.pairs + fault.choices.size());
    for (const verify::LoopStep& step : report.credit_loop)
      all.emplace_back(-1, step.link.index(), step.cause.destination.index(), step.choices.size());
    return all;
  };
  for (std::size_t kind = 0; kind < verify::kTrafficKinds; ++kind)
    RC_ASSERT(summary(adaptive.reports[kind]) == summary(fixed.reports[kind]));
  RC_ASSERT(!adaptive.way_back);
}

class AdaptiveTree : public testing::Test {
 protected:
  AdaptiveTree() { routing.groups = shortest_groups(fabric); }

  /// Changes the group of the first host's switch, for a host elsewhere.
  void change_group(const std::function<void(PortSet&)>& change) {
    const AdaptiveGroups old = routing.groups;
    routing.groups = groups_from(fabric, [&](SwitchId id, Lid lid) {
      PortSet ports = old.ports(id, lid);
      if (id == leaf && lid == far.lid) change(ports);
      return ports;
    });
  }

  Fabric fabric = fabric_of(gen_text("tree --radix 6 --levels 3 --in-order"));
  Routing routing = engines::route_auto(fabric, {}).routing;
  SwitchId leaf = fabric.endpoint(fabric.hosts().front()).home;
  const Endpoint& far = fabric.endpoint(fabric.hosts().back());
};

TEST_F(AdaptiveTree, IsProvenByItsRowsWithoutAWalkUnlessAChoiceIsFaulty) {
  const auto walks = [&] {
    const verify::SwitchModel model(fabric, routing, false);
    verify::DependencyGraph dependencies(model, 1);
    return std::ranges::count(verify::add_choices_by_row(model, dependencies), true);
  };
  EXPECT_EQ(walks(), 0);
  EXPECT_EQ(verify::verify(fabric, routing).verdict(verify::Traffic::kAll), verify::Verdict::kSafe);
  EXPECT_TRUE(analysis::find_odd_groups(fabric, routing).empty());
  change_group([](PortSet& ports) { ports.add(PortNumber(9)); });
  EXPECT_EQ(walks(), 1);
  EXPECT_EQ(verify::verify(fabric, routing).of(verify::Traffic::kBetweenHosts).unreachable_pairs, 3U);
}

TEST_F(AdaptiveTree, HasAnOddGroupWhereALeafLacksAnUplink) {
  const PortNumber uplink = routing.tables.port(leaf, far.lid);
  change_group([&](PortSet& ports) { ports.remove(uplink); });
  const std::vector<analysis::GroupFinding> found = analysis::find_odd_groups(fabric, routing);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].fault, analysis::GroupFault::kMissingPort);
  EXPECT_EQ(std::pair(found[0].at, found[0].example), std::pair(leaf, far.lid));
  EXPECT_TRUE(found[0].ports.contains(uplink) && found[0].ports.size() == 1);
}

TEST(AdaptiveProof, FindsAMissingPortThatAnotherGroupRightlyLacks) {
  const Fabric fabric = fabric_of(gen_text("tree --radix 8 --fail-cables 1"));
  const AdaptiveGroups whole = shortest_groups(fabric);
  const SwitchId leaf = fabric.endpoint(fabric.hosts().front()).home;
  for (const EndpointId host : fabric.hosts()) {
    const Lid target = fabric.endpoint(host).lid;
    whole.ports(leaf, target).for_each([&](PortNumber port) {
      const auto less_one = [&](SwitchId id, Lid lid) {
        PortSet ports = whole.ports(id, lid);
        if (id == leaf && fabric.endpoint(fabric.owner(lid)).home == fabric.endpoint(host).home) ports.remove(port);
        return ports;
      };
      const auto found = analysis::find_odd_groups(
          fabric, {.tables = shortest_tables(fabric), .groups = groups_from(fabric, less_one)});
      EXPECT_TRUE(found.size() == 1 && found[0].ports.contains(port)) << target.index() << ' ' << port.index();
    });
  }
}

TEST(AdaptiveProof, FindsNothingOddInShortestGroupsOfDamagedTrees) {
  for (const char* shape :
       {"tree --radix 8 --fail-cables 4", "tree --radix 6 --levels 3 --fail-cables 8", "torus 5x5"}) {
    const Fabric fabric = fabric_of(gen_text(shape));
    const Routing routing{.tables = shortest_tables(fabric), .groups = shortest_groups(fabric)};
    EXPECT_TRUE(analysis::find_odd_groups(fabric, routing).empty()) << shape;
  }
}

}  // namespace
}  // namespace ibweave::test
