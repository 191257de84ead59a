// The links that the flows between two sets of nodes share.
#pragma once

#include <optional>
#include <string>

#include "analysis/flows.h"
#include "api/context.h"
#include "api/json.h"

namespace ibweave::api {

struct FlowsRequest {
  std::string from;  ///< a set
  std::string to;
  bool pairwise = false;           ///< the first sends to the first, and so on, instead of all to all
  std::optional<std::size_t> top;  ///< the most links to list
};

struct FlowsResult : analysis::FlowReport {
  const Fabric& fabric;
  std::optional<std::size_t> top;
  bool is_adaptive = false;

  /// On whether they all arrive.
  [[nodiscard]] verify::Verdict verdict() const { return verify::verdict_of(lost.count > 0, unknown.count > 0); }
};

/// By the groups, if the routing adapts.
analysis::FlowReport follow_flows(const Fabric& fabric, const Routing& routing, std::span<const EndpointId> from,
                                  std::span<const EndpointId> to, analysis::Pairing pairing);

FlowsResult flows(const Fabric& fabric, const Routing& routing, const FlowsRequest& request,
                  const Context& context = {});
Json to_json(const FlowsResult& result);

}  // namespace ibweave::api
