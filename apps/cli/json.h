#pragma once

#include <nlohmann/json.hpp>

#include "cli/console.h"
#include "fabric/fabric.h"

namespace ibweave::cli {

using Json = nlohmann::ordered_json;

/// ASCII only, so that no description can drive a terminal; bytes that are not UTF-8 become U+FFFD.
inline void print_json(const Json& object) { print_line(object.dump(2, ' ', true, Json::error_handler_t::replace)); }

/// The `ends` of a cable, starting at `port`.
inline Json ends_json(const Fabric& fabric, PortId port) {
  Json ends = Json::array();
  for (const PortId id : {port, fabric.port(port).peer}) {
    const Node& node = fabric.node(fabric.port(id).node);
    Json end = {{"guid", to_string(node.guid)}, {"port", fabric.port(id).number.index()}, {"name", node.description}};
    if (!fabric.label(id).empty()) end["label"] = fabric.label(id);
    ends.push_back(end);
  }
  return ends;
}

}  // namespace ibweave::cli
