// The physical properties of a cable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ibweave {
inline namespace fabric {

/// In rising order.
enum class Speed : std::uint8_t { kUnknown, kSdr, kDdr, kQdr, kFdr10, kFdr, kEdr, kHdr, kNdr, kXdr };

/// Every member is 0 where the file does not say.
struct Link {
  std::uint8_t width = 0;  ///< 1, 2, 4, 8 or 12
  Speed speed = Speed::kUnknown;
  std::uint8_t data_lanes = 0;  ///< virtual lanes for data: 1, 2, 4, 8 or 15

  /// The data rate, or 0 if unknown.
  [[nodiscard]] std::uint32_t megabits_per_second() const;

  bool operator==(const Link&) const = default;
};

/// "EDR", or "???".
std::string_view to_string(Speed speed);

/// Width and speed as ibnetdiscover prints them: "4xEDR", with question marks for what is unknown.
std::string to_string(const Link& link);
std::optional<Link> parse_link(std::string_view text);

/// PortInfo's codes, as `ibnetdiscover -f` and ibdiagnet print them. An unknown code gives 0.
std::uint8_t width_of_code(std::uint64_t code);
std::uint8_t data_lanes_of_code(std::uint64_t code);

}  // namespace fabric
}  // namespace ibweave
