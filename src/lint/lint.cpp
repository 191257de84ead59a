#include "lint/lint.h"

#include <array>

#include "fabric/inactive_cables.h"
#include "lint/checks.h"
#include "support/text.h"
#include "topology/shape.h"

namespace ibweave::lint {
namespace {

struct KindWords {
  std::string_view key;
  std::string_view title;
};

constexpr std::array<KindWords, 23> kKindWords = {{{"island", "island"},
                                                   {"no_lid", "LID 0"},
                                                   {"link_not_active", "link not active"},
                                                   {"uneven_planes", "uneven planes"},
                                                   {"swapped_cables", "swapped cables"},
                                                   {"lost", "lost"},
                                                   {"moved", "moved"},
                                                   {"slowed", "slowed"},
                                                   {"narrow_link", "narrow link"},
                                                   {"slow_link", "slow link"},
                                                   {"missing_cable", "missing cable"},
                                                   {"stray_cable", "stray cable"},
                                                   {"sideways_cable", "sideways cable"},
                                                   {"loopback_cable", "loopback cable"},
                                                   {"wrong_rail", "wrong rail"},
                                                   {"single_point_of_failure", "single point of failure"},
                                                   {"missing_adapter", "missing adapter"},
                                                   {"ports_on_one_switch", "all ports on one switch"},
                                                   {"host_on_spine", "host on a spine"},
                                                   {"uneven_oversubscription", "uneven oversubscription"},
                                                   {"duplicate_name", "duplicate name"},
                                                   {"added", "added"},
                                                   {"replaced", "replaced"}}};
static_assert(kKindWords.size() == static_cast<std::size_t>(LintKind::kReplaced) + 1);

/// Adds the island's levels to `level_of`.
void check_island(const SwitchGraph& graph, IdVector<SwitchId, std::size_t>& level_of, Findings& findings) {
  const topology::Shape shape = topology::find_shape(graph);
  const std::optional tiers =
      shape.levels ? std::optional(topology::arrange_tiers(graph, *shape.levels)) : std::nullopt;
  if (tiers) {
    for (const Vertex v : graph.vertices()) level_of[graph.switch_of(v)] = tiers->level(v);
  }
  topology::PortConventions conventions(graph, tiers ? &*tiers : nullptr);
  const topology::Miswiring wiring = tiers ? topology::compare_with_tree(graph, *tiers, conventions)
                                           : topology::compare_with_flat_network(graph, shape.grid, conventions);
  const std::vector<PortId> misplaced_hosts = explain_miswiring(graph, wiring, level_of, conventions, findings);
  if (tiers) {
    check_hosts_on_spines(graph, *tiers, misplaced_hosts, findings);
    check_oversubscription(graph, *tiers, wiring, findings);
  }
  check_single_points(graph, findings);
}

/// An inactive cable is not a missing one.
const Fabric& as_cabled(const Fabric& fabric, std::optional<Fabric>& storage) {
  return fabric.capture().inactive_cables.empty() ? fabric : storage.emplace(with_inactive_cables(fabric));
}

}  // namespace

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kWords = {"error", "warning", "note"};
  return kWords[static_cast<std::size_t>(severity)];
}

std::string_view key_of(LintKind kind) { return kKindWords[static_cast<std::size_t>(kind)].key; }

std::string_view to_string(LintKind kind) { return kKindWords[static_cast<std::size_t>(kind)].title; }

std::vector<LintFinding> lint(const Fabric& captured, const Fabric* captured_before) {
  std::optional<Fabric> storage;
  std::optional<Fabric> old_storage;
  const Fabric& fabric = as_cabled(captured, storage);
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
  if (captured_before != nullptr) list_changes(as_cabled(*captured_before, old_storage), fabric, findings);
  return std::move(findings).ranked();
}

std::vector<LintFinding> merged_by_kind(const std::vector<LintFinding>& findings) {
  std::vector<LintFinding> merged;
  for (const LintFinding& finding : findings) {
    if (merged.empty() || merged.back().kind != finding.kind || merged.back().severity != finding.severity) {
      merged.push_back({finding.kind, finding.severity});
    }
    merged.back().cases.insert(merged.back().cases.end(), finding.cases.begin(), finding.cases.end());
  }
  return merged;
}

std::size_t count_cases(const std::vector<LintFinding>& findings, Severity severity) {
  std::size_t count = 0;
  for (const LintFinding& finding : findings) count += finding.severity == severity ? finding.cases.size() : 0;
  return count;
}

std::string summarise(const std::vector<LintFinding>& findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    const std::size_t count = count_cases(findings, severity);
    if (count > 0) parts.push_back(counted(count, to_string(severity)));
  }
  return parts.empty() ? "no findings" : join(parts, ", ");
}

}  // namespace ibweave::lint
