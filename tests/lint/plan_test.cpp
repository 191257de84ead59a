// Cabling plans: reading them, comparing with them and writing them.
#include <regex>

#include <gmock/gmock.h>

#include "../../fuzz/workbook.h"
#include "generate/families.h"
#include "support/text.h"
#include "testing/command_test.h"
#include "testing/fabric_text.h"
#include "workshop.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string kPlanHeadings = "StartDevice,StartPort,EndDevice,EndPort\n";

std::string sheet_of(const Fabric& fabric) {
  std::string text;
  cabling::write_cables(fabric, [&](std::string_view piece) { text += piece; });
  return text;
}

cabling::Comparison compared(const Fabric& fabric, const std::string& sheet,
                             const std::vector<std::string>& columns = {},
                             const std::vector<std::string>& adapters = {}) {
  cabling::Plan plan;
  Warnings warnings;
  cabling::read_plan(sheet, "plan", columns, plan, warnings);
  return cabling::compare(fabric, plan, adapters, warnings);
}

/// Matched, missing, mismatched and unplanned, or the error.
std::string tally_of(const Fabric& fabric, const std::string& sheet, const std::vector<std::string>& columns = {},
                     const std::vector<std::string>& adapters = {}) {
  try {
    const cabling::Comparison found = compared(fabric, sheet, columns, adapters);
    return fmt::format("{} {} {} {}", found.matched, found.missing, found.mismatched, found.unplanned.size());
  } catch (const InputError& error) {
    return error.what();
  }
}

Findings beside_plan(const Fabric& fabric, const std::string& sheet) {
  const cabling::Comparison plan = compared(fabric, sheet);
  return lint::lint(fabric, {.plan = &plan});
}

generate::Blueprint planned_site() {
  return generate::director_tree({.leaves = 8, .hosts = 4, .directors = 2, .radix = 8, .levels = 4}, 1);
}

/// Each row of cables, by `form` with $1 to $4 for its cells.
std::string reshaped(const std::string& sheet, const std::string& form) {
  return std::regex_replace(sheet.substr(sheet.find('\n') + 1), std::regex("([^,\n]*),([^,]*),([^,]*),([^,]*),.*"),
                            form);
}

TEST(CablingPlan, ThatWasExportedMatchesWhole) {
  std::vector<Fabric> fabrics = {generate::generate(planned_site(), {.aggregation_nodes = true}),
                                 generate::generate(generate::rail_tree({.down = {4, 8}, .up = {4}}, 4))};
  for (const char* file : {"cases/xdr-planes/shared-lid.topo", "interface/files/labelled.topo",
                           "cases/link-in-init/iblinkinfo.txt", "cases/against-other-format/old.topo"})
    fabrics.push_back(fabric_of(read_file(source_path(std::string("tests/") + file))));
  for (const Fabric& fabric : fabrics) {
    const std::string sheet = sheet_of(fabric);
    EXPECT_EQ(tally_of(fabric, sheet), fmt::format("{} 0 0 0", std::ranges::count(sheet, '\n') - 1)) << sheet;
  }
  EXPECT_THAT(sheet_of(fabrics[0]),
              AllOf(HasSubstr("\ndirector0,Blade 1_Port 2/"), HasSubstr("\nnode00000,HCA-1/P1,leaf0,Port 1,4xEDR\n")));
  EXPECT_EQ(std::ranges::count(sheet_of(fabrics[0]), '\n'), 1 + 32 + 32);
  EXPECT_EQ(std::ranges::count(sheet_of(fabrics[2]), '\n'), 1 + 2);
}

TEST(CablingPlan, KeepsDescriptionsAsText) {
  Workshop shop(generate::fat_tree({.down = {2, 4}, .up = {2}}));
  for (const auto& [old, fresh] : {std::pair("leaf0", "=cmd|' /C calc'!A0"),
                                   {"leaf1", "a,\"b\";c"},
                                   {"leaf2", "+1\n@x"},
                                   {"leaf3", "# 4"},
                                   {"spine0", "007"},
                                   {"spine1", "'=x"},
                                   {"node00000 HCA-1", "h -2+3"},
                                   {"node00001 HCA-1", "g 1/2/2024"}})
    shop.builder().nodes[shop.node(old)].node.description = fresh;
  const std::string sheet = sheet_of(shop.build());
  EXPECT_FALSE(std::regex_search(sheet, std::regex("(^|\n|,)\"?[=+@-]"))) << sheet;
  EXPECT_EQ(std::ranges::count(sheet, '\n'), 17);
  EXPECT_EQ(tally_of(shop.build(), sheet), "16 0 0 0");
}

