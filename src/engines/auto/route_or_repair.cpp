#include "engines/auto/route_or_repair.h"

#include "engines/multicast/safe_trees.h"

namespace ibweave::engines {

EngineResult route_or_repair(const Fabric& fabric, const Request& request) {
  RepairOptions options = request.repair;
  options.with_escape_tree = options.with_escape_tree || !request.groups.empty();
  Solution solution = request.previous == nullptr
                          ? route_afresh(fabric, request.auto_options, options, request.control)
                          : repair(fabric, *request.previous, request.auto_options, options, request.control);
  add_safe_multicast_trees(fabric, request.groups, request.auto_options.avoid, request.control, solution);
  return solution;
}

}  // namespace ibweave::engines
