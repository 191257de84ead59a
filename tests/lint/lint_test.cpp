#include "lint/lint.h"

#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "testing/fabric_text.h"
#include "topology/levels.h"
#include "workshop.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::uint64_t kSeeds = 12;

generate::Blueprint small_tree() { return generate::fat_tree({.down = {6, 8}, .up = {4}}); }

/// Calls `test` with trees of many shapes and seeds. With odd seeds the ports are shuffled and the names say nothing.
void for_each_tree(const std::function<void(Workshop&, bool tidy)>& test) {
  const std::vector<generate::TreeShape> shapes = {generate::full_tree_shape(6, 2),
                                                   generate::full_tree_shape(16, 2),
                                                   generate::full_tree_shape(6, 3),
                                                   generate::full_tree_shape(8, 3),
                                                   {{8, 6}, {2}},
                                                   {{4, 4}, {4}},
                                                   {{1, 8}, {4}},
                                                   {{12, 12}, {4}},
                                                   {{8, 6}, {4}, {2}},
                                                   {{8, 5}, {2}, {4}},
                                                   {{6, 4, 4}, {3, 3}},
                                                   {{6, 3, 3}, {3, 3}, {2, 2}}};
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      SCOPED_TRACE(fmt::format("shape {}, seed {}", shape, seed));
      const bool tidy = seed % 2 == 0;
      Workshop shop(generate::fat_tree(shapes[shape]),
                    {.seed = seed, .shuffle_ports = !tidy, .aggregation_nodes = seed % 3 == 0});
      for (FabricBuilder::DraftNode& draft : shop.builder().nodes) {
        if (!tidy && !draft.is_aggregation_node) draft.node.description = to_string(draft.node.guid);
      }
      test(shop, tidy);
    }
  }
}

void expect_only(const Findings& findings, const std::vector<Ends>& choices, bool with_ports) {
  ASSERT_THAT(findings, Not(IsEmpty()));
  EXPECT_NE(findings[0].severity, lint::Severity::kNote);
  EXPECT_THAT(choices, testing::Contains(ends_of(findings[0].cases[0].ends, with_ports))) << printed(findings);
  // A leaf with two uplinks that loses one has become a single point of failure too.
  for (std::size_t i = 1; i < findings.size(); ++i) {
    EXPECT_EQ(findings[i].kind, lint::LintKind::kSinglePointOfFailure) << printed(findings);
  }
}

TEST(LintOfTrees, NamesAMissingCableAndItsPorts) {
  for_each_tree([](Workshop& shop, bool tidy) {
    const Workshop::Cable gone = shop.remove(shop.any_cable());
    expect_only(shop.findings(), {shop.ends(gone, tidy)}, tidy);
  });
}

TEST(LintOfTrees, NamesAStrayCableBetweenAnyTwoSwitches) {
  for_each_tree([](Workshop& shop, bool tidy) {
    const DraftId near = shop.any_cable().near.node;
    const Workshop::Cable stray = shop.add(near, shop.any_cable().far.node);
    expect_only(shop.findings(), {shop.ends(stray, tidy)}, tidy);
  });
}

TEST(LintOfTrees, NamesACableWithOneEndInTheWrongSwitch) {
  for_each_tree([](Workshop& shop, bool tidy) {
    const DraftId wrong = shop.any_cable().near.node;
    Workshop::Cable& moved = shop.any_cable();
    if (wrong == moved.far.node) return;
    moved.far = shop.new_port(wrong);
    expect_only(shop.findings(), {shop.ends(moved, tidy)}, tidy);
  });
}

TEST(LintOfTrees, NamesADegradedCable) {
  for_each_tree([](Workshop& shop, bool tidy) {
    Workshop::Cable& cable = shop.any_cable();
    cable.link = tidy ? Link{.width = 2, .speed = Speed::kEdr} : Link{.width = 4, .speed = Speed::kFdr};
    const Findings findings = shop.findings();
    expect_only(findings, {shop.ends(cable, true)}, true);
    EXPECT_THAT(kinds_of(findings), ElementsAre(tidy ? "warning narrow_link" : "warning slow_link"));
  });
}

