// How parts of a fabric are named in messages. The results are safe to print on a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave {
inline namespace fabric {

/// The first word of the description, which by convention is the host's name. Raw text from the fabric.
std::string_view host_name(const Node& node);

/// Whether it has nothing but letters, digits and `.-_`, and so means nothing to a shell or to Slurm.
bool is_plain_name(std::string_view name);

/// Whether the description is empty, or the one that the model has from the factory.
bool has_factory_name(const Node& node);

/// Pads each number, so that plain comparison puts node9 before node10.
std::string natural_order_key(std::string_view text);

/// The sets of nodes that share a description, in order of their first nodes.
std::vector<std::vector<NodeId>> find_namesakes(const Fabric& fabric);

/// The description in quotes, then the GUID if another node has that description too: `"leaf" 0x0002c90300001234`.
/// Without a description it is the GUID alone. NameIndex takes back every name of a node, a port or an endpoint.
std::string name_of(const Fabric& fabric, NodeId node);
std::string name_of(const Fabric& fabric, SwitchId id);
/// The same for a node that is known only from a stored result.
std::string name_of(std::string_view description, std::string_view guid, bool has_namesake);
/// The same without the quotes, for a cell or a label that holds nothing else.
std::string unquoted_name_of(const Fabric& fabric, NodeId node);

/// For a sentence that is about the description, or that gives the GUID anyway.
std::string quoted_description(const Node& node);

/// `"leaf3" port 7`, and the front-panel label where there is one: `"leaf3" port 7 (1/4/1)`.
std::string name_of(const Fabric& fabric, PortId port);

/// The node's name, with the port if the node has several with LIDs of their own.
std::string name_of(const Fabric& fabric, EndpointId endpoint);

/// The directed link that leaves by `port`: `"leaf3" port 7 -> "spine0" port 3`.
std::string name_of_link(const Fabric& fabric, PortId port);
/// Both directions: `"leaf3" port 7 to "spine0" port 3`. The port must have a cable.
std::string name_of_cable(const Fabric& fabric, PortId port);

}  // namespace fabric
}  // namespace ibweave
