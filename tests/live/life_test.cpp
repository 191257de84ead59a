// The plugin through a subnet's life: stages, boots, take-overs and the traps of a real OpenSM.
#include <filesystem>
#include <sstream>

#include "plugin_fixture.h"
#include "tables/next_hops.h"
#include "testing/naive_walker.h"

namespace ibweave::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Puts a line of the block recorder into the tables.
void take_block(const Fabric& fabric, const std::string& line, ForwardingTables& tables) {
  std::istringstream numbers(line);
  std::uint64_t guid = 0;
  std::size_t lid = 0;
  numbers >> guid >> lid;
  const SwitchId id = fabric.as_switch(fabric.find_node(Guid{guid}));
  for (std::size_t port = 0; numbers >> port && lid <= fabric.top_lid().index(); ++lid)
    tables.set(id, Lid(lid), PortNumber(port));
}

TEST_F(Plugin, TakesTheSwitchesThroughTheCommandsStagesInOrder) {
  bring_up("tree --radix 4 --levels 3");
  ForwardingTables held = parse_table_dump(fabric(), tables());
  dir().write("old", tables());
  dir().write("blocks", "");
  dir().write("options", "avoid spine5\nstage_pause 0\n");
  EXPECT_THAT(sweep_after("", "hitless"), ContainsRegex("stage 1 of.*stage 2 of"));
  sweep_after("", "no change");
  EXPECT_THAT(log(), HasSubstr("\"spine5\": no host route is left; safe to power off"));
  dir().write("new", tables());
  ASSERT_EQ(run_ibweave({"update", "fabric.topo", "old", "new", "-o", "up"}, {.directory = dir().path()}).status, 0);

  std::size_t passed = 0;
  const auto next_stage = [&] { return fmt::format("up/stage-{}/opensm-lfts.dump", passed + 1); };
  std::istringstream blocks(dir().read("blocks"));
  for (std::string line; std::getline(blocks, line);) {
    take_block(fabric(), line, held);
    ASSERT_TRUE(walk_every_pair(fabric(), {held}).safe()) << line;
    passed += held == parse_table_dump(fabric(), dir().read(next_stage())) ? 1U : 0U;
  }
  EXPECT_GT(passed, 2U);
  EXPECT_FALSE(std::filesystem::exists(dir() / next_stage()));
}

TEST_F(Plugin, EndsAColdBootAndAFirmwareUpdateWithFreshTablesUnderTheRouteCache) {
  bring_up("tree --radix 4 --levels 3", {"-A"}, "stage_pause 0\n");
  const std::string fresh = tables();
  const std::string own = simulator().run({"smpquery", "-D", "nodedesc", "0"}).out;
  std::vector<std::string> hosts;
  for (const EndpointId host : fabric().hosts().subspan(1)) hosts.push_back(id_of(fabric().endpoint(host).node));
  for (const std::string& host : hosts) simulator().console("Unlink " + host);
  dir().write("options", "stage_pause 0\nrefresh now\n");
  sweep_after("", "new options");
  for (const std::string& host : hosts) sweep_after("ReLink " + host, "+1 host");
  EXPECT_EQ(tables(), fresh);

  for (const SwitchId id : fabric().switches()) {
    if (own.find(fabric().node(id).description) != std::string::npos) continue;
    EXPECT_THAT(sweep_after("Unlink " + id_of(Fabric::node_of(id)), "-1 switch"), Not(HasSubstr("unrouted")));
    EXPECT_THAT(sweep_after("ReLink " + id_of(Fabric::node_of(id)), "+1 switch"), HasSubstr("hitless"));
  }
  EXPECT_EQ(tables(), fresh);
}

TEST_F(Plugin, KeepsMulticastWhenALeafGoesUnderTheRouteCache) {
  bring_up("tree --radix 6", {"-A"});
  const bool is_own = simulator().run({"smpquery", "-D", "nodedesc", "0"}).out.find("leaf1") != std::string::npos;
  sweep_after("Unlink " + id_of(is_own ? "leaf2" : "leaf1"), "-1 switch");
  expect_safe();
}

TEST_F(Plugin, SwitchesOverFromAnotherEngineWithoutADrop) {
  simulate(gen_text("tree --radix 6 --levels 3 --fail-cables 2"));
  simulator().sweep({"-R", "ftree,updn"});
  start();
  EXPECT_THAT(log(), ContainsRegex("first sweep: entries moved: [1-9][^\n]*hitless"));
  expect_safe();
  expect_same_as_command({});
}

class Successor : public Plugin, public testing::WithParamInterface<std::pair<const char*, const char*>> {};

INSTANTIATE_TEST_SUITE_P(Lanes, Successor,
                         testing::Values(std::pair("torus 6x3 --hosts 2", "2 lanes by SL2VL\n"),
                                         std::pair("torus 12x3 --hosts 2", "by path SL.*old SLs are a guess"),
                                         std::pair("torus 3x3 --hosts 2", "1 lane")));

