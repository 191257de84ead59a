#include "verify/row_proof.h"

#include <algorithm>
#include <array>
#include <bit>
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
  RowReader(const SwitchModel& model, const LaneClasses* classes, DependencyGraph& dependencies)
      : model_(model),
        classes_(classes),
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
        if (classes_ != nullptr) fetch_ways_in(switches[i], exits[i], lids);
        note_pairs(switches[i], lids, &pairs_[i * per_switch]);
        mark_undelivered(switches[i], lids);
      }
    }
    for (std::size_t i = 0; i < switches.size(); ++i) {
      for (const Exit& exit : exits[i]) add_dependencies(exit, &pairs_[i * per_switch]);
    }
  }

  [[nodiscard]] const IdVector<EndpointId, bool>& marked() const { return marked_; }
  [[nodiscard]] const LaneUse& lane_use() const { return use_; }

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

  /// The switch's own endpoints send to every LID, and a neighbour to those for which its entry leads here.
  IBWEAVE_WIDE_VECTORS void fetch_ways_in(SwitchId id, std::span<const Exit> exits, IdRange<Lid> lids) {
    LaneClasses::Set* const __restrict ways_in = ways_in_.data();
    ways_in_.fill(classes_->of_endpoints[id]);
    for (const Exit& exit : exits) {
      const PortNumber* const there = &tables_.row(exit.next)[lids[0].index()];
      const auto back = static_cast<std::uint8_t>(fabric_.port(fabric_.port(exit.link).peer).number.index());
      const LaneClasses::Set way = classes_->of[exit.link];
      for (std::size_t i = 0; i < lids.size(); ++i)
        ways_in[i] |= static_cast<std::uint8_t>(there[i].index()) == back ? way : LaneClasses::Set{0};
    }
  }

  /// `pairs` gathers the ways in. It goes by the kind of LID, the entry and the next one. Numbers that no switch has
  /// share the last place.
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
    if (classes_ != nullptr) {
      for (std::size_t i = 0; i < lids.size(); ++i) pairs[places[i]] |= ways_in_[i];
      return;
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

  void add_dependencies(const Exit& exit, const std::uint8_t* pairs) {
    for (const auto& [kind, traffic] : {std::pair(kOfHost, Traffic::kWithHostToSwitch), {kOfOther, Traffic::kAll}}) {
      const std::span next_ports(pairs + (kind * width_ + exit.number.index()) * width_, width_);
      if (classes_ == nullptr) {
        dependencies_.add_plain(traffic, exit.link, next_ports.first(fabric_.ports(exit.next).size()));
      } else {
        add_with_lanes(traffic, exit, next_ports);
      }
    }
  }

  void add_with_lanes(Traffic traffic, const Exit& exit, std::span<const LaneClasses::Set> ways_by_next_port) {
    const SwitchId at = fabric_.switch_at(exit.link);
    const auto add = dependencies_.adder(traffic);
    for (const PortNumber out : IdRange<PortNumber>(0, ways_by_next_port.size())) {
      for (unsigned ways = ways_by_next_port[out.index()]; ways != 0; ways &= ways - 1) {
        const PortNumber in =
            classes_->examples[at][static_cast<std::size_t>(std::countr_zero(ways))].for_way_out(exit.number);
        const Hop hop = model_.send({at, in}, exit.number, Sl(0), use_);
        const Hop next = model_.send(hop.next, out, Sl(0), use_);
        if (next.goes_on()) add({hop.link, hop.lane}, next);
        // The classes do not tell the lanes of a packet that turns back, so its loop is closed here.
        if (next.goes_on() && out == hop.next.in) add({next.link, next.lane}, hop);
      }
    }
  }

  const SwitchModel& model_;
  const LaneClasses* classes_;
  const Fabric& fabric_;
  const ForwardingTables& tables_;
  DependencyGraph& dependencies_;
  std::size_t width_ = model_.most_ports() + 1;  // above every port's number
  std::size_t island_ = SIZE_MAX;
  std::vector<LidKind> kinds_;
  std::array<std::uint8_t, kLidsAtOnce> next_entries_{};
  std::array<LaneClasses::Set, kLidsAtOnce> ways_in_{};
  std::vector<std::uint8_t> pairs_;
  LaneUse use_;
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

IdVector<EndpointId, bool> add_dependencies_by_row(const SwitchModel& model, const LaneClasses* classes,
                                                   DependencyGraph& dependencies, LaneUse& use) {
  IBWEAVE_ASSERT(model.has_plain_lanes() || classes != nullptr);
  const std::vector<std::vector<SwitchId>> tasks = tasks_of(model);
  PerThread<RowReader> readers([&] { return RowReader(model, classes, dependencies); });
  parallel_for(tasks.size(), [&](std::size_t i) { readers.local().read(tasks[i]); });
  IdVector<EndpointId, bool> marked(model.fabric().endpoints().size());
  readers.for_each([&](const RowReader& reader) {
    for (const EndpointId id : marked.ids()) marked[id] = marked[id] || reader.marked()[id];
    use.add(reader.lane_use());
  });
  return marked;
}

}  // namespace ibweave::verify
