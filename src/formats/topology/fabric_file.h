// Reads a fabric from a file in any supported format, which is recognised by content.
#pragma once

#include "fabric/fabric.h"
#include "formats/text/line_scanner.h"
#include "formats/topology/fabric_supplements.h"
#include "support/error.h"

namespace ibweave::formats {

Fabric read_fabric(LineScanner& scanner, Warnings& warnings, const FabricSupplements& supplements = {});

}  // namespace ibweave::formats
