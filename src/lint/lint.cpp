#include "lint/lint.h"

#include "fabric/inactive_cables.h"
#include "lint/checks.h"
#include "topology/shape.h"

namespace ibweave::lint {
namespace {

/// Keeps the ports of missing switches from being taken for those of missing cables.
void account_for(const SwitchGraph& graph, std::span<const topology::MissingSwitch> missing,
                 topology::Miswiring& wiring, topology::PortConventions& conventions) {
  IdVector<Vertex, bool> lost_a_parent(graph.vertices().size());
  for (const topology::MissingSwitch& one : missing) {
    for (const PortId port : one.below.ports) lost_a_parent[graph.vertex_of(graph.fabric().switch_at(port))] = true;
    for (const topology::VacatedPorts* const side : {&one.above, &one.below}) {
      if (side->cables < side->ports.size()) continue;
      for (const PortId port : side->ports) conventions.take(port);
    }
  }
  std::erase_if(wiring.gaps,
                [&](const topology::CableGap& gap) { return !gap.far.valid() && lost_a_parent[gap.near]; });
}

/// Adds the island's levels to `level_of`.
void check_island(const SwitchGraph& graph, IdVector<SwitchId, std::size_t>& level_of, Findings& findings) {
  const topology::Shape shape = topology::find_shape(graph);
  const std::optional tiers =
      shape.levels ? std::optional(topology::arrange_tiers(graph, *shape.levels)) : std::nullopt;
  if (tiers) {
    for (const Vertex v : graph.vertices()) level_of[graph.switch_of(v)] = tiers->level(v);
  }
  topology::PortConventions conventions(graph, tiers ? &*tiers : nullptr);
  topology::Miswiring wiring = tiers ? topology::compare_with_tree(graph, *tiers, conventions)
                                     : topology::compare_with_flat_network(graph, shape.grid, conventions);
  const std::vector missing =
      tiers ? topology::find_missing_switches(graph, *tiers, wiring) : std::vector<topology::MissingSwitch>();
  if (tiers) report_missing_switches(graph, *tiers, missing, findings);
  account_for(graph, missing, wiring, conventions);
  const std::vector<PortId> misplaced_hosts = explain_miswiring(graph, wiring, level_of, conventions, findings);
  if (tiers) {
    check_hosts_on_spines(graph, *tiers, misplaced_hosts, findings);
    check_oversubscription(graph, *tiers, wiring, missing, findings);
  }
  check_single_points(graph, findings);
  check_depth(graph, findings);
}

}  // namespace

std::vector<LintFinding> lint(const Fabric& captured, const Evidence& evidence) {
  std::optional<Fabric> storage;
  std::optional<Fabric> old_storage;
  const Fabric& fabric = as_cabled(captured, storage);  // an inactive cable is not a missing one
  Findings findings;
  IdVector<SwitchId, std::size_t> level_of(fabric.switches().size());
  for (const std::vector<SwitchId>& island : fabric.islands().switches)
    check_island({fabric, island}, level_of, findings);
  check_islands(fabric, findings);
  check_planes(fabric, findings);
  check_lids(fabric, findings);
  check_link_states(fabric, findings);
  check_link_rates(fabric, level_of, findings);
  check_servers(fabric, findings);
  check_names(fabric, findings);
  if (evidence.counters != nullptr) check_counters(fabric, *evidence.counters, findings);
  if (evidence.plan != nullptr) check_plan(fabric, *evidence.plan, findings);
  if (evidence.before != nullptr) list_changes(as_cabled(*evidence.before, old_storage), fabric, findings);
  check_absent_hosts(evidence.absent_hosts, findings);
  return std::move(findings).ranked(fabric);
}

}  // namespace ibweave::lint
