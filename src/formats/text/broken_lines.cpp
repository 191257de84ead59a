#include "formats/text/broken_lines.h"

#include <algorithm>
#include <string>
#include <utility>

#include "support/text.h"

namespace ibweave::formats {

void join_broken_description(LineScanner& scanner, std::size_t (*end_in)(std::string_view), std::string_view expected) {
  constexpr std::size_t kNodeDescriptionBytes = 64;
  const InputError error = scanner.error_expecting(expected);
  std::string joined(scanner.line());
  for (std::size_t added = 1; added <= kNodeDescriptionBytes && scanner.next(); added += scanner.line().size() + 1) {
    const std::size_t end = end_in(scanner.line());
    if (end != 0 && !scanner.line().empty()) joined += ' ';
    joined += scanner.line();
    if (end <= kNodeDescriptionBytes - added) return scanner.replace_line(std::move(joined));
  }
  throw InputError(error);
}

void join_broken_quote(LineScanner& scanner, std::size_t start) {
  const std::size_t open = scanner.line().find('"', start);
  if (open == std::string_view::npos || open != scanner.line().rfind('"')) return;
  const auto lone_quote = [](std::string_view line) {
    return std::ranges::count(line, '"') == 1 ? line.find('"') : std::string_view::npos;
  };
  join_broken_description(scanner, lone_quote, "the closing quote of the description");
}

}  // namespace ibweave::formats
