#include "engines/search/balancer.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "engines/tuning.h"
#include "support/parallel.h"
#include "support/random.h"

namespace ibweave::engines {

Balancer::Balancer(const SwitchGraph& graph, const Demand& demand, DestinationTrees trees, double share)
    : graph_(&graph),
      demand_(&demand),
      trees_(std::move(trees)),
      loads_(graph, std::max<Load>(1, static_cast<Load>(share * static_cast<double>(demand.host_cable_load())))) {
  count_loads();
  loads_.rescale();
}

void Balancer::count_loads() {
  PerThread<IdVector<Channel, Load>> sums([&] { return IdVector<Channel, Load>(graph_->channels().size()); });
  parallel_blocks(trees_.size(), 64, [&](std::size_t first, std::size_t last) {
    IdVector<Channel, Load>& sum = sums.local();
    DestinationTree tree(*graph_);
    IdVector<Vertex, Load> flow;
    for (std::size_t i = first; i < last; ++i) {
      if (!trees_.has(i)) continue;
      trees_.load(i, tree);
      demand_->sources(trees_.destination(i), flow);
      tree.accumulate(flow);
      for (const Vertex v : std::span(tree.order).subspan(1)) sum[tree.next[v]] += flow[v];
    }
  });
  sums.for_each([&](const IdVector<Channel, Load>& sum) {
    for (const Channel c : graph_->channels()) loads_.add(c, sum[c]);
  });
}

/// A batch takes one tree from each queue. The hosts of a switch stand in one queue, so they never share a batch, and
/// its search can share work among them.
std::vector<std::vector<std::size_t>> Balancer::deal_queues(Portion portion) {
  std::vector<std::vector<std::size_t>> by_home;
  for (std::size_t i = 0; i < trees_.size(); ++i) {
    if (i == 0 || trees_.destination(i).home != trees_.destination(i - 1).home) by_home.emplace_back();
    by_home.back().push_back(i);
  }
  std::erase_if(
      by_home, [&](const std::vector<std::size_t>& trees) { return (trees.front() + portion.turn) % portion.of != 0; });
  Random(++passes_).shuffle(by_home);
  std::vector<std::vector<std::size_t>> queues(
      std::bit_floor(std::clamp<std::size_t>(by_home.size() / tuning::kHomesPerQueue, 1, tuning::kMostQueues)));
  for (const std::vector<std::size_t>& trees : by_home) {
    std::vector<std::size_t>& shortest = *std::ranges::min_element(queues, {}, &std::vector<std::size_t>::size);
    shortest.insert(shortest.end(), trees.begin(), trees.end());
  }
  return queues;
}

Load Balancer::apply(LoadChanges& changes) {
  Load moved = 0;
  for (const auto& [c, change] : changes.loads) {
    loads_.add(c, change);
    moved += std::abs(change);
  }
  if (shifts_) shifts_->apply(changes.shifts);
  changes.loads.clear();
  changes.shifts.clear();
  return moved;
}

bool Balancer::pass(const RerouterFactory& make_rerouter, const Control& control, const Siblings& siblings,
                    Portion portion) {
  struct alignas(64) Worker {
    std::unique_ptr<Rerouter> rerouter;
    LoadChanges changes;
    bool complete = true;
  };
  loads_.rescale();
  const PassState state{*graph_, *demand_, loads_, shifts_ ? &*shifts_ : nullptr, siblings, passes_};
  const std::vector<std::vector<std::size_t>> queues = deal_queues(portion);
  std::vector<Worker> workers(queues.size());
  for (Worker& worker : workers) worker.rerouter = make_rerouter(state);

  const std::size_t batches = std::ranges::max_element(queues, {}, &std::vector<std::size_t>::size)->size();
  Load moved = 0;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    control.checkpoint("balancing", batch, batches);
    parallel_for(queues.size(), [&](std::size_t q) {
      Worker& worker = workers[q];
      if (batch < queues[q].size() && !worker.rerouter->reroute(trees_, queues[q][batch], worker.changes))
        worker.complete = false;
    });
    for (Worker& worker : workers) moved += apply(worker.changes);
  }
  Load total = 1;
  for (const Channel c : graph_->channels()) total += 2 * loads_[c];
  movement_ = static_cast<double>(moved) / static_cast<double>(total);
  return std::ranges::all_of(workers, &Worker::complete);
}

std::size_t Balancer::settle(const RerouterFactory& make_rerouter, std::size_t most, double settled,
                             const Control& control) {
  std::size_t done = 0;
  for (; done < most && movement_ > settled; ++done) pass(make_rerouter, control);
  return done;
}

void write_host_routes(const SwitchGraph& graph, const Demand& demand, DestinationTrees first,
                       const RerouterFactory& make_rerouter, std::size_t passes, const Control& control,
                       ForwardingTables& tables) {
  std::vector<DestinationTrees> siblings;
  siblings.push_back(std::move(first));
  siblings.back().copy_to(tables);
  for (std::size_t host_class = 0; host_class < demand.classes().size(); ++host_class, siblings.clear()) {
    for (std::size_t lid_offset = siblings.size();; ++lid_offset) {
      DestinationTrees trees(graph, demand.destinations(host_class, lid_offset));
      if (trees.size() == 0) break;
      trees.copy_from(tables);
      Balancer balancer(graph, demand, std::move(trees));
      for (std::size_t pass = 0; pass < passes; ++pass)
        balancer.pass(make_rerouter, control, {siblings, tuning::kSiblingSurcharge * balancer.loads().mean_price()});
      if (siblings.size() == tuning::kMostSiblings) siblings.erase(siblings.begin());
      siblings.push_back(std::move(balancer).take_trees());
      siblings.back().copy_to(tables);
    }
  }
}

}  // namespace ibweave::engines
