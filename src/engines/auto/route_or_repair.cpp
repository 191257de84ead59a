#include "engines/auto/route_or_repair.h"

#include "engines/multicast/safe_trees.h"

namespace ibweave::engines {

EngineResult route_or_repair(const Fabric& fabric, const Request& request) {
  RepairOptions options = request.repair;
  options.with_escape_tree = options.with_escape_tree || !request.groups.empty();
  const auto mend = [&](const Routing& old) {
    return repair(fabric, old, request.auto_options, options, request.control);
  };
  const bool is_fresh = request.previous == nullptr;
  Solution solution = is_fresh ? route_auto(fabric, request.auto_options, request.control) : mend(*request.previous);
  // Only a repair steers the escape tree.
  if (is_fresh && !options.without_multicast.empty()) solution.routing = mend(solution.routing).routing;
  add_safe_multicast_trees(fabric, request.groups, request.control, solution);
  return solution;
}

}  // namespace ibweave::engines
