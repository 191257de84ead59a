// `report`, in headless Chromium.
#include <regex>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kAttack = "</script><script>document.title='ran'</script><!-- '&amp;";

#define SKIP_WITHOUT_CHROMIUM() \
  if (run({"sh", "-c", "command -v chromium"}).status != 0) GTEST_SKIP() << "Chromium is not installed"

/// Runs the steps of browse.py, and returns the results of those that have one.
std::vector<std::string> browse(const std::string& page, const std::vector<json::array_t>& steps) {
  const Outcome outcome =
      run({"python3", source_path("tests/report/browse.py"), "file://" + page}, {.input = json(steps).dump()});
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  const json reply = json::parse(outcome.out);
  EXPECT_EQ(reply.at("problems").dump(), "[]");
  std::vector<std::string> results;
  for (const json& result : reply.at("results")) {
    if (!result.is_null()) results.push_back(result.is_string() ? result.get<std::string>() : result.dump());
  }
  return results;
}

/// An expression for whether a canvas has a pixel of this colour.
std::string has_pixel(const std::string& canvas, const std::string& rgb) {
  return "(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some((_, i, all) => i % 4 == 0 && "
         "all[i + 3] == 255 && all.slice(i, i + 3).join() == '" +
         rgb + "'))(byId('" + canvas + "'))";
}

TEST(ReportPage, ShowsVerdictsLoopsAndPathsAndRunsNoDescription) {
  const TempDir dir;
  std::string topology = std::regex_replace(gen_text("torus 5"), std::regex("node00001 HCA-1"), kAttack);
  topology = std::regex_replace(topology, std::regex("node0000[34] HCA-1"), "<script>");
  topology = std::regex_replace(topology, std::regex("\"sw1\""), R"("<img src=x onerror=alert("1")>")");
  const std::string fabric = dir.write("ring.topo", topology);
  run_ibweave({"route", fabric, "-o", dir / "good"});
  run_ibweave({"route", fabric, "-o", dir / "bad", "-R", "minhop", "--allow-unsafe"});
  const Outcome made = run_ibweave({"report", fabric, dir / "bad", dir / "good", "-o", dir / "r.html", "--json"});
  ASSERT_EQ(made.status, 0) << made;
  EXPECT_EQ(json::parse(made.out).at("routings").at(0).at("verdict"), "unsafe");
  EXPECT_THAT(dir.read("r.html"), AllOf(Not(HasSubstr("<script>doc")), Not(HasSubstr("<img")), Not(HasSubstr("://"))));
  SKIP_WITHOUT_CHROMIUM();
  const std::string loop = has_pixel("drawing", "164,22,184");
  EXPECT_THAT(
      browse(dir / "r.html", {{"text", "#verdicts"},
                              {"value", loop},
                              {"type", "#from", "node00000"},
                              {"type", "#to", "node00002"},
                              {"wait", "byId('path').children.length == 5"},
                              {"text", "#path"},
                              {"value", has_pixel("overlay", "16,22,29")},
                              {"type", "#to", kAttack},
                              {"wait", "byId('path').children.length == 4"},
                              {"text", "#path"},
                              {"choose", "#routing", 1},
                              {"value", loop},
                              {"choose", "#kind", 2},
                              {"type", "#search", "SCRIPT title"},
                              {"text", "#rows"},
                              {"text", "#found"},
                              {"text", "#findings"},
                              {"value", "[document.title, document.scripts.length, document.images.length]"}}),
      testing::ElementsAre(testing::ContainsRegex("^Unsafe.*credit loop of 5 links.*Safe"), "true",
                           testing::ContainsRegex(R"(sw0 port.*<img src=x onerror=alert\("1"\)> port.*sw2.*node00002)"),
                           "true", HasSubstr(kAttack), "false", HasSubstr(kAttack), "1 of 1 shown",
                           HasSubstr(R"(2 nodes are called "<script>")"), R"(["ring.topo",2,0])"));
}

TEST(ReportPage, ShowsEveryWayOfAnAdaptivePath) {
  const TempDir dir;
  const std::string cases = source_path("tests/cases/adaptive/");
  const Outcome made = run_ibweave(
      {"report", cases + "ibdiagnet2.db_csv", cases + "safe.far", cases + "dead-port.far", "-o", dir / "r.html"});
  ASSERT_TRUE(dir.has("r.html")) << made;
  SKIP_WITHOUT_CHROMIUM();
  EXPECT_THAT(browse(dir / "r.html", {{"text", "#verdicts"},
                                      {"type", "#from", "5"},
                                      {"type", "#to", "7"},
                                      {"wait", "byId('path').children.length == 5"},
                                      {"text", "#path"},
                                      {"value", "highlight.path.length"},
                                      {"choose", "#routing", 1},
                                      {"wait", "byId('path').children.length == 2"},
                                      {"text", "#path"}}),
              testing::ElementsAre(testing::ContainsRegex("^Safe.*route adaptively.*Unsafe"),
                                   testing::ContainsRegex("leaf0 ports 3, 4.*spine0, spine1 2 links.*leaf1 port 1"),
                                   "4", HasSubstr("may choose port 9")));
}

TEST(ReportPage, FoldsALargeTreeAndMarksFindings) {
  const TempDir dir;
  const std::string fabric = dir.write("f.topo", gen_text("tree --radix 14 --levels 3 --fail-cables 1"));
  ASSERT_EQ(run_ibweave({"report", fabric, "-o", dir / "r.html"}).status, 0);
  SKIP_WITHOUT_CHROMIUM();
  const std::string badge = has_pixel("drawing", "217,115,13");
  // 14 pods of two levels, under 7 planes; each box holds 7 switches.
  EXPECT_THAT(browse(dir / "r.html", {{"value", "scene.spots.length"},
                                      {"value", badge},
                                      {"click", "#overlay", "scene.spots[0]"},
                                      {"value", "scene.spots.length"},
                                      {"click", "#fold"},
                                      {"click", "#marks"},
                                      {"value", "scene.spots.length"},
                                      {"value", badge},
                                      {"resize", 400, 800},
                                      {"wait", "scene.width < 400"},
                                      {"value", "document.documentElement.scrollWidth"}}),
              testing::ElementsAre("35", "true", "47", "245", "false", "400"));
}

TEST(ReportCommand, KeepsTheOldPageWhenItFails) {
  const TempDir dir;
  const std::string fabric = dir.write("f.topo", gen_text("tree --radix 4"));
  const std::string page = dir.write("r.html", "old");
  EXPECT_EQ(run_ibweave({"report", fabric, dir / "absent", "-o", page}).status, 2);
  EXPECT_EQ(dir.read("r.html"), "old");
  EXPECT_EQ(run_ibweave({"report", fabric, "-o", page, "--threads", "1"}).status, 0);
  EXPECT_EQ(run_ibweave({"report", fabric, "-o", "-"}).out, dir.read("r.html"));
}

}  // namespace
}  // namespace ibweave::test
