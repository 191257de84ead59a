#include "analysis/whatif/failure_series.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "support/assert.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/text.h"

namespace ibweave::analysis {
namespace {

/// FNV-1a, over numbers instead of bytes. Stored shards hold it, so it never changes.
std::uint64_t fingerprint(const Trial& trial, std::span<const Equipment> failures) {
  const Fabric& fabric = trial.fabric;
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint64_t number) { hash = (hash ^ number) * 0x100000001b3; };
  for (const NodeId id : fabric.nodes()) add(raw(fabric.node(id).guid));
  for (const PortId id : fabric.ports()) add(fabric.port(id).peer.index());
  for (const SwitchId id : trial.tables != nullptr ? fabric.switches() : IdRange<SwitchId>(0, 0)) {
    for (const PortNumber entry : trial.tables->row(id)) add(entry.index());
  }
  for (const Equipment& failed : failures) {
    for (const NodeId id : failed.nodes) add(2 * id.index());
    for (const PortId id : failed.cables) add(2 * id.index() + 1);
  }
  return hash;
}

std::vector<PartName> names_of(const Fabric& fabric, const Equipment& part) {
  if (part.cables.empty()) return {name_part(fabric, fabric.ports(part.nodes.front())[0])};
  return {name_part(fabric, part.cables.front()), name_part(fabric, fabric.port(part.cables.front()).peer)};
}

/// Not every release marks namesakes. A name is shared if any shard says so, or if two GUIDs have it.
void mark_namesakes(std::vector<TriedFailure>& failures) {
  std::map<std::string_view, std::string_view> first_guid;
  std::set<std::string_view> shared;
  for (const TriedFailure& failure : failures) {
    for (const PartName& part : failure.names) {
      const std::string_view name = trim(part.description);
      if (first_guid.try_emplace(name, part.guid).first->second != part.guid || part.has_namesake) shared.insert(name);
    }
  }
  shared.erase("");
  for (TriedFailure& failure : failures) {
    for (PartName& part : failure.names)
      part.has_namesake = part.has_namesake || shared.contains(trim(part.description));
  }
}

template <class Figure>
std::optional<Spread> spread_of(const std::vector<Impact>& impacts, Figure Impact::*figure) {
  if (impacts.empty()) return std::nullopt;
  const auto value = [&](const Impact& impact) { return static_cast<double>(impact.*figure); };
  const auto [least, most] = std::ranges::minmax(impacts, {}, figure);
  double sum = 0;
  for (const Impact& impact : impacts) sum += value(impact);
  return Spread{value(least), sum / static_cast<double>(impacts.size()), value(most)};
}

}  // namespace

std::vector<Equipment> single_failures(const Fabric& fabric, PartKind kind) {
  std::vector<Equipment> failures;
  if (kind == PartKind::kSwitch) {
    for (const SwitchId id : fabric.switches()) failures.push_back({.nodes = {Fabric::node_of(id)}});
    return failures;
  }
  for (const PortId end : fabric.cables()) {
    if (fabric.peer_switch(end).valid()) failures.push_back({.cables = {end}});  // switches have the lower ends
  }
  return failures;
}

std::vector<Equipment> random_failures(const Fabric& fabric, PartKind kind, const RandomFailures& plan) {
  constexpr std::size_t kMostCounts = 10;
  std::vector<Equipment> parts = single_failures(fabric, kind);
  const std::size_t most = std::min(plan.most, parts.size());
  const std::size_t counts = std::min(most, kMostCounts);
  std::vector<Equipment> failures(counts * plan.trials);
  Random random(plan.seed);
  for (std::size_t trial = 0; trial < plan.trials; ++trial) {
    random.shuffle(parts);
    for (std::size_t step = 0; step < counts; ++step) {
      Equipment& failed = failures[step * plan.trials + trial];
      for (const Equipment& part : std::span(parts).first((step + 1) * most / counts)) {
        failed.nodes.insert(failed.nodes.end(), part.nodes.begin(), part.nodes.end());
        failed.cables.insert(failed.cables.end(), part.cables.begin(), part.cables.end());
      }
    }
  }
  return failures;
}

