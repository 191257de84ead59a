// Turns, and the structures that keep them from closing a cycle.
#include <algorithm>
#include <set>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "deadlock/buffer_order.h"
#include "deadlock/dependency_graph.h"
#include "deadlock/escape_tree.h"
#include "deadlock/turn_scan.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "tables/destination_tree.h"
#include "testing/hand_routes.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using deadlock::ChannelDependency;
using deadlock::ChannelDependencyGraph;

/// Four switches, and the four turns that go round them one way.
class DependenciesOnARing : public testing::Test {
 protected:
  DependenciesOnARing() {
    for (Channel in(0); round.size() < 4; in = round.back().out) {
      const IdRange<Channel> out = graph.out(graph.to(in));
      round.push_back({in, out[0] == graph.reverse(in) ? out[1] : out[0]});
    }
  }
  [[nodiscard]] std::span<const ChannelDependency> part(std::size_t first, std::size_t count) const {
    return std::span(round).subspan(first, count);
  }

  const Fabric fabric = generate::generate(generate::torus({4}, 1));
  const SwitchGraph graph{fabric};
  const deadlock::Turns turns{graph};
  ChannelDependencyGraph dependencies{turns, 2};
  std::vector<ChannelDependency> round;
};

TEST_F(DependenciesOnARing, CloseTheCycleOnlyOnOneLane) {
  for (const ChannelDependency& d : part(0, 3)) EXPECT_TRUE(dependencies.try_add(d));
  EXPECT_FALSE(dependencies.try_add(round[3]));
  EXPECT_FALSE(dependencies.has(round[3]));
  EXPECT_TRUE(dependencies.try_add({round[3].in, round[3].out, Lane(0), Lane(1)}));
}

TEST_F(DependenciesOnARing, RollBackButRememberRefusalsUntilTold) {
  ASSERT_TRUE(dependencies.try_add(round[0]));
  const std::size_t mark = dependencies.mark();
  for (const ChannelDependency& d : round) dependencies.try_add(d);
  dependencies.undo(mark);
  EXPECT_TRUE(dependencies.has(round[0]));
  EXPECT_FALSE(dependencies.has(round[1]));
  EXPECT_FALSE(dependencies.try_add(round[3]));
  dependencies.forget_refusals();
  EXPECT_TRUE(dependencies.try_add(round[3]));
}

TEST_F(DependenciesOnARing, LeaveWithTheirLastUse) {
  ASSERT_TRUE(dependencies.try_use(part(0, 2)));
  ASSERT_TRUE(dependencies.try_use(part(1, 2)));
  dependencies.release(part(0, 2));
  EXPECT_FALSE(dependencies.has(round[0]));
  EXPECT_TRUE(dependencies.has(round[1]));
  dependencies.release(part(1, 2));
  EXPECT_FALSE(dependencies.has(round[1]));
}

TEST_F(DependenciesOnARing, AreUsedAllOrNotAtAllAndBlameNoneThatFitsAlone) {
  ASSERT_TRUE(dependencies.try_use(part(0, 2)));
  EXPECT_FALSE(dependencies.try_use(part(2, 2)));
  EXPECT_FALSE(dependencies.has(round[2]));
  EXPECT_FALSE(dependencies.has(round[3]));
  EXPECT_TRUE(dependencies.try_use(part(3, 1)));
}

TEST_F(DependenciesOnARing, AreAssignedInBulkUnlessTheyHaveACycle) {
  std::vector<std::uint8_t> present(dependencies.size());
  for (const ChannelDependency& d : part(1, 3)) present[dependencies.index_of(d)] = 1;
  ASSERT_TRUE(dependencies.assign(present));
  EXPECT_FALSE(dependencies.try_add(round[0]));
  present[dependencies.index_of(round[0])] = 1;
  EXPECT_FALSE(dependencies.assign(present));
  EXPECT_FALSE(dependencies.has(round[1]));
}

TEST(BufferOrder, SendsOnlyTheLightestOfACycleBackwards) {
  using deadlock::Buffer;
  const std::vector<deadlock::WeightedDependency> cycle = {
      {Buffer(0), Buffer(1), 5}, {Buffer(1), Buffer(2), 1}, {Buffer(2), Buffer(3), 7}, {Buffer(3), Buffer(0), 3}};
  deadlock::BufferOrder order(IdVector<Buffer, deadlock::BufferOrder::Rank>(4));
  order.rebuild(cycle, SIZE_MAX);
  for (const std::size_t passes : {0U, 10U}) {
    order.improve(cycle, passes);
    for (const auto& [from, to, weight] : cycle) EXPECT_EQ(order.allows(from, to), weight > 1);
  }
}

RC_GTEST_PROP(Turns, AreNumberedApart, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed);
  const SwitchGraph graph(fabric);
  const deadlock::Turns turns(graph);
  std::set<deadlock::Turn> seen;
  turns.for_each([&](deadlock::Turn turn, Channel in, Channel out) {
    RC_ASSERT(graph.to(in) == graph.from(out) && turn.index() < turns.size() && seen.insert(turn).second);
  });
  RC_ASSERT(seen.size() + graph.channels().size() == turns.size());
}

RC_GTEST_PROP(TurnScan, FindsTheTurnsThatFollowingEveryEntryFinds, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.islands = false});
  const SwitchGraph graph(fabric);
  const deadlock::Turns turns(graph);
  const ForwardingTables tables = shortest_tables(fabric, seed);
  const NextHops hops(fabric, tables);
  const NextChannels entries(graph, hops);
  const deadlock::TurnScan scan = deadlock::scan_turns(turns, tables);
  std::vector<std::uint8_t> taken(turns.size());
  for (const Lid lid : IdRange<Lid>(1, fabric.top_lid().index() + 1)) {
    std::size_t dead_ends = 0;
    for (const Vertex v : graph.vertices()) {
      const Channel in = entries.at(v, lid);
      const Channel out = in.valid() ? entries.at(graph.to(in), lid) : Channel();
      if (out.valid()) taken[turns.between(in, out).index()] = 1;
      dead_ends += in.valid() ? 0U : 1U;
    }
    RC_ASSERT(scan.dead_ends[lid].count == dead_ends);
  }
  RC_ASSERT(scan.taken == taken);
}

RC_GTEST_PROP(EscapeTree, LeadsEverywhereAndItsTurnsHaveNoCycle, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed, {.islands = false});
  const SwitchGraph graph(fabric);
  const deadlock::Turns turns(graph);
  std::vector<Channel> channels = graph.channels().to_vector();
  Random(seed).shuffle(channels);
  const deadlock::EscapeTree tree = deadlock::EscapeTree::greedy(graph, channels);
  RC_ASSERT(tree.cables().size() + 1 == graph.vertices().size());
  DestinationTree routes(graph);
  for (const Vertex home : tree.preorder()) {
    routes.home = home;
    routes.next = tree.toward(home);
    routes.sort();
    RC_ASSERT(routes.is_complete());
  }
  ChannelDependencyGraph dependencies(turns, 1);
  turns.for_each([&](deadlock::Turn /*turn*/, Channel in, Channel out) {
    if (tree.contains(in) && tree.contains(out)) RC_ASSERT(dependencies.try_add({in, out}));
  });
}

}  // namespace
}  // namespace ibweave::test
