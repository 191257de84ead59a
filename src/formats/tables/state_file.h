// The file in which the plugin keeps a routing: at most a byte an entry, where the text takes seventy.
//
// After the line "ibweave state 2" come parts, each a line with its plain and its packed size, and then a zlib stream,
// which has a checksum. They are: the options; the fabric as ibnetdiscover prints it; each switch's forwarding table;
// each switch's SL2VL rows; the path SLs; the order of the hosts; the escape tree. Numbers are 32 bits, little-endian,
// and count nodes, ports and endpoints as a Fabric does. Format 1 was a folder of `route`.
#pragma once

#include <string>
#include <string_view>

#include "formats/text/text_sink.h"
#include "tables/routing.h"

namespace ibweave::formats {

inline constexpr std::string_view kStateFileName = "tables.state";

struct SavedState {
  std::string options;  ///< whatever the writer routed by
  Fabric fabric;
  Routing routing;  ///< without multicast trees
};

void write_state(std::string_view options, const Fabric& fabric, const Routing& routing, const TextSink& out);
/// Throws InputError.
SavedState read_state(const std::string& path);

/// The state file that `tables` means: itself, or that of a folder without an opensm-lfts.dump. Else empty.
std::string find_state_file(const std::string& tables);

}  // namespace ibweave::formats
