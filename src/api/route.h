// Computes tables, proves them safe, and writes them for OpenSM.
#pragma once

#include <string>
#include <vector>

#include "api/json.h"
#include "api/routing_options.h"
#include "pipeline/drains.h"
#include "pipeline/publish.h"

namespace ibweave::api {

struct RouteRequest {
  RoutingOptions routing;
  verify::Assumed assumed;            ///< about `previous`
  std::string groups;                 ///< a file of multicast groups, or "all" for one of all hosts
  const Routing* previous = nullptr;  ///< tables to repair
  bool with_transition = true;        ///< whether to judge the way from those to the new ones
  bool with_lag = false;              ///< whether to measure how far the repair is behind a fresh routing
  std::string folder;                 ///< where to write, if anywhere
  bool no_guids = false;
  bool allow_unsafe = false;
  bool top_lid_on_switch = false;
};

struct RouteResult {
  const Fabric& fabric;
  pipeline::RouteResult routed;  ///< without tables if every engine refused
  std::vector<engines::MulticastGroup> groups;
  std::vector<std::string> explanation;  ///< the lines of RoutingOptions::explain
  std::string folder;
  pipeline::Publication publication;
  pipeline::Drained drained;  ///< of what was to be avoided
  double read_seconds = 0;    ///< the caller may add the time that it took to load
  double write_seconds = 0;

  [[nodiscard]] verify::Verdict verdict() const {
    return routed.verified ? routed.verified->verdict() : verify::Verdict::kUnsafe;
  }
  /// Counts the routes between hosts, which takes about as long as verifying. The link is none if all are idle.
  [[nodiscard]] std::pair<PortId, std::uint64_t> busiest_link() const;
  /// What loads the written tables. Empty if OpenSM's file engine cannot do so safely.
  [[nodiscard]] std::string opensm_command() const;
};

/// If OpenSM's file engine could die at its start.
void warn_of_top_lid(const Fabric& fabric, const Context& context);
/// What has it load the tables that were published in `folder`.
std::string opensm_command(const Fabric& fabric, const pipeline::Publication& publication, const std::string& folder);

/// Tables that are not yet written. Fresh ones are not yet proven either, which takes as long as routing a whole tree.
struct RouteDraft {
  RouteResult result;
  std::optional<pipeline::UnprovenRouting> unproven;
  std::optional<Equipment> avoided;

  /// Null if every engine refused.
  [[nodiscard]] const Routing* routing() const;
};

RouteDraft draft_routes(const Fabric& fabric, const RouteRequest& request, const Context& context = {});
/// Proves the tables, and writes them as the request says.
RouteResult finish_routes(RouteDraft draft, const RouteRequest& request, const Context& context = {});
/// Both.
RouteResult route(const Fabric& fabric, const RouteRequest& request, const Context& context = {});
/// For a result without tables.
std::string describe_refusal(const RouteResult& result);
Json to_json(const RouteResult& result);

}  // namespace ibweave::api
