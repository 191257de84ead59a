#include "verify/transition.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "support/parallel.h"
#include "verify/dependencies.h"
#include "verify/multicast_flood.h"
#include "verify/row_proof.h"

namespace ibweave {
namespace {

struct Mixture {
  const Fabric& fabric;
  std::array<SwitchModel, 2> models;
  Traffic traffic;
  std::size_t sls = std::max(models[0].sl_count(), models[1].sl_count());
  std::size_t lanes =
      std::max({models[0].lanes_for(sls), models[1].lanes_for(sls), models[0].lane_count(), models[1].lane_count()});
  bool is_plain = models[0].has_plain_lanes() && models[1].has_plain_lanes();
};

/// Follows every way that a packet for one LID can take.
class MixtureWalker {
 public:
  explicit MixtureWalker(const Mixture& mixture)
      : mixture_(mixture), seen_(mixture.fabric.switch_ports().size() * mixture.lanes) {
    std::map<std::pair<SwitchId, bool>, std::size_t> alike;  // with plain lanes, two of a kind stand for all
    for (const EndpointId id : mixture.fabric.endpoints()) {
      const Endpoint& source = mixture.fabric.endpoint(id);
      if (source.home.valid() && (!mixture.is_plain || ++alike[{source.home, source.is_host()}] <= 2))
        sources_.push_back(id);
    }
  }

  /// Calls `wait(held buffer, next hop)`. Returns false if a way is unknown.
  template <class Wait>
  bool walk(Lid lid, Wait wait) {
    known_ = true;
    for (const Sl sl : IdRange<Sl>(0, mixture_.sls)) {
      ++round_;
      start(lid, sl);
      while (!open_.empty()) {
        const Hop held = open_.back();
        open_.pop_back();
        for_each_choice(held.next, lid, sl, [&](const Hop& next) {
          wait(Buffer{held.link, held.lane}, next);
          enter(next);
        });
      }
    }
    return known_;
  }

