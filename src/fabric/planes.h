// Multi-plane (XDR) fabrics. Each plane is an island of switch chips, and an adapter has a port in each, all with one
// LID.
#pragma once

#include <cstddef>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave {
inline namespace fabric {

/// Whether it is what a plane of an aggregated port runs at: one lane of XDR.
bool is_plane_link(const Link& link);

/// The islands of the fabric proper, plane by plane: those that most whole adapters are cabled to. Any
/// other island is cut off. Without planes it is the first island, if there is one.
std::vector<std::size_t> main_planes(const Fabric& fabric);

/// One island and what is cabled to it, as a fabric without planes. LIDs stay.
Fabric island_as_fabric(const Fabric& fabric, const std::vector<SwitchId>& island);

}  // namespace fabric
}  // namespace ibweave
