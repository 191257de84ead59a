// The kinds of system that an ibdm .topo file can name.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "fabric/fabric.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// A node of a system.
struct SystemChip {
  std::string name;  ///< such as U1
  NodeKind kind = NodeKind::kCa;
  std::size_t port_count = 0;  ///< a switch that can split its ports has more if a cable says so

  bool operator==(const SystemChip&) const = default;
};

/// What lies behind a name on the front panel.
struct SystemPort {
  SystemChip chip;
  PortNumber number;

  bool operator==(const SystemPort&) const = default;
};

struct SystemType {
  std::map<std::string, SystemPort, std::less<>> ports;
  std::optional<SystemChip> only_chip;
  bool is_chassis = false;  ///< its chips are cabled to each other
  bool is_server = false;   ///< it has whichever adapters its cables name, as in `mlx5_0/P1`

  [[nodiscard]] std::optional<SystemPort> port(std::string_view name) const;
};

using SystemTypes = std::map<std::string, SystemType, std::less<>>;

/// Adds the top system of an .ibnl file, under each of its names.
void read_ibnl(LineScanner& scanner, SystemTypes& types);

/// The systems in the .ibnl files of the folders in $IBDM_IBNL_PATH.
SystemTypes load_system_types();

/// One of the single-chip systems that come with ibutils, a later switch of NVIDIA's, or a server; else null.
const SystemType* built_in_system_type(std::string_view name);

}  // namespace ibweave::formats
