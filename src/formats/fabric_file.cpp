#include "formats/fabric_file.h"

#include "formats/fabric_readers.h"
#include "formats/lft_reader.h"
#include "formats/stray_lines.h"

namespace ibweave {
namespace {

FabricBuilder read_any_format(LineScanner& scanner, Warnings& warnings) {
  using Reader = FabricBuilder (*)(LineScanner&, Warnings&);
  const auto reader_for = [&](std::string_view line) -> Reader {
    if (opens_ibnetdiscover(line)) return read_ibnetdiscover;
    if (opens_port_list(line)) return read_port_list;
    if (opens_iblinkinfo(line)) return read_iblinkinfo;
    if (opens_subnet_list(line)) return read_subnet_list;
    if (opens_db_csv(line)) return read_db_csv;
    return opens_ibdm_topo(line, scanner.buffered()) ? read_ibdm_topo : nullptr;
  };
  StrayLines strays(warnings);
  while (scanner.next_data()) {
    if (is_lft_heading(scanner.line()) || is_fdbs_heading(scanner.line())) {
      scanner.fail("this file holds forwarding tables, not a fabric", "give the fabric first, then the tables");
    }
    if (const Reader read = reader_for(scanner.line())) {
      scanner.unread();
      return read(scanner, warnings);
    }
    strays.ignore(scanner);
  }
  scanner.fail("the file ends without describing a fabric", "save one with `ibnetdiscover > FILE`");
}

}  // namespace

Fabric read_fabric(LineScanner& scanner, Warnings& warnings, const FabricSupplements& supplements) {
  FabricBuilder builder = read_any_format(scanner, warnings);
  apply_supplements(supplements, builder, warnings);
  return builder.build(warnings);
}

}  // namespace ibweave
