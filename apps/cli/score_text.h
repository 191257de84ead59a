// What `score` tells the user.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/score/lower_bound.h"
#include "analysis/score/score.h"
#include "pipeline/route.h"

namespace ibweave::cli {

/// Known only where engines are compared.
struct Safety {
  verify::Verdict verdict = verify::Verdict::kSafe;  ///< for traffic between hosts
  std::size_t lanes = 1;
  verify::Premises premises;
};

struct ScoredRouting {
  std::string name;
  std::string order;  ///< where the order of ranks came from
  analysis::Score score;
  std::optional<Safety> safety;
  std::optional<double> route_seconds;
};

struct ScoreReport {
  const Fabric& fabric;
  analysis::LowerBound bound;
  std::vector<ScoredRouting> routings;
  std::vector<pipeline::EngineRefusal> refusals;
  bool compares_engines = false;
  std::size_t links_listed = 0;
};

void print_scores(const ScoreReport& report, bool as_json);

}  // namespace ibweave::cli
