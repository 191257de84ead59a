// A fabric as graph tools see it: nodes and edges with attributes. GraphML, edge lists and NetworkX all pass through
// this, so they share one meaning, which docs/graphs.md gives.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/builder.h"
#include "topology/places.h"

namespace ibweave::formats {

using Attributes = std::map<std::string, std::string, std::less<>>;

struct PlainGraph {
  struct Node {
    std::string id;
    Attributes attributes;
    Location origin;
  };
  struct Edge {
    std::string source;
    std::string target;
    Attributes attributes;
    Location origin;
    /// It makes one cable together with a directed edge that runs the other way, if there is one.
    bool is_directed = false;
  };

  Attributes attributes;
  Location origin;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

/// An attribute that has a meaning, in GraphML's words.
struct GraphKey {
  std::string_view name;
  std::string_view owner;
  std::string_view type;
};

inline constexpr auto kGraphKeys = std::to_array<GraphKey>({
    {"name", "node", "string"},
    {"kind", "node", "string"},
    {"level", "node", "int"},
    {"hosts", "node", "int"},
    {"description", "node", "string"},
    {"guid", "node", "string"},
    {"system_guid", "node", "string"},
    {"ports", "node", "int"},
    {"vendor_id", "node", "long"},
    {"device_id", "node", "long"},
    {"enhanced_port0", "node", "int"},
    {"aggregation_node", "node", "int"},
    {"port_guid", "node", "string"},
    {"lid", "node", "int"},
    {"lmc", "node", "int"},
    {"source_port", "edge", "int"},
    {"target_port", "edge", "int"},
    {"link", "edge", "string"},
    {"lanes", "edge", "int"},
    {"inactive", "edge", "int"},
    {"possible_link", "edge", "string"},
    {"source_guid", "edge", "string"},
    {"source_label", "edge", "string"},
    {"target_label", "edge", "string"},
    {"source_port_guid", "edge", "string"},
    {"target_port_guid", "edge", "string"},
    {"source_lid", "edge", "int"},
    {"target_lid", "edge", "int"},
    {"source_lmc", "edge", "int"},
    {"target_lmc", "edge", "int"},
    {"ibweave_format", "graph", "int"},
    {"ibweave_capture", "graph", "string"},
    {"ibweave_gaps", "graph", "string"},
});
inline constexpr std::size_t kGraphFormat = 1;
/// By NodeKind.
inline constexpr std::array<std::string_view, 3> kGraphNodeKinds = {"switch", "ca", "router"};

/// With hosts, draft_graph() makes the same fabric of it again, and tables get the same verdict on both.
PlainGraph to_plain_graph(const Fabric& fabric, const topology::Places& places, bool with_hosts);

/// What the graph lacks is numbered by the nodes' ids, so the order of nodes and edges does not matter. Each switch
/// gets `hosts_per_switch` if the graph gives no host at all. Throws InputError.
FabricBuilder draft_graph(const PlainGraph& graph, std::optional<std::size_t> hosts_per_switch, Warnings& warnings);

}  // namespace ibweave::formats
