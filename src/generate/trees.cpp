#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "generate/families.h"
#include "support/random.h"
#include "support/text.h"

namespace ibweave::generate {
namespace {

constexpr std::size_t kMaxLevels = 16;

void check_levels(std::size_t levels) {
  if (levels >= 1 && levels <= kMaxLevels) return;
  throw InputError(fmt::format("a tree cannot have {} levels", levels), fmt::format("give 1 to {}", kMaxLevels));
}

void check(const TreeShape& shape) {
  check_levels(shape.down.size());
  const std::size_t gaps = shape.down.size() - 1;
  if (shape.up.size() != gaps || (!shape.parallel.empty() && shape.parallel.size() != gaps)) {
    throw InputError(fmt::format("the list of down links makes {}, but the other lists do not match",
                                 counted(shape.down.size(), "level")),
                     fmt::format("give {} for up links, and as many for parallel cables", counted(gaps, "number")));
  }
  node_count(shape.down);
  node_count(shape.up);
  if (std::ranges::count(shape.parallel, 0) > 0) throw InputError("0 parallel cables join nothing", "give 1 or more");
}

/// The switches of one level fall into pods, each `width` switches above the same leaves.
struct Level {
  std::size_t pods;
  std::size_t width;
  DraftId first;

  [[nodiscard]] DraftId at(std::size_t pod, std::size_t place) const { return first + (pod * width + place); }
};

Level add_level(Blueprint& plan, const TreeShape& shape, std::size_t height) {
  constexpr std::array<std::string_view, 3> kNames = {"leaf", "spine", "core"};
  const auto offset = static_cast<std::ptrdiff_t>(height);
  const Level level{.pods = node_count({shape.down.begin() + offset + 1, shape.down.end()}),
                    .width = node_count({shape.up.begin(), shape.up.begin() + offset}),
                    .first = DraftId(plan.parts().size())};
  const std::string name = height < kNames.size() ? std::string(kNames[height]) : fmt::format("tier{}-", height + 1);
  const std::size_t count = node_count({level.pods, level.width});
  for (std::size_t i = 0; i < count; ++i) plan.add_switch(fmt::format("{}{}", name, i));
  return level;
}

void join_levels(Blueprint& plan, const Level& lower, const Level& upper, std::size_t cables) {
  const std::size_t children = lower.pods / upper.pods;
  const std::size_t parents = upper.width / lower.width;
  for (std::size_t pod = 0; pod < lower.pods; ++pod) {
    for (std::size_t place = 0; place < upper.width; ++place) {
      for (std::size_t i = 0; i < cables; ++i) {
        plan.connect(lower.at(pod, place / parents), upper.at(pod / children, place));
      }
    }
  }
}

}  // namespace

TreeShape full_tree_shape(std::size_t radix, std::size_t levels) {
  check_levels(levels);
  if (radix < 2 || radix % 2 != 0) {
    throw InputError(fmt::format("{} ports cannot be split evenly into up and down", radix), "give an even radix");
  }
  TreeShape shape{.down = std::vector(levels, radix / 2), .up = std::vector(levels - 1, radix / 2)};
  shape.down.back() = radix;
  return shape;
}

Blueprint fat_tree(const TreeShape& shape) {
  check(shape);
  Blueprint plan;
  Level lower = add_level(plan, shape, 0);
  for (std::size_t leaf = 0; leaf < lower.pods; ++leaf) plan.add_hosts(lower.at(leaf, 0), shape.down[0]);
  for (std::size_t height = 1; height < shape.down.size(); ++height) {
    const Level upper = add_level(plan, shape, height);
    join_levels(plan, lower, upper, shape.parallel.empty() ? 1 : shape.parallel[height - 1]);
    lower = upper;
  }
  return plan;
}

Blueprint rail_tree(const TreeShape& shape, std::size_t rails) {
  Blueprint plan = fat_tree(shape);
  const std::vector<DraftId> adapters = plan.all(Role::kHost);
  const std::size_t per_leaf = shape.down[0];
  if (rails == 0 || adapters.size() / per_leaf % rails != 0) {
    throw InputError(
        fmt::format("{} leaves cannot be shared evenly among {}", adapters.size() / per_leaf, counted(rails, "rail")),
        "make the number of leaves a multiple of the number of rails");
  }
  for (std::size_t i = 0; i < adapters.size(); ++i) {
    const std::size_t leaf = i / per_leaf;
    plan.rename(adapters[i], fmt::format("node{:05} HCA-{}", leaf / rails * per_leaf + i % per_leaf, leaf % rails + 1));
  }
  return plan;
}

Blueprint ragged_tree(std::size_t leaves, std::size_t spines, std::size_t hosts, std::uint64_t seed) {
  node_count({leaves, hosts});
  node_count({spines});
  Random random(seed);
  Blueprint plan;
  for (std::size_t i = 0; i < leaves; ++i) plan.add_switch(fmt::format("leaf{}", i));
  for (std::size_t i = 0; i < spines; ++i) plan.add_switch(fmt::format("spine{}", i));
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    plan.add_hosts(DraftId(leaf), hosts - random.below(hosts * 2 / 3 + 1));
    const std::size_t uplinks = leaf < leaves - leaves / 5 ? spines : (spines + 1) / 2;
    for (std::size_t spine = 0; spine < uplinks; ++spine) plan.connect(DraftId(leaf), DraftId(leaves + spine));
  }
  for (std::size_t spine = 0; spine < spines; spine += 3) plan.add_hosts(DraftId(leaves + spine), 2, "store");
  if (leaves > 1) {
    const DraftId leaf(random.below(leaves - 1));
    plan.connect(leaf, leaf + 1);
  }
  return plan;
}

}  // namespace ibweave::generate
