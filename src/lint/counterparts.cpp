#include "lint/counterparts.h"

#include <algorithm>
#include <map>
#include <string>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

class CaptureMatcher {
 public:
  CaptureMatcher(CaptureSide& old, CaptureSide& now)
      : old_(old),
        now_(now),
        made_up_(std::max(old.fabric.capture().made_up_guids, now.fabric.capture().made_up_guids)) {}

  std::vector<std::pair<NodeId, NodeId>> match() && {
    match_by_guid(old_, now_);
    match_by_guid(now_, old_);
    match_by_name([](const Node& node) { return trim(node.description); });
    if (made_up_ != MadeUpGuids::kNone) {
      // A design calls "MF0;leaf3:MQM8700/U1" leaf3, and "node7 HCA-1" node7.
      match_by_name(
          [](const Node& node) { return node.kind == NodeKind::kSwitch ? switch_name(node) : host_name(node); });
      match_by_place();
    }
    return std::move(replaced_);
  }

 private:
  [[nodiscard]] bool has_true_guid(const Node& node) const {
    return made_up_ == MadeUpGuids::kNone || (made_up_ == MadeUpGuids::kOfAdapters && node.kind == NodeKind::kSwitch);
  }

  static void pair_up(CaptureSide& one, NodeId a, CaptureSide& other, NodeId b) {
    one.is_kept[a] = true;
    other.is_kept[b] = true;
    for (const PortId near : one.fabric.ports(a)) {
      const PortId far = other.fabric.port_id(b, one.fabric.port(near).number);
      if (!far.valid()) continue;
      // A node that stands for one port of an adapter has empty places for the others.
      if (!one.twin[near].valid() || other.peer(far).valid()) one.twin[near] = far;
      if (!other.twin[far].valid() || one.peer(near).valid()) other.twin[far] = near;
    }
  }

  void match_by_guid(CaptureSide& one, CaptureSide& other) const {
    for (const NodeId id : one.fabric.nodes()) {
      const Node& node = one.fabric.node(id);
      const NodeId found = has_true_guid(node) ? other.fabric.find_node_or_port(node.guid) : NodeId();
      if (found.valid() && one.fabric.as_switch(id).valid() == other.fabric.as_switch(found).valid())
        pair_up(one, id, other, found);
    }
  }

  using NameOf = std::string_view (*)(const Node&);

  /// None where several share a name.
  static std::map<std::string_view, NodeId> unmatched(const CaptureSide& side, NameOf name_of_node) {
    std::map<std::string_view, NodeId> by_name;
    for (const NodeId id : side.fabric.nodes()) {
      if (side.is_kept[id] || has_factory_name(side.fabric.node(id))) continue;
      const auto [entry, is_new] = by_name.try_emplace(name_of_node(side.fabric.node(id)), id);
      if (!is_new) entry->second = NodeId();
    }
    return by_name;
  }

  void match_by_name(NameOf name_of_node) {
    const std::map<std::string_view, NodeId> newcomers = unmatched(now_, name_of_node);
    for (const auto& [name, id] : unmatched(old_, name_of_node)) {
      const NodeId successor = newcomers.contains(name) ? newcomers.at(name) : NodeId();
      if (!id.valid() || !successor.valid()) continue;
      pair_up(old_, id, now_, successor);
      if (has_true_guid(old_.fabric.node(id))) replaced_.emplace_back(id, successor);
    }
  }

  /// Spreads from the nodes that are matched to those that have no name to tell them by.
  void match_by_place() {
    std::vector<NodeId> matched;
    for (const NodeId id : old_.fabric.nodes()) {
      if (old_.is_kept[id]) matched.push_back(id);
    }
    for (std::size_t i = 0; i < matched.size(); ++i) {
      for (const PortId port : old_.fabric.ports(matched[i])) {
        const PortId was = old_.peer(port);
        const PortId is = now_.peer(old_.twin[port]);
        if (!was.valid() || !is.valid() || (old_.is_matched(was) && now_.is_matched(is))) continue;
        const NodeId a = old_.fabric.port(was).node;
        const NodeId b = now_.fabric.port(is).node;
        if (!could_be_one(a, b)) continue;
        if (!old_.is_kept[a]) matched.push_back(a);
        pair_up(old_, a, now_, b);
      }
    }
  }

  [[nodiscard]] bool could_be_one(NodeId old_id, NodeId new_id) const {
    const Node& a = old_.fabric.node(old_id);
    const Node& b = now_.fabric.node(new_id);
    if (has_true_guid(a) || (a.kind == NodeKind::kSwitch) != (b.kind == NodeKind::kSwitch)) return false;
    if (old_.is_kept[old_id] || now_.is_kept[new_id])
      return a.kind != NodeKind::kSwitch && a.description == b.description;
    return has_factory_name(a) || has_factory_name(b) || host_name(a) == host_name(b);
  }

  CaptureSide& old_;
  CaptureSide& now_;
  MadeUpGuids made_up_;
  std::vector<std::pair<NodeId, NodeId>> replaced_;
};

}  // namespace

std::vector<std::pair<NodeId, NodeId>> match_captures(CaptureSide& old, CaptureSide& now) {
  return CaptureMatcher(old, now).match();
}

}  // namespace ibweave::lint
