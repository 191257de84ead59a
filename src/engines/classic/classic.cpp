#include "engines/classic/classic.h"

#include "engines/classic/ftree.h"
#include "engines/classic/lash.h"
#include "engines/classic/multicast.h"
#include "engines/classic/orders.h"
#include "engines/classic/port_choice.h"
#include "engines/classic/up_down.h"

namespace ibweave::engines {
namespace {

WaysOrRefusal find_ways(ClassicEngine engine, const Fabric& fabric, const ClassicOptions& options,
                        const Control& control) {
  if (engine == ClassicEngine::kUpdn) return updn_ways(fabric, options, control);
  if (engine == ClassicEngine::kDnup) return dnup_ways(fabric, options, control);
  return FoundWays{
      shortest_ways(fabric, options.hop_weights),
      {{engine == ClassicEngine::kDor ? "Shortest paths, each by the first port in search order."
                                      : "Shortest paths, each by the port with the fewest routes so far."}}};
}

EngineResult with_multicast(Solution solution, const Fabric& fabric, const Ways& ways,
                            std::span<const MulticastGroup> groups) {
  auto trees = classic_multicast_trees(fabric, ways, groups);
  if (const auto* refusal = std::get_if<Refusal>(&trees)) return *refusal;
  solution.routing.multicast = std::get<std::vector<MulticastTree>>(std::move(trees));
  return solution;
}

}  // namespace

EngineResult route_classic(ClassicEngine engine, const Fabric& fabric, const ClassicOptions& options,
                           std::span<const MulticastGroup> groups, const Control& control) {
  if (engine == ClassicEngine::kFtree || engine == ClassicEngine::kLash) {
    EngineResult result = (engine == ClassicEngine::kFtree ? route_ftree : route_lash)(fabric, options, control);
    if (groups.empty() || std::holds_alternative<Refusal>(result)) return result;
    const Ways ways = shortest_ways(fabric, options.hop_weights);
    return with_multicast(std::get<Solution>(std::move(result)), fabric, ways, groups);
  }
  WaysOrRefusal found = find_ways(engine, fabric, options, control);
  if (const auto* refusal = std::get_if<Refusal>(&found)) return *refusal;
  auto& [ways, notes] = std::get<FoundWays>(found);
  const Spread spread = engine == ClassicEngine::kDor ? Spread::kOverParallelCables : Spread::kOverAllPorts;
  Routing routing{.tables = choose_ports(fabric, ways, spread, options.port_choice, control),
                  .host_order = host_order(fabric, options.port_choice.first_destinations)};
  return with_multicast({std::move(routing), std::move(notes)}, fabric, ways, groups);
}

}  // namespace ibweave::engines
