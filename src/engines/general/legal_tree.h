// A destination's tree while it grows: a switch is attached once its packets can go home within the turn rules.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "engines/general/turn_search.h"

namespace ibweave::engines {

class LegalTree {
 public:
  using States = deadlock::States;

  explicit LegalTree(const TurnModel& model)
      : model_(model),
        turns_(*model.turns),
        graph_(turns_.graph()),
        cost_(graph_.vertices().size()),
        onto_(cost_.size()),
        arriving_(cost_.size()) {}

  /// Works on `tree` from now on, and attaches what it can of that.
  void start(const Prices& prices, DestinationTree& tree) {
    prices_ = &prices;
    tree_ = &tree;
    first_states_ = model_.plan->first_states(tree.home);
    reattach_all();
  }

  [[nodiscard]] DestinationTree& routes() const { return *tree_; }
  [[nodiscard]] Vertex home() const { return tree_->home; }
  [[nodiscard]] float cost(Vertex v) const { return cost_[v]; }
  [[nodiscard]] States arriving(Vertex v) const { return arriving_[v]; }
  [[nodiscard]] bool has_stale_order() const { return tree_->order.size() > attached_; }
  [[nodiscard]] float price(Channel c) const { return (*prices_)[c]; }
  [[nodiscard]] bool attached(Vertex v) const { return cost_[v] != kBarred; }
  [[nodiscard]] bool is_complete() const { return attached_ == graph_.vertices().size(); }
  [[nodiscard]] States needed(Vertex v) const {
    return first_states_ == nullptr ? deadlock::only(0) : deadlock::only(first_states_[v.index()]);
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

  /// Judges every choice afresh, and drops those that are no longer legal or no longer lead home.
  void reattach_all() {
    cost_.fill(kBarred);
    tree_->order.clear();
    attached_ = 0;
    attach(tree_->home, Channel(), 0, deadlock::kAllStates);
    for (const Vertex start : graph_.vertices()) {
      if (tree_->next[start].valid()) reattach(start);
    }
  }

  /// Gives the switches on a path its channels, and judges afresh all that send through them. Where the path meets
  /// itself, the last way out counts. It leaves the tree's order with stale entries. Returns the steps taken.
  std::size_t take_path(std::span<const Channel> path) {
    std::size_t steps = 0;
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
      steps += graph_.out(v).size();
    }
    for (const Vertex v : loose) reattach(v);
    return steps;
  }

 private:
  /// Attaches the near end, if the far end is attached and its packets may go on from there.
  void attach_if_legal(Channel c) {
    if (!attached(graph_.to(c))) return;
    const States arriving = arriving_over(c);
    if ((arriving & needed(graph_.from(c))) != 0) attach(graph_.from(c), c, cost_[graph_.to(c)] + price(c), arriving);
  }

  /// Taking the choices out on the way ends the walk in a cycle too.
  void reattach(Vertex start) {
    for (Vertex v = start; !attached(v) && tree_->next[v].valid(); v = graph_.to(chain_.back()))
      chain_.push_back(std::exchange(tree_->next[v], Channel()));
    for (; !chain_.empty(); chain_.pop_back()) attach_if_legal(chain_.back());
  }

  const TurnModel& model_;
  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const Prices* prices_ = nullptr;  // these three since start()
  DestinationTree* tree_ = nullptr;
  const deadlock::LanePlan::State* first_states_ = nullptr;
  IdVector<Vertex, float> cost_;           // kBarred until the vertex is attached
  IdVector<Vertex, deadlock::Turn> onto_;  // the first turn onto its channel
  IdVector<Vertex, States> arriving_;      // on the vertex's channel
  std::size_t attached_ = 0;
  std::vector<Channel> chain_;
};

}  // namespace ibweave::engines
