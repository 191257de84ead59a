#pragma once

#include <filesystem>
#include <string>

namespace ibweave::formats {

/// Where to keep a file that is in the way: the first of PATH.old, PATH.old2, ... that is free.
inline std::filesystem::path spare_path(const std::filesystem::path& path) {
  std::filesystem::path place = path.string() + ".old";
  std::error_code error;
  for (std::size_t number = 2; exists(symlink_status(place, error)); ++number)
    place = path.string() + ".old" + std::to_string(number);
  return place;
}

}  // namespace ibweave::formats
