#include "formats/output/result_folder.h"

#include <algorithm>
#include <fstream>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/text/packing.h"
#include "support/error.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

namespace fs = std::filesystem;
using Signature = ResultFolder::Signature;
using Parts = ResultFolder::Parts;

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
Parts read_parts(const fs::path& record) {
  Parts parts;
  std::ifstream file(record);
  std::string line;
  if (!std::getline(file, line) || line != kPartsHeading) return parts;
  while (std::getline(file, line) && !file.eof()) {
    const std::vector<std::string_view> words = split(line, " ");
    const std::optional size = words.size() == 3 ? parse_unsigned(words[1]) : std::nullopt;
    if (size) parts.emplace(words[0], Signature{*size, parse_unsigned(words[2]).value_or(0)});
  }
  return parts;
}

std::string text_of(const Parts& parts) {
  std::string text = fmt::format("{}\n", kPartsHeading);
  for (const auto& [name, signature] : parts) text += fmt::format("{} {} {}\n", name, signature.size, signature.crc);
  return text;
}

/// The lock of a result, and the list of its old and new files while they are replaced.
class Journal {
 public:
  explicit Journal(const fs::path& main_file)
      : path_(beside(main_file, "unfinished")), file_(create_locked(path_, O_APPEND)) {
    if (!file_.is_open())
      throw_system_error(path_.native(), "create it", "check the permissions (earlier output is untouched)");
  }
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() {
    if (is_finished_ || !has_content(file_)) unlink(path_.c_str());
  }

  /// Those of a run that was killed.
  [[nodiscard]] Parts parts() const { return read_parts(path_); }

  void begin(const Parts& parts) const {
    const std::string text = text_of(parts);
    if (write(file_.number(), text.data(), text.size()) != std::ssize(text) || fdatasync(file_.number()) != 0)
      throw_system_error(path_.native(), "write it", "make room, and run the command again");
    sync_folder(path_.parent_path());
  }

  void finish() { is_finished_ = true; }

 private:
  fs::path path_;
  Descriptor file_;
  bool is_finished_ = false;
};

std::string move_aside(const fs::path& path) {
  const fs::path place = spare_path(path);
  std::error_code error;
  // A copy, since the new file may have to go through a link of this name.
  if (!fs::copy_file(path, place, error)) {
    throw InputError({path.native()}, "cannot move it aside: " + error.message(), "move it yourself");
  }
  if (const Descriptor copy(open(place.c_str(), O_RDONLY | O_CLOEXEC)); copy.is_open()) fdatasync(copy.number());
  return fmt::format("{} is not known to be ibweave's own and was in the way, so it is now {}", path.string(),
                     place.filename().string());
}

}  // namespace

fs::path spare_path(const fs::path& path) {
  fs::path place = path.string() + ".old";
  std::error_code error;
  for (std::size_t number = 2; fs::exists(fs::symlink_status(place, error)); ++number)
    place = fmt::format("{}.old{}", path.string(), number);
  return place;
}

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
  needed ? write(name, content, true) : files_.remove_temporaries_of(folder_ / name);
  // Readers would take an old one that has been packed since for part of this result.
  for (const std::string_view suffix : std::span(kPackingSuffixes).subspan(1))
    optional_.push_back({name + std::string(suffix), tie, stranger});
}

std::vector<std::string> ResultFolder::plan(Parts& ours) {
  std::vector<std::string> notes;
  for (const auto& [name, tie, stranger] : optional_) {
    const bool needed = written_.contains(name);
    std::error_code error;
    const bool is_there = fs::is_regular_file(folder_ / name, error);
    const Signature old = is_there ? signature_of(folder_ / name) : Signature();
    if (needed ? is_there && old == written_.at(name) : !is_there) continue;
    if (is_there && !ours.contains({name, old})) {
      if (!needed && stranger == Stranger::kLeft) continue;
      notes.push_back(move_aside(folder_ / name));
      ours.emplace(name, old);
    }
    if (!needed) files_.remove(folder_ / name);
    is_tied_ = is_tied_ || tie == Tie::kTight;
  }
  return notes;
}

std::vector<std::string> ResultFolder::commit() {
  const fs::path main_file = folder_ / names_.front();
  if (std::ranges::any_of(optional_, [&](const OptionalFile& file) { return written_.contains(file.name); })) {
    files_.write(beside(main_file, "parts"), [&](const TextSink& out) {
      out(text_of({written_.begin(), written_.end()}));
    });
  } else {
    files_.remove_temporaries_of(beside(main_file, "parts"));
    files_.remove(beside(main_file, "parts"));
  }
  std::vector<std::string> notes;
  std::optional<Journal> journal;
  files_.commit([&] {
    Parts ours = journal.emplace(main_file).parts();
    ours.merge(read_parts(beside(main_file, "parts")));
    notes = plan(ours);
    ours.insert(written_.begin(), written_.end());
    if (is_tied_) files_.withdraw_first();
    journal->begin(ours);
  });
  if (journal) journal->finish();
  return notes;
}

ResultWatch::ResultWatch(fs::path main_file) : main_file_(std::move(main_file)), stamp_(settled_stamp()) {}

ResultWatch::Stamp ResultWatch::settled_stamp() const {
  if (is_left_with_content(beside(main_file_, "unfinished"))) {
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

std::string to_string(const ResizedFile& file) {
  return fmt::format("{}: the file was written with {}, but now has {}", file.path.string(),
                     counted(file.written_size, "byte"), with_commas(file.size));
}

std::vector<ResizedFile> find_resized_files(const fs::path& main_file) {
  std::vector<ResizedFile> resized;
  for (const auto& [name, signature] : read_parts(beside(main_file, "parts"))) {
    const fs::path path = main_file.parent_path() / name;
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (size != signature.size) resized.push_back({path, signature.size, error ? 0 : size});
  }
  return resized;
}

}  // namespace ibweave::formats
