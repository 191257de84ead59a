#include "formats/guid_list.h"

#include <fmt/core.h>

#include "formats/cursor.h"
#include "support/text.h"

namespace ibweave {

void read_guid_list(LineScanner& scanner, const std::function<void(Guid, std::string_view)>& visit) {
  while (scanner.next()) {
    Cursor cursor(scanner.line().substr(0, scanner.line().find('#')));
    if (cursor.at_end()) continue;
    const std::string_view word = cursor.word();
    const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
    const std::optional value = is_hex ? parse_unsigned(word.substr(2), 16) : parse_unsigned(word);
    if (!value)
      scanner.fail(fmt::format("{} is not a GUID", excerpt(word)), "start each line with a GUID, 0x included");
    visit(Guid{*value}, trim(cursor.rest()));
  }
}

}  // namespace ibweave
