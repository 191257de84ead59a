// Infers what a fabric was meant to be, and reports what departs from it.
//
// The evidence is the wiring. Names tell the rails of a host apart; otherwise they and port numbers only break ties.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave::lint {

enum class Severity : std::uint8_t { kError, kWarning, kNote };

/// Within one severity, in order of falling harm.
enum class LintKind : std::uint8_t {
  kIsland,
  kNoLid,
  kLinkNotActive,
  kUnevenPlanes,
  kSwappedCables,
  kLost,
  kMoved,
  kSlowed,
  kNarrowLink,
  kSlowLink,
  kMissingCable,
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

std::string_view to_string(Severity severity);
/// "missing_cable": the word in JSON, which never changes.
std::string_view key_of(LintKind kind);
/// "missing cable".
std::string_view to_string(LintKind kind);

/// One end of a cable that is there, should be, or was. The texts are raw.
struct LintEnd {
  Guid guid{};
  std::size_t port = 0;
  std::string name;
  std::string label;
};

/// One departure. The texts are safe to print.
struct LintCase {
  std::string message;
  std::string fix;
  std::vector<LintEnd> ends;        ///< two, or none if no cable is known
  std::vector<LintEnd> other_ends;  ///< the second cable of a swap, or where a moved one was
  double harm = 0;                  ///< orders the cases of one kind
};

/// One case, or all of a kind and severity if there are more than a few.
struct LintFinding {
  LintKind kind{};
  Severity severity{};
  std::vector<LintCase> cases;  ///< the worst first
};

/// The worst first. With an earlier capture, also what was added, lost, moved or slowed since. O(turns).
std::vector<LintFinding> lint(const Fabric& captured, const Fabric* captured_before = nullptr);

/// The same with one finding for each kind and severity, however few its cases.
std::vector<LintFinding> merged_by_kind(const std::vector<LintFinding>& findings);

/// The cases of one severity.
std::size_t count_cases(const std::vector<LintFinding>& findings, Severity severity);

/// "1 error, 3 warnings", or "no findings".
std::string summarise(const std::vector<LintFinding>& findings);

}  // namespace ibweave::lint