TEST(LintOfTrees, NamesSwappedCablesWithAFixThatWorks) {
  for_each_tree([](Workshop& shop, bool tidy) {
    Workshop::Cable& one = shop.any_cable();
    Workshop::Cable& other = shop.any_cable();
    if (std::set{one.near.node, one.far.node, other.near.node, other.far.node}.size() < 4) return;
    std::swap(one.far, other.far);
    const Findings findings = shop.findings();
    expect_only(findings, {shop.ends(one, tidy), shop.ends(other, tidy)}, tidy);
    ASSERT_EQ(findings.at(0).kind, lint::LintKind::kSwappedCables) << printed(findings);
    std::swap(shop.plug(findings[0].cases[0].ends[1]), shop.plug(findings[0].cases[0].other_ends[1]));
    EXPECT_EQ(printed(shop.findings()), "");
  });
}

TEST(LintOfTrees, TakesSeveralMishapsInASmallTreeForNoLooseCabling) {
  Workshop shop(generate::fat_tree(generate::full_tree_shape(8, 2)));
  std::swap(shop.cable("leaf0", "spine0").far, shop.cable("leaf1", "spine1").far);
  std::swap(shop.cable("leaf2", "spine2").far, shop.cable("leaf3", "spine3").far);
  EXPECT_THAT(kinds_of(shop.findings()), ElementsAre("error swapped_cables", "error swapped_cables"));
}

TEST(LintOfTrees, NamesAMissingCoreCableOfTwoPods) {
  Workshop shop(generate::fat_tree({.down = {4, 4, 2}, .up = {4, 4}}));
  const Workshop::Cable gone = shop.remove(shop.cable("spine0", "core0"));
  expect_only(shop.findings(), {shop.ends(gone, true)}, true);
}

TEST(LintOfTrees, TakesNamesWhereTwoUplinksLeaveATie) {
  for (const auto& [lower, upper, other_lower, other_upper] :
       {std::array{"leaf0", "spine0", "leaf5", "spine4"}, std::array{"spine0", "core0", "spine3", "core2"}}) {
    Workshop shop(generate::fat_tree(generate::full_tree_shape(4, 3)));
    Workshop::Cable& one = shop.cable(lower, upper);
    Workshop::Cable& other = shop.cable(other_lower, other_upper);
    std::swap(one.far, other.far);
    expect_only(shop.findings(), {shop.ends(one, true), shop.ends(other, true)}, true);
  }
}

TEST(LintOfTrees, PutsANewFaultAboveTheOdditiesOfARaggedTree) {
  for (std::uint64_t seed = 0; seed < 4 * kSeeds; ++seed) {
    Workshop shop(generate::ragged_tree(15, 8, 12, seed), {.seed = seed});
    const lint::LintFinding stray = shop.findings().at(0);
    ASSERT_EQ(stray.kind, lint::LintKind::kSidewaysCable) << seed;
    Workshop::Cable& cable = shop.any_cable();
    // At the stray cable's leaves, that cable may well be the missing uplink.
    const auto touches = [&](const lint::LintEnd& end) {
      return end.name == shop.name(cable.near) || end.name == shop.name(cable.far);
    };
    if (std::ranges::any_of(stray.cases[0].ends, touches)) continue;
    const Ends gone = shop.ends(shop.remove(cable), false);
    const Findings findings = shop.findings();
    EXPECT_EQ(ends_of(findings.at(0).cases[0].ends, false), gone) << seed << "\n" << printed(findings);
  }
  const Fabric tiny = generate::generate(generate::ragged_tree(4, 4, 24, 1));
  EXPECT_TRUE(topology::find_levels(SwitchGraph(tiny)));
}

