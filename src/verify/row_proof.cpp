#include "verify/row_proof.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "fabric/switch_graph.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::verify {
namespace {

/// What a LID is to the switches of one island.
enum LidKind : std::uint8_t { kOfHost, kOfOther, kForeign, kLidKinds };

/// Notes each pair of an entry and the next switch's entry for the same LID, without a branch, and sorts them out
/// later.
class RowReader {
 public:
  RowReader(const SwitchModel& model, DependencyGraph& dependencies)
      : model_(model),
        fabric_(model.fabric()),
        tables_(model.routing().tables),
        dependencies_(dependencies),
        kinds_(fabric_.top_lid().index() + 1),
        marked_(fabric_.endpoints().size()) {}

  void read(std::span<const SwitchId> switches) {
    sort_lids_for(model_.island_of(switches.front()));
    IBWEAVE_ASSERT(std::ranges::all_of(switches, [&](SwitchId id) { return model_.island_of(id) == island_; }));
    std::vector<std::vector<Exit>> exits(switches.size());
    std::ranges::transform(switches, exits.begin(), [&](SwitchId id) { return exits_of(id); });
    const std::size_t per_switch = kLidKinds * width_ * width_;
    pairs_.assign(switches.size() * per_switch, 0);
    for (std::size_t first = 0; first < kinds_.size(); first += kLidsAtOnce) {
      const IdRange<Lid> lids(first, std::min(first + kLidsAtOnce, kinds_.size()));
      for (std::size_t i = 0; i < switches.size(); ++i) {
        fetch_next_entries(switches[i], exits[i], lids);
        note_pairs(switches[i], lids, &pairs_[i * per_switch]);
        mark_undelivered(switches[i], lids);
      }
    }
    for (std::size_t i = 0; i < switches.size(); ++i) add_dependencies(exits[i], &pairs_[i * per_switch]);
  }

  [[nodiscard]] const IdVector<EndpointId, bool>& marked() const { return marked_; }

 private:
  static constexpr std::uint8_t kNothing = PortNumber().index();

  struct Exit {
    PortId link;
    PortNumber number;
    SwitchId next;
  };

  [[nodiscard]] std::vector<Exit> exits_of(SwitchId id) const {
    std::vector<Exit> exits;
    for (const PortId link : fabric_.ports(id)) {
      if (const SwitchId next = fabric_.peer_switch(link); next.valid())
        exits.push_back({link, fabric_.port(link).number, next});
    }
    return exits;
  }

  void sort_lids_for(std::size_t island) {
    if (std::exchange(island_, island) == island) return;
    for (const Lid lid : IdRange<Lid>(0, kinds_.size())) {
      const EndpointId owner = model_.owner_in(island, lid);
      kinds_[lid.index()] = !owner.valid() ? kForeign : fabric_.endpoint(owner).sends_data() ? kOfHost : kOfOther;
    }
  }

  /// Leaves kNothing where the switch's own entry leads to no switch.
  IBWEAVE_WIDE_VECTORS void fetch_next_entries(SwitchId id, std::span<const Exit> exits, IdRange<Lid> lids) {
    const PortNumber* const here = &tables_.row(id)[lids[0].index()];
    std::uint8_t* const __restrict next = next_entries_.data();
    next_entries_.fill(kNothing);
    for (const Exit& exit : exits) {
      const PortNumber* const there = &tables_.row(exit.next)[lids[0].index()];
      const auto number = static_cast<std::uint8_t>(exit.number.index());
      for (std::size_t i = 0; i < lids.size(); ++i) {
        const std::uint8_t unless_taken = static_cast<std::uint8_t>(here[i].index()) == number ? 0 : kNothing;
        next[i] &= static_cast<std::uint8_t>(there[i].index() | unless_taken);
      }
    }
  }