 private:
  void start(Lid lid, Sl sl) {
    const auto& [before, after] = mixture_.models;
    const EndpointId owner = mixture_.fabric.owner(lid);
    const Endpoint& destination = mixture_.fabric.endpoint(owner);
    for (const EndpointId id : sources_) {
      const Endpoint& source = mixture_.fabric.endpoint(id);
      const auto kind = static_cast<Traffic>(int{!source.is_host()} + int{!destination.is_host()});
      if (id == owner || kind > mixture_.traffic) continue;
      if (before.island_of(source.home) != before.island_of(destination.home)) continue;
      if (before.sl(source.node, lid) != sl && after.sl(source.node, lid) != sl) continue;
      for_each_choice({source.home, source.home_port}, lid, sl, [&](const Hop& hop) { enter(hop); });
    }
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
};

std::vector<Lid> lids_to_walk(const Mixture& mixture, bool changed_only) {
  const Fabric& fabric = mixture.fabric;
  std::vector<std::uint8_t> differs(fabric.top_lid().index() + 1);
  for (const SwitchId id : changed_only ? fabric.switches() : IdRange<SwitchId>(0, 0)) {
    const std::span<const PortNumber> before = mixture.models[0].routing().tables.row(id);
    const std::span<const PortNumber> after = mixture.models[1].routing().tables.row(id);
    for (std::size_t lid = 0; lid < before.size(); ++lid)
      differs[lid] |= static_cast<std::uint8_t>(before[lid] != after[lid]);
  }
  std::vector<Lid> lids;
  for (const Lid lid : IdRange<Lid>(1, differs.size())) {
    if (!fabric.owner(lid).valid() || (changed_only && differs[lid.index()] == 0)) continue;
    const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
    if (owner.home.valid() && (owner.is_host() || mixture.traffic != Traffic::kBetweenHosts)) lids.push_back(lid);
  }
  return lids;
}

/// Returns false if a way is unknown.
bool add_mixed_waits(const Mixture& mixture, const std::vector<Lid>& lids, Dependencies& dependencies) {
  constexpr std::size_t kLidsPerTask = 32;
  const auto add = [&](Buffer held, const Hop& next) {
    dependencies.add(Traffic::kBetweenHosts, held, next.out, next.lane);
  };
  for (const SwitchModel& model : mixture.models) {
    LaneUse unused;
    for (const MulticastTree& tree : model.routing().multicast) flood(model, tree, unused, add);
  }
  PerThread<MixtureWalker> walkers([&] { return MixtureWalker(mixture); });
  std::atomic<bool> known = true;
  parallel_blocks(lids.size(), kLidsPerTask, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      if (!walkers.local().walk(lids[i], add)) known = false;
    }
  });
  return known;
}

/// The rows give at least the waits of the LIDs that stay as they are, so only the others need a walk.
bool is_safe_by_rows(const Mixture& mixture) {
  for (const SwitchId id : mixture.fabric.switches()) {
    for (const SwitchModel& model : mixture.models) {
      if (model.routing().tables.is_partial(id)) return false;
    }
  }
  Dependencies dependencies(mixture.fabric, mixture.lanes);
  add_waits_by_row(mixture.models[1], dependencies);
  add_mixed_waits(mixture, lids_to_walk(mixture, true), dependencies);
  return !dependencies.has_cycle(mixture.traffic == Traffic::kBetweenHosts ? Traffic::kWithHostToSwitch
                                                                           : Traffic::kAll);
}

/// Strikes out the steps that lead to no further step. From any that stay, one must come round.
std::vector<SwitchId> switch_cycle(const Fabric& fabric, const std::vector<PortId>& links) {
  const auto owner = [&](PortId link) { return fabric.as_switch(fabric.port(link).node); };
  IdVector<SwitchId, SwitchId> next;
  std::vector<PortId> steps = links;
  for (std::size_t struck = 1; struck > 0;) {
    next.assign(fabric.switches().size(), SwitchId());
    for (const PortId link : steps) next[owner(link)] = fabric.peer_switch(link);
    struck = std::erase_if(steps, [&](PortId link) { return !next[fabric.peer_switch(link)].valid(); });
  }
  if (steps.empty()) return {};
  SwitchId at = owner(steps[0]);
  for (std::size_t step = 0; step < steps.size(); ++step) at = next[at];
  std::vector<SwitchId> cycle{at};
  while (next[cycle.back()] != at) cycle.push_back(next[cycle.back()]);
  return cycle;
}

bool find_forwarding_loop(const Mixture& mixture, Transition& transition) {
  MixtureWalker walker(mixture);
  for (const Lid lid : lids_to_walk(mixture, true)) {
    std::vector<PortId> links;
    walker.walk(lid, [&](Buffer held, const Hop& /*next*/) { links.push_back(held.link); });
    transition.forwarding_loop = switch_cycle(mixture.fabric, links);
    if (transition.forwarding_loop.empty()) continue;
    transition.looping_lid = lid;
    return true;
  }
  return false;
}

}  // namespace

Transition judge_transition(const Fabric& fabric, const Routing& before, const Routing& after, Traffic traffic) {
  const Mixture mixture{fabric, {SwitchModel(fabric, before, false), SwitchModel(fabric, after, false)}, traffic};
  Transition transition{Verdict::kUnsafe};
  if (find_forwarding_loop(mixture, transition)) return transition;  // the usual fault, and the quickest to find
  if (mixture.is_plain && is_safe_by_rows(mixture)) return {};
  Dependencies dependencies(fabric, mixture.lanes);
  const bool known = add_mixed_waits(mixture, lids_to_walk(mixture, false), dependencies);
  const std::vector<Buffer> cycle = dependencies.find_cycle(Traffic::kBetweenHosts);
  if (cycle.empty()) return {known ? Verdict::kSafe : Verdict::kUnproven};
  for (const Buffer buffer : cycle) transition.credit_loop.push_back(buffer.link);
  return transition;
}

}  // namespace ibweave
