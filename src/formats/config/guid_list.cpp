#include "formats/config/guid_list.h"

#include <fmt/core.h>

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

}  // namespace ibweave::formats
