#include "verify/row_proof.h"

#include <array>

#include "support/parallel.h"

namespace ibweave {
namespace {

constexpr std::size_t kPortValues = 256;

using LidRuns = std::vector<IdRange<Lid>>;

/// The LIDs that one island's switches must route.
struct IslandLids {
  LidRuns of_hosts;
  LidRuns of_others;
};

std::vector<IslandLids> lids_by_island(const SwitchModel& model) {
  const Fabric& fabric = model.fabric();
  std::vector<IslandLids> islands(model.island_count());
  for (const Lid lid : IdRange<Lid>(1, fabric.top_lid().index() + 1)) {
    if (!fabric.owner(lid).valid()) continue;
    const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
    if (!owner.home.valid()) continue;
    IslandLids& island = islands[model.island_of(owner.home)];
    LidRuns& runs = owner.is_host() ? island.of_hosts : island.of_others;
    if (runs.empty() || !runs.back().contains(Lid(lid.index() - 1))) runs.emplace_back(lid.index(), lid.index());
    runs.back() = {runs.back()[0].index(), lid.index() + 1};
  }
  return islands;
}

class RowReader {
 public:
  RowReader(const SwitchModel& model, Dependencies& dependencies)
      : model_(model), dependencies_(dependencies), marked_(model.fabric().endpoints().size()) {}

  void read(SwitchId id, const LidRuns& lids, Traffic traffic) {
    const Fabric& fabric = model_.fabric();
    next_row_.fill(nullptr);
    for (const PortId link : fabric.ports(id)) {
      const SwitchId next = fabric.peer_switch(link);
      if (!next.valid()) continue;
      const std::size_t out = fabric.port(link).number.index();
      next_row_[out] = model_.routing().tables.row(next).data();
      follows_[out].fill(false);
    }
    for (const IdRange<Lid> run : lids) read_run(id, run);
    for (const PortId link : fabric.ports(id)) add_waits(link, traffic);
  }

  [[nodiscard]] const IdVector<EndpointId, bool>& marked() const { return marked_; }

 private:
  void read_run(SwitchId id, IdRange<Lid> run) {
    const PortNumber* const row = model_.routing().tables.row(id).data();
    for (std::size_t lid = run[0].index(), end = lid + run.size(); lid < end; ++lid) {
      const std::size_t out = row[lid].index();
      if (const PortNumber* const next = next_row_[out]; next != nullptr) [[likely]] {
        follows_[out][next[lid].index()] = true;
      } else if (!delivers(id, Lid(lid))) {
        marked_[model_.fabric().owner(Lid(lid))] = true;
      }
    }
  }

  [[nodiscard]] bool delivers(SwitchId id, Lid lid) const {
    LaneUse unused;
    return model_.forward({id, kManagementPort}, lid, Sl(0), unused).fate == Fate::kArrives;
  }

  void add_waits(PortId link, Traffic traffic) {
    const Fabric& fabric = model_.fabric();
    const SwitchId next = fabric.peer_switch(link);
    if (!next.valid()) return;
    const auto& follows = follows_[fabric.port(link).number.index()];
    for (const PortNumber out : IdRange<PortNumber>(1, fabric.ports(next).size())) {
      if (follows[out.index()]) dependencies_.add(traffic, {link, Lane(0)}, out, Lane(0));
    }
  }

  const SwitchModel& model_;
  Dependencies& dependencies_;
  IdVector<EndpointId, bool> marked_;
  std::array<const PortNumber*, kPortValues> next_row_{};  // by port: the table of the switch that it leads to
  // By port here, then port at that switch. The padding keeps the rows on different cache sets.
  std::array<std::array<bool, kPortValues + 64>, kPortValues> follows_{};
};

}  // namespace

IdVector<EndpointId, bool> add_waits_by_row(const SwitchModel& model, Dependencies& dependencies) {
  const std::vector<IslandLids> islands = lids_by_island(model);
  PerThread<RowReader> readers([&] { return RowReader(model, dependencies); });
  parallel_for(model.fabric().switches().size(), [&](std::size_t index) {
    const SwitchId id(index);
    readers.local().read(id, islands[model.island_of(id)].of_hosts, Traffic::kWithHostToSwitch);
    readers.local().read(id, islands[model.island_of(id)].of_others, Traffic::kAll);
  });
  IdVector<EndpointId, bool> marked(model.fabric().endpoints().size());
  readers.for_each([&](const RowReader& reader) {
    for (const EndpointId id : marked.ids()) marked[id] = marked[id] || reader.marked()[id];
  });
  return marked;
}

}  // namespace ibweave
