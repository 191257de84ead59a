// Writes files so that a full disk, an error or an interruption leaves the old ones as they were.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "formats/text_sink.h"

namespace ibweave {

/// Files are written and synced under temporary names, and take their places only in commit().
/// Whatever is not committed is removed again. Every failure is an InputError, or Cancelled after interrupt().
class FileSet {
 public:
  FileSet() = default;
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  ~FileSet();

  /// Creates missing folders. A pipe or device, such as /dev/stdout, is written at once.
  void write(const std::filesystem::path& path, const std::function<void(const TextSink&)>& content);
  /// Has commit() delete `path` if it exists, as the stale part of an earlier result.
  void remove(const std::filesystem::path& path);
  void commit();

  /// For a signal handler: has every set in the process throw Cancelled rather than write more or commit. Returns
  /// whether any has temporary files, and so must be given the time to remove them.
  static bool interrupt();

 private:
  struct Pending {
    std::filesystem::path temporary;
    std::filesystem::path target;
  };

  void make_folders(const std::filesystem::path& folder);

  std::vector<Pending> pending_;
  std::vector<std::filesystem::path> new_folders_;  // the deepest last
  std::vector<std::filesystem::path> stale_;
};

}  // namespace ibweave
