#include "verify/choice_rows.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "support/parallel.h"
#include "support/vectors.h"
#include "verify/row_proof.h"

namespace ibweave::verify {
namespace {

constexpr std::size_t kLidWords = kLidsAtOnce / 64;
/// A bit for each LID of one piece of the rows.
using LidBits = std::array<std::uint64_t, kLidWords>;

[[gnu::always_inline]] inline void unite(LidBits& bits, const LidBits& more) {
  for (std::size_t word = 0; word < kLidWords; ++word) bits[word] |= more[word];
}

[[gnu::always_inline]] inline bool overlap(const LidBits& a, const LidBits& b) {
  std::uint64_t any = 0;
  for (std::size_t word = 0; word < kLidWords; ++word) any |= a[word] & b[word];
  return any != 0;
}

[[gnu::always_inline]] inline LidBits common(LidBits a, const LidBits& b) {
  for (std::size_t word = 0; word < kLidWords; ++word) a[word] &= b[word];
  return a;
}

/// Numbers the distinct sets of a switch's groups, which are mostly far fewer.
struct DistinctSets {
  DistinctSets() = default;
  DistinctSets(const AdaptiveGroups& groups, SwitchId id) {
    std::map<PortSetId, std::uint16_t> numbers;
    for (const AdaptiveGroup& group : groups.of(id)) {
      const auto [found, is_new] = numbers.try_emplace(group.ports, sets.size());
      if (is_new) sets.push_back(&groups.ports(group.ports));
      of_place.push_back(found->second);
    }
  }

  std::vector<std::uint16_t> of_place;
  std::vector<const PortSet*> sets;
};

/// Works through the rows a piece at a time. Within a piece, different switches may be taken at once.
class ChoiceRows {
 public:
  ChoiceRows(const SwitchModel& model, DependencyGraph& dependencies)
      : model_(model),
        fabric_(model.fabric()),
        dependencies_(dependencies),
        distinct_(fabric_.switches().size()),
        leaving_(fabric_.switch_ports().size()),
        found_(leaving_.size()),
        owned_(model.island_count()),
        marked_([this] { return IdVector<EndpointId, bool>(fabric_.endpoints().size()); }) {}

  IdVector<EndpointId, bool> run() && {
    for_each_switch([&](SwitchId id) { distinct_[id] = {model_.routing().groups, id}; });
    const std::size_t lids = fabric_.top_lid().index() + 1;
    for (std::size_t first = 0; first < lids; first += kLidsAtOnce) {
      open_piece({first, std::min(first + kLidsAtOnce, lids)});
      for_each_switch([&](SwitchId id) { read_row(id); });
      for_each_switch([&](SwitchId id) { add_turns_at(id); });
    }
    IdVector<EndpointId, bool> all(fabric_.endpoints().size());
    marked_.for_each([&](const IdVector<EndpointId, bool>& some) {
      for (const EndpointId id : all.ids()) all[id] = all[id] || some[id];
    });
    return all;
  }

 private:
  void for_each_switch(auto visit) const {
    parallel_blocks(fabric_.switches().size(), kSwitchesPerTask, [&](std::size_t first, std::size_t last) {
      for (const SwitchId id : IdRange<SwitchId>(first, last)) visit(id);
    });
  }

  void open_piece(IdRange<Lid> lids) {
    lids_ = lids;
    of_hosts_ = {};
    std::ranges::fill(owned_, LidBits{});
    for (std::size_t i = 0; i < lids.size(); ++i) {
      const EndpointId id = fabric_.owner(lids[i]);
      if (!id.valid() || !fabric_.endpoint(id).home.valid()) continue;
      owned_[model_.island_of(fabric_.endpoint(id).home)][i / 64] |= std::uint64_t{1} << i % 64;
      if (fabric_.endpoint(id).sends_data()) of_hosts_[i / 64] |= std::uint64_t{1} << i % 64;
    }
  }

