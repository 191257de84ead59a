// Writes files so that a full disk, an error or an interruption leaves the old ones as they were.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "formats/output/locked_file.h"
#include "formats/text/text_sink.h"

namespace ibweave::formats {

using FileContent = std::function<void(const TextSink&)>;

/// Files are written and synced under temporary names, and take their places only in commit().
/// Whatever is not committed is removed again, after a kill by the next writer of that file. Files that must agree
/// belong in a ResultFolder. Every failure is an InputError, or Cancelled after interrupt().
class FileSet {
 public:
  FileSet() = default;
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  ~FileSet();

  /// Creates missing folders. A pipe or device, such as /dev/stdout, is written at once.
  void write(const std::filesystem::path& path, const FileContent& content);
  /// Has commit() delete `path` if it exists, as the stale part of an earlier result.
  void remove(const std::filesystem::path& path);
  /// Removes what killed runs have left of this file. write() does so too.
  void remove_temporaries_of(const std::filesystem::path& target);
  /// Has commit() delete all old files, the first one first, before any new one appears.
  void withdraw_first();
  /// The first file takes its place last. `prepare` runs once an interruption can no longer stop this.
  void commit(const std::function<void()>& prepare = {});

  /// For a signal handler: has every set in the process throw Cancelled rather than write more or commit. Returns
  /// whether any has temporary files, and so must be given the time to remove them.
  static bool interrupt();

 private:
  struct Pending {
    std::filesystem::path temporary;
    std::filesystem::path target;
    std::optional<Descriptor> lock;
  };

  void make_folders(const std::filesystem::path& folder);

  std::vector<Pending> pending_;
  std::vector<std::filesystem::path> new_folders_;  // the deepest last
  std::vector<std::filesystem::path> stale_;
  std::map<std::filesystem::path, std::vector<std::filesystem::path>> old_temporaries_;  // by folder, listed once
};

}  // namespace ibweave::formats
