#include "fabric/host_list.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

/// Some text, and the brackets that follow it.
struct NamePart {
  struct Range {
    std::uint64_t first = 0;
    std::size_t count = 0;
    std::size_t digits = 0;
  };

  /// The text with the `index`th number of the brackets.
  [[nodiscard]] std::string spelled(std::size_t index) const {
    if (ranges.empty()) return std::string(text);
    const auto after = std::ranges::upper_bound(ends, index);
    const Range& range = ranges[static_cast<std::size_t>(after - ends.begin())];
    return fmt::format("{}{:0{}}", text, range.first + (index + range.count - *after), range.digits);
  }
  [[nodiscard]] std::size_t count() const { return ends.empty() ? 1 : ends.back(); }

  std::string_view text;
  std::vector<Range> ranges;
  std::vector<std::size_t> ends;  // the numbers in each range and those before it
  std::size_t most_digits = 0;
};

/// What stands between two commas outside brackets.
struct NamePattern {
  std::vector<NamePart> parts;
  std::size_t count = 1;
  std::size_t longest = 0;
};

/// Takes a list apart and sizes it before any name is made.
class HostListParser {
 public:
  HostListParser(std::string_view list, const Location& where) : list_(list), rest_(list), where_(where) {}

  std::optional<NamePattern> next() {
    if (rest_.empty()) return std::nullopt;
    NamePattern pattern;
    while (!rest_.empty() && rest_[0] != ',') {
      const NamePart& part = pattern.parts.emplace_back(take_part());
      pattern.count *= part.count();
      pattern.longest += part.text.size() + part.most_digits;
      if (pattern.longest > kMaxDescriptionBytes) fail(fmt::format("a name is over {} bytes", kMaxDescriptionBytes));
      check_size(names_ + pattern.count, bytes_ + pattern.count * pattern.longest);
    }
    if (!rest_.empty()) rest_.remove_prefix(1);
    if (pattern.longest > 0) names_ += pattern.count;
    bytes_ += pattern.count * pattern.longest;
    return pattern;
  }

  [[nodiscard]] std::size_t names() const { return names_; }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw InputError(where_, fmt::format("cannot read the host list {}: {}", excerpt(list_), why),
                     "write it as in node[001-016,20],store1");
  }

  void check_size(std::size_t names, std::size_t bytes) const {
    if (names <= kMaxHostListNames && bytes <= kMaxHostListBytes) return;
    fail(fmt::format("it expands past the limit of {} names or {} MiB", with_commas(kMaxHostListNames),
                     kMaxHostListBytes >> 20));
  }

  NamePart take_part() {
    NamePart part{.text = rest_.substr(0, rest_.find_first_of("[],"))};
    rest_.remove_prefix(part.text.size());
    if (rest_.empty() || rest_[0] == ',') return part;
    const std::size_t close = rest_.find(']');
    if (close == 0 || close == std::string_view::npos) fail("its brackets do not match");
    for (const std::string_view range : split(rest_.substr(1, close - 1), ",")) add_range(range, part);
    if (part.ranges.empty()) fail("its brackets are empty");
    rest_.remove_prefix(close + 1);
    return part;
  }

  void add_range(std::string_view range, NamePart& part) const {
    const std::size_t dash = range.find('-');
    const std::string_view low = trim(range.substr(0, dash));
    const std::string_view high = dash == std::string_view::npos ? low : trim(range.substr(dash + 1));
    const std::optional first = parse_unsigned(low);
    const std::optional last = parse_unsigned(high);
    if (!first || !last || *last < *first) fail(fmt::format("{} is not a rising range", excerpt(range)));
    const std::size_t count = std::min<std::uint64_t>(*last - *first, kMaxHostListNames) + 1;
    part.ranges.push_back({*first, count, low.size()});
    part.ends.push_back((part.ends.empty() ? 0 : part.ends.back()) + count);
    part.most_digits = std::max({part.most_digits, low.size(), high.size()});
    check_size(part.count(), 0);
  }

  std::string_view list_;
  std::string_view rest_;
  Location where_;
  std::size_t names_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list, const Location& where) {
  std::vector<std::string> names;
  for (HostListParser parser(list, where); const std::optional pattern = parser.next();) {
    for (std::size_t index = 0; index < pattern->count; ++index) {
      std::string name;
      std::size_t stride = pattern->count;  // the last brackets count fastest
      for (const NamePart& part : pattern->parts) {
        stride /= part.count();
        name += part.spelled(index / stride % part.count());
      }
      if (!trim(name).empty()) names.emplace_back(trim(name));
    }
  }
  return names;
}

NumberedName split_number(std::string_view name) {
  constexpr std::size_t kMostNumberDigits = 9;
  const std::size_t start = name.find_last_not_of("0123456789") + 1;
  const std::size_t digits = name.size() - start;
  if (start == 0 || digits == 0 || digits > kMostNumberDigits) return {name};
  return {name.substr(0, start), digits, parse_unsigned(name.substr(start)).value_or(0)};
}

std::size_t host_list_size(std::string_view list) {
  try {
    HostListParser parser(list, {});
    while (parser.next()) continue;
    return parser.names();
  } catch (const InputError&) {
    return 1;
  }
}

}  // namespace fabric
}  // namespace ibweave
