#include "formats/text/packing.h"

#include <algorithm>
#include <exception>
#include <new>
#include <utility>
#include <vector>

#include <archive.h>
#include <fmt/core.h>
#include <zlib.h>

#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

/// libarchive is told the filter. Left to choose, it takes off up to 25 layers, and no limit sees the inner ones.
constexpr auto kPackings = std::to_array<Packing>({{"gzip", "\x1f\x8b", ARCHIVE_FILTER_GZIP},
                                                   {"xz", "\xfd\x37zXZ", ARCHIVE_FILTER_XZ},
                                                   {"zstd", "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
                                                   {"zstd", "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD},  // by pzstd
                                                   {"bzip2", "BZh", ARCHIVE_FILTER_BZIP2}});

/// The others look further back than gzip, to the previous switch's table, and shrink a sound dump over 2,000 times.
constexpr std::size_t kMaxLongRangeRatio = 10'000;

/// Holds a library's unpacking to the limits, and words its failures.
class Unpacker : public ByteSource {
 public:
  Unpacker(const Packing& packing, std::unique_ptr<ByteSource> packed, std::string_view file)
      : packing_(packing), packed_(std::move(packed)), file_(file) {}

  std::size_t read(std::span<char> buffer) final {
    const std::size_t count = unpack_into(buffer);
    unpacked_bytes_ += count;
    if (is_within_limit()) return count;
    throw InputError(
        {file_}, fmt::format("the {} data unpacks to over {} times its size", packing_.packer, with_commas(ratio())),
        fmt::format("no real dump does; if this one is meant, unpack it with {} -d", packing_.packer));
  }

  void rule_out_damage() final {
    std::vector<char> buffer(block_.size());
    try {
      for (std::size_t count = 1; count > 0 && is_within_limit(); unpacked_bytes_ += count) count = unpack_into(buffer);
    } catch (const TruncatedInput&) {
      // What was read before the cut is sound.
    }
  }

 protected:
  virtual std::size_t unpack_into(std::span<char> buffer) = 0;

  /// The next packed bytes; none at the end.
  std::span<char> take() {
    const std::size_t count = packed_->read(block_);
    packed_bytes_ += count;
    ran_dry_ = count == 0;
    return std::span(block_).first(count);
  }
  [[nodiscard]] std::size_t packed_bytes() const { return packed_bytes_; }

  /// A library that fails after it has asked for more in vain has met a cut.
  [[noreturn]] void fail() const {
    if (ran_dry_) throw TruncatedInput(file_, packing_.packer);
    refuse("is damaged", packing_.filter == ARCHIVE_FILTER_ZSTD
                             ? "copy the file again, or unpack it first if it was made with --long above 27"
                             : "copy the file again");
  }
  [[noreturn]] void refuse(std::string_view state, std::string_view cure) const {
    throw InputError({file_}, fmt::format("the {} data {}", packing_.packer, state), cure);
  }

 private:
  [[nodiscard]] std::size_t ratio() const {
    return packing_.filter == ARCHIVE_FILTER_GZIP ? kMaxGzipRatio : kMaxLongRangeRatio;
  }
  [[nodiscard]] bool is_within_limit() const {
    return unpacked_bytes_ <= std::max(kFreeGzipBytes, ratio() * packed_bytes_);
  }

  const Packing& packing_;
  std::unique_ptr<ByteSource> packed_;
  std::string file_;
  std::vector<char> block_ = std::vector<char>(std::size_t{32} << 10);
  std::size_t packed_bytes_ = 0;
  std::size_t unpacked_bytes_ = 0;
  bool ran_dry_ = false;
};

/// libarchive checks neither the CRC nor the length of a gzip member, so damaged tables could pass for sound ones.
class ZlibUnpacker final : public Unpacker {
 public:
  ZlibUnpacker(const Packing& packing, std::unique_ptr<ByteSource> packed, std::string_view file)
      : Unpacker(packing, std::move(packed), file) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibUnpacker() override { inflateEnd(&stream_); }

 private:
  std::size_t unpack_into(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out == buffer.size()) {
      if (stream_.avail_in == 0) {
        const std::span block = take();
        stream_.next_in = reinterpret_cast<Bytef*>(block.data());
        stream_.avail_in = static_cast<uInt>(block.size());
      }
      if (between_members_ && stream_.avail_in == 0) break;
      if (between_members_ && *stream_.next_in == 0) {  // zeros may pad a member
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if ((between_members_ ? inflateReset(&stream_) : status) != Z_OK) fail();
    }
    return buffer.size() - stream_.avail_out;
  }

  z_stream stream_{};
  bool between_members_ = false;
};

class ArchiveUnpacker final : public Unpacker {
 public:
  ArchiveUnpacker(const Packing& packing, std::unique_ptr<ByteSource> packed, std::string_view file)
      : Unpacker(packing, std::move(packed), file) {
    if (!archive_) throw std::bad_alloc();
    // Anything but OK means that this build of libarchive would run a program.
    if (archive_read_support_filter_by_code(archive_.get(), packing.filter) != ARCHIVE_OK)
      refuse("cannot be read by this system's libarchive", "unpack it first");
    archive_entry* entry = nullptr;
    check(archive_read_append_filter(archive_.get(), packing.filter));
    check(archive_read_set_format(archive_.get(), ARCHIVE_FORMAT_RAW));
    check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
    check(archive_read_next_header(archive_.get(), &entry));
  }

 private:
  static la_ssize_t supply(archive* /*reader*/, void* self, const void** data) {
    auto& unpacker = *static_cast<ArchiveUnpacker*>(self);
    try {
      const std::span block = unpacker.take();
      *data = block.data();
      return std::ssize(block);
    } catch (...) {
      unpacker.read_error_ = std::current_exception();  // it must not pass through C
      return ARCHIVE_FATAL;
    }
  }

  void check(la_ssize_t result) const {
    if (read_error_) std::rethrow_exception(read_error_);
    if (result < 0) fail();
  }

  std::size_t unpack_into(std::span<char> buffer) override {
    const la_ssize_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    check(count);
    // libarchive takes a bzip2 member with a broken header for the end.
    if (count == 0 && std::cmp_less(archive_filter_bytes(archive_.get(), -1), packed_bytes())) fail();
    return static_cast<std::size_t>(count);
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr read_error_;
};

}  // namespace

TruncatedInput::TruncatedInput(std::string_view file, std::string_view its_packer)
    : InputError({file}, fmt::format("the {} data is cut short", its_packer), "copy the file again"),
      packer(its_packer) {}

std::string_view without_packing_suffix(std::string_view path) {
  const std::size_t dot = std::min(path.rfind('.'), path.size());
  return std::ranges::count(kPackingSuffixes, path.substr(dot)) > 0 ? path.substr(0, dot) : path;
}

const Packing* packing_of(std::string_view start) {
  const auto* const found =
      std::ranges::find_if(kPackings, [&](const Packing& p) { return start.starts_with(p.magic); });
  return found == kPackings.end() ? nullptr : found;
}

std::unique_ptr<ByteSource> unpack(const Packing& packing, std::unique_ptr<ByteSource> packed, std::string_view file) {
  if (packing.filter == ARCHIVE_FILTER_GZIP) return std::make_unique<ZlibUnpacker>(packing, std::move(packed), file);
  return std::make_unique<ArchiveUnpacker>(packing, std::move(packed), file);
}

}  // namespace ibweave::formats
