#include "deadlock/dependency_graph.h"

#include <algorithm>
#include <utility>

#include "graph/topological_order.h"
#include "support/bits.h"

namespace ibweave::deadlock {

ChannelDependencyGraph::ChannelDependencyGraph(const Turns& turns, std::size_t lanes)
    : turns_(turns), lanes_(lanes), node_(turns.graph().channels().size() * lanes) {
  clear();
}

void ChannelDependencyGraph::clear() {
  status_.assign(size(), kAbsent);
  further_uses_.clear();
  refused_.clear();
  added_.clear();
  sorted_ = node_.ids().to_vector();
  order_.reset();
}

template <class Visit>
void ChannelDependencyGraph::for_each_predecessor(Buffer to, Visit visit) const {
  const SwitchGraph& graph = turns_.graph();
  const Channel out(to.index() / lanes_);
  const IdRange<Channel> backs = graph.out(graph.from(out));
  const std::size_t first = (turns_.first_onto(out).index() * lanes_ + to.index() % lanes_) * lanes_;
  if (lanes_ == 1) {
    static_assert(kPresent == 1 && kRefused == 2);
    return for_each_odd_byte(std::span(status_).subspan(first, backs.size()),
                             [&](std::size_t i) { visit(Buffer(graph.reverse(backs[i]).index())); });
  }
  for (const Lane lane : IdRange<Lane>(0, lanes_)) {
    for (std::size_t i = 0; i < backs.size(); ++i) {
      if (status_[first + i * lanes_ * lanes_ + lane.index()] == kPresent) {
        visit(buffer_of(lanes_, graph.reverse(backs[i]), lane));
      }
    }
  }
}

/// Sorts from the end, since the dependencies into a buffer lie side by side in memory.
bool ChannelDependencyGraph::assign(std::vector<std::uint8_t> present) {
  IBWEAVE_ASSERT(present.size() == size());
  clear();
  status_ = std::move(present);
  sorted_ = topological_order<Buffer>(node_.size(), [&](Buffer to, auto visit) { for_each_predecessor(to, visit); });
  std::ranges::reverse(sorted_);
  const bool is_acyclic = sorted_.size() == node_.size();
  if (!is_acyclic) clear();
  return is_acyclic;
}

void ChannelDependencyGraph::list_neighbours(Buffer buffer, std::vector<Node>& successors,
                                             std::vector<Node>& predecessors) const {
  for_each_predecessor(buffer, [&](Buffer from) { predecessors.push_back(node_[from]); });
  const Channel in(buffer.index() / lanes_);
  for (const Channel out : turns_.graph().out(turns_.graph().to(in))) {
    for (const Lane lane : IdRange<Lane>(0, lanes_)) {
      if (has({in, out, Lane(buffer.index() % lanes_), lane})) successors.push_back(node(out, lane));
    }
  }
}

IncrementalOrder& ChannelDependencyGraph::order() {
  if (order_) return *order_;
  for (std::size_t i = 0; i < sorted_.size(); ++i) node_[sorted_[i]] = static_cast<Node>(i);
  return order_.emplace(sorted_.size(), [this](Node node, auto& successors, auto& predecessors) {
    list_neighbours(sorted_[node], successors, predecessors);
  });
}

bool ChannelDependencyGraph::try_insert(const ChannelDependency& d) {
  IncrementalOrder& edges = order();
  const bool patient = is_patient();
  const bool added =
      edges.try_add(node(d.in, d.in_lane), node(d.out, d.out_lane), patient ? SIZE_MAX : patience_.short_search);
  if (patient && edges.last_search() > patience_.short_search) {
    searched_in_vain_ = added ? 0 : searched_in_vain_ + edges.last_search();
  }
  status_[index_of(d)] = added ? kPresent : kRefused;
  added ? added_.push_back(d) : refused_.push_back(index_of(d));
  return added;
}

void ChannelDependencyGraph::erase(const ChannelDependency& d) {
  IBWEAVE_ASSERT(has(d));
  order().remove(node(d.in, d.in_lane), node(d.out, d.out_lane));
  status_[index_of(d)] = kAbsent;
}

void ChannelDependencyGraph::undo(std::size_t mark) {
  IBWEAVE_ASSERT(mark <= added_.size());
  for (; added_.size() > mark; added_.pop_back()) erase(added_.back());
}

void ChannelDependencyGraph::forget_refusals() {
  for (const std::size_t index : std::exchange(refused_, {})) status_[index] = kAbsent;
}

bool ChannelDependencyGraph::try_use(std::span<const ChannelDependency> dependencies) {
  if (std::ranges::any_of(dependencies, [&](const ChannelDependency& d) { return was_refused(d); })) return false;
  const std::size_t start = mark();
  for (const ChannelDependency& d : dependencies) {
    if (try_add(d)) continue;
    if (mark() == start) return false;
    // The cycle may run through what is now taken back, so the refusal stands only if it holds without that.
    status_[refused_.back()] = kAbsent;
    refused_.pop_back();
    undo(start);
    if (try_add(d)) undo(start);
    return false;
  }
  further_uses_.resize(size());
  for (const ChannelDependency& d : dependencies) ++further_uses_[index_of(d)];
  for (; added_.size() > start; added_.pop_back()) --further_uses_[index_of(added_.back())];
  return true;
}

void ChannelDependencyGraph::release(std::span<const ChannelDependency> dependencies) {
  for (const ChannelDependency& d : dependencies) {
    if (std::uint32_t& uses = further_uses_[index_of(d)]; uses > 0) {
      --uses;
    } else {
      erase(d);
    }
  }
}

void ChannelDependencyGraph::set_patience(Patience patience) {
  if (!is_patient() && patience.most_in_vain > 0) forget_refusals();
  patience_ = patience;
}

}  // namespace ibweave::deadlock
