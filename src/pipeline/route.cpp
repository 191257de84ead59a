#include "pipeline/route.h"

#include <utility>

#include "support/stopwatch.h"

namespace ibweave {

RouteResult route(const Fabric& fabric, const RouteRequest& request) {
  Stopwatch stopwatch;
  Solution solution = route_auto(fabric, request.auto_options, request.control);
  const double route_seconds = stopwatch.lap();
  VerifiedRouting verified(fabric, std::move(solution.routing), Traffic::kAll, request.control);
  return {"auto", std::move(solution.notes), std::move(verified), route_seconds, stopwatch.lap()};
}

}  // namespace ibweave
