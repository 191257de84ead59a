// A file of another kind gets one error that says what it seems to be.
#include "fabric_outline.h"
#include "formats/tables/routing_files.h"
#include "sample_fabric.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

struct OtherFile {
  std::string text;
  std::string kind;
};

const std::vector<OtherFile> kOtherFiles = {
    {"Ca\t: 0x0002c90300001000 ports 2 \"h0 mlx5_0\"\n", "ibhosts"},
    {"Switch\t : 0x0002c90300002000 ports 36 devid 0xcf08 vendid 0x2c9 \"core\"\n", "ibswitches"},
    {"CA 'mlx5_0'\n\tCA type: MT4123\n\tPort 1:\n\t\tState: Active\n", "ibstat"},
    {"hca_id:\tmlx5_0\n\ttransport:\t\t\tInfiniBand (0)\n", "ibv_devinfo"},
    {"# Port counters: Lid 4 port 1\nPortSelect:......................1\n", "perfquery"},
    {"# Node info: Lid 4\nBaseVers:........................1\n", "smpquery"},
    {"NodeRecord dump:\n\t\tlid.....................4\n", "saquery"},
    {"Errors for 0x2000 \"core\"\n   GUID 0x2000 port 3: [LinkDownedCounter == 2]\n"
     "       Link info:     40   3[  ] ==( 4X 53.125 Gbps Active/  LinkUp)==>  0x2001 41 1[  ] \"edge\" ( )\n",
     "ibqueryerrors"},
    {"From ca {0x1000} portnum 1 lid 4-4 \"h0\"\n[1] -> switch port {0x2000}[1] lid 40-40 \"core\"\n", "ibtracert"},
    {"Mar 03 10:00:00 123456 [9F1C4740] 0x03 -> OpenSM 3.3.23\n", "OpenSM's log"},
    {"guid 0x0000000000000000\nm_key 0x0000000000000000\n", "opensm.conf"},
    {"Default=0x7fff, ipoib : ALL=full;\n", "partitions"},
    {"0x0002c90300001001 0x0004 0x0004\n\n", "guid2lid"},
    {"0x0002c90300002000 \"core\"\n", "node name map"},
    {"0x0002c90300002000\n", "list of GUIDs"},
    {"0x0004\th0 mlx5_0\n", "host order"},
    {"Switch: guid 0x0000000000002000\n0x0022: 01 ff 01\n", "hop tables"},
    {"Switch 0x0000000000002000\nLID    : Out Port(s)\n0xC001 : 0x001\n", "multicast"},
    {"Switch 0x0000000000002000, base LID 40, \"core\"\n1   2   : 0  1  2\n", "SL2VL"},
    {"File version: 2\nSwitch 0x2000\nGroups Definition:\nLFT Definition:\nPLFT_NUM: 0, top: 0x0009\n0x0001 1 Static "
     "0\n",
     "adaptive"},
    {"------\nPort=1 Lid=0x0004 GUID=0x2000 Device=54002 Port Name=l1/U1/P1\n------\nlink_down_counter=0x0\n",
     "ibdiagnet2.pm"},
    {"Load Plugins from:\n/usr/share/ibdiagnet2.1.1/plugins/\n-I- Discovering ... 4 nodes\n", "log of ibdiagnet"},
    {"#StartDevice,StartPort,EndDevice,EndPort\nLEAF1,Port 21,CORE1,Port 1\n", "cabling plan"},
    {sample("ibnl.eight-ports"), ".ibnl"},
    {sample("port_groups.roots"), "policy file"},
    {"SwitchName=leaf0 Nodes=n[1-4]\n", "Slurm"},
    {"{\n  \"switches\": 4\n}\n", "JSON"},
    {"ibwarn: [7] mad_rpc_open_port: can't open UMAD port ((null):0)\n", "a tool that failed"},
    {"Hostname: head\nChassis type: rack\n", "it has lines such as 'Hostname: head'"}};

std::string many_times(const std::string& text) {
  std::string all;
  for (int i = 0; i < 60; ++i) all += text;
  return all;
}

/// The error for `text` in the place of one of `paths`. No warning may come with it.
std::string refusal(const std::string& text, std::string formats::RoutingPaths::*place) {
  const TempDir dir;
  formats::RoutingPaths paths{dir.write("tables", "Unicast lids guid 0x2000\n")};
  paths.*place = dir.write("other", text);
  Warnings warnings;
  std::string error = error_of([&] { formats::read_routing(fabric_of(kIbnetdiscover), paths, warnings); });
  EXPECT_EQ(text_of(warnings), "") << text;
  return error;
}

TEST(OtherFiles, AreNamedInPlaceOfAFabric) {
  std::vector<OtherFile> files = kOtherFiles;
  files.push_back(
      {"$ dump_fts\nUnicast lids [0x0-0x29] of switch Lid 40 guid 0x2000 (core):\n", "f:2: the file has no cables"});
  files.push_back({"dump_ucast_routes: Switch 0x2000\n", "forwarding tables; give the fabric first"});
  for (const OtherFile& file : files) {
    Warnings warnings;
    EXPECT_THAT(error_of([&] { read_text(many_times(file.text), warnings); }),
                testing::AllOf(HasSubstr("no cables"), HasSubstr(file.kind)));
    EXPECT_EQ(text_of(warnings), "") << file.text;
  }
}

TEST(OtherFiles, AreNamedInPlaceOfTables) {
  for (const auto& [text, kind] : kOtherFiles) {
    if (kind == std::string_view("adaptive")) continue;  // which are tables too
    EXPECT_THAT(refusal(many_times(text), &formats::RoutingPaths::tables),
                testing::AllOf(HasSubstr("holds no forwarding table"), HasSubstr(kind)));
  }
  std::vector<std::string> fabrics = all_formats();
  fabrics.push_back(sample("ibdm_topo.two-leaves"));
  for (const std::string& text : fabrics)
    EXPECT_THAT(refusal(text, &formats::RoutingPaths::tables), HasSubstr("seems to be a fabric"));
}

TEST(OtherFiles, AreNamedInPlaceOfTheTablesCompanions) {
  for (const auto place :
       {&formats::RoutingPaths::path_sls, &formats::RoutingPaths::sl2vl, &formats::RoutingPaths::multicast}) {
    EXPECT_THAT(refusal(kIbnetdiscover, place), HasSubstr("seems to be a fabric"));
  }
}

TEST(OtherFiles, AboveAFabricArePassedOverWithWarnings) {
  Warnings warnings;
  EXPECT_EQ(outline(read_text(kOtherFiles[0].text + kIbnetdiscover, warnings)), kOutline);
  EXPECT_THAT(text_of(warnings), HasSubstr("f:1: ignored"));
}

TEST(RealFiles, OfAnotherKindGetOneError) {
  SKIP_WITHOUT_REAL_FILES();
  for (const auto& [name, kind] : {std::pair("plans/ufm-director-hosts.ndt", "cabling plan"),
                                   {"plans/spreadsheet-export.csv", "cabling plan"},
                                   {"counters/perfquery-switch.txt", "perfquery"},
                                   {"with-tables/ibdm-2005/osm.fdbs", "forwarding tables"}}) {
    const Outcome outcome = run_ibweave({"info", real_path(name)});
    EXPECT_THAT(split(outcome.err, "\n"), testing::ElementsAre(HasSubstr(kind))) << name;
  }
}

}  // namespace
}  // namespace ibweave::test
