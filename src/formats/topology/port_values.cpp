#include "formats/topology/port_values.h"

#include <algorithm>
#include <array>
#include <string>

namespace ibweave::formats {
namespace {

struct LaneRate {
  Speed speed;
  std::string_view nominal;
  std::string_view exact;
  std::uint64_t bit;
};

/// The slowest first.
constexpr std::array<LaneRate, 9> kLaneRates = {{{Speed::kSdr, "2.5", "2.5", 1},
                                                 {Speed::kDdr, "5", "5.0", 2},
                                                 {Speed::kQdr, "10", "10.0", 4},
                                                 {Speed::kFdr10, "FDR10", "fdr10", 0x10000},
                                                 {Speed::kFdr, "14", "14.0625", 0x100},
                                                 {Speed::kEdr, "25", "25.78125", 0x200},
                                                 {Speed::kHdr, "50", "53.125", 0x400},
                                                 {Speed::kNdr, "100", "106.25", 0x800},
                                                 {Speed::kXdr, "200", "212.5", 0x1000000}}};

}  // namespace

PortNumber require_port(const LineScanner& scanner, std::optional<std::uint64_t> number) {
  if (!number || *number == 0 || *number > kMaxPorts) scanner.fail_expecting("a port number from 1 to 254");
  return PortNumber(*number);
}

Speed speed_of_lane_rate(std::string_view rate) {
  for (const LaneRate& known : kLaneRates) {
    if (rate == known.nominal || rate == known.exact) return known.speed;
  }
  return Speed::kUnknown;
}

Speed speed_of_bits(std::uint64_t bits) {
  const auto found = std::find_if(kLaneRates.rbegin(), kLaneRates.rend(),
                                  [&](const LaneRate& rate) { return (bits & rate.bit) != 0; });
  return found == kLaneRates.rend() ? Speed::kUnknown : found->speed;
}

std::uint8_t parse_width(std::string_view text) { return parse_link(std::string(text) + "?").value_or(Link()).width; }

std::string_view lane_rate_of(Speed speed) {
  for (const LaneRate& rate : kLaneRates) {
    if (rate.speed == speed) return rate.nominal;
  }
  return {};
}

LinkState parse_link_state(std::string_view word) {
  if (word.empty() || word == "N/A" || word == "Gbps" || word.ends_with(')')) return LinkState::kNotGiven;
  return word == "Active" || word == "ACT" || word == "ACTIVE" ? LinkState::kActive : LinkState::kInactive;
}

}  // namespace ibweave::formats
