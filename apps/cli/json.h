#pragma once

#include <nlohmann/json.hpp>

#include "cli/console.h"
#include "fabric/fabric.h"

namespace ibweave::cli {

using Json = nlohmann::ordered_json;

/// ASCII only, so that no description can drive a terminal; bytes that are not UTF-8 become U+FFFD.
inline void print_json(const Json& object) { print_line(object.dump(2, ' ', true, Json::error_handler_t::replace)); }

/// `name` is the description as it is, so the GUID always stands beside it.
inline Json node_json(const Fabric& fabric, NodeId id) {
  return {{"guid", to_string(fabric.node(id).guid)}, {"name", fabric.node(id).description}};
}

inline Json port_json(const Fabric& fabric, PortId id) {
  const Node& node = fabric.node(fabric.port(id).node);
  return {{"guid", to_string(node.guid)}, {"port", fabric.port(id).number.index()}, {"name", node.description}};
}

/// The `ends` of a cable, starting at `port`.
inline Json ends_json(const Fabric& fabric, PortId port) {
  Json ends = Json::array();
  for (const PortId id : {port, fabric.port(port).peer}) {
    ends.push_back(port_json(fabric, id));
    if (!fabric.label(id).empty()) ends.back()["label"] = fabric.label(id);
  }
  return ends;
}

}  // namespace ibweave::cli
