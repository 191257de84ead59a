#include "formats/output/locked_file.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ibweave::formats {
namespace {

constexpr int kPlainFile = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

}  // namespace

std::optional<LockedFile> LockedFile::create(const std::filesystem::path& path, int flags) {
  while (true) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | kPlainFile | flags, 0666);
    if (descriptor < 0) return std::nullopt;
    LockedFile file(descriptor);
    if (!file.lock(LOCK_EX) || file.is_named(path)) return file;  // or else the last holder has removed it
  }
}

std::optional<LockedFile> LockedFile::await(const std::filesystem::path& path) {
  LockedFile file(open(path.c_str(), O_RDONLY | kPlainFile));
  if (file.descriptor_ < 0 || (file.lock(LOCK_SH) && !file.is_named(path))) return std::nullopt;
  return file;
}

void LockedFile::remove_if_abandoned(const std::filesystem::path& path) {
  const LockedFile file(open(path.c_str(), O_RDONLY | kPlainFile));
  if (file.descriptor_ >= 0 && file.lock(LOCK_SH | LOCK_NB) && file.is_named(path)) unlink(path.c_str());
}

LockedFile::~LockedFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool LockedFile::is_empty() const { return lseek(descriptor_, 0, SEEK_END) <= 0; }

bool LockedFile::lock(int operation) const {
  while (flock(descriptor_, operation) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

bool LockedFile::is_named(const std::filesystem::path& path) const {
  struct stat own {};
  struct stat named {};
  return fstat(descriptor_, &own) == 0 && lstat(path.c_str(), &named) == 0 && own.st_ino == named.st_ino;
}

void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace ibweave::formats
