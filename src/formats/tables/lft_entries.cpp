#include "formats/tables/lft_entries.h"

#include <algorithm>
#include <utility>

#include "formats/text/cursor.h"
#include "tables/changes.h"

namespace ibweave::formats {

LftEntries::LftEntries(LidMap& lids) : lids_(lids), ports_(kMaxUnicastLid + 1) {}

void LftEntries::start_table() {
  ++tables_;
  clear_row(std::span(ports_).first(std::exchange(end_, 0)));
  rising_ = true;
}

bool LftEntries::forget_unread_blocks() {
  if (end_ == 0 || !ports_[0].valid()) return false;
  for (std::size_t first = 0; first < end_; first += kLftBlockEntries) {
    const std::span block = std::span(ports_).subspan(first, std::min(kLftBlockEntries, end_ - first));
    if (!std::ranges::all_of(block, [](PortNumber port) { return !port.valid() || port == kManagementPort; })) break;
    clear_row(block);
  }
  ports_[0] = PortNumber();
  return true;
}

std::size_t LftEntries::routed() const {
  std::uint16_t count = 0;  // narrow, so that the loop is vectorised well
  for (const std::uint8_t port : std::span(reinterpret_cast<const std::uint8_t*>(ports_.data()), end_)) {
    count = static_cast<std::uint16_t>(count + (port != UINT8_MAX ? 1 : 0));
  }
  return count;
}

LftEntries::Result LftEntries::read_line(const LineScanner& scanner) {
  const std::string_view line = scanner.line();
  Cursor cursor(line);
  const std::optional lid = cursor.hex();
  const bool is_fdbs = cursor.take(":");
  const std::size_t port_at = line.size() - cursor.rest().size();
  const std::optional port = cursor.take("UNREACHABLE") ? PortNumber().index() : cursor.decimal();
  const std::size_t port_end = std::min(line.find_first_not_of("0123456789UNREACHBL", port_at), line.size());
  if (scanner.line_is_unfinished()) {
    const bool whole = is_fdbs ? port_end - port_at >= 3 : line.ends_with('\'') || line.ends_with(')');
    if (!port || !whole) return Result::kCut;
  }
  const bool blank_follows = line.substr(port_end).starts_with(' ');
  if (!lid || !port || (!cursor.at_end() && !cursor.take(":") && !cursor.take("#") && !blank_follows)) {
    scanner.fail_expecting("a hex LID and a decimal port");
  }
  if (*lid > kMaxUnicastLid) scanner.fail_expecting("a unicast LID, 0xbfff at most,");
  if (*port > PortNumber().index()) scanner.fail_expecting("a port from 0 to 255");
  if (ports_[*lid].valid() && ports_[*lid].index() != *port) {
    ports_[*lid] = PortNumber();
    rising_ = false;
    return Result::kContradiction;
  }
  ports_[*lid] = PortNumber(*port);
  rising_ = rising_ && *lid >= end_;
  end_ = std::max(end_, *lid + 1);
  Cursor comment(line.substr(port_end));
  const std::uint64_t guid = !is_fdbs && comment.take_through("portguid ") ? comment.hex().value_or(0) : 0;
  if (guid != 0 && lids_.learn(Lid(*lid), Guid{guid})) {
    // A comment that gives the LID its old GUID again would now be news.
    known_.forget_comments();
    ahead_.discard();
  }
  known_.remember(Lid(*lid), scanner.raw_line());
  return Result::kTaken;
}

void LftEntries::read_runs(LineScanner& scanner) {
  const std::span bytes(reinterpret_cast<std::uint8_t*>(ports_.data()), ports_.size());
  // Until one table has been read, no line is known.
  const InputFile* const file = tables_ > 1 && thread_count() > 1 ? scanner.regular_file() : nullptr;
  for (;;) {
    const RunsAhead::Found* const found = file == nullptr ? nullptr : ahead_.next(*file, scanner.offset(), known_);
    const std::size_t distance = found == nullptr ? SIZE_MAX : found->offset - scanner.offset();
    EntryRun run;
    if (distance == 0 && found->run.first_lid >= end_) {
      run = found->run;
      std::copy_n(found->ports, run.end_lid - run.first_lid, &bytes[run.first_lid]);
      scanner.skip_to(found->offset + run.bytes, run.lines);
    } else {
      run = known_.scan(scanner.buffered(), distance, end_, bytes);
      scanner.skip(run.bytes, run.lines);
    }
    if (run.lines == 0) return;
    end_ = run.end_lid;
  }
}

}  // namespace ibweave::formats
