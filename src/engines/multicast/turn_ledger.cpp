#include "engines/multicast/turn_ledger.h"

#include <algorithm>
#include <utility>

#include "engines/turn_scan.h"

namespace ibweave::engines {

TurnLedger::TurnLedger(const SwitchGraph& graph, const ForwardingTables& tables)
    : graph_(graph), taken_(graph.channels().size()), node_(taken_.size()), order_(taken_.size()) {
  note_unicast_turns(tables);
  number_in_order_of_turns();
  if (!acyclic_) return;
  for (const Channel in : graph.channels()) {
    for (const Channel out : graph.out(graph.to(in))) {
      if (taken_[in][graph.offset(out)]) order_.try_add(node_[in], node_[out]);
    }
  }
}

void TurnLedger::note_unicast_turns(const ForwardingTables& tables) {
  const TurnScan scan(graph_, tables);
  for (const Channel in : graph_.channels()) {
    for (const Channel out : graph_.out(graph_.to(in))) taken_[in].push_back(scan.follows(in, graph_.port_number(out)));
  }
}

/// With the nodes in topological order, the unicast turns go into the graph without a search.
void TurnLedger::number_in_order_of_turns() {
  IdVector<Channel, std::uint32_t> turns_into(taken_.size());
  for (const Channel in : graph_.channels()) {
    for (const Channel out : graph_.out(graph_.to(in))) turns_into[out] += taken_[in][graph_.offset(out)] ? 1U : 0U;
  }
  std::vector<Channel> sorted = graph_.channels().to_vector();
  std::erase_if(sorted, [&](Channel c) { return turns_into[c] > 0; });
  for (std::size_t place = 0; place < sorted.size(); ++place) {
    const Channel in = sorted[place];
    node_[in] = static_cast<IncrementalOrder::Node>(place);
    for (const Channel out : graph_.out(graph_.to(in))) {
      if (taken_[in][graph_.offset(out)] && --turns_into[out] == 0) sorted.push_back(out);
    }
  }
  acyclic_ = sorted.size() == taken_.size();
}

bool TurnLedger::try_add_tree(std::span<const Channel> tree) {
  if (!acyclic_) return false;
  std::vector<std::pair<Channel, Channel>> added;
  for (const Channel in : tree) {
    const IdRange<Channel> onward = graph_.out(graph_.to(in));
    for (auto out = std::ranges::lower_bound(tree, onward[0]); out != tree.end() && onward.contains(*out); ++out) {
      if (*out == graph_.reverse(in) || taken_[in][graph_.offset(*out)]) continue;
      if (!order_.try_add(node_[in], node_[*out])) {
        for (const auto& [from, to] : added) order_.remove(node_[from], node_[to]);
        return false;
      }
      added.emplace_back(in, *out);
    }
  }
  for (const auto& [from, to] : added) taken_[from][graph_.offset(to)] = true;
  return true;
}

}  // namespace ibweave::engines
