// Packs XML as an xlsx workbook, for the fuzzer and the tests.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

namespace ibweave::fuzz {

inline std::string zip_of(const std::map<std::string, std::string>& files) {
  std::string bytes;
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  const auto append = [](archive* /*zip*/, void* out, const void* data, std::size_t size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_set_format_zip(zip.get());
  archive_write_set_bytes_per_block(zip.get(), 0);
  archive_write_open(zip.get(), &bytes, nullptr, append, nullptr);
  for (const auto& [name, text] : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_header(zip.get(), entry.get());
    archive_write_data(zip.get(), text.data(), text.size());
  }
  archive_write_close(zip.get());
  return bytes;
}

/// Each sheet is the XML of its rows, and is called S1, S2 and so on.
inline std::string workbook_of(const std::vector<std::string>& sheets, const std::string& shared_strings = "") {
  std::map<std::string, std::string> files = {{"xl/sharedStrings.xml", "<sst>" + shared_strings + "</sst>"}};
  std::string names;
  std::string relations;
  for (std::size_t n = 1; n <= sheets.size(); ++n) {
    names += fmt::format(R"(<sheet name="S{0}" r:id="r{0}"/>)", n);
    relations += fmt::format(R"(<Relationship Id="r{0}" Target="worksheets/sheet{0}.xml"/>)", n);
    files[fmt::format("xl/worksheets/sheet{}.xml", n)] =
        "<worksheet><sheetData>" + sheets[n - 1] + "</sheetData></worksheet>";
  }
  files["xl/workbook.xml"] = "<workbook><sheets>" + names + "</sheets></workbook>";
  files["xl/_rels/workbook.xml.rels"] = "<Relationships>" + relations + "</Relationships>";
  return zip_of(files);
}

}  // namespace ibweave::fuzz
