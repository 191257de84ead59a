#include "formats/line_scanner.h"

#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{128} << 10;  // stays in the second-level cache

}  // namespace

LineScanner::LineScanner(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)), source_(std::move(source)), buffer_(kBufferBytes) {}

bool LineScanner::next() {
  if (std::exchange(repeat_, false)) return true;
  std::size_t length = buffered().find('\n');
  while (length == std::string_view::npos && refill()) length = buffered().find('\n');
  if (buffered().empty()) return false;

  unfinished_ = length == std::string_view::npos;
  raw_line_ = buffered().substr(0, length);
  line_ = trim(raw_line_);
  skip(raw_line_.size() + (unfinished_ ? 0 : 1), 1);
  if (unfinished_ && line_number_ == 1 && raw_line_.find('\r') < raw_line_.size() - 1) {
    fail("the lines end in carriage returns alone", "convert the file with `tr '\\r' '\\n'`");
  }
  return true;
}

bool LineScanner::next_data() {
  while (next()) {
    if (!line_.empty() && line_[0] != '#') return true;
  }
  return false;
}

bool LineScanner::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == kMaxLineBytes) {
    throw InputError({name_, line_number_ + 1}, fmt::format("the line is longer than {} MiB", kMaxLineBytes >> 20),
                     "give a text file with newlines");
  }
  if (end_ == buffer_.size()) buffer_.resize(2 * end_);
  const std::size_t count = source_->read(std::span(buffer_).subspan(end_));
  end_ += count;
  return count > 0;
}

void LineScanner::fail(std::string_view cause, std::string_view cure) const {
  throw InputError(location(), cause, cure);
}

void LineScanner::fail_expecting(std::string_view expected) const {
  fail(fmt::format("expected {} in {}", expected, excerpt(line_)),
       unfinished_ ? "the file is cut short here: capture or copy it again" : "correct the line, or capture it again");
}

}  // namespace ibweave
