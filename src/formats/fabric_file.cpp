#include "formats/fabric_file.h"

#include "formats/ibnetdiscover_reader.h"
#include "formats/stray_lines.h"

namespace ibweave {

Fabric read_fabric(LineScanner& scanner, Warnings& warnings) {
  StrayLines strays(warnings);
  while (scanner.next()) {
    if (scanner.line().empty() || scanner.line().starts_with('#')) continue;
    if (opens_ibnetdiscover(scanner.line())) {
      scanner.unread();
      return read_ibnetdiscover(scanner, warnings).build(warnings);
    }
    strays.ignore(scanner);
  }
  scanner.fail("the file ends without describing a fabric", "save one with `ibnetdiscover > FILE`");
}

}  // namespace ibweave
