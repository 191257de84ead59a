#include "engines/general/turn_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "engines/general/stranded_search.h"
#include "engines/tuning.h"

namespace ibweave::engines {
namespace {

using deadlock::only;
using deadlock::States;

class TurnSearch final : public TreeSearch {
 public:
  TurnSearch(const TurnModel& model, Thrift thrift)
      : model_(model),
        thrift_(thrift),
        turns_(*model.turns),
        graph_(turns_.graph()),
        plan_(*model.plan),
        tree_(model),
        dijkstra_(graph_),
        stranded_(model, tree_) {}

  bool grow(const Prices& prices, const IdVector<Vertex, Channel>& pinned, DestinationTree& tree) override {
    tree.next = pinned;
    tree_.start(prices, tree);
    const bool is_listed = listed_home_ == tree.home;
    const bool complete = (is_listed ? follow_shortlists() : search_outwards()) || stranded_.mend();
    if (complete && !is_listed && thrift_ == Thrift::kOn) make_shortlists();
    return complete;
  }

  // As a TurnOracle.

  [[nodiscard]] float cost_from(Vertex v) const { return tree_.cost(v); }
  [[nodiscard]] float cost_over(const Hop& hop, float beyond) const {
    return beyond + tree_.price(hop.channel) * model_.turn_cost[tree_.turn_of(hop)].share();
  }
  [[nodiscard]] float surcharge(const Hop& hop) const {
    prefetch_turns_onto(hop.channel);
    return (tree_.arriving_over(hop) & tree_.needed(hop.from)) != 0 ? 0 : model_.present_cost;
  }
  bool try_attach(const Hop& hop, float cost) {
    States arriving = hop.to == tree_.home() ? deadlock::kAllStates : tree_.arriving_over(hop);
    if ((arriving & tree_.needed(hop.from)) == 0) {  // those that send through it do not pay for the broken rule again
      arriving = plan_.uses_sls() ? deadlock::kAllStates : model_.rules[tree_.turn_of(hop)].allowed | only(0);
    }
    tree_.attach(hop.from, hop.channel, cost, arriving);
    return true;
  }

 private:
  /// A hop of a shortlist. It keeps what is known of its last turn, since the tables of all turns miss the cache.
  struct Listed {
    Hop hop;
    deadlock::Turn turn;
    float turn_cost = 1;
    deadlock::TurnRule rule;

    void look_up(deadlock::Turn now, const TurnModel& model) {
      *this = {hop, now, model.turn_cost[now].share(), model.rules[now]};
    }
  };

  /// The turns do not fit the cache, and a hop that looks best is likely to be searched on from soon.
  [[gnu::always_inline]] void prefetch_turns_onto(Channel c) const {
    const deadlock::Turn first = turns_.first_onto(c);
    __builtin_prefetch(&model_.turn_cost[first]);
    __builtin_prefetch(&model_.rules[first]);
    __builtin_prefetch(&model_.rules[first + (graph_.out(graph_.from(c)).size() - 1)]);
  }
  bool search_outwards() {
    for (const Vertex v : graph_.vertices()) {
      if (!tree_.attached(v)) dijkstra_.release(v);
    }
    for (const Channel back : graph_.out(tree_.home())) {
      dijkstra_.offer(Hop::over(graph_, graph_.reverse(back)), tree_.price(graph_.reverse(back)));
    }
    for (const Vertex v : std::span(tree_.routes().order).subspan(1)) dijkstra_.offer_hops_to(v, *this);
    return dijkstra_.run(*this);
  }

