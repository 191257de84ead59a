// How well tables spread traffic, for given routings and for those that engines make.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/score/lower_bound.h"
#include "analysis/score/score.h"
#include "api/json.h"
#include "api/routing_options.h"
#include "tables/traffic_score.h"

namespace ibweave::api {

struct ScoreRequest {
  TableSources tables;
  RoutingOptions routing;  ///< each of its engines routes on its own; without any, none does
  verify::Assumed assumed;
  std::string order;       ///< a set of hosts, in the order of their ranks; by default all, by name
  bool own_order = false;  ///< each routing in the order that came with it, where one did
  std::string hosts;       ///< a set: only these send and receive
  TrafficSource traffic;
  bool adaptive = false;  ///< add the model of adaptive routing, as the last
  std::size_t top = 5;    ///< how many of the busiest links to list
};

/// A list of engines, or "all".
std::vector<engines::Engine> parse_engine_set(std::string_view list, const Context& context = {});
/// Settles the routing options if an engine is to run. Throws InputError if the request asks for nothing, or in vain.
void settle(ScoreRequest& request, const Context& context = {});

enum class RoutingKind : std::uint8_t { kStatic, kAdaptive, kIdeal };

struct ScoredRouting {
  std::string name;
  std::string order;  ///< where the order of ranks came from
  analysis::Score score;
  std::optional<TrafficScore> traffic;
  std::optional<verify::Verification> verification;  ///< only where engines are compared
  std::optional<double> route_seconds;
  RoutingKind kind = RoutingKind::kStatic;
};

struct ScoreResult {
  const Fabric& fabric;  ///< without the hosts that the request leaves out
  bool compares_engines = false;
  std::size_t top = 0;
  std::shared_ptr<const Fabric> narrowed;  ///< keeps `fabric`, if that is not the one given
  analysis::LowerBound bound;
  std::vector<ScoredRouting> routings;
  std::vector<pipeline::EngineRefusal> refusals;

  static constexpr std::uint64_t kMostBins = 10;
  /// For load_histogram(): 1, 2 or 5 times a power of ten, and the same for all routings.
  [[nodiscard]] std::uint64_t bin_width() const;
  [[nodiscard]] std::span<const analysis::LinkLoad> busiest(const analysis::Score& score) const;
};

/// Nothing if the figure was 0.
std::optional<double> percent_change(double from, double to);

ScoreResult score(const Fabric& fabric, const ScoreRequest& request, const Context& context = {});
Json to_json(const ScoreResult& result);

}  // namespace ibweave::api
