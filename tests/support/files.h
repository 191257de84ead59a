// Files and folders for tests. Failures throw, which fails the test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ibweave::test {

std::string read_file(const std::filesystem::path& path);
/// Makes missing folders too.
void write_file(const std::filesystem::path& path, std::string_view content);

/// A fresh folder that goes, with all in it, when this object does.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  [[nodiscard]] std::string read(std::string_view name) const { return read_file(*this / name); }
  [[nodiscard]] bool has(std::string_view name) const { return std::filesystem::exists(*this / name); }

 private:
  std::string path_;
};

std::string source_path(std::string_view name);
std::string build_path(std::string_view name);

/// A file from a real site. These are no part of the project: they lie in ../shared/real, if anywhere.
std::string real_path(std::string_view name);

}  // namespace ibweave::test

#define SKIP_WITHOUT_REAL_FILES() \
  if (!std::filesystem::exists(ibweave::test::real_path(""))) GTEST_SKIP() << "no files from real sites are at hand"
