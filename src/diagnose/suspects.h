// Ranks the cables that may slow a job down.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/job_links.h"
#include "fabric/port_counters.h"

namespace ibweave::diagnose {

enum class Sign : std::uint8_t { kDegradedRate, kErrors, kWaiting, kContention };

/// "degraded_rate": the word in JSON, which never changes.
std::string_view key_of(Sign sign);

struct Clue {
  Sign sign{};
  std::string message;  ///< safe to print
  double strength = 0;  ///< from 0 to 1
};

struct Suspect {
  PortId port;              ///< one end of its cable: a host's, or where the strongest clue points
  std::vector<Clue> clues;  ///< the strongest first
  double flows = 0;         ///< of the job, in both directions
  /// From 0 to 1: the clues taken as independent, and weighed by the flows. It orders suspects, and is no probability.
  double score = 0;
};

/// The likeliest first; none for a healthy job. `counters` may be null.
std::vector<Suspect> find_suspects(const JobLinks& job, const CounterHistory* counters);

}  // namespace ibweave::diagnose
