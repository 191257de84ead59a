// Hosts with several ports. A server is all the adapters with one host name, and a rail the rest of the description
// with the port number.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave::topology {

using Rail = std::pair<std::string_view, PortNumber>;
using Server = std::vector<EndpointId>;

/// Each host that is cabled to a switch is in one.
std::vector<Server> find_servers(const Fabric& fabric);

Rail rail_of(const Fabric& fabric, EndpointId host);

/// How many rails have switches of their own in this graph. 0 unless most switches with hosts keep to one rail of
/// `servers`, and there are several.
std::size_t count_rails(const SwitchGraph& graph, const std::vector<Server>& servers);

}  // namespace ibweave::topology
