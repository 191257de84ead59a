// A port's number, LID, width, speed and state, as the tools print them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "fabric/capture.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Where a format gives no node types, a higher port shows a switch.
inline constexpr std::size_t kMostAdapterPorts = 4;

/// Fails at the scanner's line unless `number` is that of a port that can have a cable.
PortNumber require_port(const LineScanner& scanner, std::optional<std::uint64_t> number);

/// The LID that a port reports, or 0 if it has none. Until a subnet manager gives them one, some ports show 65535.
constexpr std::size_t lid_as_shown(std::uint64_t shown) { return shown == UINT16_MAX ? 0 : shown; }

/// From the signalling rate of one lane in Gb/s. "25.78125", "25" and "FDR10" have a speed; anything else is unknown.
Speed speed_of_lane_rate(std::string_view rate);
/// The fastest in ibdiagnet's LinkSpeedActv.
Speed speed_of_bits(std::uint64_t bits);

/// "4x" or "4X" is 4; anything else is unknown, or 0.
std::uint8_t parse_width(std::string_view text);

/// "Active" or "ACT" is active. Any other word, such as "Initialize" or "ARM", is not. The end of a speed, which comes
/// before the state, gives none.
LinkState parse_link_state(std::string_view word);

/// The nominal rate, as .lst files have it; empty for an unknown speed.
std::string_view lane_rate_of(Speed speed);

}  // namespace ibweave::formats
