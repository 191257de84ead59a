#include "cli/fabric_text.h"

#include <vector>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::cli {

std::string describe_counts(const Fabric& fabric) {
  std::vector<std::string> parts{counted(fabric.switches().size(), "switch"), counted(fabric.hosts().size(), "host")};
  if (const std::size_t n = fabric.count(Role::kAggregationNode); n > 0)
    parts.push_back(counted(n, "aggregation node"));
  if (const std::size_t n = fabric.count(Role::kRouter); n > 0) parts.push_back(counted(n, "router port"));
  parts.push_back(counted(fabric.cables().size(), "cable"));
  if (fabric.has_planes()) parts.push_back(counted(fabric.plane_count(), "plane"));
  if (fabric.max_lmc() > 0) parts.push_back(fmt::format("LMC {}", fabric.max_lmc()));
  return join(parts, ", ");
}

}  // namespace ibweave::cli
