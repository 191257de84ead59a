#include "tables/next_hops.h"

#include <gmock/gmock.h>

#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "tables/destination_tree.h"
#include "tables/link_loads.h"
#include "tables/link_sharing.h"
#include "testing/hand_routes.h"
#include "testing/random_fabric.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;

/// Three switches in a line with a host each, and the routes to the last one's.
class RoutesOnALine : public testing::Test {
 protected:
  [[nodiscard]] SwitchId at(int place) const {
    return fabric.as_switch(NameIndex(fabric).node("sw" + std::to_string(place)));
  }
  [[nodiscard]] Lid host_lid(int place) const {
    const SwitchGraph graph(fabric);
    return fabric.endpoint(graph.hosts(graph.vertex_of(at(place)))[0]).lid;
  }
  /// On the two links towards the last switch.
  [[nodiscard]] std::vector<std::uint64_t> loads() const {
    const LinkLoads all = count_routes(fabric, tables);
    return {all[first_hop], all[second_hop]};
  }

  const Fabric fabric = generate::generate(generate::mesh({3}, 1));
  ForwardingTables tables = shortest_tables(fabric);
  const NextHops routes{fabric, tables};
  const Lid lid = host_lid(2);
  const PortId first_hop = routes.exit(at(0), lid);
  const PortId second_hop = routes.exit(at(1), lid);
};

TEST_F(RoutesOnALine, VisitTheLinksBetweenSwitches) {
  std::vector<PortId> links;
  EXPECT_TRUE(routes.follow(at(0), lid, [&](PortId link) { links.push_back(link); }));
  EXPECT_THAT(links, ElementsAre(first_hop, second_hop));
  EXPECT_EQ(routes.next(second_hop), at(2));
  EXPECT_EQ(routes.exit(at(0), lid), first_hop);
  EXPECT_FALSE(routes.arrives(SwitchId(), lid));
  EXPECT_THAT(loads(), ElementsAre(2, 2));
}

TEST_F(RoutesOnALine, CountAsFarAsTheyGetWithoutAnEntryOrAPort) {
  for (const PortNumber entry : {PortNumber(), PortNumber(fabric.ports(at(1)).size())}) {
    tables.set(at(1), lid, entry);
    EXPECT_FALSE(routes.exit(at(1), lid).valid());
    EXPECT_FALSE(routes.arrives(at(0), lid));
    EXPECT_FALSE(routes.ends_unknown(at(0), lid));
    EXPECT_THAT(loads(), ElementsAre(2, 0));
  }
}

TEST_F(RoutesOnALine, EndUnknownWhereAPartialTableLacksTheEntry) {
  tables.set(at(1), lid, PortNumber());
  tables.set_partial(at(1), true);
  EXPECT_TRUE(routes.ends_unknown(at(0), lid));
}

TEST_F(RoutesOnALine, DoNotArriveAtAnotherHost) {
  tables.set(at(1), lid, tables.port(at(1), host_lid(1)));
  EXPECT_FALSE(routes.arrives(at(0), lid));
}

TEST_F(RoutesOnALine, LoadNoLinkIfTheyLoop) {
  tables.set(at(1), lid, tables.port(at(1), host_lid(0)));
  EXPECT_FALSE(routes.arrives(at(0), lid));
  EXPECT_THAT(loads(), ElementsAre(1, 0));
}

TEST_F(RoutesOnALine, AreFoundFromTheirLink) {
  const std::size_t end = fabric.top_lid().index() + 1;
  EXPECT_EQ(routes.first_lid_by(second_hop, {lid.index(), end}), lid);
  EXPECT_FALSE(routes.first_lid_by(routes.exit(at(2), lid), {0, lid.index()}).valid());
  EXPECT_FALSE(routes.first_lid_by(second_hop, {end, end}).valid());
}

TEST_F(RoutesOnALine, ShareTheirBusiestLink) {
  ConcurrentFlows<PortId> flows(fabric.switch_ports().size());
  const auto send = [&](int from) {
    return flows.add([&](auto visit) { return routes.follow(at(from), lid, visit); });
  };
  const auto slowness = [&](PortId link) { return link == first_hop ? 4.0 : 1.0; };
  EXPECT_TRUE(send(0) && send(1) && send(2));
  tables.set(at(2), lid, PortNumber());
  EXPECT_FALSE(send(0));
  ASSERT_EQ(flows.size(), 3);
  EXPECT_EQ(flows.congestion(0, slowness).share(), 0.5);
  EXPECT_EQ(flows.congestion(0, slowness).weighted_share(1), 0.25);
  EXPECT_EQ(flows.congestion(1, slowness).weighted_share(1), 0.5);
  EXPECT_EQ(flows.congestion(2, slowness).share(), 1);
}

TEST(LinkLoads, AreTheSumOfTheDestinationTrees) {
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    const Fabric fabric = random_fabric(seed, {.islands = false});
    const ForwardingTables tables = shortest_tables(fabric, seed);
    const SwitchGraph graph(fabric);
    const NextHops routes(fabric, tables);
    const NextChannels entries(graph, routes);
    DestinationTree tree(graph);
    LinkLoads loads(fabric.switch_ports().size());
    for (const EndpointId host : fabric.hosts()) {
      if (!fabric.endpoint(host).home.valid()) continue;
      tree.read(entries, fabric.endpoint(host).lid);
      IdVector<Vertex, std::uint64_t> senders;
      for (const Vertex v : graph.vertices()) senders.add(graph.hosts(v).size());
      tree.accumulate(senders);
      for (const Vertex v : graph.vertices()) {
        if (tree.next[v].valid()) loads[graph.port(tree.next[v])] += senders[v];
      }
    }
    EXPECT_EQ(count_routes(fabric, tables), loads) << seed;
  }
}

}  // namespace
}  // namespace ibweave::test
