// That no fabric makes the general engine work without bound. Work is counted, never timed.
#include <gmock/gmock.h>

#include "engines/general/general_engine.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/parallel.h"
#include "testing/naive_walker.h"

namespace ibweave::test {
namespace {

/// Most of its switches have no hosts, so they are often stranded.
Fabric part_filled_director() {
  return generate::generate(
      generate::director_tree({.leaves = 8, .hosts = 4, .radix = 8, .levels = 4, .empty_cards = 16}, 1));
}

std::optional<engines::GeneralRouting> route_with(const Fabric& fabric, const engines::GeneralOptions& options,
                                                  Routing& routing) {
  const SwitchGraph graph(fabric);
  const engines::Demand demand(graph, {{}, {}}, {});
  return engines::route_general(graph, nullptr, demand, options, {}, routing);
}

TEST(SecondAttempt, StopsAtItsBudgetWhateverTheThreads) {
  const Fabric fabric = part_filled_director();
  Routing routing{ForwardingTables(fabric)};
  const engines::Quality poor{0.01, 1e9};
  engines::WorkBudget ample;
  ASSERT_TRUE(route_with(fabric, {.to_beat = poor, .stranded_work = ample}, routing));
  EXPECT_EQ(walk_every_pair(fabric, routing).unreachable, 0U);
  ASSERT_GT(ample.spent(), 10'000U);

  std::vector<std::size_t> spent;
  for (const std::size_t threads : {1U, 2U}) {
    engines::WorkBudget scant(ample.spent() / 20);
    run_with_threads(threads,
                     [&] { EXPECT_FALSE(route_with(fabric, {.to_beat = poor, .stranded_work = scant}, routing)); });
    spent.push_back(scant.spent());
  }
  EXPECT_LT(spent[0], ample.spent() / 10);
  EXPECT_EQ(spent[0], spent[1]);
}

}  // namespace
}  // namespace ibweave::test
