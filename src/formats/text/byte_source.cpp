#include "formats/text/byte_source.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <string_view>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>

#include "formats/text/packing.h"
#include "support/assert.h"

namespace ibweave::formats {
namespace {

using Source = std::unique_ptr<ByteSource>;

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
  void rule_out_damage() override {
    if (rest_) rest_->rule_out_damage();
  }

 private:
  std::string text_;
  std::size_t taken_ = 0;
  Source rest_;
};

/// Its byte-order mark comes first.
class Utf16Source final : public ByteSource {
 public:
  Utf16Source(Source source, std::string_view name)
      : source_(std::move(source)), name_(name), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw_system_error(name, "convert it", "save it as UTF-8");
  }
  ~Utf16Source() override { iconv_close(converter_); }

  std::size_t read(std::span<char> buffer) override {
    while (narrow_.empty()) {
      const std::size_t count = source_->read(buffer);
      if (count == 0) return 0;
      wide_.append(buffer.data(), count);
      narrow_.resize(2 * wide_.size());
      std::array next = {wide_.data(), narrow_.data()};
      std::array left = {wide_.size(), narrow_.size()};
      if (iconv(converter_, &next[0], &left[0], &next[1], &left[1]) == SIZE_MAX && errno == EILSEQ)
        throw InputError({name_}, "the UTF-16 text is damaged", "save it again, as UTF-8");
      wide_.erase(0, wide_.size() - left[0]);
      narrow_.resize(narrow_.size() - left[1]);
    }
    const std::size_t count = narrow_.copy(buffer.data(), buffer.size());
    narrow_.erase(0, count);
    return count;
  }
  void rule_out_damage() override { source_->rule_out_damage(); }

 private:
  Source source_;
  std::string name_;
  iconv_t converter_;
  std::string wide_;  // between reads, part of a character
  std::string narrow_;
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
  Source resume(std::size_t skipped = 0) {
    InputFile* const file = source_->as_regular_file();
    if (file == nullptr) return std::make_unique<TextSource>(bytes_.substr(skipped), std::move(source_));
    file->seek(file->position() - bytes_.size() + skipped);
    return std::move(source_);
  }

 private:
  Source source_;
  std::string bytes_ = std::string(512, '\0');
};

Source as_text(Source source, std::string_view name) {
  Opening start(std::move(source));
  const Packing* const outer = packing_of(start.bytes());
  if (outer != nullptr) start = Opening(unpack(*outer, start.resume(), name));
  const auto refuse_packing = [&](const std::string& how) {
    throw InputError({name}, "the file is packed with " + how,
                     "give text that is plain, or packed once with gzip, xz, zstd or bzip2");
  };
  if (const Packing* const inner = packing_of(start.bytes()); inner != nullptr && outer != nullptr)
    refuse_packing(fmt::format(fmt::runtime(inner == outer ? "{} twice" : "{} and {}"), inner->packer, outer->packer));
  if (start.bytes().starts_with("PK\x03\x04")) refuse_packing("zip, as spreadsheets are too");
  if (start.bytes().starts_with("\xfe\xff") || start.bytes().starts_with("\xff\xfe"))
    start = Opening(std::make_unique<Utf16Source>(start.resume(), name));
  if (4 * static_cast<std::size_t>(std::ranges::count(start.bytes(), '\0')) > start.bytes().size()) {
    throw InputError({name}, "the file is full of NUL bytes, like an archive or UTF-16 without a byte-order mark",
                     "unpack it, or save it as UTF-8");
  }
  return start.resume(start.bytes().starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(input_name(path)),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!descriptor_.is_open()) throw_system_error(name_, "open it", "check the path and its permissions");
  struct stat status {};
  if (fstat(descriptor_.number(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  size_ = checked(status.st_size);
  position_ = checked(lseek(descriptor_.number(), 0, SEEK_CUR));
}

std::size_t InputFile::checked(ssize_t count) const {
  if (count < 0) throw_system_error(name_, "read it", "give a readable file");
  return static_cast<std::size_t>(count);
}

std::size_t InputFile::read(std::span<char> buffer) {
  if (!size_) return checked(TEMP_FAILURE_RETRY(::read(descriptor_.number(), buffer.data(), buffer.size())));
  const std::size_t count = read_at(position_, buffer);
  position_ += count;
  return count;
}

std::size_t InputFile::read_at(std::size_t offset, std::span<char> buffer) const {
  IBWEAVE_ASSERT(size_.has_value());
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < buffer.size(); filled += count) {
    const auto place = static_cast<off_t>(offset + filled);
    count = checked(TEMP_FAILURE_RETRY(pread(descriptor_.number(), &buffer[filled], buffer.size() - filled, place)));
  }
  return filled;
}

Source open_file(const std::string& path) { return as_text(std::make_unique<InputFile>(path), input_name(path)); }

Source open_text(std::string text, std::string_view name) {
  return as_text(std::make_unique<TextSource>(std::move(text), nullptr), name);
}

}  // namespace ibweave::formats