TEST(LintOfTrees, CountsEveryCableOfABadlyDamagedTreeInOneFinding) {
  const Findings findings = lint::lint(
      generate::generate(generate::fat_tree(generate::full_tree_shape(16, 3)), {.failures = {.cables = 60}}));
  ASSERT_THAT(kinds_of(findings), ElementsAre("warning missing_cable")) << printed(findings);
  EXPECT_EQ(findings[0].cases.size(), 60);
}

TEST(Lint, FindsNothingWrongWithHealthyFabrics) {
  const std::vector<generate::Blueprint> plans = {generate::fat_tree({{4}}),
                                                  generate::fat_tree(generate::full_tree_shape(4, 2)),
                                                  generate::fat_tree(generate::full_tree_shape(4, 3)),
                                                  generate::fat_tree(generate::full_tree_shape(4, 4)),
                                                  generate::fat_tree({{12, 6, 3}, {2, 2}, {3, 2}}),
                                                  generate::fat_tree({{3, 4, 1}, {4, 2}}),
                                                  generate::random_graph(6, 4, 1, 1),
                                                  generate::rail_tree(generate::full_tree_shape(8, 3), 4),
                                                  generate::mesh({5, 4}, 2),
                                                  generate::mesh({3, 3, 2}, 1),
                                                  generate::torus({7}, 1),
                                                  generate::torus({5, 4, 3}, 2),
                                                  generate::torus({6, 2}, 1),
                                                  generate::hypercube(4, 1),
                                                  generate::hyperx({5, 4, 2}, 2),
                                                  generate::dragonfly({4, 2, 2}),
                                                  generate::dragonfly_plus({5, 4, 4, 4}),
                                                  generate::dragonfly({8, 2, 2, 6}),
                                                  generate::dragonfly_plus({9, 2, 2, 2}),
                                                  generate::slim_fly(5, 2),
                                                  generate::slim_fly(7, 1),
                                                  generate::random_graph(40, 4, 2, 1),
                                                  generate::random_graph(16, 6, 1, 2)};
  for (std::size_t i = 0; i < plans.size(); ++i) {
    EXPECT_EQ(printed(lint::lint(generate::generate(plans[i]))), "") << i;
    const generate::GenerateOptions options{.shuffle_ports = true, .without_lids = true, .aggregation_nodes = true};
    EXPECT_EQ(printed(lint::lint(generate::generate(plans[i], options))), "") << i;
  }
  for (const generate::Blueprint& plain :
       {generate::fat_tree({{4, 4}, {1}}), generate::mesh({5}, 1), generate::dragonfly({4, 2, 4, 6})}) {
    EXPECT_THAT(kinds_of(lint::lint(generate::generate(plain))), testing::Each(testing::StartsWith("note")));
  }
}

TEST(Lint, NamesAMissingCableOfOtherNetworks) {
  const std::vector<generate::Blueprint> plans = {
      generate::mesh({6, 5}, 2),          generate::torus({6, 5}, 1),
      generate::torus({5, 4, 3}, 1),      generate::hyperx({5, 4}, 2),
      generate::hypercube(4, 1),          generate::dragonfly({4, 2, 2}),
      generate::slim_fly(5, 1),           generate::dragonfly_plus({5, 4, 4, 4}),
      generate::random_graph(40, 4, 2, 1)};
  for (std::size_t i = 0; i < plans.size(); ++i) {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      SCOPED_TRACE(fmt::format("plan {}, seed {}", i, seed));
      Workshop shop(plans[i], {.seed = seed, .shuffle_ports = seed % 2 == 1});
      const Workshop::Cable gone = shop.remove(shop.any_cable());
      expect_only(shop.findings(), {shop.ends(gone, false)}, false);
    }
  }
}

TEST(Lint, NamesAStrayCableOfOtherNetworks) {
  for (const generate::Blueprint& plan :
       {generate::torus({6, 5}, 1), generate::hyperx({5, 4}, 2), generate::dragonfly({4, 2, 2})}) {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      SCOPED_TRACE(fmt::format("{} parts, seed {}", plan.parts().size(), seed));
      Workshop shop(plan, {.seed = seed});
      const DraftId near = shop.any_cable().near.node;
      const Workshop::Cable stray = shop.add(near, shop.any_cable().far.node);
      expect_only(shop.findings(), {shop.ends(stray, false)}, false);
    }
  }
}

