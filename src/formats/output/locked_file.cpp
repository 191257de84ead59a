#include "formats/output/locked_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace ibweave::formats {
namespace {

constexpr int kPlainFile = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

bool take_lock(const Descriptor& file, int operation) {
  return TEMP_FAILURE_RETRY(flock(file.number(), operation)) == 0;
}

/// False if the last holder of the lock has removed it.
bool is_still_named(const Descriptor& file, const std::filesystem::path& path) {
  struct stat own {};
  struct stat named {};
  return fstat(file.number(), &own) == 0 && lstat(path.c_str(), &named) == 0 && own.st_ino == named.st_ino;
}

}  // namespace

Descriptor create_locked(const std::filesystem::path& path, int flags) {
  while (true) {
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | kPlainFile | flags, 0666));
    if (!file.is_open() || !take_lock(file, LOCK_EX) || is_still_named(file, path)) return file;
  }
}

bool is_left_with_content(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | kPlainFile));
  return file.is_open() && (!take_lock(file, LOCK_SH) || is_still_named(file, path)) && has_content(file);
}

void remove_if_abandoned(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | kPlainFile));
  if (file.is_open() && take_lock(file, LOCK_SH | LOCK_NB) && is_still_named(file, path)) unlink(path.c_str());
}

void sync_folder(const std::filesystem::path& folder) {
  const Descriptor opened(open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened.is_open()) fsync(opened.number());
}

}  // namespace ibweave::formats
