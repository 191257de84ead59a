#include "formats/topology/adaptive_signs.h"

#include "formats/text/packing.h"

namespace ibweave::formats {
namespace {

/// A spreadsheet pads the line with commas.
bool is_mark(std::string_view line, std::string_view mark) {
  return line.substr(0, line.find_first_of(", \t")) == mark;
}

/// False if the file or the next section comes before the section's end.
bool count_rows(LineScanner& scanner, std::size_t& rows) {
  while (scanner.next_data()) {
    if (scanner.line().starts_with("END_")) return true;
    if (scanner.line().starts_with("START_")) {
      scanner.unread();
      break;
    }
    rows += scanner.line().starts_with("Node") ? 0U : 1U;
  }
  return false;
}

}  // namespace

void pass_section(LineScanner& scanner, AdaptiveRouting& found) {
  bool is_broken = is_mark(scanner.line(), "END_AR_INFO");
  if (scanner.line().starts_with("START_")) {
    const bool is_ar_info = is_mark(scanner.line(), "START_AR_INFO");
    std::size_t rows = 0;
    is_broken = !count_rows(scanner, rows);
    if (is_ar_info && !is_broken && found != AdaptiveRouting::kOn) found = AdaptiveRouting::kOff;
    if (is_ar_info && rows > 0) found = AdaptiveRouting::kOn;
  }
  if (is_broken && found == AdaptiveRouting::kNotGiven) found = AdaptiveRouting::kCutOff;
}

bool shows_adaptive_routing(const std::string& path) {
  const bool has_groups = without_packing_suffix(path).ends_with(".far");
  if (!has_groups && !without_packing_suffix(path).ends_with(".db_csv")) return false;
  AdaptiveRouting found = AdaptiveRouting::kNotGiven;
  for (LineScanner scanner(path); scanner.next_data();) {
    if (has_groups && scanner.line().find("Switch") != std::string_view::npos) return true;
    pass_section(scanner, found);
  }
  return found == AdaptiveRouting::kOn;
}

}  // namespace ibweave::formats