  /// `pairs` goes by the kind of LID, the entry and the next one. Numbers that no switch has share the last place.
  IBWEAVE_WIDE_VECTORS void note_pairs(SwitchId id, IdRange<Lid> lids, std::uint8_t* pairs) const {
    const PortNumber* const here = &tables_.row(id)[lids[0].index()];
    const LidKind* const kinds = &kinds_[lids[0].index()];
    const auto width = static_cast<std::uint32_t>(width_);
    const auto last = static_cast<std::uint8_t>(width - 1);
    std::array<std::uint32_t, kLidsAtOnce> places;
    for (std::size_t i = 0; i < lids.size(); ++i) {
      const std::uint8_t entry = std::min(static_cast<std::uint8_t>(here[i].index()), last);
      places[i] = (kinds[i] * width + entry) * width + std::min(next_entries_[i], last);
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < lids.size(); ++i) pairs[places[i]] = 1;
  }

  void mark_undelivered(SwitchId id, IdRange<Lid> lids) {
    const std::string_view next(reinterpret_cast<const char*>(next_entries_.data()), lids.size());
    for (std::size_t i = 0; (i = next.find(static_cast<char>(kNothing), i)) != next.npos;) {
      for (; i < lids.size() && next_entries_[i] == kNothing; ++i) {
        if (kinds_[lids[i].index()] != kForeign && !is_sound(id, lids[i])) marked_[fabric_.owner(lids[i])] = true;
      }
    }
  }

  /// Whether the entry leads to another switch, or delivers.
  [[nodiscard]] bool is_sound(SwitchId id, Lid lid) const {
    const PortId link = fabric_.port_id(id, tables_.port(id, lid));
    if (link.valid() && fabric_.peer_switch(link).valid()) return true;
    LaneUse unused;
    return model_.forward({id, kManagementPort}, lid, Sl(0), unused).fate == Fate::kArrives;
  }

  void add_dependencies(std::span<const Exit> exits, const std::uint8_t* pairs) {
    for (const Exit& exit : exits) {
      const auto next_ports = [&](LidKind kind) {
        return std::span(pairs + (kind * width_ + exit.number.index()) * width_, fabric_.ports(exit.next).size());
      };
      dependencies_.add_plain(Traffic::kWithHostToSwitch, exit.link, next_ports(kOfHost));
      dependencies_.add_plain(Traffic::kAll, exit.link, next_ports(kOfOther));
    }
  }

  const SwitchModel& model_;
  const Fabric& fabric_;
  const ForwardingTables& tables_;
  DependencyGraph& dependencies_;
  std::size_t width_ = model_.most_ports() + 1;  // above every port's number
  std::size_t island_ = SIZE_MAX;
  std::vector<LidKind> kinds_;
  std::array<std::uint8_t, kLidsAtOnce> next_entries_{};
  std::vector<std::uint8_t> pairs_;
  IdVector<EndpointId, bool> marked_;
};

/// Switches of one island each, with the same neighbours as far as possible.
std::vector<std::vector<SwitchId>> tasks_of(const SwitchModel& model) {
  std::vector<SwitchId> order = order_by_neighbours(model.fabric());
  std::ranges::stable_sort(order, {}, [&](SwitchId id) { return model.island_of(id); });
  std::vector<std::vector<SwitchId>> tasks;
  for (const SwitchId id : order) {
    if (tasks.empty() || tasks.back().size() == kSwitchesPerTask ||
        model.island_of(tasks.back()[0]) != model.island_of(id))
      tasks.emplace_back();
    tasks.back().push_back(id);
  }
  return tasks;
}

}  // namespace

IdVector<EndpointId, bool> add_dependencies_by_row(const SwitchModel& model, DependencyGraph& dependencies) {
  IBWEAVE_ASSERT(model.has_plain_lanes());
  const std::vector<std::vector<SwitchId>> tasks = tasks_of(model);
  PerThread<RowReader> readers([&] { return RowReader(model, dependencies); });
  parallel_for(tasks.size(), [&](std::size_t i) { readers.local().read(tasks[i]); });
  IdVector<EndpointId, bool> marked(model.fabric().endpoints().size());
  readers.for_each([&](const RowReader& reader) {
    for (const EndpointId id : marked.ids()) marked[id] = marked[id] || reader.marked()[id];
  });
  return marked;
}

}  // namespace ibweave::verify
