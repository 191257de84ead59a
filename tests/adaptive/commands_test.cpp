// .far files and the model of adaptive routing, as users meet them.
#include <filesystem>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "testing/command_test.h"
#include "testing/fabric_text.h"
#include "testing/hand_groups.h"
#include "testing/routing_folder.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Commands run in a copy of tests/cases/adaptive: two leaves with two hosts each, under two spines.
class AdaptiveCommands : public CommandTest {
 protected:
  AdaptiveCommands() { std::filesystem::copy(source_path("tests/cases/adaptive"), dir.path()); }

  /// Writes `file` with the first `from` in it replaced, and returns the new name.
  std::string changed(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = dir.read(file);
    EXPECT_THAT(text, HasSubstr(from));
    dir.write("changed-" + file, text.replace(text.find(from), from.size(), to));
    return "changed-" + file;
  }
  [[nodiscard]] Outcome check_changed(const std::string& from, const std::string& to) const {
    return ibweave({"check", csv, changed("safe.far", from, to)});
  }
  /// The db_csv with another AR_INFO. Each row starts with is_hbf_supported.
  [[nodiscard]] std::string with_ar_info(const std::string& columns, const std::vector<std::string>& rows) const {
    const std::string text = dir.read(csv);
    std::string section = "START_AR_INFO\nNodeGUID,e,is_hbf_supported," + columns + "\n";
    for (const std::string& row : rows) section += "0x1,1," + row + "\n";
    return dir.write("other.db_csv", text.substr(0, text.find("START_AR_INFO")) + section + "END_AR_INFO\n");
  }

  std::string csv = "ibdiagnet2.db_csv";
};

TEST_F(AdaptiveCommands, CheckProvesGroupsHoweverTheyAreGiven) {
  const std::string far = dir.read("safe.far");
  for (const char* name : {"alone/ibdiagnet2.far", "both/ibdiagnet2.far", "renamed.txt"}) dir.write(name, far);
  dir.write("both/opensm-lfts.dump", dir.read("opensm-lfts.dump"));
  for (const Arguments& tables : {Arguments{"safe.far"},
                                  {"alone"},
                                  {"both"},
                                  {"renamed.txt"},
                                  {"opensm-lfts.dump", "--far", "safe.far"},
                                  {".", "--far", "safe.far"}}) {
    const json found = report(Arguments{"check", csv} + tables);
    EXPECT_EQ(found["verdict"], "safe") << tables[0];
    EXPECT_EQ(found["adaptive"], true) << tables[0];
  }
  EXPECT_THAT(ibweave({"check", csv, "."}).err, HasSubstr("name one with --far"));
  EXPECT_EQ(report({"check", csv, "."}, 3)["adaptive"], false);
}

TEST_F(AdaptiveCommands, CheckShowsTheChoicesThatMakeAFault) {
  const json dead = report({"check", csv, "dead-port.far"}, 1);
  EXPECT_EQ(dead["unreachable_host_pairs"], 4);
  EXPECT_EQ(dead["faults"][0]["cause"], "dead_port");
  EXPECT_EQ(dead["faults"][0]["choices"][0]["port"], 9);
  EXPECT_THAT(ibweave({"check", csv, "dead-port.far"}).out,
              HasSubstr(R"(group 1 of "leaf0" holds port 9, without a cable)"));

  const json square = report({"check", "square.topo", "square.far"}, 1);
  EXPECT_EQ(square["loop"].size(), 4U);
  EXPECT_EQ(square["unreachable_host_pairs"], 0);
  EXPECT_THAT(ibweave({"check", "square.topo", "square.far"}).out, HasSubstr("by the choice of"));
  EXPECT_EQ(report({"check", "square.topo", "square.far", "--assume", "static"})["verdict"], "safe");
}

TEST_F(AdaptiveCommands, CheckReportsOddGroupsThatLoseNoPacket) {
  EXPECT_THAT(check_changed("3,4,\n", "\n").out,
              AllOf(HasSubstr(R"(group 1 of "leaf0" is empty (used for LID 7))"), HasSubstr("safe:")));
  EXPECT_THAT(check_changed("3,4,\n", "3,\n1 1 0 4,\n").out, Not(HasSubstr("Groups")));
}

