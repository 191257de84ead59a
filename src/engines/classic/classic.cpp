#include "engines/classic/classic.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/classic/ftree.h"
#include "engines/classic/lash.h"
#include "engines/classic/multicast.h"
#include "engines/classic/orders.h"
#include "engines/classic/port_choice.h"
#include "engines/classic/up_down.h"
#include "fabric/describe.h"

namespace ibweave::engines {
namespace {

HopsOrRefusal find_hops(ClassicEngine engine, const Fabric& fabric, const ClassicOptions& options,
                        const Control& control) {
  if (engine == ClassicEngine::kUpdn) return updn_hops(fabric, options, control);
  if (engine == ClassicEngine::kDnup) return dnup_hops(fabric, options, control);
  return FoundHops{
      min_hop_tables(fabric, options.hop_weights),
      {{engine == ClassicEngine::kDor ? "Shortest paths, each by the first port in search order."
                                      : "Shortest paths, each by the port with the fewest routes so far."}}};
}

EngineResult with_multicast(Solution solution, const Fabric& fabric, const MinHopTables& min_hops,
                            std::span<const MulticastGroup> groups) {
  auto trees = classic_multicast_trees(fabric, min_hops, groups);
  if (const auto* refusal = std::get_if<Refusal>(&trees)) return *refusal;
  solution.routing.multicast = std::get<std::vector<MulticastTree>>(std::move(trees));
  return solution;
}

/// A switch or port that no old table has a route to, as far as a dump shows; or none.
EndpointId find_newcomer(const Fabric& fabric, const ForwardingTables& old) {
  const std::vector<SwitchId> switches = fabric.switches().to_vector();
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    const auto has_route = [&](SwitchId at) { return old.port(at, endpoint.lid).valid(); };
    const auto is_unknown = [&](SwitchId at) { return old.is_unknown(at, endpoint.lid); };
    if (!endpoint.home.valid() || std::ranges::any_of(switches, has_route)) continue;
    if (!std::ranges::all_of(switches, is_unknown)) return id;
  }
  return {};
}

EngineResult route_with(ClassicEngine engine, const Fabric& fabric, const ClassicOptions& options,
                        std::span<const MulticastGroup> groups, const Control& control) {
  if (engine == ClassicEngine::kFtree || engine == ClassicEngine::kLash) {
    EngineResult result = (engine == ClassicEngine::kFtree ? route_ftree : route_lash)(fabric, options, control);
    if (groups.empty() || std::holds_alternative<Refusal>(result)) return result;
    const MinHopTables min_hops = min_hop_tables(fabric, options.hop_weights);
    return with_multicast(std::get<Solution>(std::move(result)), fabric, min_hops, groups);
  }
  HopsOrRefusal found = find_hops(engine, fabric, options, control);
  if (const auto* refusal = std::get_if<Refusal>(&found)) return *refusal;
  auto& [min_hops, notes] = std::get<FoundHops>(found);
  const Spread spread = engine == ClassicEngine::kDor ? Spread::kOverParallelCables : Spread::kOverAllPorts;
  Routing routing{.tables = choose_ports(fabric, min_hops, spread, options.port_choice, control),
                  .host_order = host_order(fabric, options.port_choice.first_destinations)};
  return with_multicast({std::move(routing), std::move(notes)}, fabric, min_hops, groups);
}

}  // namespace

EngineResult route_classic(ClassicEngine engine, const Fabric& fabric, const Request& request) {
  ClassicOptions options = request.classic_options;
  const EndpointId newcomer =
      request.previous != nullptr ? find_newcomer(fabric, request.previous->tables) : EndpointId();
  if (request.previous != nullptr && !newcomer.valid()) options.port_choice.previous = &request.previous->tables;
  EngineResult result = route_with(engine, fabric, options, request.groups, request.control);
  if (auto* const solution = std::get_if<Solution>(&result); solution != nullptr && newcomer.valid()) {
    solution->notes.push_back(
        {fmt::format("As in OpenSM, no old entry is kept, since {} has come up.", name_of(fabric, newcomer))});
  }
  return result;
}

}  // namespace ibweave::engines
