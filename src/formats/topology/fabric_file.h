// Reads a fabric from a file in any supported format, which is recognised by content.
#pragma once

#include <optional>
#include <string>

#include "fabric/builder.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// What a fabric file may lack. The defaults add nothing.
struct FabricSupplements {
  /// No link has more data lanes than this; 0 for no limit.
  std::size_t data_lanes = 0;
  /// The path of a file with a node GUID and a quoted name a line. The names replace the descriptions.
  std::string node_name_map;
  /// The path of OpenSM's cache of LID ranges. As in OpenSM, they replace the LIDs that the ports have.
  std::string guid2lid;
  /// For a graph that gives no hosts. An edge list is read only with this.
  std::optional<std::size_t> hosts_per_switch;
};

/// Throws InputError.
void apply_supplements(const FabricSupplements& supplements, FabricBuilder& builder, Warnings& warnings);

/// What the file says, with the place of each node and cable. The scanner must outlive it.
FabricBuilder read_fabric_draft(LineScanner& scanner, Warnings& warnings,
                                std::optional<std::size_t> hosts_per_switch = {});

/// Whether its first lines are a fabric's. A pipe can be read only once, so it is not looked at.
bool holds_a_fabric(const std::string& path, const FabricSupplements& supplements);

Fabric read_fabric(LineScanner& scanner, Warnings& warnings, const FabricSupplements& supplements = {});

}  // namespace ibweave::formats
