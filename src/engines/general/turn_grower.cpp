#include "engines/general/turn_grower.h"

#include <algorithm>
#include <array>
#include <functional>
#include <queue>
#include <utility>

namespace ibweave::engines {
namespace {

constexpr float kNoOffer = std::numeric_limits<float>::infinity();
constexpr std::uint8_t kMostSearches = 4;
/// Graphs with hosts on every switch need fewer than 4. Far below this, routes on trees begin to suffer.
constexpr std::size_t kMostStepsPerChannel = 64;
constexpr std::uint8_t kEscaped = UINT8_MAX;

}  // namespace

TurnGrower::TurnGrower(const TurnTerms& terms)
    : terms_(terms),
      turns_(*terms.turns),
      graph_(turns_.graph()),
      plan_(*terms.plan),
      queue_(graph_.channels().size()),
      best_offer_(graph_.vertices().size()),
      cost_(graph_.vertices().size()),
      arriving_(graph_.vertices().size()),
      searched_(graph_.channels().size()),
      searches_(graph_.vertices().size()) {}

bool TurnGrower::grow(Vertex home, const Prices& prices, const IdVector<Vertex, Channel>& pinned, RouteTree& tree) {
  home_ = home;
  queue_.clear();
  tree.next = pinned;
  reattach_all(prices, tree);
  for (const Channel back : graph_.out(home)) {
    const Channel c = graph_.reverse(back);
    accept({graph_.to(back), c, prices[c], deadlock::kAllStates}, tree);
  }
  for (const Vertex v : std::span(tree.order).subspan(1)) make_offers(v, prices, tree);
  while (tree.order.size() < graph_.vertices().size()) {
    const Vertex v = queue_.pop();
    if (!v.valid()) {
      steps_ = 0;
      const bool complete = attach_the_rest(prices, tree);
      terms_.repair_work->spend(steps_);
      return complete;
    }
    if (attached(v)) continue;
    attach(v, best_offer_[v], tree);
    make_offers(v, prices, tree);
  }
  return true;
}

void TurnGrower::attach(Vertex v, float cost, RouteTree& tree) {
  cost_[v] = cost;
  best_offer_[v] = -1;
  tree.order.push_back(v);
}

/// Whether an offer is the best so far is unpredictable, so the promising ones are first gathered without a branch.
void TurnGrower::make_offers(Vertex v, const Prices& prices, RouteTree& tree) {
  const IdRange<Channel> out = graph_.out(v);
  const deadlock::Turn first_turn = turns_.first_onto(tree.next[v]);
  const float cost = cost_[v];
  const auto cost_over = [&](std::size_t i) {
    return cost + prices[graph_.reverse(out[i])] * terms_.fare[first_turn + i];
  };
  std::array<std::uint16_t, kMaxPorts> promising;
  std::size_t count = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    promising[count] = static_cast<std::uint16_t>(i);
    count += cost_over(i) < best_offer_[graph_.to(out[i])] ? 1U : 0U;
  }
  for (const std::size_t i : std::span(promising).first(count)) {
    const deadlock::TurnRule& rule = terms_.rules[first_turn + i];
    Offer offer{graph_.to(out[i]), graph_.reverse(out[i]), cost_over(i), rule.arriving(arriving_[v])};
    if ((offer.arriving & needed(offer.sender)) == 0) {
      offer.cost += terms_.fine;
      offer.arriving =
          plan_.uses_sls() ? deadlock::kAllStates : rule.allowed | deadlock::only(0);  // the fine is paid once
    }
    accept(offer, tree);
  }
}

inline void TurnGrower::accept(const Offer& offer, RouteTree& tree) {
  if (offer.cost >= best_offer_[offer.sender]) return;
  queue_.push(offer.sender, best_offer_[offer.sender] = offer.cost);
  tree.next[offer.sender] = offer.channel;
  arriving_[offer.sender] = offer.arriving;
}

deadlock::States TurnGrower::arriving_over(Channel c, const RouteTree& tree) const {
  const Vertex v = graph_.to(c);
  return v == home_ ? deadlock::kAllStates : terms_.rules[turns_.between(c, tree.next[v])].arriving(arriving_[v]);
}

bool TurnGrower::attach_the_rest(const Prices& prices, RouteTree& tree) {
  const std::size_t vertices = graph_.vertices().size();
  searches_.fill(0);
  for (std::size_t i = 0; tree.order.size() < vertices; i = (i + 1) % vertices) {
    if (steps_ > kMostStepsPerChannel * graph_.channels().size()) return escape_all(prices, tree);
    const Vertex v(i);
    if (attached(v)) continue;
    if (searches_[v] == kEscaped) return false;
    std::vector<Channel> path;
    if (searches_[v]++ < kMostSearches) path = search_forwards(v, prices, tree);
    if (path.empty()) path = escape(v);
    for (const Channel c : path) tree.next[graph_.from(c)] = c;  // where it meets itself, the last way out counts
    if (path.size() > 1) {
      reattach_all(prices, tree);
    } else {
      arriving_[v] = arriving_over(path[0], tree);
      attach(v, cost_[graph_.to(path[0])] + prices[path[0]], tree);
    }
  }
  return true;
}

