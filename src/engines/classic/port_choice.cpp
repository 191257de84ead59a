#include "engines/classic/port_choice.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "engines/classic/orders.h"
#include "engines/classic/scatter.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

struct LidToRoute {
  Lid lid;
  SwitchId home;
  PortNumber home_port;
  std::uint8_t offset;  ///< within the port's LIDs
  bool adds_load;
  bool scatters;
};

/// The first LIDs of all ports, then the second ones, and so on.
std::vector<LidToRoute> list_destinations(const Fabric& fabric, const PortChoiceOptions& options) {
  IdVector<EndpointId, bool> scatters(fabric.endpoints().size(), options.scatter_seed != 0);
  if (options.no_scatter_for_first) {
    for (const EndpointId id : options.first_destinations) scatters[id] = false;
  }
  const std::vector<EndpointId> order = destination_order(fabric, options.first_destinations);
  const std::size_t most_lids = std::size_t{1} << fabric.max_lmc();
  std::vector<LidToRoute> destinations;
  for (std::size_t offset = 0; offset < most_lids; ++offset) {
    for (const EndpointId id : order) {
      const Endpoint& endpoint = fabric.endpoint(id);
      if (offset >= endpoint.lid_count()) continue;
      destinations.push_back({.lid = endpoint.lid + offset,
                              .home = endpoint.home,
                              .home_port = endpoint.home_port,
                              .offset = static_cast<std::uint8_t>(offset),
                              .adds_load = endpoint.role != Role::kSwitch || options.count_switch_routes,
                              .scatters = offset == 0 && scatters[id]});
    }
  }
  return destinations;
}

template <class T>
class PerPort {
 public:
  T& operator[](PortNumber port) { return items_[port.index()]; }
  const T& operator[](PortNumber port) const { return items_[port.index()]; }

 private:
  std::array<T, kMaxPorts + 1> items_{};
};

struct Task {
  const Fabric& fabric;
  const MinHopTables& min_hops;
  const PortChoiceOptions& options;
  bool is_dor;
  IdVector<PortId, bool> uncounted;
};

/// Fills the table of one switch.
class Chooser {
 public:
  Chooser(const Task& task, SwitchId self, std::span<PortNumber> row, ScatterNumbers& numbers)
      : task_(task), self_(self), row_(row), numbers_(numbers) {
    describe_ports();
    set_search_order();
  }

  void route(const LidToRoute& destination) {
    if (destination.home == self_) {
      row_[destination.lid.index()] = destination.home_port;
      return;
    }
    if (destination.home != home_) aim_at(destination.home);
    if (candidates_.empty()) return;
    const PortNumber port = row_[destination.lid.index()] = choose(destination);
    if (destination.adds_load && counts_[port]) ++load_[port];
  }

 private:
  void describe_ports() {
    const Fabric& fabric = task_.fabric;
    std::map<SwitchId, PortNumber> nodes;
    std::map<Guid, PortNumber> systems;
    for (const PortId id : fabric.ports(self_)) {
      const SwitchId far = fabric.peer_switch(id);
      if (!far.valid()) continue;
      const PortNumber port = fabric.port(id).number;
      counts_[port] = !task_.uncounted[id];
      node_[port] = nodes.emplace(far, port).first->second;
      system_[port] = systems.emplace(fabric.node(far).system_guid, port).first->second;
    }
  }

  void set_search_order() {
    std::size_t next = 0;
    if (const auto given = task_.options.port_order.find(self_); given != task_.options.port_order.end()) {
      reordered_ = true;
      for (const PortNumber port : given->second) position_[port] = ++next;
    }
    for (const PortNumber port : IdRange<PortNumber>(1, task_.fabric.ports(self_).size())) {
      if (position_[port] == 0) position_[port] = ++next;
    }
  }

  void aim_at(SwitchId home) {
    home_ = home;
    task_.min_hops.list_best(self_, home, candidates_);
    if (candidates_.empty()) return;
    if (reordered_) std::ranges::sort(candidates_, {}, [&](PortNumber port) { return position_[port]; });
    if (task_.is_dor) {
      std::erase_if(candidates_, [&, first = node_[candidates_[0]]](PortNumber port) { return node_[port] != first; });
    }
    cursor_ = 0;
    least_load_ = load_[least_loaded(candidates_)];
  }

  PortNumber choose(const LidToRoute& destination) {
    if (const ForwardingTables* previous = task_.options.previous) {
      const PortNumber old = previous->port(self_, destination.lid);
      if (old.valid() && task_.min_hops.is_best(self_, home_, old)) return old;
    }
    if (destination.scatters) return scatter();
    if (destination.offset == 0 && !task_.options.port_shifting) return next_least_loaded();

    rotated_ = candidates_;
    if (destination.offset > 0 && !task_.is_dor) start_after(row_[destination.lid.index() - 1]);
    if (task_.options.port_shifting) shift();
    if (destination.offset == 0 || (task_.is_dor && task_.options.port_shifting)) return least_loaded(rotated_);
    return away_from_earlier_lids(destination);
  }

