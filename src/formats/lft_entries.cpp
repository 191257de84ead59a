#include "formats/lft_entries.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/cursor.h"

namespace ibweave {
namespace {

constexpr std::size_t kMaxCommentBytes = std::size_t{16} << 20;
/// Makes any number that it is a digit of too large for a LID or a port.
constexpr std::uint32_t kNoDigit = 1U << 16;

constexpr std::array<std::uint32_t, 256> digit_values(std::uint32_t base) {
  std::array<std::uint32_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint32_t value = 0; value < base; ++value) {
    values[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
    values[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}

template <std::uint32_t kBase, std::size_t kDigits>
std::size_t fixed_number(const char* text) {
  static constexpr std::array<std::uint32_t, 256> kValues = digit_values(kBase);
  std::size_t number = 0;
  for (std::size_t i = 0; i < kDigits; ++i) number = number * kBase + kValues[static_cast<unsigned char>(text[i])];
  return number;
}

bool ends_a_number(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == ':' || c == '#'; }

}  // namespace

LftEntries::LftEntries(LidMap& lids) : lids_(lids), ports_(kMaxUnicastLid + 1), comment_of_(ports_.size()) {}

void LftEntries::clear() {
  std::fill_n(ports_.begin(), std::exchange(end_, 0), PortNumber());
  rising_ = true;
}

std::size_t LftEntries::routed() const {
  return static_cast<std::size_t>(std::ranges::count_if(ports(), &PortNumber::valid));
}

LftEntries::Result LftEntries::read(LineScanner& scanner) {
  if (const Result result = read_line(scanner); result != Result::kTaken) return result;
  is_fdbs_ ? read_run<true>(scanner) : read_run<false>(scanner);
  return Result::kTaken;
}

LftEntries::Result LftEntries::read_line(const LineScanner& scanner) {
  const std::string_view line = scanner.line();
  Cursor cursor(line);
  const std::optional lid = cursor.hex();
  is_fdbs_ = cursor.take(":");
  const std::size_t port_at = line.size() - cursor.rest().size();
  const std::optional port = cursor.take("UNREACHABLE") ? PortNumber().index() : cursor.decimal();
  const std::size_t port_end = std::min(line.find_first_not_of("0123456789UNREACHBL", port_at), line.size());
  if (scanner.line_is_unfinished()) {
    const bool whole = is_fdbs_ ? port_end - port_at >= 3 : line.ends_with('\'') || line.ends_with(')');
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
  const std::string_view raw = scanner.raw_line();
  if (!is_fdbs_) read_comment(Lid(*lid), raw.substr(static_cast<std::size_t>(line.data() - raw.data()) + port_end));
  return Result::kTaken;
}

void LftEntries::read_comment(Lid lid, std::string_view comment) {
  if (Cursor cursor(comment); cursor.take_through("portguid ")) {
    if (const std::optional guid = cursor.hex()) lids_.learn(lid, Guid{*guid});
  }
  Comment& kept = comment_of_[lid.index()];
  kept = {};
  if (comments_.size() + comment.size() >= kMaxCommentBytes) return;
  kept = {static_cast<std::uint32_t>(comments_.size()), static_cast<std::uint32_t>(comment.size() + 1)};
  comments_.append(comment).push_back('\n');
}

/// Takes lines with the tools' fixed columns and rising LIDs. Every switch repeats the same comment for a LID, so one
/// comparison with the last both finds the end of the line and shows that its GUID is no news.
template <bool kIsFdbs>
void LftEntries::read_run(LineScanner& scanner) {
  constexpr std::string_view kGap = kIsFdbs ? " : " : " ";
  constexpr std::size_t kColumns = 6 + kGap.size() + 3;
  const std::string_view text = scanner.buffered();
  const char* const stop = text.data() + text.size();
  const char* line = text.data();
  PortNumber* const ports = ports_.data();
  const Comment* const comment_of = comment_of_.data();
  const char* const comments = comments_.data();
  std::size_t end = end_;
  std::size_t lines = 0;
  for (; static_cast<std::size_t>(stop - line) > kColumns; ++lines) {
    const std::size_t lid = fixed_number<16, 4>(line + 2);
    const std::size_t port = fixed_number<10, 3>(line + kColumns - 3);
    if (std::memcmp(line, "0x", 2) != 0 || std::memcmp(line + 6, kGap.data(), kGap.size()) != 0) break;
    if (lid < end || lid > kMaxUnicastLid || port > kMaxPorts) break;
    const char* const rest = line + kColumns;
    const auto available = static_cast<std::size_t>(stop - rest);
    if constexpr (kIsFdbs) {
      const void* const newline = std::memchr(rest, '\n', available);
      if (newline == nullptr || !ends_a_number(*rest)) break;
      line = static_cast<const char*>(newline) + 1;
    } else {
      const auto [offset, size] = comment_of[lid];
      if (size == 0 || size > available || std::memcmp(rest, comments + offset, size) != 0) break;
      line = rest + size;
    }
    ports[lid] = PortNumber(port);
    end = lid + 1;
  }
  end_ = end;
  scanner.skip(static_cast<std::size_t>(line - text.data()), lines);
}

}  // namespace ibweave
