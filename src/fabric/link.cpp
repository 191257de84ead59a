#include "fabric/link.h"

#include <array>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

struct SpeedFacts {
  std::string_view name;
  std::uint32_t megabits_per_lane;
};

constexpr std::array<SpeedFacts, 10> kSpeeds = {{{"???", 0},
                                                 {"SDR", 2'000},
                                                 {"DDR", 4'000},
                                                 {"QDR", 8'000},
                                                 {"FDR10", 10'000},
                                                 {"FDR", 13'640},
                                                 {"EDR", 25'000},
                                                 {"HDR", 50'000},
                                                 {"NDR", 100'000},
                                                 {"XDR", 200'000}}};

bool is_question_marks(std::string_view text) {
  return !text.empty() && text.find_first_not_of('?') == std::string_view::npos;
}

std::optional<Speed> parse_speed(std::string_view name) {
  for (std::size_t i = 1; i < kSpeeds.size(); ++i) {
    if (kSpeeds[i].name == name) return static_cast<Speed>(i);
  }
  return is_question_marks(name) ? std::optional(Speed::kUnknown) : std::nullopt;
}

}  // namespace

std::uint32_t Link::megabits_per_second() const {
  return width * kSpeeds[static_cast<std::size_t>(speed)].megabits_per_lane;
}

std::string_view to_string(Speed speed) { return kSpeeds[static_cast<std::size_t>(speed)].name; }

std::string to_string(const Link& link) {
  return fmt::format("{}{}", link.width == 0 ? "??" : fmt::format("{}x", link.width), to_string(link.speed));
}

std::optional<Link> parse_link(std::string_view text) {
  Link link;
  if (is_question_marks(text)) return link;
  if (text.starts_with('?')) {
    text.remove_prefix(text.find_first_not_of('?'));
  } else {
    const std::size_t times = text.find_first_of("xX");
    const std::uint64_t width = parse_unsigned(text.substr(0, times)).value_or(0);
    const bool known = width == 1 || width == 2 || width == 4 || width == 8 || width == 12;
    if (!known || times == std::string_view::npos) return std::nullopt;
    link.width = static_cast<std::uint8_t>(width);
    text.remove_prefix(times + 1);
  }
  const std::optional<Speed> speed = parse_speed(text);
  if (!speed) return std::nullopt;
  link.speed = *speed;
  return link;
}

std::uint8_t width_of_code(std::uint64_t code) {
  switch (code) {
    case 1: return 1;
    case 2: return 4;
    case 4: return 8;
    case 8: return 12;
    case 16: return 2;
    default: return 0;
  }
}

std::uint8_t data_lanes_of_code(std::uint64_t code) {
  constexpr std::array<std::uint8_t, 6> kLanes = {0, 1, 2, 4, 8, 15};
  return code < kLanes.size() ? kLanes[code] : 0;
}

}  // namespace fabric
}  // namespace ibweave
