#include "verify/transition.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "support/parallel.h"
#include "tables/changes.h"
#include "verify/dependencies.h"
#include "verify/multicast_flood.h"
#include "verify/row_proof.h"

namespace ibweave::verify {
namespace {

struct Mixture {
  const Fabric& fabric;
  std::array<SwitchModel, 2> models;
  Traffic traffic;
  std::size_t sls = std::max(models[0].sl_count(), models[1].sl_count());
  std::size_t lanes =
      std::max({models[0].lanes_for(sls), models[1].lanes_for(sls), models[0].lane_count(), models[1].lane_count()});
  bool is_plain = models[0].has_plain_lanes() && models[1].has_plain_lanes();
  ChangedEntries changes = find_changes(fabric, models[0].routing().tables, models[1].routing().tables);

  /// Those of `lids` that this traffic goes to.
  [[nodiscard]] std::vector<Lid> in_use(std::vector<Lid> lids) const {
    std::erase_if(lids, [&](Lid lid) {
      if (!fabric.owner(lid).valid()) return true;
      const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
      return !owner.home.valid() || (!owner.sends_data() && traffic == Traffic::kBetweenHosts);
    });
    return lids;
  }
};

/// Follows every way that a packet for one LID can take.
class MixtureWalker {
 public:
  explicit MixtureWalker(const Mixture& mixture)
      : mixture_(mixture), seen_(mixture.fabric.switch_ports().size() * mixture.lanes) {
    std::map<std::pair<SwitchId, bool>, std::size_t> alike;  // with plain lanes, two of a kind stand for all
    for (const EndpointId id : mixture.fabric.endpoints()) {
      const Endpoint& source = mixture.fabric.endpoint(id);
      if (!source.home.valid() || (!source.sends_data() && mixture.traffic == Traffic::kBetweenHosts)) continue;
      if (!mixture.is_plain || ++alike[{source.home, source.sends_data()}] <= 2) sources_.push_back(id);
    }
  }

  /// Calls `depend(held buffer, next hop)`. Returns false if a way is unknown.
  template <class Depend>
  bool walk(Lid lid, Depend depend) {
    known_ = true;
    drops_ = false;
    for (const Sl sl : IdRange<Sl>(0, mixture_.sls)) {
      ++round_;
      start(lid, sl);
      while (!open_.empty()) {
        const Hop held = open_.back();
        open_.pop_back();
        for_each_choice(held.next, lid, sl, [&](const Hop& next) {
          depend(Buffer{held.link, held.lane}, next);
          enter(next);
        });
      }
    }
    return known_;
  }
  /// In the last walk.
  [[nodiscard]] bool drops() const { return drops_; }

 private:
  void start(Lid lid, Sl sl) {
    const Fabric& fabric = mixture_.fabric;
    const SwitchModel& model = mixture_.models[0];
    const auto island_of = [&](EndpointId id) { return model.island_of(fabric.endpoint(id).home); };
    const bool to_host = fabric.endpoint(fabric.owner(lid)).sends_data();
    const auto send_from = [&](const auto& sends) {
      for (const EndpointId id : sources_) {
        const Endpoint& source = fabric.endpoint(id);
        if (!sends(id) || traffic_between(source.sends_data(), to_host) > mixture_.traffic) continue;
        if (model.sl(source.node, lid) != sl && mixture_.models[1].sl(source.node, lid) != sl) continue;
        for_each_choice({source.home, source.home_port}, lid, sl, [&](const Hop& hop) { enter(hop); });
      }
    };
    for (const EndpointId owner : fabric.planes(fabric.owner(lid)))
      send_from([&, island = island_of(owner)](EndpointId id) { return id != owner && island_of(id) == island; });
    if (fabric.has_planes())
      send_from([&](EndpointId id) { return model.sends_strays(id) && !model.owner_in(island_of(id), lid).valid(); });
  }

  template <class Visit>
  void for_each_choice(Arrival packet, Lid lid, Sl sl, Visit visit) {
    PortNumber last;
    for (const SwitchModel& forwarding : mixture_.models) {
      const ForwardingTables& tables = forwarding.routing().tables;
      const PortNumber out = tables.port(packet.at, lid);
      known_ = known_ && !tables.is_unknown(packet.at, lid);
      if (!out.valid() || std::exchange(last, out) == out) continue;
      for (const SwitchModel& mapping : std::span(mixture_.models).first(mixture_.is_plain ? 1 : 2)) {
        LaneUse unused;
        const Hop hop = mapping.send(packet, out, sl, unused);
        known_ = known_ && !is_unproven(hop.fate);
        drops_ = drops_ || hop.fate == Fate::kDropped;
        if (hop.goes_on()) visit(hop);
      }
    }
  }

