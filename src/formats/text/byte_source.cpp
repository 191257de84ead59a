#include "formats/text/byte_source.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "fabric/limits.h"

namespace ibweave::formats {
namespace {

using Source = std::unique_ptr<ByteSource>;

constexpr std::string_view kGzipMagic = "\x1f\x8b";

class OpenInput {
 public:
  explicit OpenInput(const std::string& path)
      : name_(input_name(path)),
        descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw_system_error(name_, "open it", "check the path and its permissions");
  }
  OpenInput(OpenInput&& other) noexcept
      : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~OpenInput() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// The count that `read(descriptor)` returns, once no signal gets in its way.
  template <class Read>
  [[nodiscard]] std::size_t checked(Read read) const {
    for (;;) {
      if (const ssize_t count = read(descriptor_); count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw_system_error(name_, "read it", "give a readable file");
    }
  }

 private:
  std::string name_;
  int descriptor_;
};

class StreamSource final : public ByteSource {
 public:
  explicit StreamSource(OpenInput input) : input_(std::move(input)) {}

  std::size_t read(std::span<char> buffer) override {
    return input_.checked([&](int descriptor) { return ::read(descriptor, buffer.data(), buffer.size()); });
  }

 private:
  OpenInput input_;
};

/// Not mapped into memory: OpenSM rewrites its dumps in place, and a mapped file that shrinks kills its reader.
class DiskSource final : public RegularFile {
 public:
  DiskSource(OpenInput input, std::size_t size) : input_(std::move(input)), size_(size) {
    seek(input_.checked([](int descriptor) { return lseek(descriptor, 0, SEEK_CUR); }));
  }

  [[nodiscard]] std::size_t read_at(std::size_t offset, std::span<char> buffer) const override {
    std::size_t filled = 0;
    for (std::size_t count = 1; count > 0 && filled < buffer.size(); filled += count) {
      count = input_.checked([&](int descriptor) {
        return pread(descriptor, buffer.data() + filled, buffer.size() - filled, static_cast<off_t>(offset + filled));
      });
    }
    return filled;
  }

  [[nodiscard]] std::size_t size() const override { return size_; }

 private:
  OpenInput input_;
  std::size_t size_;
};

class GzipSource final : public ByteSource {
 public:
  GzipSource(Source source, std::string_view name) : source_(std::move(source)), name_(name) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  std::size_t read(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out == buffer.size() && unpack()) continue;
    const std::size_t count = buffer.size() - stream_.avail_out;
    unpacked_ += count;
    if (unpacked_ > std::max(kFreeGzipBytes, kMaxGzipRatio * packed_)) {
      throw InputError({name_}, fmt::format("the gzip data unpacks to over {} times its size", kMaxGzipRatio),
                       "no real dump does; if this one is meant, unpack it with gunzip");
    }
    return count;
  }

 private:
  /// False at the end. A file may hold several members, and padding after the last.
  bool unpack() {
    if (stream_.avail_in == 0) {
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      packed_ += stream_.avail_in = static_cast<uInt>(source_->read(input_));
    }
    if (between_members_ && (stream_.avail_in == 0 || *stream_.next_in == 0)) return false;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    between_members_ = status == Z_STREAM_END;
    if (between_members_) return inflateReset(&stream_) == Z_OK;
    if (status == Z_BUF_ERROR) throw TruncatedInput({name_}, "the gzip data is cut short", "copy the file again");
    if (status != Z_OK) throw InputError({name_}, "the gzip data is damaged", "copy the file again");
    return true;
  }

  Source source_;
  std::string name_;
  std::vector<char> input_ = std::vector<char>(std::size_t{32} << 10);
  z_stream stream_{};
  std::size_t packed_ = 0;
  std::size_t unpacked_ = 0;
  bool between_members_ = false;
};

/// Some text, followed by another source if there is one.
class TextSource final : public ByteSource {
 public:
  TextSource(std::string text, Source rest) : text_(std::move(text)), rest_(std::move(rest)) {}

