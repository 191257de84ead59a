// Reads ibnetdiscover's output (plain, -g, -f, and ibdiagnet's variant) and ibsim's net files, which share a syntax.
#pragma once

#include <string_view>

#include "fabric/builder.h"
#include "formats/line_scanner.h"
#include "support/error.h"

namespace ibweave {

/// Whether this format's data can start with `line`.
bool opens_ibnetdiscover(std::string_view line);

/// Reads to the end of the input. The builder's origins refer to the scanner, which must outlive its build().
FabricBuilder read_ibnetdiscover(LineScanner& scanner, Warnings& warnings);

}  // namespace ibweave
