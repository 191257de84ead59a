#include "formats/topology/fabric_file.h"

#include "formats/tables/lft_reader.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/fabric_readers.h"

namespace ibweave::formats {
namespace {

constexpr std::string_view kNoFabric = "the file has no cables in a format that ibweave reads";

FabricBuilder read_any_format(LineScanner& scanner, Warnings& warnings) {
  StrayLines strays(warnings);
  while (scanner.next_data()) {
    if (const FabricReader read = reader_for(scanner.line(), scanner.buffered())) {
      scanner.unread();
      return read(scanner, warnings);
    }
    strays.ignore(scanner);
    if (is_lft_heading(scanner.line()) || is_fdbs_heading(scanner.line())) {
      strays.refuse_file(scanner, kNoFabric, "give the fabric first, then the tables");
    }
  }
  strays.refuse_file(scanner, kNoFabric, "save the fabric with `ibnetdiscover > FILE`");
}

}  // namespace

FabricReader reader_for(std::string_view line, std::string_view following) {
  if (opens_ibnetdiscover(line)) return read_ibnetdiscover;
  if (opens_port_list(line)) return read_port_list;
  if (opens_iblinkinfo(line)) return read_iblinkinfo;
  if (opens_subnet_list(line)) return read_subnet_list;
  if (opens_db_csv(line)) return read_db_csv;
  if (opens_net_dump(line)) return read_net_dump;
  return opens_ibdm_topo(line, following) ? read_ibdm_topo : nullptr;
}

FabricBuilder read_fabric_draft(LineScanner& scanner, Warnings& warnings) {
  return scanner.blaming_damage([&] { return read_any_format(scanner, warnings); });
}

Fabric read_fabric(LineScanner& scanner, Warnings& warnings, const FabricSupplements& supplements) {
  FabricBuilder builder = read_fabric_draft(scanner, warnings);
  apply_supplements(supplements, builder, warnings);
  return builder.build(warnings);
}

}  // namespace ibweave::formats
