// Several fabrics side by side, and routes and loads as CSV.
#include <map>

#include <gmock/gmock.h>

#include "support/text.h"
#include "testing/command_test.h"

namespace ibweave::test {
namespace {

class Designs : public CommandTest {
 protected:
  void SetUp() override {
    ASSERT_EQ(ibweave({"gen", "tree", "--down", "6,4", "--up", "2", "-o", "thin"}).status, 0);
    ASSERT_EQ(ibweave({"gen", "tree", "--down", "2,4,2", "--up", "2,1", "-o", "deep"}).status, 0);
    ASSERT_EQ(ibweave({"gen", "torus", "5", "--hosts", "2", "-o", "ring"}).status, 0);
  }

  /// Without the heading. No cell here is quoted or empty.
  [[nodiscard]] std::vector<std::vector<std::string>> sheet(const Arguments& arguments) const {
    const Outcome outcome = ibweave(Arguments{"export"} + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    std::vector<std::vector<std::string>> rows;
    for (const std::string_view line : split(std::string_view(outcome.out).substr(outcome.out.find('\n')), "\n")) {
      const std::vector<std::string_view> cells = split(line, ",");
      rows.emplace_back(cells.begin(), cells.end());
    }
    return rows;
  }
};

TEST_F(Designs, OversubscriptionIsThatOfTheWorstLevel) {
  const nlohmann::json found = report({"info", "thin", "deep", "ring"})["fabrics"];
  EXPECT_EQ(found[0]["oversubscription"], 3);
  EXPECT_EQ(found[0]["switch_cables"], 8);
  EXPECT_EQ(found[1]["oversubscription"], 4);
  EXPECT_TRUE(found[2]["oversubscription"].is_null());
  EXPECT_THAT(ibweave({"info", "thin", "deep", "ring"}).out, testing::ContainsRegex("Oversubscription +3:1 +4:1 +-"));
}

TEST_F(Designs, EachFabricScoresAsItDoesAlone) {
  const nlohmann::json found = report({"score", "thin", "ring"})["fabrics"];
  for (const auto& [index, name] : {std::pair(0U, "thin"), {1U, "ring"}}) {
    EXPECT_EQ(found[index]["name"], name);
    EXPECT_EQ(found[index]["routings"][0]["ebb"], report({"score", name, "--engines", "auto"})["routings"][0]["ebb"]);
  }
  const Outcome piped = run_ibweave({"score", "thin", "-", "--fabrics", "--engines", "auto,ftree"},
                                    {.input = dir.read("ring"), .directory = dir.path()});
  EXPECT_THAT(piped.out, testing::ContainsRegex("Routed by ftree +safe, 1 lane +refused")) << piped;
  ASSERT_EQ(ibweave({"route", "thin", "-o", "tables"}).status, 0);
  EXPECT_EQ(ibweave({"score", "thin", "ring", "tables"}).status, 2);
}

TEST_F(Designs, PathsAddUpToTheLoadsThatScoreReports) {
  ASSERT_EQ(ibweave({"route", "ring", "-o", "tables"}).status, 0);
  const auto paths = sheet({"paths", "ring", "tables"});
  EXPECT_EQ(paths.size(), 90U);
  std::map<std::pair<std::string, std::string>, int> counted_routes;
  for (const std::vector<std::string>& row : paths) {
    EXPECT_EQ(row.at(5), "yes");
    const std::vector<std::string_view> switches = split(row.at(7), " ->");
    const std::vector<std::string_view> ports = split(row.at(8), " ");
    ASSERT_EQ(switches.size(), std::stoul(row.at(6)) + 1);
    for (std::size_t i = 0; i + 1 < switches.size(); ++i)
      ++counted_routes[{std::string(switches[i]), std::string(ports.at(i))}];
  }
  int most = 0;
  for (const std::vector<std::string>& row : sheet({"loads", "ring", "tables"})) {
    EXPECT_EQ(std::stoi(row.at(7)), (counted_routes[{row.at(0), row.at(2)}]));
    most = std::max(most, std::stoi(row.at(7)));
  }
  EXPECT_EQ(report({"score", "ring", "tables"})["routings"][0]["max_routes"], most);
  EXPECT_EQ(sheet({"paths", "ring", "tables", "--hosts", "node0000[0,7]"}).size(), 2U);
}

TEST_F(Designs, PathsSayWhichDoNotArriveAndKeepNamesAsText) {
  const std::string files = source_path("tests/interface/files/");
  EXPECT_THAT(ibweave({"export", "paths", files + "tree.topo", files + "partial.dump"}).out,
              testing::HasSubstr(",unknown,"));
  dir.write("graph", "=cmd 7\n");
  ASSERT_EQ(ibweave({"route", "graph", "--hosts-per-switch", "1", "-o", "tables"}).status, 0);
  for (const char* kind : {"paths", "loads"}) {
    const std::string text = ibweave({"export", kind, "graph", "tables", "--hosts-per-switch", "1"}).out;
    EXPECT_THAT(text, testing::HasSubstr(",'=cmd"));
    EXPECT_THAT(text, testing::Not(testing::ContainsRegex("[,\n]=")));
  }
}

TEST_F(Designs, ScoreWarnsOfIslandsAndPairwiseFlowsKeepRepeatedHosts) {
  dir.write("graph", "a b\nb c\nd e\n");
  EXPECT_THAT(ibweave({"score", "graph", "--hosts-per-switch", "1", "--engines", "auto"}).err,
              testing::HasSubstr("islands"));
  ASSERT_EQ(ibweave({"route", "ring", "-o", "tables"}).status, 0);
  EXPECT_EQ(report({"flows", "ring", "tables", "--pairwise", "--from", "node00000,node00000,node00001", "--to",
                    "node00004,node00006,node00006"})["flows"],
            3);
}

}  // namespace
}  // namespace ibweave::test
