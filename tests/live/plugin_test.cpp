// The plugin inside the real OpenSM. All that is judged is read back from the simulated switches.
#include <csignal>
#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "live/subnet_router.h"
#include "support/random.h"
#include "support/text.h"
#include "testing/fabric_text.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Plugin : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "OpenSM cannot load a plugin that is built with a sanitizer";
#endif
  }

  void bring_up(std::string_view shape, const Arguments& flags = {}, std::string_view options = "") {
    const std::string topology = gen_text(shape);
    fabric_ = std::make_unique<Fabric>(fabric_of(topology));
    simulator_ = std::make_unique<Simulator>(topology);
    dir().write("options", options);
    std::string group =
        "MC Group 0xc001 : mgid=0xff12401bffff0000:0x99 port_gid=0x0:0x0 qkey=0xb1b mlid=0xc001 mtu=0x84 tclass=0x0 "
        "pkey=0xffff rate=0x83 pkt_life=0x92 sl_flow_hop=0x0 scope_state=0x21 proxy_join=0x0\n";
    for (const EndpointId host : fabric_->hosts()) {
      group += fmt::format("mcm_port: port_gid=0xfe80000000000000:{:#x} scope_state=0x21 proxy_join=0x0\n",
                           raw(fabric_->endpoint(host).guid));
    }
    flags_ = Arguments{"-R", "ibweave,updn", "-S", dir().write("groups", group)} + flags;
    start();
  }

  void start() {
    opensm_ = simulator_->start_opensm(
        flags_, "event_plugin_name ibweave_opensm unhealthy_link\nevent_plugin_options ibweave=options");
  }
  void stop() {
    opensm_->signal(SIGTERM);
    EXPECT_EQ(opensm_->wait().status, 0);
  }

  /// Sends SIGHUP, and returns the log from then on once a sweep that said `expected` is over.
  std::string sweep_after(std::string_view console_command, std::string_view expected) {
    const std::size_t seen = simulator_->log().size();
    if (!console_command.empty()) simulator_->console(console_command);
    opensm_->signal(SIGHUP);
    opensm_->wait_until([&] {
      const std::string log = simulator_->log();
      return log.find("SUBNET UP", log.find(expected, seen)) != std::string::npos;
    });
    return simulator_->log().substr(seen);
  }

  [[nodiscard]] std::string id_of(std::string_view name) const {
    return fmt::format("\"S-{:016x}\"", raw(fabric_->node(NameIndex(*fabric_).node(name)).guid));
  }

  [[nodiscard]] std::string tables() const { return simulator_->run({"dump_fts", "-n"}).out; }

  [[nodiscard]] std::string path_sls() const {
    std::string lines;
    for (const EndpointId from : fabric_->hosts()) {
      for (const EndpointId to : fabric_->hosts()) {
        const Endpoint& source = fabric_->endpoint(from);
        const std::size_t lid = fabric_->endpoint(to).lid.index();
        const std::string record =
            simulator_->run({"saquery", "--src-to-dst", fmt::format("{}:{}", source.lid.index(), lid)}).out;
        std::smatch sl;
        EXPECT_TRUE(std::regex_search(record, sl, std::regex(R"(\bsl\.+0x(\w+))"))) << record;
        lines +=
            fmt::format("{} {} {}\n", to_string(fabric_->node(source.node).guid), lid, std::stoi(sl[1], nullptr, 16));
      }
    }
    return lines;
  }

  [[nodiscard]] std::string sl2vl(const Fabric& fabric) const {
    std::string rows;
    for (const PortId id : fabric.switch_ports()) {
      const Port& port = fabric.port(id);
      if (!port.peer.valid()) continue;
      const std::size_t lid = fabric.endpoint(Fabric::endpoint_of(fabric.as_switch(port.node))).lid.index();
      const std::string answer =
          simulator_->run({"smpquery", "sl2vl", std::to_string(lid), std::to_string(port.number.index())}).out;
      for (const std::string_view line : split(answer, "\n")) {
        const std::vector<std::string_view> words = split(line, " ,:|");  // ports in 0 out 1, then the lanes
        if (words.size() != 5 + kSlCount || words[0] != "ports") continue;
        rows += fmt::format("{} {} {}", to_string(fabric.node(port.node).guid), words[2], words[4]);
        for (std::size_t sl = 0; sl < kSlCount; ++sl)
          rows += fmt::format("{}{:x}", sl % 2 == 0 ? " 0x" : "", parse_unsigned(words[5 + sl]).value());
        rows += '\n';
      }
    }
    return rows;
  }

  /// Has `check` judge what the switches hold, and returns what it says.
  std::string expect_safe(bool with_lanes = false, const std::string& sls = "") const {
    const std::string topology = simulator_->run({"ibnetdiscover"}).out;
    Arguments check{"check", dir().write("now.topo", topology), dir().write("now.fts", tables()), "--multicast",
                    dir() / "opensm.mcfdbs"};
    if (with_lanes) check = check + Arguments{"--sl2vl", dir().write("now.sl2vl", sl2vl(fabric_of(topology)))};
    check = check + (sls.empty() ? Arguments{"--all"} : Arguments{"--path-sl", dir().write("now.sls", sls)});
    const Outcome outcome = run_ibweave(check);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(simulator_->run({"dump_fts", "-M"}).out, HasSubstr("0xc001"));
    EXPECT_THAT(simulator_->log(), Not(HasSubstr("declined")));
    return outcome.out;
  }

  void expect_same_as_command(const Arguments& flags) const {
    ASSERT_EQ(run_ibweave(Arguments{"route", dir() / "now.topo", "-o", dir() / "command"} + flags).status, 0);
    const Fabric fabric = fabric_of(dir().read("now.topo"));
    EXPECT_EQ(table_differences(fabric, parse_table_dump(fabric, dir().read("command/opensm-lfts.dump")),
                                parse_table_dump(fabric, tables())),
              "");
  }

  /// The low-priority table of a switch's port: a line of lanes, and one of their weights.
  [[nodiscard]] std::string arbitration(std::string_view name, const std::string& port) const {
    const SwitchId id = fabric_->as_switch(NameIndex(*fabric_).node(name));
    const std::size_t lid = fabric_->endpoint(Fabric::endpoint_of(id)).lid.index();
    const std::string answer = simulator_->run({"smpquery", "vlarb", std::to_string(lid), port}).out;
    return answer.substr(0, answer.find("# High"));
  }

  [[nodiscard]] const TempDir& dir() const { return simulator_->dir(); }
  [[nodiscard]] std::string log() const { return simulator_->log(); }

 private:
  std::unique_ptr<Fabric> fabric_;
  std::unique_ptr<Simulator> simulator_;
  Arguments flags_;
  std::unique_ptr<Process> opensm_;
};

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
  const std::string saved = dir().read("ibweave/opensm-lfts.dump");
  dir().write("ibweave/opensm-lfts.dump", saved.substr(0, saved.size() / 2 - 200));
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

