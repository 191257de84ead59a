// The one way in which text is read: line by line, in bounded memory, with the place for error messages.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/byte_source.h"
#include "support/error.h"

namespace ibweave::formats {

/// A line comes as its reader would see it: without colour codes and marks of no width, and with blanks for no-break
/// spaces.
class LineScanner {
 public:
  /// A file, or standard input for "-".
  explicit LineScanner(const std::string& path) : LineScanner(input_name(path), open_file(path)) {}
  LineScanner(std::string name, std::unique_ptr<ByteSource> source);

  /// Moves to the next line; false at the end.
  bool next();
  /// Moves to the next line that is neither blank nor a `#` comment.
  bool next_data();
  /// Makes next() stay on the current line once.
  void unread() { repeat_ = true; }

  /// ibdiagnet prints a node's description as it is, so one that holds a line break spreads a record over several
  /// lines. This makes one line of the current one, which stops inside a description, and those that follow. `end_in`
  /// gives the place in a line at which a description ends that began above, or npos. Line breaks become blanks, except
  /// at its end. Fails at the current line, naming what was `expected`, unless that end comes within a description's 64
  /// bytes.
  void join_broken_description(std::size_t (*end_in)(std::string_view), std::string_view expected);
  /// The same for a description in double quotes, if the line has just one of them from `start` on.
  void join_broken_quote(std::size_t start = 0);

  /// The current line without white space at either end. Valid until the scanner moves.
  [[nodiscard]] std::string_view line() const { return line_; }
  /// With its indentation.
  [[nodiscard]] std::string_view raw_line() const { return raw_line_; }
  /// True for a last line without a newline, which may have been cut short.
  [[nodiscard]] bool line_is_unfinished() const { return unfinished_; }

  /// The name in the result lives as long as the scanner.
  [[nodiscard]] Location location() const { return {name_, line_number_}; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void fail(std::string_view cause, std::string_view cure) const;
  /// Fails because the current line lacks something, and blames a cut if it is unfinished.
  [[noreturn]] void fail_expecting(std::string_view expected) const;
  template <class T>
  T require(const std::optional<T>& value, std::string_view expected) const {
    if (!value) fail_expecting(expected);
    return *value;
  }

  /// Runs a reader. Damaged packed data is nonsense long before its checksum comes, so if the reader fails, that is
  /// looked at first.
  template <class Read>
  auto blaming_damage(Read read) {
    try {
      return read();
    } catch (const InputError&) {
      source_->rule_out_damage();
      throw;
    }
  }

  /// For readers of bulk data: the text after the current line that is in memory. It may end inside a line.
  [[nodiscard]] std::string_view buffered() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Passes over the first `bytes` of buffered(), which make `lines` whole lines.
  void skip(std::size_t bytes, std::size_t lines) {
    begin_ += bytes;
    line_number_ += lines;
  }

  /// The input, if it can be read at any place; else null. Only then may the two functions below be used.
  [[nodiscard]] const InputFile* regular_file() const { return source_->as_regular_file(); }
  /// Where buffered() starts in that file.
  [[nodiscard]] std::size_t offset() const { return regular_file()->position() - buffered().size(); }
  /// Passes over `lines` whole lines up to a later `place` in it, without reading them.
  void skip_to(std::size_t place, std::size_t lines);

 private:
  bool refill();
  [[nodiscard]] InputError error_expecting(std::string_view expected) const;
  void refuse_carriage_returns() const;

  std::string name_;
  std::unique_ptr<ByteSource> source_;
  std::vector<char> buffer_;
  std::size_t read_size_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string seen_line_;  // for a line that is not plain
  std::string_view raw_line_;
  std::string_view line_;
  std::size_t line_number_ = 0;
  bool unfinished_ = false;
  bool repeat_ = false;
};

}  // namespace ibweave::formats