  void enter(const Hop& hop) {
    if (std::exchange(seen_[hop.link.index() * mixture_.lanes + hop.lane.index()], round_) != round_)
      open_.push_back(hop);
  }

  const Mixture& mixture_;
  std::vector<EndpointId> sources_;
  std::vector<std::uint32_t> seen_;
  std::uint32_t round_ = 0;
  std::vector<Hop> open_;
  bool known_ = true;
  bool drops_ = false;
};

struct MixedWays {
  bool are_known = true;
  std::size_t lids_with_drops = 0;
};

MixedWays add_mixed_dependencies(const Mixture& mixture, const std::vector<Lid>& lids, DependencyGraph& dependencies) {
  const auto add = dependencies.adder(Traffic::kBetweenHosts);
  for (const SwitchModel& model : mixture.models) {
    LaneUse unused;
    for (const MulticastTree& tree : model.routing().multicast) flood(model, tree, unused, add);
  }
  PerThread<MixtureWalker> walkers([&] { return MixtureWalker(mixture); });
  std::atomic<bool> known = true;
  std::atomic<std::size_t> with_drops = 0;
  parallel_blocks(lids.size(), kLidsPerTask, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      if (!walkers.local().walk(lids[i], add)) known = false;
      if (walkers.local().drops()) ++with_drops;
    }
  });
  return {known, with_drops};
}

/// The rows give at least the dependencies of the LIDs that stay as they are, so only the others need a walk.
bool is_safe_by_rows(const Mixture& mixture) {
  if (!mixture.is_plain || mixture.models[1].may_forward_strays()) return false;
  for (const SwitchId id : mixture.fabric.switches()) {
    for (const SwitchModel& model : mixture.models) {
      if (model.routing().tables.is_partial(id)) return false;
    }
  }
  DependencyGraph dependencies(mixture.models[1], mixture.lanes);
  LaneUse unused;
  add_dependencies_by_row(mixture.models[1], nullptr, dependencies, unused);
  add_mixed_dependencies(mixture, mixture.in_use(mixture.changes.lids), dependencies);
  return !dependencies.has_cycle(mixture.traffic == Traffic::kBetweenHosts ? Traffic::kWithHostToSwitch
                                                                           : Traffic::kAll);
}

/// Strikes out the steps that lead to no further step. From any that stay, one must come round.
std::vector<SwitchId> switch_cycle(const Fabric& fabric, std::vector<PortId> steps) {
  IdVector<SwitchId, SwitchId> next;
  for (std::size_t struck = 1; struck > 0;) {
    next.assign(fabric.switches().size(), SwitchId());
    for (const PortId link : steps) next[fabric.switch_at(link)] = fabric.peer_switch(link);
    struck = std::erase_if(steps, [&](PortId link) { return !next[fabric.peer_switch(link)].valid(); });
  }
  if (steps.empty()) return {};
  SwitchId at = fabric.switch_at(steps[0]);
  for (std::size_t step = 0; step < steps.size(); ++step) at = next[at];
  std::vector<SwitchId> cycle{at};
  while (next[cycle.back()] != at) cycle.push_back(next[cycle.back()]);
  return cycle;
}

/// Looks for a circle among the old and new entries for a LID. One that the mixing makes passes a changed entry, so the
/// search starts at those, and costs little where they are few.
class LoopFinder {
 public:
  explicit LoopFinder(const Mixture& mixture)
      : mixture_(mixture),
        tables_{&mixture.models[0].routing().tables, &mixture.models[1].routing().tables},
        marks_(mixture.fabric.switches().size()),
        walker_(mixture) {
    for (const PortId link : mixture.fabric.switch_ports()) next_.add(mixture.fabric.peer_switch(link));
  }

  /// Empty unless some sender's packet can get into it.
  std::vector<SwitchId> find(Lid lid) {
    const auto leads_round = [&](SwitchId id) {
      return tables_[0]->port(id, lid) != tables_[1]->port(id, lid) && search_from(id, lid);
    };
    if (std::ranges::none_of(mixture_.changes.switches, leads_round)) return {};
    std::vector<PortId> links;
    walker_.walk(lid, [&](Buffer held, const Hop& /*next*/) { links.push_back(held.link); });
    return switch_cycle(mixture_.fabric, std::move(links));
  }

