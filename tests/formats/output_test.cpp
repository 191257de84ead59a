// Output is written whole or not at all, and nothing in it can drive a terminal.
#include <csignal>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/output/file_set.h"
#include "reading.h"
#include "support/control.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

class FileSets : public testing::Test {
 protected:
  static auto content(const std::string& text) {
    return [text](const formats::TextSink& out) { out(text); };
  }
  [[nodiscard]] auto file_count() const { return std::distance(std::filesystem::directory_iterator(dir.path()), {}); }

  const TempDir dir;
};

TEST_F(FileSets, ChangeNothingBeforeTheCommit) {
  dir.write("kept", "old");
  dir.write("stale", "old");
  chmod((dir / "kept").c_str(), 0640);
  formats::FileSet files;
  files.write(dir / "kept", content(std::string(200'000, 'x')));
  files.write(dir / "new/deep", content("new"));
  files.remove(dir / "stale");
  files.remove(dir / "never-there");
  EXPECT_EQ(dir.read("kept"), "old");
  EXPECT_TRUE(dir.has("stale") && !dir.has("new/deep"));
  files.commit();
  EXPECT_EQ(dir.read("kept").size(), 200'000);
  EXPECT_EQ(std::filesystem::status(dir / "kept").permissions(), std::filesystem::perms(0640));
  EXPECT_EQ(dir.read("new/deep"), "new");
  EXPECT_EQ(file_count(), 2);
}

TEST_F(FileSets, LeaveNoTraceOfAFailure) {
  dir.write("first", "old");
  const auto write_both = [&] {
    formats::FileSet files;
    files.write(dir / "first", content("new"));
    files.write(dir / "second", [](const formats::TextSink& out) {
      out("half");
      throw Cancelled();
    });
  };
  EXPECT_THROW(write_both(), Cancelled);
  EXPECT_THAT(error_of([&] { formats::FileSet().write(dir / "first/below", content("")); }),
              HasSubstr("cannot create"));
  EXPECT_THAT(error_of([&] { formats::FileSet().write("/dev/full", content("x")); }), HasSubstr("No space left"));
  EXPECT_EQ(dir.read("first"), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(FileSets, WriteThroughLinks) {
  std::filesystem::create_symlink(dir.write("target", "old"), dir / "link");
  formats::FileSet files;
  files.write(dir / "link", content("new"));
  files.commit();
  EXPECT_TRUE(std::filesystem::is_symlink(dir / "link"));
  EXPECT_EQ(dir.read("target"), "new");
}

/// Commands run in a folder that holds a fabric, its tables, a link test and the results of that.
class Commands : public testing::Test {
 protected:
  void prepare(const std::string& fabric) {
    dir.write("fabric", fabric);
    const Outcome made = shell(
        "$0 route fabric -o tables && $0 linktest plan fabric tables -o test && "
        "awk '!/^#/ { print $0, NR == 3 ? 1 : 95 }' test/plan.txt > results");
    ASSERT_EQ(made.status, 0) << made;
  }

  /// $0 is the program.
  [[nodiscard]] static Arguments script(const std::string& text) { return {"bash", "-c", text, build_path("ibweave")}; }
  [[nodiscard]] Outcome shell(const std::string& text) const { return run(script(text), {.directory = dir.path()}); }

  /// The names and contents of all that is in a folder.
  [[nodiscard]] std::string listing(const std::string& folder) const {
    return shell(fmt::format("cd {} && ls -A && find . -type f | sort | xargs cat", folder)).out;
  }

  const TempDir dir;
};

struct Writer {
  const char* command;
  const char* target;  ///< in the folder for output
  const char* last_file;
};

constexpr std::array<Writer, 6> kWriters = {{{"gen tree --radix 8", "new", "new"},
                                             {"route fabric", "", "opensm-ftree-ca-order.dump"},
                                             {"export ibdm fabric tables", "", "opensm.mcfdbs"},
                                             {"export dot fabric", "new", "new"},
                                             {"linktest plan fabric tables", "", "run.sh"},
                                             {"linktest locate fabric tables test/plan.txt results", "", "run.sh"}}};

TEST_F(Commands, KeepEarlierOutputWhenTheyCannotWrite) {
  prepare(gen_text("tree --radix 8"));
  for (const auto& [command, target, last_file] : kWriters) {
    SCOPED_TRACE(command);
    for (const char* name : {last_file, "path-sl.dump", "plan.txt"}) dir.write(std::string("out/") + name, "old");
    const std::string before = listing("out");
    const std::string full = fmt::format("(ulimit -f 1; exec $0 {} -o ", command);
    for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
             {full + "out/" + target + ") 2>&1 | cat >&2", "File too large"},
             {full + "out/a/b/" + target + ") 2>&1 | cat >&2", "File too large"},
             {fmt::format("$0 {} -o out/plan.txt/{}", command, target), "cannot create"},
             {fmt::format("$0 {} -o /proc/{}", command, target), "cannot create"}}) {
      const Outcome outcome = shell("set -o pipefail; " + line);
      EXPECT_EQ(outcome.status, 2) << line << outcome;
      EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(message), HasSubstr("earlier output is untouched")));
      EXPECT_EQ(listing("out"), before) << line;
    }
    std::filesystem::remove_all(dir / "out");
  }
}

/// A pipe that nobody opens holds a command up at its last file, while the others are still temporary.
TEST_F(Commands, LeaveNoTraceWhenInterrupted) {
  prepare(gen_text("tree --radix 8"));
  for (const auto& [command, target, last_file] : kWriters) {
    for (const int number : {SIGINT, SIGTERM}) {
      SCOPED_TRACE(command);
      dir.write("out/path-sl.dump", "old");
      mkfifo((dir / "out/" + last_file).c_str(), 0600);
      const std::string before = listing("out");
      Process process(script(fmt::format("echo $$ > id; exec env --default-signal $0 {} -o out/{}", command, target)),
                      {.directory = dir.path()});
      process.wait_until(
          [&] { return shell("grep -qE 'wait_for_partner|fifo_open' /proc/$(cat id)/wchan").status == 0; });
      process.signal(number);
      const Outcome outcome = process.wait();
      EXPECT_EQ(outcome.status, 128 + number) << outcome;
      EXPECT_THAT(outcome.err, HasSubstr("error: interrupted"));
      EXPECT_EQ(listing("out"), before);
      std::filesystem::remove_all(dir / "out");
    }
  }
}

TEST_F(Commands, SayWhenStandardOutputIsLost) {
  prepare(gen_text("tree --radix 8"));
  for (const char* command : {"gen tree --radix 8", "info fabric --json", "route fabric -o out", "check fabric tables",
                              "export graphml fabric", "--help"}) {
    const Outcome full = shell(fmt::format("$0 {} > /dev/full", command));
    EXPECT_EQ(full.status, 2);
    EXPECT_THAT(full.err, HasSubstr("standard output: cannot write it: No space left")) << command;
    const Outcome closed = shell(fmt::format("exec > >(:); wait $!; $0 {}", command));
    EXPECT_EQ(closed.status, 2);
    EXPECT_THAT(closed.err, HasSubstr("standard output: the pipe was closed")) << command;
  }
  EXPECT_EQ(listing("out"), listing("tables"));
}

TEST(Printable, EscapesWhatCouldDriveATerminalAndNothingElse) {
  EXPECT_EQ(printable("Vuë 梨 👨‍🎨 שלום"), "Vuë 梨 👨‍🎨 שלום");
  for (const std::string text : {"\x07", "\x1b", "\x7f", "\x9b", "\xc2\x9b", "\xd8\x9c", "\xe2\x80\x8f", "\xe2\x80\xa8",
                                 "\xe2\x80\xae", "\xe2\x81\xa6", "\xc0\x9b", "\xe0\x80\x9b", "\xed\xa0\x80",
                                 "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xe6\xa2"}) {
    EXPECT_EQ(printable(text).size(), 4 * text.size()) << printable(text);
  }
  EXPECT_EQ(excerpt(std::string(71, 'a') + "梨"), "'" + std::string(71, 'a') + "...'");
}

TEST_F(Commands, LetNoEscapeOfADescriptionThrough) {
  const std::string escapes = "\x1b]0;title\x07\x1b[2J\x08\r\xc2\x9b\x9b\xe2\x80\xae\xff";
  const auto with_escapes = [&](const std::string& shape) {
    return replaced(replaced(gen_text(shape), "\"node", "\"" + escapes), "\"leaf", "\"" + escapes);
  };
  prepare(with_escapes("tree --radix 6"));
  dir.write("damaged", with_escapes("tree --radix 6 --fail-cables 2"));
  dir.write("cut", dir.read("fabric").substr(0, 3000));
  ASSERT_EQ(shell("sed -E '3~5s/^(0x....) .../\\1 001/' tables/opensm-lfts.dump > bad").status, 0);
  const auto expect_harmless = [&](const std::string& command) {
    Outcome outcome = shell("$0 " + command);
    std::string said = outcome.out + outcome.err;
    std::ranges::replace(said, '\n', ' ');
    std::ranges::replace(said, '\t', ' ');
    EXPECT_EQ(printable(said), said) << command;
    EXPECT_THAT(said, testing::Not(HasSubstr("--help"))) << command;
    return outcome;
  };
  std::string objects;
  for (const std::string command :
       {"info fabric", "route fabric -R ftree --explain", "route fabric --from bad", "check fabric bad",
        "score fabric tables", "diff fabric tables bad", "trace fabric bad 1 20",
        "flows fabric tables --from 20,21 --to 22,23", "linktest plan fabric bad -o other",
        "linktest locate fabric tables test/plan.txt results", "lint fabric", "lint damaged --against fabric",
        "whatif fabric tables --each switch", "whatif fabric tables --remove 1", "report damaged -o page.html"}) {
    expect_harmless(command);
    objects += (objects.empty() ? "[" : ",") + expect_harmless(command + " --json").out;
  }
  const Outcome parsed = run({"python3", "-m", "json.tool"}, {.input = objects + "]"});
  EXPECT_EQ(parsed.status, 0) << parsed.err;
  for (const char* command : {"info cut", "info bad", "check fabric fabric", "export dot fabric",
                              "export graphml fabric", "export slurm fabric", "export ranks fabric tables",
                              "export roots fabric", "info fabric && cat tables/* test/plan.csv"}) {
    expect_harmless(command);
  }
}

}  // namespace
}  // namespace ibweave::test
