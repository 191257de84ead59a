#include <map>
#include <random>
#include <set>

#include <gmock/gmock.h>

#include "generate/families.h"
#include "generate/generate.h"
#include "linktest/locate.h"
#include "linktest/plan.h"
#include "pipeline/route.h"
#include "support/parallel.h"
#include "testing/engines.h"
#include "testing/hand_routes.h"
#include "testing/oddities.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using testing::IsEmpty;
using Signatures = std::map<PortId, std::vector<std::size_t>>;

std::vector<EndpointId> all_hosts(const Fabric& fabric) { return {fabric.hosts().begin(), fabric.hosts().end()}; }

/// For each link, the flows that can run over it, from a walk of every pair.
Signatures possible_flows(const Fabric& fabric, const ForwardingTables& tables, const std::vector<EndpointId>& hosts) {
  Signatures flows;
  std::size_t number = 0;
  for (const EndpointId from : hosts) {
    for (const EndpointId to : hosts) {
      if (from == to || !links_to(fabric, tables, to, fabric.endpoint(from).lid)) continue;
      for (const Lid lid : fabric.endpoint(to).lids()) {
        ++number;
        for (const PortId link : links_to(fabric, tables, from, lid).value_or(std::vector<PortId>()))
          flows[link].push_back(number);
      }
    }
  }
  return flows;
}

/// The same for a plan, whose flows must arrive without a clash.
Signatures planned_flows(const Fabric& fabric, const ForwardingTables& tables, const linktest::LinkPlan& plan) {
  Signatures flows;
  std::set<std::pair<std::size_t, PortId>> taken;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    const auto& [stage, flow] = plan.rows[i];
    const auto links = links_to(fabric, tables, flow.from, flow.to).value_or(std::vector<PortId>());
    EXPECT_FALSE(links.empty());
    EXPECT_NE(flow.from, fabric.owner(flow.to));
    EXPECT_TRUE(links_to(fabric, tables, fabric.owner(flow.to), fabric.endpoint(flow.from).lid));
    for (const PortId link : links) {
      EXPECT_TRUE(taken.emplace(stage, link).second);
      flows[link].push_back(i);
    }
  }
  return flows;
}

/// The links, in sets of equal signature.
std::set<std::vector<PortId>> classes_of(const Signatures& signatures) {
  std::map<std::vector<std::size_t>, std::vector<PortId>> by_flows;
  for (const auto& [link, flows] : signatures) by_flows[flows].push_back(link);
  std::set<std::vector<PortId>> classes;
  for (const auto& [flows, links] : by_flows) classes.insert(links);
  return classes;
}

TEST(LinkPlan, CoversAndSeparatesAllThatAnyFlowsCould) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    const Fabric fabric = random_fabric(seed, {.max_lmc = 1});
    ForwardingTables tables = shortest_tables(fabric, seed);
    Random random(seed);
    std::vector<EndpointId> hosts = all_hosts(fabric);
    random.shuffle(hosts);
    hosts.resize(std::min<std::size_t>(hosts.size(), 2 + random.below(50)));
    for (std::size_t i = 0; i < 20 * (seed % 2) && !hosts.empty(); ++i) {
      tables.set(fabric.switches()[random.below(fabric.switches().size())],
                 fabric.endpoint(hosts[random.below(hosts.size())]).lid, PortNumber(random.below(8)));
    }
    const Signatures possible = possible_flows(fabric, tables, hosts);
    const linktest::LinkPlan cover = linktest::plan_link_test(NextHops(fabric, tables), {hosts});
    EXPECT_EQ(planned_flows(fabric, tables, cover).size(), possible.size());
    EXPECT_EQ(cover.links, possible.size());
    EXPECT_LE(cover.lower_bound, cover.stages);
    for (const linktest::UntestableLink& entry : cover.untestable) EXPECT_FALSE(possible.contains(entry.link));

    const linktest::LinkPlan plan =
        linktest::plan_link_test(NextHops(fabric, tables), {.hosts = hosts, .locate = true});
    std::set<std::vector<PortId>> classes = classes_of(possible);
    EXPECT_EQ(classes_of(planned_flows(fabric, tables, plan)), classes);
    std::erase_if(classes, [](const std::vector<PortId>& links) { return links.size() == 1; });
    EXPECT_THAT(plan.alike, testing::ElementsAreArray(classes));
  }
}

