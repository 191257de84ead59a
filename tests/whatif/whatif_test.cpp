#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "analysis/score/pairing_ledger.h"
#include "analysis/score/patterns.h"
#include "engines/auto/auto_engine.h"
#include "support/random.h"
#include "testing/command_test.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Whatif : public CommandTest {
 protected:
  void use(std::string_view shape) { dir.write("fabric", gen_text(shape)); }

  [[nodiscard]] json whatif(const Arguments& arguments, int status = 0) const {
    return report(Arguments{"whatif", "fabric"} + arguments, status);
  }
  void expect_error(const Arguments& arguments, std::string_view message) const {
    const Outcome outcome = ibweave(Arguments{"whatif"} + arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
};

std::string name_in(const json& failure) {
  if (failure.contains("switch")) return failure["switch"]["guid"];
  return fmt::format("{}:{}", failure["ends"][0]["guid"].get<std::string>(), failure["ends"][0]["port"].get<int>());
}

TEST_F(Whatif, EachGivesTheFiguresOfRemovingEachByItself) {
  for (const auto& [shape, kind, count] : {std::tuple("tree --radix 4 --levels 3", "cable", 32U),
                                           {"torus 3x3 --hosts 2", "cable", 18U},
                                           {"tree --radix 6", "switch", 9U}}) {
    use(shape);
    const json failures = whatif({"--each", kind})["failures"];
    ASSERT_EQ(failures.size(), count);
    for (const json& failure : failures) {
      const json alone = whatif({"--remove", name_in(failure)})["after"];
      for (const char* key : {"hosts_lost", "verdict", "ebb", "max_routes", "changed"})
        EXPECT_EQ(failure[key], alone[key]) << shape << ' ' << name_in(failure) << ' ' << key;
    }
  }
}

TEST_F(Whatif, AgreesWithRouteAndScoreOnTheDamagedFabric) {
  use("tree --radix 8 --levels 3");
  dir.write("damaged", gen_text("tree --radix 8 --levels 3 --fail-cables 1"));
  const Fabric whole = fabric_of(dir.read("fabric"));
  const Fabric damaged = fabric_of(dir.read("damaged"));
  std::string cable;
  for (const PortId id : whole.cables()) {
    const Port& port = whole.port(id);
    if (!damaged.port(id).peer.valid())
      cable = fmt::format("{}:{}", to_string(whole.node(port.node).guid), port.number.index());
  }
  for (const char* engine : {"auto", "minhop"}) {
    ASSERT_EQ(ibweave({"route", "fabric", "-R", engine, "-o", "old"}).status, 0);
    const json repaired = report({"route", "damaged", "-R", engine, "--from", "old", "-o", "new"});
    const json scored = report({"score", "damaged", "new"})["routings"][0];
    const json after = whatif({"old", "-R", engine, "--remove", cable})["after"];
    EXPECT_EQ(after["changed"], repaired["changed"]);
    EXPECT_EQ(after["max_routes"], scored["max_routes"]);
    EXPECT_NEAR(after["ebb"], scored["ebb"], 1e-9);
    EXPECT_EQ(after["transition"]["safe"], repaired["transition"]["safe"]);
  }
}

TEST_F(Whatif, CountsHostsThatAreGoneOrCutOff) {
  use("mesh 4 --hosts 2");
  EXPECT_EQ(whatif({"--remove", "sw1"})["lost_hosts"].size(), 4U);
  const json ranked = whatif({"--each", "cable", "--top", "2"});
  EXPECT_EQ(ranked["failures"].size(), 2U);
  EXPECT_EQ(ranked["failures"][0]["hosts_lost"], 4);
  EXPECT_EQ(ranked["failures"][1]["hosts_lost"], 2);
  EXPECT_EQ(ranked["totals"]["losing_hosts"], 3);
  EXPECT_THAT(ibweave({"whatif", "fabric", "--remove", "sw[0-1]", "sw2,sw3"}).out, HasSubstr("8 hosts"));
}

TEST_F(Whatif, ShowsWhereAClassicEngineRefusesOrLoops) {
  use("tree --radix 6");
  const json refused = whatif({"-R", "ftree", "--remove", "leaf0:4"}, 1)["after"];
  EXPECT_EQ(refused["verdict"], "refused");
  EXPECT_THAT(refused["notes"][0].get<std::string>(), HasSubstr("ftree refuses"));
  dir.write("roots", ibweave({"export", "roots", "fabric"}).out);
  EXPECT_EQ(whatif({"-R", "updn", "-a", "roots", "--each", "switch"})["totals"]["not_safe"], 0);
  use("torus 6x6 --hosts 1");
  EXPECT_EQ(whatif({"-R", "minhop", "--remove", "sw0.0:2"}, 1)["after"]["verdict"], "unsafe");
  EXPECT_EQ(whatif({"-R", "ftree", "--each", "cable"}, 1)["before"]["verdict"], "refused");
}

TEST_F(Whatif, RandomFailuresLowerTheBandwidth) {
  use("tree --radix 12");
  const json plot = whatif({"--random", "--up-to", "30", "--trials", "3"});
  ASSERT_EQ(plot["points"].size(), 10U);
  EXPECT_EQ(plot["points"][9]["count"], 30);
  EXPECT_EQ(plot["points"][9]["failures"], 3);
  EXPECT_LT(plot["points"][9]["ebb"]["max"], plot["points"][0]["ebb"]["min"]);
  EXPECT_THAT(ibweave({"whatif", "fabric", "--random"}).out, HasSubstr("####"));
}

TEST_F(Whatif, MergedShardsAreTheWholeSeriesOnAnyThreads) {
  use("tree --radix 6 --fail-cables 2");
  for (const Arguments& sweep : {Arguments{"--random"}, Arguments{"--each", "cable"}}) {
    const Arguments command = Arguments{"whatif", "fabric"} + sweep;
    for (const std::string part : {"0", "1", "2"})
      dir.write(part, ibweave(command + Arguments{"--shard", part + "/3", "--json", "--threads", "1"}).out);
    EXPECT_EQ(ibweave({"whatif", "--merge", "2", "0", "1"}).out, ibweave(command).out);
    EXPECT_EQ(report({"whatif", "--merge", "0", "1", "2"}), report(command));
  }
  expect_error({"--merge", "0", "1"}, "shard 2 of 3 is missing");
  expect_error({"--merge", "0", "1", "1"}, "shard 1 is in 1 too");
  expect_error({"--merge", "fabric"}, "fabric:1: this is not JSON");
  dir.write("cut", dir.read("2").substr(0, 500));
  expect_error({"--merge", "0", "1", "cut"}, "cut short");
  dir.write("other", ibweave({"whatif", "fabric", "--each", "switch", "--shard", "2/3", "--json"}).out);
  expect_error({"--merge", "0", "1", "other"}, "another series");
  expect_error({"fabric"}, "give one of");
  expect_error({"--each", "cable"}, "FABRIC");
  expect_error({"fabric", "--each", "cable", "--shard", "4/3"}, "like 3/16");
}

TEST(PairingLedger, AgreesWithAFullCountWhateverIsChanged) {
  Random random(1);
  for (const char* shape : {"tree --radix 12", "torus 5x5 --hosts 3", "random 41 --degree 4 --hosts 3"}) {
    const Fabric fabric = fabric_of(gen_text(shape));
    const ForwardingTables tables = engines::route_auto(fabric, {}).routing.tables;
    const analysis::PairingLedger ledger(fabric, tables);
    for (std::size_t trial = 0; trial < 20; ++trial) {
      ForwardingTables others = tables;
      for (std::size_t change = 0; change <= trial; ++change) {
        const SwitchId id(random.below(fabric.switches().size()));
        const Lid lid = fabric.endpoint(fabric.hosts()[random.below(fabric.hosts().size())]).lid;
        others.set(id, lid, PortNumber(random.below(fabric.ports(id).size() + 1)));
      }
      EXPECT_NEAR(ledger.bandwidth(others), analysis::random_pairings(NextHops(fabric, others)).bandwidth, 1e-12)
          << shape;
    }
  }
}

}  // namespace
}  // namespace ibweave::test
