#pragma once

#include <cstddef>
#include <cstdint>

namespace ibweave::formats {

/// The LID that a port reports, or 0 if it has none. Until a subnet manager gives them one, some ports show 65535.
constexpr std::size_t lid_as_shown(std::uint64_t shown) { return shown == UINT16_MAX ? 0 : shown; }

}  // namespace ibweave::formats
