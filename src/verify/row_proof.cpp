#include "verify/row_proof.h"

#include <algorithm>
#include <array>
#include <span>

#include "fabric/neighbour_order.h"
#include "support/parallel.h"

namespace ibweave {
namespace {

// Each entry is looked up in a neighbour's table too, so a task takes few enough for those to stay in the cache.
constexpr std::size_t kLidsPerTask = 4096;
constexpr std::size_t kSwitchesPerTask = 64;

class RowReader {
 public:
  RowReader(const SwitchModel& model, Dependencies& dependencies)
      : model_(model),
        dependencies_(dependencies),
        by_island_(model.island_count()),
        marked_(model.fabric().endpoints().size()) {}

  void read(std::span<const SwitchId> switches, IdRange<Lid> lids) {
    const Fabric& fabric = model_.fabric();
    for (Destinations& destinations : by_island_) {
      destinations.hosts.clear();
      destinations.others.clear();
    }
    for (const Lid lid : lids) {
      if (!fabric.owner(lid).valid()) continue;
      const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
      if (!owner.home.valid()) continue;
      Destinations& destinations = by_island_[model_.island_of(owner.home)];
      (owner.is_host() ? destinations.hosts : destinations.others).push_back(lid);
    }
    for (const SwitchId id : switches) {
      read_row(id, by_island_[model_.island_of(id)].hosts, Traffic::kWithHostToSwitch);
      read_row(id, by_island_[model_.island_of(id)].others, Traffic::kAll);
    }
  }

  [[nodiscard]] const IdVector<EndpointId, bool>& marked() const { return marked_; }

 private:
  struct Destinations {
    std::vector<Lid> hosts;
    std::vector<Lid> others;
  };
  /// The table of the switch that a port leads to, and what the port's buffer is known to wait for.
  struct Exit {
    const PortNumber* beyond = nullptr;
    Dependencies::PlainWaits waits;
  };

  /// Nearly every entry repeats a wait that is known, so that is all that the loop tests.
  void read_row(SwitchId id, std::span<const Lid> lids, Traffic traffic) {
    const Fabric& fabric = model_.fabric();
    const ForwardingTables& tables = model_.routing().tables;
    const PortNumber* const row = tables.row(id).data();
    std::array<Exit, kPortValues> exits;
    exits.fill({row, Dependencies::PlainWaits()});
    for (const PortId link : fabric.ports(id)) {
      const SwitchId next = fabric.peer_switch(link);
      if (next.valid())
        exits[fabric.port(link).number.index()] = {tables.row(next).data(), dependencies_.plain_waits(traffic, link)};
    }
    const std::size_t lanes = dependencies_.lanes();
    for (const Lid lid : lids) {
      const Exit& exit = exits[row[lid.index()].index()];
      if (!exit.waits.may_skip(exit.beyond[lid.index()], lanes)) [[unlikely]]
        read_entry(id, lid, traffic);
    }
  }

  [[gnu::noinline]] void read_entry(SwitchId id, Lid lid, Traffic traffic) {
    const Fabric& fabric = model_.fabric();
    const ForwardingTables& tables = model_.routing().tables;
    const PortId link = fabric.port_id(id, tables.port(id, lid));
    const SwitchId next = link.valid() ? fabric.peer_switch(link) : SwitchId();
    if (!next.valid()) {
      if (!delivers(id, lid)) marked_[fabric.owner(lid)] = true;
    } else if (const PortNumber out = tables.port(next, lid); fabric.port_id(next, out).valid()) {
      dependencies_.add(traffic, {link, Lane(0)}, out, Lane(0));
    }
  }

  [[nodiscard]] bool delivers(SwitchId id, Lid lid) const {
    LaneUse unused;
    return model_.forward({id, kManagementPort}, lid, Sl(0), unused).fate == Fate::kArrives;
  }

  const SwitchModel& model_;
  Dependencies& dependencies_;
  std::vector<Destinations> by_island_;
  IdVector<EndpointId, bool> marked_;
};

}  // namespace

IdVector<EndpointId, bool> add_waits_by_row(const SwitchModel& model, Dependencies& dependencies) {
  const std::vector<SwitchId> order = order_by_neighbours(model.fabric());
  PerThread<RowReader> readers([&] { return RowReader(model, dependencies); });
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
