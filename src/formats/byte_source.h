// The bytes of an input as UTF-8, however it was saved.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "support/error.h"

namespace ibweave {

/// Gzip data ends early. What was read before is sound.
class TruncatedInput : public InputError {
 public:
  using InputError::InputError;
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Fills the start of `buffer` and returns how much; 0 only at the end. Throws InputError.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

/// Opens a file, or standard input for "-". Undoes gzip, a byte-order mark and UTF-16.
std::unique_ptr<ByteSource> open_file(const std::string& path);

/// The same for bytes in memory, without gzip.
std::unique_ptr<ByteSource> open_text(std::string text);

}  // namespace ibweave
