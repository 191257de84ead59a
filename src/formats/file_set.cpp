#include "formats/file_set.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/control.h"
#include "support/error.h"

namespace ibweave {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCure = "choose a writable place with enough room (earlier output is untouched)";

std::atomic<bool> interrupted = false;
std::atomic<std::size_t> temporary_files = 0;

void stop_if_interrupted() {
  if (interrupted) throw Cancelled();
}

class OutputFile {
 public:
  /// Errors name `shown`, the path that the user knows.
  OutputFile(const fs::path& path, int flags, std::string shown)
      : shown_(std::move(shown)), descriptor_(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666)) {
    if (descriptor_ >= 0) return;
    stop_if_interrupted();
    throw_system_error(shown_, "create it", kCure);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { close(descriptor_); }

  void fill(const std::function<void(const TextSink&)>& content) {
    content([this](std::string_view text) { append(text); });
    flush();
  }

  void set_mode(fs::perms mode) const { fchmod(descriptor_, static_cast<mode_t>(mode)); }

  /// Some file systems report a full disk only now.
  void sync() const {
    if (fdatasync(descriptor_) != 0) throw_system_error(shown_, "write it", kCure);
  }

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{256} << 10;
  static constexpr off_t kBytesPerSend = off_t{4} << 20;

  void append(std::string_view text) {
    // Whole multiples of the buffer's size let the kernel use large pages, and write no block twice.
    if (!buffer_.empty()) {
      const std::string_view start = text.substr(0, kBufferBytes - buffer_.size());
      buffer_ += start;
      text.remove_prefix(start.size());
      if (buffer_.size() == kBufferBytes) flush();
    }
    const std::size_t direct = text.size() - text.size() % kBufferBytes;
    write_all(text.substr(0, direct));
    buffer_ += text.substr(direct);
  }

  void flush() {
    write_all(buffer_);
    buffer_.clear();
  }

  void write_all(std::string_view text) {
    while (!text.empty()) {
      stop_if_interrupted();
      const ssize_t count = ::write(descriptor_, text.data(), text.size());
      if (count < 0 && errno != EINTR) throw_system_error(shown_, "write it", kCure);
      if (count <= 0) continue;
      text.remove_prefix(static_cast<std::size_t>(count));
      written_ += count;
    }
    if (written_ - sent_ < kBytesPerSend) return;
    // The disk then works while more is made, and not only in sync(). This is a hint, which a pipe refuses.
    sync_file_range(descriptor_, sent_, written_ - sent_, SYNC_FILE_RANGE_WRITE);
    sent_ = written_;
  }

  std::string shown_;
  int descriptor_;
  std::string buffer_;
  off_t written_ = 0;
  off_t sent_ = 0;
};

/// Makes the renames in a folder survive a crash, where the file system can.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

FileSet::~FileSet() {
  for (const Pending& file : pending_) unlink(file.temporary.c_str());
  for (; !new_folders_.empty(); new_folders_.pop_back()) rmdir(new_folders_.back().c_str());
  temporary_files -= pending_.size();
}

bool FileSet::interrupt() {
  interrupted = true;
  return temporary_files > 0;
}

void FileSet::make_folders(const fs::path& folder) {
  std::error_code error;
  if (!folder.has_relative_path() || fs::is_directory(folder, error)) return;
  make_folders(folder.parent_path());
  if (fs::create_directory(folder, error)) new_folders_.push_back(folder);
  if (error) throw InputError({folder.native()}, fmt::format("cannot create the folder: {}", error.message()), kCure);
}

void FileSet::write(const fs::path& path, const std::function<void(const TextSink&)>& content) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (exists(old) && !is_regular_file(old)) return OutputFile(path, 0, path.string()).fill(content);

  const fs::path target = exists(old) ? fs::canonical(path) : path;  // a link stays a link
  const fs::path folder = target.parent_path();
  const fs::path temporary = folder / fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  pending_.push_back({temporary, target});
  ++temporary_files;  // before the flag is read: either this thread sees the signal, or the signal sees the file
  stop_if_interrupted();
  make_folders(folder);
  unlink(temporary.c_str());  // left by a killed process that had this number
  OutputFile file(temporary, O_CREAT | O_EXCL, path.string());
  if (exists(old)) file.set_mode(old.permissions());
  file.fill(content);
  file.sync();
}

void FileSet::remove(const fs::path& path) { stale_.push_back(path); }

void FileSet::commit() {
  stop_if_interrupted();
  for (const fs::path& path : stale_) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT)
      throw_system_error(path.native(), "remove it", "remove it yourself");
  }
  for (const auto& [temporary, target] : pending_) {
    if (std::rename(temporary.c_str(), target.c_str()) != 0) {
      throw_system_error(target.native(), "replace it", "check its permissions, and run the command again");
    }
  }
  if (!pending_.empty()) sync_folder(pending_.front().target.parent_path());
  temporary_files -= pending_.size();
  pending_.clear();
  new_folders_.clear();
}

}  // namespace ibweave