TEST(CablingPlan, NamesSeededSwapsWithAFixThatWorks) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Workshop shop(seed % 2 == 0 ? planned_site() : generate::torus({4, 3}, 2), {.seed = seed});
    const std::string sheet = sheet_of(shop.whole());
    std::vector<Workshop::Cable*> cables;
    for (Workshop::Cable& one : shop.builder().cables) {
      if (!shop.name(one.near).starts_with("director") || !shop.name(one.far).starts_with("director"))
        cables.push_back(&one);
    }
    Random(seed).shuffle(cables);
    const auto at_switch = [&](Workshop::Cable& one) -> DraftPort& {
      return shop.is_switch(one.far) ? one.far : one.near;
    };
    std::swap(at_switch(*cables[0]), at_switch(*cables[1]));
    const Findings findings = beside_plan(shop.build(), sheet);
    const auto swap = std::ranges::find(findings, lint::LintKind::kPlanMismatch, &lint::LintFinding::kind);
    ASSERT_NE(swap, findings.end()) << seed;
    const lint::LintCase& named = swap->cases[0];
    EXPECT_THAT(named.fix, StartsWith("exchange the ends"));
    EXPECT_THAT(printed(findings), Not(testing::ContainsRegex("swapped_cables|unplanned|plan_missing"))) << seed;
    std::swap(shop.plug(named.ends[1]), shop.plug(named.other_ends[1]));
    EXPECT_EQ(printed(beside_plan(shop.build(), sheet)), "") << seed;
  }
}

TEST(CablingPlan, NamesWhatIsMissingMovedOrUnplanned) {
  Workshop shop(generate::fat_tree({.down = {4, 4}, .up = {4}}));
  const std::string sheet = sheet_of(shop.whole());
  shop.remove(shop.cable("leaf1", "spine2"));
  shop.cable("node00002 HCA-1", "leaf0").far = shop.new_port(shop.node("leaf0"));
  shop.add(shop.node("leaf2"), shop.node("leaf3"));
  const Findings findings = beside_plan(shop.build(), sheet);
  EXPECT_THAT(kinds_of(findings), ElementsAre("error plan_mismatch", "warning plan_missing", "warning unplanned",
                                              "warning sideways_cable"));
  EXPECT_EQ(findings[0].cases[0].fix, R"(move the end at "leaf0" port 9 to "leaf0" port 3)");
  EXPECT_EQ(findings[0].cases[0].planned_at, "plan:4");
  EXPECT_EQ(findings[1].cases[0].message, R"(no cable from "leaf1" port 7 to "spine2" port 2)");
}

TEST(CablingPlan, MovesEachCableOfARotationOnce) {
  Workshop shop(generate::fat_tree({.down = {4, 2}, .up = {2}}));
  const std::string sheet = sheet_of(shop.whole());
  std::swap(shop.cable("node00000 HCA-1", "leaf0").far, shop.cable("node00001 HCA-1", "leaf0").far);
  std::swap(shop.cable("node00001 HCA-1", "leaf0").far, shop.cable("node00002 HCA-1", "leaf0").far);
  EXPECT_EQ(tally_of(shop.build(), sheet), "9 0 3 0");
  EXPECT_THAT(printed(beside_plan(shop.build(), sheet)),
              HasSubstr(R"(move the end at "leaf0" port 2 to "leaf0" port 1, where "node00002 HCA-1" port 1 is now)"));
}

