#include "formats/stray_lines.h"

#include <utility>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave {

void StrayLines::ignore(const LineScanner& scanner, bool quietly) {
  if (++count_ > kMaxIdleLines) {
    scanner.fail(fmt::format("over {} lines are not data", with_commas(kMaxIdleLines)),
                 "check that it is the right file");
  }
  if (quietly) return;
  const std::string_view line = scanner.line();
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (line.starts_with("DR path")) {
    if (!std::exchange(progress_seen_, true)) warnings_.add(scanner.location(), "ignored the 'DR path' progress lines");
  } else if (has("ibwarn") || has("iberror") || has("ibpanic") || has("bad status") || has("failed")) {
    if (std::exchange(last_error_, line) == line) return;
    warnings_.add(scanner.location(),
                  fmt::format("the tool reported an error, so the capture may be incomplete: {}", excerpt(line)));
  } else {
    warnings_.add(scanner.location(), fmt::format("ignored a line that is not data: {}", excerpt(line)));
  }
}

}  // namespace ibweave
