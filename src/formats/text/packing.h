// Input that is packed with gzip, xz, zstd or bzip2.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "formats/text/byte_source.h"
#include "support/error.h"

namespace ibweave::formats {

/// What may follow the name of a file that is looked for by name. Only its content tells how it is packed.
inline constexpr std::array<std::string_view, 5> kPackingSuffixes = {"", ".gz", ".xz", ".zst", ".bz2"};
std::string_view without_packing_suffix(std::string_view path);

/// Packed data ends early. What was read before is sound.
class TruncatedInput : public InputError {
 public:
  TruncatedInput(std::string_view file, std::string_view its_packer);
  std::string_view packer;
};

struct Packing {
  std::string_view packer;
  std::string_view magic;
  int filter;  ///< libarchive's number for it
};

/// That of data which begins with `start`, or null.
const Packing* packing_of(std::string_view start);

/// Takes off one layer, in any number of members, without running another program. A wrong checksum is an InputError.
std::unique_ptr<ByteSource> unpack(const Packing& packing, std::unique_ptr<ByteSource> packed, std::string_view file);

}  // namespace ibweave::formats
