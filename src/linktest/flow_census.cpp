#include "linktest/flow_census.h"

#include <algorithm>

#include "support/parallel.h"
#include "support/random.h"

namespace ibweave::linktest {
namespace {

constexpr std::size_t kLidsPerTask = 2 * kDestinationsPerBlock;
constexpr std::uint32_t kLost = UINT32_MAX;

// A flow's hash is the product of its two ends' hashes, so that sums over many senders can be carried along a tree.
std::uint64_t hash_of(EndpointId sender) { return Random(2 * sender.index()).next() | 1; }
std::uint64_t hash_of(Lid lid) { return Random(2 * lid.index() + 1).next() | 1; }

/// Some senders, or some LIDs.
struct Tally {
  std::uint64_t count = 0;
  std::uint64_t hash = 0;

  void add(Tally other) {
    count += other.count;
    hash += other.hash;
  }
};

void add_flows(LinkUse& use, Tally senders, std::uint64_t lid_hash) {
  use.flows += senders.count;
  use.fingerprint += senders.hash * lid_hash;
}

}  // namespace

/// Takes the tree of routes to one LID at a time, and sums its senders towards the root.
///
/// This is no DestinationTree, which reads and sorts every switch: it visits only those on the senders' routes. In a
/// fat tree of three levels they are two in five, and on a large fabric this count is most of a plan's time.
class FlowCensus::Counter {
 public:
  explicit Counter(const FlowCensus& census)
      : census_(census),
        fabric_(census.fabric()),
        links_(fabric_.ports().size()),
        nodes_(fabric_.switches().size()),
        everyone_(census.groups_.size()),
        reached_(census.groups_.size()) {
    for (std::size_t group = 0; group < everyone_.size(); ++group) {
      for (const EndpointId id : census.groups_[group].hosts) everyone_[group].add({1, hash_of(id)});
    }
  }

  void add(Lid lid) {
    const EndpointId target = fabric_.owner(lid);
    const SwitchId home = fabric_.endpoint(target).home;
    const std::uint64_t lid_hash = hash_of(lid);
    for (std::size_t index = 0; index < everyone_.size(); ++index) {
      const SourceGroup& group = census_.groups_[index];
      TreeNode& node = add_route(group.home, lid);
      if (node.hops == kLost) {
        if (fabric_.islands().joins(group.home, home)) note_broken(group, target, lid);
      } else if (group.home != home && census_.cut_off_[home].empty()) {
        node.senders = everyone_[index];
        reached_[index].add({1, lid_hash});
      } else {
        node.senders = send_one_by_one(group, target, lid_hash);
      }
    }
    for (; !order_.empty(); order_.pop_back()) pass_on(nodes_[order_.back()], lid_hash);
  }

  void add_to(FlowCensus& census) const {
    for (const PortId id : links_.ids()) {
      LinkUse& total = census.links_[id];
      add_flows(total, {links_[id].flows, links_[id].fingerprint}, 1);
      total.fed |= links_[id].fed;
      total.continued |= links_[id].continued;
    }
    for (std::size_t group = 0; group < reached_.size(); ++group) {
      for (const EndpointId id : census.groups_[group].hosts) {
        add_flows(census.links_[fabric_.endpoint(id).port], reached_[group], hash_of(id));
      }
    }
    census.max_hops_ = std::max(census.max_hops_, max_hops_);
    census.broken_routes_ += broken_routes_;
    census.broken_example_ = std::min(census.broken_example_, broken_example_);
  }

 private:
  /// A switch on the way to `lid`.
  struct TreeNode {
    Lid lid;
    bool fed = false;
    std::uint32_t hops = kLost;
    PortId exit;
    Tally senders;
  };

