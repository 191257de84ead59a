// Trees as real sites build them get the levels that they were meant to have.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/name_index.h"
#include "generate/families.h"
#include "lint/lint.h"
#include "testing/fabric_text.h"
#include "testing/files.h"
#include "testing/process.h"
#include "testing/shapes.h"

namespace ibweave::test {
namespace {

/// The level that the generator meant, from the name that it gave.
std::size_t level_by_name(std::string_view name, std::size_t levels) {
  if (name.starts_with("leaf")) return 0;
  const char slot = name[name.find('/') + 1];
  if (slot == 'S') return levels - 1;
  return slot == 'L' ? 1 : 2;
}

/// Leaves nothing but the wiring to go by.
Fabric without_hints(const Fabric& fabric) {
  FabricBuilder builder = to_builder(fabric, {});
  for (FabricBuilder::DraftNode& draft : builder.nodes) {
    if (draft.node.kind != NodeKind::kSwitch) continue;
    draft.node.description = "SwitchIB Mellanox Technologies";
    draft.node.system_guid = draft.node.guid;
  }
  Warnings warnings;
  return builder.build(warnings);
}

/// Switches the hosts of every `step`th leaf off.
Fabric with_empty_leaves(const Fabric& fabric, std::size_t step) {
  Equipment off;
  for (const EndpointId id : fabric.hosts()) {
    const std::string& leaf = fabric.node(fabric.endpoint(id).home).description;
    const bool is_chosen = leaf.starts_with("leaf") && leaf[4] != '-' && std::stoul(leaf.substr(4)) % step == 1;
    if (is_chosen) off.nodes.push_back(fabric.endpoint(id).node);
  }
  Warnings warnings;
  return to_builder(fabric, off).build(warnings);
}

void expect_levels_as_named(const Fabric& named, const Fabric& seen, std::size_t count) {
  const SwitchGraph graph(seen);
  const std::optional levels = topology::find_shape(graph).levels;
  ASSERT_TRUE(levels);
  EXPECT_EQ(levels->misfit_cables(), 0U);
  for (const Vertex v : graph.vertices()) {
    const std::string& name = named.node(graph.switch_of(v)).description;
    ASSERT_EQ(levels->of[v], level_by_name(name, count)) << name;
  }
  for (const lint::LintFinding& finding : lint::lint(seen)) {
    EXPECT_THAT(finding.kind, testing::Not(testing::AnyOf(lint::LintKind::kStrayCable, lint::LintKind::kSidewaysCable,
                                                          lint::LintKind::kSwappedCables)))
        << finding.cases.front().message;
  }
}

std::vector<generate::DirectorShape> director_shapes() {
  return {{.leaves = 20, .hosts = 8, .directors = 2, .radix = 16, .empty_cards = 3},
          {.leaves = 12, .hosts = 8, .directors = 1, .radix = 16, .empty_cards = 2, .side_switches = 1},
          {.leaves = 24, .hosts = 8, .directors = 2, .radix = 16, .storage = 20, .side_switches = 1},
          {.leaves = 24, .hosts = 6, .directors = 3, .radix = 12, .storage = 12},
          {.leaves = 36, .hosts = 6, .directors = 2, .radix = 12, .levels = 4, .empty_cards = 12},
          {.leaves = 30, .hosts = 6, .radix = 12, .levels = 4, .empty_cards = 9, .storage = 3, .side_switches = 2}};
}

TEST(Levels, OfDirectorsComeFromTheWiringAlone) {
  for (generate::DirectorShape shape : director_shapes()) {
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
      SCOPED_TRACE(fmt::format("{} leaves, seed {}", shape.leaves, seed));
      shape.is_loose = seed % 2 == 0;
      Fabric fabric = generate::generate(generate::director_tree(shape, seed),
                                         {.seed = seed, .shuffle_ports = true, .failures = {.cable_percent = 1}});
      if (seed % 3 == 0) fabric = with_empty_leaves(fabric, 7);
      expect_levels_as_named(fabric, without_hints(fabric), shape.levels);
      expect_levels_as_named(fabric, fabric, shape.levels);
    }
  }
}

// Each leaf has a cable to each line card, so by the wiring the fabric cards are leaves without hosts.
TEST(Levels, TakeTheChassisWhereTheWiringLeavesItOpen) {
  const Fabric fabric = generate::generate(generate::director_tree({.leaves = 8, .hosts = 8, .radix = 16}, 1));
  expect_levels_as_named(fabric, fabric, 3);
  const Fabric bare = without_hints(fabric);
  EXPECT_EQ(topology::find_levels(SwitchGraph(bare)).value().count, 2U);
}

TEST(Levels, OfDirectorsSurviveAStrayCable) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    generate::Blueprint plan = generate::director_tree(director_shapes()[2], seed);
    plan.connect(plan.find("leaf2"), plan.find("leaf17"));
    EXPECT_EQ(shape_of(plan, {}, seed), "a fat tree of 3 levels with 1 sideways cable and 40 hosts above the leaves");
  }
}

