#pragma once

#include <cstdint>

namespace ibweave::engines {

/// Whether the general engine saves searches, which on a large graph are nearly all its work. It then
/// - negotiates with some of the trees in each round, splits none, and builds the order only once;
/// - searches once for each switch, and routes the switch's hosts over shortlists from that search;
/// - splits only the trees that have then overloaded a channel;
/// - tries only one number of lanes.
enum class Thrift : std::uint8_t { kOff, kOn };

}  // namespace ibweave::engines
