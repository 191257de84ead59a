// The verdict on a test that may have run its plan several times.
//
// Each round is judged alone, so that a cable that was slow in one is not cleared by the others.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "linktest/locate.h"

namespace ibweave::linktest {

/// Rounds that lack a flow's result, for one cause.
struct Lapse {
  PlanRow row;
  Gap gap = Gap::kNotRun;
  std::size_t rounds = 0;
};

struct Coverage {
  std::size_t flows = 0;  ///< of the plan
  std::size_t rounds = 0;
  std::size_t results = 0;               ///< in all rounds
  std::vector<std::size_t> unmeasured;   ///< for each flow that no round measured, the last word on it
  std::vector<Lapse> lapses;             ///< of the flows that other rounds measured
  std::vector<std::size_t> failed_once;  ///< measurements

  /// A soak is there to find what happens in single rounds, so it must have no holes.
  [[nodiscard]] bool leaves_doubt() const { return !failed_once.empty() || (rounds > 1 && results < rounds * flows); }
};

/// `measurements` are those of read_results().
Coverage coverage_of(const std::vector<Measurement>& measurements);

/// The suspects of all rounds, and the links that none measured. The healthy rate and the noise are those of the
/// fullest round, and `measured` adds up all rounds.
Diagnosis locate_in_rounds(const NextHops& routes, const std::vector<Measurement>& measurements,
                           std::optional<double> efficiency = {});

}  // namespace ibweave::linktest
