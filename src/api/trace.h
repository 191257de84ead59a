// The ways between two nodes, there and back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/trace.h"
#include "api/context.h"
#include "api/json.h"

namespace ibweave::api {

struct TraceRequest {
  std::string from;  ///< a description, host name, GUID or LID
  std::string to;
  std::optional<std::size_t> sl;  ///< in place of the path's
};

struct TraceResult {
  const Fabric& fabric;
  std::vector<analysis::Trace> traces;               ///< one for each plane and LID
  verify::Verdict verdict = verify::Verdict::kSafe;  ///< on whether they all arrive
};

TraceResult trace(const Fabric& fabric, const Routing& routing, const TraceRequest& request,
                  const Context& context = {});
Json to_json(const TraceResult& result);

}  // namespace ibweave::api