  [[nodiscard]] PortNumber least_loaded(const std::vector<PortNumber>& ports) const {
    return *std::ranges::min_element(ports, {}, [&](PortNumber port) { return load_[port]; });
  }

  /// The same as least_loaded(candidates_). Loads only rise, so the search can go on where it stopped.
  PortNumber next_least_loaded() {
    while (load_[candidates_[cursor_]] != least_load_) {
      if (++cursor_ < candidates_.size()) continue;
      cursor_ = 0;
      ++least_load_;
    }
    return candidates_[cursor_];
  }

  PortNumber scatter() {
    next_least_loaded();
    rotated_ = candidates_;
    std::erase_if(rotated_, [&](PortNumber port) { return load_[port] != least_load_; });
    return rotated_[numbers_.next() % rotated_.size()];
  }

  /// OpenSM takes the port's number for a position in the search order, which matters only with -O.
  void start_after(PortNumber previous) {
    const auto is_later = [&](PortNumber port) { return position_[port] > previous.index(); };
    std::rotate(rotated_.begin(), std::ranges::find_if(rotated_, is_later), rotated_.end());
  }

  void shift() {
    std::size_t total = 0;
    for (const PortNumber port : rotated_) total += load_[port];
    const auto first = static_cast<std::ptrdiff_t>(total / rotated_.size() % rotated_.size());
    std::rotate(rotated_.begin(), rotated_.begin() + first, rotated_.end());
  }

  /// Prefers a system, and then a switch, that none of the port's earlier LIDs goes to.
  PortNumber away_from_earlier_lids(const LidToRoute& destination) {
    PerPort<std::uint8_t> system_uses;
    PerPort<std::uint8_t> uses;
    const auto used_part = [&](PortNumber port) { return task_.is_dor ? port : node_[port]; };
    for (const PortNumber port : row_.subspan(destination.lid.index() - destination.offset, destination.offset)) {
      if (!destination.adds_load || !counts_[port]) continue;
      ++system_uses[system_[port]];
      ++uses[used_part(port)];
    }
    if (!task_.is_dor) {
      const PortNumber freshest = *std::ranges::min_element(rotated_, {}, [&](PortNumber port) {
        return std::tuple(system_uses[system_[port]] > 0, uses[node_[port]] > 0, load_[port]);
      });
      if (uses[node_[freshest]] == 0) return freshest;
    }
    PortNumber held = rotated_[0];
    std::uint8_t fewest_uses = uses[used_part(held)];
    for (const PortNumber port : rotated_) {
      if (std::pair(load_[port], uses[used_part(port)]) >= std::pair(load_[held], fewest_uses)) continue;
      held = port;
      fewest_uses = std::min(fewest_uses, uses[used_part(port)]);
    }
    return held;
  }

  const Task& task_;
  SwitchId self_;
  std::span<PortNumber> row_;
  ScatterNumbers& numbers_;

  PerPort<std::uint32_t> load_;
  PerPort<bool> counts_;
  PerPort<PortNumber> node_;    // the lowest port that leads to the same switch
  PerPort<PortNumber> system_;  // and to the same system image
  PerPort<std::size_t> position_;
  bool reordered_ = false;

  SwitchId home_;
  std::vector<PortNumber> candidates_;  // towards home_, in search order
  std::size_t cursor_ = 0;              // those before it have more than least_load_, and none has less
  std::uint32_t least_load_ = 0;
  std::vector<PortNumber> rotated_;
};

}  // namespace

ForwardingTables choose_ports(const Fabric& fabric, const MinHopTables& min_hops, Spread spread,
                              const PortChoiceOptions& options, const Control& control) {
  Task task{fabric, min_hops, options, spread == Spread::kOverParallelCables,
            IdVector<PortId, bool>(fabric.switch_ports().size())};
  for (const PortId id : options.uncounted_ports) task.uncounted[id] = true;
  const std::vector<LidToRoute> destinations = list_destinations(fabric, options);
  const std::vector<SwitchId> switches = switches_in_opensm_order(fabric);

  ForwardingTables tables(fabric);
  ScatterNumbers numbers(options.scatter_seed);
  // All switches draw from one stream of numbers, so with scatter they must take turns.
  const std::size_t batch = options.scatter_seed != 0 ? 1 : 256;
  for (std::size_t first = 0; first < switches.size(); first += batch) {
    control.checkpoint("routing", first, switches.size());
    parallel_for(std::min(batch, switches.size() - first), [&](std::size_t i) {
      Chooser chooser(task, switches[first + i], tables.row(switches[first + i]), numbers);
      for (const LidToRoute& destination : destinations) chooser.route(destination);
    });
  }
  return tables;
}

}  // namespace ibweave::engines
