// What the real diagnostic tools and OpenSM write in the simulator, given to ibweave as a fabric.
#include <gmock/gmock.h>

#include "support/text.h"
#include "testing/fabric_text.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Outcome info_on(const std::string& text) { return run_ibweave({"info", "-"}, {.input = text}); }

TEST(DiagnosticTools, ListingOnlySwitchesGiveTheWholeFabric) {
  const Simulator simulator(gen_text("tree --radix 4 --levels 3"));
  simulator.sweep({});
  const std::string whole = info_on(simulator.run({"iblinkinfo"}).out).out;
  EXPECT_THAT(whole, HasSubstr("20 switches, 16 hosts, 48 cables"));
  for (const Arguments& flags : {Arguments{"--switches-only"}, {"--switches-only", "-l"}}) {
    const Outcome info = info_on(simulator.run(Arguments{"iblinkinfo"} + flags).out);
    EXPECT_EQ(info.out, whole);
    EXPECT_THAT(split(info.err, "\n"), ElementsAre(HasSubstr("taking 16 other peers as hosts")));
  }
}

TEST(DiagnosticTools, ThatListNoCablesAreNamed) {
  const Simulator simulator(gen_text("tree --radix 4"));
  simulator.sweep({"-R", "ftree", "-Q"});
  const auto expect_named = [](const std::string& text, const std::string& kind) {
    EXPECT_THAT(split(info_on(text).err, "\n"), ElementsAre(HasSubstr(kind))) << text.substr(0, 400);
  };
  for (const auto& [command, kind] :
       std::vector<std::pair<Arguments, std::string>>{{{"ibswitches"}, "a list of nodes"},
                                                      {{"ibnetdiscover", "-l"}, "a list of nodes"},
                                                      {{"perfquery"}, "perfquery"},
                                                      {{"smpquery", "nodeinfo", "1"}, "smpquery"},
                                                      {{"ibtracert", "1", "2"}, "ibtracert"},
                                                      {{"dump_fts"}, "forwarding tables"},
                                                      {{"ibstat"}, "ibstat"}}) {
    expect_named(simulator.run(command).out, kind);
  }
  for (const auto& [file, kind] : {std::pair("opensm.fdbs", "forwarding tables"),
                                   {"opensm-sl2vl.dump", "SL2VL"},
                                   {"opensm-ftree-ca-order.dump", "host order"},
                                   {"opensm-lid-matrix.dump", "hop tables"},
                                   {"guid2lid", "guid2lid"}}) {
    expect_named(simulator.dir().read(file), kind);
  }
  expect_named(simulator.log(), "OpenSM's log");
}

}  // namespace
}  // namespace ibweave::test
