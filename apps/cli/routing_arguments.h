// The arguments that say which fabric to route and how, for `route`, `whatif` and `score`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/auto_options.h"
#include "cli/classic_options.h"
#include "cli/fabric_argument.h"
#include "cli/premise_text.h"
#include "pipeline/route.h"

namespace ibweave::cli {

struct RoutingArguments {
  FabricArgument fabric;
  AutoArguments steering;
  ClassicArguments classic;
  AssumeArgument assume;
  std::optional<std::size_t> max_changes;

  /// Reads opensm.conf, and warns of what the engines will not heed. `repairs` says whether there are old tables.
  std::vector<pipeline::Engine> settle(bool repairs);
  [[nodiscard]] Fabric load_fabric(Planes planes = Planes::kRefused) const;
  [[nodiscard]] pipeline::RouteRequest request_for(const Fabric& loaded,
                                                   const std::vector<pipeline::Engine>& engines) const;
};

}  // namespace ibweave::cli
