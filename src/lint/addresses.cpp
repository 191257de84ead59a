// What a subnet manager and the nodes set: LIDs, link states and names.
#include <algorithm>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/inactive_cables.h"
#include "lint/checks.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

bool is_aggregation_node(const CaseBook& book, NodeId node) {
  const PortId port = book.first_cable(node);
  const EndpointId id = port.valid() ? book.fabric().port(port).endpoint : EndpointId();
  return id.valid() && book.fabric().endpoint(id).role == Role::kAggregationNode;
}

}  // namespace

void check_lids(CaseBook& book) {
  const Fabric& fabric = book.fabric();
  if (fabric.assigned_lid_count() == fabric.endpoints().size()) return;  // no subnet manager has run yet
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (!endpoint.lid_was_assigned) continue;
    const bool is_switch = endpoint.role == Role::kSwitch;
    const PortId port = is_switch ? book.first_cable(endpoint.node) : endpoint.port;
    book.add(LintKind::kNoLid, is_switch || endpoint.is_host() ? Severity::kError : Severity::kWarning,
             {.message = is_switch
                             ? book.name(endpoint.node) + " has no LID"
                             : fmt::format("{}, on {}, has no LID", book.name(port), book.name(fabric.port(port).peer)),
              .fix = "see that a subnet manager runs, and what its log says of this port",
              .ends = book.ends(port),
              .harm = is_switch ? 1.0 : 0.0});
  }
}

void check_link_states(CaseBook& book) {
  const Fabric& fabric = book.fabric();
  for (const PortId port : inactive_cables_in(fabric)) {
    const bool is_internal = is_aggregation_node(book, fabric.port(fabric.port(port).peer).node);
    book.add(LintKind::kLinkNotActive, is_internal ? Severity::kWarning : Severity::kError,
             {.message = book.cable(port) + " is up but not Active, so it carries no data",
              .fix = "see what the subnet manager's log says of this port, or reset it",
              .ends = book.ends(port),
              .harm = fabric.peer_switch(port).valid() ? 1.0 : 0.0});
  }
}

void check_names(CaseBook& book) {
  constexpr std::size_t kMostListed = 2;
  const Fabric& fabric = book.fabric();
  const std::vector<std::vector<NodeId>> namesakes = find_namesakes(fabric);
  std::size_t repeats = 0;
  for (const std::vector<NodeId>& nodes : namesakes) {
    repeats += has_factory_name(fabric.node(nodes.front())) ? 0 : nodes.size() - 1;
  }
  for (const std::vector<NodeId>& nodes : namesakes) {
    if (is_aggregation_node(book, nodes.front())) continue;
    const Node& node = fabric.node(nodes.front());
    std::vector<std::string> places;
    for (std::size_t i = 0; i < kMostListed; ++i) {
      const PortId port = book.first_cable(nodes[i]);
      const bool by_cable = port.valid() && node.kind != NodeKind::kSwitch;
      places.push_back(to_string(fabric.node(nodes[i]).guid) +
                       (by_cable ? " on " + book.name(fabric.port(port).peer) : ""));
    }
    // A name that was given twice is a slip. Nodes that nobody has named are a habit.
    const std::size_t peers = node.kind == NodeKind::kSwitch ? fabric.switches().size() : fabric.hosts().size();
    const bool slip = !has_factory_name(node) && repeats <= std::max<std::size_t>(1, peers / 8);
    book.add(
        LintKind::kDuplicateName, slip ? Severity::kWarning : Severity::kNote,
        {.message = fmt::format("{} nodes are called {}: {}{}", with_commas(nodes.size()), quoted_description(node),
                                join(places, ", "), nodes.size() > kMostListed ? " and more" : ""),
         .fix = "set their node descriptions, or name them with --node-name-map",
         .ends = book.ends(book.first_cable(nodes[0])),
         .other_ends = book.ends(book.first_cable(nodes[1])),
         .harm = static_cast<double>(nodes.size())});
  }
}

}  // namespace ibweave::lint
