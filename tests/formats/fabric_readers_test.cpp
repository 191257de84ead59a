// Every fabric format, with its variants and its ways of being damaged.
#include <fmt/core.h>

#include "fabric_outline.h"
#include "formats/topology/fabric_writers.h"
#include "reading.h"
#include "sample_fabric.h"
#include "testing/fabric_text.h"
#include "testing/random_fabric.h"
#include "testing/routing_folder.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Fabric read_path(const std::string& path) {
  formats::LineScanner scanner(path);
  Warnings ignored;
  return formats::read_fabric(scanner, ignored);
}

TEST(FabricFormats, GiveTheSameFabricWithoutAWord) {
  for (const std::string& text : all_formats()) {
    Warnings warnings;
    EXPECT_EQ(outline(read_text(text, warnings)), kOutline) << text;
    EXPECT_EQ(text_of(warnings), "");
  }
}

TEST(FabricFormats, WarnOfPromptsAndTheToolsErrors) {
  for (const std::string& text : all_formats()) {
    Warnings warnings;
    const std::string noise = "ibwarn: [7] mad_rpc: failed\nDR path slid 0; dlid 0; 0,1 -> new Switch {2000}\n";
    EXPECT_EQ(outline(read_text(fmt::format("$ capture\n{0}{1}{0}[root@head ~]# ", noise, text), warnings)), kOutline);
    EXPECT_THAT(text_of(warnings), AllOf(HasSubstr("f:1: ignored"), HasSubstr("f:2: the tool reported an error")));
  }
}

TEST(FabricFormats, KeepOddDescriptions) {
  for (const std::string& text : all_formats()) {
    for (const std::string name : {"a # \"b\", GUID=0x1 {c} lid 7", " it's  (x): ", "MF0;s:Q/U1", "w=99 [1]", ""}) {
      EXPECT_EQ(fabric_of(replaced(text, "edge", name)).node(SwitchId(1)).description, name) << text;
    }
  }
}

TEST(FabricFormats, CountAggregationNodesApartFromHosts) {
  for (const std::string& text : all_formats()) {
    const Fabric fabric = fabric_of(replaced(text, "h1 HCA-1", "Mellanox Technologies Aggregation Node"));
    EXPECT_EQ(fabric.hosts().size(), 1);
    EXPECT_EQ(fabric.count(Role::kAggregationNode), 1);
  }
}

TEST(FabricFormats, TakeLid65535AsNone) {
  const std::vector<std::tuple<std::string, std::string, std::string>> edits = {
      {kIbnetdiscover, "lid 16", "lid 65535"},
      {kPortList, " 16  2 ", " 65535  2 "},
      {kLinkInfo, " 16    2[", " 65535    2["},
      {kLinkInfoLines, " 16 2[", " 65535 2["},
      {subnet_list(true), "LID:0010", "LID:FFFF"},
      {kDbCsv, "0x1022,16,", "0x1022,65535,"},
      {kNetDump, ": 16 ", ": 65535 "}};
  for (const auto& [text, old, fresh] : edits) {
    Warnings warnings;
    EXPECT_EQ(outline(read_text(replaced(text, old, fresh), warnings)), replaced(kOutline, "16+0", "1+0")) << text;
    EXPECT_EQ(text_of(warnings), "");
  }
  const std::string both = replaced(replaced(kLinkInfo, " 16    2[", " 65535    1["), " 4    1[", " 65535    1[");
  EXPECT_EQ(fabric_of(both).assigned_lid_count(), 2);
}

TEST(FabricFormats, OfIbdiagnetMayBreakALineInADescription) {
  for (const std::string& text : {kIbnetdiscover, subnet_list(true), subnet_list(false), kDbCsv, kNetDump}) {
    for (const char* broken : {"h1 HCA-1\n", "h1 HCA-1\r\n\n", "h1\nHCA-1"}) {
      Warnings warnings;
      EXPECT_EQ(outline(read_text(replaced(text, "h1 HCA-1", broken), warnings)), kOutline) << text;
      EXPECT_EQ(text_of(warnings), "");
    }
    expect_errors(text, {{"h1 HCA-1", "h1\n" + std::string(65, 'x'), "the description in"}});
  }
}

