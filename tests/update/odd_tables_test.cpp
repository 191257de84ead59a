// Updates whose tables have routers, dropping lanes or unknown entries, and one that fails half way.
#include <gmock/gmock.h>

#include "testing/command_test.h"

namespace ibweave::test {
namespace {

class OddUpdates : public CommandTest {
 protected:
  static std::string diamond(const std::string& name) { return source_path("tests/cases/diamond/" + name); }
};

TEST_F(OddUpdates, ASwitchOnTheWayToARouterIsNotDrained) {
  const nlohmann::json found =
      report({"update", diamond("router.topo"), diamond("router-old.dump"), diamond("router-new.dump")});
  EXPECT_EQ(found["drained"]["switches"].size(), 0U);
}

TEST_F(OddUpdates, NoStageSendsAWorkingRouteToLane15) {
  const nlohmann::json found =
      report({"update", diamond("hosts.topo"), diamond("old-tables"), diamond("lane-15"), "-o", "stages"});
  ASSERT_FALSE(found["folders"].empty());
  for (const std::string stage : found["folders"])
    EXPECT_EQ(report({"check", diamond("hosts.topo"), stage})["verdict"], "safe");
}

TEST_F(OddUpdates, ADumpThatLacksItsTopLidLeavesTheUpdateUnproven) {
  ASSERT_EQ(ibweave({"route", diamond("top-lid-64.topo"), "-o", "new"}).status, 0);
  EXPECT_EQ(
      report({"update", diamond("top-lid-64.topo"), diamond("top-lid-64.fts"), "new"}, 3)["open_questions"].size(), 1U);
}

TEST_F(OddUpdates, AFailedWriteLeavesNoFirstStageBesideThoseOfAnotherUpdate) {
  ASSERT_EQ(ibweave({"gen", "tree", "--radix", "8", "-o", "f"}).status + ibweave({"route", "f", "-o", "old"}).status,
            0);
  ASSERT_EQ(ibweave({"route", "f", "--from", "old", "--avoid", "spine1", "-o", "new"}).status, 0);
  const Arguments update = {"update", "f", "old", "new", "-o", "stages"};
  ASSERT_GT(report(update)["stages"], 1);
  ASSERT_EQ(ibweave(update).status, 0);
  EXPECT_FALSE(dir.has("stages/stage-1.old"));
  std::filesystem::remove_all(dir / "stages/stage-2");
  dir.write("stages/stage-2", "in the way");
  const Outcome outcome = ibweave(update);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("load none of them"));
  EXPECT_FALSE(dir.has("stages/stage-1"));
}

}  // namespace
}  // namespace ibweave::test
