#include "engines/search/destination_trees.h"

#include <algorithm>
#include <utility>

#include "support/parallel.h"

namespace ibweave::engines {

DestinationTrees::DestinationTrees(const SwitchGraph& graph, std::vector<Destination> destinations)
    : graph_(&graph),
      destinations_(std::move(destinations)),
      index_of_(graph.fabric().top_lid().index() + 1),
      offsets_(destinations_.size(), graph.vertices().size(), std::uint8_t{0}),
      present_(destinations_.size()) {
  for (std::size_t i = 0; i < size(); ++i) index_of_[destinations_[i].lid] = static_cast<std::uint16_t>(i);
}

void DestinationTrees::load_entries(std::size_t i, DestinationTree& tree) const {
  IBWEAVE_ASSERT(has(i));
  const std::span<const std::uint8_t> offsets = offsets_.row(i);
  for (const Vertex v : graph_->vertices()) tree.next[v] = graph_->out(v)[offsets[v.index()]];
  tree.home = destinations_[i].home;
  tree.next[tree.home] = Channel();
}

void DestinationTrees::load(std::size_t i, DestinationTree& tree) const {
  load_entries(i, tree);
  tree.sort();
}

void DestinationTrees::load(std::size_t i, DestinationTree& tree, const std::vector<Vertex>& order) const {
  load_entries(i, tree);
  tree.order = order;
  IBWEAVE_ASSERT(tree.is_complete());
}

void DestinationTrees::store(std::size_t i, const DestinationTree& tree) {
  IBWEAVE_ASSERT(tree.home == destinations_[i].home && tree.is_complete());
  const std::span<std::uint8_t> offsets = offsets_.row(i);
  // A byte may alias anything, so the loop is vectorised only over plain pointers.
  const Channel* const next = &tree.next[Vertex(0)];
  const Channel* const first = graph_->first_channels().data();
  for (std::size_t v = 0; v < offsets.size(); ++v)
    offsets[v] = static_cast<std::uint8_t>(next[v].index() - first[v].index());
  offsets[destinations_[i].home.index()] = 0;
  present_[i] = 1;
}

void DestinationTrees::copy_tree(std::size_t i, const DestinationTrees& other, std::size_t other_index) {
  std::ranges::copy(other.offsets_.row(other_index), offsets_.row(i).begin());
  present_[i] = 1;
}

/// Tables run by switch and trees by destination, so this works in tiles that fit the cache.
template <class Visit>
void DestinationTrees::for_each_entry(Visit visit) const {
  constexpr std::size_t kTile = 64;
  parallel_blocks(graph_->vertices().size(), kTile, [&](std::size_t first, std::size_t last) {
    for (std::size_t start = 0; start < size(); start += 4 * kTile) {
      for (const Vertex v : IdRange<Vertex>(first, last)) visit(v, start, std::min(size(), start + 4 * kTile));
    }
  });
}

void DestinationTrees::copy_from(const ForwardingTables& tables) {
  const Fabric& fabric = graph_->fabric();
  IdVector<PortId, std::uint8_t> offset_at(fabric.switch_ports().size());
  for (const Channel c : graph_->channels()) offset_at[graph_->port(c)] = static_cast<std::uint8_t>(graph_->offset(c));
  for_each_entry([&](Vertex v, std::size_t first, std::size_t last) {
    const std::span<const PortNumber> row = tables.row(graph_->switch_of(v));
    const IdRange<PortId> ports = fabric.ports(graph_->switch_of(v));
    for (std::size_t i = first; i < last; ++i)
      offsets_.row(i)[v.index()] = offset_at[ports[row[destinations_[i].lid.index()].index()]];
  });
  std::ranges::fill(present_, 1);
}

void DestinationTrees::copy_to(ForwardingTables& tables) const {
  const Fabric& fabric = graph_->fabric();
  IdVector<Channel, PortNumber> number(graph_->channels().size());
  for (const Channel c : graph_->channels()) number[c] = graph_->port_number(c);
  for_each_entry([&](Vertex v, std::size_t first, std::size_t last) {
    const std::span<PortNumber> row = tables.row(graph_->switch_of(v));
    for (std::size_t i = first; i < last; ++i) {
      const auto [lid, home] = destinations_[i];
      row[lid.index()] = v == home ? fabric.endpoint(fabric.owner(lid)).home_port : number[next(i, v)];
    }
  });
}

}  // namespace ibweave::engines
