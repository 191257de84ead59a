// The kinds of system that an ibdm .topo file can name.
#pragma once

#include <map>
#include <string>

#include "fabric/fabric.h"
#include "formats/line_scanner.h"

namespace ibweave {

struct SystemType {
  NodeKind kind = NodeKind::kCa;
  std::size_t port_count = 0;
  bool is_single_chip = true;
  /// The chip's port behind each name on the front panel.
  std::map<std::string, PortNumber, std::less<>> ports;
};

using SystemTypes = std::map<std::string, SystemType, std::less<>>;

/// Adds the top system of an .ibnl file, under each of its names.
void read_ibnl(LineScanner& scanner, SystemTypes& types);

/// The single-chip systems that come with ibutils, and all those in the .ibnl files of the folders in $IBDM_IBNL_PATH.
SystemTypes load_system_types();

bool is_built_in_system_type(std::string_view name);

}  // namespace ibweave
