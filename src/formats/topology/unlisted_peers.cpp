#include "formats/topology/unlisted_peers.h"

#include <algorithm>
#include <initializer_list>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool is_a_switchs_name(std::string_view description) {
  if (description.ends_with("/RT") || description.ends_with("/GW")) return false;  // a box's router or gateway
  const Node node{.kind = NodeKind::kSwitch, .description = std::string(description)};
  return !managed_switch_name(node).empty() || !chip_name(node).chassis.empty() ||
         (has_factory_name(node) && holds_any(description, {"Switch", "Quantum", "Infiniscale", "InfiniScale"}));
}

/// Such as 17/2, 1/17/2, sw9p1 or FNM1.
bool is_a_switchs_label(std::string_view label) {
  if (label.starts_with("sw") || label.starts_with("FNM")) return true;
  const auto slashes = std::ranges::count(label, '/');
  return (slashes == 1 || slashes == 2) && label.find_first_not_of("0123456789/") == std::string_view::npos;
}

}  // namespace

bool UnlistedPeer::is_named_as_adapter() const {
  const bool has_pci_address = label.starts_with('B') && std::ranges::count(label, '/') == 3;  // B9D0F0/0/0/1
  return has_pci_address ||
         holds_any(description, {" HCA-", " mlx", " mthca", " qib", " ibp", "ConnectX", "Aggregation Node"});
}

bool UnlistedPeer::could_be_a_plane() const {
  return link.width == 1 && (link.speed == Speed::kXdr || link.speed == Speed::kUnknown);
}

void UnlistedPeers::note_switch(std::string_view description) {
  if (const std::string_view name = trim(description); !name.empty() && !switch_names_.contains(name)) {
    switch_names_.emplace(name);
  }
}

bool UnlistedPeers::seems_a_switch(const UnlistedPeer& peer) {
  const std::size_t most_ports = kMostAdapterPorts * (peer.could_be_a_plane() && peer.is_named_as_adapter() ? 2 : 1);
  const std::string_view name = trim(peer.description);
  return peer.port == 0 || peer.port > most_ports || is_a_switchs_name(name) || switch_names_.contains(name) ||
         is_a_switchs_label(peer.label) || has_several_cables(peer);
}

/// Each port of an adapter has a LID of its own, unless they are its planes or have none yet.
bool UnlistedPeers::has_several_cables(const UnlistedPeer& peer) {
  if (peer.lid == 0 && peer.is_named_as_adapter()) return false;
  const std::string name(peer.guid == Guid{} && peer.lid == 0 ? trim(peer.description) : "");
  const auto was_seen = [&](bool as_plane) { return seen_.contains({peer.guid, peer.lid, name, as_plane}); };
  const bool several = was_seen(false) || (!peer.could_be_a_plane() && was_seen(true));
  seen_.emplace(peer.guid, peer.lid, name, peer.could_be_a_plane());
  return several;
}

}  // namespace ibweave::formats
