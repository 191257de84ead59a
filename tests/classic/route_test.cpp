// The classic engines and multicast, through the library and the route command.
#include "pipeline/route.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/switch_graph.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "tables/changes.h"
#include "tables/link_loads.h"
#include "testing/engines.h"
#include "testing/fabric_text.h"
#include "testing/ibdmchk.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::vector<engines::MulticastGroup> random_groups(const Fabric& fabric, std::size_t count, Random& random) {
  std::vector<engines::MulticastGroup> groups;
  std::vector<EndpointId> hosts(fabric.hosts().begin(), fabric.hosts().end());
  for (std::size_t i = 0; i < count; ++i) {
    random.shuffle(hosts);
    groups.push_back({.name = std::to_string(i), .mlid = kFirstMulticastLid + i, .members = hosts});
    if (i > 0) groups.back().members.resize(random.below(hosts.size() + 1));
  }
  return groups;
}

/// Also makes sure that each member has its port in the tree, which no check of the tree alone can tell.
void expect_safe_multicast(const Fabric& fabric, std::size_t lanes, Random& random) {
  const pipeline::RouteRequest request{.auto_options = {.lanes = lanes, .effort = engines::Effort::kFast},
                                       .groups = random_groups(fabric, 1 + random.below(6), random)};
  const pipeline::VerifiedRouting verified = pipeline::route(fabric, request).verified.value();
  EXPECT_EQ(verified.verdict(), verify::Verdict::kSafe);
  EXPECT_TRUE(walk_every_pair(fabric, verified.routing()).safe());
  ASSERT_EQ(verified.routing().multicast.size(), request.groups.size());
  if (fabric.islands().switches.size() > 1) return;
  for (const engines::MulticastGroup& group : request.groups) {
    std::set<EndpointId> receivers;
    for (const PortId id : verified.routing().multicast[group.mlid.index() - kFirstMulticastLid.index()].ports) {
      if (!fabric.peer_switch(id).valid()) receivers.insert(fabric.port(fabric.port(id).peer).endpoint);
    }
    EXPECT_EQ(receivers, group.members.size() < 2 ? std::set<EndpointId>()
                                                  : std::set<EndpointId>(group.members.begin(), group.members.end()));
  }
}

TEST(AutoMulticast, IsSafeWithUnicastOnRingsToriAndDamagedTrees) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const generate::GenerateOptions damaged{.seed = seed, .failures = {.cables = seed, .switches = seed % 2}};
    for (const std::size_t lanes : {1U, 4U}) {
      expect_safe_multicast(generate::generate(generate::torus({3 + seed}, 2), {.seed = seed}), lanes, random);
      expect_safe_multicast(generate::generate(generate::torus({5, 3 + seed % 2}, 1), damaged), lanes, random);
      expect_safe_multicast(generate::generate(generate::fat_tree(generate::full_tree_shape(4, 3)), damaged), lanes,
                            random);
    }
  }
}

TEST(AutoMulticast, IsSafeOnRandomFabrics) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    expect_safe_multicast(random_fabric(seed, {.max_lmc = 0}), 1 + seed % 3, random);
  }
}

TEST(AutoMulticast, SpreadsGroupsWhereMinhopPilesThemUp) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2)));
  pipeline::RouteRequest request;
  for (std::size_t i = 0; i < 8; ++i) {
    request.groups.push_back(
        {.mlid = kFirstMulticastLid + i, .members = {fabric.hosts().begin(), fabric.hosts().end()}});
  }
  const auto most_groups_on_a_cable = [&](std::string_view engine) {
    request.engines = engine_chain(engine);
    const pipeline::RouteResult result = pipeline::route(fabric, request);
    IdVector<PortId, int> groups(fabric.ports().size());
    for (const MulticastTree& tree : result.verified.value().routing().multicast) {
      for (const PortId id : tree.ports) groups[id] += fabric.peer_switch(id).valid() ? 1 : 0;
    }
    return std::ranges::max(groups);
  };
  EXPECT_EQ(most_groups_on_a_cable("minhop"), 8);
  EXPECT_EQ(most_groups_on_a_cable("auto"), 2);
}