TEST(LinkPlan, SaysWhyALinkIsUntestable) {
  generate::Blueprint blueprint = generate::fat_tree({{2, 3}, {2}});
  blueprint.connect(blueprint.find("spine0"), blueprint.find("spine1"));
  add_router(blueprint, blueprint.find("leaf0"));
  const Fabric fabric = generate::generate(blueprint, {.shuffle_addresses = false, .aggregation_nodes = true});
  ForwardingTables tables = shortest_tables(fabric);
  std::vector<EndpointId> hosts = all_hosts(fabric);
  hosts.pop_back();
  tables.set(fabric.endpoint(hosts[0]).home, fabric.endpoint(hosts[0]).lid, PortNumber());
  const linktest::LinkPlan plan = linktest::plan_link_test(NextHops(fabric, tables), {hosts});
  std::map<linktest::Obstacle, int> counts;
  for (const linktest::UntestableLink& entry : plan.untestable) ++counts[entry.obstacle];
  EXPECT_EQ(counts, (std::map<linktest::Obstacle, int>{{linktest::Obstacle::kHostsLeftOut, 2},
                                                       {linktest::Obstacle::kBrokenRoutes, 2},
                                                       {linktest::Obstacle::kNoHost, 2},
                                                       {linktest::Obstacle::kUnused, 6},
                                                       {linktest::Obstacle::kOffPath, 2}}));
  EXPECT_EQ(plan.broken_routes, 4);
}

TEST(LinkPlan, KeepsToBaseLidsAndSaysWhatThatCosts) {
  const Fabric fabric = generate::generate(generate::fat_tree({{1, 2}, {4}}), {.lmc = 3});
  const ForwardingTables tables = shortest_tables(fabric, 1);
  const linktest::LinkPlan any = linktest::plan_link_test(NextHops(fabric, tables), {all_hosts(fabric)});
  const linktest::LinkPlan base = linktest::plan_link_test(
      NextHops(fabric, tables), {.hosts = all_hosts(fabric), .locate = true, .lids = linktest::LidChoice::kBase});
  for (const linktest::PlanRow& row : base.rows) EXPECT_EQ(row.flow.to, fabric.endpoint(fabric.owner(row.flow.to)).lid);
  EXPECT_LT(base.links, any.links);
  EXPECT_EQ(std::ranges::count(base.untestable, linktest::Obstacle::kOtherLids, &linktest::UntestableLink::obstacle),
            any.links - base.links);
}

TEST(LinkPlan, DoesNotBlameTheTablesForIslands) {
  generate::Blueprint blueprint = generate::mesh({2}, 2);
  blueprint.add_host(blueprint.add_switch("apart"));
  const Fabric fabric = generate::generate(blueprint);
  const ForwardingTables tables = shortest_tables(fabric);
  const linktest::LinkPlan plan = linktest::plan_link_test(NextHops(fabric, tables), {all_hosts(fabric)});
  EXPECT_EQ(plan.links, 10);
  EXPECT_EQ(plan.broken_routes, 0);
  const auto lonely = testing::Field(&linktest::UntestableLink::obstacle, linktest::Obstacle::kNoHost);
  EXPECT_THAT(plan.untestable, testing::ElementsAre(lonely, lonely));
}

TEST(LinkPlan, IsTheSameOnAnyNumberOfThreads) {
  const Fabric fabric =
      generate::generate(generate::fat_tree(generate::full_tree_shape(12, 3)), {.failures = {.cables = 9}});
  const ForwardingTables tables = shortest_tables(fabric, 1);
  const auto plan = [&] {
    return linktest::plan_link_test(NextHops(fabric, tables), {.hosts = all_hosts(fabric), .locate = true}).rows;
  };
  std::vector<linktest::PlanRow> alone;
  run_with_threads(1, [&] { alone = plan(); });
  EXPECT_EQ(alone, plan());
}

/// A tree under ftree's tables, on which flows run at 96% of the slowest link, with 3% of noise.
class Trials {
 public:
  explicit Trials(const generate::Blueprint& blueprint, bool locate = true)
      : fabric(generate::generate(blueprint)),
        tables(
            pipeline::route(fabric, {.engines = engine_chain("ftree")}).verified.value().routing().tables),  // NOLINT
        routes(fabric, tables),
        plan(linktest::plan_link_test(routes, {.hosts = all_hosts(fabric), .locate = locate})) {}