TEST(FabricFormats, DoNotTakeTheNextRecordForTheRestOfADescription) {
  expect_errors(kIbnetdiscover, {{"\"h0 mlx5_0\" lid 4 4xHDR", "\"h0", "expected the closing quote"}});
  expect_errors(kDbCsv, {{"\"core\",12,2,0x9000,0x2000,0x2000,53000,713", "\"co", "17: expected the closing quote"}});
  const std::string cable = "{ SW NodeGUID:1 {a} LID:1 PN:01 } { SW NodeGUID:2 {b} LID:2 PN:01 }\n";
  expect_errors("{ SW Ports:02 NodeGUID:3 {c\n" + cable, {{"c\n", "c\n", "1: expected LID: after the description"}});
}

TEST(FabricFormats, WarnOfALinkWhosePeerDidNotAnswer) {
  const std::string down = "Down/ Polling)==>";
  const std::string silent = "4X 53.125 Gbps Active/  LinkUp)==>      \"Port not available\"";
  for (const std::string& text : {replaced(kLinkInfo, down + "             [  ] \"\" ( )", silent),
                                  replaced(kLinkInfoLines, down + "     [  ] \"\" ( )", silent),
                                  replaced(kDbCsv, "END_PORTS", "5,0x2001,0x2001,0,0,2,1024,2,4\nEND_PORTS"),
                                  replaced(kNetDump, "DOWN : POLL   ", "INI  : LINK UP")}) {
    Warnings warnings;
    EXPECT_EQ(outline(read_text(text, warnings)), kOutline) << text;
    EXPECT_THAT(warnings.messages(), testing::ElementsAre(HasSubstr("the link is up, but its peer did not answer")));
  }
}

TEST(FabricFormats, CutAnywhereGiveAnErrorOrTheWholeFabric) {
  for (const std::string& text : all_formats()) {
    // With a cable said only once, a cut between lines cannot show.
    if (text == subnet_list(false) || text == kNetDump) continue;
    for (std::size_t size = 0; size < text.size(); ++size) {
      std::size_t cables = 3;
      const std::string error = error_of([&] { cables = fabric_of(text.substr(0, size)).cables().size(); });
      EXPECT_EQ(cables, 3) << text.substr(0, size);
      EXPECT_THAT(error, testing::AnyOf("no error", testing::StartsWith("test.topo")));
    }
  }
}

TEST(Ibnetdiscover, ReadsItsVariants) {
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"\t", " "},
      {"\t", ""},
      {"4xHDR\n", "4xHDR slot 3\n"},
      {"lmc 0\n", "lmc 0 (scp)\n"},
      {"4xHDR\n", "4xHDR s=4 w=2 v=4\n"},
      {"switchguid=0x2001(2001)", "Chassis 1 (guid 0x9000)\nHostname: x\n# Spine Nodes\nswitchguid=0x2001(2001) # L1"},
      {"caguid=0x1000\n", "Non-Chassis Nodes\n"},
      {"[11]\t\t#", "[11][ext 6]\t\t#"}};
  for (const auto& [old, fresh] : edits) {
    Warnings warnings;
    EXPECT_EQ(outline(read_text(replaced(kIbnetdiscover, old, fresh), warnings)), kOutline) << fresh;
    EXPECT_EQ(text_of(warnings), "");
  }
}

TEST(Ibnetdiscover, ReadsLabelsLanesLmcRoutersAndUnknownSpeeds) {
  std::string text = replaced(kIbnetdiscover, "[11]\t\"S", "[11](1/6/1) \"S");
  text = replaced(replaced(text, "[1](1001) \t\"S", "[1](B9D0F0/0/0/1)(1001) \"S"), "[4]\t\"H", "[4](32) \"H");
  text = replaced(replaced(text, "4xFDR10", "4x??? s=0 w=2 v=3"), "lid 4 lmc 0", "lid 4 lmc 2");
  text = replaced(replaced(text, "caguid=0x1020\nCa", "rtguid=0x1020\nRt"), "H-0000000000001020", "R-0000000000001020");
  const Fabric fabric = fabric_of(text);
  EXPECT_THAT(outline(fabric), AllOf(HasSubstr("port 11 (1/6/1) -> \"edge\" port 1 4x???"), HasSubstr("port 4 (32)"),
                                     HasSubstr("port 1 (B9D0F0/0/0/1)"), HasSubstr("1001 4+2 1"), HasSubstr("16+0 3")));
  EXPECT_EQ(fabric.port(fabric.port_id(SwitchId(1), PortNumber(1))).link.data_lanes, 4);
  EXPECT_EQ(outline(fabric_of(topology_text(fabric))), outline(fabric));
}

