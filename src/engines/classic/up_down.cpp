#include "engines/classic/up_down.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include <fmt/core.h>

#include "engines/classic/orders.h"
#include "engines/classic/ranks.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

/// As the search sees it, which starts at the destination. It may not go up right after it went down.
enum class Step : std::uint8_t { kUp, kDown, kLevel };

struct Cable {
  SwitchId far;
  PortId near_port;
  PortId far_port;
  PortNumber near_number;
  Step step;
};

/// Each switch's cables to switches, loopbacks too, by rising port.
using Wiring = IdVector<SwitchId, std::vector<Cable>>;

Wiring wire(const Fabric& fabric, const std::function<Step(SwitchId, SwitchId)>& step) {
  Wiring wiring(fabric.switches().size());
  for (const SwitchId id : fabric.switches()) {
    for (const PortId port : fabric.ports(id)) {
      const SwitchId far = fabric.peer_switch(port);
      if (far.valid())
        wiring[id].push_back({far, port, fabric.port(port).peer, fabric.port(port).number, step(id, far)});
    }
  }
  return wiring;
}

/// Spreads costs from one destination at a time.
class Search {
 public:
  Search(const Fabric& fabric, const Wiring& wiring)
      : wiring_(wiring), costs_(fabric.switch_ports().size(), kNoPath), states_(wiring.size()) {}

  /// Makes the next run start from the costs of the shortest ways to `home`.
  void start_from(const MinHopTables& shortest, const HopWeights& weights, SwitchId home) {
    for (const SwitchId id : wiring_.ids()) {
      states_[id].distance = shortest.distance(id, home);
      for (const Cable& cable : wiring_[id]) {
        const int cost = shortest.distance(cable.far, home) + hop_weight(weights, cable.near_port);
        if (cable.far != id && cost < kNoPath) costs_[cable.near_port] = static_cast<Distance>(cost);
      }
    }
  }

  /// A forbidden step costs `penalty` more.
  void run(SwitchId home, unsigned penalty, MinHopTables& min_hops) {
    states_[home] = {.distance = 0, .label = Step::kUp, .waiting = true};
    queue_.assign(1, home);
    std::size_t head = 0;
    while (head < queue_.size()) spread_from(queue_[head++], penalty);
    for (const SwitchId id : wiring_.ids()) {
      const Distance distance = min_hops.distances(id)[home.index()] = states_[id].distance;
      if (distance == kNoPath) continue;
      for (const Cable& cable : wiring_[id]) {
        if (costs_[cable.near_port] == distance) min_hops.add_best(id, home, cable.near_number);
      }
    }
    costs_.fill(kNoPath);
    states_.fill({});
  }

  /// Over all runs.
  [[nodiscard]] unsigned largest_offer() const { return largest_offer_; }

 private:
  struct State {
    Distance distance = kNoPath;
    Step label = Step::kUp;
    bool waiting = false;
  };

  void spread_from(SwitchId id, unsigned penalty) {
    states_[id].waiting = false;
    const State state = states_[id];
    for (const Cable& cable : wiring_[id]) {
      const bool forbidden = state.label == Step::kDown && cable.step == Step::kUp;
      const unsigned offer = state.distance + 1U + (forbidden ? penalty : 0);
      if (offer >= costs_[cable.far_port]) continue;
      costs_[cable.far_port] = static_cast<Distance>(offer);
      largest_offer_ = std::max(largest_offer_, offer);
      State& far = states_[cable.far];
      far.distance = std::min(far.distance, static_cast<Distance>(offer));
      if (far.waiting) continue;
      far.waiting = true;
      far.label = cable.step;
      queue_.push_back(cable.far);
    }
  }

  const Wiring& wiring_;
  IdVector<PortId, Distance> costs_;
  IdVector<SwitchId, State> states_;
  std::vector<SwitchId> queue_;
  unsigned largest_offer_ = 0;
};

struct SearchResult {
  MinHopTables min_hops;
  unsigned largest_offer = 0;
};

SearchResult search_all(const Fabric& fabric, const Wiring& wiring, unsigned penalty, const Control& control,
                        const std::function<void(Search&, SwitchId)>& prepare = {}) {
  constexpr std::size_t kDestinationsPerTask = 64;  // a cache line of distances
  control.checkpoint("ranking", 0, 1);
  SearchResult result{MinHopTables(fabric)};
  PerThread<Search> searches([&] { return Search(fabric, wiring); });
  parallel_blocks(wiring.size(), kDestinationsPerTask, [&](std::size_t first, std::size_t last) {
    for (const SwitchId home : IdRange<SwitchId>(first, last)) {
      throw_if_stopped();
      if (prepare) prepare(searches.local(), home);
      searches.local().run(home, penalty, result.min_hops);
    }
  });
  searches.for_each(
      [&](const Search& search) { result.largest_offer = std::max(result.largest_offer, search.largest_offer()); });
  return result;
}