TEST(SubnetRouter, LeadsMulticastAroundSwitchesThatLackIt) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2)));
  const NameIndex names(fabric);
  std::vector<SwitchId> leaves;
  for (const EndpointId host : fabric.hosts()) leaves.push_back(fabric.endpoint(host).home);
  for (const char* capable : {"spine0", "spine1", "spine2", "spine3"}) {
    live::Discovery sweep{fabric};
    for (const char* spine : {"spine0", "spine1", "spine2", "spine3"}) {
      if (std::string_view(spine) != capable) sweep.without_multicast.push_back(fabric.as_switch(names.node(spine)));
    }
    live::SubnetRouter router("", "", [](std::string_view) {});
    const std::vector<PortId> ports = router.route_sweep(sweep)->multicast_cables(leaves);
    EXPECT_EQ(ports.size(), 2U * 8);
    for (const PortId port : ports) EXPECT_THAT(sweep.without_multicast, Not(Contains(fabric.peer_switch(port))));
  }
}

TEST(SubnetRouter, KeepsTheLastRoutingIfTheNewOneCannotBeInstalled) {
  const generate::Blueprint plan = generate::torus({6}, 1);
  live::SubnetRouter router("", "", [](std::string_view) {});
  const std::shared_ptr<const live::Snapshot> first = router.route_sweep({generate::generate(plan)});
  const auto fail = [](const live::Snapshot&) { throw std::bad_alloc(); };
  EXPECT_THROW(router.route_sweep({generate::generate(plan, {.failures = {.cables = 1}})}, fail), std::bad_alloc);
  EXPECT_EQ(router.current(), first);
}

TEST(SubnetRouter, AnswersPathSlsFromOtherThreadsWhileItRepairs) {
  const generate::Blueprint plan = generate::torus({14}, 1);
  live::SubnetRouter router("", "", [](std::string_view) {});
  const std::shared_ptr<const live::Snapshot> first = router.route_sweep({generate::generate(plan), 2});
  ASSERT_FALSE(first->routing().path_sls.all_zero());
  std::atomic<std::size_t> wrong = 0;
  const std::jthread asker([&](const std::stop_token& stop) {
    for (Random random(1); !stop.stop_requested();) {
      const Lid from(1 + random.below(28));
      const Lid to(1 + random.below(28));
      wrong += router.current()->path_sl(from, to, Sl(0)) != first->path_sl(from, to, Sl(0)) ? 1 : 0;
    }
  });
  for (std::size_t sweep = 1; sweep <= 20; ++sweep)
    router.route_sweep({generate::generate(plan, {.failures = {.cables = sweep % 2}}), 2});
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace ibweave::test