  /// Finds out how far the LID is from `start`. Switches enter `order_` after those that they send to.
  TreeNode& add_route(SwitchId start, Lid lid) {
    const NextHops& routes = census_.routes_;
    SwitchId at = start;
    while (at.valid() && nodes_[at].lid != lid) {
      nodes_[at] = {.lid = lid, .exit = routes.exit(at, lid)};  // stays lost if the walk comes back here
      trail_.push_back(at);
      at = nodes_[at].exit.valid() ? routes.next(nodes_[at].exit) : SwitchId();
    }
    if (at.valid() ? nodes_[at].hops != kLost : routes.arrives(trail_.back(), lid)) {
      std::uint32_t hops = at.valid() ? nodes_[at].hops + 1 : 0;
      for (; !trail_.empty(); trail_.pop_back()) {
        nodes_[trail_.back()].hops = hops++;
        order_.push_back(trail_.back());
      }
    }
    trail_.clear();
    return nodes_[start];
  }

  Tally send_one_by_one(const SourceGroup& group, EndpointId target, std::uint64_t lid_hash) {
    Tally senders;
    for (const EndpointId id : group.hosts) {
      if (id == target || !census_.can_answer(fabric_.endpoint(target).home, id)) continue;
      senders.add({1, hash_of(id)});
      add_flows(links_[fabric_.endpoint(id).port], {1, hash_of(id)}, lid_hash);
    }
    return senders;
  }

  void pass_on(const TreeNode& node, std::uint64_t lid_hash) {
    if (node.senders.count == 0) return;
    LinkUse& use = links_[node.exit];
    add_flows(use, node.senders, lid_hash);
    use.fed |= node.fed;
    use.continued |= node.hops > 1;
    max_hops_ = std::max<std::size_t>(max_hops_, node.hops);
    if (node.hops == 0) return;
    TreeNode& next = nodes_[census_.routes_.next(node.exit)];
    next.senders.add(node.senders);
    next.fed = true;
  }

  void note_broken(const SourceGroup& group, EndpointId target, Lid lid) {
    for (const EndpointId id : group.hosts) {
      if (id == target) continue;
      ++broken_routes_;
      broken_example_ = std::min(broken_example_, Flow{id, lid});
    }
  }

  const FlowCensus& census_;
  const Fabric& fabric_;
  IdVector<PortId, LinkUse> links_;
  IdVector<SwitchId, TreeNode> nodes_;
  std::vector<SwitchId> trail_;
  std::vector<SwitchId> order_;
  std::vector<Tally> everyone_;  // by group: its hosts
  std::vector<Tally> reached_;   // by group: the LIDs that all its hosts send to
  std::size_t max_hops_ = 0;
  std::uint64_t broken_routes_ = 0;
  Flow broken_example_;
};

FlowCensus::FlowCensus(const NextHops& routes, std::span<const EndpointId> hosts, LidChoice choice)
    : routes_(routes),
      choice_(choice),
      groups_(group_by_home(routes.fabric(), hosts)),
      takes_part_(routes.fabric().endpoints().size()),
      cut_off_(routes.fabric().switches().size()) {
  for (const SourceGroup& group : groups_) {
    for (const EndpointId id : group.hosts) {
      takes_part_[id] = true;
      for (const Lid lid : lids_of(id)) lids_.push_back(lid);
    }
  }
  std::ranges::sort(lids_);
  count();
  if (broken_routes_ == 0) return;
  find_cut_off();
  count();
}

void FlowCensus::count() {
  links_.assign(fabric().ports().size(), {});
  max_hops_ = 0;
  broken_routes_ = 0;
  PerThread<Counter> counters([&] { return Counter(*this); });
  parallel_blocks(lids_.size(), kLidsPerTask, [&](std::size_t first, std::size_t last) {
    Counter& counter = counters.local();
    for (std::size_t i = first; i < last; ++i) counter.add(lids_[i]);
  });
  counters.for_each([&](const Counter& counter) { counter.add_to(*this); });
}

void FlowCensus::find_cut_off() {
  parallel_for(groups_.size(), [&](std::size_t group) {
    IdVector<EndpointId, bool>& cut_off = cut_off_[groups_[group].home];
    for (const Lid lid : lids_) {
      const EndpointId host = fabric().owner(lid);
      if (fabric().endpoint(host).lid != lid || routes_.arrives(groups_[group].home, lid)) continue;
      if (cut_off.empty()) cut_off.assign(takes_part_.size(), false);
      cut_off[host] = true;
    }
  });
}

}  // namespace ibweave::linktest