generate::Blueprint clusters_joined_at_spines(std::size_t other_leaves, std::size_t cables_per_spine) {
  constexpr std::size_t kSpines = 4;
  generate::Blueprint plan = generate::fat_tree({.down = {6, 6}, .up = {kSpines}});
  std::vector<DraftId> spines;
  for (std::size_t i = 0; i < kSpines; ++i) {
    spines.push_back(plan.add_switch(fmt::format("other-spine{}", i)));
    for (std::size_t k = 0; k < cables_per_spine; ++k) {
      plan.connect(spines.back(), plan.find(fmt::format("spine{}", (i + k) % kSpines)));
    }
  }
  for (std::size_t i = 0; i < other_leaves; ++i) {
    const DraftId leaf = plan.add_switch(fmt::format("other-leaf{}", i));
    plan.add_hosts(leaf, 6);
    for (const DraftId spine : spines) plan.connect(leaf, spine);
  }
  return plan;
}

TEST(Levels, KeepTwoClustersThatAreJoinedAtTheirSpinesSideBySide) {
  EXPECT_EQ(shape_of(clusters_joined_at_spines(6, 1)), "a fat tree of 2 levels with 4 sideways cables");
  EXPECT_EQ(shape_of(clusters_joined_at_spines(6, 4)), "a fat tree of 2 levels with 16 sideways cables");
  EXPECT_EQ(shape_of(clusters_joined_at_spines(2, 2)), "a fat tree of 2 levels with 8 sideways cables");
}

TEST(Levels, LeaveCoresWithStorageOnTop) {
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(8, 3));
  for (std::size_t core = 0; core < 16; core += 3) plan.add_hosts(plan.find(fmt::format("core{}", core)), 4, "store");
  EXPECT_EQ(shape_of(plan), "a fat tree of 3 levels with 24 hosts above the leaves");
}

TEST(Levels, MakeNoRootOfASwitchThatHangsOffALeaf) {
  generate::Blueprint plan = generate::fat_tree({.down = {6, 8}, .up = {4}});
  const DraftId side = plan.add_switch("side");
  plan.add_hosts(side, 2);
  for (int i = 0; i < 2; ++i) plan.connect(side, plan.find("leaf3"));
  const Fabric fabric = generate::generate(plan);
  const Outcome roots = run_ibweave({"export", "roots", "-"}, {.input = topology_text(fabric)});
  EXPECT_EQ(std::ranges::count(roots.out, '\n'), 4) << roots;
  for (const lint::LintFinding& finding : lint::lint(fabric)) {
    EXPECT_EQ(finding.kind, lint::LintKind::kSinglePointOfFailure) << finding.cases.front().message;
  }
}

TEST(Levels, AreFoundWhereHalfTheHostsAreInBladeEnclosures) {
  generate::Blueprint plan = generate::fat_tree({.down = {4, 8}, .up = {4}});
  for (std::size_t leaf = 0; leaf < 4; ++leaf) {
    const DraftId blades = plan.add_switch(fmt::format("blades{}", leaf));
    plan.add_hosts(blades, 8);
    for (int i = 0; i < 2; ++i) plan.connect(blades, plan.find(fmt::format("leaf{}", leaf)));
  }
  EXPECT_EQ(shape_of(plan), "a fat tree of 2 levels with 32 hosts above the leaves");
}

