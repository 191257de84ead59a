// Files that make sense only together, and so change as a whole.
//
// While they are replaced, the locked file .MAIN.unfinished lists them, where MAIN is the name of the main file. One
// that is found without its lock tells of a crash. For readers that know nothing of that, such as OpenSM, the main file
// goes before the others and comes after them. A result with optional files also has .MAIN.parts, which tells them from
// other people's: a line "ibweave parts 1", then the name, size and CRC-32 of each file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "formats/output/file_set.h"

namespace ibweave::formats {

/// Whether the old main file can be misused with a new version of another file.
enum class Tie : std::uint8_t { kTight, kLoose };
/// What becomes of someone else's file that has the name of an unneeded one.
enum class Stranger : std::uint8_t { kMovedAside, kLeft };

/// Where to keep a file that is in the way: the first of PATH.old, PATH.old2, ... that is free.
std::filesystem::path spare_path(const std::filesystem::path& path);

class ResultFolder {
 public:
  explicit ResultFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The first is the main file. These replace whatever has their names.
  void add(const std::string& name, const FileContent& content, Tie tie = Tie::kTight);
  /// A file that only some results have. Someone else's is never lost: if it is in the way, it becomes NAME.old.
  void add_if(bool needed, const std::string& name, const FileContent& content, Tie tie = Tie::kTight,
              Stranger stranger = Stranger::kMovedAside);

  /// Waits for any other writer. Returns a sentence for each file that it has moved aside. Throws as FileSet does.
  std::vector<std::string> commit();

  /// The files that are written, in the order given.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  struct Signature {
    std::uint64_t size = 0;
    std::uint64_t crc = 0;  ///< 0 for files that every result has, which may be huge
    friend auto operator<=>(const Signature&, const Signature&) = default;  // NOLINT(modernize-use-nullptr)
  };
  using Parts = std::set<std::pair<std::string, Signature>>;

 private:
  struct OptionalFile {
    std::string name;
    Tie tie;
    Stranger stranger;
  };

  void write(const std::string& name, const FileContent& content, bool with_crc);
  /// Copies aside the strangers that must go, which makes them `ours` to remove, and says so.
  std::vector<std::string> plan(Parts& ours);

  std::filesystem::path folder_;
  FileSet files_;
  std::vector<std::string> names_;
  std::map<std::string, Signature> written_;
  std::vector<OptionalFile> optional_;
  bool is_tied_ = false;
};

/// Watches over the reading of a result, which need not be there.
class ResultWatch {
 public:
  /// Waits for a writer. Throws InputError if one was killed half way.
  explicit ResultWatch(std::filesystem::path main_file);
  /// Throws InputError unless all that was read since belongs together.
  void confirm() const;

 private:
  using Stamp = std::tuple<std::uint64_t, std::int64_t, std::int64_t>;
  [[nodiscard]] Stamp settled_stamp() const;

  std::filesystem::path main_file_;
  Stamp stamp_;
};

struct ResizedFile {
  std::filesystem::path path;
  std::uint64_t written_size = 0;
  std::uint64_t size = 0;  ///< 0 if it is missing
};
std::string to_string(const ResizedFile& file);

/// The files of a result that are not as long as they were written, where that is on record.
std::vector<ResizedFile> find_resized_files(const std::filesystem::path& main_file);

}  // namespace ibweave::formats
