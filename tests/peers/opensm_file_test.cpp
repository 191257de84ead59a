// The whole way from a generated fabric into the switches of the simulator, through the real OpenSM.
#include <csignal>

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

  if (dir.has("routes/guid2lid")) dir.write("guid2lid", dir.read("routes/guid2lid"));
  const std::string log = simulator.sweep({"-R", "file,no_fallback", "-U", dir / "routes/opensm-lfts.dump", "-l",
                                           std::to_string(fabric_of(topology).max_lmc())});
  ASSERT_THAT(log, HasSubstr(routed_by("file")));

  const Fabric fabric = fabric_of(simulator.run({"ibnetdiscover"}).out);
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

TEST(OpenSmFileEngine, StartsWithTheTopHostsOffOnceASwitchHasTheTopLid) {
  const TempDir dir;
  const std::string file = dir.write("f", gen_text("tree --down 8,10 --up 4 --in-order"));  // switches come first
  const Fabric whole = fabric_of(dir.read("f"));
  EXPECT_THAT(run_ibweave({"route", file, "-o", dir / "t"}).err, HasSubstr("--top-lid-on-switch"));
  Equipment off;
  for (const EndpointId id : whole.hosts()) {
    if (whole.endpoint(id).lid.index() >= 60) off.nodes.push_back(whole.endpoint(id).node);
  }
  Warnings warnings;
  const Simulator simulator(topology_text(to_builder(whole, off).build(warnings)));
  EXPECT_THAT(run_ibweave({"check", simulator.dir() / "fabric.topo", dir / "t"}).err, HasSubstr("corrupt its heap"));

  const Outcome cured = run_ibweave({"route", file, "-o", dir / "t", "--top-lid-on-switch", "--no-guids"});
  EXPECT_EQ(cured.err, "");
  EXPECT_THAT(cured.out, HasSubstr("OSM_CACHE_DIR="));
  EXPECT_EQ(run_ibweave({"check", file, dir / "t", "--all"}).status, 0);
  simulator.dir().write("guid2lid", dir.read("t/guid2lid"));
  const auto opensm = simulator.start_opensm({"-R", "file,no_fallback", "-U", dir / "t/opensm-lfts.dump"});
  opensm->signal(SIGHUP);
  simulator.wait_for_sweeps(*opensm, 2);
  const std::string now = dir.write("now", simulator.run({"ibnetdiscover"}).out);
  const Fabric fabric = fabric_of(dir.read("now"));
  EXPECT_GT(fabric.top_lid(), whole.top_lid());
  const Outcome checked = run_ibweave({"check", now, "-", "--all"}, {.input = simulator.run({"dump_fts"}).out});
  EXPECT_EQ(checked.status, 0) << checked;
}

TEST(OpenSmFileEngine, GetsASwitchOnTopWhereWeAssignLids) {
  const TempDir dir;
  const std::string file = dir.write("f", gen_text("tree --down 8,10 --up 4 --no-lids"));
  for (const Arguments& flags : {Arguments{}, Arguments{"--no-guids"}}) {
    EXPECT_EQ(run_ibweave(Arguments{"route", file, "-o", dir / "t"} + flags).err, "");
    const Outcome checked = run_ibweave({"check", file, dir / "t", "--all"});
    EXPECT_EQ(std::pair(checked.status, checked.err), std::pair(0, std::string()));
    EXPECT_THAT(dir.read("t/opensm-lfts.dump"), testing::ContainsRegex("# Switch[^\n]*\n95 lids dumped"));
  }
}

TEST(OpenSmFileEngine, IsWarnedOfHostsThatWereOffAtTheCapture) {
  const TempDir dir;
  const Outcome routed =
      run_ibweave({"route", "-", "-o", dir / "t"}, {.input = gen_text("torus 4x4 --fail-switches 2")});
  EXPECT_THAT(routed.err, HasSubstr("hosts may have been off at the capture"));
}

TEST(OpenSmFileEngine, LetsAnAbsentPortOverwriteAMovedOneAndCheckSaysSo) {
  const Fabric before = generate::generate(generate::mesh({3}, 1), {.shuffle_addresses = false});
  const TempDir dir;
  ASSERT_EQ(run_ibweave({"route", dir.write("f", topology_text(before)), "-o", dir / "t"}).status, 0);
  const Endpoint& stays = before.endpoint(before.hosts().front());
  const Endpoint& goes = before.endpoint(before.hosts().back());
  ASSERT_LT(stays.lid, goes.lid);
  FabricBuilder builder = to_builder(before, {.nodes = {goes.node}});
  for (FabricBuilder::DraftAddress& draft : builder.addresses) {
    if (draft.address.guid == stays.guid) draft.address.lid = goes.lid.index();
  }
  Warnings warnings;
  const Simulator simulator(topology_text(builder.build(warnings)));
  const std::string now = simulator.dir() / "fabric.topo";
  EXPECT_THAT(run_ibweave({"check", now, dir / "t"}).err, HasSubstr("would load other routes than these for 1 LID"));
  simulator.sweep({"-R", "file,no_fallback", "-U", dir / "t/opensm-lfts.dump"});
  EXPECT_EQ(run_ibweave({"check", now, "-"}, {.input = simulator.run({"dump_fts"}).out}).status, 1);
}

TEST(Ibdmchk, SeesTheCreditLoopOfShortestPathsOnARing) {
  const Fabric ring = generate::generate(generate::torus({5}, 1));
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