std::vector<SwitchId> detect_roots(const Fabric& fabric, const MinHopTables& shortest) {
  IdVector<SwitchId, std::size_t> hosts_at;
  for (const SwitchId id : fabric.switches()) hosts_at.add(attached_ports(fabric, id).size());
  const std::size_t hosts = fabric.endpoints().size() - fabric.switches().size();
  std::vector<SwitchId> roots;
  for (const SwitchId id : fabric.switches()) {
    std::array<std::size_t, kNoPath + 1> by_distance{};
    for (const SwitchId home : fabric.switches()) by_distance[shortest.distance(id, home)] += hosts_at[home];
    const auto groups_over = [&](std::size_t percent) {
      return std::count_if(by_distance.begin(), by_distance.end() - 1,
                           [&](std::size_t count) { return 100 * count > percent * hosts; });
    };
    if (groups_over(90) == 1 && groups_over(5) == 1) roots.push_back(id);
  }
  return roots;
}

Ranks rank_and_explain(const Fabric& fabric, std::span<const SwitchId> sources, const ClassicOptions& options) {
  Ranks ranks = rank_from(SwitchGraph(fabric), sources);
  if (!options.explain) return ranks;
  std::vector<SwitchId> order = fabric.switches().to_vector();
  std::ranges::stable_sort(order, {}, [&](SwitchId id) { return ranks[id]; });
  for (const SwitchId id : order) options.explain(describe_rank(fabric, id, ranks[id]));
  return ranks;
}

}  // namespace

HopsOrRefusal updn_hops(const Fabric& fabric, const ClassicOptions& options, const Control& control) {
  const bool detects = options.roots.empty();
  const bool connects = options.connect_roots && options.roots.size() != 1;
  std::optional<MinHopTables> shortest;
  if (detects || connects) shortest = min_hop_tables(fabric, options.hop_weights);
  const std::vector<SwitchId> roots = detects ? detect_roots(fabric, *shortest) : options.roots;
  if (roots.empty()) {
    return Refusal{
        "it finds no root, for no switch has over 90% of the hosts at one distance and at most 5% at each "
        "other; name the roots with -a"};
  }

  const Ranks ranks = rank_and_explain(fabric, roots, options);
  const auto place = [&](SwitchId id) {
    const auto given = options.switch_ids.find(id);
    return std::pair(ranks[id], given == options.switch_ids.end() ? raw(fabric.node(id).guid) : given->second);
  };
  const Wiring wiring = wire(fabric, [&](SwitchId from, SwitchId to) {
    return (ranks[from] == 0 && ranks[to] == 0) || place(to) < place(from) ? Step::kUp : Step::kDown;
  });
  SearchResult found = search_all(fabric, wiring, kNoPath, control, [&](Search& search, SwitchId home) {
    if (connects && ranks[home] == 0) search.start_from(*shortest, options.hop_weights, home);
  });
  return FoundHops{std::move(found.min_hops),
                   {{fmt::format("Up, then down, from {} that {}.", counted(roots.size(), "root"),
                                 detects ? "it detected" : "-a names")}}};
}

HopsOrRefusal dnup_hops(const Fabric& fabric, const ClassicOptions& options, const Control& control) {
  std::vector<SwitchId> leaves = fabric.switches().to_vector();
  std::erase_if(leaves, [&](SwitchId id) { return attached_ports(fabric, id).empty(); });
  if (leaves.empty()) return Refusal{"no switch has a host to rank from"};

  const Ranks ranks = rank_and_explain(fabric, leaves, options);
  const Wiring wiring = wire(fabric, [&](SwitchId from, SwitchId to) {
    if (ranks[from] == ranks[to]) return Step::kLevel;
    return ranks[to] > ranks[from] ? Step::kUp : Step::kDown;
  });
  SearchResult found = search_all(fabric, wiring, kNoPath, control);
  Notes notes = {{fmt::format("Up, then down, ranked from the {} with hosts.", counted(leaves.size(), "switch"))}};
  if (options.connect_roots) {
    constexpr unsigned kOpenSmCostLimit = 64;
    found = search_all(fabric, wiring, found.largest_offer + 1, control);
    if (found.largest_offer > kOpenSmCostLimit) notes.push_back({"With -z and paths this long, OpenSM may differ."});
  }
  return FoundHops{std::move(found.min_hops), std::move(notes)};
}

}  // namespace ibweave::engines
