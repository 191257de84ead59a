// Reading a routing from its files.
#include <fmt/core.h>

#include "fabric/builder.h"
#include "formats/tables/routing_files.h"
#include "formats/tables/table_writers.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "reading.h"
#include "support/random.h"
#include "testing/fabric_text.h"
#include "testing/routing_folder.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Host a (LID 3) on port 1 of "left" (LID 1), and b (4) on port 1 of "right" (2). Port 12 joins the switches.
constexpr const char* kTwoSwitches = R"(Switch 12 "S-0000000000002000" # "left" base port 0 lid 1 lmc 0
[1] "H-0000000000001000"[1]
[12] "S-0000000000002001"[12]
Switch 12 "S-0000000000002001" # "right" base port 0 lid 2 lmc 0
[1] "H-0000000000001010"[1]
[12] "S-0000000000002000"[12]
Ca 1 "H-0000000000001000" # "a"
[1](1001) "S-0000000000002000"[1] # lid 3 lmc 0
Ca 1 "H-0000000000001010" # "b"
[1](1011) "S-0000000000002001"[1] # lid 4 lmc 0
)";

constexpr const char* kLeft = R"(Unicast lids [0x0-0x4] of switch Lid 1 guid 0x0000000000002000 (left):
  Lid  Out   Destination
       Port     Info
0x0001 000 : (Switch portguid 0x0000000000002000: 'left')
0x0002 012 : (Switch portguid 0x0000000000002001: 'right')
0x0003 001 : (Channel Adapter portguid 0x0000000000001001: 'a')
0x0004 012 : (Channel Adapter portguid 0x0000000000001011: 'b')
4 valid lids dumped
)";

constexpr const char* kRight =
    R"(Unicast lids [0x0-0x4] of switch DR path slid 0; dlid 0; 0,12 guid 0x0000000000002001 (right):
0x0000 255 : (path #0 - illegal port)
0x0001 012 : (Switch portguid 0x0000000000002000: 'left')
0x0002 000 : (Switch portguid 0x0000000000002001: 'right')
0x0003 012 : (Channel Adapter portguid 0x0000000000001001: 'a')
0x0004 001 : (Channel Adapter portguid 0x0000000000001011: 'b')
5 lids dumped
)";

constexpr const char* kMinimal = R"(Unicast lids guid 0x2000
0x4 12
0x1 0
0x2 12
0x3 1 # portguid 0x1001
Unicast lids guid 0x2001
0x1 12
0x2	0
0x3 12
0x4 1
)";

constexpr const char* kFdbs = R"(osm_ucast_mgr_dump_ucast_routes: Switch 0x0000000000002000
LID    : Port : Hops : Optimal
0x0001 : 000  : 00   : yes
0x0002 : 012  : HOPS UNKNOWN
0x0003 : 001  : 01   : yes
0x0004 : 012  : 02   : No 0 hop path possible via port 1!
0x0005 : UNREACHABLE

dump_ucast_routes: Switch 0x0000000000002001
0x0001 : 012  : 01   : yes
0x0002 : 000  : 00   : yes
0x0003 : 012  : 02   : yes
0x0004 : 001  : 01   : yes
0x0005 : UNREACHABLE
)";

class TableFiles : public testing::Test {
 protected:
  formats::LoadedRouting read(const formats::RoutingPaths& paths) {
    return formats::read_routing(fabric, paths, warnings = {});
  }
  formats::LoadedRouting read_text(const std::string& text) { return read({dir.write("t", text)}); }
  /// The good tables, and one more file in their folder.
  Routing read_with(std::string_view name, const std::string& text) {
    dir.write("opensm-lfts.dump", both);
    dir.write(name, text);
    return read({dir.path()}).routing;
  }
  void expect_errors(std::string_view name, const std::string& good, const std::vector<Damage>& cases) {
    for (const auto& [old, fresh, message] : cases) {
      const std::string text = replaced(good, old, fresh);
      EXPECT_THAT(error_of([&] { read_with(name, text); }), HasSubstr(message)) << fresh;
    }
  }

