// The page of `report`, as an operator uses it.
#include <regex>

#include <gmock/gmock.h>

#include "browser.h"
#include "fabric/name_index.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kAttack = "</script><script>document.title='ran'</script><!-- '&amp;";
constexpr const char* kLargeTree = "tree --radix 14 --levels 3 --fail-cables 1";  // 14 pods and 7 planes
constexpr const char* kZoom = "d3.zoomTransform(byId('stage')).k";
constexpr const char* kStageIsInSight =
    "(box => box.top >= 0 && box.bottom <= innerHeight)(byId('stage').getBoundingClientRect())";

std::string spot_of(const std::string& label) { return "switches.find(s => s.label == '" + label + "').spot"; }

std::string with_factory_names(const std::string& topology) {
  return std::regex_replace(topology, std::regex(R"re("(leaf|spine|core|sw)[0-9][^"]*")re"),
                            R"("Quantum Mellanox Technologies")");
}

class ReportPage : public BrowserTest {
 protected:
  /// With the routings `good` and `minhop`.
  void make_routed_page(const std::string& topology) {
    dir.write("fabric", topology);
    ASSERT_EQ(ibweave({"route", "fabric", "-o", "good"}).status, 0);
    static_cast<void>(ibweave({"route", "fabric", "-o", "minhop", "-R", "minhop", "--allow-unsafe"}));
    make_page({"fabric", "good", "minhop"});
  }
};

class InEachBrowser : public ReportPage, public testing::WithParamInterface<std::string> {
 protected:
  [[nodiscard]] std::string browser() const override { return GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(Report, InEachBrowser, testing::Values("chromium", "firefox-esr"));

TEST_P(InEachBrowser, LeadsFromTheVerdictToItsLoopAndRunsNoDescription) {
  std::string topology = std::regex_replace(gen_text("torus 5"), std::regex("node00001 HCA-1"), kAttack);
  topology = std::regex_replace(topology, std::regex("node0000[34] HCA-1"), "<script>");
  make_routed_page(std::regex_replace(topology, std::regex("\"sw1\""), R"("<img src=x onerror=alert("1")>")"));
  EXPECT_THAT(dir.read("r.html"), AllOf(Not(HasSubstr("<script>doc")), Not(HasSubstr("<img"))));
  const std::string loop = has_pixel("overlay", "INK.loop");
  EXPECT_THAT(browse({{"text", "#verdicts"},
                      {"value", loop},
                      {"click", ".unsafe"},
                      {"wait", "highlight.isLoop"},
                      {"value", loop},
                      {"text", "#panel"},
                      {"type", "#from", "node00000"},
                      {"type", "#to", kAttack},
                      {"wait", "document.querySelector('.ending')"},
                      {"text", "#path"},
                      {"type", "#find", "onerror"},
                      {"press", "Enter"},
                      {"text", "#panel"},
                      {"choose", "#kind", 2},
                      {"type", "#search", "SCRIPT title"},
                      {"text", "#found"},
                      {"text", "#findings"},
                      {"value", "[document.title, document.images.length]"}}),
              ElementsAre(ContainsRegex("^Safe.*Unsafe.*credit loop of 5 links"), "false", "true",
                          ContainsRegex("Credit loop of 5 links.*sw2 port"), HasSubstr(kAttack), HasSubstr(kAttack),
                          "1 of 1 shown", HasSubstr(R"(2 nodes are called "<script>")"), R"(["fabric",0])"));
}

TEST_P(InEachBrowser, NamesTheChipsOfAPathAndFollowsItsAddress) {
  make_routed_page(gen_text("director --leaves 12 --hosts 8 --radix 8"));
  const std::string chips = R"(director./L[0-9]+/U1.*director./S[0-9]+/U1.*director./L[0-9]+/U1)";
  const std::string arrived = "byId('path').innerText.startsWith('node000";
  EXPECT_THAT(browse({{"follow", "#from=node00000&to=node00095"},
                      {"wait", arrived + "00')"},
                      {"text", ".trace"},
                      {"value", kDrawnWords},
                      {"follow", "#from=node00001&to=node00002"},
                      {"wait", arrived + "01')"},
                      {"text", ".ending"},
                      {"choose", "#routing", 1},
                      {"type", "#from", "node00050"},
                      {"click", "#rows tbody tr"},
                      {"reload"},
                      {"wait", arrived + "50')"},
                      {"value", "[byId('routing').value, byId('to').value, chosen.type]"},
                      {"follow", "#routing=gone"},
                      {"text", "#notice"},
                      {"text", "#path"}}),
              ElementsAre(ContainsRegex(chips),
                          AllOf(HasSubstr("|director0|"), ContainsRegex("S[0-9]+/U1"), HasSubstr("|node00095 HCA-1|")),
                          "Arrives after 2 links", R"(["minhop","node00002","cable"])", HasSubstr("routing=gone"), ""));
}

TEST_P(InEachBrowser, FindsASwitchWithAFactoryNameByItsGuid) {
  const std::string topology = gen_text(kLargeTree);
  const Fabric fabric = fabric_of(topology);
  const std::string guid = to_string(fabric.node(NameIndex(fabric).node("leaf40")).guid);
  make_page({dir.write("fabric", with_factory_names(topology))});
  EXPECT_THAT(browse({{"type", "#find", guid.substr(5)},
                      {"press", "Enter"},
                      {"text", "#panel"},
                      {"value", kDrawnWords},
                      {"point", "#overlay", spot_of(guid)},
                      {"text", "#tip"},
                      {"click", "#panel table tr:last-child .name button"},
                      {"value", "chosen.level"},
                      {"choose", "#kind", 1},
                      {"type", "#search", guid},
                      {"text", "#found"}}),
              ElementsAre(AllOf(HasSubstr(guid), HasSubstr("node00280 HCA-1")), HasSubstr("|" + guid + "|"),
                          StartsWith("Quantum Mellanox Technologies\n" + guid), "1", "1 of 1 shown"));
}

TEST_P(InEachBrowser, GoesToARowOrAFindingAndKeepsTheMark) {
  make_routed_page(gen_text(kLargeTree));
  const std::string mark = has_pixel("overlay", "INK.chosen");
  const std::string is_marked_in_view = "highlight.marks.flat().every(end => end.at.spot.isInView)";
  EXPECT_THAT(browse({{"value", mark},
                      {"type", "#search", "leaf90 port 9"},
                      {"click", "#rows tbody td:nth-child(2)"},
                      {"point", "#title"},
                      {"value", mark + " && " + is_marked_in_view + " && " + kZoom + " > 1"},
                      {"value", kDrawnWords},
                      {"click", "#findings button"},
                      {"value", kStageIsInSight},
                      {"point", "#title"},
                      {"value", mark + " && " + is_marked_in_view},
                      {"text", "#panel"},
                      {"click", "#panel .close"},
                      {"value", mark}}),
              ElementsAre("false", "true", HasSubstr("|leaf90|"), "true", "true", ContainsRegex("Missing cable.*Fix:"),
                          "false"));
}

TEST_P(InEachBrowser, WorksByTheKeyboardAlone) {
  make_page({dir.write("fabric", gen_text(kLargeTree))});
  const std::string focus = "document.activeElement.ariaLabel";
  EXPECT_THAT(browse({{"tab_to", "#cursor"},
                      {"press", "ArrowDown", "ArrowDown", "ArrowRight"},
                      {"value", focus},
                      {"press", "Enter", "ArrowRight", "Enter"},
                      {"text", "#panel h3"},
                      {"press", "Backspace", "+"},
                      {"value", std::string("[chosen.spot.group.title, openGroups.size, ") + kZoom + "]"},
                      {"tab_to", "#findings button"},
                      {"press", "Enter"},
                      {"text", "#panel h3"},
                      {"tab_to", "#rows th button"},
                      {"press", "Enter", "Enter"},
                      {"tab_to", "#rows tbody button"},
                      {"press", "Enter"},
                      {"text", "#panel h3:focus"},
                      {"press", "Escape"},
                      {"value", "!chosen && document.activeElement.matches('#rows button')"}}),
              ElementsAre(StartsWith("Pod 3: 7 switches, leaf14"), "leaf15", R"(["Pod 3",0,2])", "Missing cable",
                          StartsWith("spine97 port"), "true"));
}

TEST_F(ReportPage, ZoomsAndPansUntilFourteenHundredSwitchesHaveNames) {
  make_page({dir.write("fabric", gen_text("tree --radix 34 --levels 3"))});
  const std::string middle = "{x: 400, y: 200}";
  const std::string left = "Math.round(d3.zoomTransform(byId('stage')).x)";
  const std::vector results = browse({{"value", kDrawnWords},
                                      {"click", "#overlay", "scene.spots[0]"},
                                      {"value", kDrawnWords},
                                      {"click", "#fold"},
                                      {"value", "scene.spots.length"},
                                      {"value", kDrawnWords},
                                      {"wheel", "#overlay", middle, -2000},
                                      {"value", kDrawnWords},
                                      {"value", left},
                                      {"drag", "#overlay", middle, 100},
                                      {"value", left},
                                      {"click", "#zoom-fit"},
                                      {"value", kZoom}});
  EXPECT_THAT(results,
              ElementsAre(HasSubstr("|Plane 17|"), AllOf(HasSubstr("|Pod 1|"), HasSubstr("|leaf0|")), "1445",
                          Not(HasSubstr("leaf")), ContainsRegex(R"(\|leaf2[0-9]+\|)"), testing::_, testing::_, "1"));
  EXPECT_EQ(std::stoi(results.at(6)) - std::stoi(results.at(5)), 100);
}

TEST_F(ReportPage, NamesEverySwitchOfASmallTreeAndOfALoop) {
  make_page({dir.write(
      "small", std::regex_replace(gen_text("tree --down 4,17 --up 8"), std::regex("\"leaf"), "\"hall2-ib-leaf"))});
  EXPECT_THAT(
      browse({{"value", "switches.filter(s => " + std::string(kDrawnWords) + ".includes(`|${s.label}|`)).length"}}),
      ElementsAre("25"));
  make_routed_page(with_factory_names(gen_text("torus 6x6x6")));
  EXPECT_THAT(
      browse({{"choose", "#routing", 1},
              {"value", "loopHops(currentRouting()).map(([s]) => " + std::string(kDrawnWords) + ".includes(s.guid))"}}),
      ElementsAre(testing::MatchesRegex(R"(\[true(,true)+\])")));
}

TEST_F(ReportPage, SearchesAsPeopleWriteAndKeepsItsOrder) {
  make_routed_page(gen_text(kLargeTree));
  const std::string guids = "[...byId('rows').tBodies[0].rows].map(row => row.cells[1].innerText).join()";
  const std::string sorted = "switches.map(s => s.guid).sort().slice(0, 20).join()";
  const std::vector results = browse({{"text", "#rows tbody td:nth-child(7)"},
                                      {"type", "#search", "leaf1 port 9"},
                                      {"text", "#found"},
                                      {"type", "#search", R"("leaf1" port 9 -> "spine1" port 2)"},
                                      {"text", "#found"},
                                      {"type", "#search", "spine1 port 9 leaf1"},
                                      {"text", "#found"},
                                      {"type", "#search", "node00003"},
                                      {"text", "#found"},
                                      {"follow", "#kind=Switches"},
                                      {"click", "#rows th:nth-child(2) button"},
                                      {"value", guids + " == " + sorted},
                                      {"choose", "#routing", 1},
                                      {"value", guids + " == " + sorted},
                                      {"follow", "#sort=-routes2"},
                                      {"text", "#rows tbody td:nth-child(7)"}});
  EXPECT_THAT(results, ElementsAre(testing::_, "1 of 1 shown", "1 of 1 shown", StartsWith("0 of 0"),
                                   HasSubstr("1 in Hosts"), "true", "true", HasSubstr(",")));
  EXPECT_THAT(browse({{"type", "#search", results.back()}, {"text", "#rows tbody tr"}}),
              ElementsAre(HasSubstr(results.back())));
}

TEST_F(ReportPage, FindsPlacesPastedLinesAndFreePorts) {
  const std::string fabric = dir.write("fabric", gen_text(std::string(kLargeTree) + " --no-lids"));
  make_page({fabric});
  const nlohmann::json missing = report({"lint", fabric})["findings"][0];
  const std::string name = missing["ends"][0]["name"];
  const auto found = [](const std::string& query) -> nlohmann::json::array_t {
    return {"value", "bestMatches(" + nlohmann::json(query).dump() + ").map(item => item.type).join()"};
  };
  EXPECT_THAT(browse({found(R"("leaf1" port 9 -> "spine1" port 2  4xEDR  VL 0)"),
                      found(R"("leaf1" port 9 to "spine1" port 2: PortRcvErrors is 5)"),
                      found("leaf1:9"),
                      found(name + " port " + missing["ends"][0]["port"].dump()),
                      found(missing["message"]),
                      {"follow", "#kind=Switches&search=Pod+1+level+2"},
                      {"text", "#found"},
                      {"text", "#rows tbody tr"}}),
              ElementsAre("cable", "cable", "cable", "switch", "finding", "7 of 7 shown", HasSubstr("(made up)")));
}

TEST_F(ReportPage, StaysAtTheChoiceBesideAPathAndGuessesAtNoName) {
  make_routed_page(with_factory_names(gen_text("torus 12x12")));
  EXPECT_THAT(
      browse({{"follow", "#from=node00000&to=node00077"},
              {"wait", "highlight.path.length"},
              {"click", "#zoom-in"},
              {"click", "#zoom-in"},
              {"click", ".unsafe"},
              {"wait", "highlight.isLoop"},
              {"rest"},
              {"value",
               "loopHops(currentRouting()).flat().every(s => s.spot.isInView) && location.hash.includes('show=loop')"},
              {"type", "#from", "Quantum"},
              {"text", "#path"}}),
      ElementsAre("true", StartsWith("144 nodes are called Quantum")));
}

TEST_F(ReportPage, IsDarkAndFitsAPhoneAndItsFingers) {
  make_routed_page(with_factory_names(gen_text("tree --radix 12")));
  const std::string is_dark = "d3.hsl(getComputedStyle(document.body).backgroundColor).l < 0.2";
  const std::string load_is_in_view = "document.querySelector('#rows td.number').getBoundingClientRect().right < 390";
  EXPECT_THAT(browse({{"value", is_dark},
                      {"prefer", "dark"},
                      {"value", is_dark + " && " + has_pixel("overlay", "INK.box") + " && d3.hsl(INK.box).l > 0.5"},
                      {"choose", "#theme", 1},
                      {"value", is_dark},
                      {"resize", 390, 844},
                      {"wait", "scene.width < 390"},
                      {"value", "document.documentElement.scrollWidth"},
                      {"value", load_is_in_view},
                      {"tap", "#overlay", "ordered[3].spot"},
                      {"value", std::string(kDrawnWords) + ".includes(ordered[3].guid) && " +
                                    has_pixel("overlay", "INK.chosen")},
                      {"pinch", "#overlay", "{x: 180, y: 200}"},
                      {"value", kZoom}}),
              ElementsAre("false", "true", "false", "390", "true", "true", "4"));
}

TEST_F(ReportPage, ColoursByErrorsOrTheModelAndMarksThePlan) {
  const std::string fabric = source_path("tests/cases/counters/ibdiagnet2.db_csv");
  dir.write("plan", "Name,Port,Name,Port\nleaf0,3,spine1,1\n");
  make_page({fabric, "--plan", "plan"});
  const std::string growing = has_pixel("drawing", "loadColour(1)");
  EXPECT_THAT(browse({{"value", growing},
                      {"text", "#panel"},
                      {"text", "#verdicts"},
                      {"value", kDrawnWords},
                      {"follow", "#colour=adaptive&marks=0"},
                      {"value", growing},
                      {"value", kDrawnWords},
                      {"text", "#rows tbody tr"}}),
              ElementsAre("true", HasSubstr("PortRcvErrors grew by 77"), HasSubstr("1 miscabled"), HasSubstr("≠"),
                          "false", Not(HasSubstr("≠")), testing::EndsWith("\t2")));
}

TEST_F(ReportPage, DrawsFabricsOfAnyShape) {
  const std::string islands = gen_text("tree --radix 4") + gen_text("torus 3 --seed 7 --no-lids");
  for (const std::string& topology :
       {gen_text("dragonfly"), gen_text("random 20 --degree 3"), gen_text("mesh 1"), islands}) {
    make_page({dir.write("fabric", topology)});
    EXPECT_THAT(browse({{"value", "switches.every(({spot}) => spot.isInView && spot.width > 0)"},
                        {"click", "#overlay", "ordered.at(-1).spot"},
                        {"value", "chosen === ordered.at(-1)"}}),
                ElementsAre("true", "true"));
  }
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
