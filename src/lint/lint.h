// Infers what a fabric was meant to be, and reports what departs from it.
//
// The evidence is the wiring. Names tell the rails of a host apart; otherwise they and port numbers only break ties.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cabling/comparison.h"
#include "fabric/fabric.h"
#include "fabric/port_counters.h"

namespace ibweave::lint {

enum class Severity : std::uint8_t { kError, kWarning, kNote };

/// Within one severity, in order of falling harm.
enum class LintKind : std::uint8_t {
  kMissingSwitch,
  kIsland,
  kTooDeep,
  kNoLid,
  kLinkNotActive,
  kUnevenPlanes,
  kPlanMismatch,
  kPlanMissing,
  kSwappedCables,
  kLinkErrors,
  kLost,
  kMoved,
  kMissingHost,
  kSlowed,
  kNarrowLink,
  kSlowLink,
  kMissingCable,
  kUnplanned,
  kStrayCable,
  kSidewaysCable,
  kLoopbackCable,
  kWrongRail,
  kSinglePointOfFailure,
  kMissingAdapter,
  kPortsOnOneSwitch,
  kHostOnSpine,
  kUnevenOversubscription,
  kDuplicateName,
  kAdded,
  kReplaced,
};

inline constexpr std::size_t kLintKinds = static_cast<std::size_t>(LintKind::kReplaced) + 1;
inline constexpr std::array kSeverities = {Severity::kError, Severity::kWarning, Severity::kNote};

std::string_view to_string(Severity severity);
/// "missing_cable": the word in JSON, which never changes.
std::string_view key_of(LintKind kind);
/// "missing cable".
std::string_view to_string(LintKind kind);

/// One end of a cable that is there, should be, or was. The texts are raw.
struct LintEnd {
  Guid guid{};           ///< 0 for a node that only a plan knows
  std::size_t port = 0;  ///< 0 if only its label is known
  std::string name;
  std::string label;
};

/// One departure. The texts are safe to print.
struct LintCase {
  std::string message;
  std::string fix;
  /// Those of a cable, or none if no cable is known. For a missing switch, all the ports that it has left free.
  std::vector<LintEnd> ends;
  std::vector<LintEnd> other_ends;  ///< the second cable of a swap, or where a moved one was
  double harm = 0;                  ///< orders the cases of one kind
  std::vector<std::string> hosts;   ///< the raw names of those that are not there
  std::string went_with;            ///< the message of the missing switch that this follows from, if any
  std::string planned_at;           ///< "file:line" of the row of a plan that it departs from
  std::string state;                ///< one word for how bad it is, where that can change at one severity
  bool is_of_node = false;          ///< so only the first of the ends counts, and not its port
  bool has_unknown_hosts = false;   ///< it takes hosts away, and `hosts` is at best a guess
};

/// What the cases of a finding have in common.
enum class CauseKind : std::uint8_t { kMissingSwitch, kSlot, kSwitch, kModule };

/// "module": the word in JSON, which never changes.
std::string_view key_of(CauseKind kind);

struct LintCause {
  CauseKind kind{};
  std::string message;
  std::string fix;
};

/// The cases of one cause. Otherwise one case, or all of a kind and severity if there are more than a few.
struct LintFinding {
  LintKind kind{};
  Severity severity{};
  std::vector<LintCase> cases;  ///< the worst first
  std::optional<LintCause> cause;

  /// How many things there are to see to. One cause is one, and so is what a site does many times over. What follows
  /// from a missing switch is none.
  [[nodiscard]] std::size_t weight() const;
};

/// What is known besides the wiring.
struct Evidence {
  const Fabric* before = nullptr;  ///< an earlier capture
  const cabling::Comparison* plan = nullptr;
  const CounterHistory* counters = nullptr;
  std::vector<std::string> absent_hosts;  ///< names that should be in the fabric, and are not
};

/// Missing switches first, and then the worst. O(turns).
std::vector<LintFinding> lint(const Fabric& captured, const Evidence& evidence = {});

/// The cases that pass, grouped and ranked anew.
using CaseFilter = std::function<bool(const LintFinding&, const LintCase&)>;
std::vector<LintFinding> keep_cases(const Fabric& fabric, const std::vector<LintFinding>& findings,
                                    const CaseFilter& keep);

/// One finding for each kind and severity, in which a cause stands as one case for all of its own. What follows from a
/// missing switch is left out.
std::vector<LintFinding> merged_by_kind(const std::vector<LintFinding>& findings);

/// The weight of the findings of one severity.
std::size_t count_findings(const std::vector<LintFinding>& findings, Severity severity);

/// "1 error, 3 warnings", or "no findings".
std::string summarise(const std::vector<LintFinding>& findings);

}  // namespace ibweave::lint