TEST(CablingPlan, HasOneFindingForADeadSwitchOrBladeButNotForAHost) {
  const Fabric site = generate::generate(planned_site());
  const Findings leaf = beside_plan(without_nodes(site, "leaf7"), sheet_of(site));
  ASSERT_THAT(kinds_of(leaf), ElementsAre("error missing_switch"));
  EXPECT_THAT(leaf[0].cases[0].hosts,
              ElementsAre("node00028 HCA-1", "node00029 HCA-1", "node00030 HCA-1", "node00031 HCA-1"));
  EXPECT_THAT(printed(beside_plan(without_nodes(site, "director1/L01/U2"), sheet_of(site))),
              StartsWith(R"(error missing_switch: "director1/L01)"));

  const Fabric rails = generate::generate(generate::rail_tree({.down = {4, 8}, .up = {4}}, 4));
  const std::string by_number = std::regex_replace(sheet_of(rails), std::regex("HCA-(.)/P1"), "$1");
  EXPECT_THAT(kinds_of(beside_plan(without_nodes(rails, "node00003"), by_number)), ElementsAre("warning plan_missing"));
  EXPECT_THAT(printed(beside_plan(without_nodes(rails, "spine3"), by_number)),
              StartsWith(R"(error missing_switch: "spine3")"));
}

TEST(CablingPlan, FindsSwitchesWithoutNamesByTheirCables) {
  Workshop shop(generate::fat_tree({.down = {4, 4}, .up = {2}}));
  const std::string sheet = sheet_of(shop.whole());
  for (FabricBuilder::DraftNode& draft : shop.builder().nodes) {
    if (draft.node.kind == NodeKind::kSwitch) draft.node.description = "Quantum Mellanox Technologies";
  }
  EXPECT_EQ(tally_of(shop.build(), sheet), "24 0 0 0");
  EXPECT_THAT(kinds_of(beside_plan(shop.build(), sheet)), ElementsAre("note plan_mismatch", "note duplicate_name"));
}

TEST(CablingPlan, TakesTheLabelsOfFrontPanels) {
  const Fabric fabric = fabric_of(
      "MQM9700 leaf\n P7 -4x-100G-> HCA_1 n1.site mlx5_1/P1\n P8 -4x-100G-> HCA_1 n1.site mlx5_4/P1\n"
      " P1 -4x-100G-> HCA_1 n2 mlx5_3/P1\n");
  for (const char* port : {"7", "7.0", "Port 7", "P7", "4/1", "1/4/1", "IB1/4/1", "sw4p1", "U1/P7"})
    EXPECT_EQ(tally_of(fabric, kPlanHeadings + "N1,2,LEAF," + port), "1 0 0 2") << port;
  for (const char* port : {"mlx5_4", "MLX5_4/P1", "mlx5_4:1", "n1 mlx5_4", "5"})
    EXPECT_EQ(tally_of(fabric, kPlanHeadings + "leaf,4/2,n1," + port), "1 0 0 2") << port;
  EXPECT_EQ(tally_of(fabric, kPlanHeadings + "leaf,1/1,n2.site,1"), "1 0 0 2");
  EXPECT_EQ(tally_of(fabric, kPlanHeadings + "leaf,7,n1,1\nleaf,8,n1,2", {}, {"mlx5_1", "mlx5_4"}), "2 0 0 1");
  EXPECT_EQ(tally_of(fabric, kPlanHeadings + "leaf,2,n2,1\nleaf,1,n2,4"), "1 1 0 2");
  for (const char* date : {"2-Jan", "01/02/2024", "45293"})
    EXPECT_THAT(tally_of(fabric, kPlanHeadings + "n1,2,leaf," + date),
                AllOf(StartsWith("plan:2: "), HasSubstr("looks like a date")));
  EXPECT_THAT(tally_of(fabric, kPlanHeadings + "n1,2,leaf,top left"),
              StartsWith("plan:2: 'top left' is no port of the switch"));
}

TEST(CablingPlan, IsTheSameHoweverTheSheetWasSaved) {
  Workshop shop(planned_site());
  const std::string sheet = sheet_of(shop.whole());
  shop.remove(shop.cable("node00001 HCA-1", "leaf0"));
  std::swap(shop.cable("node00004 HCA-1", "leaf1").far, shop.cable("node00008 HCA-1", "leaf2").far);
  const std::vector<std::string> variants = {
      sheet,
      "Cabling of hall 2,,,\n\"Rev. 3, \"\"final\"\"\",,,\n,,,\n" + sheet + ",,,\nTotal,64,,\n",
      "sep=;\nDst Port;Notes;Src Device;Dst Device;Src Port\n" + reshaped(sheet, "$4;a, b;$1;$3;$2"),
      "from\tfrom port\tto\tto port\n" + reshaped(sheet, "$1\t$2\t$3\t$4"),
      "Device 1 | Port 1 | Device 2 | Port 2\n" + reshaped(sheet, "$1 | $2 | $3 | $4"),
      "Source,,,,Destination,,,\nRack,U,Name,HCA/Port,Rack,U,Name,HCA/Port\n" + reshaped(sheet, "A,1,$1,$2,B,2,$3,$4"),
      "\"Start\nDevice\",\"Start\nPort\",End Device,End Port\n" + reshaped(sheet, R"("$1","$2","$3","$4")"),
      "#" + kPlanHeadings + reshaped(sheet, "$1,$2,$3,$4\n$3, $4, $1, $2"),
      sheet + "EndPort,EndDevice,StartPort,StartDevice\n" + reshaped(sheet, "$4,$3,$2,$1"),
      "Source,Source Port,Destination,Destination Port,Name\n" + reshaped(sheet, "$1,$2,$3,$4,x"),
      "Source,Source Port,Destination Device,Destination Port\n" + reshaped(sheet, "$1,$2,$3,$4"),
      "Note," + kPlanHeadings + reshaped(sheet, "\"two\nlines, a, b, c, d\",$1,$2,$3,$4"),
      std::regex_replace(sheet, std::regex("HCA-1/P1"), "mlx5_0"),
      lower_case(sheet)};
  for (const std::string& variant : variants)
    EXPECT_EQ(tally_of(shop.build(), variant), "61 1 2 0") << variant.substr(0, 200);
  const std::string bare = reshaped(sheet, "x,$1,$2,$3,$4");
  EXPECT_THAT(tally_of(shop.build(), bare), HasSubstr("--plan-columns"));
  EXPECT_EQ(tally_of(shop.build(), bare, {"2", "3", "4", "5"}), "61 1 2 0");
  EXPECT_EQ(tally_of(shop.build(), "Nr,Von,Buchse,Nach,Buchse\n" + bare, {"B", "C", "D", "E"}), "61 1 2 0");
  EXPECT_EQ(tally_of(shop.build(), "Nr,Von,Buchse,Nach,Buchse\n" + bare, {"von", "Buchse", "Nach", "Buchse"}),
            "61 1 2 0");
  for (const char* headings : {"Host,Name,Port,Name,Port\n", "Rack,Name,Name,Port,Port\n"})
    EXPECT_THAT(tally_of(shop.build(), headings + bare),
                AllOf(StartsWith("plan:1: the columns are ambiguous"), HasSubstr("--plan-columns")));
  EXPECT_THAT(tally_of(shop.build(), sheet + "\"a,1,b,2\n"), StartsWith("plan:66: a quote"));
}

TEST(CablingPlan, LosesNoRowInSilence) {
  const Fabric fabric = generate::generate(generate::fat_tree({.down = {2, 2}, .up = {2}}));
  EXPECT_THAT(
      tally_of(fabric, kPlanHeadings + "leaf0,3,spine0,1,\"3m\" DAC\nleaf0,4,spine1,1,\nleaf1,3,spine0,2,\"5m\"\n"),
      StartsWith("plan:2: a quote in this row takes in the rows below"));
  EXPECT_EQ(tally_of(fabric, kPlanHeadings + "leaf0,3,spine0,1\n,4,spine1,1\nleaf1,9,,\n,3,spine0,2\n,4,spine1,2\n"),
            "4 0 0 0");
  const std::string formula = R"(<row><c><f>A1</f><v/></c></row>)";
  const std::string text = R"(<c t="str"><v>$&</v></c>)";
  const auto row = [&](const char* cells) {
    return "<row>" + std::regex_replace(cells, std::regex("[^ ]+"), text) + "</row>";
  };
  for (const std::string& sheet :
       {kPlanHeadings + "leaf0,3,spine0,1\n#REF!,4,spine1,1\n",
        fuzz::workbook_of({row("Name Port Name Port") + row("leaf0 3 spine0 1") + formula})}) {
    cabling::Plan plan;
    Warnings warnings;
    cabling::read_plan(sheet, "plan", {}, plan, warnings);
    EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("a formula without a result")));
  }
  EXPECT_THAT(kinds_of(beside_plan(fabric, sheet_of(fabric) + "stor1,1,spine1,3\nstor1,2,spine1,4\n")),
              testing::Each("warning plan_missing"));
}