  std::size_t read(std::span<char> buffer) override {
    if (taken_ == text_.size()) return rest_ ? rest_->read(buffer) : 0;
    const std::size_t count = text_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  std::string text_;
  std::size_t taken_ = 0;
  Source rest_;
};

void append_utf8(std::string& text, char32_t code) {
  const unsigned extra = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  constexpr std::array<char32_t, 4> kLead = {0x00, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLead[extra] | code >> (6 * extra));
  for (unsigned i = extra; i > 0; --i) text += static_cast<char>(0x80 | (code >> (6 * (i - 1)) & 0x3f));
}

class Utf16Source final : public ByteSource {
 public:
  Utf16Source(Source source, bool big_endian) : source_(std::move(source)), big_endian_(big_endian) {}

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

  Source source_;
  bool big_endian_;
  bool half_read_ = false;
  char32_t first_byte_ = 0;
  char32_t high_surrogate_ = 0;
  std::string decoded_;
};

/// The first bytes of a source, which tell how it was saved.
class Opening {
 public:
  explicit Opening(Source source) : source_(std::move(source)) {
    std::size_t filled = 0;
    for (std::size_t count = 1; count > 0 && filled < bytes_.size(); filled += count) {
      count = source_->read(std::span(bytes_).subspan(filled));
    }
    bytes_.resize(filled);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// The source again, without its first `skipped` bytes.
  Source resume(std::size_t skipped) {
    RegularFile* const file = source_->as_regular_file();
    if (file == nullptr) return std::make_unique<TextSource>(bytes_.substr(skipped), std::move(source_));
    file->seek(file->position() - bytes_.size() + skipped);
    return std::move(source_);
  }

 private:
  Source source_;
  std::string bytes_ = std::string(512, '\0');
};

void require_text(std::string_view start, std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kPackers = {
      {{"\xfd\x37zXZ", "xz"},
       {"BZh91AY", "bzip2"},
       {"\x28\xb5\x2f\xfd", "zstd"},
       {"PK\x03\x04", "zip, as spreadsheets are too"},
       {kGzipMagic, "gzip twice"}}};
  for (const auto& [magic, packer] : kPackers) {
    if (!start.starts_with(magic)) continue;
    throw InputError({name}, fmt::format("the file is packed with {}", packer), "give plain or gzipped text");
  }
  if (4 * static_cast<std::size_t>(std::ranges::count(start, '\0')) > start.size()) {
    throw InputError({name}, "the file is full of NUL bytes, like an archive or UTF-16 without a byte-order mark",
                     "unpack it, or save it as UTF-8");
  }
}

Source as_text(Source source, std::string_view name) {
  Opening start(std::move(source));
  if (start.bytes().starts_with(kGzipMagic)) start = Opening(std::make_unique<GzipSource>(start.resume(0), name));
  if (const bool big_endian = start.bytes().starts_with("\xfe\xff");
      big_endian || start.bytes().starts_with("\xff\xfe")) {
    start = Opening(std::make_unique<Utf16Source>(start.resume(2), big_endian));
  }
  require_text(start.bytes(), name);
  return start.resume(start.bytes().starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace

std::size_t RegularFile::read(std::span<char> buffer) {
  const std::size_t count = read_at(position_, buffer);
  position_ += count;
  return count;
}

std::string input_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

std::unique_ptr<ByteSource> open_file(const std::string& path) {
  OpenInput input(path);
  struct stat status {};
  if (fstat(input.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return as_text(std::make_unique<StreamSource>(std::move(input)), input_name(path));
  }
  return as_text(std::make_unique<DiskSource>(std::move(input), static_cast<std::size_t>(status.st_size)),
                 input_name(path));
}

std::unique_ptr<ByteSource> open_text(std::string text) {
  return as_text(std::make_unique<TextSource>(std::move(text), nullptr), {});
}

}  // namespace ibweave::formats
