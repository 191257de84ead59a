#include "engines/repair/wait_graph.h"

namespace ibweave {

WaitGraph::WaitGraph(const SwitchGraph& graph, std::size_t lanes) : graph_(&graph), lanes_(lanes) {
  std::size_t turns = 0;
  for (const Channel c : graph.channels()) {
    const IdRange<Channel> out = graph.out(graph.to(c));
    places_.add({turns, out[0]});
    turns += out.size();
  }
  present_.resize(turns * lanes * lanes);
  refused_.resize(present_.size());
}

template <class Visit>
void WaitGraph::for_each_successor(std::size_t from, Visit visit) const {
  const Channel in(from / lanes_);
  const IdRange<Channel> out = graph_->out(graph_->to(in));
  const std::size_t first = index_of({in, out[0], Lane(from % lanes_), Lane(0)});
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (present_[first + i * lanes_ * lanes_ + lane]) visit(buffer(out[i], Lane(lane)));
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
    rank_[order[head]] = static_cast<CycleGuard::Node>(head);
    for_each_successor(order[head], [&](std::size_t next) {
      if (--waiting_for[next] == 0) order.push_back(next);
    });
  }
  return order.size() == buffers;
}

CycleGuard& WaitGraph::guard() {
  if (!guard_) {
    CycleGuard& fresh = guard_.emplace(rank_.size());
    for (const Channel c : graph_->channels())
      fresh.reserve(rank_[buffer(c, Lane(0))], graph_->out(graph_->to(c)).size());
    for (std::size_t b = 0; b < rank_.size(); ++b) {
      for_each_successor(b, [&](std::size_t next) { fresh.try_add(rank_[b], rank_[next]); });
    }
  }
  return *guard_;
}

bool WaitGraph::try_add(const Wait& wait) {
  const std::size_t index = index_of(wait);
  if (present_[index] || refused_[index]) return present_[index];
  const CycleGuard::Node from = rank_[buffer(wait.in, wait.in_lane)];
  const CycleGuard::Node to = rank_[buffer(wait.out, wait.out_lane)];
  if ((guard_ || from >= to) && !guard().try_add(from, to)) {
    refused_[index] = true;
    return false;
  }
  added_.push_back(wait);
  present_[index] = true;
  return true;
}

void WaitGraph::undo(std::size_t mark) {
  for (; added_.size() > mark; added_.pop_back()) {
    const Wait& wait = added_.back();
    present_[index_of(wait)] = false;
    if (guard_) guard_->remove(rank_[buffer(wait.in, wait.in_lane)], rank_[buffer(wait.out, wait.out_lane)]);
  }
}

}  // namespace ibweave
