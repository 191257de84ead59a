#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace ibweave::engines {

/// How much refinement to buy. It is counted in passes, never in seconds, so results repeat on any machine.
enum class Effort : std::uint8_t { kFast, kNormal, kBest };

/// The passes that `effort` allows when normal effort would take `normal`.
constexpr std::size_t scale_passes(Effort effort, std::size_t normal) {
  if (effort == Effort::kFast) return std::max<std::size_t>(1, normal / 4);
  return effort == Effort::kBest ? 4 * normal : normal;
}

}  // namespace ibweave::engines
