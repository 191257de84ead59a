// A result folder changes as a whole, and loses nobody's files.
#include <csignal>
#include <filesystem>
#include <map>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "testing/command_test.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

class ResultFolders : public CommandTest {
 protected:
  using Contents = std::map<std::string, std::string>;

  ResultFolders() { dir.write("f", gen_text("torus 12 --hosts 1 --in-order")); }

  [[nodiscard]] Contents contents(const std::string& folder, bool hidden_too = true) const {
    Contents files;
    for (const auto& entry : std::filesystem::directory_iterator(dir / folder)) {
      const std::string name = entry.path().filename();
      if (hidden_too || !name.starts_with('.')) files[name] = read_file(entry.path());
    }
    return files;
  }

  void write(const Arguments& command, const std::string& folder) const {
    const Outcome outcome = ibweave(command + Arguments{"-o", folder});
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  /// False if the command ends before that step.
  [[nodiscard]] bool kill_at(std::size_t step, const Arguments& command) const {
    const RunOptions options{.directory = dir.path(),
                             .environment = {"LD_PRELOAD=" + build_path("libkill_switch.so"),
                                             fmt::format("KILL_AT={}", step), "ASAN_OPTIONS=verify_asan_link_order=0"}};
    const Outcome outcome = run_ibweave(command + Arguments{"-o", "out"}, options);
    EXPECT_THAT(outcome.status, AnyOf(0, 128 + SIGKILL)) << outcome;
    return outcome.status != 0;
  }

  /// The folders "old" and "new" hold the two results.
  void expect_no_mixture(const std::string& main_file) const {
    const Outcome checked = ibweave({"check", "f", "out"});
    if (checked.status != 0) {
      EXPECT_EQ(checked.status, 2) << checked;
      EXPECT_THAT(checked.err, HasSubstr("a run was killed"));
    }
    // Other programs do not look for the sign of a crash. To them, only the order of the hosts may be out of step.
    const auto seen = [&](const std::string& folder) {
      Contents files = contents(folder, false);
      if (checked.status != 0) files.erase("opensm-ftree-ca-order.dump");
      return files;
    };
    if (checked.status == 0 || dir.has("out/" + main_file)) {
      EXPECT_TRUE(seen("out") == seen("old") || seen("out") == seen("new"));
    }
  }

  void kill_at_every_step(const Arguments& before, const Arguments& after, const std::string& main_file) const {
    for (const char* folder : {"old", "new", "out"}) std::filesystem::remove_all(dir / folder);
    write(before, "old");
    write(after, "new");
    std::size_t step = 1;
    for (bool is_killed = true; is_killed; ++step) {
      SCOPED_TRACE(step);
      for (const auto& [next, folder] : {std::pair(before, "old"), std::pair(after, "new")}) {
        write(before, "out");
        is_killed = kill_at(step, after);
        expect_no_mixture(main_file);
        write(next, "out");
        EXPECT_TRUE(contents("out") == contents(folder));
      }
    }
    EXPECT_GT(step, 4U);
  }

  const Arguments one_lane = {"route", "f"};
  const Arguments two_lanes = {"route", "f", "--lanes", "2", "--mcast", "all"};
};

TEST_F(ResultFolders, SurviveAKillAtAnyStep) {
  kill_at_every_step(one_lane, two_lanes, "opensm-lfts.dump");
  ASSERT_TRUE(dir.has("new/path-sl.dump") && dir.has("new/sl2vl.dump"));
  kill_at_every_step(two_lanes, one_lane, "opensm-lfts.dump");
  kill_at_every_step(one_lane, {"route", "f", "--avoid", "sw3"}, "opensm-lfts.dump");
}

TEST_F(ResultFolders, OfExportsSurviveAKillToo) {
  write(one_lane, "one");
  write(two_lanes, "two");
  kill_at_every_step({"export", "ibdm", "f", "two"}, {"export", "ibdm", "f", "one"}, "opensm-subnet.lst");
}

TEST_F(ResultFolders, NeverLackOneLaneTablesWhileOthersReplaceThem) {
  write(one_lane, "out");
  for (std::size_t step = 1; kill_at(step, one_lane); ++step) EXPECT_TRUE(dir.has("out/opensm-lfts.dump")) << step;
}

TEST_F(ResultFolders, TakeTwoWritersAndAReaderAtOnce) {
  write(one_lane, "old");
  write(two_lanes, "new");
  write(one_lane, "out");
  const auto start = [&](const Arguments& command) {
    return std::make_unique<Process>(Arguments{build_path("ibweave")} + command, RunOptions{.directory = dir.path()});
  };
  for (int round = 0; round < 25; ++round) {
    const std::array writers = {start(one_lane + Arguments{"-o", "out"}), start(two_lanes + Arguments{"-o", "out"})};
    const Outcome checked = ibweave({"check", "f", "out", "--all"});
    EXPECT_THAT(checked.status, AnyOf(0, 2)) << checked;
    for (const auto& writer : writers) EXPECT_EQ(writer->wait().status, 0);
    EXPECT_TRUE(contents("out") == contents("old") || contents("out") == contents("new"));
  }
}

TEST_F(ResultFolders, LeaveAGuid2lidThatIsNotTheirOwn) {
  dir.write("bare", gen_text("torus 12 --hosts 1 --no-lids"));
  write({"route", "bare"}, "out");
  write(one_lane, "out");
  EXPECT_FALSE(dir.has("out/guid2lid"));

  write({"route", "bare"}, "out");
  const std::string cache = dir.read("out/guid2lid") + "0x0000000000000001 0x0100 0x0100\n\n";
  dir.write("out/guid2lid", cache);
  write(one_lane, "out");
  EXPECT_EQ(dir.read("out/guid2lid"), cache);
  EXPECT_THAT(ibweave({"route", "bare", "-o", "out"}).err, HasSubstr("it is now guid2lid.old"));
  EXPECT_EQ(dir.read("out/guid2lid.old"), cache);

  dir.write("out/guid2mkey", "");
  EXPECT_THAT(ibweave({"route", "f", "-o", "out"}).out, HasSubstr("OSM_CACHE_DIR="));
  EXPECT_TRUE(dir.has("out/guid2lid"));
}

TEST_F(ResultFolders, WriteGuidsIfOpenSmsCacheHasOtherLids) {
  write(one_lane + Arguments{"--top-lid-on-switch"}, "out");
  dir.write("out/guid2mkey", "");
  EXPECT_THAT(ibweave({"route", "f", "--no-guids", "-o", "out"}).err, HasSubstr("--guid2lid"));
  EXPECT_THAT(dir.read("out/opensm-lfts.dump"), HasSubstr("Channel Adapter portguid"));
}

TEST_F(ResultFolders, LoseNeitherAStrangerNorALinkToACrash) {
  dir.write("bare", gen_text("torus 12 --hosts 1 --no-lids"));
  std::filesystem::create_directory(dir / "out");
  std::filesystem::create_symlink(dir.write("real/tables", "old"), dir / "out/opensm-lfts.dump");
  ASSERT_TRUE(kill_at(2, {"route", "bare"}));
  dir.write("out/guid2lid", "mine");
  write(one_lane, "out");
  EXPECT_EQ(dir.read("out/guid2lid"), "mine");
  EXPECT_TRUE(std::filesystem::is_symlink(dir / "out/opensm-lfts.dump"));
  EXPECT_THAT(contents("real"), testing::ElementsAre(testing::Key("tables")));
}

TEST_F(ResultFolders, MoveAsideOtherFilesThatWouldBeReadWithTheTables) {
  for (const char* name : {"path-sl.dump", "sl2vl.dump", "opensm.mcfdbs"}) {
    dir.write("out/" + std::string(name), "mine");
    write(one_lane, "out");
    EXPECT_EQ(dir.read("out/" + std::string(name) + ".old"), "mine");
    EXPECT_EQ(ibweave({"check", "f", "out"}).status, 0);
  }
  dir.write("out/opensm-subnet.lst", "");
  dir.write("out/opensm.mcfdbs", "OpenSM's");
  write(one_lane, "out");
  EXPECT_EQ(dir.read("out/opensm.mcfdbs"), "OpenSM's");
}

TEST_F(ResultFolders, OfFormatOneAreReadAndReplaced) {
  std::filesystem::copy(source_path("tests/cases/route-format-1"), dir / "out");
  const Outcome checked = ibweave({"check", "out/fabric.topo", "out", "--all"});
  EXPECT_EQ(checked.status, 0) << checked;
  EXPECT_THAT(checked.out, HasSubstr("2 lanes, 1 multicast group"));
  write({"route", "out/fabric.topo"}, "out");
  EXPECT_THAT(ibweave({"check", "out/fabric.topo", "out", "--all"}).out, HasSubstr("1 lane, 0 multicast groups"));
  EXPECT_TRUE(dir.has("out/guid2lid") && dir.has("out/path-sl.dump.old"));
}

}  // namespace
}  // namespace ibweave::test
