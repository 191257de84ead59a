// The cells of an xlsx file, by libarchive and pugixml. Debian's one reader of the format, Orcus, drops inline strings
// without a word, and many exporters write nothing else.
#include <array>
#include <map>
#include <memory>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <pugixml.hpp>

#include "cabling/sheet.h"
#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

constexpr std::string_view kSaveAgain = "save it again, as xlsx or CSV";

using WorkbookParts = std::map<std::string, std::string, std::less<>>;

WorkbookParts unzip_xml(std::string_view bytes, std::string_view file) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
  const auto check = [&](auto status) {
    if (status < 0) throw InputError({file}, "the workbook is damaged or cut short", kSaveAgain);
    return status;
  };
  archive_read_support_format_zip_seekable(zip.get());
  check(archive_read_open_memory(zip.get(), bytes.data(), bytes.size()));
  WorkbookParts parts;
  std::size_t total = 0;
  std::array<char, 1 << 16> buffer{};
  // A warning is about a name in another encoding, which no part that is read here has.
  const auto next = [&](archive_entry*& entry) {
    const int status = archive_read_next_header(zip.get(), &entry);
    return status == ARCHIVE_WARN || check(status) == ARCHIVE_OK;
  };
  for (archive_entry* entry = nullptr; next(entry);) {
    const char* const path = archive_entry_pathname(entry);
    const std::string name = lower_case(path == nullptr ? "" : path);
    if (!name.ends_with(".xml") && !name.ends_with(".rels")) continue;
    std::string& part = parts[name];
    while (const auto count =
               static_cast<std::size_t>(check(archive_read_data(zip.get(), buffer.data(), buffer.size())))) {
      total += count;
      if (total > kMaxSheetBytes)
        throw InputError({file}, "the workbook unpacks to over 256 MiB", "save only the cables");
      part.append(buffer.data(), count);
    }
  }
  return parts;
}

/// Without its namespace's prefix, which writers choose freely.
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node child_called(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

/// Of a string that may be in runs of different styles.
std::string text_in(pugi::xml_node string) {
  std::string text = child_called(string, "t").child_value();
  for (const pugi::xml_node run : string) {
    if (local_name(run.name()) == "r") text += child_called(run, "t").child_value();
  }
  return text;
}

class WorkbookReader {
 public:
  WorkbookReader(std::string_view bytes, std::string_view file) : file_(file), parts_(unzip_xml(bytes, file)) {}

  void read(const std::function<std::string_view(std::string)>& start_sheet, const RowVisitor& visit) {
    const pugi::xml_document book = parse("xl/workbook.xml");
    const pugi::xml_document relations = parse("xl/_rels/workbook.xml.rels");
    if (parts_.contains("xl/sharedstrings.xml")) {
      const pugi::xml_document table = parse("xl/sharedstrings.xml");
      for (const pugi::xml_node string : table.document_element()) {
        if (local_name(string.name()) == "si") strings_.push_back(text_in(string));
      }
    }
    std::map<std::string_view, std::string> targets;
    for (const pugi::xml_node relation : relations.document_element())
      targets[relation.attribute("Id").value()] = lower_case(relation.attribute("Target").value());
    for (const pugi::xml_node sheet : child_called(book.document_element(), "sheets")) {
      const std::string& target =
          targets[sheet.find_attribute([](pugi::xml_attribute one) { return local_name(one.name()) == "id"; }).value()];
      const pugi::xml_document cells = parse(target.starts_with('/') ? target.substr(1) : "xl/" + target);
      read_rows(cells, start_sheet(fmt::format("{}[{}]", file_, printable(sheet.attribute("name").value()))), visit);
    }
  }

 private:
  /// Each part can be read once.
  pugi::xml_document parse(const std::string& name) {
    const auto part = parts_.extract(name);
    if (part.empty())
      throw InputError({file_},
                       fmt::format("the file is a zip archive, but no xlsx workbook: it lacks {}", excerpt(name)),
                       kSaveAgain);
    if (static_cast<std::size_t>(std::ranges::count_if(part.mapped(), is_xml_mark)) > kMaxXmlMarks)
      throw InputError({file_}, fmt::format("the workbook's {} is too large", excerpt(name)),
                       "save only the cables, or save it as CSV");
    pugi::xml_document document;
    if (!document.load_buffer(part.mapped().data(), part.mapped().size(),
                              pugi::parse_default | pugi::parse_ws_pcdata_single))
      throw InputError({file_}, fmt::format("the workbook's {} is damaged", excerpt(name)), kSaveAgain);
    return document;
  }

  void read_rows(const pugi::xml_document& sheet, std::string_view name, const RowVisitor& visit) {
    Location where{name};
    std::vector<std::string> cells;
    for (const pugi::xml_node row : child_called(sheet.document_element(), "sheetData")) {
      where.line = row.attribute("r").as_ullong(where.line + 1);
      cells.clear();
      std::size_t column = 0;
      for (const pugi::xml_node cell : row) {
        const std::string_view address = cell.attribute("r").value();
        column = address.empty() ? column + 1 : column_number(address.substr(0, address.find_first_of("0123456789")));
        if (column == 0 || column > kMaxColumns) throw InputError(where, "a cell lies outside the sheet", kSaveAgain);
        const std::string text = text_of(cell, where);
        if (text.empty()) continue;
        // One string may stand in any number of cells.
        cell_bytes_ += text.size() + (column > cells.size() ? column - cells.size() : 0);
        if (cell_bytes_ > kMaxSheetBytes)
          throw InputError(where, "the cells hold over 256 MiB", "save only the cables");
        cells.resize(std::max(cells.size(), column));
        cells[column - 1] = trim(text);
      }
      if (!cells.empty() && !visit(cells, where)) return;
    }
  }

  [[nodiscard]] std::string text_of(pugi::xml_node cell, const Location& where) const {
    const std::string_view type = cell.attribute("t").value();
    if (type == "inlineStr") return text_in(child_called(cell, "is"));
    const char* const value = child_called(cell, "v").child_value();
    if (*value == '\0' && type != "str" && !child_called(cell, "f").empty()) return "#VALUE!";  // never calculated
    if (type != "s" || *value == '\0') return value;
    const std::uint64_t index = parse_unsigned(value).value_or(UINT64_MAX);
    if (index >= strings_.size()) throw InputError(where, "a cell names a string that the workbook lacks", kSaveAgain);
    return strings_[index];
  }

  std::string_view file_;
  WorkbookParts parts_;
  std::vector<std::string> strings_;
  std::size_t cell_bytes_ = 0;
};

}  // namespace

std::size_t column_number(std::string_view letters) {
  constexpr std::size_t kLetters = 26;
  std::size_t number = 0;
  for (const char letter : lower_case(letters)) {
    if (letter < 'a' || letter > 'z' || letters.size() > 3) return 0;
    number = number * kLetters + static_cast<std::size_t>(letter - 'a') + 1;
  }
  return number;
}

void read_workbook(std::string_view bytes, std::string_view file,
                   const std::function<std::string_view(std::string)>& start_sheet, const RowVisitor& visit) {
  WorkbookReader(bytes, file).read(start_sheet, visit);
}

}  // namespace ibweave::cabling
