// `ibweave update`, and what `route --from` says about the way to its tables.
#include <filesystem>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/chassis.h"
#include "support/text.h"
#include "testing/fabric_text.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class UpdateCommand : public testing::Test {
 protected:
  /// The command's words, without the program's name.
  Outcome ibweave(std::string_view words, int status = 0) {
    Arguments arguments;
    for (const std::string_view word : split(words, " ")) arguments.emplace_back(word);
    Outcome outcome = run_ibweave(arguments, {.directory = dir.path()});
    EXPECT_EQ(outcome.status, status) << words << '\n' << outcome;
    return outcome;
  }
  nlohmann::json json(const std::string& words, int status = 0) {
    return nlohmann::json::parse(ibweave(words + " --json", status).out);
  }
  void start_with(const std::string& shape) {
    ibweave("gen " + shape + " -o f");
    ibweave("route f -o old");
  }

  TempDir dir;
};

TEST_F(UpdateCommand, DrainsASwitchInStagesThatOpensmLoads) {
  start_with("tree --radix 4 --levels 3");
  EXPECT_THAT(ibweave("route f --from old --avoid core1 -o new").out, HasSubstr("ibweave update"));
  EXPECT_THAT(ibweave("update f old new -o up").out, HasSubstr("\"core1\": no host route is left; safe to power off"));
  const nlohmann::json report = json("update f old new -o up");
  EXPECT_EQ(report["hitless"], true);
  EXPECT_EQ(report["dropped_entries"], 0);
  ASSERT_EQ(report["opensm_commands"].size(), report["stages"]);

  const Fabric fabric = fabric_of(dir.read("f"));
  const Simulator simulator(dir.read("f"));
  std::string earlier = "old";
  for (std::size_t i = 0; i < report["stages"]; ++i) {
    const std::string stage = "up/stage-" + std::to_string(i + 1);
    EXPECT_EQ(json(fmt::format("diff f {} {}", earlier, stage))["transition"]["safe"], true);
    const std::string command = report["opensm_commands"][i];
    EXPECT_EQ(command.ends_with(" -o"), i + 1 < report["stages"]);
    const std::vector<std::string_view> words = split(command, " ");
    simulator.sweep({words.begin() + 1, words.begin() + 5});
    EXPECT_EQ(table_differences(fabric, parse_table_dump(fabric, dir.read(stage + "/opensm-lfts.dump")),
                                parse_table_dump(fabric, simulator.run({"dump_fts", "-n"}).out)),
              "");
    earlier = stage;
  }
  EXPECT_EQ(dir.read(earlier + "/opensm-lfts.dump"), dir.read("new/opensm-lfts.dump"));

  EXPECT_THAT(ibweave("update f " + earlier + " old -o up", 2).err, HasSubstr("give -o a new folder"));
  EXPECT_THAT(ibweave("update f new new -o up").err, HasSubstr("is of another update"));
  EXPECT_FALSE(std::filesystem::exists(dir / "up/stage-2"));
}

TEST_F(UpdateCommand, NamesADrainedCableOrChassis) {
  start_with("director --leaves 8 --radix 8 --hosts 4 --directors 2");
  const std::string chassis = find_chassis(fabric_of(dir.read("f"))).at(0).name;
  EXPECT_THAT(ibweave("route f --from old -o new --avoid " + chassis).out, HasSubstr("safe to power off"));
  EXPECT_EQ(json("update f old new --allow-drops")["drained"]["chassis"], nlohmann::json{chassis});

  start_with("tree --radix 8");
  ibweave("route f --from old -o new --avoid spine1:2");
  const nlohmann::json drained = json("update f old new")["drained"];
  EXPECT_EQ(drained["cables"].size(), 1U);
  EXPECT_TRUE(drained["switches"].empty());
}

TEST_F(UpdateCommand, MulticastKeepsOffWhatIsDrained) {
  start_with("tree --radix 8");
  dir.write("groups", "a all\nb all\nc all\nd all\ne all\n");
  for (const std::string spine : {"spine0", "spine1", "spine2", "spine3"})
    EXPECT_EQ(json("route f --from old --mcast groups --avoid " + spine)["drained"]["switches"][0]["name"], spine);
}

TEST_F(UpdateCommand, TakesASwitchThatTheOldTablesLackAsEmpty) {
  start_with("tree --radix 8 --fail-switches 1");
  ibweave("gen tree --radix 8 -o whole");
  ibweave("route whole --from old -o new");
  const nlohmann::json report = json("update whole old new");
  EXPECT_EQ(report["hitless"], true);
  EXPECT_THAT(report["assumptions"].dump(), HasSubstr("has an empty table"));
}

TEST_F(UpdateCommand, WritesNothingThatDropsPacketsUnlessAllowed) {
  start_with("torus 8");
  ibweave("route f --avoid sw0:2 -o old");
  ibweave("route f --avoid sw5:2 -o new");
  EXPECT_THAT(ibweave("update f old new -o up", 1).out, testing::AllOf(HasSubstr("must pause"), HasSubstr("(LID ")));
  EXPECT_FALSE(std::filesystem::exists(dir / "up"));
  const nlohmann::json report = json("update f old new -o up --allow-drops");
  EXPECT_EQ(report["hitless"], false);
  EXPECT_GT(report["dropped_entries"], 0);
  EXPECT_EQ(report["folders"].size(), report["stages"]);
}

TEST_F(UpdateCommand, ProvesNothingAboutTablesWithALoopOrAGap) {
  start_with("torus 7");
  ibweave("route f -R minhop --allow-unsafe -o loops", 1);
  EXPECT_THAT(ibweave("update f loops old -o up", 1).out, HasSubstr("a loop of their own"));
  EXPECT_THAT(ibweave("update f old loops -o up --allow-drops", 1).out, HasSubstr("the new tables are unsafe"));
  const std::string text = dir.read("old/opensm-lfts.dump");
  dir.write("cut", text.substr(0, text.size() - 200));
  EXPECT_THAT(ibweave("update f cut old -o up --allow-drops", 3).out, HasSubstr("unproven"));
  EXPECT_FALSE(std::filesystem::exists(dir / "up"));
}

TEST_F(UpdateCommand, PrintsNoCommandsForLanes) {
  start_with("torus 6x3");
  ibweave("route f --lanes 2 -o new");
  EXPECT_THAT(ibweave("update f old new -o up --allow-drops").out,
              testing::AllOf(HasSubstr("1: the lanes"), Not(HasSubstr("no_fallback"))));
}

TEST_F(UpdateCommand, RouteTellsOfALagThatRefreshEnds) {
  start_with("tree --radix 12 --levels 3");
  ibweave("gen tree --radix 12 --levels 3 --fail-cables 9 -o cut");
  EXPECT_THAT(ibweave("route cut --from old -o new").out, HasSubstr("more routes on the busiest link than a fresh"));
  EXPECT_EQ(json("route cut --from new --refresh -o new")["lag"]["matters"], false);
  ibweave("route cut -o fresh");
  EXPECT_EQ(dir.read("new/opensm-lfts.dump"), dir.read("fresh/opensm-lfts.dump"));
  ibweave("route cut --refresh", 2);
  ibweave("route cut --from old --refresh --max-changes 5", 2);
}

}  // namespace
}  // namespace ibweave::test
