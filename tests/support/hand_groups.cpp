#include "testing/hand_groups.h"

#include <array>
#include <map>

#include <fmt/core.h>

#include "fabric/switch_graph.h"

namespace ibweave::test {
namespace {

class ShortestPorts {
 public:
  explicit ShortestPorts(const Fabric& fabric) : graph_(fabric) {
    for (const Vertex v : graph_.vertices()) hops_.add(hops_from(graph_, {&v, 1}));
  }

  PortSet operator()(SwitchId at, Lid lid) const {
    const Endpoint& owner = graph_.fabric().endpoint(graph_.fabric().owner(lid));
    PortSet ports;
    if (!owner.is_host() || !owner.home.valid()) return ports;
    const IdVector<Vertex, std::uint32_t>& hops = hops_[graph_.vertex_of(owner.home)];
    for (const Channel c : graph_.out(graph_.vertex_of(at))) {
      if (hops[graph_.to(c)] < hops[graph_.from(c)]) ports.add(graph_.port_number(c));
    }
    return ports;
  }

 private:
  SwitchGraph graph_;
  IdVector<Vertex, IdVector<Vertex, std::uint32_t>> hops_;
};

}  // namespace

AdaptiveGroups groups_from(const Fabric& fabric, const std::function<PortSet(SwitchId, Lid)>& ports_of) {
  AdaptiveGroups groups(fabric);
  for (const SwitchId id : fabric.switches()) {
    std::map<PortSet, GroupPlace> places;
    for (const Lid lid : lids_in_use(fabric)) {
      const PortSet ports = ports_of(id, lid);
      if (ports.empty()) continue;
      GroupPlace& place = places[ports];
      if (!place.valid()) place = groups.add_group(id, static_cast<std::uint16_t>(places.size()), ports);
      groups.set(id, lid, EntryState::kFree, place);
    }
  }
  return groups;
}

AdaptiveGroups shortest_groups(const Fabric& fabric) { return groups_from(fabric, ShortestPorts(fabric)); }

AdaptiveGroups one_port_groups(const Fabric& fabric, const ForwardingTables& tables) {
  return groups_from(fabric, [&](SwitchId id, Lid lid) {
    PortSet ports;
    ports.add(tables.port(id, lid));
    return ports;
  });
}

AdaptiveGroups random_groups(const Fabric& fabric, Random& random, std::size_t strays) {
  const ShortestPorts shortest(fabric);
  const std::uint64_t seed = random.below(1'000'000);
  const bool goes_by_home = random.below(2) == 0;
  const std::size_t thinning = random.below(4);
  const std::size_t columns = goes_by_home ? fabric.switches().size() : fabric.top_lid().index();
  return groups_from(fabric, [&](SwitchId id, Lid lid) {
    const std::size_t column = goes_by_home ? fabric.endpoint(fabric.owner(lid)).home.index() : lid.index();
    Random own(seed + 100'003 * column + id.index());
    PortSet ports;
    shortest(id, lid).for_each([&](PortNumber port) {
      if (own.below(4) >= thinning) ports.add(port);
    });
    if (own.below(fabric.switches().size() * columns) < strays)
      ports.add(PortNumber(own.below(fabric.ports(id).size() + 1)));
    return ports;
  });
}

std::string far_text(const Fabric& fabric, const Routing& routing) {
  constexpr std::array kStates = {"Static", "Bounded", "Free", "HBF"};
  const AdaptiveGroups& groups = routing.groups;
  std::string text = "File version: 2\n";
  for (const SwitchId id : fabric.switches()) {
    text += fmt::format("\nSwitch {}\n\nGroups Definition:\nGroup   Sub Group   WHBF   Ports\n----\n",
                        to_string(fabric.node(id).guid));
    for (const GroupPlace place : IdRange<GroupPlace>(1, groups.of(id).size())) {
      text += fmt::format("{} 0 0 ", groups.of(id)[place].number);
      groups.ports(groups.of(id)[place].ports).for_each([&](PortNumber port) {
        text += fmt::format("{},", port.index());
      });
      text += '\n';
    }
    text +=
        fmt::format("\nLFT Definition:\nPLFT_NUM: 0, top: 0x{:04x}\nLID      Static Port   Lid State   Group\n----\n",
                    fabric.top_lid().index());
    for (const Lid lid : lids_in_use(fabric)) {
      text += fmt::format("0x{:04x} {} {} {}\n", lid.index(), routing.tables.port(id, lid).index(),
                          kStates.at(static_cast<std::size_t>(groups.state(id, lid))), groups.group(id, lid).number);
    }
  }
  return text;
}

}  // namespace ibweave::test
