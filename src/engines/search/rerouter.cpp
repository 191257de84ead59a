#include "engines/search/rerouter.h"

#include <algorithm>

#include "engines/tuning.h"

namespace ibweave::engines {

Rerouter::Rerouter(const SwitchGraph& graph, const Demand& demand, const ChannelLoads& loads)
    : graph_(graph),
      demand_(demand),
      loads_(loads),
      old_(graph),
      new_(graph),
      attempt_(graph),
      pinned_(graph.vertices().size()),
      admitted_(graph.vertices().size()),
      full_(graph.channels().size()) {}

void Rerouter::refresh(std::size_t version) {
  if (std::exchange(version_, version) != version) prices_ = loads_.prices();
}

bool Rerouter::reroute(DestinationTrees& trees, std::size_t i, TreeSearch& search, const RerouteRules& rules,
                       LoadChanges& changes) {
  const Destination& destination = trees.destination(i);
  demand_.sources(destination, sent_);
  old_flow_ = sent_;
  if (trees.has(i)) {
    trees.load(i, old_);
    old_.accumulate(old_flow_);
    discount_own_load();
  } else {
    old_.next.fill(Channel());
  }
  surcharge_siblings(destination, rules);

  new_.home = attempt_.home = destination.home;
  const bool grown = search.grow(prices_, pinned_, new_);
  if (grown) {
    measure_new_tree();
    if (rules.respect_limits && exceeds_a_limit()) split_up(search);
    trees.store(i, new_);
    for (const Vertex v : graph_.vertices()) {
      if (old_.next[v] == new_.next[v] && old_flow_[v] == new_flow_[v]) continue;
      if (old_flow_[v] != 0 && old_.next[v].valid()) changes.emplace_back(old_.next[v], -old_flow_[v]);
      if (new_flow_[v] != 0 && new_.next[v].valid()) changes.emplace_back(new_.next[v], new_flow_[v]);
    }
  }
  for (const Channel c : repriced_) {
    prices_[c] = loads_.prices()[c];
    full_[c] = 0;
  }
  repriced_.clear();
  return grown;
}

void Rerouter::set_price(Channel c, float price) {
  prices_[c] = price;
  repriced_.push_back(c);
}

void Rerouter::discount_own_load() {
  for (const Vertex v : graph_.vertices()) {
    const Channel c = old_.next[v];
    if (old_flow_[v] != 0 && c.valid())
      set_price(c, tuning::kRerouteHysteresis * loads_.price(c, loads_[c] - old_flow_[v]));
  }
}

void Rerouter::surcharge_siblings(const Destination& destination, const RerouteRules& rules) {
  const Lid base = graph_.fabric().endpoint(graph_.fabric().owner(destination.lid)).lid;
  for (const DestinationTrees& siblings : rules.siblings) {
    const std::size_t i = siblings.index_of(base + static_cast<std::size_t>(&siblings - rules.siblings.data()));
    for (const Vertex v : graph_.vertices()) {
      if (v == destination.home) continue;
      const Channel used = siblings.next(i, v);
      for (const Channel c : graph_.out(v)) {
        if (graph_.to(c) == graph_.to(used))
          set_price(c, prices_[c] + rules.sibling_surcharge * (c == used ? 1 : tuning::kParallelShare));
      }
    }
  }
}

void Rerouter::measure_new_tree() {
  new_flow_ = sent_;
  new_.accumulate(new_flow_);
}

/// Only a channel that this tree itself takes over the limit counts: prices already speak for the others' load.
bool Rerouter::exceeds_a_limit() const {
  for (const Vertex v : graph_.vertices()) {
    const Channel c = new_.next[v];
    if (!c.valid() || new_flow_[v] <= sent_[v] || full_[c] != 0) continue;
    if (load_of_others(v, c) + new_flow_[v] > loads_.limit(c) && tuning::kLightTree * new_flow_[v] > loads_.limit(c))
      return true;
  }
  return false;
}

/// A cheapest tree takes no account of its own weight: all sources crowd onto the one best way in. So sources are
/// admitted while there is room and their paths pinned; channels that fill up become dear, and the other sources search
/// again.
void Rerouter::split_up(TreeSearch& search) {
  waiting_.clear();
  for (const Vertex v : graph_.vertices()) {
    if (sent_[v] != 0) waiting_.push_back(v);
  }
  for (round_ = 1; round_ <= tuning::kMostSplits; ++round_) {
    // Neighbours in the tree go together, so that it is cut into few large parts.
    std::vector<Vertex> sources = std::exchange(waiting_, {});
    std::ranges::sort(sources, {}, [&](Vertex v) { return std::pair(graph_.to(new_.next[v]), v); });
    for (const Vertex source : sources) admit(source);
    if (waiting_.empty() || !search.grow(prices_, pinned_, attempt_)) break;
    std::swap(new_, attempt_);
    measure_new_tree();
    if (!exceeds_a_limit()) break;
  }
  pinned_.fill(Channel());
  admitted_.fill(0);
}

void Rerouter::admit(Vertex source) {
  for (Vertex v = source; new_.next[v].valid(); v = graph_.to(new_.next[v])) {
    const Channel c = new_.next[v];
    const bool unavoidable = full_[c] != 0 && full_[c] < round_;
    if (unavoidable || v == source || load_of_others(v, c) + admitted_[v] + sent_[source] <= loads_.limit(c)) continue;
    if (full_[c] == 0) set_price(c, prices_[c] + tuning::kFullSurcharge);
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