TEST(Ibnetdiscover, TellsAChipsGuidFromItsSystems) {
  const auto edge_with = [](const std::string& line) {
    const Fabric fabric = fabric_of(replaced(kIbnetdiscover, "switchguid=0x2001(2001)", line));
    return fmt::format("{:x} in {:x}", raw(fabric.node(SwitchId(1)).guid), raw(fabric.node(SwitchId(1)).system_guid));
  };
  EXPECT_EQ(edge_with("sysimgguid=0x7000\nswitchguid=0x7000(2001)"), "2001 in 7000");
  EXPECT_EQ(edge_with("sysimgguid=0x7000\nswitchguid=0x7000"), "2001 in 7000");
  EXPECT_EQ(edge_with("sysimgguid=0x0\nswitchguid=0x7000(2001)"), "2001 in 7000");
  EXPECT_EQ(edge_with("sysimgguid=0x7000\nswitchguid=0x7000(7000)"), "7000 in 7000");  // to ibsim the id is only a name
}

TEST(Ibnetdiscover, ReadsAdaptersCabledBackToBack) {
  const Fabric fabric = fabric_of(R"(Ca 1 "H-0000000000000010" # "a"
[1](11) "H-0000000000000020"[1] (21) # lid 1 lmc 0 "b" lid 2 4xXDR
Ca 1 "H-0000000000000020" # "b"
[1](21) "H-0000000000000010"[1] (11) # lid 2 lmc 0 "a" lid 1 4xXDR
)");
  EXPECT_EQ(outline(fabric), "\"a\" 11 1+0 1\n\"b\" 21 2+0 1\n\"a\" port 1 -> \"b\" port 1 4xXDR\n");
}

TEST(Ibnetdiscover, NamesWhatIsWrong) {
  expect_errors(kIbnetdiscover,
                {{"[11]\t\"S-0000000000002001\"", "[11]\t\"S-0000000000002009\"", "11: the file is incomplete"},
                 {"[1]\t\"S-0000000000002000\"[11]\t\t# \"core\" lid 40 4xFDR10\n", "", "one-sided cable"},
                 {"\"S-0000000000002000\"[11]", "\"S-0000000000002000\"[10]", "contradictory cable"},
                 {"[11]", "[13]", "so no port 13"},
                 {"[11]", "[255]", "a port number from 1 to 254"},
                 {"Switch\t12", "Switch\t300", "at most 254"},
                 {"lid 16", "lid 4", "LID 4 of"},
                 {"lid 16", "lid 50000", "not a unicast LID"},
                 {"lid 4 lmc 0", "lid 4 lmc 3", "does not suit LMC 3"},
                 {"lid 4 lmc 0", "lid 4 lmc 9", "out of range"},
                 {"1022", "1001", "port GUID"},
                 {"caguid=0x1020", "caguid=0x1000", "is also that of"},
                 {"Ca\t2 \"H-0000000000001020\"", "Ca\t2 \"H-0000000000001000\"", "already defined"},
                 {"Ca\t2 \"H-0000000000001020\"\t\t# \"h1 HCA-1\"\n", "", "before its Switch, Ca or Rt line"},
                 {"1xFDR\n", "3xFDR\n", "a width and speed"}});
}

TEST(Ibnetdiscover, WrittenAndReadAgainIsTheSame) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const Fabric fabric = random_fabric(seed);
    if (fabric.cables().empty()) continue;
    const std::string text = topology_text(fabric);
    EXPECT_EQ(outline(fabric_of(text)), outline(fabric)) << seed;
    EXPECT_EQ(topology_text(fabric_of(text)), text) << seed;
  }
}

