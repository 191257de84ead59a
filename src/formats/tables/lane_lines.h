// What the readers of path SLs and of SL2VL tables share.
#pragma once

#include <optional>
#include <set>
#include <string>

#include <fmt/core.h>

#include "fabric/ids.h"
#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/line_scanner.h"
#include "support/text.h"

namespace ibweave::formats {

/// The GUID in `Switch 0x…, base LID 33, "sw0"` and the like, with which OpenSM heads a block.
inline std::optional<Guid> block_heading(std::string_view line) {
  Cursor cursor(line);
  if (!cursor.take("Switch") && !cursor.take("Channel Adapter") && !cursor.take("Router")) return std::nullopt;
  const std::optional guid = cursor.at_0x() ? cursor.hex() : std::nullopt;
  return guid ? std::optional(Guid{*guid}) : std::nullopt;
}

/// Lines about nodes that have left the fabric do no harm, but a file of nothing else is the wrong file.
class UnknownNodes {
 public:
  void note(Guid guid, const LineScanner& scanner) {
    if (guids_.empty()) first_ = fmt::format("{} in line {}", to_string(guid), scanner.location().line);
    guids_.insert(guid);
    check_node_total(guids_.size(), scanner.location());
  }

  void report(bool any_known, const LineScanner& scanner, Warnings& warnings) const {
    if (guids_.empty()) return;
    if (!any_known) {
      throw InputError({scanner.name()}, fmt::format("the fabric has none of these nodes, such as {}", first_),
                       "give the file that belongs to this fabric");
    }
    warnings.add({scanner.name()}, fmt::format("ignored the lines of {} that the fabric lacks, such as {}",
                                               counted(guids_.size(), "node"), first_));
  }

 private:
  std::set<Guid> guids_;
  std::string first_;
};

}  // namespace ibweave::formats
