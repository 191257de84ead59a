#include "formats/entry_runs.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

namespace ibweave {
namespace {

constexpr std::size_t kLidColumns = 6;
constexpr std::size_t kPortDigits = 3;
constexpr std::size_t kMostTailBytes = 2048;
constexpr std::size_t kAllTailBytes = std::size_t{16} << 20;
/// A line's fixed columns are read as whole words, which may reach this far.
constexpr std::size_t kReach = 24;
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

/// "0x0004 " or "0x0004 :".
template <bool kIsFdbs>
std::uint64_t head_at(const char* line) {
  return kIsFdbs ? word_at(line) : word_at(line) << 8 >> 8;
}

/// The value of three digits, or something above 255.
std::uint32_t port_at(const char* text) {
  const std::uint32_t digits = (static_cast<std::uint32_t>(word_at(text)) ^ 0x303030U) & 0xffffffU;
  if ((((digits + 0x767676U) | digits) & 0x808080U) != 0) return UINT32_MAX;
  // The product gathers 10 * hundreds + tens in its second byte.
  return (digits * 0x0a01U >> 8 & 0xff) * 10 + (digits >> 16);
}

/// The hops that follow the port in an .fdbs file differ from switch to switch, and do not matter.
const char* after_fdbs_tail(const char* tail, const char* stop) {
  if (*tail == '\n') return tail + 1;
  if (*tail != ' ') return std::memcmp(tail, "\r\n", 2) == 0 ? tail + 2 : nullptr;
  const void* const newline = std::memchr(tail, '\n', static_cast<std::size_t>(stop - tail));
  return newline == nullptr ? nullptr : static_cast<const char*>(newline) + 1;
}

}  // namespace

void KnownEntries::remember(Lid lid, std::string_view line) {
  constexpr std::size_t kTailColumn = kLidColumns + 1 + kPortDigits;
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
    lines_.emplace_back();
  }
  Line& known = lines_[place];
  const bool same_tail =
      known.tail_size == tail.size() + 1 && tails_.compare(known.tail_offset, tail.size(), tail) == 0;
  known.head = is_fdbs ? head_at<true>(line.data()) : head_at<false>(line.data());
  known.lid = lid;
  if (same_tail && !is_fdbs) return;
  known.tail_size = 0;
  if (is_fdbs || tail.size() >= kMostTailBytes || tails_.size() >= kAllTailBytes) return;
  known.tail_offset = static_cast<std::uint32_t>(tails_.size());
  known.tail_size = static_cast<std::uint16_t>(tail.size() + 1);
  tails_.append(tail).push_back('\n');
}

template <bool kIsFdbs>
const KnownEntries::Line* KnownEntries::find(const char* text) const {
  std::uint16_t lid = 0;
  std::from_chars(text + 2, text + kLidColumns, lid, 16);
  if (lid > kMaxUnicastLid || line_of_[lid] == 0) return nullptr;
  const Line& known = lines_[line_of_[lid]];
  return known.head == head_at<kIsFdbs>(text) ? &known : nullptr;
}

inline const char* KnownEntries::after_tail(const Line& known, const char* tail, const char* stop) const {
  if (known.tail_size == 1) return *tail == '\n' ? tail + 1 : nullptr;
  const bool same = known.tail_size > 0 && known.tail_size <= stop - tail &&
                    std::memcmp(tail, tails_.data() + known.tail_offset, known.tail_size) == 0;
  return same ? tail + known.tail_size : nullptr;
}

template <bool kIsFdbs>
EntryRun KnownEntries::scan_form(std::string_view text, std::size_t limit, std::size_t least_lid,
                                 PortNumber* ports) const {
  constexpr std::size_t kPortColumn = kLidColumns + (kIsFdbs ? 3 : 1);
  const char* const stop = text.data() + text.size();
  const char* line = text.data();
  const Line* known = find<kIsFdbs>(line);
  if (known == nullptr) return {};
  const std::size_t first_lid = known->lid.index();
  std::size_t lines = 0;
  for (const char* const last = line + limit; line < last; ++lines, ++known) {
    if (known->head != head_at<kIsFdbs>(line)) [[unlikely]]
      known = find<kIsFdbs>(line);
    if (known == nullptr || known->lid.index() < least_lid ||
        (kIsFdbs && std::memcmp(line + kLidColumns + 1, ": ", 2) != 0))
      break;
    std::uint32_t port = port_at(line + kPortColumn);
    const char* const tail = line + kPortColumn + kPortDigits;
    const char* next = kIsFdbs ? after_fdbs_tail(tail, stop) : after_tail(*known, tail, stop);
    if (next == nullptr || port > PortNumber().index()) [[unlikely]] {
      if (!kIsFdbs || std::string_view(line + kPortColumn, kUnreachable.size()) != kUnreachable) break;
      port = PortNumber().index();
      next = line + kPortColumn + kUnreachable.size();
    }
    least_lid = known->lid.index() + 1;
    ports[least_lid - 1] = PortNumber(port);
    line = next;
  }
  return {static_cast<std::size_t>(line - text.data()), lines, first_lid, least_lid};
}

EntryRun KnownEntries::scan(std::string_view text, std::size_t limit, std::size_t least_lid,
                            std::span<PortNumber> ports) const {
  if (text.size() <= kReach) return {};
  limit = std::min(limit, text.size() - kReach);
  return text[kLidColumns + 1] == ':' ? scan_form<true>(text, limit, least_lid, ports.data())
                                      : scan_form<false>(text, limit, least_lid, ports.data());
}

RunsAhead::RunsAhead()
    : scratch_([] {
        return Scratch{std::vector<char>(1 + kBlockBytes + kMostTailBytes + kReach),
                       std::vector<PortNumber>(kMaxUnicastLid + 1)};
      }),
      blocks_(std::min(kBlocksPerThread * thread_count(), kMostBlocks)) {}

void RunsAhead::start_file() {
  discard();
  searched_to_ = 0;
}

const RunsAhead::Found* RunsAhead::next(const RegularFile& file, std::size_t offset, const KnownEntries& known) {
  if (offset >= searched_to_ && offset + 2 * kBlockBytes <= file.size()) search(file, offset, known);
  for (; block_ < blocks_in_use_; ++block_, run_ = 0) {
    for (const std::vector<Found>& runs = blocks_[block_].runs; run_ < runs.size(); ++run_) {
      if (runs[run_].offset >= offset) return &runs[run_];
    }
  }
  return nullptr;
}

void RunsAhead::search(const RegularFile& file, std::size_t offset, const KnownEntries& known) {
  blocks_in_use_ = std::min(blocks_.size(), (file.size() - offset + kBlockBytes - 1) / kBlockBytes);
  parallel_for(blocks_in_use_,
               [&](std::size_t i) { search_block(file, offset + i * kBlockBytes, i == 0, known, blocks_[i]); });
  searched_to_ = offset + blocks_in_use_ * kBlockBytes;
  block_ = run_ = 0;
}

/// A block has the lines that start in it.
void RunsAhead::search_block(const RegularFile& file, std::size_t offset, bool starts_line, const KnownEntries& known,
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
    std::ranges::fill(taken, PortNumber());
    at += run.bytes;
  }
  const PortNumber* ports = block.ports.data();
  for (Found& found : block.runs) found.ports = std::exchange(ports, ports + (found.run.end_lid - found.run.first_lid));
}

}  // namespace ibweave