TEST(IbsimNetFile, NumbersNodesAsIbsimDoesAndFollowsIncludes) {
  const TempDir dir;
  dir.write("hosts", "Hca 1 \"H\"\n[1] \"S\"[1] w=16 s=2\n");
  const std::string net = "Switch 4 \"S\"\n[1] \"H\"[1]\n\ninclude \"hosts\"\ndo Baselid \"H\"[1] 7\n";
  EXPECT_EQ(outline(read_path(dir.write("net", net))),
            "\"S\" 200000 2+0 0\n\"H\" 100001 1+0 1\n\"S\" port 1 -> \"H\" port 1 2xDDR\n");
  EXPECT_THAT(error_of([&] { read_path(dir.write("self", "include \"self\"\n")); }), HasSubstr("includes itself"));
  EXPECT_THAT(error_of([&] { read_path(dir.write("lost", "include \"none\"\n")); }), HasSubstr("lost:1: there is no"));
}

TEST(PortList, NamesWhatIsWrong) {
  expect_errors(kPortList,
                {{"SW    40 11 0x0000000000002000 (", "SW    42 11 0x0000000000002002 (", "5: the file is incomplete"},
                 {"CA    16  2 0x0000000000001022 1x", "CA    17  2 0x0000000000001022 1x", "has LID 16 here"},
                 {"1x FDR", "1x fast", "1: expected a width and speed"},
                 {"41 12", "41 0", "3: expected a port number"},
                 {"CA     4  1 0x0000000000001001", "CA 4 1 0x2001", "another kind of node"}});
}

TEST(Iblinkinfo, JoinsByDescriptionWithoutLidsOrSaysWhyItCannot) {
  const std::string bare = replaced(replaced(kLinkInfo, " 16    2[", " 0    1["), " 4    1[", " 0    1[");
  EXPECT_EQ(fabric_of(bare).assigned_lid_count(), 2);
  expect_errors(bare, {{"h1 HCA-1", "h0 mlx5_0", "iblinkinfo -l"}});
  expect_errors(kLinkInfo, {{"Switch: 0x0000000000002001 edge:\n", "", "3: a port line comes before"},
                            {"==>      16", "==>      17", "5: the file is incomplete"}});
  EXPECT_THAT(outline(fabric_of(replaced(kLinkInfo, "41    4[  ] ==", "41    4[ 6] =="))), HasSubstr("port 4 (6)"));
}

/// `text` without the lines that match `pattern`.
std::string without_lines(const std::string& text, const std::string& pattern) {
  return run({"grep", "-Ev", pattern}, {.input = text}).out;
}

TEST(Iblinkinfo, OfSwitchesOnlyTakesTheOtherPeersAsHosts) {
  Warnings warnings;
  EXPECT_EQ(outline(read_text(without_lines(kLinkInfoLines, "^0x1"), warnings)), kOutline);
  EXPECT_THAT(text_of(warnings), HasSubstr("a cut would not show; taking 2 other peers as hosts"));
  EXPECT_EQ(outline(read_text(without_lines(kLinkInfo, "^CA|^ +0x"), warnings)),
            replaced(replaced(kOutline, " 1001 ", " 10000004 "), " 1022 ", " 10000010 "));
  EXPECT_THAT(text_of(warnings), HasSubstr("with made-up GUIDs"));
}

TEST(Iblinkinfo, OfSwitchesOnlyIsIncompleteIfAnUnlistedPeerSeemsToBeASwitch) {
  const std::string switches = without_lines(kLinkInfoLines, "^0x1");
  for (const std::string& text : {without_lines(switches, "^0x2000"),  // the peer's port is 11
                                  replaced(switches, "0x1022 16 2", "0x1001 4 2"),
                                  without_lines(kLinkInfoLines, "^0x1022"), without_lines(kLinkInfoLines, "^0x2")}) {
    EXPECT_THAT(error_of([&] { fabric_of(text); }), HasSubstr("the file is incomplete")) << text;
  }
}

TEST(SubnetList, ReadsOldAndMislabelledFiles) {
  Warnings warnings;
  const std::string all_cas = replaced(replaced(subnet_list(true), "SW-SM", "CA"), "{ SW", "{ CA");
  EXPECT_EQ(outline(read_text(all_cas, warnings)), kOutline);
  EXPECT_THAT(text_of(warnings), HasSubstr("taking 2 CAs"));
  EXPECT_THAT(outline(fabric_of(replaced(subnet_list(true), " SPD=50", ""))), HasSubstr("port 1 4x???"));
  EXPECT_THAT(outline(fabric_of(replaced(subnet_list(false), "SPD=50", "SPD=100"))), HasSubstr("4xNDR"));
  EXPECT_EQ(fabric_of(subnet_list(false)).node(SwitchId(1)).device_id, 0xcf08);
  expect_errors(subnet_list(true),
                {{"PN:0B", "PN:0D", "so no port 13"}, {"LID:0004", "LID:zz", "1: expected a hex LID"}});
}