TEST(Lint, TellsOnceOfADeadSpineThatLeavesNoGap) {
  const Findings findings =
      lint::lint(without_nodes(generate::generate(generate::fat_tree(generate::full_tree_shape(8, 3))), "spine31"));
  EXPECT_THAT(kinds_of(findings), ElementsAre("warning uneven_oversubscription"));
  EXPECT_THAT(printed(findings), HasSubstr("all 4 switches of its pod"));
}

TEST(Lint, FindsHostsInTheWrongPlace) {
  Workshop spine(small_tree());
  spine.cable("node00003 HCA-1", "leaf0").far = spine.new_port(spine.node("spine1"));
  EXPECT_THAT(kinds_of(spine.findings()), ElementsAre("warning host_on_spine"));

  Workshop swap(small_tree());
  std::swap(swap.cable("node00003 HCA-1", "leaf0").far, swap.cable("leaf2", "spine1").far);
  EXPECT_THAT(kinds_of(swap.findings()), ElementsAre("error swapped_cables"));

  generate::Blueprint crowded = small_tree();
  crowded.add_hosts(crowded.find("leaf2"), 6);
  EXPECT_THAT(printed(lint::lint(generate::generate(crowded))),
              HasSubstr(R"(warning uneven_oversubscription: "leaf2" has 12 cables)"));

  generate::Blueprint doubled = small_tree();
  doubled.connect(doubled.find("leaf0"), doubled.find("node00002"));
  EXPECT_THAT(kinds_of(lint::lint(generate::generate(doubled))), ElementsAre("warning ports_on_one_switch"));
}

TEST(Lint, KnowsRails) {
  const generate::Blueprint plan = generate::rail_tree({.down = {4, 8}, .up = {4}}, 4);
  Workshop swap(plan);
  std::swap(swap.cable("node00001 HCA-1", "leaf0").far, swap.cable("node00001 HCA-2", "leaf1").far);
  EXPECT_THAT(kinds_of(swap.findings()), ElementsAre("warning wrong_rail"));
  EXPECT_THAT(printed(swap.findings()), HasSubstr("exchange the ends"));

  Workshop moved(plan);
  moved.cable("node00005 HCA-3", "leaf6").far = moved.new_port(moved.node("leaf7"));
  EXPECT_THAT(printed(moved.findings()), HasSubstr(R"(move the end at "leaf7" port 9 to "leaf6")"));

  const Fabric whole = generate::generate(plan);
  Warnings warnings;
  const Fabric short_of_one = to_builder(whole, {.nodes = {NameIndex(whole).node("node00002 HCA-4")}}).build(warnings);
  EXPECT_THAT(kinds_of(lint::lint(short_of_one)), ElementsAre("warning missing_adapter"));
}

TEST(Lint, FindsWhatIsCutOffOrAlmost) {
  Workshop shop(small_tree());
  for (const char* spine : {"spine0", "spine1", "spine2"}) shop.remove(shop.cable("leaf5", spine));
  EXPECT_THAT(printed(shop.findings()),
              AllOf(HasSubstr(R"(warning single_point_of_failure: the cable from "leaf5")"), HasSubstr("to 6 hosts")));
  shop.add(shop.node("leaf5"), shop.node("spine3"));
  EXPECT_THAT(printed(shop.findings()), HasSubstr(R"(single_point_of_failure: the switch "spine3")"));
  for (int i = 0; i < 2; ++i) shop.remove(shop.cable("leaf5", "spine3"));
  EXPECT_THAT(kinds_of(shop.findings()), ElementsAre("error island"));
}

