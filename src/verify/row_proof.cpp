#include "verify/row_proof.h"

#include <array>
#include <atomic>

#include "support/parallel.h"

namespace ibweave {
namespace {

constexpr std::size_t kPortValues = 256;

/// The LIDs in use, as runs.
std::vector<IdRange<Lid>> used_lids(const Fabric& fabric) {
  std::vector<IdRange<Lid>> runs;
  for (std::size_t first = 1, last = 1; first <= fabric.top_lid().index(); first = ++last) {
    while (fabric.owner(Lid(last)).valid()) ++last;
    if (last > first) runs.emplace_back(first, last);
  }
  return runs;
}

class RowReader {
 public:
  RowReader(const SwitchModel& model, const std::vector<IdRange<Lid>>& lids) : model_(model), lids_(lids) {}

  bool read(SwitchId id, Dependencies& dependencies) {
    const Fabric& fabric = model_.fabric();
    next_row_.fill(nullptr);
    for (const PortId link : fabric.ports(id)) {
      const SwitchId next = fabric.peer_switch(link);
      if (!next.valid()) continue;
      const std::size_t out = fabric.port(link).number.index();
      next_row_[out] = model_.routing().tables.row(next).data();
      follows_[out].fill(false);
    }
    for (const IdRange<Lid> run : lids_) {
      if (!read_run(id, run)) return false;
    }
    for (const PortId link : fabric.ports(id)) add_waits(link, dependencies);
    return true;
  }

 private:
  bool read_run(SwitchId id, IdRange<Lid> run) {
    const PortNumber* const row = model_.routing().tables.row(id).data();
    for (std::size_t lid = run[0].index(), end = lid + run.size(); lid < end; ++lid) {
      const std::size_t out = row[lid].index();
      if (const PortNumber* const next = next_row_[out]; next != nullptr) [[likely]] {
        follows_[out][next[lid].index()] = true;
      } else if (!delivers(id, Lid(lid))) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool delivers(SwitchId id, Lid lid) const {
    LaneUse unused;
    return model_.forward({id, kManagementPort}, lid, Sl(0), unused).fate == Fate::kArrives;
  }

  void add_waits(PortId link, Dependencies& dependencies) const {
    const Fabric& fabric = model_.fabric();
    const SwitchId next = fabric.peer_switch(link);
    if (!next.valid()) return;
    const auto& follows = follows_[fabric.port(link).number.index()];
    for (const PortNumber out : IdRange<PortNumber>(1, fabric.ports(next).size())) {
      if (follows[out.index()]) dependencies.add(Traffic::kAll, {link, Lane(0)}, out, Lane(0));
    }
  }

  const SwitchModel& model_;
  const std::vector<IdRange<Lid>>& lids_;
  std::array<const PortNumber*, kPortValues> next_row_{};  // by port: the table of the switch that it leads to
  // By port here, then port at that switch. The padding keeps the rows on different cache sets.
  std::array<std::array<bool, kPortValues + 64>, kPortValues> follows_{};
};

}  // namespace

bool add_waits_by_row(const SwitchModel& model, Dependencies& dependencies) {
  const std::vector<IdRange<Lid>> lids = used_lids(model.fabric());
  PerThread<RowReader> readers([&] { return RowReader(model, lids); });
  std::atomic<bool> sound = true;
  parallel_for(model.fabric().switches().size(), [&](std::size_t id) {
    if (sound && !readers.local().read(SwitchId(id), dependencies)) sound = false;
  });
  return sound;
}

}  // namespace ibweave
