#include "formats/config/host_list_file.h"

#include <fmt/core.h>

#include "fabric/host_list.h"
#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave::formats {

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
