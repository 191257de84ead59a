// How parts of a fabric are named in messages. The results are safe to print on a terminal.
#pragma once

#include <string>
#include <string_view>

#include "fabric/fabric.h"

namespace ibweave {

/// The first word of the description, which by convention is the host's name. Raw text from the fabric.
std::string_view host_name(const Node& node);

/// Whether the description is empty, or the one that the model has from the factory.
bool has_factory_name(const Node& node);

/// Pads each number, so that plain comparison puts node9 before node10.
std::string natural_order_key(std::string_view text);

/// The description in quotes, or the GUID if there is none.
std::string name_of(const Fabric& fabric, NodeId node);
std::string name_of(const Fabric& fabric, SwitchId id);

/// `"leaf3" port 7`, and the front-panel label where there is one: `"leaf3" port 7 (1/4/1)`.
std::string name_of(const Fabric& fabric, PortId port);

/// The node's name, with the port if the node has several that own LIDs.
std::string name_of(const Fabric& fabric, EndpointId endpoint);

/// The directed link that leaves by `port`: `"leaf3" port 7 -> "spine0" port 3`.
std::string name_of_link(const Fabric& fabric, PortId port);

}  // namespace ibweave
