#include "api/flows.h"

#include <fmt/core.h>

#include "api/files.h"
#include "api/sets.h"
#include "api/words.h"

namespace ibweave::api {

analysis::FlowReport follow_flows(const Fabric& fabric, const Routing& routing, std::span<const EndpointId> from,
                                  std::span<const EndpointId> to, analysis::Pairing pairing) {
  return routing.adapts(fabric)
             ? analysis::find_shared_links(SpreadRoutes(fabric, first_lids(fabric, to), routing), from, to, pairing)
             : analysis::find_shared_links(NextHops(fabric, routing.tables), from, to, pairing);
}

FlowsResult flows(const Fabric& fabric, const Routing& routing, const FlowsRequest& request, const Context& context) {
  require_one_plane(fabric);
  const NameIndex names(fabric);
  const auto members = request.pairwise ? endpoints_in_turn : endpoints_of;
  const std::vector<EndpointId> from = members(names, request.from);
  const std::vector<EndpointId> to = members(names, request.to);
  if (request.pairwise && from.size() != to.size()) {
    throw InputError(fmt::format("--from names {} and --to {}", counted(from.size(), "port"), to.size()),
                     "give --pairwise two sets of the same size");
  }
  context.control.checkpoint("following flows", 0, 1);
  const analysis::Pairing pairing = request.pairwise ? analysis::Pairing::kInOrder : analysis::Pairing::kAllToAll;
  FlowsResult result{follow_flows(fabric, routing, from, to, pairing), fabric, request.top, routing.adapts(fabric)};
  if (result.flows == 0) throw InputError("these sets make no flow, since nobody sends to itself", "name other nodes");
  return result;
}

Json to_json(const FlowsResult& result) {
  const auto pair_json = [&](const analysis::EndpointPair& pair) -> Json {
    return {{"from", endpoint_json(result.fabric, pair.from)}, {"to", endpoint_json(result.fabric, pair.to)}};
  };
  const auto shared_json = [&](const analysis::SharedLink& one) {
    return joined(link_json(result.fabric, one.link), {{"flows", one.flows.count},
                                                       {"load", amount_json(one.load)},
                                                       {"examples", json_list(one.flows.examples, pair_json)}});
  };
  return {{"flows", result.flows},
          {"unreachable_flows", result.lost.count},
          {"unproven_flows", result.unknown.count},
          {"links_used", result.links_used},
          {"links_shared", result.shared.size()},
          {"shared", json_list(first(result.shared, result.top.value_or(SIZE_MAX)), shared_json)}};
}

}  // namespace ibweave::api
