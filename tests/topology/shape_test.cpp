#include <gmock/gmock.h>

#include "generate/families.h"
#include "lint/lint.h"
#include "testing/shapes.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

TEST(Shape, IsFoundWhateverThePortsAndDespiteDamage) {
  const std::vector<std::pair<generate::Blueprint, std::string>> cases{
      {generate::fat_tree(generate::full_tree_shape(8, 3)), "a fat tree of 3 levels"},
      {generate::mesh({9, 7}, 1), "a mesh of 9x7 switches"},
      {generate::mesh({3, 5, 4}, 2), "a mesh of 5x4x3 switches"},
      {generate::torus({5, 7, 6}, 1), "a torus of 7x6x5 switches"},
      {generate::torus({4, 8, 3}, 1), "a torus of 8x4x3 switches"},
      {generate::torus({10, 9}, 3), "a torus of 10x9 switches"},
      {generate::hypercube(6, 1), "a hypercube of 6 dimensions"},
      {generate::hyperx({5, 7}, 2), "a HyperX of 7x5 switches"},
      {generate::dragonfly({.switches = 8, .hosts = 2, .global_links = 1}), "a dragonfly of 9 groups"}};
  for (const auto& [plan, expected] : cases) {
    EXPECT_EQ(shape_of(plan), expected);
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
      EXPECT_EQ(shape_of(plan, {.cables = 3}, seed), expected) << "seed " << seed;
      EXPECT_EQ(shape_of(plan, {.switches = 1}, seed), expected) << "seed " << seed;
    }
  }
  EXPECT_EQ(shape_of(generate::torus({7}, 1)), "a ring of 7 switches");
  EXPECT_EQ(shape_of(generate::torus({7}, 1), {.cables = 1}), "a line of 7 switches");
  EXPECT_EQ(shape_of(generate::hyperx({6}, 1)), "a clique of 6 switches");
  EXPECT_THAT(shape_of(generate::slim_fly(5, 1)), HasSubstr("no tree or grid"));
  EXPECT_THAT(shape_of(generate::random_graph(40, 4, 1, 1)), HasSubstr("no tree or grid"));
}

TEST(Shape, HasAKindWhoseWordIsThatOfTheJson) {
  const std::vector<std::pair<generate::Blueprint, std::string>> cases{
      {generate::mesh({1}, 1), "switch"},
      {generate::fat_tree(generate::full_tree_shape(4, 2)), "tree"},
      {generate::mesh({7}, 1), "line"},
      {generate::torus({7}, 1), "ring"},
      {generate::mesh({5, 4}, 1), "mesh"},
      {generate::torus({5, 6}, 1), "torus"},
      {generate::hypercube(4, 1), "hypercube"},
      {generate::hyperx({6}, 1), "clique"},
      {generate::hyperx({5, 4}, 1), "hyperx"},
      {generate::dragonfly({.switches = 8, .hosts = 2, .global_links = 1}), "dragonfly"},
      {generate::slim_fly(5, 1), "other"}};
  for (const auto& [plan, word] : cases) {
    const Fabric fabric = generate::generate(plan);
    const SwitchGraph graph(fabric);
    EXPECT_EQ(to_string(topology::shape_kind(graph, topology::find_shape(graph))), word);
  }
}

TEST(Shape, OfADamagedGridKeepsItsTrueSize) {
  const generate::Failures failures{.cables = 5, .switches = 2};
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_EQ(shape_of(generate::torus({6, 6}, 1), failures, seed), "a torus of 6x6 switches");
    EXPECT_EQ(shape_of(generate::torus({6, 5, 5}, 1), {.cables = 40, .switches = 6}, seed),
              "a torus of 6x5x5 switches");
    EXPECT_THAT(shape_of(generate::mesh({6, 6}, 1), failures, seed),
                testing::AnyOf("a mesh of 6x6 switches", HasSubstr("no tree or grid")));
    for (const lint::LintFinding& finding :
         lint::lint(generate::generate(generate::torus({6, 6}, 1), {.seed = seed, .failures = failures}))) {
      EXPECT_NE(finding.kind, lint::LintKind::kStrayCable);
      EXPECT_NE(finding.kind, lint::LintKind::kSwappedCables);
    }
  }
}

TEST(Shape, OfAGridIsNotChangedByASwitchThatHangsOnIt) {
  generate::Blueprint plan = generate::mesh({5, 4}, 1);
  const DraftId extra = plan.add_switch("extra");
  plan.add_host(extra);
  plan.connect(extra, plan.find("sw0.1"));
  EXPECT_EQ(shape_of(plan), "a mesh of 5x4 switches");
}

}  // namespace
}  // namespace ibweave::test
