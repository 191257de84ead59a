#include "fabric/chassis.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "graph/components.h"
#include "support/text.h"
#include "support/votes.h"

namespace ibweave {
inline namespace fabric {
namespace {

using Chips = std::vector<SwitchId>;

constexpr std::string_view kManagedPrefix = "MF0;";

bool is_a_guid(Guid guid) { return guid != Guid{} && guid != Guid{UINT64_MAX}; }

/// Whether the chips that have a chip name agree on the box, and each has a position of its own in it.
bool names_fit_one_box(const Fabric& fabric, const Chips& chips) {
  std::set<std::string_view> boxes;
  std::set<std::string_view> positions;
  for (const SwitchId id : chips) {
    const ChipName name = chip_name(fabric.node(id));
    if (name.chassis.empty()) continue;
    boxes.insert(name.chassis);
    if (!positions.insert(name.position).second) return false;
  }
  return boxes.size() <= 1;
}

/// Some firmware gives every switch of a model the same system GUID, and some sites name switches by where they stand,
/// so the wiring must bear either out. One judge serves sets of chips that do not overlap.
class WiringJudge {
 public:
  explicit WiringJudge(const Fabric& fabric) : fabric_(fabric), pieces_(fabric.switches().size()) {}

  bool fits_one_system_guid(const Chips& chips) {
    constexpr std::size_t kMostWithoutBackplane = 8;  // such as the planes of one switch
    return chips.size() <= kMostWithoutBackplane || has_a_backplane(chips);
  }

  /// A director's top chips have no cable that leaves the box.
  bool fits_one_name(const Chips& chips) {
    if (are_planes_of_one_switch(fabric_, chips)) return true;
    return std::ranges::any_of(chips, [&](SwitchId id) { return is_cabled_only_to(chips, id); }) &&
           has_a_backplane(chips);
  }

 private:
  bool has_a_backplane(const Chips& chips) {
    constexpr std::size_t kMostInTwoLevels = 64;
    if (4 * largest_piece(chips) < 3 * chips.size()) return false;
    // A box with more is the top of a larger fabric, and not the fabric itself.
    return chips.size() <= kMostInTwoLevels || 2 * hosts_on(chips) < fabric_.hosts().size();
  }

  [[nodiscard]] bool is_cabled_only_to(const Chips& chips, SwitchId id) const {
    return std::ranges::all_of(fabric_.ports(id).to_vector(), [&](PortId port) {
      const PortId peer = fabric_.port(port).peer;
      if (!peer.valid()) return true;
      const SwitchId next = fabric_.peer_switch(port);
      return next.valid() ? std::ranges::binary_search(chips, next)
                          : !fabric_.endpoint(fabric_.port(peer).endpoint).is_host();
    });
  }

  std::size_t largest_piece(const Chips& chips) {
    for (const SwitchId id : chips) {
      for (const PortId port : fabric_.ports(id)) {
        const SwitchId peer = fabric_.peer_switch(port);
        if (peer.valid() && std::ranges::binary_search(chips, peer)) pieces_.unite(id, peer);
      }
    }
    Votes<SwitchId> sizes;
    for (const SwitchId id : chips) sizes.add(pieces_.find(id));
    return sizes.count(sizes.winner());
  }

  [[nodiscard]] std::size_t hosts_on(const Chips& chips) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        fabric_.hosts(), [&](EndpointId id) { return std::ranges::binary_search(chips, fabric_.endpoint(id).home); }));
  }

  const Fabric& fabric_;
  DisjointSets<SwitchId> pieces_;
};

/// The system GUIDs that are believed, each with its chips.
std::map<Guid, Chips> chips_by_system(const Fabric& fabric) {
  std::map<Guid, Chips> systems;
  for (const SwitchId id : fabric.switches()) {
    if (const Guid guid = fabric.node(id).system_guid; is_a_guid(guid)) systems[guid].push_back(id);
  }
  WiringJudge wiring(fabric);
  std::erase_if(systems, [&](const auto& system) {
    const Chips& chips = system.second;
    return chips.size() < 2 || !names_fit_one_box(fabric, chips) || !wiring.fits_one_system_guid(chips);
  });
  return systems;
}

void unite_all(const Chips& chips, DisjointSets<SwitchId>& boxes) {
  for (const SwitchId id : chips) boxes.unite(chips.front(), id);
}

/// A card's chips count from U1. A switch's height in a rack is written alike, but may be any.
bool are_numbered_as_chips(const Fabric& fabric, const Chips& chips) {
  std::set<std::string_view> slots;
  std::size_t firsts = 0;
  for (const SwitchId id : chips) {
    const ChipName name = chip_name(fabric.node(id));
    slots.insert(name.slot());
    firsts += name.position.substr(name.position.rfind('U')) == "U1" ? 1U : 0U;
  }
  return 2 * firsts > slots.size();
}

void unite_by_name(const Fabric& fabric, DisjointSets<SwitchId>& boxes) {
  std::map<std::pair<std::string_view, std::string_view>, Chips> named;
  for (const SwitchId id : fabric.switches()) {
    const ChipName name = chip_name(fabric.node(id));
    if (!name.chassis.empty()) named[{name.chassis, name.model}].push_back(id);
  }
  WiringJudge wiring(fabric);
  const auto is_from_firmware = [&](SwitchId id) {
    return trim(fabric.node(id).description).starts_with(kManagedPrefix);
  };
  for (const auto& [name, chips] : named) {
    if (chips.size() < 2 || !names_fit_one_box(fabric, chips)) continue;
    if (std::ranges::all_of(chips, is_from_firmware) ||
        (are_numbered_as_chips(fabric, chips) && wiring.fits_one_name(chips))) {
      unite_all(chips, boxes);
    }
  }
}