  void read_row(SwitchId id) {
    const IdRange<PortId> ports = fabric_.ports(id);
    const DistinctSets& distinct = distinct_[id];
    const PortNumber* const row = &model_.routing().tables.row(id)[lids_[0].index()];
    const std::uint16_t* const entries = &model_.routing().groups.raw_row(id)[lids_[0].index()];
    const std::uint16_t* const set_of_place = distinct.of_place.data();
    const std::size_t beyond = ports.size();  // stands for no entry, and for ports that the switch lacks
    std::vector<LidBits> by_port(beyond + 1);
    std::vector<LidBits> by_set(distinct.sets.size());
    for (std::size_t word = 0; word < kLidWords; ++word) {
      for_each_bit(owned_[model_.island_of(id)][word], [&](std::size_t bit) {
        by_set[set_of_place[entries[64 * word + bit] & AdaptiveGroups::kMostPerSwitch]][word] |= std::uint64_t{1}
                                                                                                 << bit;
        by_port[std::min(row[64 * word + bit].index(), beyond)][word] |= std::uint64_t{1} << bit;
      });
    }
    for (std::size_t set = 0; set < by_set.size(); ++set)
      distinct.sets[set]->for_each(
          [&](PortNumber port) { unite(by_port[std::min(port.index(), beyond)], by_set[set]); });
    for_each_lid(by_port[beyond], [&](Lid lid) { mark(lid); });
    for (std::size_t i = 0; i < beyond; ++i) leaving_[ports[i]] = by_port[i];
    for (const PortId link : ports) {
      if (model_.far_end(link).at.valid()) continue;
      for_each_lid(leaving_[link], [&](Lid lid) {
        if (!model_.owns(model_.receiver(link), lid)) mark(lid);
      });
    }
  }

  /// Most turns are either found early or never. The ways in that have the same ones left are tested against them at
  /// once.
  IBWEAVE_WIDE_VECTORS void add_turns_at(SwitchId id) {
    const IdRange<PortId> ports = fabric_.ports(id);
    const PortSet to_switches = model_.ports_to_switches(id);
    PortSet left;
    LidBits by_any_left{};
    for (const PortId back : ports) {
      if (!model_.far_end(back).at.valid()) continue;
      const PortId in = fabric_.port(back).peer;
      if (const PortSet own = to_switches.without(found_[in]); std::exchange(left, own) != own) {
        by_any_left = {};
        left.for_each([&](PortNumber out) { unite(by_any_left, leaving_[ports[out.index()]]); });
      }
      if (!overlap(leaving_[in], by_any_left)) continue;
      const LidBits of_hosts = common(leaving_[in], of_hosts_);
      left.for_each([&](PortNumber out) {
        const PortId link = ports[out.index()];
        if (overlap(leaving_[in], leaving_[link]))
          link == back ? add_turn_back(in, back) : add_turn(in, out, overlap(of_hosts, leaving_[link]));
      });
    }
  }

  void add_turn(PortId in, PortNumber out, bool is_of_hosts) {
    dependencies_.adder(is_of_hosts ? Traffic::kWithHostToSwitch : Traffic::kAll).add({in, Lane(0)}, out, Lane(0));
    if (is_of_hosts && out != model_.far_end(in).in) found_[in].add(out);
  }

  /// Only a static entry sends a packet back.
  void add_turn_back(PortId in, PortId back) {
    const auto [at, port] = model_.far_end(in);
    for_each_lid(common(leaving_[in], leaving_[back]), [&, at = at, port = port](Lid lid) {
      mark(lid);
      if (model_.routing().tables.port(at, lid) == port)
        add_turn(in, port, fabric_.endpoint(fabric_.owner(lid)).sends_data());
    });
  }

  void for_each_lid(const LidBits& bits, auto visit) const {
    for (std::size_t word = 0; word < kLidWords; ++word)
      for_each_bit(bits[word], [&](std::size_t bit) { visit(lids_[64 * word + bit]); });
  }

  void mark(Lid lid) { marked_.local()[fabric_.owner(lid)] = true; }

  const SwitchModel& model_;
  const Fabric& fabric_;
  DependencyGraph& dependencies_;
  IdVector<SwitchId, DistinctSets> distinct_;
  IdVector<PortId, LidBits> leaving_;
  IdVector<PortId, PortSet> found_;  // the next ports that hosts' LIDs have been seen to take
  IdRange<Lid> lids_{0, 0};
  std::vector<LidBits> owned_;  // by island
  LidBits of_hosts_{};
  PerThread<IdVector<EndpointId, bool>> marked_;
};

}  // namespace

IdVector<EndpointId, bool> add_choices_by_row(const SwitchModel& model, DependencyGraph& dependencies) {
  IBWEAVE_ASSERT(model.is_adaptive() && model.has_plain_lanes() && !model.fabric().has_planes());
  return ChoiceRows(model, dependencies).run();
}

}  // namespace ibweave::verify
