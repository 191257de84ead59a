// Tells what a file is that was given in place of another, from the files that InfiniBand's tools leave lying about.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ibweave::formats {

struct FileKind {
  std::string_view name;  ///< completes "it seems to be …"
  std::size_t evidence;   ///< the index of the line that shows it
};

/// A guess from a file's first lines, fit for a message only.
std::optional<FileKind> guess_file_kind(std::span<const std::string> lines);

}  // namespace ibweave::formats
