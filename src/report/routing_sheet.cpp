#include "report/routing_sheet.h"

namespace ibweave::report {

RoutingSheet make_routing_sheet(const Fabric& fabric, std::string name, const Routing& routing, std::size_t routings,
                                const verify::VerifyOptions& options) {
  constexpr std::size_t kRoomForTables = 12'000'000;
  const bool adapts = routing.adapts(fabric);
  RoutingSheet sheet{.name = std::move(name),
                     .verification = verify::verify(fabric, routing, options),
                     .score = analysis::score_routing(fabric, routing, {}),
                     .has_path_sls = !routing.path_sls.all_zero(),
                     .is_adaptive = adapts,
                     .routes = pack_routes(fabric, routing, adapts, kRoomForTables / routings)};
  sheet.remarks = sheet.verification.premises.open_for(verify::Traffic::kBetweenHosts);
  return sheet;
}

}  // namespace ibweave::report
