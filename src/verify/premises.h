// What a verdict rests on besides the walk through the tables: the questions that the input leaves open, and what is
// taken for granted because no file could show it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"
#include "tables/routing.h"

namespace ibweave::verify {

/// Each kind includes those before it. Routers count with the hosts, and aggregation nodes with the switches.
enum class Traffic : std::uint8_t { kBetweenHosts, kWithHostToSwitch, kAll };
inline constexpr std::size_t kTrafficKinds = 3;

/// The narrowest kind that has such a pair.
constexpr Traffic traffic_between(bool one_sends_data, bool other_sends_data) {
  return static_cast<Traffic>(int{!one_sends_data} + int{!other_sends_data});
}

/// What the user vouches for.
struct Assumed {
  bool is_static = false;   ///< no switch routes adaptively
  bool lane_is_sl = false;  ///< an SL2VL dump of zeros is not what the switches hold

  /// Takes "static" or "lane-is-sl". Throws InputError.
  void add(std::string_view word);
};

struct OpenQuestion {
  std::string text;                          ///< with what would answer it
  Traffic traffic = Traffic::kBetweenHosts;  ///< the narrowest that it bears on
};

/// The texts are safe to print.
struct Premises {
  std::vector<OpenQuestion> open_questions;
  std::vector<std::string> assumptions;

  [[nodiscard]] std::vector<std::string> open_for(Traffic traffic) const;
};

/// All but the question below, which is open only where the answer matters.
Premises find_premises(const Fabric& fabric, const Routing& routing, Assumed assumed);

/// Why it is not known whether path SLs take lanes of their own; empty if it is.
std::string doubt_about_lanes(const Routing& routing, Assumed assumed);

}  // namespace ibweave::verify
