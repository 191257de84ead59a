#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ibweave::engines {

/// How much refinement to buy. Each stands for a preset in tuning.h.
enum class Effort : std::uint8_t { kFast, kNormal, kBest };

inline std::optional<Effort> parse_effort(std::string_view name) {
  if (name == "fast") return Effort::kFast;
  if (name == "normal") return Effort::kNormal;
  if (name == "best") return Effort::kBest;
  return std::nullopt;
}

}  // namespace ibweave::engines