  const TempDir dir;
  Fabric fabric = fabric_of(kTwoSwitches);
  const ForwardingTables expected = shortest_tables(fabric);
  const std::string both = std::string(kLeft) + kRight;
  Warnings warnings;
};

TEST_F(TableFiles, AreTheSameInEveryForm) {
  for (const std::string& text : {both, std::string(kMinimal), std::string(kFdbs), tables_text(fabric, expected)}) {
    for (const std::string& saved : {text, "\xef\xbb\xbf" + replaced(text, "\n", "\r\n"), replaced(text, "\n", " \n  "),
                                     run({"gzip"}, {.input = text}).out}) {
      const formats::LoadedRouting loaded = read_text(saved);
      EXPECT_TRUE(loaded.routing.tables == expected) << text;
      EXPECT_THAT(loaded.gaps(), ElementsAre());
      EXPECT_EQ(text_of(warnings), "");
    }
  }
}

TEST_F(TableFiles, ComeFromAFolderWithOneFileASwitch) {
  dir.write("1.txt", std::string("$ ibroute 1\n") + kLeft);
  dir.write("fabric.topo", kTwoSwitches);
  dir.write("2.txt", "ibroute: iberror: failed: dump tables\n");
  EXPECT_THAT(read({dir.path()}).gaps(), ElementsAre(HasSubstr("no table for 1 switch: \"right\"")));
  EXPECT_THAT(text_of(warnings), HasSubstr("2.txt: the file holds no forwarding table"));

  dir.write("2-cut.txt", std::string(kRight).substr(0, 200));
  dir.write("2-retried.txt", kRight);
  const formats::LoadedRouting loaded = read({dir.path()});
  EXPECT_TRUE(loaded.routing.tables == expected);
  EXPECT_THAT(loaded.gaps(), ElementsAre());

  dir.write("old.txt", replaced(kRight, "0x0003 012", "0x0003 011"));
  EXPECT_THAT(error_of([&] { read({dir.path()}); }), HasSubstr("old.txt:1: this table of \"right\" differs at LID 3"));
  EXPECT_THAT(error_of([&] { read({TempDir().path()}); }), HasSubstr("no file in this folder"));
}

TEST_F(TableFiles, CutAnywhereHoldNoFalseEntryAndNoFalseDeadEnd) {
  const std::string short_lines = collect([&](const formats::TextSink& out) {
    formats::write_lfts(fabric, expected, formats::EntryComments::kNone, {}, out);
  });
  for (const std::string& text : {both, std::string(kFdbs), tables_text(fabric, expected), short_lines}) {
    for (std::size_t size = text.find('\n') + 1; size < text.size(); ++size) {
      const formats::LoadedRouting loaded = read_text(text.substr(0, size));
      for (const SwitchId id : fabric.switches()) {
        for (const Lid lid : IdRange<Lid>(1, 5)) {
          const bool known = loaded.routing.tables.port(id, lid) == expected.port(id, lid);
          ASSERT_TRUE(known || (loaded.routing.tables.is_unknown(id, lid) && !loaded.gaps().empty()))
              << text.substr(0, size);
        }
      }
    }
  }
}

