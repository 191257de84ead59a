// Many failures, examined on all cores or shared among several machines.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/whatif/failure_study.h"

namespace ibweave::analysis {

enum class PartKind : std::uint8_t { kCable, kSwitch };

/// Cables between switches, or switches, each as a failure of its own.
std::vector<Equipment> single_failures(const Fabric& fabric, PartKind kind);

struct RandomFailures {
  std::size_t most = 0;  ///< parts that fail together
  std::size_t trials = 1;
  std::uint64_t seed = 1;
};

/// For up to ten counts from 1 to `most`, one failure for each trial. In a trial, what has failed stays so.
std::vector<Equipment> random_failures(const Fabric& fabric, PartKind kind, const RandomFailures& plan);

/// Every `count`th failure, starting at the one with this index.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct SweptFailure {
  std::size_t index = 0;  ///< among all failures
  Impact impact;
};

std::vector<SweptFailure> sweep_failures(const FailureStudy& study, std::span<const Equipment> failures, Shard shard,
                                         const Control& control);

/// The same for two sweeps only if they examine the same failures of the same fabric and tables.
std::uint64_t fingerprint(const FailureStudy& study, std::span<const Equipment> failures);

}  // namespace ibweave::analysis
