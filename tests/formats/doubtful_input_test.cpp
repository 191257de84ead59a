// Files that could be read in more than one way, and output that could destroy something.
#include <gmock/gmock.h>

#include "testing/command_test.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

class DoubtfulInput : public CommandTest {
 protected:
  static constexpr const char* kLeaf = R"(switchguid=0x10(99)
Switch 8 "S-0000000000000010" # "leaf" base port 0 lid 1 lmc 0
[1] "H-0000000000000100"[1](101) # "h1 mlx5_0" lid 2 4xHDR
[5] "H-0000000000000200"[1](201) # "h2 mlx5_0" lid 3 4xHDR

caguid=0x100
Ca 1 "H-0000000000000100" # "h1 mlx5_0"
[1](101) "S-0000000000000010"[1] # lid 2 lmc 0 "leaf" lid 1 4xHDR

caguid=0x200
Ca 1 "H-0000000000000200" # "h2 mlx5_0"
[1](201) "S-0000000000000010"[5] # lid 3 lmc 0 "leaf" lid 1 4xHDR
)";

  void SetUp() override {
    dir.write("fabric", kLeaf);
    ASSERT_EQ(ibweave({"route", "fabric", "-o", "tables"}).status, 0);
  }
  [[nodiscard]] Outcome check_with(const std::string& flag, const std::string& text) const {
    return ibweave({"check", "fabric", "tables", flag, dir.write("given", text)});
  }
};

TEST_F(DoubtfulInput, ALastLaneOrSlOf1MayHaveBeen15) {
  const std::string row = "Switch 0x10, base LID 1, \"leaf\"\n1 5 : 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1";
  EXPECT_THAT(check_with("--sl2vl", row).err, testing::HasSubstr("given:2: the file may be cut short"));
  EXPECT_THAT(check_with("--sl2vl", row + "5\n1 5 : 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1\n").err,
              testing::HasSubstr("given:3: these ports have other lanes"));
  EXPECT_EQ(check_with("--path-sl", "0x100 3 1").status, 3);
  EXPECT_EQ(check_with("--path-sl", "0x100 3 1\n").status, 0);
}

TEST_F(DoubtfulInput, WhatIsOfAnotherFabricIsNotSkippedInSilence) {
  EXPECT_THAT(check_with("--path-sl", "0x100 30 15\n").err, testing::HasSubstr("LIDs that the fabric lacks"));
  EXPECT_EQ(check_with("--multicast", "Switch 0x999\n0xC000 : 0x001\n").status, 2);
}

TEST_F(DoubtfulInput, AGzipMemberAfterZerosIsRead) {
  const auto packed = [](const std::string& text) { return run({"gzip"}, {.input = text}).out; };
  EXPECT_THAT(check_with("--path-sl", packed("0x100 3 1\n") + std::string(3, '\0') + packed("0x100 3 2\n")).err,
              testing::HasSubstr("but SL 1 further up"));
}

TEST_F(DoubtfulInput, GuidsAreReadWholeOrRefused) {
  EXPECT_THAT(dir.read("tables/opensm-lfts.dump"), testing::HasSubstr("Switch portguid 0x0000000000000099"));
  EXPECT_THAT(ibweave({"info", dir.write("typo", replaced(kLeaf, "caguid=0x200", "caguid=0x2O0"))}).err,
              testing::HasSubstr("typo:10: expected a hex number"));
}

TEST_F(DoubtfulInput, APlanMatchesOnlyWhatItSays) {
  for (const char* row :
       {"leaf,sw1p3,h2,mlx5_0/P1", "leaf,5,h2,ib0/P257", "leaf,5,h2,mlx5_0/P1\rleaf,7,h9,mlx5_0/P1"}) {
    dir.write("plan", std::string("StartDevice,StartPort,EndDevice,EndPort\nleaf,1,h1,mlx5_0/P1\n") + row + "\n");
    const nlohmann::json plan =
        nlohmann::json::parse(ibweave({"lint", "fabric", "--plan", "plan", "--json"}).out)["plan"];
    EXPECT_LT(plan["matched"], plan["cables"]) << row;
  }
}

TEST_F(DoubtfulInput, AnUncabledAdapterDoesNotShiftTheCounters) {
  dir.write("db",
            "START_NODES\nNodeDesc,NumPorts,NodeType,NodeGUID\n\"s1\",8,2,0x10\n\"s2\",8,2,0x20\n\"lone\",1,1,"
            "0x80\n\"h1\",1,1,0x100\n\"h2\",1,1,0x200\nEND_NODES\n"
            "START_PORTS\nNodeGuid,PortGuid,PortNum,LID,PortState\n0x10,0x10,0,1,4\n0x20,0x20,0,2,4\n0x100,0x101,1,3,"
            "4\n0x200,0x201,1,4,4\n0x10,0x10,7,0,4\n0x10,0x10,8,0,2\nEND_PORTS\n"
            "START_LINKS\nNodeGuid1,PortNum1,NodeGuid2,PortNum2\n0x10,1,0x100,1\n0x20,1,0x200,1\n0x10,7,0x20,7\n0x10,8,"
            "0x20,8\nEND_LINKS\n");
  dir.write("counters", "# Port counters: Lid 3 port 1\nSymbolErrorCounter:......60000\n");
  EXPECT_THAT(ibweave({"lint", "db", "--counters", "counters"}).out,
              testing::ContainsRegex("\"h1\" port 1[^\n]*60,000"));
}

TEST_F(DoubtfulInput, OutputReplacesNeitherTheCaptureNorARedirectedFile) {
  EXPECT_EQ(ibweave({"export", "dot", "fabric", "-o", "fabric"}).status, 2);
  EXPECT_EQ(dir.read("fabric"), kLeaf);
  EXPECT_EQ(ibweave({"export", "loads", "fabric", "tables", "-o", "tables/opensm-lfts.dump"}).status, 2);
  const std::string script = "{ echo before; \"$0\" export dot fabric -o /dev/stdout; echo after; } >log";
  ASSERT_EQ(run({"sh", "-c", script, build_path("ibweave")}, {.directory = dir.path()}).status, 0);
  EXPECT_EQ(dir.read("log"), "before\n" + ibweave({"export", "dot", "fabric"}).out + "after\n");
}

TEST_F(DoubtfulInput, ShardsWithOtherOptionsAreNotMerged) {
  ASSERT_EQ(ibweave({"gen", "torus", "10x5", "-o", "torus"}).status, 0);
  const Arguments series = {"whatif", "torus", "--random", "--up-to", "7%", "--trials", "1", "--json"};
  EXPECT_EQ(nlohmann::json::parse(ibweave(series).out)["points"].back()["count"], 7);
  dir.write("one", ibweave(series + Arguments{"--shard", "1/2"}).out);
  dir.write("two", ibweave(series + Arguments{"--shard", "2/2", "--max-changes", "0"}).out);
  EXPECT_THAT(ibweave({"whatif", "--merge", "one", "two"}).err, testing::HasSubstr("another series"));
}

TEST_F(DoubtfulInput, ASmallSpareSwitchDoesNotHideADeadSpine) {
  dir.write("tree", ibweave({"gen", "tree", "--radix", "8", "--fail-switches", "1"}).out +
                        "\nswitchguid=0x99(99)\nSwitch 4 \"S-0000000000000099\" # \"spare\" lid 200 lmc 0\n");
  EXPECT_THAT(ibweave({"lint", "tree", "--json"}).out, testing::HasSubstr("missing_switch"));
}

}  // namespace
}  // namespace ibweave::test
