// Links as the formats have them that give the signalling rate of one lane in Gb/s.
#pragma once

#include <string_view>

#include "fabric/capture.h"

namespace ibweave::formats {

/// "25.78125", "25" and "FDR10" have a speed; anything else is unknown.
Speed speed_of_lane_rate(std::string_view rate);

/// "4x" or "4X" is 4; anything else is unknown, or 0.
std::uint8_t parse_width(std::string_view text);

/// "Active" or "ACT" is active. Any other word, such as "Initialize" or "ARM", is not. The end of a speed, which comes
/// before the state, gives none.
LinkState parse_link_state(std::string_view word);

/// The nominal rate, as .lst files have it; empty for an unknown speed.
std::string_view lane_rate_of(Speed speed);

}  // namespace ibweave::formats
