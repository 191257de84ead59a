// The readers of the fabric formats.
//
// `opens_FORMAT` says whether that format's data can start with a line. `read_FORMAT` reads to the end of the input.
// The builder's origins refer to the scanner, which must outlive its build().
#pragma once

#include <string_view>

#include "fabric/builder.h"
#include "formats/text/line_scanner.h"
#include "support/error.h"

namespace ibweave::formats {

/// ibnetdiscover's output (plain, -g, -f, and ibdiagnet's variant) and ibsim's net files, which share a syntax.
bool opens_ibnetdiscover(std::string_view line);
FabricBuilder read_ibnetdiscover(LineScanner& scanner, Warnings& warnings);

/// `ibnetdiscover -p`. Each CA port becomes a node of its own, with the port's GUID.
bool opens_port_list(std::string_view line);
FabricBuilder read_port_list(LineScanner& scanner, Warnings& warnings);

/// iblinkinfo, with or without -l. Each CA port becomes a node of its own, with the port's GUID.
bool opens_iblinkinfo(std::string_view line);
FabricBuilder read_iblinkinfo(LineScanner& scanner, Warnings& warnings);

/// opensm-subnet.lst and ibdiagnet2.lst.
bool opens_subnet_list(std::string_view line);
FabricBuilder read_subnet_list(LineScanner& scanner, Warnings& warnings);

/// ibdiagnet2.db_csv.
bool opens_db_csv(std::string_view line);
FabricBuilder read_db_csv(LineScanner& scanner, Warnings& warnings);

/// ibdiagnet2.net_dump. It lists only the switches' ports, so every other node is taken as a CA.
bool opens_net_dump(std::string_view line);
FabricBuilder read_net_dump(LineScanner& scanner, Warnings& warnings);

/// ibdm's .topo, but for chassis. Types that are not built in come from the .ibnl files in $IBDM_IBNL_PATH.
/// A header is just two words, so unless its type is known, only a cable in the `following` text tells the format.
bool opens_ibdm_topo(std::string_view line, std::string_view following);
FabricBuilder read_ibdm_topo(LineScanner& scanner, Warnings& warnings);

/// The reader of the format that `line` opens, or null.
using FabricReader = FabricBuilder (*)(LineScanner&, Warnings&);
FabricReader reader_for(std::string_view line, std::string_view following);

}  // namespace ibweave::formats
