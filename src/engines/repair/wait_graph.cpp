#include "engines/repair/wait_graph.h"

#include <utility>

namespace ibweave::engines {
namespace {

constexpr std::size_t kShortSearch = 32;  // both in buffers
constexpr std::size_t kMostInVain = 20'000;

}  // namespace

WaitGraph::WaitGraph(const SwitchGraph& graph, std::size_t lanes) : graph_(&graph), lanes_(lanes) {
  std::size_t turns = 0;
  for (const Channel c : graph.channels()) {
    const IdRange<Channel> out = graph.out(graph.to(c));
    places_.add({turns, out[0]});
    turns += out.size();
  }
  status_.resize(turns * lanes * lanes);
}

template <class Visit>
void WaitGraph::for_each_successor(std::size_t from, Visit visit) const {
  const Channel in(from / lanes_);
  const IdRange<Channel> out = graph_->out(graph_->to(in));
  const std::size_t first = index_of({in, out[0], Lane(from % lanes_), Lane(0)});
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (status_[first + i * lanes_ * lanes_ + lane] == kPresent) visit(buffer(out[i], Lane(lane)));
    }
  }
}

bool WaitGraph::settle() {
  const std::size_t buffers = places_.size() * lanes_;
  std::vector<std::uint32_t> waiting_for(buffers);
  for (std::size_t b = 0; b < buffers; ++b) for_each_successor(b, [&](std::size_t next) { ++waiting_for[next]; });
  std::vector<std::size_t> order;
  for (std::size_t b = 0; b < buffers; ++b) {
    if (waiting_for[b] == 0) order.push_back(b);
  }
  rank_.resize(buffers);
  for (std::size_t head = 0; head < order.size(); ++head) {
    rank_[order[head]] = static_cast<Node>(head);
    for_each_successor(order[head], [&](std::size_t next) {
      if (--waiting_for[next] == 0) order.push_back(next);
    });
  }
  const bool acyclic = order.size() == buffers;
  guard_.emplace(buffers, [this, order = std::move(order)](Node node, auto& successors, auto& predecessors) {
    list_neighbours(order[node], successors, predecessors);
  });
  return acyclic;
}

void WaitGraph::list_neighbours(std::size_t b, std::vector<Node>& successors, std::vector<Node>& predecessors) const {
  for_each_successor(b, [&](std::size_t next) { successors.push_back(rank_[next]); });
  const Channel out(b / lanes_);
  for (const Channel back : graph_->out(graph_->from(out))) {
    const Channel in = graph_->reverse(back);
    for (const Lane lane : IdRange<Lane>(0, lanes_)) {
      if (has({in, out, lane, Lane(b % lanes_)})) predecessors.push_back(rank_[buffer(in, lane)]);
    }
  }
}

void WaitGraph::clear() {
  status_.assign(status_.size(), kAbsent);
  refused_.clear();
  added_.clear();
  settle();
}

bool WaitGraph::try_add(const Wait& wait) {
  const std::size_t index = index_of(wait);
  if (status_[index] != kAbsent) return status_[index] == kPresent;
  const Node from = rank_[buffer(wait.in, wait.in_lane)];
  const Node to = rank_[buffer(wait.out, wait.out_lane)];
  IncrementalOrder& guard = guard_.value();
  const bool added = guard.try_add(from, to, is_patient() ? SIZE_MAX : kShortSearch);
  if (is_patient() && guard.last_search() > kShortSearch)
    searched_in_vain_ = added ? 0 : searched_in_vain_ + guard.last_search();
  if (!added) {
    status_[refused_.emplace_back(index)] = kRefused;
    return false;
  }
  added_.push_back(wait);
  status_[index] = kPresent;
  return true;
}

void WaitGraph::forget_refusals() {
  for (const std::size_t index : std::exchange(refused_, {})) status_[index] = kAbsent;
}

bool WaitGraph::is_patient() const {
  return patience_ == Patience::kEndless || (patience_ == Patience::kWaning && searched_in_vain_ < kMostInVain);
}

void WaitGraph::set_patience(Patience patience) {
  if (!is_patient() && patience != Patience::kNone) forget_refusals();
  patience_ = patience;
}

void WaitGraph::undo(std::size_t mark) {
  for (; added_.size() > mark; added_.pop_back()) {
    const Wait& wait = added_.back();
    status_[index_of(wait)] = kAbsent;
    guard_.value().remove(rank_[buffer(wait.in, wait.in_lane)], rank_[buffer(wait.out, wait.out_lane)]);
  }
}

}  // namespace ibweave::engines
