// Rows of a few fields, as people type them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ibweave::formats {

/// Any run of `separators` parts two fields, but not within double quotes, which stay. A field that starts with `#`
/// ends the row.
inline std::vector<std::string> fields_of_row(std::string_view line, std::string_view separators = " \t") {
  std::vector<std::string> fields;
  bool is_quoted = false;
  bool is_open = false;
  for (const char c : line) {
    is_quoted = is_quoted != (c == '"');
    const bool was_open = std::exchange(is_open, is_quoted || separators.find(c) == std::string_view::npos);
    if (is_open && !was_open && c == '#') break;
    if (is_open) (was_open ? fields.back() : fields.emplace_back()) += c;
  }
  return fields;
}

inline std::string unquoted_field(std::string_view field) {
  const bool is_quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return std::string(is_quoted ? field.substr(1, field.size() - 2) : field);
}

}  // namespace ibweave::formats
