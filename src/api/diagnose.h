// Why a job is slow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/counters.h"
#include "api/json.h"
#include "diagnose/suspects.h"

namespace ibweave::api {

struct DiagnoseRequest {
  std::string hosts;  ///< a set
  CounterSources counters;
  /// For the command that tests a suspect.
  FabricSource source;
  formats::RoutingPaths tables;
};

struct DiagnoseResult {
  const Fabric& fabric;
  std::size_t hosts = 0;
  std::uint64_t flows = 0;
  analysis::FlowTally lost;
  analysis::FlowTally unknown;
  std::size_t links = 0;
  std::optional<std::size_t> links_with_counters;
  /// The link between switches that needs longest for its flows, and how long where a host needs 1.
  PortId tightest_link;
  double pressure = 0;
  std::vector<diagnose::Suspect> suspects;
  std::string test_command;  ///< plans a link test of the first suspects; empty without any

  /// On whether all flows arrive.
  [[nodiscard]] verify::Verdict verdict() const { return verify::verdict_of(lost.count > 0, unknown.count > 0); }
};

DiagnoseResult diagnose(const Fabric& fabric, const Routing& routing, const DiagnoseRequest& request,
                        const Context& context = {});
Json to_json(const DiagnoseResult& result);

}  // namespace ibweave::api
