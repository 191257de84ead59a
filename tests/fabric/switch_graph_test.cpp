#include "fabric/switch_graph.h"

#include <gmock/gmock.h>

#include "fabric/name_index.h"
#include "fabric/planes.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

/// Marks both ends of the cables between two switches.
IdVector<PortId, bool> cables_between(const Fabric& fabric, std::string_view one, std::string_view other) {
  const NameIndex names(fabric);
  IdVector<PortId, bool> marked(fabric.ports().size());
  for (const PortId id : fabric.ports(names.node(one))) {
    if (fabric.peer_switch(id) == fabric.as_switch(names.node(other))) marked[id] = marked[fabric.port(id).peer] = true;
  }
  return marked;
}

TEST(SwitchGraph, HasAChannelForEachWayOfACableBetweenTwoSwitches) {
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    const Fabric fabric = random_fabric(seed);
    const SwitchGraph graph(fabric);
    for (const PortId port : fabric.switch_ports()) {
      const SwitchId far = fabric.peer_switch(port);
      const Channel c = graph.channel_at(graph.vertex_of(fabric.switch_at(port)), fabric.port(port).number);
      ASSERT_EQ(c.valid(), far.valid() && far != fabric.switch_at(port)) << seed;
      if (!c.valid()) continue;
      EXPECT_EQ(graph.port(c), port);
      EXPECT_EQ(graph.switch_of(graph.to(c)), far);
      EXPECT_EQ(graph.port(graph.reverse(c)), fabric.port(port).peer);
      EXPECT_EQ(graph.out(graph.from(c))[graph.offset(c)], c);
    }
  }
}

TEST(SwitchGraph, LeavesOutCablesAndSwitches) {
  const Fabric fabric = generate::generate(generate::torus({5}, 2));
  const SwitchId end = fabric.as_switch(NameIndex(fabric).node("sw0"));
  const SwitchGraph line(fabric, fabric.switches().to_vector(), cables_between(fabric, "sw0", "sw1"));
  const Vertex start = line.vertex_of(end);
  EXPECT_EQ(line.channels().size(), 8);
  EXPECT_EQ(std::ranges::max(hops_from(line, {&start, 1})), 4);

  std::vector<SwitchId> others = fabric.switches().to_vector();
  std::erase(others, end);
  const SwitchGraph rest(fabric, others);
  EXPECT_FALSE(rest.vertex_of(end).valid());
  EXPECT_EQ(rest.channels().size(), 6);
  EXPECT_EQ(rest.host_count(), 8);
}

TEST(Islands, ComeLargestFirstWithTheirHosts) {
  const Fabric fabric = generate::generate(generate::mesh({5}, 2));
  EXPECT_THAT(fabric.islands().hosts, ElementsAre(10));
  const Islands cut(fabric, cables_between(fabric, "sw1", "sw2"));
  EXPECT_THAT(cut.switches, ElementsAre(SizeIs(3), SizeIs(2)));
  EXPECT_THAT(cut.hosts, ElementsAre(6, 4));
  EXPECT_TRUE(cut.separates(std::vector{cut.switches[0][0], cut.switches[1][0]}));
  EXPECT_FALSE(cut.separates(cut.switches[1]));
}

TEST(Islands, JoinTheSwitchesThatASearchReachesAndEachMakesAFabric) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Fabric fabric = random_fabric(seed);
    const Islands& islands = fabric.islands();
    const SwitchGraph graph(fabric);
    for (std::size_t i = 0; i < islands.switches.size(); ++i) {
      const Vertex first = graph.vertex_of(islands.switches[i].front());
      const IdVector<Vertex, std::uint32_t> hops = hops_from(graph, {&first, 1});
      for (const Vertex v : graph.vertices()) EXPECT_EQ(hops[v] != kUnreached, islands.of[graph.switch_of(v)] == i);
      const Fabric alone = island_as_fabric(fabric, islands.switches[i]);
      EXPECT_THAT(alone.islands().switches, ElementsAre(SizeIs(islands.switches[i].size()))) << seed;
      EXPECT_EQ(alone.hosts().size(), islands.hosts[i]) << seed;
    }
  }
}

}  // namespace
}  // namespace ibweave::test
