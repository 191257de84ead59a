#include "formats/text/line_scanner.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::size_t kLeastRead = std::size_t{4} << 10;
constexpr std::size_t kMostRead = std::size_t{128} << 10;  // stays in the second-level cache
constexpr char kEscape = '\x1b';

bool is_plain_ascii(std::string_view text) {
  std::uint8_t odd = 0;  // no early exit, so that the loop is vectorised
  for (const char c : text) odd |= c == kEscape ? std::uint8_t{0x80} : static_cast<std::uint8_t>(c);
  return odd < 0x80;
}

/// The length of what a terminal or a web page has put at the start of `text`, and its readers do not see; or 0.
std::size_t invisible_length(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf") || text.starts_with("\xe2\x80\x8b")) return 3;  // U+FEFF, U+200B
  if (!text.starts_with("\x1b[")) return 0;
  const std::size_t last = text.find_first_not_of("0123456789;:?", 2);
  constexpr std::string_view kColourEraseOrMode = "mKhl";
  return last < text.size() && kColourEraseOrMode.find(text[last]) != std::string_view::npos ? last + 1 : 0;
}

std::size_t no_break_space_length(std::string_view text) {
  if (text.starts_with("\xc2\xa0")) return 2;
  return text.starts_with("\xe2\x80\xaf") || text.starts_with("\xe2\x80\x87") ? 3 : 0;  // U+202F, U+2007
}

void copy_as_seen(std::string_view text, std::string& seen) {
  seen.clear();
  const auto may_start_code = [](char c) { return c == kEscape || c == '\xc2' || c == '\xe2' || c == '\xef'; };
  for (;;) {
    const std::string_view plain(text.begin(), std::ranges::find_if(text, may_start_code));
    seen += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) return;
    const std::size_t invisible = invisible_length(text);
    const std::size_t space = no_break_space_length(text);
    if (invisible == 0) seen += space > 0 ? ' ' : text[0];
    text.remove_prefix(std::max<std::size_t>(invisible + space, 1));
  }
}

}  // namespace

LineScanner::LineScanner(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)), source_(std::move(source)), read_size_(kLeastRead) {}

bool LineScanner::next() {
  if (std::exchange(repeat_, false)) return true;
  std::size_t length = buffered().find('\n');
  for (std::size_t searched = buffered().size(); length == std::string_view::npos && refill();) {
    length = buffered().find('\n', std::exchange(searched, buffered().size()));
  }
  if (buffered().empty()) return false;

  unfinished_ = length == std::string_view::npos;
  if (unfinished_) refuse_carriage_returns();
  raw_line_ = buffered().substr(0, length);
  skip(raw_line_.size() + (unfinished_ ? 0 : 1), 1);
  if (!is_plain_ascii(raw_line_)) {
    copy_as_seen(raw_line_, seen_line_);
    raw_line_ = seen_line_;
  }
  line_ = trim(raw_line_);
  return true;
}

bool LineScanner::next_data() {
  for (std::size_t idle = 0; next(); ++idle) {
    if (!line_.empty() && line_[0] != '#') return true;
    if (idle == kMaxIdleLines) {
      fail(fmt::format("over {} lines in a row are blank or comments", with_commas(idle)), "remove them");
    }
  }
  return false;
}

void LineScanner::join_broken_description(std::size_t (*end_in)(std::string_view), std::string_view expected) {
  constexpr std::size_t kNodeDescriptionBytes = 64;
  const InputError error = error_expecting(expected);
  std::string joined(line_);
  for (std::size_t added = 1; added <= kNodeDescriptionBytes && next(); added += line_.size() + 1) {
    const std::size_t end = end_in(line_);
    if (end != 0 && !line_.empty()) joined += ' ';
    joined += line_;
    if (end > kNodeDescriptionBytes - added) continue;
    raw_line_ = line_ = seen_line_ = std::move(joined);
    return;
  }
  throw InputError(error);
}

void LineScanner::join_broken_quote(std::size_t start) {
  const std::size_t open = line_.find('"', start);
  if (open == std::string_view::npos || open != line_.rfind('"')) return;
  const auto lone_quote = [](std::string_view line) {
    return std::ranges::count(line, '"') == 1 ? line.find('"') : std::string_view::npos;
  };
  join_broken_description(lone_quote, "the closing quote of the description");
}

void LineScanner::skip_to(std::size_t place, std::size_t lines) {
  if (place - offset() <= buffered().size()) return skip(place - offset(), lines);
  source_->as_regular_file()->seek(place);
  skip(buffered().size(), lines);
  read_size_ = kLeastRead;  // another leap is likely to follow soon
}

bool LineScanner::refill() {
  throw_if_stopped();
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ >= kMaxLineBytes) {
    refuse_carriage_returns();
    throw InputError({name_, line_number_ + 1}, fmt::format("the line is longer than {} MiB", kMaxLineBytes >> 20),
                     "give a text file with newlines");
  }
  const std::size_t wanted = std::min(read_size_, kMaxLineBytes - end_);
  if (buffer_.size() < end_ + wanted) buffer_.resize(end_ + wanted);
  const std::size_t count = source_->read(std::span(buffer_).subspan(end_, wanted));
  end_ += count;
  if (count == wanted) read_size_ = std::min(4 * read_size_, kMostRead);
  return count > 0;
}

void LineScanner::refuse_carriage_returns() const {
  if (line_number_ > 0 || trim(buffered()).find('\r') == std::string_view::npos) return;
  throw InputError({name_, 1}, "the lines end in carriage returns alone", "convert the file with `tr '\\r' '\\n'`");
}

void LineScanner::fail(std::string_view cause, std::string_view cure) const {
  throw InputError(location(), cause, cure);
}

void LineScanner::fail_expecting(std::string_view expected) const { throw error_expecting(expected); }

InputError LineScanner::error_expecting(std::string_view expected) const {
  return {
      location(), fmt::format("expected {} in {}", expected, excerpt(line_)),
      unfinished_ ? "the file is cut short here: capture or copy it again" : "correct the line, or capture it again"};
}

}  // namespace ibweave::formats
