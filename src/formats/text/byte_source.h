// The bytes of an input as UTF-8, however it was saved.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "support/error.h"

namespace ibweave::formats {

/// Gzip data ends early. What was read before is sound.
class TruncatedInput : public InputError {
 public:
  using InputError::InputError;
};

class RegularFile;

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills the start of `buffer` and returns how much; 0 only at the end. Throws InputError.
  virtual std::size_t read(std::span<char> buffer) = 0;
  /// Null unless the bytes come from a file just as they lie there.
  virtual RegularFile* as_regular_file() { return nullptr; }
};

/// A source that can also be read at any place.
class RegularFile : public ByteSource {
 public:
  std::size_t read(std::span<char> buffer) final;
  RegularFile* as_regular_file() final { return this; }

  /// Fills all of `buffer`, unless the file ends first. Any thread may call this.
  [[nodiscard]] virtual std::size_t read_at(std::size_t offset, std::span<char> buffer) const = 0;
  /// As it was on opening.
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Where read() goes on.
  [[nodiscard]] std::size_t position() const { return position_; }
  void seek(std::size_t offset) { position_ = offset; }

 private:
  std::size_t position_ = 0;
};

/// What messages call the input at `path`.
std::string input_name(const std::string& path);

/// Opens a file, or standard input for "-". Undoes gzip, a byte-order mark and UTF-16, and refuses what is not text.
std::unique_ptr<ByteSource> open_file(const std::string& path);

/// The same for bytes in memory.
std::unique_ptr<ByteSource> open_text(std::string text);

}  // namespace ibweave::formats
