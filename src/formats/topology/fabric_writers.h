// Writes a fabric in the formats that other tools load.
#pragma once

#include <string_view>

#include "fabric/fabric.h"
#include "formats/text/text_sink.h"

namespace ibweave::formats {

/// Writes the fabric as ibnetdiscover would, which ibsim loads too. `title` is one line for the banner.
void write_ibnetdiscover(const Fabric& fabric, std::string_view title, const TextSink& out);

/// The -s file of ibdmchk, which drops routers and descriptions with braces, and merges nodes that share a description
/// or a system GUID. So routers are written as CAs, each node is a system of its own, and descriptions are made plain.
void write_subnet_list(const Fabric& fabric, const TextSink& out);

}  // namespace ibweave::formats