  /// One direction of a cable, or both, at `share` of the line rate. Returns the cable.
  PortId add_fault(double share) {
    const std::vector<PortId> cables = fabric.cables();
    const PortId cable = cables[random() % cables.size()];
    const std::uint64_t directions = 1 + random() % 3;
    if ((directions & 1) != 0) faults[cable] = share;
    if ((directions & 2) != 0) faults[fabric.port(cable).peer] = share;
    return cable;
  }

  std::vector<linktest::Measurement> measure() {
    std::vector<linktest::Measurement> results;
    for (const linktest::PlanRow& row : plan.rows) {
      double gbps = 1e9;
      for (const PortId link : linktest::links_of(routes, row.flow)) {
        gbps = std::min(gbps, fabric.megabits_per_second(link) / 1000.0 * (faults.contains(link) ? faults[link] : 1));
      }
      results.push_back({row, gbps * 0.96 * noise(random)});
    }
    faults.clear();
    return results;
  }

  /// 0 for the flows whose data cross these links, and, if `answers` count, for those whose acknowledgements do.
  std::vector<linktest::Measurement> measure_without(const std::set<PortId>& dead, bool answers) {
    const auto crosses = [&](linktest::Flow flow) {
      return std::ranges::any_of(linktest::links_of(routes, flow), [&](PortId link) { return dead.contains(link); });
    };
    std::vector<linktest::Measurement> results = measure();
    for (linktest::Measurement& result : results) {
      if (crosses(result.row.flow) || (answers && crosses(linktest::way_back(fabric, result.row.flow))))
        result.gbps = 0;
    }
    return results;
  }

  [[nodiscard]] std::vector<PortId> suspects(const std::vector<linktest::Measurement>& results,
                                             std::size_t most = SIZE_MAX) const {
    std::vector<PortId> cables;
    for (const linktest::Suspect& suspect : linktest::locate_faults(routes, results).suspects) {
      if (cables.size() < most) cables.push_back(std::min(suspect.there.link, suspect.back.link));
    }
    return cables;
  }

  Fabric fabric;
  ForwardingTables tables;
  NextHops routes;
  linktest::LinkPlan plan;
  std::map<PortId, double> faults;
  std::mt19937_64 random{1};
  std::normal_distribution<double> noise{1, 0.03};
};

TEST(Locate, NamesSlowCablesOnTreesAndNoneWithout) {
  constexpr int kTrials = 200;
  for (const generate::TreeShape& shape : {generate::full_tree_shape(12, 2), generate::full_tree_shape(8, 3)}) {
    Trials trials(generate::fat_tree(shape));
    EXPECT_EQ(trials.plan.cover_stages, 1);
    EXPECT_LE(trials.plan.stages, 5);
    int one = 0;
    int three = 0;
    int none = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const PortId cable = trials.add_fault(0.5);
      one += trials.suspects(trials.measure(), 1) == std::vector{cable} ? 1 : 0;
      const std::set cables = {trials.add_fault(0.5), trials.add_fault(0.5), trials.add_fault(0.5)};
      three += testing::Value(trials.suspects(trials.measure(), 5), testing::IsSupersetOf(cables)) ? 1 : 0;
      none += trials.suspects(trials.measure()).empty() ? 1 : 0;
    }
    EXPECT_GE(one, 0.99 * kTrials);
    EXPECT_GE(three, 0.95 * kTrials);
    EXPECT_GE(none, 0.99 * kTrials);
  }
}

TEST(Locate, AllowsForMixedRatesDeadCablesAndMissingRows) {
  generate::Blueprint blueprint = generate::fat_tree(generate::full_tree_shape(12, 2));
  set_link(blueprint, blueprint.find("leaf0"), blueprint.find("spine0"), {.width = 1, .speed = Speed::kEdr});
  set_link(blueprint, blueprint.find("leaf1"), blueprint.find("node00006"), {.width = 4, .speed = Speed::kQdr});
  Trials trials(blueprint);
  EXPECT_THAT(trials.suspects(trials.measure()), IsEmpty());
  for (std::size_t trial = 0; trial < 30; ++trial) {
    const PortId dead = trials.add_fault(0);
    std::vector<linktest::Measurement> results = trials.measure();
    for (std::size_t i = trial; i < results.size(); i += 30) {
      if (results[i].gbps > 0) results[i].gbps.reset();
    }
    EXPECT_THAT(trials.suspects(results), testing::Contains(dead)) << trial;
  }
}

