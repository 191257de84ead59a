#include "engines/classic/ftree.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/classic/ftree_router.h"
#include "engines/classic/orders.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

using Kind = FtreeRouter::Kind;

/// Routes come one destination at a time, but tables lie switch by switch, so they are written in batches.
class ColumnWriter {
 public:
  explicit ColumnWriter(const Fabric& fabric)
      : tables_(fabric), columns_(kBatch, fabric.switches().size(), Uninitialised{}) {}

  void add(Lid lid, std::span<const PortNumber> ports) {
    std::ranges::copy(ports, columns_.row(lids_.size()).begin());
    lids_.push_back(lid);
    if (lids_.size() == kBatch) flush();
  }

  ForwardingTables finish() && {
    flush();
    return std::move(tables_);
  }

 private:
  static constexpr std::size_t kBatch = 512;

  void flush() {
    parallel_blocks(columns_.columns(), 64, [&](std::size_t first, std::size_t last) {
      for (const SwitchId id : IdRange<SwitchId>(first, last)) {
        const std::span<PortNumber> row = tables_.row(id);
        for (std::size_t i = 0; i < lids_.size(); ++i) row[lids_[i].index()] = columns_.row(i)[id.index()];
      }
    });
    lids_.clear();
  }

  ForwardingTables tables_;
  Matrix<PortNumber> columns_;
  std::vector<Lid> lids_;
};

/// Switches without a common ancestor need a turn from down to up. Making all of them on the way to one leaf keeps
/// those turns from closing a loop.
void connect_roots(const Fabric& fabric, const FtreeShape& shape, ForwardingTables& tables) {
  const auto lid_of = [&](SwitchId id) { return fabric.endpoint(Fabric::endpoint_of(id)).lid; };
  const SwitchId leaf = shape.leaves.back();
  for (const SwitchId id : fabric.switches()) {
    if (shape.ranks[id] >= shape.leaf_rank) continue;
    for (const SwitchId other : fabric.switches()) {
      if (tables.port(id, lid_of(other)).valid() || !tables.port(leaf, lid_of(other)).valid()) continue;
      tables.set(id, lid_of(other), tables.port(id, lid_of(leaf)));
    }
  }
}

Routing route_shape(const SwitchGraph& graph, const FtreeShape& shape, const ClassicOptions& options,
                    const Control& control) {
  const Fabric& fabric = graph.fabric();
  FtreeRouter router(graph, shape, options.ftree_lookahead);
  ColumnWriter writer(fabric);
  std::size_t done = 0;
  const auto route = [&](EndpointId id, Kind kind, std::size_t reverse_hops) {
    control.checkpoint("routing", done++, fabric.endpoints().size());
    const Endpoint& endpoint = fabric.endpoint(id);
    writer.add(endpoint.lid, router.route({kind, endpoint.home, endpoint.home_port, reverse_hops}));
  };

  std::size_t slots = 0;
  for (const SwitchId leaf : shape.leaves) slots = std::max(slots, shape.switches[leaf].compute_ports.size());
  std::vector<EndpointId> order;
  for (const SwitchId leaf : shape.leaves) {
    std::vector<EndpointId> ports = shape.switches[leaf].compute_ports;
    for (const EndpointId id : ports) route(id, Kind::kCaPort, 0);
    for (; ports.size() < slots; ports.emplace_back()) router.route({.kind = Kind::kDummy, .home = leaf});
    order.insert(order.end(), ports.begin(), ports.end());
  }
  for (const EndpointId id : shape.other_ports) {
    route(id, Kind::kCaPort, std::ranges::count(options.io_ports, id) > 0 ? options.max_reverse_hops : 0);
  }
  for (const SwitchId id : switches_in_opensm_order(fabric)) route(Fabric::endpoint_of(id), Kind::kSwitch, 0);

  Routing routing{.tables = std::move(writer).finish(), .host_order = std::move(order)};
  if (options.connect_roots) connect_roots(fabric, shape, routing.tables);
  return routing;
}

}  // namespace

EngineResult route_ftree(const Fabric& fabric, const ClassicOptions& options, const Control& control) {
  const SwitchGraph graph(fabric);
  const std::variant<FtreeShape, Refusal> found = find_ftree_shape(graph, options);
  if (const auto* refusal = std::get_if<Refusal>(&found)) return *refusal;
  const auto& shape = std::get<FtreeShape>(found);

  Solution solution{route_shape(graph, shape, options, control)};
  const std::vector<EndpointId>& order = solution.routing.host_order;
  const auto dummies = static_cast<std::size_t>(std::ranges::count(order, EndpointId()));
  const auto roots = static_cast<std::size_t>(std::ranges::count(shape.ranks, 0U));
  solution.notes.push_back({fmt::format(
      "A tree of {} levels, from {} that {}, with {}, {} and {}.", shape.leaf_rank + 1, counted(roots, "root"),
      options.roots.empty() ? "it detected" : "-a names", counted(order.size() - dummies, "compute port"),
      counted(shape.other_ports.size(), "other CA port"), counted(dummies, "dummy host"))});
  if (fabric.count(Role::kRouter) > 0) solution.notes.push_back({"As in OpenSM, routers get no routes."});
  return solution;
}

}  // namespace ibweave::engines
