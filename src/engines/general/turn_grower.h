// Grows the cheapest tree whose turns obey a set of rules: Dijkstra's search, outwards from the destination.
//
// A table cannot see where a packet came from, so a switch's choice binds all that send through it, and may leave one
// of them without a legal way. Such a switch then searches forwards, and the switches on its path change their choice.
// That may strand others in turn. A switch that keeps being stranded takes the reserved spanning tree, and its path is
// then left alone, so on SL 0 a tree is always found.
//
// The rules follow the traffic, so a switch without hosts gets few turns and is often stranded. A search may look at
// every turn, and a director has hundreds of such switches. So the steps are counted, and past a limit all the rest
// escape.
#pragma once

#include <limits>
#include <vector>

#include "deadlock/turn_rules.h"
#include "engines/general/cost_queue.h"
#include "engines/general/work_budget.h"
#include "engines/search/grower.h"

namespace ibweave::engines {

struct TurnTerms {
  static constexpr float kForbidden = std::numeric_limits<float>::infinity();

  const deadlock::Turns* turns = nullptr;
  const deadlock::LanePlan* plan = nullptr;
  const deadlock::EscapeTree* reserved = nullptr;  ///< the rules must allow its turns
  deadlock::TurnRules rules;
  /// What a route pays to break a rule.
  float fine = kForbidden;
  /// The share of a channel's price that a route pays if it goes on by this turn.
  IdVector<deadlock::Turn, float> fare;
  WorkBudget* repair_work = nullptr;  ///< is told the steps spent on stranded switches
};

class TurnGrower final : public Grower {
 public:
  explicit TurnGrower(const TurnTerms& terms);

  bool grow(Vertex home, const Prices& prices, const IdVector<Vertex, Channel>& pinned, RouteTree& tree) override;

 private:
  struct Offer {
    Vertex sender;
    Channel channel;
    float cost = 0;
    deadlock::States arriving = 0;
  };

  [[nodiscard]] deadlock::States needed(Vertex v) const { return deadlock::only(plan_.first_state(v, home_)); }
  [[nodiscard]] bool attached(Vertex v) const { return best_offer_[v] < 0; }
  /// The states in which a packet on `c` arrives. The far end must be attached.
  [[nodiscard]] deadlock::States arriving_over(Channel c, const RouteTree& tree) const;
  void attach(Vertex v, float cost, RouteTree& tree);
  void make_offers(Vertex v, const Prices& prices, RouteTree& tree);
  void accept(const Offer& offer, RouteTree& tree);

  bool attach_the_rest(const Prices& prices, RouteTree& tree);
  [[nodiscard]] std::vector<Channel> search_forwards(Vertex source, const Prices& prices, const RouteTree& tree);
  [[nodiscard]] std::vector<Channel> escape(Vertex source);
  bool escape_all(const Prices& prices, RouteTree& tree);
  void reattach_all(const Prices& prices, RouteTree& tree);

  const TurnTerms& terms_;
  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const deadlock::LanePlan& plan_;
  Vertex home_;
  CostQueue queue_;
  IdVector<Vertex, float> best_offer_;  // negative once attached
  IdVector<Vertex, float> cost_;
  IdVector<Vertex, deadlock::States> arriving_;  // on the vertex's channel
  IdVector<Channel, deadlock::States> searched_;
  std::size_t steps_ = 0;                    // spent on stranded switches in this tree
  IdVector<Vertex, std::uint8_t> searches_;  // kEscaped once the vertex is bound to the reserved tree
};

}  // namespace ibweave::engines
