// Tells by their first lines which files hold tables.
#pragma once

#include <cstdint>
#include <string>

#include "support/error.h"

namespace ibweave::formats {

enum class Content : std::uint8_t { kLfts, kFdbs, kFar, kOther };

/// A file that cannot be read is of another kind, with a warning.
Content sniff(const std::string& path, Warnings& warnings);

bool has_far_name(std::string_view path);
/// A pipe can be read only once, so it is known by its name alone.
bool is_far(const std::string& path);

}  // namespace ibweave::formats