TEST_F(TableFiles, TellAHoleFromACutARangeAndGarbage) {
  const std::string holed = replaced(kLeft, "0x0002 012 : (Switch portguid 0x0000000000002001: 'right')\n", "");
  const formats::LoadedRouting cut = read_text(kRight + holed.substr(0, holed.find("0x0004 ")));
  EXPECT_FALSE(cut.routing.tables.is_unknown(SwitchId(0), Lid(2)));
  EXPECT_TRUE(cut.routing.tables.is_unknown(SwitchId(0), Lid(4)));
  EXPECT_THAT(cut.gaps(), ElementsAre(HasSubstr("/t:12: the table of \"left\" is cut short after LID 3")));
  EXPECT_THAT(read_text(kRight + holed).gaps(), ElementsAre());
  EXPECT_THAT(text_of(warnings), HasSubstr("3 entries, not 4"));
  EXPECT_THAT(read_text(kRight + replaced(holed, "[0x0-", "[0x3-")).gaps(), ElementsAre(HasSubstr("starts at LID 3")));

  const formats::LoadedRouting garbled = read_text(replaced(kLeft, "0x0004 ", "0x0003 ") + kRight);
  EXPECT_THAT(garbled.gaps(), ElementsAre(HasSubstr("garbled")));
  EXPECT_TRUE(garbled.routing.tables.is_unknown(SwitchId(0), Lid(3)));
}

TEST_F(TableFiles, NameWhatIsWrong) {
  expect_errors("opensm-lfts.dump", kMinimal,
                {{"0x2 12", "0x2 twelve", "dump:4: expected a hex LID and a decimal port"},
                 {"0x2 12", "0x2 0x0c", "dump:4: expected a hex LID and a decimal port"},
                 {"0x2 12", "0x2 1A", "dump:4: expected a hex LID and a decimal port"},
                 {"0x2 12", "0x2 256", "a port from 0 to 255"},
                 {"0x2 12", "0xc002 12", "a unicast LID"},
                 {"0x2 12", "0x1 12", "dump:4: '0x1 12' contradicts"},
                 {"Unicast lids guid 0x2000\n", "", "dump:1: this entry follows no switch's heading"},
                 {"guid 0x2001", "of nothing", "dump:6: expected the switch's GUID"},
                 {"guid 0x200", "guid 0x700", "the fabric has none of these switches"}});
}

TEST_F(TableFiles, WarnOfSwitchesAndLidsThatHaveLeft) {
  const std::string text = replaced(kMinimal, "0x4 1\n", "0x4 1\n0x9 12\nUnicast lids guid 0x7000\n0x1 1\n");
  EXPECT_TRUE(read_text(text).routing.tables == expected);
  EXPECT_THAT(text_of(warnings), AllOf(HasSubstr("1 switch that the fabric lacks"), HasSubstr("starting at LID 9")));
}

TEST_F(TableFiles, TakeAnAdapterThatWasReplacedAsWritten) {
  EXPECT_TRUE(read_text(replaced(both, "1011", "7777")).routing.tables == expected);
  EXPECT_THAT(text_of(warnings), HasSubstr("took 1 LID as written"));
}

/// The same fabric, with the LID ranges of equal size dealt out afresh.
Fabric renumbered(const Fabric& fabric, std::uint64_t seed) {
  FabricBuilder builder = to_builder(fabric);
  Random random(seed);
  for (FabricBuilder::DraftAddress& one : builder.addresses) {
    Address& other = builder.addresses[random.below(builder.addresses.size())].address;
    if (other.lmc == one.address.lmc) std::swap(other.lid, one.address.lid);
  }
  builder.addresses.back().address.lid = 1024;
  Warnings ignored;
  return builder.build(ignored);
}

TEST_F(TableFiles, MoveToNewLidsByGuidOrAreRefused) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const Fabric old = generate::generate(generate::torus({5}, 2), {.seed = seed, .lmc = seed % 3});
    fabric = renumbered(old, seed);
    const Routing before = dateline_routing(old);
    write_routing(dir, old, before);
    const Routing after = read({dir.path()}).routing;
    EXPECT_THAT(text_of(warnings), HasSubstr("remapped by GUID"));
    EXPECT_TRUE(after.tables == shortest_tables(fabric));
    EXPECT_TRUE(after.path_sls.highest() == Sl(1));
    for (const EndpointId to : fabric.endpoints()) {
      for (const NodeId from : fabric.nodes()) {
        EXPECT_EQ(after.path_sls.sl(from, fabric.endpoint(to).lid), before.path_sls.sl(from, old.endpoint(to).lid));
      }
    }
    write_routing(dir, old, before, formats::EntryComments::kNone);
    EXPECT_THAT(error_of([&] { read({dir.path()}); }), HasSubstr("no GUIDs to match them by"));
    const std::string fdbs =
        collect([&](const formats::TextSink& out) { formats::write_fdbs(old, before.tables, {}, out); });
    EXPECT_THAT(error_of([&] { read_text(fdbs); }), HasSubstr("no GUIDs to match them by"));
  }
}

