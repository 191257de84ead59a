#include "fabric/inactive_cables.h"

#include <algorithm>

#include <fmt/core.h>

#include "fabric/builder.h"
#include "fabric/describe.h"

namespace ibweave {
inline namespace fabric {

void ListedLinkStates::add(PortId cable, LinkState state, const Location& origin) {
  any_active_ |= state == LinkState::kActive;
  all_given_ &= state != LinkState::kNotGiven;
  if (state == LinkState::kInactive) inactive_.emplace(cable, origin);
}

std::vector<PortId> ListedLinkStates::heed(const Fabric& fabric, Capture& capture, Warnings& warnings) {
  std::erase_if(inactive_, [&](const auto& cable) { return !fabric.port(cable.first).peer.valid(); });  // FNM cables
  if (any_active_ && all_given_) capture.link_states = LinkStates::kGiven;
  if (!any_active_ && !inactive_.empty()) capture.link_states = LinkStates::kNoneActive;
  if (!any_active_ || inactive_.empty()) return {};
  IdVector<PortId, bool> left_out(fabric.ports().size());
  for (const auto& [id, origin] : inactive_) left_out[id] = left_out[fabric.port(id).peer] = true;
  const Islands active(fabric, left_out);
  const auto end_at = [&](PortId id) {
    return InactiveCable::End{fabric.node(fabric.port(id).node).guid, fabric.port(id).number};
  };
  std::vector<PortId> dispensable;
  for (const auto& [id, origin] : inactive_) {
    capture.inactive_cables.push_back({{end_at(id), end_at(fabric.port(id).peer)}, fabric.port(id).link});
    // Switches' ports come first, so if the higher end is a switch's, both are.
    const bool goes = fabric.peer_switch(id).valid() && active.joins(fabric.switch_at(id), fabric.peer_switch(id));
    warnings.add(origin, fmt::format("the link {} is not Active, so it carries no data; {}", name_of_link(fabric, id),
                                     goes ? "left it out" : "kept it, since there is no other way"));
    if (goes) dispensable.push_back(id);
  }
  return dispensable;
}

std::vector<PortId> inactive_cables_in(const Fabric& fabric) {
  std::vector<PortId> cables;
  for (const auto& [ends, link] : fabric.capture().inactive_cables) {
    const PortId id = fabric.find_port(ends[0].node, ends[0].port);
    if (id.valid() && fabric.port(id).peer.valid()) cables.push_back(id);
  }
  return cables;
}

const Fabric& as_cabled(const Fabric& fabric, std::optional<Fabric>& storage) {
  if (fabric.capture().inactive_cables.empty()) return fabric;
  FabricBuilder builder = to_builder(fabric);
  forget_assigned_lids(fabric, builder);
  for (const NodeId id : fabric.nodes()) {  // to_builder() drops an adapter without a cable, and its ids with it
    const auto is_cabled = [&](PortId port) { return fabric.port(port).peer.valid(); };
    if (!fabric.as_switch(id).valid() && std::ranges::none_of(fabric.ports(id).to_vector(), is_cabled))
      builder.add_node(fabric.node(id));
  }
  std::map<Guid, DraftId> switches;
  for (const DraftId id : builder.nodes.ids()) {
    if (builder.nodes[id].node.kind == NodeKind::kSwitch) switches[builder.nodes[id].node.guid] = id;
  }
  for (const auto& [ends, link] : fabric.capture().inactive_cables) {
    if (!switches.contains(ends[0].node) || !switches.contains(ends[1].node)) continue;
    builder.connect({switches[ends[0].node], ends[0].port}, {switches[ends[1].node], ends[1].port}, link);
  }
  Warnings given_already;
  return storage.emplace(builder.build(given_already));
}

}  // namespace fabric
}  // namespace ibweave
