#include "formats/text/stray_lines.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/file_kinds.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

bool is_tool_error(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  return has("ibwarn") || has("iberror") || has("ibpanic") || has("bad status") || has("failed");
}

}  // namespace

void StrayLines::ignore(const LineScanner& scanner, bool quietly) {
  constexpr std::size_t kLinesKept = 100;
  constexpr std::size_t kBytesKept = 256;
  if (++count_ > kMaxIdleLines) {
    refuse_file(scanner, fmt::format("over {} lines are not data", with_commas(kMaxIdleLines)),
                "check that it is the right file");
  }
  if (first_lines_.size() < kLinesKept) {
    first_lines_.emplace_back(scanner.line().substr(0, kBytesKept));
    first_line_numbers_.push_back(scanner.location().line);
  }
  if (quietly) return;
  const std::string_view line = scanner.line();
  if (line.starts_with("DR path")) {
    if (!std::exchange(progress_seen_, true)) warnings_.add(scanner.location(), "ignored the 'DR path' progress lines");
  } else if (is_tool_error(line)) {
    if (std::exchange(last_error_, line) == line) return;
    warnings_.add(scanner.location(),
                  fmt::format("the tool reported an error, so the capture may be incomplete: {}", excerpt(line)));
  } else {
    warnings_.add(scanner.location(), fmt::format("ignored a line that is not data: {}", excerpt(line)));
  }
}

void StrayLines::start_file() {
  earlier_warnings_ = warnings_;
  first_lines_.clear();
  first_line_numbers_.clear();
}

void StrayLines::refuse_file(const LineScanner& scanner, std::string_view lacks, std::string_view cure) {
  take_back_warnings();
  if (first_lines_.empty()) throw InputError({scanner.name()}, lacks, cure);
  if (const std::optional kind = guess_file_kind(first_lines_)) {
    throw InputError({scanner.name(), first_line_numbers_[kind->evidence]},
                     fmt::format("{}: it seems to be {}", lacks, kind->name), cure);
  }
  const auto error = std::ranges::find_if(first_lines_, is_tool_error);
  const bool failed = error != first_lines_.end();
  const std::size_t shown = failed ? static_cast<std::size_t>(error - first_lines_.begin()) : 0;
  throw InputError({scanner.name(), first_line_numbers_[shown]},
                   fmt::format("{}: {} {}", lacks, failed ? "a tool that failed said" : "it has lines such as",
                               excerpt(first_lines_[shown])),
                   cure);
}

bool StrayLines::show_a_known_kind() const { return guess_file_kind(first_lines_).has_value(); }

}  // namespace ibweave::formats
