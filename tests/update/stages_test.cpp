// Updates in stages, judged by the naive walker on every mixture.
#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "engines/repair/repair.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "pipeline/update.h"
#include "tables/carry_over.h"
#include "tables/next_hops.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"
#include "testing/routing_folder.h"
#include "verify/interruptions.h"

namespace ibweave::test {
namespace {

pipeline::Update update_between(const Fabric& fabric, const Routing& before, const Routing& after) {
  return pipeline::plan_update(fabric, before, {fabric, after, verify::Traffic::kBetweenHosts, {}});
}

Fabric less(const Fabric& fabric, const Equipment& removed) {
  Warnings ignored;
  return to_builder(fabric, removed).build(ignored);
}

Routing repaired(const Fabric& fabric, const Routing& old, const engines::AutoOptions& steering = {}) {
  return engines::repair(fabric, old, steering).routing;
}

/// Tries every choice of old and new entries, for one LID at a time, and adds up what packets wait for.
class EveryMixture {
 public:
  EveryMixture(const Fabric& fabric, const ForwardingTables& earlier, const ForwardingTables& later)
      : fabric_(fabric), mixed_(earlier), hops_(fabric, mixed_) {
    const TableDelta changes = differences(fabric, earlier, later);
    for (const Lid lid : lids_in_use(fabric)) {
      TableDelta own = changes;
      std::erase_if(own, [&](const EntryChange& change) { return change.lid != lid; });
      const NextHops before(fabric, earlier);
      for (std::size_t choice = 0; choice < std::size_t{1} << own.size(); ++choice) {
        for (std::size_t i = 0; i < own.size(); ++i)
          mixed_.set(own[i].at, lid, (choice >> i & 1) != 0 ? own[i].port : earlier.port(own[i].at, lid));
        for (const SwitchId id : fabric.switches()) lost_ += !walk(id, lid) && before.arrives(id, lid) ? 1U : 0U;
      }
    }
  }

  [[nodiscard]] std::size_t lost() const { return lost_; }
  /// A forwarding loop shows as one too.
  [[nodiscard]] bool has_credit_loop() const {
    std::set<std::pair<PortId, PortId>> waits = waits_;
    for (std::size_t struck = 1; struck > 0;) {
      std::set<PortId> waiting;
      for (const auto& wait : waits) waiting.insert(wait.first);
      struck = std::erase_if(waits, [&](const auto& wait) { return !waiting.contains(wait.second); });
    }
    return !waits.empty();
  }

 private:
  bool walk(SwitchId at, Lid lid) {
    PortId held;
    for (std::size_t hops = 0; hops <= fabric_.switches().size(); ++hops) {
      const PortId link = fabric_.port_id(at, mixed_.port(at, lid));
      if (!link.valid() || !fabric_.peer_switch(link).valid()) return hops_.arrives(at, lid);
      if (held.valid()) waits_.emplace(held, link);
      at = fabric_.peer_switch(held = link);
    }
    return false;
  }

  const Fabric& fabric_;
  ForwardingTables mixed_;
  NextHops hops_;
  std::set<std::pair<PortId, PortId>> waits_;
  std::size_t lost_ = 0;
};

/// Returns the update.
pipeline::Update expect_every_mixture_safe(const Fabric& fabric, const Routing& before, const Routing& after) {
  pipeline::Update update = update_between(fabric, before, after);
  EXPECT_TRUE(update.is_free_of_loops);
  std::size_t lost = 0;
  ForwardingTables last = before.tables;
  pipeline::for_each_stage(before, after, update, [&](const Routing& earlier, const Routing& later) {
    const EveryMixture mixtures(fabric, earlier.tables, last = later.tables);
    EXPECT_FALSE(mixtures.has_credit_loop());
    lost += mixtures.lost();
  });
  EXPECT_EQ(lost == 0, update.is_hitless());
  EXPECT_TRUE(last == after.tables);
  return update;
}

TEST(Stages, AreSafeInEveryMixtureOfATinyFabricsFailuresDrainsAndReturns) {
  for (const generate::Blueprint& plan :
       {generate::fat_tree(generate::full_tree_shape(4, 2)), generate::torus({3, 3}, 1), generate::torus({5}, 1),
        generate::hyperx({3, 2}, 1)}) {
    const Fabric whole = generate::generate(plan);
    const Routing fresh = engines::route_auto(whole, {}).routing;
    for (const PortId cable : whole.cables()) {
      if (!whole.peer_switch(cable).valid()) continue;
      const Fabric cut = less(whole, {.cables = {cable}});
      const Routing broken = carry_over(whole, fresh, cut);
      const Routing mended = repaired(cut, broken);
      EXPECT_TRUE(expect_every_mixture_safe(cut, broken, mended).is_hitless());
      expect_every_mixture_safe(whole, carry_over(cut, mended, whole), fresh);
      expect_every_mixture_safe(whole, fresh, repaired(whole, fresh, {.avoid = {.cables = {cable}}}));
    }
  }
}

RC_GTEST_PROP(Stages, AreSafeInEveryMixtureBetweenUnrelatedTables, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.max_lmc = 1});
  RC_PRE(fabric.switches().size() <= 9U);
  const auto some_safe_routing = [&](std::uint64_t way) {
    return engines::repair(fabric, {shortest_tables(fabric, way)}, {}, {.max_changes = 0}).routing;
  };
  expect_every_mixture_safe(fabric, some_safe_routing(seed | 1), some_safe_routing((seed | 1) + 2));
  RC_ASSERT(!testing::Test::HasFailure());
}

