#include "formats/file_set.h"

#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

namespace ibweave {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCure = "choose a writable place with enough room (earlier output is untouched)";

class OutputFile {
 public:
  /// Errors name `shown`, the path that the user knows.
  OutputFile(const fs::path& path, int flags, std::string shown)
      : shown_(std::move(shown)), descriptor_(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666)) {
    if (descriptor_ < 0) throw_system_error(shown_, "create it", kCure);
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
  static constexpr std::size_t kBufferBytes = std::size_t{64} << 10;

  void append(std::string_view text) {
    if (buffer_.size() + text.size() > kBufferBytes) flush();
    if (text.size() > kBufferBytes) return write_all(text);
    buffer_ += text;
  }

  void flush() {
    write_all(buffer_);
    buffer_.clear();
  }

  void write_all(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t count = ::write(descriptor_, text.data(), text.size());
      if (count < 0 && errno != EINTR) throw_system_error(shown_, "write it", kCure);
      if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  std::string shown_;
  int descriptor_;
  std::string buffer_;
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
}

void FileSet::write(const fs::path& path, const std::function<void(const TextSink&)>& content) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (exists(old) && !is_regular_file(old)) return OutputFile(path, 0, path.string()).fill(content);

  const fs::path target = exists(old) ? fs::canonical(path) : path;  // a link stays a link
  const fs::path folder = target.parent_path();
  if (!folder.empty() && !fs::create_directories(folder, error) && error) {
    throw InputError({folder.native()}, fmt::format("cannot create the folder: {}", error.message()), kCure);
  }
  const fs::path temporary = folder / fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  unlink(temporary.c_str());  // left by a killed process that had this number
  OutputFile file(temporary, O_CREAT | O_EXCL, path.string());
  pending_.push_back({temporary, target});
  if (exists(old)) file.set_mode(old.permissions());
  file.fill(content);
  file.sync();
}

void FileSet::remove(const fs::path& path) { stale_.push_back(path); }

void FileSet::commit() {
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
  pending_.clear();
}

}  // namespace ibweave
