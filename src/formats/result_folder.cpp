#include "formats/result_folder.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "support/error.h"
#include "support/text.h"

namespace ibweave {
namespace {

namespace fs = std::filesystem;
using Signature = ResultFolder::Signature;

constexpr std::string_view kPartsHeading = "ibweave parts 1";

fs::path beside(const fs::path& main_file, std::string_view purpose) {
  return main_file.parent_path() / fmt::format(".{}.{}", main_file.filename().string(), purpose);
}

void add_to(Signature& signature, std::string_view text) {
  if (text.empty()) return;  // zlib takes no data for a call to start afresh
  signature.size += text.size();
  signature.crc = crc32_z(signature.crc, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

Signature signature_of(const fs::path& path) {
  Signature signature;
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 16, '\0');
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    add_to(signature, std::string_view(block).substr(0, static_cast<std::size_t>(file.gcount())));
  return signature;
}

/// What a damaged record lacks counts as someone else's, so nothing is lost.
std::map<std::string, Signature> read_parts(const fs::path& main_file) {
  std::map<std::string, Signature> parts;
  std::ifstream file(beside(main_file, "parts"));
  std::string name;
  if (!std::getline(file, name) || name != kPartsHeading) return parts;
  for (Signature signature; file >> name >> signature.size >> signature.crc && file.get() == '\n';)
    parts[name] = signature;
  return parts;
}

/// The lock of a result, and the list of the files that are being replaced.
class Journal {
 public:
  explicit Journal(const fs::path& main_file) : path_(beside(main_file, "unfinished")), file_(open(path_)) {}
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() {
    if (is_finished_ || file_.is_empty()) unlink(path_.c_str());
  }

  /// Those of a run that was killed.
  [[nodiscard]] std::set<std::string> names() const {
    std::ifstream file(path_);
    return {std::istream_iterator<std::string>(file), {}};
  }

  void begin(const std::set<std::string>& names) const {
    const std::string text = "\n" + join({names.begin(), names.end()}, "\n") + "\n";
    if (write(file_.descriptor(), text.data(), text.size()) != std::ssize(text) || fdatasync(file_.descriptor()) != 0)
      throw_system_error(path_.native(), "write it", "make room, and run the command again");
    sync_folder(path_.parent_path());
  }

  void finish() { is_finished_ = true; }

 private:
  static LockedFile open(const fs::path& path) {
    std::optional file = LockedFile::create(path, O_APPEND);
    if (!file) throw_system_error(path.native(), "create it", "check the permissions (earlier output is untouched)");
    return std::move(*file);
  }

  fs::path path_;
  LockedFile file_;
  bool is_finished_ = false;
};

std::string move_aside(const fs::path& path) {
  fs::path place = path.string() + ".old";
  std::error_code error;
  for (std::size_t number = 2; fs::exists(fs::symlink_status(place, error)); ++number)
    place = fmt::format("{}.old{}", path.string(), number);
  // A copy, since the new file may have to go through a link of this name.
  if (!fs::copy_file(path, place, error)) {
    throw InputError({path.native()}, "cannot move it aside: " + error.message(), "move it yourself");
  }
  return fmt::format("{} is not known to be ibweave's own and was in the way, so it is now {}", path.string(),
                     place.filename().string());
}

}  // namespace

void ResultFolder::write(const std::string& name, const FileContent& content, bool with_crc) {
  Signature& signature = written_[names_.emplace_back(name)];
  files_.write(folder_ / name, [&](const TextSink& out) {
    content([&](std::string_view text) {
      with_crc ? add_to(signature, text) : void(signature.size += text.size());
      out(text);
    });
  });
}

void ResultFolder::add(const std::string& name, const FileContent& content, Tie tie) {
  is_tied_ = is_tied_ || (tie == Tie::kTight && !names_.empty());
  write(name, content, false);
}

void ResultFolder::add_if(bool needed, const std::string& name, const FileContent& content, Tie tie,
                          Stranger stranger) {
  optional_.push_back({name, tie, stranger});
  needed ? write(name, content, true) : FileSet::disown(folder_ / name);
}

std::vector<std::string> ResultFolder::plan(std::set<std::string>& ours) {
  const std::map<std::string, Signature> parts = read_parts(folder_ / names_.front());
  std::vector<std::string> strangers;
  for (const auto& [name, tie, stranger] : optional_) {
    const bool needed = written_.contains(name);
    std::error_code error;
    const bool is_there = fs::is_regular_file(folder_ / name, error);
    const Signature old = is_there ? signature_of(folder_ / name) : Signature();
    if (needed ? is_there && old == written_.at(name) : !is_there) continue;
    const bool is_foreign = is_there && !ours.contains(name) && !(parts.contains(name) && old == parts.at(name));
    if (is_foreign && !needed && stranger == Stranger::kLeft) continue;
    is_foreign ? strangers.push_back(name) : void(ours.insert(name));
    if (!needed) files_.remove(folder_ / name);
    is_tied_ = is_tied_ || tie == Tie::kTight;
  }
  return strangers;
}

std::vector<std::string> ResultFolder::commit() {
  const fs::path main_file = folder_ / names_.front();
  if (std::ranges::any_of(optional_, [&](const OptionalFile& file) { return written_.contains(file.name); })) {
    files_.write(beside(main_file, "parts"), [&](const TextSink& out) {
      out(fmt::format("{}\n", kPartsHeading));
      for (const auto& [name, signature] : written_)
        out(fmt::format("{} {} {}\n", name, signature.size, signature.crc));
    });
  } else {
    FileSet::disown(beside(main_file, "parts"));
    files_.remove(beside(main_file, "parts"));
  }
  std::vector<std::string> notes;
  std::optional<Journal> journal;
  files_.commit([&] {
    std::set<std::string> ours = journal.emplace(main_file).names();
    for (const std::string& name : plan(ours)) {
      notes.push_back(move_aside(folder_ / name));
      ours.insert(name);
    }
    ours.insert(names_.begin(), names_.end());
    if (is_tied_) files_.withdraw_first();
    journal->begin(ours);
  });
  if (journal) journal->finish();
  return notes;
}

ResultWatch::ResultWatch(fs::path main_file) : main_file_(std::move(main_file)), stamp_(settled_stamp()) {}

ResultWatch::Stamp ResultWatch::settled_stamp() const {
  const std::optional journal = LockedFile::await(beside(main_file_, "unfinished"));
  if (journal && !journal->is_empty()) {
    throw InputError({main_file_.native()}, "a run was killed while it replaced this file and its companions",
                     "run the command that writes them again");
  }
  struct stat status {};
  if (stat(main_file_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void ResultWatch::confirm() const {
  if (settled_stamp() == stamp_) return;
  throw InputError({main_file_.native()}, "the file was replaced while it was read", "try again");
}

void require_unchanged_sizes(const fs::path& main_file) {
  for (const auto& [name, signature] : read_parts(main_file)) {
    const fs::path path = main_file.parent_path() / name;
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (!error && size == signature.size) continue;
    throw InputError({path.native()},
                     fmt::format("the file was written with {}, but now {}", counted(signature.size, "byte"),
                                 error ? "is missing" : "has " + with_commas(size)),
                     "it will be replaced");
  }
}

}  // namespace ibweave
