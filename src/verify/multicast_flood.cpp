#include "verify/multicast_flood.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ibweave::verify {
namespace {

class Flood {
 public:
  Flood(const SwitchModel& model, const MulticastTree& tree, LaneUse& use) : model_(model), tree_(tree), use_(use) {
    IBWEAVE_ASSERT(std::ranges::is_sorted(tree.ports));
    for (const PortId id : tree.ports) {
      if (model.receiver(id).valid())
        members_.push_back({model.fabric().switch_at(id), model.fabric().port(id).number});
    }
  }

  void add_dependencies(const std::function<void(Buffer, const Hop&)>& depend) {
    std::set<std::pair<PortId, Lane>> seen;
    std::vector<Hop> open;
    const auto enter = [&](const Hop& hop) {
      if (seen.emplace(hop.link, hop.lane).second) open.push_back(hop);
    };
    for (const Arrival member : members_) copy_on(member, enter);
    while (!open.empty()) {
      const Hop held = open.back();
      open.pop_back();
      copy_on(held.next, [&](const Hop& next) {
        depend({held.link, held.lane}, next);
        enter(next);
      });
    }
  }

  /// From every member's switch, a packet must come to every other such switch, and to no switch twice. If it
  /// does from one, over cables that are listed at both ends, then it does from all in that island.
  void check_shape() {
    SwitchId last;
    std::set<std::size_t> proven_islands;
    for (const Arrival member : members_) {
      const std::size_t island = model_.island_of(member.at);
      if (std::exchange(last, member.at) == member.at || fault_ || proven_islands.contains(island)) continue;
      two_way_ = true;
      check_from(member);
      if (two_way_) proven_islands.insert(island);
    }
  }

  /// Which plane an adapter sends multicast on is not known, so a member that some plane's tree lacks is in doubt.
  void check_planes() {
    const Fabric& fabric = model_.fabric();
    std::map<std::size_t, std::set<EndpointId>> members_by_island;
    for (const PortId id : tree_.ports) {
      if (!model_.receiver(id).valid()) continue;
      for (const EndpointId plane : fabric.planes(model_.receiver(id))) {
        members_by_island[model_.island_of(fabric.endpoint(plane).home)].insert(plane);
      }
    }
    for (const auto& [island, members] : members_by_island) {
      if (members.size() < 2) continue;
      for (const EndpointId id : members) {
        const Endpoint& member = fabric.endpoint(id);
        const PortId way_out = fabric.port_id(member.home, member.home_port);
        if (!std::ranges::binary_search(tree_.ports, way_out)) note(Fate::kUnknownEntry, member.home);
      }
    }
  }

  [[nodiscard]] std::optional<MulticastFault> fault() const { return fault_; }

 private:
  void note(Fate fate, SwitchId where) {
    if (!fault_ || (is_unproven(fault_->fate) && !is_unproven(fate))) fault_ = {tree_.mlid, fate, where};
  }

  /// Calls `onward` for each copy that goes to another switch.
  template <class Onward>
  void copy_on(Arrival packet, Onward onward) {
    const IdRange<PortId> ports = model_.fabric().ports(packet.at);
    for (auto id = std::ranges::lower_bound(tree_.ports, ports[0]); id != tree_.ports.end() && ports.contains(*id);
         ++id) {
      const PortNumber out = model_.fabric().port(*id).number;
      if (out == packet.in) continue;
      const Hop hop = model_.send(packet, out, tree_.sl, use_);
      if (hop.goes_on()) onward(hop);
      // A port that has lost its cable does harm only if a member lay behind it, which check_shape() finds.
      if (hop.fate != Fate::kArrives && hop.fate != Fate::kDeadPort) note(hop.fate, packet.at);
    }
  }

  void check_from(Arrival source) {
    IdVector<SwitchId, bool> reached(model_.fabric().switches().size());
    for (std::vector<Arrival> open{source}; !open.empty();) {
      const Arrival packet = open.back();
      open.pop_back();
      if (reached[packet.at]) return note(Fate::kForwardingLoop, packet.at);
      reached[packet.at] = true;
      copy_on(packet, [&](const Hop& hop) {
        open.push_back(hop.next);
        two_way_ = two_way_ && std::ranges::binary_search(tree_.ports, model_.fabric().port(hop.link).peer);
      });
    }
    const auto missed = std::ranges::find_if(members_, [&](Arrival member) {
      return !reached[member.at] && model_.island_of(member.at) == model_.island_of(source.at);
    });
    if (missed != members_.end()) note(Fate::kDeadEnd, missed->at);
  }

  const SwitchModel& model_;
  const MulticastTree& tree_;
  LaneUse& use_;
  std::vector<Arrival> members_;
  std::optional<MulticastFault> fault_;
  bool two_way_ = true;
};

}  // namespace

std::optional<MulticastFault> flood(const SwitchModel& model, const MulticastTree& tree, LaneUse& use,
                                    const std::function<void(Buffer, const Hop&)>& depend) {
  Flood flood(model, tree, use);
  flood.add_dependencies(depend);
  flood.check_shape();
  if (model.fabric().has_planes()) flood.check_planes();
  return flood.fault();
}

}  // namespace ibweave::verify
