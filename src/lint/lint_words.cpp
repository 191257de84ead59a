// What kinds, severities and lists of findings are called.
#include <array>

#include "lint/lint.h"
#include "support/text.h"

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

}  // namespace

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kWords = {"error", "warning", "note"};
  return kWords[static_cast<std::size_t>(severity)];
}

std::string_view key_of(LintKind kind) { return kKindWords[static_cast<std::size_t>(kind)].key; }

std::string_view to_string(LintKind kind) { return kKindWords[static_cast<std::size_t>(kind)].title; }

std::string_view key_of(CauseKind kind) {
  constexpr std::array<std::string_view, 4> kKeys = {"missing_switch", "slot", "switch", "module"};
  return kKeys[static_cast<std::size_t>(kind)];
}

std::size_t LintFinding::weight() const {
  if (cause) return cause->kind == CauseKind::kMissingSwitch ? 0 : 1;
  return severity == Severity::kNote ? 1 : cases.size();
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
      cases.push_back({finding.cause->message, finding.cause->fix});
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
