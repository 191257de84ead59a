#include "engines/tree/relief.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "support/bits.h"
#include "support/parallel.h"

namespace ibweave::engines {

Relief::Relief(const UpDownRule& rule, std::span<const EndpointId> hosts, std::size_t lid_offset,
               ForwardingTables& tables, Overload overload, double slack)
    : rule_(rule),
      graph_(rule.graph),
      tables_(tables),
      hops_(graph_.fabric(), tables),
      entries_(graph_, hops_),
      homes_(graph_.fabric().top_lid().index() + 1),
      passages_(graph_.fabric()),
      loads_(count_channel_loads(graph_, hosts, lid_offset, tables, &passages_)),
      shares_(graph_, rule.levels, loads_, overload, slack) {
  for (const Vertex v : graph_.vertices()) {
    for (const EndpointId id : graph_.hosts(v)) {
      const Endpoint& host = graph_.fabric().endpoint(id);
      if (lid_offset < host.lid_count()) homes_[host.lid + lid_offset] = v;
    }
  }
  for (const Channel c : graph_.channels()) port_back_.add(graph_.port_number(graph_.reverse(c)));
}

std::size_t Relief::run(std::size_t passes, const Control& control) {
  constexpr std::size_t kBatch = 32;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    std::vector<Channel> overloaded = graph_.channels().to_vector();
    std::erase_if(overloaded, [&](Channel c) { return loads_[c] <= shares_.limit(c); });
    std::ranges::stable_sort(overloaded, std::greater(), [&](Channel c) { return loads_.prices()[c]; });
    // Finding the users takes longer than moving some, so that is done ahead, on all cores.
    std::vector<std::vector<Destination>> users(kBatch);
    for (std::size_t first = 0; first < overloaded.size(); first += kBatch) {
      control.checkpoint("balancing", first, overloaded.size());
      const std::span batch = std::span(overloaded).subspan(first, std::min(kBatch, overloaded.size() - first));
      parallel_for(batch.size(), [&](std::size_t i) { users[i] = users_of(batch[i]); });
      for (std::size_t i = 0; i < batch.size(); ++i) {
        for (const Destination& destination : users[i]) shed(batch[i], destination);
      }
    }
  }
  return moves_;
}

/// Leaves seldom pass routes on, and to ask all their neighbours takes most of the time.
template <class Visit>
void Relief::for_each_upstream(Vertex v, Lid lid, bool past_leaves, Visit& visit) const {
  if (past_leaves || rule_.levels.of[v] > 0) {
    for (const Channel c : graph_.out(v)) {
      if (tables_.port(graph_.switch_of(graph_.to(c)), lid) == port_back_[c])
        for_each_upstream(graph_.to(c), lid, past_leaves, visit);
    }
  }
  visit(v);
}

Load Relief::flow_through(Vertex v, Lid lid, bool past_leaves) const {
  Load flow = 0;
  const auto count = [&](Vertex source) { flow += std::ssize(graph_.hosts(source)); };
  for_each_upstream(v, lid, past_leaves, count);
  return flow;
}

std::vector<Destination> Relief::users_of(Channel c) const {
  if (loads_[c] <= shares_.limit(c)) return {};
  const std::span<const PortNumber> row = std::as_const(tables_).row(graph_.switch_of(graph_.from(c)));
  const PortNumber port = graph_.port_number(c);
  std::vector<std::pair<Load, Destination>> users;
  for (std::size_t first = 0; first < row.size(); first += kDestinationsPerBlock) {
    for_each_bit(passages_.block(graph_.switch_of(graph_.from(c)), Lid(first)), [&](std::size_t i) {
      const Lid lid(first + i);
      if (lid.index() >= row.size() || row[lid.index()] != port || !homes_[lid].valid()) return;
      const Load flow = flow_through(graph_.from(c), lid, false);
      if (flow > 0) users.push_back({flow, {lid, homes_[lid]}});
    });
  }
  std::ranges::stable_sort(users, {}, [](const auto& user) { return user.first; });
  std::vector<Destination> lightest_first;
  lightest_first.reserve(users.size());
  for (const auto& [flow, destination] : users) lightest_first.push_back(destination);
  return lightest_first;
}

void Relief::shed(Channel overloaded, const Destination& destination) {
  const auto is_overloaded = [&] { return loads_[overloaded] > shares_.limit(overloaded); };
  if (!is_overloaded() || entries_.at(graph_.from(overloaded), destination.lid) != overloaded) return;
  std::vector<Vertex> upstream;
  const auto list = [&](Vertex v) { upstream.push_back(v); };
  for_each_upstream(graph_.from(overloaded), destination.lid, false, list);
  Vertex parent;
  std::size_t stayed = 0;
  for (std::size_t i = 0; i < upstream.size() && is_overloaded(); ++i) {
    const Vertex next = graph_.to(entries_.at(upstream[i], destination.lid));
    if (std::exchange(parent, next) != next) stayed = 0;
    if (stayed < tuning::kSiblingsAsked) stayed = move_if_cheaper(upstream[i], destination) ? 0 : stayed + 1;
  }
}

void Relief::add_load(Channel first, const Destination& destination, Load load) {
  for (Channel c = first; c.valid(); c = entries_.at(graph_.to(c), destination.lid)) loads_.add(c, load);
}

bool Relief::move_if_cheaper(Vertex v, const Destination& destination) {
  for (const Channel c : graph_.out(v)) hops_.prefetch(graph_.switch_of(graph_.to(c)), destination.lid);
  choices_.clear();
  rule_.list_choices(v, destination.home, choices_);
  const Load flow = choices_.size() > 1 ? flow_through(v, destination.lid, true) : 0;
  if (flow == 0) return false;
  const auto cost_over = [&](Channel first, float bound) {
    float cost = 0;
    for (Channel c = first; c.valid() && cost < bound; c = entries_.at(graph_.to(c), destination.lid))
      cost += loads_.price(c, loads_[c] + flow / 2) +
              (loads_[c] + flow > shares_.limit(c) ? tuning::kOverloadSurcharge : 0);
    return cost;
  };
  const Channel present = entries_.at(v, destination.lid);
  add_load(present, destination, -flow);
  Channel best = present;
  float least = tuning::kRerouteHysteresis * cost_over(present, std::numeric_limits<float>::infinity());
  for (const Channel c : choices_) {
    const float cost = cost_over(c, least);
    best = cost < least ? c : best;
    least = std::min(least, cost);
  }
  add_load(best, destination, flow);
  for (Channel c = best; c.valid(); c = entries_.at(graph_.to(c), destination.lid))
    passages_.add(graph_.switch_of(graph_.to(c)), destination.lid);
  tables_.set(graph_.switch_of(v), destination.lid, graph_.port_number(best));
  moves_ += best != present ? 1U : 0U;
  return best != present;
}

}  // namespace ibweave::engines
