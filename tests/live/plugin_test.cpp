// The plugin routes, repairs, sets lanes and follows its options.
#include "plugin_fixture.h"

namespace ibweave::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Plugin, RoutesADamagedTreeThenRepairsItAsTheCommandDoes) {
  bring_up("tree --radix 6 --levels 3 --fail-cables 3");
  EXPECT_THAT(log(), HasSubstr(routed_by("ibweave")));
  EXPECT_THAT(log(), ContainsRegex("ibweave: first sweep: routed afresh in [0-9.]+ s; safe in 1 lane"));
  EXPECT_THAT(dir().read("opensm.fdbs"), Not(HasSubstr("UNKNOWN")));
  expect_safe();
  expect_same_as_command({});
  const std::string cable = id_of("leaf4") + "[5]";
  for (const auto& [command, change] : {std::pair("Unlink " + cable, "-1 cable"),
                                        {"Unlink " + id_of("spine7"), "-1 switch"},
                                        {"ReLink " + cable, "+1 cable"},
                                        {"ReLink " + id_of("spine7"), "+1 switch"}}) {
    EXPECT_THAT(sweep_after(command, change), ContainsRegex("entries moved: [1-9]"));
    expect_safe();
    expect_same_as_command({"--from", dir() / "command"});
  }

  const std::string before = tables();
  stop();
  start();
  EXPECT_THAT(log(), HasSubstr("restart with saved tables: entries moved: 0"));
  EXPECT_EQ(tables(), before);
}

TEST_F(Plugin, SetsLanesBySl2VlWithQosOnly) {
  bring_up("torus 6x3 --hosts 1", {"-Q"});
  EXPECT_THAT(expect_safe(true), HasSubstr("2 lanes"));
  expect_same_as_command({"--lanes", "8"});
  EXPECT_THAT(arbitration("sw2.1", "2"), testing::AllOf(HasSubstr("|0x0 |0x1 |0x0 |"), HasSubstr("|0x40|0x40|0x0 |")));
  sweep_after("Unlink " + id_of("sw2.1") + "[2]", "-1 cable");
  expect_safe(true);
  sweep_after("ReLink " + id_of("sw2.1") + "[2]", "+1 cable");
  expect_safe(true);

  bring_up("torus 6x3 --hosts 1");
  EXPECT_THAT(log(), HasSubstr("safe in 1 lane"));
}

TEST_F(Plugin, AnswersPathSlsAndKeepsThemThroughFailureAndRestart) {
  bring_up("torus 10 --hosts 1", {"-Q"});
  ASSERT_THAT(log(), HasSubstr("2 lanes by path SL"));
  const std::string sls = path_sls();
  expect_safe(true, sls);
  sweep_after("Unlink " + id_of("sw3") + "[2]", "-1 cable");
  expect_safe(true, sls);
  stop();
  start();
  EXPECT_THAT(log(), HasSubstr("restart with saved tables: entries moved: 0"));
  sweep_after("ReLink " + id_of("sw3") + "[2]", "+1 cable");
  EXPECT_EQ(path_sls(), sls);
  expect_safe(true, sls);
}

TEST_F(Plugin, SaysSoIfItsStateIsCutBetweenTwoTables) {
  bring_up("tree --radix 4", {});
  for (const bool is_format_1 : {false, true}) {
    stop();
    ASSERT_EQ(run_ibweave({"route", dir() / "fabric.topo", "--mcast", "all", "-o", dir() / "ibweave"}).status, 0);
    const std::string saved = dir().read("ibweave/opensm-lfts.dump");
    dir().write("ibweave/opensm-lfts.dump", saved.substr(0, saved.find("Unicast", saved.size() / 2)));
    if (is_format_1) std::filesystem::remove(dir() / "ibweave/.opensm-lfts.dump.parts");
    start();
    EXPECT_THAT(log(), HasSubstr(is_format_1 ? "the saved tables are incomplete" : "ignored the saved tables"));
    expect_safe();
  }
}

TEST_F(Plugin, RoutesLmcAndFollowsItsOptionsFile) {
  bring_up("tree --radix 8 --lmc 1", {"-l", "1"});
  expect_safe();
  expect_same_as_command({});
  dir().write("options", "avoid spine1,nowhere # for a day\n");
  EXPECT_THAT(sweep_after("", "entries moved"), HasSubstr("ignored a name"));
  expect_safe();
  expect_same_as_command({"--from", dir() / "command", "--avoid", "spine1"});
  dir().write("options", "\nlanes many\n");
  EXPECT_THAT(sweep_after("", "entries moved: 0"), HasSubstr("kept the old options: options:2"));

  stop();
  dir().write("options", "");
  const std::string saved = dir().read("ibweave/tables.state");
  dir().write("ibweave/tables.state", saved.substr(0, saved.size() / 2));
  start();
  EXPECT_THAT(log(), HasSubstr("ignored the saved tables"));
  expect_safe();
}

TEST_F(Plugin, KeepsOffALinkWhileItIsUnhealthy) {
  bring_up("tree --radix 8");
  const auto idle_links = [&] {
    expect_safe();
    return run_ibweave({"score", dir() / "now.topo", dir() / "now.fts", "--json"}).out;
  };
  dir().write("unhealthy", "");
  sweep_after("", "-1 cable");
  EXPECT_THAT(idle_links(), HasSubstr("\"idle_links\": 2"));
  std::filesystem::remove(dir() / "unhealthy");
  sweep_after("", "+1 cable");
  EXPECT_THAT(idle_links(), HasSubstr("\"idle_links\": 0"));
}

TEST_F(Plugin, DeclinesSoThatTheChainDecides) {
  bring_up("tree --radix 4", {}, "colour blue\n");
  EXPECT_THAT(log(), ContainsRegex("ibweave: declined to route: options:1: .colour. is no option"));
  EXPECT_THAT(log(), Not(HasSubstr(routed_by("ibweave"))));
  EXPECT_THAT(log(), HasSubstr("tables configured on all switches"));
}

}  // namespace
}  // namespace ibweave::test
