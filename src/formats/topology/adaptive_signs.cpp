#include "formats/topology/adaptive_signs.h"

#include <algorithm>

#include "formats/tables/table_kinds.h"
#include "formats/text/cursor.h"
#include "formats/text/packing.h"

namespace ibweave::formats {
namespace {

/// A spreadsheet pads the line with commas.
bool is_mark(std::string_view line, std::string_view mark) {
  return line.substr(0, line.find_first_of(", \t")) == mark;
}

/// One row of AR_INFO. Whether its numbers are hex or decimal is not known, so a packet may adapt if it may by either.
class AdaptiveSwitch {
 public:
  AdaptiveSwitch(const std::vector<std::string>& columns, std::string_view row)
      : columns_(columns), cells_(split(row, ",")) {}

  void add_to(AdaptiveTraffic& traffic) const {
    constexpr std::uint16_t kRcExempt = 2;
    const auto mask = [&](std::string_view is_on, std::string_view sls) {
      return (bits(is_on).certain & 1) != 0 ? bits(sls).possible : kAllBits;
    };
    traffic.sls |= mask("by_sl_en", "enable_by_sl_mask");
    if (bits("is_hbf_supported").possible != 0) traffic.hashed_sls |= mask("by_sl_hbf_en", "enable_by_sl_mask_hbf");
    traffic.has_rc = traffic.has_rc || (bits("by_transport_disable").certain & kRcExempt) == 0;
  }

 private:
  static constexpr std::uint16_t kAllBits = UINT16_MAX;

  struct Bits {
    std::uint16_t certain = 0;
    std::uint16_t possible = kAllBits;
  };

  [[nodiscard]] Bits bits(std::string_view name) const {
    const auto column = std::ranges::find(columns_, name);
    if (column == columns_.end() || cells_.size() != columns_.size()) return {};
    const std::string_view cell = trim(cells_[static_cast<std::size_t>(column - columns_.begin())]);
    std::optional<Bits> found;
    for (const std::optional value : {parse_hex_or_decimal(cell), parse_unsigned(cell, 16)}) {
      if (!value || *value > kAllBits) continue;
      if (!found) found = {kAllBits, 0};
      found->certain &= static_cast<std::uint16_t>(*value);
      found->possible |= static_cast<std::uint16_t>(*value);
    }
    return found.value_or(Bits());
  }

  const std::vector<std::string>& columns_;
  std::vector<std::string_view> cells_;
};

/// False if the file or the next section comes before the section's end.
template <class Visit>
bool for_each_row(LineScanner& scanner, Visit visit) {
  while (scanner.next_data()) {
    if (scanner.line().starts_with("END_")) return true;
    if (scanner.line().starts_with("START_")) {
      scanner.unread();
      break;
    }
    visit(scanner.line());
  }
  return false;
}

bool read_ar_info(LineScanner& scanner, Capture& found) {
  std::vector<std::string> columns;
  const bool is_whole = for_each_row(scanner, [&](std::string_view row) {
    if (row.starts_with("Node")) {
      columns.clear();
      for (const std::string_view name : split(row, ",")) columns.emplace_back(trim(name));
    } else {
      found.adaptive_routing = AdaptiveRouting::kOn;
      AdaptiveSwitch(columns, row).add_to(found.adaptive_traffic);
    }
  });
  if (!is_whole) AdaptiveSwitch(columns, "").add_to(found.adaptive_traffic);
  if (is_whole && found.adaptive_routing != AdaptiveRouting::kOn) found.adaptive_routing = AdaptiveRouting::kOff;
  return is_whole;
}

}  // namespace

void pass_section(LineScanner& scanner, Capture& found) {
  bool is_broken = is_mark(scanner.line(), "END_AR_INFO");
  if (is_mark(scanner.line(), "START_AR_INFO")) {
    is_broken = !read_ar_info(scanner, found);
  } else if (scanner.line().starts_with("START_")) {
    is_broken = !for_each_row(scanner, [](std::string_view /*row*/) {});
  }
  if (is_broken && found.adaptive_routing == AdaptiveRouting::kNotGiven)
    found.adaptive_routing = AdaptiveRouting::kCutOff;
}

bool shows_adaptive_routing(const std::string& path) {
  const bool has_groups = has_far_name(path);
  if (!has_groups && !without_packing_suffix(path).ends_with(".db_csv")) return false;
  Capture found;
  for (LineScanner scanner(path); scanner.next_data();) {
    if (has_groups && scanner.line().find("Switch") != std::string_view::npos) return true;
    pass_section(scanner, found);
  }
  return found.adaptive_routing == AdaptiveRouting::kOn;
}

}  // namespace ibweave::formats
