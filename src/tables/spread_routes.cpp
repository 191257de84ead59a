#include "tables/spread_routes.h"

#include <algorithm>
#include <cmath>

#include "graph/adjacency_array.h"
#include "graph/topological_order.h"
#include "support/parallel.h"

namespace ibweave {
inline namespace tables {
namespace {

class GroupChooser {
 public:
  GroupChooser(const Fabric& fabric, const Routing& routing)
      : fabric_(fabric), routing_(routing), to_switches_(fabric.switches().size()) {
    for (const PortId link : fabric.switch_ports()) {
      if (fabric.peer_switch(link).valid()) to_switches_[fabric.switch_at(link)].add(fabric.port(link).number);
    }
  }

  void operator()(Lid lid, bool /*is_first_of_switch*/, Choices& choices) const {
    for (const SwitchId at : fabric_.switches()) {
      const PortSet ports = routing_.choices(at, lid);
      choices.onward[at] = ports.within(to_switches_[at]);
      choices.ends[at] = end_at(at, lid, ports.without(to_switches_[at]));
    }
    choices.one_way.clear();
    for (const SwitchId at : fabric_.switches()) {
      choices.onward[at].for_each([&](PortNumber out) {
        const PortId in = fabric_.port(fabric_.port_id(at, out)).peer;
        const bool comes_in = choices.onward[fabric_.switch_at(in)].contains(fabric_.port(in).number);
        if (comes_in && out != routing_.tables.port(at, lid)) choices.one_way.push_back(in);
      });
    }
  }

 private:
  [[nodiscard]] WayEnd end_at(SwitchId at, Lid lid, PortSet others) const {
    const Endpoint& owner = fabric_.endpoint(fabric_.owner(lid));
    if (owner.home == at) others.remove(owner.home_port);
    if (!others.empty()) return WayEnd::kLost;
    if (routing_.tables.port(at, lid).valid()) return WayEnd::kArrives;
    return routing_.tables.is_unknown(at, lid) ? WayEnd::kUnknown : WayEnd::kLost;
  }

  const Fabric& fabric_;
  const Routing& routing_;
  IdVector<SwitchId, PortSet> to_switches_;
};

/// The distinct fans to the LIDs of one switch.
struct FansOfSwitch {
  std::vector<Fan> fans;
  std::vector<std::vector<Lid>> lids;
};

}  // namespace

Fan::Fan(const Fabric& fabric, const Choices& choices, const IdVector<PortId, Stop>& far_stops, std::size_t words)
    : far_stops_(&far_stops), words_(words) {
  struct Place {
    PortId port0;
    PortSet exits;
  };
  IdVector<Stop, Place> places;
  for (const SwitchId id : fabric.switches()) {
    places.add({fabric.ports(id)[0], choices.onward[id]});
    ends_.add(choices.ends[id]);
  }
  if (!choices.one_way.empty()) own_far_stops_ = far_stops;
  for (const PortId link : choices.one_way) {
    Place further = places[far_stops[link]];
    further.exits.remove(fabric.port(fabric.port(link).peer).number);
    own_far_stops_[link] = places.add(further);
    ends_.add(choices.ends[fabric.peer_switch(link)]);
  }
  const IdVector<PortId, Stop>& far = own_far_stops_.empty() ? far_stops : own_far_stops_;
  const AdjacencyArray<Stop, Stop> senders(places.size(), [&](auto add) {
    for (const Stop stop : places.ids())
      places[stop].exits.for_each([&](PortNumber out) { add(far[places[stop].port0 + out.index()], stop); });
  });
  // From the end backwards, which leaves out every stop that can reach a loop.
  const std::vector<Stop> order = topological_order<Stop>(places.size(), [&](Stop stop, auto visit) {
    for (const Stop sender : senders[stop]) {
      ends_[sender] = std::max(ends_[sender], ends_[stop]);
      visit(sender);
    }
  });
  const IdVector<Stop, WayEnd> found = std::exchange(ends_, IdVector<Stop, WayEnd>(places.size(), WayEnd::kLost));
  for (auto stop = order.rbegin(); stop != order.rend(); ++stop) {
    if ((ends_[*stop] = found[*stop]) != WayEnd::kArrives) continue;
    const auto& [port0, exits] = places[*stop];
    forks_.push_back({*stop, port0});
    exit_counts_.push_back(static_cast<std::uint8_t>(exits.size()));
    std::ranges::copy(exits.words().first(words), std::back_inserter(exits_));
  }
}

double Amount::value() const {
  constexpr double kSteps = 10'000;
  return std::round(static_cast<double>(parts_) / kParts * kSteps) / kSteps;
}

SpreadRoutes::SpreadRoutes(const Fabric& fabric, std::span<const Lid> lids, const Chooser& choose)
    : fabric_(fabric), fan_of_(fabric.top_lid().index() + 1, SIZE_MAX) {
  std::size_t words = 1;
  for (const PortId link : fabric.switch_ports()) {
    const SwitchId peer = fabric.peer_switch(link);
    far_stops_.add(peer.valid() ? Fan::stop_of(peer) : Fan::Stop());
    if (peer.valid()) words = std::max(words, fabric.port(link).number.index() / 64 + 1);
  }
  std::vector<std::vector<Lid>> by_home(fabric.switches().size() + 1);  // the last for those without one
  for (const Lid lid : lids)
    by_home[std::min(fabric.endpoint(fabric.owner(lid)).home.index(), by_home.size() - 1)].push_back(lid);
  std::erase_if(by_home, [](const auto& some) { return some.empty(); });
  std::vector<FansOfSwitch> found(by_home.size());
  parallel_for(by_home.size(), [&](std::size_t home) {
    std::ranges::sort(by_home[home]);
    std::vector<Choices> distinct;
    Choices choices(fabric.switches().size());
    for (const Lid lid : by_home[home]) {
      choose(lid, distinct.empty(), choices);
      const auto index = static_cast<std::size_t>(std::ranges::find(distinct, choices) - distinct.begin());
      if (index == distinct.size()) {
        found[home].fans.emplace_back(fabric, distinct.emplace_back(choices), far_stops_, words);
        found[home].lids.emplace_back();
      }
      found[home].lids[index].push_back(lid);
    }
  });
  for (FansOfSwitch& some : found) {
    std::ranges::move(some.fans, std::back_inserter(fans_));
    std::ranges::move(some.lids, std::back_inserter(lids_));
  }
  for (std::size_t index = 0; index < lids_.size(); ++index) {
    for (const Lid lid : lids_[index]) fan_of_[lid] = index;
  }
}

SpreadRoutes::SpreadRoutes(const Fabric& fabric, std::span<const Lid> lids, const Routing& routing)
    : SpreadRoutes(fabric, lids, GroupChooser(fabric, routing)) {}

std::vector<Lid> first_lids(const Fabric& fabric, std::span<const EndpointId> endpoints) {
  std::vector<Lid> lids(endpoints.size());
  std::ranges::transform(endpoints, lids.begin(), [&](EndpointId id) { return fabric.endpoint(id).lid; });
  return lids;
}

}  // namespace tables
}  // namespace ibweave