TEST_F(AdaptiveCommands, WhatAFarFileLeavesOpenIsUnproven) {
  const std::string last_row = "0x0008   4             Free        1\n";
  for (const auto& [from, to, words] :
       {std::tuple<std::string, std::string, const char*>(last_row, "", "lacks the rows of some LIDs"),
        {last_row, last_row + "PLFT_NUM: 1, top: 0x0001\n0x0001 0 Static 0\n", "several private tables"},
        {"Switch 0x0000aa0000000300", "Switch 0x0000aa0000000301", R"(no table for 1 switch: "spine0")"}}) {
    const Outcome outcome = check_changed(from, to);
    EXPECT_EQ(outcome.status, 3) << outcome;
    EXPECT_THAT(report({"check", csv, "changed-safe.far"}, 3)["open_questions"].dump() + outcome.out, HasSubstr(words));
  }
}

TEST_F(AdaptiveCommands, NoPartOfAFarFileWithALoopIsSafe) {
  const std::string whole = dir.read("square.far");
  for (std::size_t size = 0; size < whole.size(); size += 17)
    EXPECT_NE(ibweave({"check", "square.topo", dir.write("cut.far", whole.substr(0, size))}).status, 0) << size;
}

TEST_F(AdaptiveCommands, TheReaderRefusesWhatItDoesNotUnderstand) {
  for (const auto& [from, to, words] :
       {std::tuple("Free        1", "Loose 1", ".far:20: expected the state"),
        {"Free        1", "Free 2", ".far:20: the switch's groups do not include group 2"},
        {"Free        1", "Free 1 7", ".far:20: expected no more than 4 values"},
        {"3,4,", "3,255,", ".far:8: expected ports from 0 to 254"},
        {"3,4,", "3-4,", ".far:8: expected ports"},
        {"WHBF", "Colour", ".far:6: the column"},
        {"0x0002   4", "0x0001   4", ".far:15: the table has this LID twice"},
        {"0x0002   4", "0x0009   4", ".far:15: this LID is above"},
        {"0x0002   4", "what is this\n0x0002   4", ".far:15: this line is not known"},
        {"PLFT_NUM: 0, top: 0x0008\n", "", "expected a line of PLFT_NUM"},
        {"Switch 0x0000aa0000000200", "Switch 0x0000aa0000000100", "has a block in line 3 too"},
        {"Switch", "dump_ar: Switch", ".far:3: this is another layout"}}) {
    const Outcome outcome = check_changed(from, to);
    EXPECT_EQ(outcome.status, 2) << to;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

TEST_F(AdaptiveCommands, TheReaderFindsColumnsByHeadingAndPassesOverSettings) {
  EXPECT_EQ(check_changed("\nGroups Definition:", "en_sl: 0xffff\n4 more\nGroups Definition:").status, 0);
  EXPECT_EQ(check_changed(
                "Group   Sub Group   WHBF   Ports\n--------------------------------\n1       0           0      3,4,",
                "sub group\tgroup\tports\n0\t1\t3, 9")
                .status,
            1);
}

TEST_F(AdaptiveCommands, AFarFileOfAnotherLayoutInTheFolderIsOnlyASign) {
  dir.write("t/opensm-lfts.dump", dir.read("opensm-lfts.dump"));
  dir.write("t/ibdiagnet2.far", "dump_ar: Switch 0x1\n");
  EXPECT_THAT(ibweave({"check", csv, "t"}).err, HasSubstr("ibdiagnet2.far:1: this is another layout"));
  EXPECT_EQ(report({"check", csv, "t"}, 3)["verdict"], "unproven");
  EXPECT_EQ(ibweave({"check", csv, "t", "--assume", "static"}).status, 0);
  EXPECT_EQ(ibweave({"check", csv, "t", "--far", "t/ibdiagnet2.far"}).status, 2);
}

TEST_F(AdaptiveCommands, OnlyAFarFileThatIsNamedOverridesOtherTables) {
  const std::string broken = changed("safe.far", "0x0007   3 ", "0x0007   9 ");
  dir.write("t/opensm-lfts.dump", dir.read("opensm-lfts.dump"));
  dir.write("t/groups.txt", dir.read(broken));
  EXPECT_THAT(ibweave({"check", csv, "t"}).err,
              HasSubstr("static ports differ from the other tables in 1 entry; name it"));
  EXPECT_EQ(report({"check", csv, "t"}, 3)["adaptive"], false);
  EXPECT_EQ(ibweave({"check", csv, "t", "--far", broken}).status, 1);
  EXPECT_EQ(ibweave({"check", csv, "t", "--far", broken, "--assume", "static"}).status, 1);
  EXPECT_EQ(ibweave({"check", csv, "t", "--far", "absent", "--assume", "static"}).status, 2);
  dir.write("t/groups.txt", dir.read("safe.far"));
  dir.write("t/ibdiagnet2.vl2vl", "0x1 1 2\n");
  const Outcome agreeing = ibweave({"check", csv, "t"});
  EXPECT_EQ(agreeing.status, 0);
  EXPECT_THAT(agreeing.err, HasSubstr("vl2vl: not read"));
}

TEST_F(AdaptiveCommands, ScorePutsTheModelBesideTablesAndGroups) {
  const json routings = report({"score", csv, "opensm-lfts.dump", "safe.far", "--adaptive"})["routings"];
  ASSERT_EQ(routings.size(), 3U);
  EXPECT_EQ(routings[2]["name"], "adaptive");
  EXPECT_EQ((json{routings[0]["kind"], routings[1]["kind"], routings[2]["kind"]}),
            (json{"static", "adaptive", "ideal"}));
  for (const char* key : {"ebb", "max_routes", "shift", "mean_hops"})
    EXPECT_EQ(routings[1][key], routings[2][key]) << key;
  EXPECT_EQ(routings[2]["max_routes"], 2);
  EXPECT_THAT(ibweave({"score", csv, "--adaptive"}).out,
              AllOf(HasSubstr("adaptive (ideal)"), HasSubstr("This is an ideal")));
  EXPECT_EQ(report({"score", csv, "safe.far", "--assume", "static"})["routings"][0]["kind"], "static");
  const json job = report({"score", csv, "safe.far", "--adaptive", "--hosts", "5,7"})["routings"];
  EXPECT_EQ((json{job[0]["max_routes"], job[1]["max_routes"]}), (json{0.5, 0.5}));
}

TEST_F(AdaptiveCommands, WhatifRanksUnderTheModelAndMergesItsShards) {
  dir.write("tree", gen_text("tree --radix 6 --levels 3"));
  const Arguments series{"whatif", "tree", "--adaptive", "--each", "cable"};
  const json whole = report(series);
  EXPECT_EQ(whole["before"]["ebb"], 1);
  EXPECT_TRUE(whole["before"]["uneven"].is_null());
  EXPECT_EQ(whole["failures"][0]["verdict"], "ideal");
  for (const char* part : {"1", "2"})
    dir.write(part, report(series + Arguments{"--shard", std::string(part) + "/2", "--threads", part}).dump());
  EXPECT_EQ(report({"whatif", "--merge", "1", "2"}), whole);
  EXPECT_EQ(ibweave({"whatif", "--merge", "1", "2"}).out, ibweave(series).out);
  dir.write("cut", gen_text("tree --radix 6 --levels 3 --fail-cables 6"));
  EXPECT_THAT(ibweave({"whatif", "cut", "--adaptive", "--remove", "node00000"}).out,
              HasSubstr("where the cables allow"));
}

TEST_F(AdaptiveCommands, TraceFlowsAndDiffShowSetsOfPaths) {
  const json path = report({"trace", csv, "safe.far", "5", "7"})["paths"][0];
  EXPECT_EQ(path["ways"], 2);
  EXPECT_EQ(path["choices"][0][0]["ports"], (json{3, 4}));
  EXPECT_EQ(path["choices"][1].size(), 2U);
  EXPECT_THAT(ibweave({"trace", csv, "safe.far", "5", "7", "--sl", "3"}).out,
              AllOf(HasSubstr("VL 3"), HasSubstr(R"("leaf0" ports 3-4)")));
  EXPECT_EQ(report({"trace", csv, "dead-port.far", "5", "7"}, 1)["paths"][0]["cause"], "dead_port");

  const json shared = report({"flows", csv, "safe.far", "--from", "5,6", "--to", "7,8", "--pairwise"})["shared"];
  ASSERT_EQ(shared.size(), 4U);
  EXPECT_EQ((json{shared[0]["flows"], shared[0]["load"]}), (json{2, 1}));

  const json diff = report({"diff", csv, "safe.far", "dead-port.far"});
  EXPECT_EQ((json{diff["entries"], diff["choice_entries"], diff["broken_host_pairs"]}), (json{0, 2, 4}));
  EXPECT_EQ(diff["choices"][0]["after"], (json{3, 4, 9}));
  EXPECT_EQ(report({"diff", csv, "safe.far", "opensm-lfts.dump"}, 3)["transition"]["verdict"], "unproven");
  EXPECT_EQ(report({"diff", csv, "safe.far", "safe.far"})["transition"]["verdict"], "safe");
  EXPECT_EQ(report({"trace", csv, "dead-port.far", "5", "7", "--assume", "static"})["paths"][0]["ways"], 1);
}

TEST_F(AdaptiveCommands, WithGroupsOfOnePortEveryCommandGivesTheStaticResult) {
  dir.write("torus", gen_text("torus 5x3 --hosts 2"));
  const Fabric fabric = fabric_of(dir.read("torus"));
  Routing routing{shortest_tables(fabric, 1)};
  routing.groups = one_port_groups(fabric, routing.tables);
  for (const Arguments& command : {Arguments{"check"},
                                   {"score"},
                                   {"trace", "node00000", "node00017"},
                                   {"flows", "--from", "node0000[0-9]", "--to", "node0001[0-9]"},
                                   {"diff", "t"}}) {
    std::vector<json> results;
    for (const std::string& text : {tables_text(fabric, routing.tables), far_text(fabric, routing)}) {
      dir.write("t", text);
      json& result = results.emplace_back(json::parse(
          ibweave(Arguments{command[0], "torus", "t", "--json"} + Arguments(command.begin() + 1, command.end())).out));
      for (const char* key : {"seconds", "assumptions", "adaptive", "odd_groups"}) result.erase(key);
    }
    EXPECT_EQ(results[0], results[1]) << command[0];
  }
}

TEST_F(AdaptiveCommands, LinktestSaysWhatKeepsItsFlowsStatic) {
  const auto advice = [&](const std::string& fabric, const Arguments& more = {}) {
    std::filesystem::remove_all(dir / "plan");
    return report(Arguments{"linktest", "plan", fabric, "opensm-lfts.dump", "-o", "plan"} + more)["adaptive"];
  };
  EXPECT_THAT(ibweave({"linktest", "plan", csv, "safe.far", "-o", "plan"}).err, HasSubstr("AR_INFO shows no SL"));
  const std::string masks = "by_sl_en,enable_by_sl_mask,by_transport_disable";
  const std::string spares_sl_2 = with_ar_info(masks, {"0,1,0x0003,0", "0,1,0xfff9,0"});
  EXPECT_EQ(advice(spares_sl_2)["static_sl"], 2);
  EXPECT_EQ(advice(spares_sl_2, {"--sl", "2"})["flows_stay_static"], true);
  EXPECT_THAT(dir.read("plan/plan.csv"), HasSubstr(",0,2,2,"));
  EXPECT_EQ(advice(with_ar_info(masks, {"0,1,15,0"}))["static_sl"], 5);  // 0x15 or 15
  EXPECT_THAT(advice(with_ar_info(masks, {"0,0,0,2"}))["text"], HasSubstr("RC is exempt"));
  EXPECT_EQ(advice(with_ar_info(masks, {"1,1,0,2"}))["flows_stay_static"], false);  // it may hash
  dir.write("topo", topology_text(fabric_of(dir.read(csv))));
  EXPECT_THAT(ibweave({"linktest", "plan", "topo", "safe.far", "-o", "other"}).err,
              HasSubstr("ibdiagnet2.db_csv as FABRIC"));
  EXPECT_TRUE(advice("topo").is_null());
}

TEST_F(AdaptiveCommands, CommandsThatMakeStaticTablesProveNothingOfTheGroups) {
  EXPECT_EQ(report({"route", csv, "--from", "safe.far", "-o", "new"})["transition"]["verdict"], "unproven");
  EXPECT_EQ(ibweave({"update", csv, "safe.far", "new"}).status, 3);
}

}  // namespace
}  // namespace ibweave::test
