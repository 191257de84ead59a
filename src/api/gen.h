// Made-up fabrics. generate::generate() makes one from the blueprint of a family; here is what a request adds to that.
#pragma once

#include <optional>
#include <vector>

#include "formats/text/text_sink.h"
#include "generate/families.h"
#include "generate/generate.h"

namespace ibweave::api {

/// "6x6x6" or "18,36". Empty text is an empty list.
std::vector<std::size_t> parse_sizes(std::string_view text);
/// "4xHDR".
Link parse_rate(std::string_view text);

/// Either the largest full tree from switches of one radix, or any tree, level by level.
struct TreeRequest {
  std::optional<std::size_t> radix;
  std::optional<std::size_t> levels;
  std::vector<std::size_t> down;
  std::vector<std::size_t> up;
  std::vector<std::size_t> parallel;

  [[nodiscard]] generate::TreeShape shape() const;
};

/// As ibnetdiscover text, which ibsim loads too.
void write_generated(const Fabric& fabric, std::uint64_t seed, const formats::TextSink& out);

}  // namespace ibweave::api
