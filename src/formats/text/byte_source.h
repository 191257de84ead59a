// The bytes of an input as UTF-8, however it was saved.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "support/descriptor.h"

namespace ibweave::formats {

class InputFile;

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills the start of `buffer` and returns how much; 0 only at the end. Throws InputError.
  virtual std::size_t read(std::span<char> buffer) = 0;
  /// Null unless the bytes come from a regular file just as they lie there.
  virtual InputFile* as_regular_file() { return nullptr; }
  /// Uses up the bytes, if they have a checksum, and throws InputError if that is wrong.
  virtual void rule_out_damage() {}
};

/// Not mapped into memory: OpenSM rewrites its dumps in place, and a mapped file that shrinks kills its reader.
class InputFile final : public ByteSource {
 public:
  /// A file, a pipe, or standard input for "-".
  explicit InputFile(const std::string& path);

  std::size_t read(std::span<char> buffer) override;
  InputFile* as_regular_file() override { return size_ ? this : nullptr; }

  // The rest is for regular files.

  /// Fills all of `buffer`, unless the file ends first. Any thread may call this.
  [[nodiscard]] std::size_t read_at(std::size_t offset, std::span<char> buffer) const;
  /// As it was on opening.
  [[nodiscard]] std::size_t size() const { return size_.value_or(0); }
  /// Where read() goes on.
  [[nodiscard]] std::size_t position() const { return position_; }
  void seek(std::size_t offset) { position_ = offset; }

 private:
  [[nodiscard]] std::size_t checked(ssize_t count) const;

  std::string name_;
  Descriptor descriptor_;
  std::optional<std::size_t> size_;
  std::size_t position_ = 0;
};

/// What messages call the input at `path`.
inline std::string input_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

/// Opens a file, or standard input for "-". Undoes packing, a byte-order mark and UTF-16, and refuses what is not text.
std::unique_ptr<ByteSource> open_file(const std::string& path);

/// The same for bytes in memory.
std::unique_ptr<ByteSource> open_text(std::string text, std::string_view name = {});

}  // namespace ibweave::formats
