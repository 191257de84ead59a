// What the flows of a link test should have got, judging by the better ones. The level is a median and the noise a
// median absolute deviation, so that slow flows move neither. O(samples).
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace ibweave::linktest {

/// Both in Gb/s.
struct RateSample {
  double line_rate = 0;  ///< 0 for all if the fabric gives no rates
  double measured = 0;
};

struct Baseline {
  std::vector<double> expected;  ///< by sample
  double efficiency = 0;
  double noise = 0;
  double threshold = 0;
  bool slow_throughout = false;
};

/// See Diagnosis for the terms. There must be a sample.
Baseline find_baseline(std::span<const RateSample> samples, std::optional<double> efficiency);

}  // namespace ibweave::linktest
