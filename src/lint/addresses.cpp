// What a subnet manager and the nodes set: LIDs, link states and names.
#include <algorithm>

#include <fmt/core.h>

#include "fabric/inactive_cables.h"
#include "lint/checks.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

bool is_aggregation_node(const Fabric& fabric, NodeId node) {
  const PortId port = first_cable(fabric, node);
  return port.valid() && !fabric.as_switch(node).valid() && fabric.is_aggregation_link(port);
}

}  // namespace

void check_lids(const Fabric& fabric, Findings& findings) {
  if (fabric.assigned_lid_count() == fabric.endpoints().size()) return;  // no subnet manager has run yet
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (!endpoint.lid_was_assigned) continue;
    const bool is_switch = endpoint.role == Role::kSwitch;
    const PortId port = is_switch ? first_cable(fabric, endpoint.node) : endpoint.port;
    findings.add(LintKind::kNoLid, is_switch || endpoint.is_host() ? Severity::kError : Severity::kWarning,
                 {.message = is_switch ? name_of(fabric, endpoint.node) + " has no LID"
                                       : fmt::format("{}, on {}, has no LID", name_of(fabric, port),
                                                     name_of(fabric, fabric.port(port).peer)),
                  .fix = "see that a subnet manager runs, and what its log says of this port",
                  .ends = ends_of(fabric, port),
                  .harm = is_switch ? 1.0 : 0.0,
                  .is_of_node = is_switch});
  }
}

void check_link_states(const Fabric& fabric, Findings& findings) {
  for (const PortId port : inactive_cables_in(fabric)) {
    const bool is_internal = fabric.is_aggregation_link(port);
    findings.add(LintKind::kLinkNotActive, is_internal ? Severity::kWarning : Severity::kError,
                 {.message = name_of_cable(fabric, port) + " is up but not Active, so it carries no data",
                  .fix = "see what the subnet manager's log says of this port, or reset it",
                  .ends = ends_of(fabric, port),
                  .harm = fabric.peer_switch(port).valid() ? 1.0 : 0.0});
  }
}

void check_names(const Fabric& fabric, Findings& findings) {
  constexpr std::size_t kMostListed = 2;
  const std::vector<std::vector<NodeId>> namesakes = find_namesakes(fabric);
  std::size_t repeats = 0;
  for (const std::vector<NodeId>& nodes : namesakes) {
    repeats += has_factory_name(fabric.node(nodes.front())) ? 0 : nodes.size() - 1;
  }
  for (const std::vector<NodeId>& nodes : namesakes) {
    if (is_aggregation_node(fabric, nodes.front())) continue;
    const Node& node = fabric.node(nodes.front());
    std::vector<std::string> places;
    for (std::size_t i = 0; i < kMostListed; ++i) {
      const PortId port = first_cable(fabric, nodes[i]);
      const bool by_cable = port.valid() && node.kind != NodeKind::kSwitch;
      places.push_back(to_string(fabric.node(nodes[i]).guid) +
                       (by_cable ? " on " + name_of(fabric, fabric.port(port).peer) : ""));
    }
    // A name that was given twice is a slip. Nodes that nobody has named are a habit.
    const std::size_t peers = node.kind == NodeKind::kSwitch ? fabric.switches().size() : fabric.hosts().size();
    const bool slip = !has_factory_name(node) && repeats <= std::max<std::size_t>(1, peers / 8);
    findings.add(
        LintKind::kDuplicateName, slip ? Severity::kWarning : Severity::kNote,
        {.message = fmt::format("{} nodes are called {}: {}{}", with_commas(nodes.size()), quoted_description(node),
                                join(places, ", "), nodes.size() > kMostListed ? " and more" : ""),
         .fix = "set their node descriptions, or name them with --node-name-map",
         .ends = ends_of(fabric, first_cable(fabric, nodes[0])),
         .other_ends = ends_of(fabric, first_cable(fabric, nodes[1])),
         .harm = static_cast<double>(nodes.size()),
         .is_of_node = node.kind == NodeKind::kSwitch});
  }
}

}  // namespace ibweave::lint
