// Many failures, examined on all cores or shared among several machines, and what they show together.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/whatif/aftermath.h"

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

struct TriedFailure {
  std::size_t index = 0;  ///< among all failures of the series
  Impact impact;
  std::size_t count = 1;        ///< of the parts that failed
  std::vector<PartName> names;  ///< of a switch, or of both ends of a cable; none for a random failure
};

struct FailureSeries {
  bool is_random = false;
  std::size_t size = 0;  ///< the failures of all shards
  std::string id;        ///< the same only for the same engines, failures, fabric and tables
  std::optional<Shard> shard;
  std::vector<TriedFailure> failures;  ///< by index
  std::string options;                 ///< that steer the repairs; not every release's shards have them
};

/// How a failure is judged.
struct Trial {
  const Fabric& fabric;
  const ForwardingTables* tables = nullptr;  ///< before it, if there are any
  std::string_view engines;
  std::function<Impact(const Equipment&)> examine;  ///< called from several threads
};

FailureSeries try_failures(const Trial& trial, std::span<const Equipment> failures, bool is_random,
                           std::optional<Shard> shard, const Control& control);

inline constexpr std::string_view kShardCure = "give the output of `whatif --shard I/N --json` for every I";

/// `shards` come from `paths`. Throws InputError if one is missing, doubled or of another series.
FailureSeries merge_shards(std::span<const FailureSeries> shards, std::span<const std::string> paths);

/// The `most` worst: first those that are not safe, then by hosts lost, `ebb`, `max_routes` and `changed`.
std::vector<TriedFailure> worst_first(std::vector<TriedFailure> failures, std::size_t most);

struct Spread {
  double min = 0;
  double mean = 0;
  double max = 0;
};

/// A failure that every engine refuses has no figures but `hosts_lost`. A spread of no figures is none.
struct FailureStatistics {
  std::size_t failures = 0;
  std::size_t not_safe = 0;
  std::size_t losing_hosts = 0;
  std::optional<Spread> hosts_lost;
  std::optional<Spread> ebb;
  std::optional<Spread> max_routes;
  std::optional<Spread> changed;
};

FailureStatistics statistics_of(std::span<const TriedFailure> failures);
/// For each number of parts that failed together.
std::map<std::size_t, FailureStatistics> statistics_by_count(std::span<const TriedFailure> failures);

}  // namespace ibweave::analysis
