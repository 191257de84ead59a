// Finds routes for the switches that Dijkstra's search has left without a legal one: by a search over channels, and
// failing that on the escape tree.
#pragma once

#include <vector>

#include "engines/general/legal_tree.h"

namespace ibweave::engines {

class StrandedSearch {
 public:
  StrandedSearch(const TurnModel& model, LegalTree& tree)
      : model_(model),
        turns_(*model.turns),
        graph_(turns_.graph()),
        plan_(*model.plan),
        tree_(tree),
        searched_(graph_.channels().size()),
        searches_(graph_.vertices().size()) {}

  /// False if the tree cannot be completed.
  bool mend();

 private:
  static constexpr std::uint8_t kEscaped = UINT8_MAX;

  bool attach_stranded();
  /// False if the switch had escaped already.
  bool escape(Vertex source, const IdVector<Vertex, Channel>& toward_home);
  bool escape_all();
  /// A cheap legal path that ends as soon as the tree can take it over. Empty if there is none. Unlike Dijkstra, this
  /// searches channels and lanes rather than switches, so it finds a path that no single choice at each switch leads
  /// to.
  std::vector<Channel> search_forwards(Vertex source);
  void reattach_all();

  const TurnModel& model_;
  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const deadlock::LanePlan& plan_;
  LegalTree& tree_;
  float farthest_ = 0;  // about the cost of the dearest route
  IdVector<Channel, deadlock::States> searched_;
  std::size_t steps_ = 0;                    // spent on this tree
  IdVector<Vertex, std::uint8_t> searches_;  // kEscaped once the vertex is bound to the escape tree
};

}  // namespace ibweave::engines
