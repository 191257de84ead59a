#include "linktest/cover.h"

#include <utility>

#include "linktest/tree_shifts.h"

namespace ibweave::linktest {
namespace {

constexpr std::size_t kGreedyCandidates = 8;
constexpr std::size_t kRepairCandidates = 12;
constexpr std::size_t kPatience = 3000;  // moves without a new best, after which the local search gives up
constexpr std::size_t kMostMoves = 200'000;

std::size_t divide_up(std::size_t count, std::size_t share) { return share == 0 ? 0 : (count + share - 1) / share; }

std::vector<PortId> uncovered(const Schedule& schedule, const LinkSet& wanted) {
  std::vector<PortId> links;
  for (const PortId link : wanted.ids()) {
    if (wanted[link] && schedule.cover(link) == 0) links.push_back(link);
  }
  return links;
}

Schedule shift_pods(const FlowCensus& census) {
  Schedule schedule(census);
  const std::size_t stage = schedule.add_stage();
  for (const Flow flow : tree_shifts(census).cover) {
    if (RoutedFlow routed = schedule.fit(stage, flow); !routed.links.empty()) schedule.place(stage, std::move(routed));
  }
  return schedule;
}

class CoverSearch {
 public:
  CoverSearch(const FlowCensus& census, const LinkSet& wanted) : census_(census), wanted_(wanted), search_(census) {}

  /// Fills the schedule's last stage, if it has one, and then new ones.
  void complete(Schedule& schedule) {
    if (schedule.stages() == 0) schedule.add_stage();
    for (std::size_t round = 0; !fill_last_stage(schedule, tries_after(round)); ++round) schedule.add_stage();
  }

  /// False if it gave up. The schedule then leaves links uncovered.
  bool drop_stage(Schedule& schedule) {
    schedule.remove_last_stage();
    weights_.assign(wanted_.size(), 1);
    open_ = uncovered(schedule, wanted_);
    std::size_t fewest = open_.size();
    for (std::size_t idle = 0; !open_.empty() && idle < kPatience && moves_ < kMostMoves; ++idle, ++moves_) {
      const PortId link = open_[search_.random().below(open_.size())];
      ++weights_[link];
      force_in(schedule, link);
      if (open_.size() < fewest) idle = 0;
      fewest = std::min(fewest, open_.size());
    }
    return open_.empty();
  }

 private:
  /// True if that covers all that is wanted.
  bool fill_last_stage(Schedule& schedule, std::size_t tries) {
    const std::size_t stage = schedule.stages() - 1;
    const auto is_new = [&](PortId link) { return wanted_[link] && schedule.cover(link) == 0; };
    const FlowGoal goal{
        [&](PortId link) { return schedule.is_available(stage, link) ? std::int64_t{is_new(link)} : kBlocked; },
        [&](std::span<const PortId> links) { return 64 * std::ranges::count_if(links, is_new) - std::ssize(links); },
        kGreedyCandidates, tries};
    std::vector<PortId> links = uncovered(schedule, wanted_);
    search_.random().shuffle(links);
    // A host's own link is likely to be covered along the way.
    std::ranges::stable_sort(links, {}, [&](PortId link) {
      return std::pair(!joins_switches(census_.fabric(), link), census_.use(link).flows);
    });
    for (const PortId link : links) {
      if (RoutedFlow flow = search_.best_through(link, goal); !flow.links.empty())
        schedule.place(stage, std::move(flow));
    }
    return std::ranges::none_of(links, is_new);
  }

  /// The weight of the links that only this flow covers, apart from those `kept`.
  [[nodiscard]] std::int64_t loss(const Schedule& schedule, FlowId id, std::span<const PortId> kept) const {
    std::int64_t lost = 0;
    for (const PortId link : schedule.links(id)) {
      if (schedule.cover(link) == 1 && wanted_[link] && std::ranges::find(kept, link) == kept.end())
        lost += weights_[link];
    }
    return lost;
  }

  [[nodiscard]] std::int64_t gain(const Schedule& schedule, PortId link) const {
    return schedule.cover(link) == 0 && wanted_[link] ? weights_[link] : 0;
  }

  /// The weight that a flow would win, less that of the flows in its way.
  [[nodiscard]] std::int64_t balance(const Schedule& schedule, std::size_t stage, std::span<const PortId> links) const {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < links.size(); ++i) {
      const FlowId holder = schedule.holder(stage, links[i]);
      const auto holds = [&](PortId link) { return schedule.holder(stage, link) == holder; };
      sum += gain(schedule, links[i]);
      if (holder.valid() && std::ranges::none_of(links.first(i), holds)) sum -= loss(schedule, holder, links);
    }
    return sum;
  }

