#include "formats/output/file_set.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <iterator>
#include <string>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/control.h"
#include "support/error.h"
#include "support/text.h"

namespace ibweave::formats {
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
  OutputFile(const Descriptor& file, std::string shown) : shown_(std::move(shown)), descriptor_(file.number()) {}

  void fill(const FileContent& content) {
    content([this](std::string_view text) { append(text); });
    flush();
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
    // The disk then works while more is made, and not only in fdatasync(). This is a hint, which a pipe refuses.
    sync_file_range(descriptor_, sent_, written_ - sent_, SYNC_FILE_RANGE_WRITE);
    sent_ = written_;
  }

  std::string shown_;
  int descriptor_;
  std::string buffer_;
  off_t written_ = 0;
  off_t sent_ = 0;
};

[[noreturn]] void fail_to_create(const fs::path& path) {
  stop_if_interrupted();
  throw_system_error(path.native(), "create it", kCure);
}

/// `own` is a descriptor of this process that the path stands for, or negative.
void write_to_device(const fs::path& path, int own, const FileContent& content) {
  const Descriptor device(own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!device.is_open()) fail_to_create(path);
  OutputFile(device, path).fill(content);
}

/// 1 for /proc/self/fd/1, and -1 for any other kind of path.
int descriptor_at(const fs::path& path) {
  std::error_code error;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", error)) return -1;
  const std::optional number = parse_unsigned(path.filename().native());
  return number && *number <= INT_MAX ? static_cast<int>(*number) : -1;
}

/// A link stays a link, even if a killed run has left it dangling.
fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error) && descriptor_at(path) < 0; ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

fs::path temporary_name(const fs::path& target, std::uint64_t number) {
  return target.parent_path() / fmt::format(".{}.{}.tmp", target.filename().string(), number);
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

void FileSet::write(const fs::path& path, const FileContent& content) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  const fs::path target = behind_links(path);
  const int own = descriptor_at(target);  // /dev/stdout may lead to a file, which is then not ours to replace
  if (own >= 0 || (exists(old) && !is_regular_file(old))) return write_to_device(path, own, content);

  Pending& pending = pending_.emplace_back(Pending{.target = target});
  ++temporary_files;  // before the flag is read: either this thread sees the signal, or the signal sees the file
  stop_if_interrupted();
  make_folders(target.parent_path());
  remove_temporaries_of(target);
  for (auto number = static_cast<std::uint64_t>(getpid());; ++number) {
    const Descriptor& file = pending.lock.emplace(create_locked(temporary_name(target, number), O_EXCL));
    if (!file.is_open() && errno == EEXIST) continue;
    if (!file.is_open()) fail_to_create(path);
    pending.temporary = temporary_name(target, number);
    if (exists(old)) fchmod(file.number(), static_cast<mode_t>(old.permissions()));
    OutputFile(file, path).fill(content);
    // Some file systems report a full disk only here.
    if (fdatasync(file.number()) != 0) throw_system_error(path.native(), "write it", kCure);
    return;
  }
}

void FileSet::remove(const fs::path& path) { stale_.push_back(path); }

void FileSet::remove_temporaries_of(const fs::path& target) {
  const auto [known, is_new] = old_temporaries_.try_emplace(target.has_parent_path() ? target.parent_path() : ".");
  std::error_code error;
  for (auto entry = is_new ? fs::directory_iterator(known->first, error) : fs::directory_iterator();
       !error && entry != end(entry); entry.increment(error)) {
    if (entry->path().extension() == ".tmp") known->second.push_back(entry->path());
  }
  for (const fs::path& path : known->second) {
    const std::string dot_and_number = path.stem().extension().string();
    const std::optional number = dot_and_number.empty() ? std::nullopt : parse_unsigned(dot_and_number.substr(1));
    if (number && path.filename() == temporary_name(target, *number).filename()) remove_if_abandoned(path);
  }
}

void FileSet::withdraw_first() {
  std::ranges::transform(pending_, std::inserter(stale_, stale_.begin()), &Pending::target);
}

void FileSet::commit(const std::function<void()>& prepare) {
  stop_if_interrupted();
  if (prepare) prepare();
  for (const fs::path& path : stale_) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT)
      throw_system_error(path.native(), "remove it", "remove it yourself");
  }
  const fs::path folder = pending_.empty() ? "" : pending_.front().target.parent_path();
  for (; !pending_.empty(); pending_.pop_back(), --temporary_files) {
    const Pending& file = pending_.back();
    if (std::rename(file.temporary.c_str(), file.target.c_str()) != 0) {
      throw_system_error(file.target.native(), "replace it", "check its permissions, and run the command again");
    }
  }
  sync_folder(folder);
  new_folders_.clear();
}

}  // namespace ibweave::formats