void expect_dead_cable_named(Trials& trials, PortId cable, bool alone) {
  const PortId peer = trials.fabric.port(cable).peer;
  for (const std::set<PortId>& dead : {std::set{cable, peer}, std::set{cable}, std::set{peer}}) {
    for (const bool answers : {true, false}) {
      const std::vector<linktest::Measurement> results = trials.measure_without(dead, answers);
      const std::vector<PortId> named = trials.suspects(results, alone && !answers ? 1 : SIZE_MAX);
      EXPECT_THAT(named, testing::Contains(std::min(cable, peer))) << dead.size() << answers;
      EXPECT_TRUE(!alone || named.size() == 1) << dead.size() << answers;
      EXPECT_THAT(linktest::locate_faults(trials.routes, results).unexplained, IsEmpty());
    }
  }
}

TEST(Locate, NamesADeadCableWhetherOrNotAcknowledgementsDieWithIt) {
  for (const generate::TreeShape& shape : {generate::full_tree_shape(8, 2), generate::full_tree_shape(4, 3)}) {
    for (const bool locate : {true, false}) {
      Trials trials(generate::fat_tree(shape), locate);
      trials.noise = std::normal_distribution<double>(1, 0.001);
      for (const PortId cable : trials.fabric.cables()) expect_dead_cable_named(trials, cable, locate);
    }
  }
}

TEST(Locate, NamesADeadCableBesideOneThatPassesOnlyAcknowledgements) {
  Trials trials(generate::fat_tree(generate::full_tree_shape(8, 2)));
  std::vector<PortId> cables = trials.fabric.cables();
  std::erase_if(cables, [&](PortId cable) { return !linktest::joins_switches(trials.fabric, cable); });
  const PortId dead = cables.front();
  const PortId sick = cables.back();
  trials.faults[sick] = 0;
  EXPECT_THAT(trials.suspects(trials.measure_without({dead, trials.fabric.port(dead).peer}, true)),
              testing::IsSupersetOf({dead, sick}));
}

TEST(Locate, BlamesNoCableForOneFailedFlowOrForASlowFabric) {
  Trials trials(generate::fat_tree(generate::full_tree_shape(12, 2)));
  std::vector<linktest::Measurement> results = trials.measure();
  // The last stages hold flows within a leaf, whose links all carry others too.
  const auto local = std::ranges::find_if(results, [&](const linktest::Measurement& m) {
    return linktest::links_of(trials.routes, m.row.flow).size() == 2;
  });
  ASSERT_NE(local, results.end());
  local->gbps = 0;
  EXPECT_THAT(trials.suspects(results), IsEmpty());
  EXPECT_EQ(linktest::locate_faults(trials.routes, results).unexplained.size(), 1);

  results = trials.measure();
  for (linktest::Measurement& result : results) result.gbps = result.gbps.value_or(0) / 2;
  EXPECT_TRUE(linktest::locate_faults(trials.routes, results).slow_throughout);
  EXPECT_FALSE(linktest::locate_faults(trials.routes, results, 0.48).slow_throughout);
  EXPECT_EQ(linktest::locate_faults(trials.routes, results, 0.48).slow_flows, 0);
  for (linktest::Measurement& result : results) result.gbps = 0;
  EXPECT_TRUE(linktest::locate_faults(trials.routes, results).slow_throughout);
}

TEST(Locate, ARetestOfTheSuspectsSettlesWhatOneStageCannot) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    Trials trials(generate::fat_tree(generate::full_tree_shape(8, 3)), false);
    trials.random.seed(seed);
    const PortId cable = trials.add_fault(0.5);
    const std::map<PortId, double> faults = trials.faults;
    const std::vector<PortId> suspects = trials.suspects(trials.measure());
    EXPECT_THAT(suspects, testing::Contains(cable));
    trials.plan = linktest::plan_link_test(trials.routes, {all_hosts(trials.fabric), suspects, true});
    trials.faults = faults;
    EXPECT_THAT(trials.suspects(trials.measure()), testing::ElementsAre(cable)) << seed;
  }
}

}  // namespace
}  // namespace ibweave::test