 private:
  struct Mark {
    Lid lid;                        ///< the search that was here last
    std::uint8_t tables_tried = 0;  ///< one more than there are, once the switch has left the path
  };

  /// Depth first. True on coming back to a switch of the path.
  bool search_from(SwitchId start, Lid lid) {
    if (marks_[start].lid == lid) return false;
    marks_[start] = {lid};
    for (path_.assign(1, start); !path_.empty();) {
      const SwitchId at = path_.back();
      const std::size_t table = marks_[at].tables_tried++;
      if (table == tables_.size()) {
        path_.pop_back();
        continue;
      }
      const PortId link = mixture_.fabric.port_id(at, tables_[table]->port(at, lid));
      const SwitchId next = link.valid() ? next_[link] : SwitchId();
      if (!next.valid()) continue;
      if (marks_[next].lid != lid) {
        marks_[next] = {lid};
        path_.push_back(next);
      } else if (marks_[next].tables_tried <= tables_.size()) {
        return true;
      }
    }
    return false;
  }

  const Mixture& mixture_;
  std::array<const ForwardingTables*, 2> tables_;
  IdVector<PortId, SwitchId> next_;
  IdVector<SwitchId, Mark> marks_;
  std::vector<SwitchId> path_;
  MixtureWalker walker_;
};

/// For the lowest LID that has one.
Transition find_forwarding_loop(const Mixture& mixture) {
  constexpr std::size_t kLidsPerRound = 16 * kLidsPerTask;  // the most that are searched in vain after a loop
  const std::vector<Lid> lids = mixture.in_use(mixture.changes.lids);
  PerThread<LoopFinder> finders([&] { return LoopFinder(mixture); });
  for (std::size_t start = 0; start < lids.size(); start += kLidsPerRound) {
    std::vector<std::vector<SwitchId>> loops(std::min(kLidsPerRound, lids.size() - start));
    parallel_blocks(loops.size(), kLidsPerTask, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        loops[i] = finders.local().find(lids[start + i]);
        if (!loops[i].empty()) return;
      }
    });
    for (std::size_t i = 0; i < loops.size(); ++i) {
      if (!loops[i].empty()) return {.looping_lid = lids[start + i], .forwarding_loop = loops[i]};
    }
  }
  return {};
}

}  // namespace

Transition judge_mixtures(const Fabric& fabric, const Routing& before, const Routing& after, Traffic traffic) {
  const Mixture mixture{fabric, {SwitchModel(fabric, before, false), SwitchModel(fabric, after, false)}, traffic};
  Transition transition = find_forwarding_loop(mixture);  // the usual fault, and the quickest to find
  MixedWays ways;
  if (!transition.looping_lid.valid() && !is_safe_by_rows(mixture)) {
    DependencyGraph dependencies(mixture.models[1], mixture.lanes);
    ways = add_mixed_dependencies(mixture, mixture.in_use(lids_in_use(fabric)), dependencies);
    for (const Buffer buffer : dependencies.find_cycle(Traffic::kBetweenHosts))
      transition.credit_loop.push_back(buffer.link);
  }
  transition.verdict = verdict_of(transition.looping_lid.valid() || !transition.credit_loop.empty(), !ways.are_known);
  transition.lids_with_drops = ways.lids_with_drops;
  transition.traffic = traffic;
  return transition;
}

Transition judge_transition(const Fabric& fabric, const Routing& before, const Routing& after,
                            const Verification& found, Traffic traffic, Assumed assumed) {
  Transition transition = judge_mixtures(fabric, before, after, traffic);
  const auto either_is = [&](Verdict verdict) {
    return transition.verdict == verdict || found.verdict(traffic) == verdict;
  };
  std::vector<std::string>& open = transition.open_questions;
  const auto add = [&](const std::string& text) {
    if (!text.empty() && std::ranges::count(open, text) == 0) open.push_back(text);
  };
  if (!either_is(Verdict::kUnsafe)) {
    open = found.premises.open_for(traffic);
    std::ranges::for_each(find_premises(fabric, before, assumed).open_for(traffic), add);
    for (const Routing* routing : {&before, &after}) add(doubt_about_lanes(*routing, assumed));
    if (!assumed.is_static && before != after && (before.adapts(fabric) || after.adapts(fabric)))
      add("only mixtures of the static ports were judged, not those of adaptive groups");
  }
  transition.verdict = verdict_of(either_is(Verdict::kUnsafe), either_is(Verdict::kUnproven) || !open.empty());
  return transition;
}

}  // namespace ibweave::verify