TEST(ClassicEngines, AreJudgedAsThePairByPairWalkJudgesThem) {
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    const Fabric fabric = random_fabric(seed);
    for (const engines::Engine& engine : engines::all_engines().subspan(1)) {
      SCOPED_TRACE(fmt::format("{} at seed {}", engine.name, seed));
      const pipeline::RouteResult result = pipeline::route(fabric, {.engines = {engine}});
      EXPECT_EQ(result.refusals.size(), result.verified ? 0U : 1U);
      if (!result.verified) continue;
      const bool safe = result.verified->verdict() == verify::Verdict::kSafe;
      EXPECT_EQ(walk_every_pair(fabric, result.verified->routing(), Pairs::kBothHosts).safe(), safe);
      EXPECT_TRUE(safe || engine.name != "lash");
    }
  }
}

ForwardingTables ftree_tables(const Fabric& fabric, bool lookahead) {
  const pipeline::RouteRequest request{.engines = engine_chain("ftree"),
                                       .classic_options = {.ftree_lookahead = lookahead}};
  return pipeline::route(fabric, request).verified.value().routing().tables;
}

TEST(FtreeLookahead, UsesTheSpinesThatWouldStayIdle) {
  const Fabric fabric = generate::generate(generate::fat_tree({.down = {2, 8}, .up = {4}}));
  const auto busiest_uplink = [&](bool lookahead) {
    const LinkLoads loads = count_routes(fabric, ftree_tables(fabric, lookahead));
    std::uint64_t most = 0;
    for (const PortId id : fabric.switch_ports()) {
      if (fabric.node(fabric.port(id).node).description.starts_with("leaf")) most = std::max(most, loads[id]);
    }
    return most;
  };
  EXPECT_EQ(busiest_uplink(false), 14U);  // a leaf's 28 routes, over two spines
  EXPECT_EQ(busiest_uplink(true), 8U);
}

TEST(FtreeLookahead, LeavesAFullTreeAsItIs) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(6, 3)));
  EXPECT_EQ(table_differences(fabric, ftree_tables(fabric, true), ftree_tables(fabric, false)), "");
}

/// Runs `route` in a folder of its own.
class RouteCommand : public testing::Test {
 protected:
  const Fabric& use(const std::string& topology) {
    dir.write("fabric.topo", topology);
    return fabric.emplace(fabric_of(topology));
  }
  [[nodiscard]] Outcome ibweave(const std::string& verb, const Arguments& flags) const {
    return run_ibweave(Arguments{verb, "fabric.topo"} + flags, {.directory = dir.path()});
  }
  [[nodiscard]] nlohmann::json json(const Arguments& flags) const {
    return nlohmann::json::parse(ibweave("route", flags + Arguments{"--json"}).out);
  }
  [[nodiscard]] std::string tables(const Arguments& flags) const {
    const Outcome outcome = ibweave("route", flags + Arguments{"-o", "out", "--allow-unsafe"});
    EXPECT_LT(outcome.status, 2) << outcome;
    return dir.read("out/opensm-lfts.dump");
  }
  void expect_error(int status, const Arguments& flags, const std::string& message) const {
    const Outcome outcome = ibweave("route", flags + Arguments{"-o", "never"});
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_FALSE(dir.has("never"));
  }

  TempDir dir;
  std::optional<Fabric> fabric;
};

TEST_F(RouteCommand, AChainAnnouncesEachFallAndHasNoImplicitOne) {
  use(gen_text("tree --radix 8 --fail-cables 1"));
  expect_error(1, {"-R", "ftree"}, "must agree; with -a it accepts an irregular tree. Nothing was written; `-R auto`");
  EXPECT_EQ(json({"-R", "ftree,no_fallback"})["verdict"], "refused");
  const Outcome fallen = ibweave("route", {"-R", "ftree,dnup,auto"});
  EXPECT_THAT(fallen.err, HasSubstr("ftree refuses this fabric, so dnup is next"));
  EXPECT_THAT(fallen.out, HasSubstr("dnup, since ftree refused"));
  const nlohmann::json object = json({"-R", "ftree,auto"});
  EXPECT_EQ(object["engine"], "auto");
  EXPECT_EQ(object["refusals"][0]["engine"], "ftree");
}