  /// For each switch, in the order of the present tree, its own hop and the next cheapest to earlier switches.
  void make_shortlists() {
    listed_home_ = tree_.home();
    shortlists_.clear();
    IdVector<Vertex, std::uint32_t> place(tree_.routes().order.size());
    for (std::uint32_t i = 0; i < place.size(); ++i) place[tree_.routes().order[i]] = i;
    std::array<float, kMaxPorts> costs;
    for (const Vertex v : std::span(tree_.routes().order).subspan(1)) {
      const IdRange<Channel> out = graph_.out(v);
      for (std::size_t i = 0; i < out.size(); ++i) {
        const Vertex to = graph_.to(out[i]);
        costs[i] = tree_.price(out[i]) + tree_.cost(to) + std::array{0.0F, kBarred}[place[to] < place[v] ? 0 : 1];
      }
      costs[tree_.routes().next[v].index() - out[0].index()] = kBarred;
      shortlists_.push_back({Hop::over(graph_, tree_.routes().next[v])});
      for (std::size_t listed = 1; listed < tuning::kShortlist;) {
        std::uint64_t cheapest = UINT64_MAX;  // positive floats compare as their bits do
        for (std::size_t i = 0; i < out.size(); ++i)
          cheapest = std::min(cheapest, std::uint64_t{std::bit_cast<std::uint32_t>(costs[i])} << 8 | i);
        if (std::exchange(costs[cheapest & 0xff], kBarred) > tuning::kNearlyCheapest * tree_.cost(v)) break;
        if ((tree_.arriving_over(out[cheapest & 0xff]) & tree_.needed(v)) == 0) continue;
        shortlists_.push_back({Hop::over(graph_, out[cheapest & 0xff])});
        ++listed;
      }
    }
  }

  /// One pass in their order needs no queue. A switch that finds none of its hops legal is left to Dijkstra.
  bool follow_shortlists() {
    for (auto listed = shortlists_.begin(); listed != shortlists_.end();) {
      const Vertex v = listed->hop.from;
      const States wanted = tree_.attached(v) ? States{0} : tree_.needed(v);
      Listed* best = nullptr;
      float least = kBarred;
      for (; listed != shortlists_.end() && listed->hop.from == v; ++listed) {
        const Vertex to = listed->hop.to;
        if (!tree_.attached(to)) continue;
        if (to != tree_.home() && listed->turn != tree_.turn_of(listed->hop)) [[unlikely]]
          listed->look_up(tree_.turn_of(listed->hop), model_);
        const float cost = tree_.cost(to) + tree_.price(listed->hop.channel) * listed->turn_cost;
        const bool is_better = cost < least && (listed->rule.arriving(tree_.arriving(to)) & wanted) != 0;
        best = is_better ? &*listed : best;
        least = is_better ? cost : least;
      }
      if (best != nullptr) tree_.attach(v, best->hop.channel, least, best->rule.arriving(tree_.arriving(best->hop.to)));
    }
    return tree_.is_complete() || search_for_the_rest();
  }

  bool search_for_the_rest() {
    std::vector<Vertex> left = graph_.vertices().to_vector();
    std::erase_if(left, [&](Vertex v) { return tree_.attached(v); });
    for (const Vertex v : left) dijkstra_.release(v);
    for (const Vertex v : left) {
      for (const Channel c : graph_.out(v)) {
        if (graph_.to(c) == tree_.home()) {
          dijkstra_.offer(Hop::over(graph_, c), tree_.price(c));
        } else if (tree_.attached(graph_.to(c))) {
          dijkstra_.offer(Hop::over(graph_, c), *this);
        }
      }
    }
    return dijkstra_.run(*this);
  }

  const TurnModel& model_;
  Thrift thrift_;
  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const deadlock::LanePlan& plan_;
  LegalTree tree_;
  Dijkstra<BucketQueue> dijkstra_;
  StrandedSearch stranded_;
  Vertex listed_home_;
  std::vector<Listed> shortlists_;
};

}  // namespace

RerouterFactory regrowers(const TurnModel& model, Limits limits, Thrift thrift) {
  return [&model, limits, thrift](const PassState& pass) {
    return std::make_unique<Regrower>(pass, std::make_unique<TurnSearch>(model, thrift), limits);
  };
}

}  // namespace ibweave::engines
