#include "formats/byte_source.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <unistd.h>
#include <zlib.h>

#include "support/error.h"

namespace ibweave {
namespace {

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path)
      : path_(path), file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw_system_error(path_, "open it", "check the path and its permissions");
    gzbuffer(file_.get(), 1U << 15);
  }

  std::size_t read(std::span<char> buffer) override {
    const int count = gzread(file_.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    if (count > 0) return static_cast<std::size_t>(count);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw_system_error(path_, "read it", "give a readable file");
    if (status == Z_BUF_ERROR) throw TruncatedInput({path_}, "the gzip data is cut short", "copy the file again");
    if (status != Z_OK) throw InputError({path_}, "the gzip data is damaged", "copy the file again");
    return 0;
  }

 private:
  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

/// Some text, followed by another source if there is one.
class TextSource final : public ByteSource {
 public:
  TextSource(std::string text, std::unique_ptr<ByteSource> rest) : text_(std::move(text)), rest_(std::move(rest)) {}

  std::size_t read(std::span<char> buffer) override {
    if (taken_ == text_.size()) return rest_ ? rest_->read(buffer) : 0;
    const std::size_t count = text_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  std::string text_;
  std::size_t taken_ = 0;
  std::unique_ptr<ByteSource> rest_;
};

void append_utf8(std::string& text, char32_t code) {
  const unsigned extra = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  constexpr std::array<char32_t, 4> kLead = {0x00, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLead[extra] | code >> (6 * extra));
  for (unsigned i = extra; i > 0; --i) text += static_cast<char>(0x80 | (code >> (6 * (i - 1)) & 0x3f));
}

class Utf16Source final : public ByteSource {
 public:
  Utf16Source(std::unique_ptr<ByteSource> source, bool big_endian)
      : source_(std::move(source)), big_endian_(big_endian) {}

  std::size_t read(std::span<char> buffer) override {
    while (decoded_.empty()) {
      const std::size_t count = source_->read(buffer);
      if (count == 0) return 0;
      for (const char byte : buffer.first(count)) take(static_cast<unsigned char>(byte));
    }
    const std::size_t count = decoded_.copy(buffer.data(), buffer.size());
    decoded_.erase(0, count);
    return count;
  }

 private:
  void take(char32_t byte) {
    half_read_ = !half_read_;
    if (half_read_) {
      first_byte_ = byte;
      return;
    }
    const char32_t unit = big_endian_ ? first_byte_ << 8 | byte : byte << 8 | first_byte_;
    if ((unit & 0xfc00) == 0xd800) {
      high_surrogate_ = unit & 0x3ff;
    } else {
      append_utf8(decoded_, (unit & 0xfc00) == 0xdc00 ? 0x10000 + (high_surrogate_ << 10 | (unit & 0x3ff)) : unit);
    }
  }

  std::unique_ptr<ByteSource> source_;
  bool big_endian_;
  bool half_read_ = false;
  char32_t first_byte_ = 0;
  char32_t high_surrogate_ = 0;
  std::string decoded_;
};

std::unique_ptr<ByteSource> as_utf8(std::unique_ptr<ByteSource> source) {
  std::string start(3, '\0');
  start.resize(source->read(start));
  const bool big_endian = start.starts_with("\xfe\xff");
  const bool utf16 = big_endian || start.starts_with("\xff\xfe");
  if (utf16) start.erase(0, 2);
  if (start == "\xef\xbb\xbf") start.clear();
  source = std::make_unique<TextSource>(std::move(start), std::move(source));
  if (utf16) return std::make_unique<Utf16Source>(std::move(source), big_endian);
  return source;
}

}  // namespace

std::unique_ptr<ByteSource> open_file(const std::string& path) { return as_utf8(std::make_unique<FileSource>(path)); }

std::unique_ptr<ByteSource> open_text(std::string text) {
  return as_utf8(std::make_unique<TextSource>(std::move(text), nullptr));
}

}  // namespace ibweave
