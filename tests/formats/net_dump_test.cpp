// ibdiagnet2.net_dump. fabric_readers_test.cpp has what it shares with the other formats.
#include "fabric_outline.h"
#include "sample_fabric.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string kLabelled = sample("net_dump.labels");

TEST(NetDump, FindsPortsByTheirLabels) {
  const Fabric fabric = fabric_of(kLabelled);
  EXPECT_EQ(fabric.hosts().size(), 2);
  EXPECT_EQ(fabric.count(Role::kAggregationNode), 1);
  EXPECT_EQ(fabric.nodes().size(), 4);  // both hosts are ports of one adapter
  EXPECT_THAT(outline(fabric), AllOf(HasSubstr("port 3 (1/2/1) -> \"MF0;s1:MQM9700/U1\" port 6 (1/3/2) 4xNDR"),
                                     HasSubstr("port 2 (1/1/2) -> \"n1 mlx5_0\" port 2 (B9D0F0/0/0/2) 2xNDR")));
}

TEST(NetDump, FindsColumnsByTheirTitles) {
  const std::string moved = replaced(kNetDump, "LWA : LSA ", "LSA : LWA ");
  EXPECT_EQ(outline(fabric_of(replaced(replaced(replaced(moved, "4x  : 50 ", "50 : 4x "), "4x  : FDR10", "FDR10 : 4x"),
                                       "1x  : 14 ", "14 : 1x "))),
            kOutline);
  expect_errors(kNetDump, {{"NLID", "Peer", "4: expected a column NLID"}});
}

TEST(NetDump, NamesWhatIsWrong) {
  expect_errors(kNetDump,
                {{", LID 40", "", "10: the file is incomplete"},
                 {", LID 41", "", "8: expected a switch's description, vendor, GUID and LID"},
                 {"0x2001, LID", "0x2000, LID", "8: switch 0x0000000000002000 is already listed"},
                 {"  5   : 5 ", "  4   : 5 ", "12: the switch has two ports called '4'"},
                 {"  5   : 5 ", "  5   : 255 ", "12: expected a port number"},
                 {"  5   : 5 ", std::string(33, '5') + " : 5 ", "12: expected a port's label of 1 to 32 bytes"},
                 {": 11  : 40", ": 12  : 40", "10: the file is incomplete: this cable leads to 'core' port 12"},
                 {": 16 ", ": x ", "11: expected the neighbour's LID"},
                 {": NO-RTR : 0x1022", ": 0x1022", "11: expected 13 values"}});
}

TEST(NetDump, TakesNoMissingSwitchForAHost) {
  const std::string first_block = kLabelled.substr(0, kLabelled.find("\n\"MF0;s1"));
  const std::string message = "the file is incomplete: this cable leads to";
  expect_errors(
      first_block,
      {{": 1/3/2 :", ": 1/1/1 :", message}, {": 1/3/2 :", ": 17 :", message}, {": 1/3/2 :", ": 1/3/2 :", message}});
  expect_errors(kNetDump, {{"0x1022        : 2   : 16", "0x1001 : 2 : 4", message}});
}

TEST(NetDump, CutInsideALineIsAnError) {
  for (std::size_t size = 1; size < kNetDump.size(); ++size) {
    const std::string text = kNetDump.substr(0, size);
    const std::string_view last = trim(std::string_view(text).substr(text.rfind('\n') + 1));
    if (last.empty() || last.starts_with('#') || kNetDump[size] == '\n') continue;
    EXPECT_THAT(error_of([&] { fabric_of(text); }), testing::StartsWith("test.topo")) << text;
  }
}

}  // namespace
}  // namespace ibweave::test
