// What scripts rely on: flags, JSON keys and exit codes. Any may be added, but none that is released may go.
#include <set>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/text.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

/// A command line, and the indented words under it.
struct ReleasedUse {
  Arguments command;
  std::vector<std::string> words;
};

std::vector<ReleasedUse> read_released(const std::string& name) {
  const std::string text = read_file(source_path("tests/interface/" + name));
  std::vector<ReleasedUse> uses;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> words = split(line, " ");
    if (line.starts_with("ibweave")) uses.push_back({{words.begin() + 1, words.end()}});
    if (line.starts_with(' ')) uses.back().words.insert(uses.back().words.end(), words.begin(), words.end());
  }
  return uses;
}

void add_key_paths(const nlohmann::json& value, const std::string& path, std::set<std::string>& paths) {
  paths.insert(path);
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    const std::string step = value.is_array() ? "[]" : (path.empty() ? "" : ".") + item.key();
    add_key_paths(item.value(), path + step, paths);
  }
}

TEST(Interface, KeepsEveryReleasedFlag) {
  const std::vector<ReleasedUse> uses = read_released("flags.txt");
  ASSERT_FALSE(uses.empty());
  for (const auto& [command, flags] : uses) {
    const Outcome help = run_ibweave(command + Arguments{"--help"});
    EXPECT_EQ(help.status, 0) << help;
    std::set<std::string_view> listed;
    for (const std::string_view line : split(help.out, "\n")) {
      if (!line.starts_with("  ") || line.starts_with("   ") || line.starts_with("  ibweave ")) continue;
      // Only the first column counts, since a description may mention a flag that is gone.
      for (const std::string_view word : split(line.substr(0, line.find("  ", 2)), " ,{}")) listed.insert(word);
    }
    for (const std::string& flag : flags) EXPECT_TRUE(listed.contains(flag)) << join(command, " ") << " lacks " << flag;
  }
}

TEST(Interface, KeepsEveryReleasedExitCodeAndJsonKey) {
  const TempDir dir;
  std::filesystem::create_directory_symlink(source_path("tests/interface/files"), dir / "files");
  std::filesystem::create_directory_symlink(source_path("tests/cases"), dir / "cases");
  const std::vector<ReleasedUse> uses = read_released("runs.txt");
  ASSERT_FALSE(uses.empty());
  for (const auto& [command, expected] : uses) {
    const Outcome outcome = run_ibweave(command, {.directory = dir.path()});
    std::set<std::string> found{"exit=" + std::to_string(outcome.status)};
    add_key_paths(nlohmann::json::parse(outcome.out, nullptr, /*allow_exceptions=*/false), "", found);
    for (const std::string& word : expected)
      EXPECT_TRUE(found.contains(word)) << join(command, " ") << " lacks " << word << '\n' << outcome.err;
  }
}

}  // namespace
}  // namespace ibweave::test