TEST(CablingPlan, ComesFromAWorkbookOrADesign) {
  const std::string design = "MQM8700 a\n P1 -> HCA_1 n1 mlx5_0/P1\n P2 -> HCA_1 n2 mlx5_0/P1\n P3 -> MQM8700 b P3\n";
  const Fabric fabric = fabric_of(design);
  EXPECT_EQ(tally_of(fabric, design + " P4 -> MQM8700 b P4\n"), "3 1 0 0");
  const auto row = [](const std::string& cells) {
    return "<row>" + std::regex_replace(cells, std::regex("[^ ]+"), R"(<c t="inlineStr"><is><t>$&</t></is></c>)") +
           "</row>";
  };
  const std::string headings = row("Name Port Name Port");
  const std::string shared =
      R"(<row r="9"><c r="A9" t="s"><v>0</v></c><c><v>3</v></c><c t="str"><f>X</f><v>b</v></c><c><v>3</v></c></row>)";
  const std::string merged = R"(<row><c r="B3"><v>2</v></c><c t="str"><v>n2</v></c><c><v>1</v></c></row>)";
  const std::string book =
      fuzz::workbook_of({row("Legend"), headings + row("a 1 n1 1") + merged, row("Title") + headings + shared},
                        "<si><r><t>A</t></r></si>");
  EXPECT_EQ(tally_of(fabric, book), "3 0 0 0");
  EXPECT_THAT(tally_of(fabric, fuzz::workbook_of({headings + row("a 45293 b 3")})), StartsWith("plan[S1]:2: "));
  EXPECT_THAT(tally_of(fabric, book.substr(0, book.size() / 2)), HasSubstr("damaged or cut short"));
  EXPECT_THAT(tally_of(fabric, fuzz::zip_of({{"content.xml", "<a/>"}})), HasSubstr("no xlsx workbook"));
  EXPECT_THAT(tally_of(fabric, "\xd0\xcf\x11\xe0 and more"), HasSubstr("old .xls"));
  const std::string wide = "<si><t>" + std::string(1 << 20, 'x') + "</t></si>";
  EXPECT_THAT(tally_of(fabric, fuzz::workbook_of({"<row>" +
                                                  std::regex_replace(std::string(300, '.'), std::regex("."),
                                                                     R"(<c r="A1" t="s"><v>0</v></c>)") +
                                                  "</row>"},
                                                 wide)),
              HasSubstr("over 256 MiB"));
}

using RealPlans = CommandTest;

TEST_F(RealPlans, MatchTheirFabric) {
  SKIP_WITHOUT_REAL_FILES();
  const auto totals = [&](const char* plan) {
    const auto found =
        report({"lint", real_path("ibnetdiscover/ufm-director.txt"), "--plan", real_path(std::string("plans/") + plan)},
               1)["plan"];
    return std::vector<int>{found["cables"], found["matched"], found["missing"], found["mismatched"]};
  };
  EXPECT_THAT(totals("ufm-director-switches.ndt"), ElementsAre(3195, 3195, 0, 0));
  EXPECT_THAT(totals("ufm-director-hosts.ndt"), ElementsAre(2223, 2219, 2, 2));
  EXPECT_THAT(totals("spreadsheet-export.csv"), ElementsAre(400, 0, 400, 0));
}

}  // namespace
}  // namespace ibweave::test
