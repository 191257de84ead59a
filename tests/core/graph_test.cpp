// The algorithms that know no InfiniBand.
#include <algorithm>

#include <gmock/gmock.h>

#include "graph/adjacency_array.h"
#include "graph/breadth_first.h"
#include "graph/components.h"
#include "graph/incremental_order.h"
#include "graph/topological_order.h"
#include "support/random.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Point = Id<struct PointTag>;
using Arrows = std::vector<std::pair<std::size_t, std::size_t>>;

auto successors_in(const Arrows& arrows) {
  return [&arrows](Point v, auto visit) {
    for (const auto& [from, to] : arrows) {
      if (from == v.index()) visit(Point(to));
    }
  };
}

std::vector<std::size_t> numbers_of(std::span<const Point> points) {
  std::vector<std::size_t> numbers;
  for (const Point point : points) numbers.push_back(point.index());
  return numbers;
}

TEST(AdjacencyArray, KeepsEachListInTheOrderGiven) {
  const AdjacencyArray<Point, Point> lists(3, [](auto add) {
    for (const auto& [key, entry] : Arrows{{2, 7}, {0, 5}, {2, 1}}) add(Point(key), Point(entry));
  });
  EXPECT_THAT(numbers_of(lists[Point(0)]), ElementsAre(5));
  EXPECT_THAT(numbers_of(lists[Point(1)]), IsEmpty());
  EXPECT_THAT(numbers_of(lists[Point(2)]), ElementsAre(7, 1));
}

TEST(BreadthFirstSearch, CountsHopsFromTheNearestSourceAndBreaksTiesByOrder) {
  const Arrows arrows = {{0, 1}, {1, 2}, {2, 3}, {4, 3}, {4, 0}, {5, 0}};
  const std::vector sources = {Point(4), Point(0), Point(4)};
  const BreadthFirst<Point> found = breadth_first<Point>(6, sources, successors_in(arrows));
  EXPECT_THAT(numbers_of(found.order), ElementsAre(4, 0, 3, 1, 2));
  EXPECT_THAT(std::vector(found.hops.begin(), found.hops.end()), ElementsAre(0, 1, 2, 1, 0, kUnreached));
}

TEST(TopologicalOrder, WaitsForEveryPredecessorAndParallelEdge) {
  const Arrows arrows = {{3, 0}, {3, 0}, {1, 2}, {0, 2}};
  EXPECT_THAT(numbers_of(topological_order<Point>(4, successors_in(arrows))), ElementsAre(1, 3, 0, 2));
}

TEST(TopologicalOrder, LeavesOutACycleAndWhatItLeadsTo) {
  const Arrows arrows = {{0, 1}, {1, 2}, {2, 1}, {2, 3}, {4, 4}};
  EXPECT_THAT(numbers_of(topological_order<Point>(6, successors_in(arrows))), ElementsAre(0, 5));
}

TEST(Components, AreKnownByTheirLowestMember) {
  DisjointSets<Point> sets(5);
  EXPECT_TRUE(sets.unite(Point(4), Point(3)));
  EXPECT_TRUE(sets.unite(Point(1), Point(4)));
  EXPECT_FALSE(sets.unite(Point(3), Point(1)));
  EXPECT_EQ(sets.find(Point(3)), Point(1));
  const std::vector<std::vector<Point>> components = list_components(sets, IdRange<Point>(0, 5));
  ASSERT_EQ(components.size(), 3U);
  EXPECT_THAT(numbers_of(components[1]), ElementsAre(1, 3, 4));
}

using Edges = std::vector<std::pair<IncrementalOrder::Node, IncrementalOrder::Node>>;

/// For up to 64 nodes.
bool has_path(const Edges& edges, IncrementalOrder::Node start, IncrementalOrder::Node goal) {
  std::uint64_t reached = std::uint64_t{1} << start;
  for (std::uint64_t before = 0; std::exchange(before, reached) != reached;) {
    for (const auto& [from, to] : edges) reached |= (reached >> from & 1) << to;
  }
  return (reached >> goal & 1) != 0;
}

TEST(IncrementalOrder, RefusesJustTheEdgesThatCloseACycle) {
  constexpr std::size_t kNodes = 40;
  Random random(1);
  IncrementalOrder order(kNodes);
  Edges edges;
  for (int step = 0; step < 20'000; ++step) {
    const auto from = static_cast<IncrementalOrder::Node>(random.below(kNodes));
    const auto to = static_cast<IncrementalOrder::Node>(random.below(kNodes));
    const bool fits = !has_path(edges, to, from);
    ASSERT_EQ(order.try_add(from, to), fits) << "step " << step;
    if (fits) edges.emplace_back(from, to);
    if (edges.size() < 3 * kNodes) continue;
    std::swap(edges[random.below(edges.size())], edges.back());
    order.remove(edges.back().first, edges.back().second);
    edges.pop_back();
  }
}

TEST(IncrementalOrder, RefusesASoundEdgeOnceItsPatienceEnds) {
  IncrementalOrder order(20);
  for (IncrementalOrder::Node node = 0; node < 19; ++node) ASSERT_TRUE(node == 9 || order.try_add(node, node + 1));
  EXPECT_FALSE(order.try_add(19, 0, 5));
  EXPECT_TRUE(order.try_add(19, 0));
  EXPECT_LT(order.height(19), order.height(0));
  EXPECT_FALSE(order.try_add(9, 10));
}

}  // namespace
}  // namespace ibweave::test
