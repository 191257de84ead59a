// The values of a graph's attributes, to and from text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/graph/plain_graph.h"

namespace ibweave::formats {

/// The attributes of one node or edge. A value of the wrong form is an InputError that names its owner.
class GraphValues {
 public:
  GraphValues(const Attributes& attributes, std::string owner, const Location& origin)
      : attributes_(attributes), owner_(std::move(owner)), origin_(origin) {}

  /// Empty if it is not given.
  [[nodiscard]] std::string_view text(std::string_view key) const;
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view key, std::uint64_t most = UINT64_MAX) const;
  [[nodiscard]] Link link(std::string_view key) const;
  [[noreturn]] void fail(std::string_view key, std::string_view cure) const;

 private:
  const Attributes& attributes_;
  std::string owner_;
  Location origin_;
};

/// XML cannot hold every byte. This is printable(), made reversible by escaping the backslash too.
std::string escape_bytes(std::string_view text);
std::string unescape_bytes(std::string_view text);

/// Takes off the GUID that unquoted_name_of() may have added.
std::string description_of_name(std::string_view name, Guid guid);

/// What a verdict needs to know of the file that a fabric first came from.
void add_capture(const Capture& capture, Attributes& attributes);
Capture capture_of(const PlainGraph& graph);

}  // namespace ibweave::formats
