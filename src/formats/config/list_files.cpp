#include "formats/config/list_files.h"

#include <fmt/core.h>

#include "fabric/host_list.h"
#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::formats {

void read_guid_list(LineScanner& scanner, const std::function<void(Guid, std::string_view)>& visit,
                    const std::function<void(std::string_view)>& visit_name) {
  while (scanner.next_data()) {
    const std::string_view line = trim(scanner.line().substr(0, scanner.line().find('#')));
    Cursor cursor(line);
    const std::string_view word = cursor.word();
    if (const std::optional value = parse_hex_or_decimal(word)) {
      visit(Guid{*value}, cursor.rest());
    } else if (visit_name && !starts_with_0x(word)) {
      visit_name(line);
    } else {
      scanner.fail(fmt::format("{} is not a GUID", excerpt(word)),
                   "start each line with a GUID, 0x included, or with #");
    }
  }
}

void NameCount::add(std::size_t more, const LineScanner& scanner) {
  names_ += more;
  if (names_ <= kMaxNamesInFile) return;
  scanner.fail(fmt::format("the file's host lists hold over {} names", with_commas(kMaxNamesInFile)), "list fewer");
}

void read_host_lists(LineScanner& scanner, const HostListVisitor& visit) {
  if (!scanner.next_data()) scanner.fail("the file names nothing", "write one name or host list a line");
  NameCount count;
  do {
    count.add(host_list_size(scanner.line()), scanner);
    visit(scanner.line(), scanner.location());
  } while (scanner.next_data());
}

}  // namespace ibweave::formats
