#include "formats/tables/table_kinds.h"

#include <filesystem>

#include "formats/tables/far_reader.h"
#include "formats/tables/lft_reader.h"
#include "formats/text/packing.h"

namespace ibweave::formats {

Content sniff(const std::string& path, Warnings& warnings) {
  constexpr std::size_t kLinesTried = 100;
  try {
    LineScanner scanner(path);
    for (std::size_t line = 0; line < kLinesTried && scanner.next_data(); ++line) {
      if (is_lft_heading(scanner.line())) return Content::kLfts;
      if (is_fdbs_heading(scanner.line())) return Content::kFdbs;
      if (is_far_heading(scanner.line())) return Content::kFar;
    }
  } catch (const InputError& error) {
    warnings.add(error.what());
  }
  return Content::kOther;
}

bool has_far_name(std::string_view path) { return without_packing_suffix(path).ends_with(".far"); }

bool is_far(const std::string& path) {
  std::error_code error;
  Warnings left_to_the_reader;
  const Content content =
      std::filesystem::is_regular_file(path, error) ? sniff(path, left_to_the_reader) : Content::kOther;
  return content == Content::kFar || (content == Content::kOther && has_far_name(path));
}

}  // namespace ibweave::formats
