#include "testing/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace ibweave::test {

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "ibweave-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  write_file(*this / name, content);
  return *this / name;
}

std::string source_path(std::string_view name) { return std::filesystem::path(IBWEAVE_SOURCE_DIR) / name; }

std::string build_path(std::string_view name) { return std::filesystem::path(IBWEAVE_BUILD_DIR) / name; }

std::string real_path(std::string_view name) { return source_path("../shared/real/") + std::string(name); }

}  // namespace ibweave::test