TEST(Levels, OfASmallDirectorComeFromItsChassis) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Fabric fabric =
        generate::generate(generate::director_tree({.leaves = 4, .hosts = 4, .radix = 8, .storage = 4}, seed));
    expect_levels_as_named(fabric, fabric, 3);
  }
}

TEST(Levels, AreNotFoundInAMeshWithHostsAtItsCorners) {
  generate::Blueprint plan = generate::mesh({6, 6}, 0);
  for (const char* corner : {"sw0.0", "sw0.5", "sw5.0", "sw5.5"}) plan.add_hosts(plan.find(corner), 4);
  EXPECT_THAT(shape_of(plan), testing::HasSubstr("6x6"));
}

nlohmann::json first_island(const std::string& file, const std::string& input = "") {
  return nlohmann::json::parse(run_ibweave({"info", file, "--json"}, {.input = input}).out).at("islands").at(0);
}

std::vector<std::size_t> switches_by_level(const nlohmann::json& island) {
  std::vector<std::size_t> counts;
  for (const nlohmann::json& level : island.at("levels")) counts.push_back(level.at("switches"));
  return counts;
}

TEST(Levels, KeepASpareTopLevelOnTop) {
  const std::string file = source_path("tests/cases/spare-top-level/fabric.topo");
  EXPECT_THAT(switches_by_level(first_island(file)), testing::ElementsAre(4, 4, 2, 2));
  EXPECT_EQ(first_island(file).at("sideways_cables"), 0);
  EXPECT_EQ(run_ibweave({"export", "roots", file}).out, "0x0000aa0000001300\n0x0000aa0000001400\n");
}

TEST(Info, CountsPodsPlanesRailsAndMissingCables) {
  const nlohmann::json island = first_island("-", gen_text("rail --radix 8 --levels 3 --rails 4 --fail-cables 3"));
  EXPECT_EQ(island.at("pods"), 8);
  EXPECT_EQ(island.at("core_planes"), 4);
  EXPECT_EQ(island.at("rails"), 4);
  EXPECT_EQ(island.at("missing_cables"), 3);
}

TEST(LintOfDirectors, NamesEveryLeafThatLacksAnUplink) {
  for (const bool loose : {false, true}) {
    const generate::Blueprint plan =
        generate::director_tree({.leaves = 28, .hosts = 8, .directors = 2, .radix = 16, .is_loose = loose}, 1);
    const Fabric whole = generate::generate(plan);
    const NameIndex names(whole);
    Equipment cut;
    for (const char* leaf : {"leaf3", "leaf12"}) cut.cables.push_back(whole.ports(names.node(leaf))[12]);
    Warnings warnings;
    std::string messages;
    for (const lint::LintFinding& finding : lint::lint(to_builder(whole, cut).build(warnings))) {
      for (const lint::LintCase& one : finding.cases)
        messages += finding.kind == lint::LintKind::kMissingCable ? one.message : "";
    }
    const std::string how = loose ? "\" has fewer cables" : "\" port 12 to";
    EXPECT_THAT(messages, testing::AllOf(testing::HasSubstr("leaf3" + how), testing::HasSubstr("leaf12" + how)));
  }
}

TEST(Levels, OfRealFabricsAreThoseOfTheirDesign) {
  SKIP_WITHOUT_REAL_FILES();
  for (const auto& [file, switches] : std::vector<std::pair<std::string, std::vector<std::size_t>>>{
           {"ibnetdiscover/ufm-director.txt", {160, 160, 80}},
           {"ibnetdiscover/selene-compute.txt", {204, 322, 140}},
           {"lst/rhino512-no-sp2-3.lst", {96, 84, 18}}}) {
    const nlohmann::json island = first_island(real_path(file));
    EXPECT_EQ(switches_by_level(island), switches) << file;
    EXPECT_EQ(island.at("sideways_cables"), 0) << file;
  }
}

}  // namespace
}  // namespace ibweave::test