bool TurnGrower::escape_all(const Prices& prices, RouteTree& tree) {
  const IdVector<Vertex, Channel> toward_home = terms_.reserved->toward(home_);
  while (tree.order.size() < graph_.vertices().size()) {
    bool escaped = false;
    for (const Vertex source : graph_.vertices()) {
      if (attached(source)) continue;
      for (Vertex v = source; v != home_ && searches_[v] != kEscaped; v = graph_.to(tree.next[v])) {
        searches_[v] = kEscaped;
        tree.next[v] = toward_home[v];
        escaped = true;
      }
    }
    if (!escaped) return false;
    reattach_all(prices, tree);
  }
  return true;
}

/// A cheap legal path that ends as soon as the tree can take it over. Empty if there is none.
std::vector<Channel> TurnGrower::search_forwards(Vertex source, const Prices& prices, const RouteTree& tree) {
  struct Step {
    Channel channel;
    deadlock::LanePlan::State state;
    std::size_t previous;
    float paid;
  };
  std::vector<Step> steps;
  using Entry = std::pair<float, std::size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  const auto reach = [&](Channel c, deadlock::LanePlan::State state, std::size_t previous, float paid, float estimate) {
    if ((searched_[c] & deadlock::only(state)) != 0) return;
    searched_[c] |= deadlock::only(state);
    open.emplace(prices[c] + (attached(graph_.to(c)) ? paid + cost_[graph_.to(c)] : estimate), steps.size());
    steps.push_back({c, state, previous, paid + prices[c]});
  };
  for (const Channel c : graph_.out(source)) {
    reach(c, plan_.first_state(source, home_), SIZE_MAX, 0, cost_[tree.order.back()]);
  }
  std::vector<Channel> path;
  while (!open.empty() && path.empty()) {
    const auto [estimate, index] = open.top();
    open.pop();
    const Step step = steps[index];
    const Vertex v = graph_.to(step.channel);
    if (attached(v) && (arriving_over(step.channel, tree) & deadlock::only(step.state)) != 0) {
      for (std::size_t i = index; i != SIZE_MAX; i = steps[i].previous) path.push_back(steps[i].channel);
      continue;
    }
    if (searches_[v] == kEscaped) continue;
    steps_ += graph_.out(v).size();
    for (const Channel out : graph_.out(v)) {
      const deadlock::Turn turn = turns_.between(step.channel, out);
      if ((terms_.rules[turn].allowed & deadlock::only(step.state)) == 0) continue;
      reach(out, plan_.state_after(turn, step.state), index, step.paid, estimate);
    }
  }
  for (const Step& step : steps) searched_[step.channel] = 0;
  std::ranges::reverse(path);
  return path;
}

std::vector<Channel> TurnGrower::escape(Vertex source) {
  const IdVector<Vertex, Channel> toward_home = terms_.reserved->toward(home_);
  std::vector<Channel> path;
  for (Vertex v = source; v != home_; v = graph_.to(path.back())) {
    searches_[v] = kEscaped;
    path.push_back(toward_home[v]);
  }
  return path;
}

/// Judges every choice afresh, and drops those that are no longer legal or no longer lead home.
void TurnGrower::reattach_all(const Prices& prices, RouteTree& tree) {
  steps_ += graph_.vertices().size();
  best_offer_.fill(kNoOffer);
  tree.order.clear();
  attach(home_, 0, tree);
  std::vector<Channel> chain;
  for (const Vertex start : graph_.vertices()) {
    // Taking the choices out on the way there ends the walk in a cycle too.
    for (Vertex v = start; !attached(v) && tree.next[v].valid(); v = graph_.to(chain.back())) {
      chain.push_back(std::exchange(tree.next[v], Channel()));
    }
    for (; !chain.empty(); chain.pop_back()) {
      const Channel c = chain.back();
      const Vertex v = graph_.from(c);
      if (!attached(graph_.to(c))) continue;
      arriving_[v] = arriving_over(c, tree);
      if ((arriving_[v] & needed(v)) == 0) continue;
      tree.next[v] = c;
      attach(v, cost_[graph_.to(c)] + prices[c], tree);
    }
  }
}

}  // namespace ibweave::engines
