#include "fabric/limits.h"

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {
inline namespace fabric {

void check_node_total(std::size_t nodes, const Location& where) {
  if (nodes <= kMaxNodes) return;
  throw InputError(where, fmt::format("the fabric has over {} nodes", with_commas(kMaxNodes)),
                   "a subnet has 49,151 LIDs: give one subnet at a time");
}

void check_port_total(std::size_t ports, const Location& where) {
  if (ports <= kMaxFabricPorts) return;
  throw InputError(where, fmt::format("the fabric has over {} ports", with_commas(kMaxFabricPorts)),
                   "check the nodes' port counts, and that no cable is listed over and over");
}

void check_description(std::string_view description, const Location& where) {
  if (description.size() <= kMaxDescriptionBytes) return;
  throw InputError(where,
                   fmt::format("the description {} is over {} bytes", excerpt(description), kMaxDescriptionBytes),
                   "a node's own has 64 at most: shorten it, or restore the line's quotes");
}

void check_lane_memory(std::size_t bytes, std::size_t entries, const Location& where) {
  if (bytes <= kFreeLaneBytes + kLaneBytesPerEntry * entries) return;
  throw InputError(where, fmt::format("just {} call for {} MiB of tables", counted(entries, "entry"), bytes >> 20),
                   "give the whole file, with every entry of each node that it names");
}

}  // namespace fabric
}  // namespace ibweave
