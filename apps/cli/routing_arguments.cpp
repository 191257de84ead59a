#include "cli/routing_arguments.h"

#include <algorithm>

#include "cli/console.h"
#include "cli/with_warnings.h"
#include "pipeline/with_lmc.h"

namespace ibweave::cli {

std::vector<pipeline::Engine> RoutingArguments::settle(bool repairs) {
  std::vector<pipeline::Engine> engines = classic.settle(steering);
  if (max_changes && (!repairs || std::ranges::count(engines, pipeline::Engine()) == 0)) {
    throw InputError("--max-changes limits a repair by auto", "give the old tables with --from, and leave out -R");
  }
  return engines;
}

Fabric RoutingArguments::load_fabric(Planes planes) const {
  Fabric loaded = fabric.load(planes);
  if (!classic.lmc) return loaded;
  return with_warnings([&](Warnings& warnings) { return pipeline::with_lmc(loaded, *classic.lmc, warnings); });
}

pipeline::RouteRequest RoutingArguments::request_for(const Fabric& loaded,
                                                     const std::vector<pipeline::Engine>& engines) const {
  pipeline::RouteRequest request{.control = console_control(),
                                 .engines = engines,
                                 .repair = {.max_changes = max_changes, .lane_limit = steering.lanes},
                                 .assumed = assume.value()};
  if (std::ranges::count(engines, pipeline::Engine()) > 0) request.auto_options = steering.resolve(loaded);
  if (engines != std::vector{pipeline::Engine()}) request.classic_options = classic.resolve(loaded, steering);
  return request;
}

}  // namespace ibweave::cli
