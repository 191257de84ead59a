// The plugin inside the real OpenSM. All that is judged is read back from the simulated switches.
#pragma once

#include <csignal>
#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fabric/name_index.h"
#include "support/text.h"
#include "tables/lanes.h"
#include "testing/fabric_text.h"
#include "testing/simulator.h"

namespace ibweave::test {

class Plugin : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "OpenSM cannot load a plugin that is built with a sanitizer";
#endif
  }

  void bring_up(std::string_view shape, const Arguments& flags = {}, std::string_view options = "",
                std::string_view config = "") {
    simulate(gen_text(shape), flags, options);
    start(config);
  }

  void simulate(const std::string& topology, const Arguments& flags = {}, std::string_view options = "") {
    opensm_.reset();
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
  }

  static std::string with_plugins(std::string_view config) {
    return fmt::format(
        "event_plugin_name ibweave_opensm unhealthy_link block_recorder\nevent_plugin_options ibweave=options\n{}",
        config);
  }
  void start(std::string_view config = "") { opensm_ = simulator_->start_opensm(flags_, with_plugins(config)); }
  void stop() {
    opensm_->signal(SIGTERM);
    EXPECT_EQ(opensm_->wait().status, 0);
  }

  /// Sends SIGHUP, and returns the log from then on once it has said `expected`, and `then` after that.
  std::string wait_after(std::string_view console_command, std::string_view expected, std::string_view then = "") {
    const std::size_t seen = simulator_->log().size();
    if (!console_command.empty()) simulator_->console(console_command);
    opensm_->signal(SIGHUP);
    opensm_->wait_until([&] {
      const std::string log = simulator_->log();
      return log.find(then, log.find(expected, seen)) != std::string::npos;
    });
    return simulator_->log().substr(seen);
  }
  std::string sweep_after(std::string_view console_command, std::string_view expected) {
    return wait_after(console_command, expected, "SUBNET UP");
  }

  [[nodiscard]] std::string id_of(std::string_view name) const { return id_of(NameIndex(*fabric_).node(name)); }
  [[nodiscard]] std::string id_of(NodeId node) const {
    return fmt::format("\"{}-{:016x}\"", fabric_->as_switch(node).valid() ? 'S' : 'H', raw(fabric_->node(node).guid));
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
    EXPECT_THAT(simulator_->run({"dump_fts", "-M"}).out, testing::HasSubstr("0xc001"));
    EXPECT_THAT(simulator_->log(), testing::Not(testing::HasSubstr("declined")));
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

  [[nodiscard]] const Fabric& fabric() const { return *fabric_; }
  [[nodiscard]] const Simulator& simulator() const { return *simulator_; }
  [[nodiscard]] const TempDir& dir() const { return simulator_->dir(); }
  [[nodiscard]] std::string log() const { return simulator_->log(); }

 private:
  std::unique_ptr<Fabric> fabric_;
  std::unique_ptr<Simulator> simulator_;
  Arguments flags_;
  std::unique_ptr<Process> opensm_;
};

}  // namespace ibweave::test