TEST_F(TableFiles, WithoutGuidsAreRefusedIfJustOneHostHasANewLid) {
  fabric = fabric_of(replaced(kTwoSwitches, "lid 4", "lid 9"));
  EXPECT_THAT(error_of([&] { read_text(kFdbs); }), HasSubstr("\"b\" has LID 4 in these tables but 9 in the fabric"));
}

TEST_F(TableFiles, LargerThanTheBufferReadWhole) {
  fabric = generate::generate(generate::torus({7, 7}, 6), {.lmc = 1});
  const ForwardingTables tables = shortest_tables(fabric, 1);
  const std::string text = tables_text(fabric, tables);
  const std::string fdbs = collect([&](const formats::TextSink& out) { formats::write_fdbs(fabric, tables, {}, out); });
  EXPECT_TRUE(read_text(text).routing.tables == tables);
  EXPECT_TRUE(read_text(fdbs).routing.tables == tables);
  const std::string line = std::to_string(std::ranges::count(fdbs, '\n') + 1);
  EXPECT_THAT(error_of([&] { read_text(fdbs + "0xzz\n"); }), HasSubstr("/t:" + line + ":"));
  const std::string packed = run({"gzip"}, {.input = text}).out;
  EXPECT_THAT(read_text(packed.substr(0, packed.size() / 2)).gaps(), testing::Contains(HasSubstr("gzip data is cut")));
}

TEST_F(TableFiles, PathSlsComeAsLinesOrBlocks) {
  const NodeId a = fabric.find_node(Guid{0x1000});
  for (const char* text : {"0x0000000000001000 4 12\n0x2000 3 0\n", "# SLs\r\n0x1001\t4\t12",
                           "Channel Adapter 0x0000000000001001, base LID 3, \"a\"\n#LID : SL\n0x0004 : 12\n"}) {
    const PathSls sls = read_with("path-sl.dump", text).path_sls;
    EXPECT_EQ(sls.sl(a, Lid(4)), Sl(12)) << text;
    EXPECT_EQ(sls.sl(a, Lid(2)), Sl(0));
    EXPECT_EQ(sls.sl(a + 1, Lid(4)), Sl(0));
  }
  expect_errors("path-sl.dump", "0x1000 4 1\n",
                {{" 1\n", " 16\n", "dump:1: expected an SL from 0 to 15"},
                 {" 4 1\n", " 4", "cut short"},
                 {" 4 ", " 0x4 ", "dump:1: expected"},
                 {"0x1000", "0x7000", "none of these nodes"},
                 {"0x1000", "0x4 :", "dump:1: expected"},
                 {"\n", "\n0x1001 4 2\n", "dump:2: \"a\" has SL 2 to LID 4 here, but SL 1"}});
}

