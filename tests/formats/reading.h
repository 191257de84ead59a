// What the tests of the readers share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/error.h"
#include "support/text.h"
#include "testing/files.h"

namespace ibweave::test {

/// The message of the InputError that `action` throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline std::string text_of(const Warnings& warnings) { return join(warnings.messages(), "\n"); }

/// `text` with every `old` replaced. There must be one.
inline std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  EXPECT_THAT(text, testing::HasSubstr(std::string(old)));
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

/// An edit to a good file, and part of the error that it must cause.
struct Damage {
  std::string old;
  std::string fresh;
  std::string message;
};

struct RealFabric {
  std::string name;
  std::string counts;  ///< of switches, CA ports and cables
  bool is_whole = true;
};

/// The fabrics among the files from real sites.
inline std::vector<RealFabric> real_fabrics() {
  const std::string sources = read_file(real_path("SOURCES.tsv"));
  std::vector<RealFabric> fabrics;
  for (const std::string_view row : split(sources, "\n")) {
    const std::vector<std::string_view> fields = split(row, "\t");
    if (fields.size() != 8 || fields[0] == "file") continue;
    const std::string name(fields[0]);
    const bool is_trimmed =
        name.ends_with("superbench.txt") || name.ends_with("-bad.txt") || name.starts_with("ibnetdiscover-p/");
    fabrics.push_back({name, fmt::format("{} {} {}", fields[5], fields[6], fields[7]), !is_trimmed});
  }
  EXPECT_GE(fabrics.size(), 16);
  return fabrics;
}

}  // namespace ibweave::test