  void force_in(Schedule& schedule, PortId link) {
    const std::size_t stage = search_.random().below(schedule.stages());
    const FlowGoal goal{[&](PortId id) {
                          const FlowId holder = schedule.holder(stage, id);
                          return holder.valid() ? -loss(schedule, holder, {}) : gain(schedule, id);
                        },
                        [&](std::span<const PortId> links) { return balance(schedule, stage, links); },
                        kRepairCandidates, tries_after(0)};
    RoutedFlow flow = search_.best_through(link, goal);
    if (flow.links.empty() || balance(schedule, stage, flow.links) < 0) return;
    for (const PortId id : flow.links) {
      const FlowId holder = schedule.holder(stage, id);
      if (!holder.valid()) continue;
      for (const PortId held : schedule.links(holder)) {
        if (schedule.cover(held) == 1 && wanted_[held]) open_.push_back(held);
      }
      schedule.remove(holder);
    }
    schedule.place(stage, std::move(flow));
    std::erase_if(open_, [&](PortId id) { return schedule.cover(id) > 0; });
  }

  const FlowCensus& census_;
  const LinkSet& wanted_;
  FlowSearch search_;
  IdVector<PortId, std::int64_t> weights_;
  std::vector<PortId> open_;  // the wanted links that are uncovered
  std::size_t moves_ = 0;
};

/// The links on one side of a switch: those out of it, or those into it.
struct Side {
  std::size_t used = 0;
  std::size_t hosts = 0;
  std::size_t wanted = 0;
  std::size_t wanted_by_hosts_only = 0;  ///< whose flows all cross to a host's link here

  void add(const LinkUse& use, bool is_wanted, bool is_hosts, bool crosses_to_switch) {
    if (use.flows == 0) return;
    ++used;
    hosts += is_hosts ? 1 : 0;
    wanted += is_wanted ? 1 : 0;
    wanted_by_hosts_only += is_wanted && !is_hosts && !crosses_to_switch ? 1 : 0;
  }
  /// Each link of this side needs a flow of its own, which needs a link of the other.
  [[nodiscard]] std::size_t stages(const Side& other) const {
    return std::max(divide_up(wanted, other.used), divide_up(wanted_by_hosts_only, other.hosts));
  }
};

}  // namespace

std::size_t stage_bound(const FlowCensus& census, const LinkSet& wanted) {
  IBWEAVE_ASSERT(std::ranges::all_of(wanted.ids().to_vector(),
                                     [&](PortId id) { return !wanted[id] || census.use(id).flows > 0; }));
  const Fabric& fabric = census.fabric();
  std::size_t bound = 0;
  std::size_t senders = 0;
  std::size_t between_switches = 0;
  for (const SwitchId id : fabric.switches()) {
    Side out;
    Side in;
    for (const PortId link : fabric.ports(id)) {
      const PortId back = fabric.port(link).peer;
      if (!back.valid()) continue;
      const bool is_hosts = !fabric.peer_switch(link).valid();
      out.add(census.use(link), wanted[link], is_hosts, census.use(link).fed);
      in.add(census.use(back), wanted[back], is_hosts, census.use(back).continued);
      if (wanted[link] && !is_hosts) ++between_switches;
    }
    bound = std::max({bound, out.stages(in), in.stages(out)});
    senders += in.hosts;
  }
  return std::max(bound, divide_up(between_switches, senders * census.max_hops()));
}

Schedule cover_links(const FlowCensus& census, const LinkSet& wanted) {
  const auto count = static_cast<std::size_t>(std::ranges::count(wanted, true));
  const bool wants_all =
      std::ranges::all_of(wanted.ids().to_vector(), [&](PortId id) { return wanted[id] || census.use(id).flows == 0; });
  Schedule schedule = wants_all ? shift_pods(census) : Schedule(census);
  const std::size_t left = uncovered(schedule, wanted).size();
  if (left == 0) return schedule;
  if (2 * left > count) schedule = Schedule(census);  // this is no tree

  CoverSearch search(census, wanted);
  search.complete(schedule);
  for (const std::size_t bound = stage_bound(census, wanted); schedule.stages() > bound;) {
    Schedule shorter = schedule;
    if (!search.drop_stage(shorter)) break;
    schedule = std::move(shorter);
  }
  return schedule;
}

}  // namespace ibweave::linktest