TEST_F(TableFiles, Sl2VlComesInBothForms) {
  const std::string bytes = "0x0000000000002000 1 12 0x10 0x23 0x45 0x67 0x01 0x23 0x45 0x6f\n";
  const std::string dump = R"(Channel Adapter 0x0000000000001001, base LID 3, "a"
0   0   : 0  1  2  3  4  5  6  7  0  1  2  3  4  5  6  7
Switch 0x0000000000002000, base LID 1, "left"
#in out : 0  1  2  3  4  5  6  7  8  9  10 11 12 13 14 15
#--------------------------------------------------------
1   12  : 1  0  2  3  4  5  6  7  0  1  2  3  4  5  6  15
)";
  const Sl2VlTables tables = read_with("sl2vl.dump", bytes).sl2vl;
  const LaneMap map = tables.map(SwitchId(0), PortNumber(1), PortNumber(12)).value_or(LaneMap());
  EXPECT_EQ(map.lane(Sl(0)), Lane(1));
  EXPECT_EQ(map.lane(Sl(15)), kDropLane);
  EXPECT_FALSE(tables.map(SwitchId(0), PortNumber(12), PortNumber(1)));
  EXPECT_FALSE(tables.has_rows(SwitchId(1)));
  const Sl2VlTables dumped = read_with("sl2vl.dump", dump).sl2vl;
  EXPECT_TRUE(dumped.map(SwitchId(0), PortNumber(1), PortNumber(12)) == map);
  EXPECT_FALSE(dumped.map(SwitchId(1), PortNumber(1), PortNumber(12))) << "OpenSM dumps every switch";
  expect_errors(
      "sl2vl.dump", bytes,
      {{" 0x6f", "", "dump:1: expected eight hex bytes"}, {"6f\n", "6", "cut short"}, {bytes, "", "no SL2VL row"}});
  expect_errors("sl2vl.dump", dump, {{"6  15\n", "6  16\n", "dump:6: expected sixteen lanes"}});
}

TEST_F(TableFiles, OpenSmsAllZeroSl2VlCountsOnlyIfAskedFor) {
  dir.write("path-sl.dump", "0x1000 4 1\n");
  const std::string zeros = "Switch 0x2000, base LID 1, \"left\"\n1 12 : 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n";
  EXPECT_TRUE(read_with("opensm-sl2vl.dump", zeros).sl2vl.empty());
  EXPECT_THAT(text_of(warnings), HasSubstr("without -Q"));
  EXPECT_FALSE(read({.tables = dir.path(), .sl2vl = dir / "opensm-sl2vl.dump"}).routing.sl2vl.empty());
}

TEST_F(TableFiles, ASwitchThatOpenSmsSl2VlDumpLacksIsAGap) {
  read_with("opensm-sl2vl.dump", "Switch 0x2000, base LID 1, \"left\"\n1 12 : 0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n");
  const formats::LoadedRouting loaded = read({dir.path()});
  EXPECT_THAT(loaded.gaps(), ElementsAre(HasSubstr("no SL2VL table for 1 switch")));
  EXPECT_FALSE(loaded.routing.sl2vl.map(SwitchId(1), PortNumber(1), PortNumber(12)));
}

TEST_F(TableFiles, MulticastPortsAreHexAndHostOrderKeepsEmptyPlaces) {
  dir.write("opensm-ftree-ca-order.dump", "0x0004\tb\n0xFFFF\tDUMMY\n0x0003\ta\n");
  const std::string text = "\nSwitch 0x0000000000002000\nLID    : Out Port(s)\n0xC001 : 0x001  0x00C \n";
  const Routing routing = read_with("opensm.mcfdbs", text);
  EXPECT_THAT(routing.multicast, ElementsAre(MulticastTree{.mlid = Lid(0xc001), .ports = {PortId(1), PortId(12)}}));
  EXPECT_THAT(routing.host_order, ElementsAre(fabric.hosts()[1], EndpointId(), fabric.hosts()[0]));
  EXPECT_THAT(read_with("opensm.mcfdbs", "").multicast, ElementsAre());
  expect_errors("opensm.mcfdbs", text,
                {{"0x00C", "0x00D", "mcfdbs:4: \"left\" has no port 13"},
                 {"0xC001", "0x0001", "a multicast LID"},
                 {"C \n", "", "cut short"}});
}

}  // namespace
}  // namespace ibweave::test
