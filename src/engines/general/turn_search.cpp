#include "engines/general/turn_search.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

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
        dijkstra_(graph_),
        cost_(graph_.vertices().size()),
        onto_(graph_.vertices().size()),
        arriving_(graph_.vertices().size()),
        searched_(graph_.channels().size()),
        searches_(graph_.vertices().size()) {}

  bool grow(const Prices& prices, const IdVector<Vertex, Channel>& pinned, DestinationTree& tree) override {
    prices_ = &prices;
    tree_ = &tree;
    first_states_ = plan_.first_states(tree.home);
    tree.next = pinned;
    reattach_all();
    const bool is_listed = listed_home_ == tree.home;
    const bool complete = (is_listed ? follow_shortlists() : search_outwards()) || mend();
    if (complete && !is_listed && thrift_ == Thrift::kOn) make_shortlists();
    return complete;
  }

  // As a TurnOracle.

  [[nodiscard]] float cost_from(Vertex v) const { return cost_[v]; }
  [[nodiscard]] float cost_over(const Hop& hop, float beyond) const {
    return beyond + price(hop.channel) * model_.turn_cost[turn_of(hop)];
  }
  [[nodiscard]] float surcharge(const Hop& hop) const {
    return (arriving_over(hop) & needed(hop.from)) != 0 ? 0 : model_.present_cost;
  }
  bool try_attach(const Hop& hop, float cost) {
    States arriving = hop.to == tree_->home ? deadlock::kAllStates : arriving_over(hop);
    if ((arriving & needed(hop.from)) == 0) {  // those that send through it do not pay for the broken rule again
      arriving = plan_.uses_sls() ? deadlock::kAllStates : model_.rules[turn_of(hop)].allowed | only(0);
    }
    attach(hop.from, hop.channel, cost, arriving);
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
      *this = {hop, now, model.turn_cost[now], model.rules[now]};
    }
  };

  static constexpr std::uint8_t kEscaped = UINT8_MAX;

  [[nodiscard]] float price(Channel c) const { return (*prices_)[c]; }
  [[nodiscard]] bool attached(Vertex v) const { return cost_[v] != kBarred; }
  [[nodiscard]] bool is_complete() const { return attached_ == graph_.vertices().size(); }
  [[nodiscard]] States needed(Vertex v) const {
    return first_states_ == nullptr ? only(0) : only(first_states_[v.index()]);
  }
  [[nodiscard]] deadlock::Turn turn_of(const Hop& hop) const { return onto_[hop.to] + hop.way_in; }

  /// The states in which a packet arrives that takes this hop, which must not lead home.
  [[nodiscard]] States arriving_over(const Hop& hop) const {
    return model_.rules[turn_of(hop)].arriving(arriving_[hop.to]);
  }
  [[nodiscard]] States arriving_over(Channel c) const {
    IBWEAVE_ASSERT(attached(graph_.to(c)));
    return graph_.to(c) == tree_->home ? deadlock::kAllStates : arriving_over(Hop::over(graph_, c));
  }

  void attach(Vertex v, Channel c, float cost, States arriving) {
    tree_->next[v] = c;
    tree_->order.push_back(v);
    ++attached_;
    if (c.valid()) onto_[v] = turns_.first_onto(c);
    cost_[v] = cost;
    arriving_[v] = arriving;
  }

  /// Attaches the near end, if the far end is attached and its packets may go on from there.
  void attach_if_legal(Channel c) {
    if (!attached(graph_.to(c))) return;
    const States arriving = arriving_over(c);
    if ((arriving & needed(graph_.from(c))) != 0) attach(graph_.from(c), c, cost_[graph_.to(c)] + price(c), arriving);
  }

  /// Judges every choice afresh, and drops those that are no longer legal or no longer lead home.
  void reattach_all() {
    steps_ += graph_.vertices().size();
    cost_.fill(kBarred);
    tree_->order.clear();
    attached_ = 0;
    attach(tree_->home, Channel(), 0, deadlock::kAllStates);
    for (const Vertex start : graph_.vertices()) {
      if (tree_->next[start].valid()) reattach(start);
    }
  }

  /// Taking the choices out on the way ends the walk in a cycle too.
  void reattach(Vertex start) {
    for (Vertex v = start; !attached(v) && tree_->next[v].valid(); v = graph_.to(chain_.back()))
      chain_.push_back(std::exchange(tree_->next[v], Channel()));
    for (; !chain_.empty(); chain_.pop_back()) attach_if_legal(chain_.back());
  }

  /// Gives the switches on a path its channels, and judges afresh all that send through them. Where the path meets
  /// itself, the last way out counts. It leaves the tree's order with stale entries.
  void take_path(std::span<const Channel> path) {
    std::vector<Vertex> loose;
    const auto loosen = [&](Vertex v) {
      attached_ -= std::exchange(cost_[v], kBarred) != kBarred ? 1U : 0U;
      loose.push_back(v);
    };
    for (const Channel c : path) {
      if (std::exchange(tree_->next[graph_.from(c)], c) != c) loosen(graph_.from(c));
    }
    for (std::size_t done = 0; done < loose.size();) {
      const Vertex v = loose[done++];
      for (const Channel back : graph_.out(v)) {
        if (tree_->next[graph_.to(back)] == graph_.reverse(back) && attached(graph_.to(back))) loosen(graph_.to(back));
      }
      steps_ += graph_.out(v).size();
    }
    for (const Vertex v : loose) reattach(v);
  }

  bool search_outwards() {
    for (const Vertex v : graph_.vertices()) {
      if (!attached(v)) dijkstra_.release(v);
    }
    for (const Channel back : graph_.out(tree_->home)) {
      dijkstra_.offer(Hop::over(graph_, graph_.reverse(back)), price(graph_.reverse(back)));
    }
    for (const Vertex v : std::span(tree_->order).subspan(1)) dijkstra_.offer_hops_to(v, *this);
    return dijkstra_.run(*this);
  }

  /// For each switch, in the order of the present tree, its own hop and the next cheapest to earlier switches.
  void make_shortlists() {
    listed_home_ = tree_->home;
    shortlists_.clear();
    IdVector<Vertex, std::uint32_t> place(tree_->order.size());
    for (std::uint32_t i = 0; i < place.size(); ++i) place[tree_->order[i]] = i;
    std::vector<std::pair<float, Channel>> others;
    for (const Vertex v : std::span(tree_->order).subspan(1)) {
      others.clear();
      for (const Channel c : graph_.out(v)) {
        const float cost = price(c) + cost_[graph_.to(c)];
        if (cost <= tuning::kNearlyCheapest * cost_[v] && place[graph_.to(c)] < place[v] && c != tree_->next[v] &&
            (arriving_over(c) & needed(v)) != 0)
          others.emplace_back(cost, c);
      }
      std::ranges::sort(others);
      others.resize(std::min(others.size(), tuning::kShortlist - 1));
      shortlists_.push_back({Hop::over(graph_, tree_->next[v])});
      for (const auto& [cost, c] : others) shortlists_.push_back({Hop::over(graph_, c)});
    }
  }

  /// One pass in their order needs no queue. A switch that finds none of its hops legal is left to Dijkstra.
  bool follow_shortlists() {
    for (auto listed = shortlists_.begin(); listed != shortlists_.end();) {
      const Vertex v = listed->hop.from;
      const States wanted = attached(v) ? States{0} : needed(v);
      Listed* best = nullptr;
      float least = kBarred;
      for (; listed != shortlists_.end() && listed->hop.from == v; ++listed) {
        const Vertex to = listed->hop.to;
        if (!attached(to)) continue;
        if (to != tree_->home && listed->turn != turn_of(listed->hop)) [[unlikely]]
          listed->look_up(turn_of(listed->hop), model_);
        const float cost = cost_[to] + price(listed->hop.channel) * listed->turn_cost;
        const bool is_better = cost < least && (listed->rule.arriving(arriving_[to]) & wanted) != 0;
        best = is_better ? &*listed : best;
        least = is_better ? cost : least;
      }
      if (best != nullptr) attach(v, best->hop.channel, least, best->rule.arriving(arriving_[best->hop.to]));
    }
    return is_complete() || search_for_the_rest();
  }

  bool search_for_the_rest() {
    std::vector<Vertex> left = graph_.vertices().to_vector();
    std::erase_if(left, [&](Vertex v) { return attached(v); });
    for (const Vertex v : left) dijkstra_.release(v);
    for (const Vertex v : left) {
      for (const Channel c : graph_.out(v)) {
        if (graph_.to(c) == tree_->home) {
          dijkstra_.offer(Hop::over(graph_, c), price(c));
        } else if (attached(graph_.to(c))) {
          dijkstra_.offer(Hop::over(graph_, c), *this);
        }
      }
    }
    return dijkstra_.run(*this);
  }

  bool mend() {
    steps_ = 0;
    farthest_ = cost_[tree_->order.back()];
    const bool complete = attach_stranded();
    model_.stranded_work->spend(steps_);
    return complete;
  }

  bool attach_stranded() {
    searches_.fill(0);
    for (std::size_t i = 0; !is_complete(); i = (i + 1) % graph_.vertices().size()) {
      if (steps_ > tuning::kMostStepsPerChannel * graph_.channels().size()) return escape_all();
      const Vertex v(i);
      if (attached(v)) continue;
      if (searches_[v] == kEscaped) return false;
      std::vector<Channel> path;
      if (searches_[v]++ < tuning::kMostSearches) path = search_forwards(v);
      if (path.empty()) {
        escape(v, model_.escape->toward(tree_->home));
        reattach_all();
      } else {
        take_path(path);
      }
    }
    if (tree_->order.size() > attached_) reattach_all();
    return true;
  }

  /// False if the switch had escaped already.
  bool escape(Vertex source, const IdVector<Vertex, Channel>& toward_home) {
    const bool is_new = searches_[source] != kEscaped;
    for (Vertex v = source; v != tree_->home; v = graph_.to(toward_home[v])) {
      searches_[v] = kEscaped;
      tree_->next[v] = toward_home[v];
    }
    return is_new;
  }

  bool escape_all() {
    reattach_all();
    const IdVector<Vertex, Channel> toward_home = model_.escape->toward(tree_->home);
    while (!is_complete()) {
      bool escaped = false;
      for (const Vertex v : graph_.vertices()) escaped |= !attached(v) && escape(v, toward_home);
      if (!escaped) return false;
      reattach_all();
    }
    return true;
  }

  /// A cheap legal path that ends as soon as the tree can take it over. Empty if there is none. Unlike Dijkstra, this
  /// searches channels and lanes rather than switches, so it finds a path that no single choice at each switch leads
  /// to.
  std::vector<Channel> search_forwards(Vertex source) {
    struct Step {
      Channel channel;
      deadlock::LanePlan::State state;
      std::size_t previous;
      float paid;
    };
    std::vector<Step> steps;
    using Entry = std::pair<float, std::size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
    const auto reach = [&](Channel c, deadlock::LanePlan::State state, std::size_t previous, float paid,
                           float estimate) {
      if ((searched_[c] & only(state)) != 0) return;
      searched_[c] |= only(state);
      open.emplace(price(c) + (attached(graph_.to(c)) ? paid + cost_[graph_.to(c)] : estimate), steps.size());
      steps.push_back({c, state, previous, paid + price(c)});
    };
    for (const Channel c : graph_.out(source)) {
      reach(c, plan_.first_state(source, tree_->home), SIZE_MAX, 0, farthest_);
    }
    std::vector<Channel> path;
    while (!open.empty() && path.empty()) {
      const auto [estimate, index] = open.top();
      open.pop();
      const Step step = steps[index];
      const Vertex v = graph_.to(step.channel);
      if (attached(v) && (arriving_over(step.channel) & only(step.state)) != 0) {
        for (std::size_t i = index; i != SIZE_MAX; i = steps[i].previous) path.push_back(steps[i].channel);
        continue;
      }
      if (searches_[v] == kEscaped) continue;
      steps_ += graph_.out(v).size();
      for (const Channel out : graph_.out(v)) {
        const deadlock::Turn turn = turns_.between(step.channel, out);
        if ((model_.rules[turn].allowed & only(step.state)) == 0) continue;
        reach(out, plan_.state_after(turn, step.state), index, step.paid, estimate);
      }
    }
    for (const Step& step : steps) searched_[step.channel] = 0;
    std::ranges::reverse(path);
    return path;
  }

  const TurnModel& model_;
  Thrift thrift_;
  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const deadlock::LanePlan& plan_;
  const Prices* prices_ = nullptr;  // these three of the present call
  DestinationTree* tree_ = nullptr;
  const deadlock::LanePlan::State* first_states_ = nullptr;
  Dijkstra<BucketQueue> dijkstra_;
  IdVector<Vertex, float> cost_;           // kBarred until the vertex is attached
  IdVector<Vertex, deadlock::Turn> onto_;  // the first turn onto its channel
  IdVector<Vertex, States> arriving_;      // on the vertex's channel
  std::size_t attached_ = 0;
  float farthest_ = 0;  // about the cost of the dearest route
  std::vector<Channel> chain_;
  Vertex listed_home_;
  std::vector<Listed> shortlists_;
  IdVector<Channel, States> searched_;
  std::size_t steps_ = 0;                    // spent on stranded switches in this tree
  IdVector<Vertex, std::uint8_t> searches_;  // kEscaped once the vertex is bound to the escape tree
};

}  // namespace

RerouterFactory regrowers(const TurnModel& model, Limits limits, Thrift thrift) {
  return [&model, limits, thrift](const PassState& pass) {
    return std::make_unique<Regrower>(pass, std::make_unique<TurnSearch>(model, thrift), limits);
  };
}

}  // namespace ibweave::engines
