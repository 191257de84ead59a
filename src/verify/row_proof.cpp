#include "verify/row_proof.h"

#include <algorithm>
#include <span>

#include "support/parallel.h"

namespace ibweave {
namespace {

// Each entry is looked up in a neighbour's table too, so a task takes few enough for those to stay in the cache.
constexpr std::size_t kLidsPerTask = 4096;
constexpr std::size_t kSwitchesPerTask = 64;

struct Destination {
  Lid lid;
  Traffic traffic = Traffic::kAll;
};

/// The table of the switch that a link leads to; none if it leads elsewhere.
struct Neighbour {
  const PortNumber* row = nullptr;
  std::size_t ports = 0;
};

IdVector<PortId, Neighbour> neighbours_of(const SwitchModel& model) {
  const Fabric& fabric = model.fabric();
  IdVector<PortId, Neighbour> neighbours(fabric.switch_ports().size());
  for (const PortId link : fabric.switch_ports()) {
    const SwitchId next = fabric.peer_switch(link);
    if (next.valid()) neighbours[link] = {model.routing().tables.row(next).data(), fabric.ports(next).size()};
  }
  return neighbours;
}

/// Switches that share neighbours follow each other, so that those rows are still at hand.
std::vector<SwitchId> order_by_neighbours(const Fabric& fabric) {
  IdVector<SwitchId, SwitchId> lowest(fabric.switches().size());
  for (const SwitchId id : fabric.switches()) {
    for (const PortId link : fabric.ports(id)) lowest[id] = std::min(lowest[id], fabric.peer_switch(link));
  }
  std::vector<SwitchId> order = fabric.switches().to_vector();
  std::ranges::stable_sort(order, {}, [&](SwitchId id) { return lowest[id]; });
  return order;
}

class RowReader {
 public:
  RowReader(const SwitchModel& model, const IdVector<PortId, Neighbour>& neighbours, Dependencies& dependencies)
      : model_(model),
        neighbours_(neighbours),
        dependencies_(dependencies),
        by_island_(model.island_count()),
        marked_(model.fabric().endpoints().size()) {}

  void read(std::span<const SwitchId> switches, IdRange<Lid> lids) {
    const Fabric& fabric = model_.fabric();
    for (std::vector<Destination>& destinations : by_island_) destinations.clear();
    for (const Lid lid : lids) {
      if (!fabric.owner(lid).valid()) continue;
      const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
      const Traffic traffic = owner.is_host() ? Traffic::kWithHostToSwitch : Traffic::kAll;
      if (owner.home.valid()) by_island_[model_.island_of(owner.home)].push_back({lid, traffic});
    }
    for (const SwitchId id : switches) read_row(id, by_island_[model_.island_of(id)]);
  }

  [[nodiscard]] const IdVector<EndpointId, bool>& marked() const { return marked_; }

 private:
  void read_row(SwitchId id, std::span<const Destination> destinations) {
    const PortNumber* const row = model_.routing().tables.row(id).data();
    const IdRange<PortId> links = model_.fabric().ports(id);
    const Neighbour* const neighbours = &neighbours_[links[0]];
    const Dependencies::PlainAdder adder(dependencies_, links[0]);
    for (const auto [lid, traffic] : destinations) {
      const PortNumber out = row[lid.index()];
      if (out.index() < links.size() && neighbours[out.index()].row != nullptr) [[likely]] {
        const PortNumber next = neighbours[out.index()].row[lid.index()];
        if (next.index() < neighbours[out.index()].ports) adder.add(traffic, out, next);
      } else if (!delivers(id, lid)) {
        marked_[model_.fabric().owner(lid)] = true;
      }
    }
  }

  [[nodiscard]] bool delivers(SwitchId id, Lid lid) const {
    LaneUse unused;
    return model_.forward({id, kManagementPort}, lid, Sl(0), unused).fate == Fate::kArrives;
  }

  const SwitchModel& model_;
  const IdVector<PortId, Neighbour>& neighbours_;
  Dependencies& dependencies_;
  std::vector<std::vector<Destination>> by_island_;
  IdVector<EndpointId, bool> marked_;
};

}  // namespace

IdVector<EndpointId, bool> add_waits_by_row(const SwitchModel& model, Dependencies& dependencies) {
  const IdVector<PortId, Neighbour> neighbours = neighbours_of(model);
  const std::vector<SwitchId> order = order_by_neighbours(model.fabric());
  PerThread<RowReader> readers([&] { return RowReader(model, neighbours, dependencies); });
  const std::size_t lids = model.fabric().top_lid().index() + 1;
  for (std::size_t start = 0; start < lids; start += kLidsPerTask) {
    parallel_blocks(order.size(), kSwitchesPerTask, [&](std::size_t first, std::size_t last) {
      readers.local().read(std::span(order).subspan(first, last - first),
                           {start, std::min(start + kLidsPerTask, lids)});
    });
  }
  IdVector<EndpointId, bool> marked(model.fabric().endpoints().size());
  readers.for_each([&](const RowReader& reader) {
    for (const EndpointId id : marked.ids()) marked[id] = marked[id] || reader.marked()[id];
  });
  return marked;
}

}  // namespace ibweave