std::string_view given_name(const Fabric& fabric, const Chips& chips) {
  for (const SwitchId id : chips) {
    if (const ChipName name = chip_name(fabric.node(id)); !name.chassis.empty()) return name.chassis;
  }
  return {};
}

/// Adds a GUID to each name that a node outside its chassis answers to, or that reads as a LID. A box's own router has
/// the box's name.
void make_names_unique(const Fabric& fabric, std::vector<Chassis>& all) {
  std::map<std::string, std::size_t, std::less<>> bearers;
  for (const Chassis& chassis : all) bearers[chassis.name];
  const auto names_of = [](const Node& node) {
    return std::set{trim(node.description), host_name(node), managed_switch_name(node), chip_name(node).chassis};
  };
  for (const NodeId id : fabric.nodes()) {
    if (fabric.node(id).kind == NodeKind::kRouter) continue;
    for (const std::string_view name : names_of(fabric.node(id))) {
      if (const auto found = bearers.find(name); found != bearers.end()) ++found->second;
    }
  }
  for (Chassis& chassis : all) {
    const auto inside = static_cast<std::size_t>(std::ranges::count_if(
        chassis.switches, [&](SwitchId id) { return names_of(fabric.node(id)).contains(chassis.name); }));
    if (!chassis.name.empty() && bearers[chassis.name] == inside && !parse_unsigned(chassis.name)) continue;
    const Guid guid = chassis.guid != Guid{} ? chassis.guid : fabric.node(chassis.switches.front()).guid;
    chassis.name = fmt::format("{}@{}", chassis.name.empty() ? "chassis" : chassis.name, to_string(guid));
  }
}

/// find_chassis() reads the whole fabric, which must not happen for each of many small islands.
bool may_have_a_backplane(const SwitchGraph& graph) {
  constexpr std::size_t kFewestChips = 3;
  if (graph.vertices().size() <= kFewestChips) return false;
  const auto node = [&](Vertex v) -> const Node& { return graph.fabric().node(graph.switch_of(v)); };
  for (const Vertex v : graph.vertices()) {
    if (!chip_name(node(v)).slot().empty()) return true;
    for (const Channel c : graph.out(v)) {
      if (node(v).system_guid != Guid{} && node(v).system_guid == node(graph.to(c)).system_guid) return true;
    }
  }
  return false;
}

}  // namespace

std::string_view ChipName::slot() const {
  const std::size_t slash = position.rfind('/');
  return slash == std::string_view::npos ? std::string_view() : position.substr(0, slash);
}

ChipName chip_name(const Node& node) {
  std::string_view text = trim(node.description);
  if (text.starts_with(kManagedPrefix)) text.remove_prefix(kManagedPrefix.size());
  const std::size_t chip = text.rfind("/U");
  if (node.kind != NodeKind::kSwitch || chip == std::string_view::npos || !parse_unsigned(text.substr(chip + 2))) {
    return {};
  }
  const std::string_view box = text.substr(0, text.find('/'));
  const std::string_view chassis = box.substr(0, box.find(':'));
  if (trim(chassis).empty()) return {};
  return {trim(chassis), box.substr(std::min(chassis.size() + 1, box.size())), text.substr(box.size() + 1)};
}

std::string_view switch_name(const Node& node) {
  const std::string_view text = node.description;
  return text.starts_with(kManagedPrefix) ? text.substr(0, text.find(':')).substr(kManagedPrefix.size()) : text;
}

std::string_view managed_switch_name(const Node& node) {
  return node.description.starts_with(kManagedPrefix) ? switch_name(node) : std::string_view();
}

bool are_planes_of_one_switch(const Fabric& fabric, std::span<const SwitchId> chips) {
  return chips.size() == fabric.plane_count() && fabric.islands().separates(chips);
}

std::vector<Chassis> find_chassis(const Fabric& fabric) {
  const std::map<Guid, Chips> systems = chips_by_system(fabric);
  DisjointSets<SwitchId> boxes(fabric.switches().size());
  for (const auto& [guid, chips] : systems) unite_all(chips, boxes);
  unite_by_name(fabric, boxes);

  std::vector<Chassis> all;
  for (Chips& chips : list_components(boxes, fabric.switches())) {
    if (chips.size() < 2) continue;
    const Guid guid = fabric.node(chips.front()).system_guid;
    const bool common = systems.contains(guid) && systems.at(guid).size() == chips.size();
    all.push_back({std::string(given_name(fabric, chips)), common ? guid : Guid{}, std::move(chips)});
  }
  if (!all.empty()) make_names_unique(fabric, all);
  std::ranges::stable_sort(all, {}, [](const Chassis& chassis) { return natural_order_key(chassis.name); });
  return all;
}

ChassisMap::ChassisMap(const SwitchGraph& graph) : first_chip_(graph.vertices().size()) {
  if (!may_have_a_backplane(graph)) return;
  for (const Chassis& chassis : find_chassis(graph.fabric())) {
    for (const SwitchId id : chassis.switches) {
      if (const Vertex v = graph.vertex_of(id); v.valid()) first_chip_[v] = chassis.switches.front();
    }
  }
}

}  // namespace fabric
}  // namespace ibweave
