// The tree and the search that balancing and repair share, and the presets that bound them.
#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "engines/search/dijkstra.h"
#include "engines/tuning.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "tables/destination_tree.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using engines::Hop;

/// Every hop costs 1, and some channels are refused when their turn comes.
struct HopCounter {
  [[nodiscard]] float cost_from(Vertex v) const { return cost[v]; }
  [[nodiscard]] static float cost_over(const Hop& /*hop*/, float beyond) { return beyond + 1; }
  [[nodiscard]] static float surcharge(const Hop& /*hop*/) { return 0; }
  bool try_attach(const Hop& hop, float total) {
    if (refused[hop.channel]) return false;
    tree.next[hop.from] = hop.channel;
    cost[hop.from] = total;
    return true;
  }

  DestinationTree tree;
  IdVector<Channel, bool> refused;
  IdVector<Vertex, float> cost{tree.next.size(), 0};
};

RC_GTEST_PROP(Dijkstra, FindsShortestRoutesRoundRefusedChannelsRunAfterRun, (std::uint64_t seed)) {
  const Fabric fabric = random_fabric(seed);
  const SwitchGraph graph(fabric);
  Random random(seed);
  engines::Dijkstra dijkstra(graph);
  for (const Vertex home : graph.vertices()) {
    HopCounter oracle{DestinationTree(graph)};
    for (std::size_t i = 0; i < graph.channels().size(); ++i) oracle.refused.add(random.below(5) == 0);
    oracle.tree.home = home;
    for (const Vertex v : graph.vertices()) {
      if (v != home) dijkstra.release(v);
    }
    dijkstra.offer_hops_to(home, oracle);
    const bool is_complete = dijkstra.run(oracle);
    const auto expected = breadth_first(graph.vertices().size(), std::span(&home, 1), [&](Vertex v, auto reach) {
      for (const Channel back : graph.out(v)) {
        if (!oracle.refused[graph.reverse(back)]) reach(graph.to(back));
      }
    });
    oracle.tree.sort();
    IdVector<Vertex, std::uint32_t> hops;
    oracle.tree.count_hops(hops);
    RC_ASSERT(is_complete == (expected.order.size() == graph.vertices().size()));
    RC_ASSERT(std::ranges::equal(hops, expected.hops));
  }
}

/// Five switches in a line, by their place on it.
class TreeOnALine : public testing::Test {
 protected:
  TreeOnALine() {
    const auto is_end = [&](Vertex v) { return graph.out(v).size() == 1; };
    const std::vector<Vertex> all = graph.vertices().to_vector();
    tree.home = *std::ranges::find_if(all, is_end);
    line = search_from(graph, std::span(&tree.home, 1)).order;
    for (std::size_t place = 1; place < line.size(); ++place) send(place, place - 1);
  }
  void send(std::size_t from, std::size_t to) {
    for (const Channel c : graph.out(line[from])) {
      if (graph.to(c) == line[to]) tree.next[line[from]] = c;
    }
    tree.sort();
  }
  [[nodiscard]] std::vector<std::uint32_t> by_place(const IdVector<Vertex, std::uint32_t>& values) const {
    std::vector<std::uint32_t> placed(line.size());
    std::ranges::transform(line, placed.begin(), [&](Vertex v) { return values[v]; });
    return placed;
  }
  [[nodiscard]] std::vector<std::uint32_t> hops() const {
    IdVector<Vertex, std::uint32_t> counted;
    tree.count_hops(counted);
    return by_place(counted);
  }
  [[nodiscard]] std::vector<std::uint32_t> flows() const {
    IdVector<Vertex, std::uint32_t> flow(line.size(), 1);
    tree.accumulate(flow);
    return by_place(flow);
  }

  const Fabric fabric = generate::generate(generate::mesh({5}, 1));
  const SwitchGraph graph{fabric};
  DestinationTree tree{graph};
  std::vector<Vertex> line;
};

TEST_F(TreeOnALine, GathersFlowTowardsItsHome) {
  EXPECT_TRUE(tree.is_complete());
  EXPECT_THAT(hops(), testing::ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(flows(), testing::ElementsAre(5, 4, 3, 2, 1));
}

TEST_F(TreeOnALine, CountsABrokenBranchAsFarAsItGets) {
  tree.next[line[2]] = Channel();
  tree.sort();
  EXPECT_FALSE(tree.is_complete() || tree.has_loop());
  EXPECT_THAT(hops(), testing::ElementsAre(0, 1, kUnreached, kUnreached, kUnreached));
  EXPECT_THAT(flows(), testing::ElementsAre(2, 1, 3, 2, 1));
}

TEST_F(TreeOnALine, ShowsAForwardingLoop) {
  send(2, 3);
  EXPECT_TRUE(tree.has_loop());
  EXPECT_FALSE(tree.is_complete());
  EXPECT_THAT(hops(), testing::ElementsAre(0, 1, kUnreached, kUnreached, kUnreached));
}

TEST(Presets, GiveBestMorePassesThanNormalAtAnySize) {
  namespace tuning = engines::tuning;
  for (std::size_t size = 10; size <= 1'000'000; size *= 10) {
    for (const auto step : {&tuning::Preset::tree, &tuning::Preset::negotiation, &tuning::Preset::polish}) {
      EXPECT_GT((tuning::kBest.*step).count(size, size), (tuning::kNormal.*step).count(size, size)) << size;
    }
  }
}

}  // namespace
}  // namespace ibweave::test