TEST(Lint, FindsLidZeroNamesakesAndSlowHosts) {
  Workshop shop(small_tree());
  shop.cable("node00009 HCA-1", "leaf1").link.speed = Speed::kSdr;
  shop.builder().nodes[shop.node("node00001 HCA-1")].node.description = "node00002 HCA-1";
  shop.builder().addresses.back().address.lid = 0;
  EXPECT_THAT(kinds_of(shop.findings()), ElementsAre("error no_lid", "warning slow_link", "warning duplicate_name"));
}

TEST(Lint, DoesNotBlameAnOlderLeaf) {
  Workshop shop(generate::fat_tree(generate::full_tree_shape(16, 2)));
  for (Workshop::Cable& cable : shop.builder().cables) {
    if (shop.name(cable.near) == "leaf3" || shop.name(cable.far) == "leaf3") cable.link.speed = Speed::kFdr;
  }
  EXPECT_THAT(kinds_of(shop.findings()), ElementsAre("note slow_link"));
}

TEST(Lint, ListsChangesSinceAnOldFabric) {
  Workshop shop(small_tree());
  EXPECT_EQ(printed(lint::lint(shop.build(), {&shop.whole()})), "");
  const Ends gone = shop.ends(shop.remove(shop.cable("leaf1", "spine1")), true);
  shop.cable("leaf2", "spine2").link.width = 1;
  shop.cable("node00000 HCA-1", "leaf0").far = shop.new_port(shop.node("leaf7"));
  shop.add(shop.node("leaf4"), shop.node("leaf5"));
  shop.builder().nodes[shop.node("node00020 HCA-1")].node.guid = Guid{0x1234};
  const Findings findings = lint::lint(shop.build(), {&shop.whole()});
  ASSERT_THAT(kinds_of(findings), ElementsAre("warning lost", "warning moved", "warning slowed",
                                              "warning sideways_cable", "note added", "note replaced"));
  EXPECT_EQ(ends_of(findings[0].cases[0].ends, true), gone);
}

TEST(LintCommand, ReportsInTextAndJsonAndExitsWithOneForErrors) {
  Workshop shop(small_tree());
  const TempDir dir;
  const std::string old = dir.write("old.topo", topology_text(shop.whole()));
  EXPECT_THAT(run_ibweave({"lint", old}).out, HasSubstr("no findings"));
  std::swap(shop.cable("leaf0", "spine0").far, shop.cable("leaf1", "spine1").far);
  shop.builder().nodes[shop.node("leaf0")].node.description = "leaf\x1b[2J";
  const RunOptions input{.input = topology_text(shop.build())};
  const Outcome text = run_ibweave({"lint", "-", "--against", old}, input);
  EXPECT_EQ(text.status, 1) << text;
  EXPECT_THAT(text.out, AllOf(HasSubstr("Fix: exchange the ends"), HasSubstr("moved"), Not(HasSubstr("\x1b"))));
  const auto top = nlohmann::json::parse(run_ibweave({"lint", "-", "--json"}, input).out).at("findings").at(0);
  EXPECT_EQ(top.at("kind"), "swapped_cables");
  EXPECT_EQ(top.at("severity"), "error");
  EXPECT_EQ(top.at("ends").at(0).at("port"), top.at("ends").at(0).at("name") == "leaf1" ? 8 : 7);
  EXPECT_EQ(run_ibweave({"lint", "-"}, {.input = gen_text("tree --radix 8 --fail-cables 1")}).status, 0);
  EXPECT_EQ(run_ibweave({"lint", old, "--against", dir / "absent"}).status, 2);
}

TEST(LintCommand, FitsARealSupercomputerOnAPage) {
  SKIP_WITHOUT_REAL_FILES();
  const Outcome outcome = run_ibweave({"lint", real_path("ibnetdiscover/selene-compute.txt")});
  EXPECT_THAT(outcome.out, HasSubstr("missing cable"));
  EXPECT_LE(std::ranges::count(outcome.out, '\n'), 60);
}

}  // namespace
}  // namespace ibweave::test
