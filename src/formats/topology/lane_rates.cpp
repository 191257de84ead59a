#include "formats/topology/lane_rates.h"

#include <array>
#include <string>

namespace ibweave::formats {
namespace {

struct LaneRate {
  Speed speed;
  std::string_view nominal;
  std::string_view exact;
};

constexpr std::array<LaneRate, 9> kLaneRates = {{{Speed::kSdr, "2.5", "2.5"},
                                                 {Speed::kDdr, "5", "5.0"},
                                                 {Speed::kQdr, "10", "10.0"},
                                                 {Speed::kFdr10, "FDR10", "fdr10"},
                                                 {Speed::kFdr, "14", "14.0625"},
                                                 {Speed::kEdr, "25", "25.78125"},
                                                 {Speed::kHdr, "50", "53.125"},
                                                 {Speed::kNdr, "100", "106.25"},
                                                 {Speed::kXdr, "200", "212.5"}}};

}  // namespace

Speed speed_of_lane_rate(std::string_view rate) {
  for (const auto& [speed, nominal, exact] : kLaneRates) {
    if (rate == nominal || rate == exact) return speed;
  }
  return Speed::kUnknown;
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
