// Plans a test that loads every cable, and names the bad cable from its results.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "api/context.h"
#include "api/json.h"
#include "linktest/plan.h"
#include "linktest/soak.h"
#include "linktest/static_flows.h"

namespace ibweave::api {

/// A plan, and where it was written.
struct WrittenPlan : linktest::LinkPlan {
  std::string folder;  ///< empty if nothing was written
  std::vector<std::string> files;
};

struct PlanRequest {
  std::string folder;   ///< for plan.txt, plan.csv and run.sh, if they are wanted
  bool locate = false;  ///< add the stages that tell cables apart
  bool base_lids = false;
  std::string hosts;                  ///< the set that takes part; by default all
  std::vector<std::string> excluded;  ///< sets of hosts
  std::vector<std::string> links;     ///< sets of cables and nodes; by default all
  std::optional<std::size_t> sl;      ///< for all flows, in place of their paths'
};

struct PlanResult {
  const Fabric& fabric;
  WrittenPlan plan;  ///< without rows if no flow can run
  bool locate = false;
  linktest::StaticFlows static_flows;
};

PlanResult plan_link_test(const Fabric& fabric, const Routing& routing, const PlanRequest& request = {},
                          const Context& context = {});
Json to_json(const PlanResult& result);

struct ObstacleText {
  linktest::Obstacle obstacle;
  std::string_view key;
  std::string_view cause;
  std::string_view remedy;
};

inline constexpr std::array<ObstacleText, 6> kObstacles = {{
    {linktest::Obstacle::kBrokenRoutes, "broken_routes", "of hosts that no route serves both ways", "mend the tables"},
    {linktest::Obstacle::kUnused, "unused", "on shortest paths that the tables do not use",
     "other tables would reach them: try `ibweave route`, or LMC above 0"},
    {linktest::Obstacle::kOffPath, "off_path", "on no shortest path between hosts",
     "a host on the switch at each end would reach them, or tables that detour"},
    {linktest::Obstacle::kHostsLeftOut, "hosts_left_out", "that only the routes of other hosts use",
     "let more hosts take part"},
    {linktest::Obstacle::kOtherLids, "other_lids", "that only the routes to LIDs above a base LID use",
     "leave out --base-lids"},
    {linktest::Obstacle::kNoHost, "no_host", "to routers, to the only host of an island, or between two adapters",
     "test each with the equipment at its ends"},
}};

struct LocateRequest {
  std::string plan_file;
  std::string results_file;
  std::optional<std::size_t> efficiency;  ///< the percentage of line rate that a healthy flow gets
  std::string folder;                     ///< for the follow-up, if it is wanted
  bool base_lids = false;                 ///< in the follow-up
  std::optional<std::size_t> sl;          ///< of the test, and of the follow-up
};

struct LocateResult {
  const Fabric& fabric;
  std::vector<linktest::Measurement> measurements;
  linktest::Diagnosis diagnosis;
  linktest::Coverage coverage;
  WrittenPlan follow_up;  ///< tells apart the suspects that the results do not; without rows if there are none

  /// On whether all cables are sound.
  [[nodiscard]] verify::Verdict verdict() const;
  /// Those in which it was slow, rising.
  [[nodiscard]] std::vector<std::size_t> rounds_of(const linktest::Suspect& suspect) const;
};

LocateResult locate_faults(const Fabric& fabric, const Routing& routing, const LocateRequest& request,
                           const Context& context = {});
Json to_json(const LocateResult& result);

}  // namespace ibweave::api
