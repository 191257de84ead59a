#include "formats/topology/cable_list.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::formats {

void require_cables(const LineScanner& scanner, const FabricBuilder& builder) {
  if (builder.cables.empty()) scanner.fail("the file is incomplete: it ends before any cable", kCutShortCure);
}

std::string unlisted_port(std::string_view description, std::string_view port) {
  return fmt::format("the file is incomplete: this cable leads to {} port {}, which it never lists",
                     excerpt(description), port);
}

void note_silent_peer(const Location& where, Capture& capture, Warnings& warnings) {
  warnings.add(where, "the link is up, but its peer did not answer; taking the port as uncabled");
  ++capture.silent_links;
}

DraftPort CableList::add(CableEnd end, const Location& origin, bool is_own) {
  const auto [entry, is_new] = by_guid_.try_emplace(end.node.guid);
  if (is_new) {
    entry->second = builder_.add_node({.kind = end.node.kind}, origin);
    has_own_line_.add(false);
  }
  const DraftId id = entry->second;
  FabricBuilder::DraftNode& known = builder_.nodes[id];
  if (known.node.kind != end.node.kind) {
    throw InputError(
        origin,
        fmt::format("GUID {} is that of another kind of node at {}", to_string(end.node.guid), to_string(known.origin)),
        "capture the fabric again, or give each node its own GUID");
  }
  const std::size_t stated = end.node.port_count > 0 ? end.node.port_count : end.port.index();
  const std::size_t port_count = std::max(known.node.port_count, stated);
  if (is_new || (is_own && !has_own_line_[id])) builder_.define_node(id, std::move(end.node), origin);
  known.node.port_count = port_count;
  if (is_own) has_own_line_[id] = true;
  builder_.set_address({id, end.port}, end.address, origin);
  return {id, end.port};
}

FabricBuilder CableList::finish(const LineScanner& scanner) && {
  require_cables(scanner, builder_);
  const auto missing = static_cast<std::size_t>(std::count(has_own_line_.begin(), has_own_line_.end(), false));
  for (const DraftId id : has_own_line_.ids()) {
    if (has_own_line_[id] || !builder_.cables_listed_twice) continue;
    const Node& node = builder_.nodes[id].node;
    throw InputError(builder_.nodes[id].origin,
                     fmt::format("the file is incomplete: this cable leads to {} ({}), whose own ports it never lists "
                                 "({} missing)",
                                 excerpt(node.description), to_string(node.guid), counted(missing, "node")),
                     kCutShortCure);
  }
  for (FabricBuilder::DraftAddress& given : builder_.addresses) {
    if (builder_.nodes[given.port.node].node.kind == NodeKind::kSwitch) given.port.number = kManagementPort;
  }
  return std::move(builder_);
}

}  // namespace ibweave::formats
