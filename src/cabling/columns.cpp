#include "cabling/columns.h"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

#include "cabling/sheet.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

enum class CableSide : std::uint8_t { kNear, kFar, kUnsaid };

struct Heading {
  std::size_t column = 0;
  CableSide side = CableSide::kUnsaid;
};

constexpr std::string_view kNearWords = "start source src from local near a aside aend sidea enda 1";
constexpr std::string_view kFarWords =
    "end destination dest dst to remote peer far target neighbor b z bside zside bend zend sideb endb 2";
constexpr std::string_view kDeviceWords =
    "device devicename name node nodename host hostname switch switchname system systemname";
constexpr std::string_view kPortWords =
    "port hcaport portnumber portnum portno portname portlabel deviceport switchport interface";

/// "#Fields:Start Device" is "startdevice".
std::string heading_key(std::string_view cell) {
  constexpr std::size_t kLongest = 64;
  std::string key = lower_case(cell.substr(0, kLongest));
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key.starts_with("fields") ? key.substr(6) : key;
}

std::optional<CableSide> side_in(std::string_view key, std::string_view nouns) {
  for (const std::string_view noun : split(nouns, " ")) {
    if (!key.starts_with(noun) && !key.ends_with(noun)) continue;
    const std::string_view rest =
        key.starts_with(noun) ? key.substr(noun.size()) : key.substr(0, key.size() - noun.size());
    if (rest.empty()) return CableSide::kUnsaid;
    if (std::ranges::count(split(kNearWords, " "), rest) > 0) return CableSide::kNear;
    if (std::ranges::count(split(kFarWords, " "), rest) > 0) return CableSide::kFar;
  }
  return std::nullopt;
}

bool has_both_sides(const std::vector<Heading>& two) {
  return two[0].side != two[1].side && two[0].side != CableSide::kUnsaid && two[1].side != CableSide::kUnsaid;
}

/// Of more than two, those that say their side.
std::vector<Heading> headings_among(std::span<const std::string> row, std::string_view nouns) {
  std::vector<Heading> all;
  std::vector<Heading> sided;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::optional side = row[column].empty() ? std::nullopt : side_in(heading_key(row[column]), nouns);
    if (side) all.push_back({column, *side});
    if (side && side != CableSide::kUnsaid) sided.push_back(all.back());
  }
  return sided.size() == 2 && has_both_sides(sided) ? sided : all;
}

/// "Source" alone, beside "Source Port", is a device too, unless two others say their sides.
std::vector<Heading> with_bare_sides(std::span<const std::string> row, std::vector<Heading> found) {
  if (found.size() == 2 && (has_both_sides(found) || found[0].side == found[1].side)) return found;
  std::erase_if(found, [](const Heading& one) { return one.side == CableSide::kUnsaid; });
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::optional side = side_in(heading_key(row[column]) + "device", "device");
    if (side && side != CableSide::kUnsaid) found.push_back({column, *side});
  }
  std::ranges::sort(found, {}, &Heading::column);
  return found;
}

[[noreturn]] void fail_ambiguous(std::span<const std::string> row, const std::vector<Heading>& headings,
                                 std::string_view doubt, const Location& where) {
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string> listed;
  for (const Heading& one : std::span(headings).first(std::min(headings.size(), kMostListed)))
    listed.push_back(fmt::format("{} (column {})", excerpt(row[one.column]), one.column + 1));
  throw InputError(where, fmt::format("the columns are ambiguous: {} {}", doubt, join(listed, ", ")),
                   "choose with --plan-columns DEVICE,PORT,DEVICE,PORT, by number, letter or heading");
}

}  // namespace

std::optional<PlanColumns> find_columns(std::span<const std::string> row, const Location& where) {
  std::vector<Heading> ports = headings_among(row, kPortWords);
  if (ports.size() < 2) return std::nullopt;
  std::vector<Heading> devices = headings_among(row, kDeviceWords);
  if (std::vector<Heading> sided = with_bare_sides(row, devices);
      devices.empty() || (sided.size() == 2 && has_both_sides(sided)))
    devices = std::move(sided);
  if (devices.size() < 2) return std::nullopt;
  if (devices.size() > 2) fail_ambiguous(row, devices, "the two devices could be any of", where);
  if (ports.size() > 2) fail_ambiguous(row, ports, "the two ports could be any of", where);
  const auto is_said = [](const Heading& one) { return one.side != CableSide::kUnsaid; };
  const auto starts_far = [](const std::vector<Heading>& two) {
    return two[0].side == CableSide::kFar || two[1].side == CableSide::kNear;
  };
  if (std::ranges::any_of(devices, is_said) && std::ranges::any_of(ports, is_said)) {
    if (devices[0].side == devices[1].side || ports[0].side == ports[1].side)
      fail_ambiguous(row, devices[0].side == devices[1].side ? devices : ports, "one end has both", where);
    if (starts_far(devices)) std::swap(devices[0], devices[1]);
    if (starts_far(ports)) std::swap(ports[0], ports[1]);
  } else if (std::max(devices[0].column, ports[0].column) > std::min(devices[1].column, ports[1].column)) {
    fail_ambiguous(row, ports, "nothing says which device has", where);
  }
  return PlanColumns{devices[0].column, ports[0].column, devices[1].column, ports[1].column};
}

std::optional<PlanColumns> find_chosen_columns(std::span<const std::string> row,
                                               std::span<const std::string> headings) {
  PlanColumns columns{};
  std::vector<std::string> unused;
  for (const std::string& cell : row) unused.push_back(lower_case(cell.starts_with('#') ? cell.substr(1) : cell));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto found =
        std::ranges::find(unused, lower_case(headings[i].starts_with('#') ? headings[i].substr(1) : headings[i]));
    if (found == unused.end()) return std::nullopt;
    found->clear();
    columns[i] = static_cast<std::size_t>(found - unused.begin());
  }
  return columns;
}

std::optional<PlanColumns> columns_by_place(std::span<const std::string> places) {
  PlanColumns columns{};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t number = parse_unsigned(places[i]).value_or(places[i].size() <= 2 ? column_number(places[i]) : 0);
    if (number == 0 || number > kMaxColumns) return std::nullopt;
    columns[i] = number - 1;
  }
  return columns;
}

}  // namespace ibweave::cabling
