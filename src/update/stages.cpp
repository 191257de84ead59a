#include "update/stages.h"

#include <algorithm>
#include <utility>

namespace ibweave::update {
namespace {

/// Each set of detours costs a pass over all routes, and a few stages. The first nearly always serves.
constexpr std::size_t kMostDetours = 4;

/// An update as far as it has come.
struct Progress {
  ForwardingTables tables;
  std::vector<TableDelta> deltas;

  /// Until no entry can move, or `is_enough`.
  void advance(StageFinder& finder, const ForwardingTables& goal, const std::function<bool()>& is_enough = {}) {
    while (!is_enough || !is_enough()) {
      TableDelta stage = finder.next_stage(tables, goal);
      if (stage.empty()) return;
      apply_delta(deltas.emplace_back(std::move(stage)), tables);
    }
  }
};

/// Leaves `waypoint` as soon as the entries that were stuck have reached it, so that the others need not wait.
Progress go_by(StageFinder& finder, Progress way, const ForwardingTables& waypoint, const TableDelta& stuck,
               const ForwardingTables& to) {
  way.advance(finder, waypoint, [&] {
    return std::ranges::all_of(stuck, [&](const EntryChange& entry) {
      return way.tables.port(entry.at, entry.lid) == waypoint.port(entry.at, entry.lid);
    });
  });
  way.advance(finder, to);
  return way;
}

/// Nothing unless it leaves fewer entries stuck. `start` is given if the update may begin again from there.
std::optional<Progress> get_past(StageFinder& finder, const Progress& way, const ForwardingTables* start,
                                 const ForwardingTables& to, const FindDetours& find_detours) {
  const auto left_after = [&](const Progress& one) { return differences(finder.fabric(), one.tables, to); };
  const TableDelta stuck = left_after(way);
  std::optional<Progress> best;
  std::size_t fewest = stuck.size();
  const auto is_done_by = [&](Progress from, const std::optional<ForwardingTables>& waypoint) {
    if (!waypoint) return false;
    Progress next = go_by(finder, std::move(from), *waypoint, stuck, to);
    if (const std::size_t left = left_after(next).size(); left < fewest) {
      best = std::move(next);
      fewest = left;
    }
    return fewest == 0;
  };
  // Detours that are taken from the start cost the fewest stages. At worst the old routes need some too.
  const std::optional waypoint = find_detours(to, way.tables, nullptr);
  if ((start != nullptr && is_done_by({*start}, waypoint)) || is_done_by(way, waypoint)) return best;
  if (const std::optional aside = find_detours(way.tables, to, nullptr)) {
    Progress further = way;
    further.advance(finder, *aside);
    is_done_by(std::move(further), find_detours(to, way.tables, &*aside));
  }
  return best;
}

/// The end is reached from behind as far as that goes, and only what lies between must pause.
Stages finish_with_pause(StageFinder& finder, Progress way, const ForwardingTables& to) {
  Progress back{to};
  back.advance(finder, way.tables);
  Stages stages{std::move(way.deltas)};
  if (TableDelta rest = differences(finder.fabric(), way.tables, back.tables); !rest.empty()) {
    for (const EntryChange& change : rest) stages.paused.push_back({change.at, change.lid, PortNumber()});
    stages.deltas.push_back(stages.paused);
    stages.deltas.push_back(std::move(rest));
  }
  std::ranges::move(reversed(std::move(back.deltas), to), std::back_inserter(stages.deltas));
  return stages;
}

}  // namespace

std::vector<TableDelta> reversed(std::vector<TableDelta> deltas, ForwardingTables start) {
  for (TableDelta& delta : deltas) {
    for (auto& [at, lid, port] : delta) std::swap(port, start.row(at)[lid.index()]);
  }
  std::ranges::reverse(deltas);
  return deltas;
}

std::optional<Stages> plan_stages(StageFinder& finder, const ForwardingTables& from, const ForwardingTables& to,
                                  const FindDetours& find_detours) {
  if (!finder.is_acyclic(from) || !finder.is_acyclic(to)) return {};
  Progress way{from};
  way.advance(finder, to);
  for (std::size_t round = 0; round < kMostDetours && way.tables != to; ++round) {
    std::optional<Progress> further = get_past(finder, way, round == 0 ? &from : nullptr, to, find_detours);
    if (!further) break;
    way = std::move(*further);
  }
  if (way.tables == to) return Stages{std::move(way.deltas)};
  return finish_with_pause(finder, std::move(way), to);
}

}  // namespace ibweave::update