FailureSeries try_failures(const Trial& trial, std::span<const Equipment> failures, bool is_random,
                           std::optional<Shard> shard, const Control& control) {
  const Shard share = shard.value_or(Shard());
  IBWEAVE_ASSERT(share.index < share.count);
  std::vector<TriedFailure> tried;
  for (std::size_t index = share.index; index < failures.size(); index += share.count) {
    const Equipment& failed = failures[index];
    tried.push_back({.index = index, .count = failed.nodes.size() + failed.cables.size()});
    if (!is_random) tried.back().names = names_of(trial.fabric, failed);
  }
  std::mutex progress;
  std::size_t done = 0;
  parallel_for(tried.size(), [&](std::size_t i) {
    tried[i].impact = trial.examine(failures[tried[i].index]);
    const std::scoped_lock lock(progress);
    control.checkpoint("trying failures", ++done, tried.size());
  });
  return {is_random, failures.size(), fmt::format("{}-{:016x}", trial.engines, fingerprint(trial, failures)), shard,
          std::move(tried)};
}

FailureSeries merge_shards(std::span<const FailureSeries> shards, std::span<const std::string> paths) {
  IBWEAVE_ASSERT(!shards.empty() && shards.size() == paths.size());
  const auto identity = [](const FailureSeries& one) {
    return std::tuple(one.is_random, one.size, one.id, one.shard.value().count);
  };
  FailureSeries merged{shards[0].is_random, shards[0].size, shards[0].id};
  std::map<std::size_t, std::string_view> seen;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    if (merged.options.empty()) merged.options = shards[i].options;
    const bool has_other_options = !shards[i].options.empty() && shards[i].options != merged.options;
    if (identity(shards[i]) != identity(shards[0]) || has_other_options) {
      throw InputError({paths[i]}, fmt::format("this is of another series than {}", seen.begin()->second),
                       "run every shard with the same fabric, tables and options");
    }
    if (const auto [other, is_new] = seen.emplace(shards[i].shard.value().index + 1, paths[i]); !is_new)
      throw InputError({paths[i]}, fmt::format("shard {} is in {} too", other->first, other->second), "give each once");
    merged.failures.insert(merged.failures.end(), shards[i].failures.begin(), shards[i].failures.end());
  }
  for (std::size_t number = 1, count = shards[0].shard.value().count; number <= count; ++number) {
    if (!seen.contains(number)) throw InputError(fmt::format("shard {} of {} is missing", number, count), kShardCure);
  }
  if (merged.failures.size() != merged.size)
    throw InputError("the shards do not hold every failure of the series", kShardCure);
  std::ranges::sort(merged.failures, {}, &TriedFailure::index);
  mark_namesakes(merged.failures);
  return merged;
}

std::vector<TriedFailure> worst_first(std::vector<TriedFailure> failures, std::size_t most) {
  std::ranges::sort(failures, {}, [](const TriedFailure& failure) {
    const Impact& impact = failure.impact;
    return std::tuple(impact.verdict == verify::Verdict::kSafe, ~impact.hosts_lost, impact.ebb, -impact.max_routes,
                      ~impact.changed, failure.index);
  });
  failures.resize(std::min(failures.size(), most));
  return failures;
}

FailureStatistics statistics_of(std::span<const TriedFailure> failures) {
  FailureStatistics statistics{failures.size()};
  std::vector<Impact> impacts;
  for (const TriedFailure& failure : failures) {
    impacts.push_back(failure.impact);
    statistics.not_safe += failure.impact.verdict == verify::Verdict::kSafe ? 0U : 1U;
    statistics.losing_hosts += failure.impact.hosts_lost == 0 ? 0U : 1U;
  }
  statistics.hosts_lost = spread_of(impacts, &Impact::hosts_lost);
  std::erase_if(impacts, [](const Impact& impact) { return !impact.verdict; });
  statistics.ebb = spread_of(impacts, &Impact::ebb);
  statistics.max_routes = spread_of(impacts, &Impact::max_routes);
  statistics.changed = spread_of(impacts, &Impact::changed);
  return statistics;
}

std::map<std::size_t, FailureStatistics> statistics_by_count(std::span<const TriedFailure> failures) {
  std::map<std::size_t, std::vector<TriedFailure>> trials;
  for (const TriedFailure& failure : failures) trials[failure.count].push_back(failure);
  std::map<std::size_t, FailureStatistics> points;
  for (const auto& [count, some] : trials) points[count] = statistics_of(some);
  return points;
}

}  // namespace ibweave::analysis