TEST_F(RouteCommand, UnknownAndReplacedEnginesAreErrors) {
  use(gen_text("torus 3"));
  expect_error(2, {"-R", "minhop,ftre"}, "there is no engine");
  expect_error(2, {"-R", "no_fallback"}, "names no engine");
  for (const char* name : {"sssp", "dfsssp", "nue", "torus-2QoS"}) expect_error(2, {"-R", name}, "FABRIC -R auto");
}

TEST_F(RouteCommand, WritesUnsafeTablesOnlyWhenAllowed) {
  use(gen_text("torus 5"));
  expect_error(1, {"-R", "minhop"}, "");
  EXPECT_EQ(ibweave("route", {"-R", "minhop", "-o", "out", "--allow-unsafe"}).status, 1);
  EXPECT_EQ(ibweave("check", {"out"}).status, 1);
}

TEST_F(RouteCommand, TakesKeysFromOpensmConfUnlessFlagsOverrideThem) {
  use(gen_text("tree --radix 8"));
  dir.write("a.conf",
            "# comment\nsm_priority 3\nrouting_engine updn,no_fallback\nscatter_ports 0x7\nids_guid_file (null)\n");
  EXPECT_EQ(tables({"-F", "a.conf"}), tables({"-R", "updn", "--scatter-ports", "7"}));
  EXPECT_EQ(tables({"-F", "a.conf", "-R", "minhop", "--scatter-ports", "0"}), tables({"-R", "minhop"}));
  EXPECT_THAT(ibweave("route", {"-F", "a.conf", "-R", "lash"}).err, HasSubstr("--scatter-ports has no effect"));
  dir.write("b.conf", "routing_engine (null)\nlmc 1\n");
  EXPECT_EQ(tables({"-F", "b.conf"}), tables({"-R", "minhop", "-l", "1"}));
  EXPECT_TRUE(dir.has("out/guid2lid"));
  expect_error(2, {"-F", dir.write("c.conf", "\nport_shifting yes\n")}, "c.conf:2: port_shifting is");
  expect_error(2, {"-F", dir.write("d.conf", "routing_engine nue\n")}, "d.conf:1: ibweave does not have");
  expect_error(2, {"-F", "fabric.topo"}, "is not a key of opensm.conf");
}

TEST_F(RouteCommand, SaysWhatIsWrongWithAnOptionFile) {
  const std::string guid = to_string(use(gen_text("torus 3")).node(SwitchId(0)).guid);
  const auto expect_bad = [&](const std::string& flag, const std::string& line, const std::string& message) {
    expect_error(2, {"-R", "updn", flag, dir.write("list", "# first\n" + line + "\n")}, message);
  };
  expect_bad("-w", guid + " 1", "list:2: the GUID has 1 word after it");
  expect_bad("-w", guid + " 1 0", "is not a weight");
  expect_bad("-i", guid + " 99", "is not a port of");
  expect_bad("-O", guid + " 2 1 2", "list:2: port 2 is listed twice");
  expect_bad("-m", "leaf 1", "is not a GUID");
  expect_bad("-a", "0x1234", "no root is left");
  const Outcome stale = ibweave("route", {"-R", "dor", "-X", "list"});
  EXPECT_EQ(stale.status, 0);
  EXPECT_THAT(stale.err, HasSubstr("list:2: ignored 0x0000000000001234"));
}

TEST_F(RouteCommand, FromKeepsTheEntriesThatAreStillShortest) {
  const Fabric whole = use(gen_text("tree --radix 8"));
  const std::string old_text = tables({"-R", "minhop", "--scatter-ports", "3"});
  dir.write("old", old_text);
  EXPECT_EQ(tables({"-R", "minhop", "--from", "old"}), old_text);
  EXPECT_EQ(json({"-R", "minhop", "--from", "old"})["changed"], 0);

  const Fabric& cut = use(gen_text("tree --radix 8 --fail-cables 1"));
  const ForwardingTables before = parse_table_dump(whole, old_text);
  const std::uint64_t kept =
      count_changed_entries(cut, before, parse_table_dump(cut, tables({"-R", "minhop", "--from", "old"})));
  EXPECT_EQ(json({"-R", "minhop", "--from", "old"})["changed"], kept);
  EXPECT_GT(kept, 0U);
  EXPECT_LT(4 * kept, count_changed_entries(cut, before, parse_table_dump(cut, tables({"-R", "minhop"}))));
}

