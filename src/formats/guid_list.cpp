#include "formats/guid_list.h"

#include <fmt/core.h>

#include "formats/cursor.h"
#include "support/text.h"

namespace ibweave {

void read_guid_list(LineScanner& scanner, const std::function<void(Guid, std::string_view)>& visit) {
  while (scanner.next_data()) {
    Cursor cursor(scanner.line().substr(0, scanner.line().find('#')));
    const std::string_view word = cursor.word();
    const std::optional value = parse_hex_or_decimal(word);
    if (!value)
      scanner.fail(fmt::format("{} is not a GUID", excerpt(word)),
                   "start each line with a GUID, 0x included, or with #");
    visit(Guid{*value}, trim(cursor.rest()));
  }
}

}  // namespace ibweave
