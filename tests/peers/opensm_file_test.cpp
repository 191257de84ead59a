// The whole way from a generated fabric into the switches of the simulator, through the real OpenSM.
#include <gmock/gmock.h>

#include "generate/families.h"
#include "generate/generate.h"
#include "testing/fabric_text.h"
#include "testing/ibdmchk.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

/// Routes `topology`, has OpenSM load the result, and compares what the switches then hold.
void expect_deployed(const std::string& topology, const Arguments& route_flags = {}) {
  const Simulator simulator(topology);
  const TempDir& dir = simulator.dir();
  const Outcome routed = run_ibweave(Arguments{"route", dir / "fabric.topo", "-o", dir / "routes"} + route_flags);
  ASSERT_EQ(routed.status, 0) << routed;

  const Fabric fabric = fabric_of(topology);
  if (dir.has("routes/guid2lid")) dir.write("guid2lid", dir.read("routes/guid2lid"));
  const std::string log = simulator.sweep(
      {"-R", "file,no_fallback", "-U", dir / "routes/opensm-lfts.dump", "-l", std::to_string(fabric.max_lmc())});
  ASSERT_THAT(log, HasSubstr(routed_by("file")));

  const ForwardingTables in_switches = parse_table_dump(fabric, simulator.run({"dump_fts", "-n"}).out);
  EXPECT_EQ(table_differences(fabric, parse_table_dump(fabric, dir.read("routes/opensm-lfts.dump")), in_switches), "");
  const IbdmchkResult check = run_ibdmchk(fabric, in_switches, {"-a"});
  EXPECT_EQ(check.verdict, IbdmchkVerdict::kSafe) << check.output;
}

TEST(OpenSmFileEngine, LoadsOurTablesForADamagedTree) {
  expect_deployed(gen_text("tree --radix 6 --levels 3 --fail-cables 5 --fail-switches 1 --aggregation-nodes"));
}

TEST(OpenSmFileEngine, LoadsOurTablesWithoutGuids) { expect_deployed(gen_text("torus 5x4"), {"--no-guids"}); }

TEST(OpenSmFileEngine, TakesOurLidsFromGuid2lid) {
  expect_deployed(gen_text("ragged --leaves 6 --spines 4 --hosts 4 --no-lids"), {"--no-guids"});
}

TEST(OpenSmFileEngine, LoadsOurTablesWithLmc) {
  expect_deployed(gen_text("tree --radix 8 --lmc 2"));
  expect_deployed(gen_text("tree --radix 8 --lmc 2 --no-lids"));
}

TEST(Ibdmchk, SeesTheCreditLoopOfShortestPathsOnARing) {
  const Fabric ring = generate(torus({5}, 1));
  const Simulator simulator(topology_text(ring));
  simulator.sweep({"-R", "minhop"});
  const ForwardingTables tables = parse_table_dump(ring, simulator.dir().read("opensm-lfts.dump"));
  EXPECT_EQ(run_ibdmchk(ring, tables).verdict, IbdmchkVerdict::kCreditLoop);
  EXPECT_EQ(run_ibdmchk(ring, ForwardingTables(ring)).verdict, IbdmchkVerdict::kMissingPaths);
}

TEST(Ibsim, LoadsEveryFamilyAndIbnetdiscoverFindsItAgain) {
  for (const char* kind : {"tree --down 3,4,2 --up 2,2 --parallel 2,1 --shuffle-ports", "rail --radix 8 --rails 4",
                           "ragged --leaves 6 --link 1xQDR", "mesh 3x3 --aggregation-nodes", "torus 4x3x2 --in-order",
                           "hypercube 4 --fail-cables 2", "hyperx 3x4 --fail-switches 1", "dragonfly --groups 4",
                           "dragonflyplus", "slimfly 3 --no-lids", "random 12 --degree 3"}) {
    const std::string topology = gen_text(kind);
    const Outcome found = Simulator(topology).run({"ibnetdiscover"});
    ASSERT_EQ(found.status, 0) << kind << found;
    EXPECT_EQ(topology_text(fabric_of(found.out)), topology_text(fabric_of(topology))) << kind;
  }
}

}  // namespace
}  // namespace ibweave::test