TEST_F(RouteCommand, ExplainsRanksAndTuplesEvenWhenFtreeRefuses) {
  use(gen_text("tree --radix 4 --levels 3 --fail-cables 1"));
  const Outcome outcome = ibweave("route", {"-R", "ftree", "--explain"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("rank 2  tuple 2.0.0"), HasSubstr("\"core0\"")));
  EXPECT_EQ(json({"-R", "dnup", "--explain"})["explanation"].size(), 20U);
}

TEST_F(RouteCommand, FtreeFinishesWithAnyNumberOfReverseHops) {
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(6, 3));
  for (const char* name : {"core0", "core8"}) plan.add_host(plan.find(name), "store");
  use(topology_text(generate::generate(plan)));
  const Arguments flags = {"-R", "ftree", "-a", dir.write("roots", "core*\n"), "-G", dir.write("io", "store*\n")};
  const auto entries = [&](const char* hops) {
    return std::ranges::count(tables(flags + Arguments{"-H", hops}), '\n');
  };
  EXPECT_GT(entries("2"), entries("0"));
  EXPECT_EQ(entries("65535"), entries("2"));
}

TEST_F(RouteCommand, LashSaysHowManyLanesItNeeds) {
  use(gen_text("torus 7"));
  expect_error(1, {"-R", "lash", "--lanes", "1"}, "it needs 2 lanes, but the limit is 1");
  expect_error(1, {"-R", "lash", "--lash_start_vl", "7"}, "it needs 9 lanes with the 7 below --lash_start_vl");
  expect_error(1, {"-R", "lash", "-F", dir.write("conf", "max_op_vls 1\n")}, "max_op_vls allows 1");
  EXPECT_EQ(json({"-R", "lash", "--lash_start_vl", "2", "-o", "out"})["lanes"], 4);
  EXPECT_EQ(ibweave("check", {"out"}).status, 0);
  EXPECT_THAT(dir.read("out/path-sl.dump"), AllOf(Not(HasSubstr(" 0\n")), HasSubstr(" 2\n"), HasSubstr(" 3\n")));
}

TEST_F(RouteCommand, LashWritesNothingIfOneNodeNeedsTwoSls) {
  generate::Blueprint plan = generate::torus({7}, 1);
  plan.connect(plan.add_host(plan.find("sw0"), "dual"), plan.find("sw3"));
  use(topology_text(generate::generate(plan)));
  expect_error(1, {"-R", "lash"}, "need different SLs");
}

TEST_F(RouteCommand, WritesMulticastTreesThatOtherCheckersAccept) {
  const Fabric& ring = use(gen_text("torus 6 --hosts 2"));
  dir.write("groups", "# jobs\nipoib all\njob1 node[00000-00003],node00009  # late\njob2 node00001 sl=1\n");
  const Outcome outcome = ibweave("route", {"--mcast", "groups", "-o", "out"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("groups:4: 'job2' has under two members"));
  EXPECT_EQ(json({"--mcast", "groups"})["groups"][1]["members"], 5);
  EXPECT_EQ(ibweave("check", {"out", "--all"}).status, 0);
  const IbdmchkResult check = run_ibdmchk(ring, parse_table_dump(ring, dir.read("out/opensm-lfts.dump")),
                                          {"-M", "-m", dir / "out/opensm.mcfdbs"});
  EXPECT_EQ(check.verdict, IbdmchkVerdict::kSafe) << check.output;
  EXPECT_THAT(check.output, HasSubstr("0xC001"));

  EXPECT_EQ(json({"--mcast", "all"})["groups"][0]["members"], 12);
  EXPECT_EQ(ibweave("route", {"-o", "out"}).status, 0);
  EXPECT_FALSE(dir.has("out/opensm.mcfdbs"));
}

TEST_F(RouteCommand, SaysWhatIsWrongWithAGroup) {
  use(gen_text("torus 3"));
  for (const auto& [text, message] : {std::pair("a all\nb\n", "groups:2: the group 'b' has no members"),
                                      {"a all\na all\n", "groups:2: there is already a group"},
                                      {"a all sl=16\n", "is not an SL"},
                                      {"a nobody\n", "groups:1:"},
                                      {"# none\n", "names no group"}}) {
    expect_error(2, {"--mcast", dir.write("groups", text)}, message);
  }
}

}  // namespace
}  // namespace ibweave::test
