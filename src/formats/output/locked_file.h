// Files that show whether their writer is still alive: the kernel drops a lock when its holder dies.
#pragma once

#include <filesystem>
#include <optional>
#include <utility>

namespace ibweave::formats {

/// An open file with an advisory lock. A file system without locks lets everyone in.
class LockedFile {
 public:
  /// Waits for the only lock on the file that has this name. `flags` add to O_RDWR | O_CREAT. Nothing, with errno set,
  /// if it cannot be opened.
  static std::optional<LockedFile> create(const std::filesystem::path& path, int flags);
  /// Waits until no writer holds the file. Nothing if it is not there, or is gone by then.
  static std::optional<LockedFile> await(const std::filesystem::path& path);
  /// Removes the file, unless its writer is or may be alive.
  static void remove_if_abandoned(const std::filesystem::path& path);

  LockedFile(LockedFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  LockedFile& operator=(LockedFile&&) = delete;
  ~LockedFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_empty() const;

 private:
  explicit LockedFile(int descriptor) : descriptor_(descriptor) {}
  [[nodiscard]] bool lock(int operation) const;
  [[nodiscard]] bool is_named(const std::filesystem::path& path) const;

  int descriptor_;
};

/// Makes the changes of names in a folder survive a crash, where the file system can.
void sync_folder(const std::filesystem::path& folder);

}  // namespace ibweave::formats
