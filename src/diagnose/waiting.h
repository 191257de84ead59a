// Finds the links that wait for credits far more than their load explains.
//
// What PortXmitWait counts in differs between chips, so a link is judged by the job's other links of its sort.
#pragma once

#include <cstdint>
#include <vector>

#include "diagnose/job_links.h"
#include "fabric/port_counters.h"

namespace ibweave::diagnose {

struct WaitingLink {
  PortId link;
  std::uint64_t ticks = 0;  ///< since the earlier sample, if there is one
  double times_expected = 0;
};

std::vector<WaitingLink> find_waiting_links(const JobLinks& job, const CounterHistory& counters);

}  // namespace ibweave::diagnose