/// ibsim never times out a question to a master that is ending, so the standby does not poll, and is told to look.
TEST_P(Successor, KeepsTheRoutesOfAMasterThatItTakesOverFrom) {
  bring_up(GetParam().first, {"-Q", "-p", "5"});
  sweep_after("Unlink " + id_of("sw2.1") + "[3]", "-1 cable");
  const std::string before = tables();
  const TempDir folder;
  folder.write("options", "");
  const Endpoint& host = fabric().endpoint(fabric().hosts()[3]);
  const std::string node = id_of(host.node);
  const std::unique_ptr<Process> standby = simulator().start_standby(
      folder, node.substr(1, node.size() - 2), {"-R", "ibweave", "-Q"}, with_plugins("sminfo_polling_timeout 1000000"));
  const auto kept_routes =
      ContainsRegex(std::string("taking over from another master: entries moved: 0 .*") + GetParam().second);

  for (int sweep = 0; sweep < 3; ++sweep) sweep_after("", "no change");  // it polls once when it starts to stand by
  stop();
  std::filesystem::remove_all(dir() / "ibweave");
  start();
  EXPECT_THAT(log(), kept_routes);

  stop();
  EXPECT_EQ(simulator().run({"sminfo", "-s", "3", std::to_string(host.lid.index()), "5"}).status, 0);
  standby->wait_until([&] { return Simulator::log_in(folder).find("SUBNET UP") != std::string::npos; });
  EXPECT_THAT(Simulator::log_in(folder), kept_routes);
  EXPECT_EQ(tables(), before);
}

TEST_F(Plugin, FollowsOptionsThatChangedWhileItWasStopped) {
  bring_up("torus 6x3 --hosts 1", {"-Q"});
  stop();
  dir().write("options", "lanes 1\nallow_drops yes\n");
  start();
  EXPECT_THAT(log(), ContainsRegex("new options: .*safe in 1 lane.*acknowledged: the lanes"));
  expect_safe();
  stop();
  dir().write("options", "allow_drops yes\n");
  start();
  EXPECT_THAT(expect_safe(true), HasSubstr("2 lanes"));
}

TEST_F(Plugin, SetsLanesThatLinksRunOnlyFromThisSweepOn) {
  simulate(gen_text("torus 6x3 --hosts 1"), {"-Q"}, "allow_drops yes\n");
  simulator().sweep({"-R", "updn"}, "max_op_vls 1");
  start();
  EXPECT_THAT(expect_safe(true), HasSubstr("2 lanes"));
}

TEST_F(Plugin, SendsNoRoutesThatNeedLanesWhileASwitchLacksThem) {
  constexpr std::string_view kLosingSl2Vl = " 100 23";  // percent of the packets, and their attribute
  bring_up("torus 6x3 --hosts 1", {"-Q"}, "lanes 1\n");
  const std::string before = tables();
  sweep_after("Error " + id_of("sw3.1") + std::string(kLosingSl2Vl), "no change");
  dir().write("options", "allow_drops yes\n");
  wait_after("", "has not acknowledged its SL2VL table");
  EXPECT_EQ(tables(), before);
  sweep_after("Error " + id_of("sw3.1") + " 0", "stage 2 of");
  EXPECT_THAT(expect_safe(true), HasSubstr("2 lanes"));
}

TEST_F(Plugin, KeepsHostsFromDroppingItsSls) {
  bring_up("torus 10 --hosts 1", {"-Q"}, "", "qos_sl2vl 0,15,15,15,15,15,15,15,15,15,15,15,15,15,15,15");
  const std::string lid = std::to_string(fabric().endpoint(fabric().hosts()[1]).lid.index());
  EXPECT_THAT(simulator().run({"smpquery", "sl2vl", lid}).out, HasSubstr(": | 0| 0|15|"));
}

TEST_F(Plugin, LeavesTheSitesQosAloneInOneLaneEvenIfSeededWithItsRows) {
  constexpr std::string_view kQos = "qos_vlarb_low 0:10,1:20,2:30\nqos_sl2vl 0,1,2,2,2,2,2,2,2,2,2,2,2,2,2,2";
  simulate(gen_text("tree --radix 4"), {"-Q"});
  simulator().sweep({"-R", "ftree", "-Q"}, kQos);
  const std::string sites = arbitration("spine1", "2");
  const std::string rows = sl2vl(fabric());
  std::filesystem::create_directory(dir() / "ibweave");
  dir().write("ibweave/opensm-lfts.dump", dir().read("opensm-lfts.dump"));
  dir().write("ibweave/sl2vl.dump", rows);
  start(kQos);
  EXPECT_THAT(log(), HasSubstr("restart with saved tables: entries moved: 0"));
  EXPECT_EQ(arbitration("spine1", "2"), sites);
  EXPECT_EQ(sl2vl(fabric()), rows);
}

}  // namespace
}  // namespace ibweave::test