RC_GTEST_PROP(Interruptions, AreFoundWhereSomeMixtureLosesAPacket, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.max_lmc = 0});
  RC_PRE(fabric.switches().size() <= 8U && !fabric.switches().empty());
  const ForwardingTables before = shortest_tables(fabric, seed | 1);
  ForwardingTables after = shortest_tables(fabric, (seed | 1) + 2);
  Random random(seed);
  for (std::size_t i = random.below(3); i > 0; --i) {
    after.set(SwitchId(random.below(fabric.switches().size())), Lid(random.below(fabric.top_lid().index() + 1)),
              PortNumber(random.below(8)));
  }
  const verify::Interruptions found = verify::count_interruptions(fabric, before, after, before);
  RC_ASSERT((found.passing == 0) == (EveryMixture(fabric, before, after).lost() == 0));
}

TEST(Stages, AreFewAndHitlessForEverySwitchOfATree) {
  const Fabric whole = generate::generate(generate::fat_tree(generate::full_tree_shape(6, 3)));
  const Routing fresh = engines::route_auto(whole, {}).routing;
  std::size_t long_ones = 0;
  for (const SwitchId id : whole.switches()) {
    if (whole.node(id).description.starts_with("leaf")) continue;
    const Equipment spine{{Fabric::node_of(id)}};
    const Fabric cut = less(whole, spine);
    const Routing broken = carry_over(whole, fresh, cut);
    const Routing mended = repaired(cut, broken);
    const std::array updates{update_between(cut, broken, mended),
                             update_between(whole, carry_over(cut, mended, whole), fresh),
                             update_between(whole, fresh, repaired(whole, fresh, {.avoid = spine}))};
    EXPECT_TRUE(std::ranges::all_of(updates, &pipeline::Update::is_hitless)) << whole.node(id).description;
    long_ones += std::ranges::any_of(updates, [](const auto& update) { return update.stages.size() > 7; }) ? 1U : 0U;
  }
  EXPECT_LE(long_ones, 3U);  // the spines above the leaf at which routes between switches turn, which need detours
}

TEST(Stages, PauseAFewEntriesWhereARingMustBeCutElsewhere) {
  const Fabric ring = generate::generate(generate::torus({8}, 1));
  const Routing fresh = engines::route_auto(ring, {}).routing;
  std::vector<Routing> lines;
  for (const PortId cable : ring.cables()) {
    if (ring.peer_switch(cable).valid()) lines.push_back(repaired(ring, fresh, {.avoid = {.cables = {cable}}}));
  }
  std::size_t with_pause = 0;
  for (const Routing& other : lines) {
    const pipeline::Update update = expect_every_mixture_safe(ring, lines[0], other);
    EXPECT_EQ(update.paused.empty(), update.is_hitless());
    with_pause += update.is_hitless() ? 0U : 1U;
  }
  EXPECT_GT(with_pause, 0U);
}

TEST(Stages, ChangeLanesOnlyUnderTablesThatAreSafeOnBoth) {
  const Fabric torus = generate::generate(generate::torus({6, 3}, 1));
  const Routing one = engines::route_auto(torus, {}).routing;
  const Routing two = engines::route_auto(torus, {.lanes = 2}).routing;
  ASSERT_TRUE(walk_every_pair(torus, {two.tables}).credit_loop);
  const auto judged = [&](const Routing& before, const Routing& after) {
    const pipeline::Update update = update_between(torus, before, after);
    EXPECT_TRUE(update.is_free_of_loops);
    pipeline::for_each_stage(before, after, update, [&](const Routing& earlier, const Routing& later) {
      EXPECT_FALSE(walk_every_pair(torus, later).credit_loop);
      EXPECT_FALSE(walk_every_pair(torus, {later.tables, earlier.path_sls, earlier.sl2vl}).credit_loop);
    });
    return update.stages;
  };
  EXPECT_TRUE(judged(one, two).front().sets_lanes);
  EXPECT_TRUE(judged(two, one).back().sets_lanes);
}

TEST(Stages, LeadOverOneLaneBetweenTwoKindsOfLanes) {
  const Fabric ring = generate::generate(generate::torus({7}, 1));
  const Routing by_sl = dateline_routing(ring);
  const Routing by_sl2vl = engines::route_auto(ring, {.lanes = 2, .path_sls = false}).routing;
  const pipeline::Update update = update_between(ring, by_sl, by_sl2vl);
  EXPECT_TRUE(update.is_free_of_loops);
  EXPECT_FALSE(update.stages.front().sets_lanes || update.stages.back().sets_lanes);
  pipeline::for_each_stage(by_sl, by_sl2vl, update, [&](const Routing& /*earlier*/, const Routing& later) {
    EXPECT_FALSE(walk_every_pair(ring, later, Pairs::kBothHosts).credit_loop);
  });
}

}  // namespace
}  // namespace ibweave::test
