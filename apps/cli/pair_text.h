// Endpoints and pairs of them, in words and in JSON.
#pragma once

#include <string>

#include "analysis/flows.h"
#include "cli/json.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {

inline Json endpoint_json(const Fabric& fabric, EndpointId id) {
  Json object = port_json(fabric, fabric.endpoint(id).port);
  object["lid"] = fabric.endpoint(id).lid.index();
  return object;
}

/// `"a" to "b", "a" to "c", and 7 more`.
inline std::string list_examples(const Fabric& fabric, const analysis::FlowTally& flows) {
  std::vector<std::string> parts;
  parts.reserve(flows.examples.size() + 1);
  for (const auto& [from, to] : flows.examples) parts.push_back(name_of(fabric, from) + " to " + name_of(fabric, to));
  if (flows.count > parts.size()) parts.push_back("and " + with_commas(flows.count - parts.size()) + " more");
  return join(parts, ", ");
}

}  // namespace ibweave::cli