TEST(SubnetList, WrittenForIbdmchkReadsBack) {
  const Fabric fabric = fabric_of(kIbnetdiscover);
  EXPECT_EQ(outline(fabric_of(collect([&](const formats::TextSink& out) { formats::write_subnet_list(fabric, out); }))),
            kOutline);
}

TEST(DbCsv, GivesLanesAndLmcAndNamesWhatIsWrong) {
  const Fabric fabric = fabric_of(replaced(kDbCsv, "0x1001,4,0,", "0x1001,4,2,"));
  EXPECT_EQ(fabric.max_lmc(), 2);
  EXPECT_EQ(fabric.port(fabric.port_id(SwitchId(0), PortNumber(11))).link.data_lanes, 2);
  expect_errors(kDbCsv, {{"END_NODES\n", "", "END_NODES is missing"},
                         {"START_PORTS", "START_OTHER", "no PORTS section"},
                         {"0x2001,4,0x1020,2", "0x2001,4,0x1030,2", "12: the file is incomplete"},
                         {"NumPorts", "Size", "has no NumPorts"},
                         {"12,2,N/A", "12,2", "18: expected 8 values"},
                         {"12,2,N/A", "12,7,N/A", "a NodeType"}});
}

TEST(Supplements, RenameRenumberAndLimitLanes) {
  const TempDir dir;
  const auto with = [&](const formats::FabricSupplements& supplements) {
    Warnings warnings;
    return read_text(replaced(kIbnetdiscover, "4xHDR", "4xHDR v=2"), warnings, supplements);
  };
  const std::string names = dir.write("names", "# site\n0x2001 \"rack 7\" # top\n0x1000 \"a#b\"\n0x9999 \"gone\"\n");
  EXPECT_THAT(outline(with({.node_name_map = names})), AllOf(HasSubstr("\"rack 7\" 2001"), HasSubstr("\"a\" 1001")));

  const std::string lids = dir.write("guid2lid", "0x1001 0x0010 0x0013\n\n0x2000 0x0002 0x0002\n\n");
  EXPECT_THAT(outline(with({.guid2lid = lids})),
              AllOf(HasSubstr("1001 16+2"), HasSubstr("2000 2+0"), HasSubstr("2001 41+0"), HasSubstr("1022 1+0")));
  EXPECT_THAT(outline(with({.guid2lid = dir.write("unset", "0x1001 0xffff 0xffff\n\n0x2000 0x2 0x2\n")})),
              AllOf(HasSubstr("1001 4+0"), HasSubstr("2000 2+0")));
  const auto error_for = [&](const char* text) {
    return error_of([&] { with({.guid2lid = dir.write("bad", text)}); });
  };
  EXPECT_THAT(error_for("0x1001 0x3 0x4\n"), HasSubstr("bad:1: expected an aligned range"));
  EXPECT_THAT(error_for("0x7777 0x3 0x3\n"), HasSubstr("no port of the fabric"));
  EXPECT_THAT(error_for("0x1001 0x3 0x3\n0x1022 0x3 0x3\n"), HasSubstr("bad: LID 3 of"));

  const Fabric limited = with({.data_lanes = 4});
  EXPECT_EQ(limited.port(limited.cables()[0]).link.data_lanes, 2);
  EXPECT_EQ(limited.port(limited.cables()[1]).link.data_lanes, 4);
}

TEST(RealFiles, ThatWereTrimmedAreRefusedAsIncomplete) {
  SKIP_WITHOUT_REAL_FILES();
  for (const RealFabric& real : real_fabrics()) {
    EXPECT_THAT(error_of([&] { read_path(real_path(real.name)); }),
                HasSubstr(real.is_whole ? "no error" : "incomplete"))
        << real.name;
  }
}

}  // namespace
}  // namespace ibweave::test
