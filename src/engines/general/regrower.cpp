#include "engines/general/regrower.h"

#include <algorithm>

#include "engines/tuning.h"

namespace ibweave::engines {

Regrower::Regrower(const PassState& pass, std::unique_ptr<TreeSearch> search, Limits limits)
    : graph_(pass.graph),
      demand_(pass.demand),
      loads_(pass.loads),
      siblings_(pass.siblings),
      search_(std::move(search)),
      limits_(limits),
      old_(graph_),
      new_(graph_),
      attempt_(graph_),
      pinned_(graph_.vertices().size()),
      admitted_(graph_.vertices().size()),
      full_(graph_.channels().size()) {}

bool Regrower::reroute(DestinationTrees& trees, std::size_t i, LoadChanges& changes) {
  const Destination& destination = trees.destination(i);
  demand_.sources(destination, sent_);
  old_flow_ = sent_;
  if (trees.has(i)) {
    trees.load(i, old_);
    old_.accumulate(old_flow_);
    if (limits_ == Limits::kRestored && !exceeds_a_limit(old_, old_flow_)) return true;
  } else {
    old_.next.fill(Channel());
  }
  prices_ = loads_.prices();
  discount_own_load();
  siblings_.for_each_surcharge(graph_, destination, [&](Channel c, float amount) { prices_[c] += amount; });

  new_.home = attempt_.home = destination.home;
  if (!search_->grow(prices_, pinned_, new_)) return false;
  measure_new_tree();
  if (limits_ != Limits::kIgnored && exceeds_a_limit(new_, new_flow_)) split_up();
  trees.store(i, new_);
  for (const Vertex v : graph_.vertices()) changes.move(old_.next[v], old_flow_[v], new_.next[v], new_flow_[v]);
  return true;
}

void Regrower::discount_own_load() {
  for (const Vertex v : graph_.vertices()) {
    const Channel c = old_.next[v];
    if (old_flow_[v] != 0 && c.valid())
      prices_[c] = tuning::kRerouteHysteresis * loads_.price(c, loads_[c] - old_flow_[v]);
  }
}

void Regrower::measure_new_tree() {
  new_flow_ = sent_;
  new_.accumulate(new_flow_);
}

/// Only a channel that this tree itself takes over the limit counts: prices already speak for the others' load.
bool Regrower::exceeds_a_limit(const DestinationTree& tree, const IdVector<Vertex, Load>& flow) const {
  for (const Vertex v : graph_.vertices()) {
    const Channel c = tree.next[v];
    if (!c.valid() || flow[v] <= sent_[v] || full_[c] != 0) continue;
    if (load_of_others(v, c) + flow[v] > loads_.limit(c) && tuning::kLightTree * flow[v] > loads_.limit(c)) return true;
  }
  return false;
}

/// A cheapest tree takes no account of its own weight: all sources crowd onto the one best way in. So sources are
/// admitted while there is room and their paths pinned; channels that fill up become dear, and the other sources search
/// again.
void Regrower::split_up() {
  waiting_.clear();
  for (const Vertex v : graph_.vertices()) {
    if (sent_[v] != 0) waiting_.push_back(v);
  }
  for (round_ = 1; round_ <= tuning::kMostSplits; ++round_) {
    // Neighbours in the tree go together, so that it is cut into few large parts.
    std::vector<Vertex> sources = std::exchange(waiting_, {});
    std::ranges::sort(sources, {}, [&](Vertex v) { return std::pair(graph_.to(new_.next[v]), v); });
    for (const Vertex source : sources) admit(source);
    if (waiting_.empty() || !search_->grow(prices_, pinned_, attempt_)) break;
    std::swap(new_, attempt_);
    measure_new_tree();
    if (!exceeds_a_limit(new_, new_flow_)) break;
  }
  pinned_.fill(Channel());
  admitted_.fill(0);
  full_.fill(0);
}

void Regrower::admit(Vertex source) {
  for (Vertex v = source; new_.next[v].valid(); v = graph_.to(new_.next[v])) {
    const Channel c = new_.next[v];
    const bool unavoidable = full_[c] != 0 && full_[c] < round_;
    if (unavoidable || v == source || load_of_others(v, c) + admitted_[v] + sent_[source] <= loads_.limit(c)) continue;
    if (full_[c] == 0) prices_[c] += tuning::kFullSurcharge;
    full_[c] = round_;
    waiting_.push_back(source);
    return;
  }
  for (Vertex v = source; new_.next[v].valid(); v = graph_.to(new_.next[v])) {
    pinned_[v] = new_.next[v];
    admitted_[v] += sent_[source];
  }
}

}  // namespace ibweave::engines
