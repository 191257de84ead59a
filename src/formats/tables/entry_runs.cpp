#include "formats/tables/entry_runs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace ibweave::formats {
namespace {

constexpr std::size_t kLidColumns = 6;
constexpr std::size_t kPortDigits = 3;
constexpr std::size_t kTailColumn = kLidColumns + 1 + kPortDigits;
constexpr std::size_t kBareBytes = kTailColumn + 1;
constexpr std::size_t kGroupLines = 16;
constexpr std::size_t kMostTailBytes = 2048;
constexpr std::size_t kAllTailBytes = std::size_t{16} << 20;
/// A line's fixed columns are read as whole words, which may reach this far.
constexpr std::size_t kReach = 32;
constexpr std::uint8_t kNoRoute = PortNumber().index();
constexpr std::string_view kUnreachable = "UNREACHABLE\n";

constexpr std::size_t kBlockBytes = std::size_t{128} << 10;  // stays in the second-level cache
constexpr std::size_t kBlocksPerThread = 64;
constexpr std::size_t kMostBlocks = 512;
constexpr std::size_t kMostRunsInBlock = 1024;

/// The first byte is the lowest.
std::uint64_t word_at(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

/// "0x0004 :" or "0x0004 ".
std::uint64_t head_at(const char* line, bool is_fdbs) { return is_fdbs ? word_at(line) : word_at(line) << 8 >> 8; }

/// Up to 299, from the digits' values in the lowest three bytes. The product gathers them in its third byte.
std::uint32_t value_of(std::uint32_t digits) { return digits * (100U << 16 | 10U << 8 | 1U) >> 16 & 0x1ff; }

/// Whether a group of lines is `known`, but for ports below 200 in place of its zeros.
bool is_bare_group(const char* text, const char* known) {
  static constexpr auto kMost = [] {
    std::array<std::uint8_t, kGroupLines * kBareBytes> most{};
    for (std::size_t tail = kTailColumn; tail < most.size(); tail += kBareBytes) {
      most[tail - 3] = 1;
      most[tail - 2] = most[tail - 1] = 9;
    }
    return most;
  }();
  std::uint8_t excess = 0;
  for (std::size_t i = 0; i < kMost.size(); ++i) {
    excess |= static_cast<std::uint8_t>(std::max(static_cast<std::uint8_t>(text[i] ^ known[i]), kMost[i]) ^ kMost[i]);
  }
  return excess == 0;
}

/// The value of three digits, or something above 255. With `then_newline`, one must follow them.
std::uint32_t port_at(const char* text, bool then_newline) {
  const std::uint32_t digits =
      (static_cast<std::uint32_t>(word_at(text)) ^ 0x0a303030U) & (then_newline ? ~0U : 0xffffffU);
  // The sum sets a byte's top bit if it is above 2, 9, 9 or 0.
  if ((((digits + 0x7f76767dU) | digits) & 0x80808080U) != 0) return UINT32_MAX;
  return value_of(digits);
}

/// What follows the LID of a line.
struct Entry {
  std::uint32_t port = 0;
  const char* next = nullptr;  // the line after it; null if this one is not as expected
};

inline Entry commented_entry(const char* line, const char* stop, std::string_view comment) {
  const char* const tail = line + kTailColumn;
  if (comment.empty() || !std::string_view(tail, stop).starts_with(comment)) return {};
  return {port_at(line + kLidColumns + 1, false), tail + comment.size()};
}

/// The hops that follow the port in an .fdbs file differ from switch to switch, and do not matter.
inline const char* after_fdbs_tail(const char* tail, const char* stop) {
  constexpr std::string_view kUsual = "  : 00   : yes\n";
  constexpr std::uint64_t kHopDigits = 0x0f0f'0000'0000;
  if ((word_at(tail) & ~kHopDigits) == word_at(kUsual.data()) && word_at(tail + 7) == word_at(kUsual.data() + 7)) {
    return tail + kUsual.size();
  }
  if (*tail == '\n') return tail + 1;
  if (*tail != ' ') return std::memcmp(tail, "\r\n", 2) == 0 ? tail + 2 : nullptr;
  const void* const newline = std::memchr(tail, '\n', static_cast<std::size_t>(stop - tail));
  return newline == nullptr ? nullptr : static_cast<const char*>(newline) + 1;
}

inline Entry fdbs_entry(const char* line, const char* stop) {
  const char* const digits = line + kLidColumns + 3;
  if (std::memcmp(digits - 2, ": ", 2) != 0) return {};
  if (const std::uint32_t port = port_at(digits, false); port <= kNoRoute)
    return {port, after_fdbs_tail(digits + kPortDigits, stop)};
  return std::string_view(digits, stop).starts_with(kUnreachable) ? Entry{kNoRoute, digits + kUnreachable.size()}
                                                                  : Entry();
}

}  // namespace

void KnownEntries::remember(Lid lid, std::string_view line) {
  if (line.size() < kTailColumn || !line.starts_with("0x") || line[kLidColumns] != ' ') return;
  const bool is_fdbs = line[kLidColumns + 1] == ':';
  const std::string_view tail = line.substr(kTailColumn);
  const std::string_view digits = line.substr(2, kLidColumns - 2);
  if (digits.find_first_of(" \t:") != std::string_view::npos) return;
  if (!is_fdbs && line.find_first_not_of("0123456789", kLidColumns + 1) != (tail.empty() ? line.npos : kTailColumn))
    return;

  std::uint16_t& place = line_of_[lid.index()];
  if (place == 0) {
    place = static_cast<std::uint16_t>(lines_.size() - 1);
    if (rising_lines_ + 1 == place && lid > lines_[rising_lines_].lid) ++rising_lines_;
    lines_.emplace_back();
    bare_text_.append(line.substr(0, kLidColumns)).append(" 000\n");
  }
  Line& known = lines_[place];
  const bool same_tail =
      known.tail_size == tail.size() + 1 && tails_.compare(known.tail_offset, tail.size(), tail) == 0;
  known.head = head_at(line.data(), is_fdbs);
  known.lid = lid;
  if (same_tail && !is_fdbs) return;
  known.tail_size = 0;
  if (is_fdbs || tail.size() >= kMostTailBytes || tails_.size() >= kAllTailBytes) return;
  known.tail_offset = static_cast<std::uint32_t>(tails_.size());
  known.tail_size = static_cast<std::uint16_t>(tail.size() + 1);
  tails_.append(tail).push_back('\n');
  commented_.push_back(place);
}

void KnownEntries::forget_comments() {
  for (const std::uint16_t place : commented_) lines_[place].tail_size = 0;
  commented_.clear();
}

const KnownEntries::Line* KnownEntries::find(const char* line, bool is_fdbs) const {
  std::uint16_t lid = 0;
  std::from_chars(line + 2, line + kLidColumns, lid, 16);
  if (lid > kMaxUnicastLid || line_of_[lid] == 0) return nullptr;
  const Line& known = lines_[line_of_[lid]];
  return known.head == head_at(line, is_fdbs) ? &known : nullptr;
}

std::size_t KnownEntries::scan_groups(std::string_view text, const Line* first, std::uint8_t* ports) const {
  const auto skipped = static_cast<std::size_t>(first - lines_.data()) - 1;
  const std::size_t most = std::min(text.size() / kBareBytes, rising_lines_ - std::min(skipped, rising_lines_));
  const char* const known = bare_text_.data() + skipped * kBareBytes;
  std::size_t taken = 0;
  for (; taken + kGroupLines <= most; taken += kGroupLines) {
    const char* const group = text.data() + taken * kBareBytes;
    if (!is_bare_group(group, known + taken * kBareBytes)) break;
    for (std::size_t i = 0; i < kGroupLines; ++i) {
      const auto digits = static_cast<std::uint32_t>(word_at(group + i * kBareBytes + kLidColumns + 1));
      ports[first[taken + i].lid.index()] = static_cast<std::uint8_t>(value_of(digits & 0x0f0f0f));
    }
  }
  return taken;
}

template <KnownEntries::Form kForm>
EntryRun KnownEntries::scan_form(std::string_view text, std::size_t limit, std::size_t least_lid,
                                 std::uint8_t* ports) const {
  constexpr bool kIsFdbs = kForm == Form::kFdbs;
  const char* const stop = text.data() + text.size();
  const char* const tails = tails_.data();
  const char* line = text.data();
  const Line* known = find(line, kIsFdbs);
  if (known == nullptr) return {};
  const std::size_t first_lid = known->lid.index();
  std::size_t lines = 0;
  for (const char* const last = line + limit; line < last; ++lines, ++known) {
    if (known->head != head_at(line, kIsFdbs)) [[unlikely]] {
      known = find(line, kIsFdbs);
      if (known == nullptr) break;
    }
    const Entry entry = kIsFdbs ? fdbs_entry(line, stop)
                        : kForm == Form::kBare
                            ? Entry{port_at(line + kLidColumns + 1, true), line + kBareBytes}
                            : commented_entry(line, stop, {tails + known->tail_offset, known->tail_size});
    if (known->lid.index() < least_lid || entry.next == nullptr || entry.port > kNoRoute) [[unlikely]]
      break;
    ports[known->lid.index()] = static_cast<std::uint8_t>(entry.port);
    line = entry.next;
    if (kForm == Form::kBare && lines % kGroupLines == 0 && line < last) {
      const std::size_t taken = scan_groups({line, last}, known + 1, ports);
      lines += taken;
      known += taken;
      line += taken * kBareBytes;
    }
    least_lid = known->lid.index() + 1;
  }
  return {static_cast<std::size_t>(line - text.data()), lines, first_lid, least_lid};
}

EntryRun KnownEntries::scan(std::string_view text, std::size_t limit, std::size_t least_lid,
                            std::span<std::uint8_t> ports) const {
  if (text.size() <= kReach) return {};
  limit = std::min(limit, text.size() - kReach);
  if (text[kLidColumns + 1] == ':') return scan_form<Form::kFdbs>(text, limit, least_lid, ports.data());
  if (text[kTailColumn] == '\n') return scan_form<Form::kBare>(text, limit, least_lid, ports.data());
  return scan_form<Form::kCommented>(text, limit, least_lid, ports.data());
}

RunsAhead::RunsAhead()
    : scratch_([] {
        return Scratch{std::vector<char>(1 + kBlockBytes + kMostTailBytes + kReach),
                       std::vector<std::uint8_t>(kMaxUnicastLid + 1, kNoRoute)};
      }),
      blocks_(std::min(kBlocksPerThread * thread_count(), kMostBlocks)) {}

void RunsAhead::start_file() {
  discard();
  searched_to_ = 0;
}

const RunsAhead::Found* RunsAhead::next(const InputFile& file, std::size_t offset, const KnownEntries& known) {
  if (offset >= searched_to_ && offset + 2 * kBlockBytes <= file.size()) search(file, offset, known);
  for (; block_ < blocks_in_use_; ++block_, run_ = 0) {
    for (const std::vector<Found>& runs = blocks_[block_].runs; run_ < runs.size(); ++run_) {
      if (runs[run_].offset >= offset) return &runs[run_];
    }
  }
  return nullptr;
}

void RunsAhead::search(const InputFile& file, std::size_t offset, const KnownEntries& known) {
  blocks_in_use_ = std::min(blocks_.size(), (file.size() - offset + kBlockBytes - 1) / kBlockBytes);
  parallel_for(blocks_in_use_,
               [&](std::size_t i) { search_block(file, offset + i * kBlockBytes, i == 0, known, blocks_[i]); });
  searched_to_ = offset + blocks_in_use_ * kBlockBytes;
  block_ = run_ = 0;
}

/// A block has the lines that start in it.
void RunsAhead::search_block(const InputFile& file, std::size_t offset, bool starts_line, const KnownEntries& known,
                             Block& block) {
  Scratch& scratch = scratch_.local();
  const std::size_t before = starts_line ? 0 : 1;
  const std::string_view text(scratch.text.data(), file.read_at(offset - before, scratch.text));
  const auto next_line = [&](std::size_t at) { return std::min(text.find('\n', at), text.size()) + 1; };
  const std::size_t end = std::min(before + kBlockBytes, text.size());
  block.runs.clear();
  block.ports.clear();
  for (std::size_t at = starts_line ? 0 : next_line(0);
       at < end && block.runs.size() < kMostRunsInBlock && block.ports.size() < kBlockBytes;) {
    const EntryRun run = known.scan(text.substr(at), end - at, 0, scratch.ports);
    if (run.lines == 0) {
      at = next_line(at);
      continue;
    }
    const std::span taken = std::span(scratch.ports).subspan(run.first_lid, run.end_lid - run.first_lid);
    block.runs.push_back({offset - before + at, run});
    block.ports.insert(block.ports.end(), taken.begin(), taken.end());
    std::fill(taken.begin(), taken.end(), kNoRoute);
    at += run.bytes;
  }
  const std::uint8_t* ports = block.ports.data();
  for (Found& found : block.runs) found.ports = std::exchange(ports, ports + (found.run.end_lid - found.run.first_lid));
}

}  // namespace ibweave::formats
