#include "lint/lint.h"

#include <array>
#include <set>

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

constexpr std::array<KindWords, kLintKinds> kKindWords = {{{"missing_switch", "missing switch"},
                                                           {"island", "island"},
                                                           {"too_deep", "too deep"},
                                                           {"no_lid", "LID 0"},
                                                           {"link_not_active", "link not active"},
                                                           {"uneven_planes", "uneven planes"},
                                                           {"plan_mismatch", "not as planned"},
                                                           {"plan_missing", "planned but missing"},
                                                           {"swapped_cables", "swapped cables"},
                                                           {"link_errors", "link errors"},
                                                           {"lost", "lost"},
                                                           {"moved", "moved"},
                                                           {"missing_host", "missing host"},
                                                           {"slowed", "slowed"},
                                                           {"narrow_link", "narrow link"},
                                                           {"slow_link", "slow link"},
                                                           {"missing_cable", "missing cable"},
                                                           {"unplanned", "unplanned"},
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
static_assert(kKindWords.back().key == "replaced");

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

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kWords = {"error", "warning", "note"};
  return kWords[static_cast<std::size_t>(severity)];
}

std::string_view key_of(LintKind kind) { return kKindWords[static_cast<std::size_t>(kind)].key; }

std::string_view to_string(LintKind kind) { return kKindWords[static_cast<std::size_t>(kind)].title; }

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

std::string_view key_of(CauseKind kind) {
  constexpr std::array<std::string_view, 4> kKeys = {"missing_switch", "slot", "switch", "module"};
  return kKeys[static_cast<std::size_t>(kind)];
}

std::size_t LintFinding::weight() const {
  if (cause) return cause->kind == CauseKind::kMissingSwitch ? 0 : 1;
  return severity == Severity::kNote ? 1 : cases.size();
}

std::vector<LintFinding> keep_cases(const Fabric& fabric, const std::vector<LintFinding>& findings,
                                    const CaseFilter& keep) {
  Findings kept;
  std::set<std::string> switches_left_out;
  for (const LintFinding& finding : findings) {
    for (const LintCase& one : finding.cases) {
      if (keep(finding, one) && !switches_left_out.contains(one.went_with)) {
        kept.add(finding.kind, finding.severity, one);
      } else if (finding.kind == LintKind::kMissingSwitch) {
        switches_left_out.insert(one.message);
      }
    }
  }
  return std::move(kept).ranked(fabric);
}

std::vector<LintFinding> merged_by_kind(const std::vector<LintFinding>& findings) {
  std::vector<LintFinding> merged;
  for (const LintFinding& finding : findings) {
    if (finding.weight() == 0) continue;
    if (merged.empty() || merged.back().kind != finding.kind || merged.back().severity != finding.severity) {
      merged.push_back({finding.kind, finding.severity});
    }
    std::vector<LintCase>& cases = merged.back().cases;
    if (finding.cause) {
      cases.push_back({finding.cause->message, finding.cause->fix, finding.cases[0].ends, finding.cases[1].ends});
    } else {
      cases.insert(cases.end(), finding.cases.begin(), finding.cases.end());
    }
  }
  return merged;
}

std::size_t count_findings(const std::vector<LintFinding>& findings, Severity severity) {
  std::size_t count = 0;
  for (const LintFinding& finding : findings) count += finding.severity == severity ? finding.weight() : 0;
  return count;
}

std::string summarise(const std::vector<LintFinding>& findings) {
  std::vector<std::string> parts;
  for (const Severity severity : kSeverities) {
    const std::size_t count = count_findings(findings, severity);
    if (count > 0) parts.push_back(counted(count, to_string(severity)));
  }
  return parts.empty() ? "no findings" : join(parts, ", ");
}

}  // namespace ibweave::lint
