// Which ports the installers tended to use for what. That decides what the wiring cannot: which free port a missing
// cable had, and which of several parallel cables is the wrong one.
#pragma once

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "topology/tree/tiers.h"

namespace ibweave::topology {

class PortConventions {
 public:
  /// `tiers` is null unless the graph is a tree.
  PortConventions(const SwitchGraph& graph, const Tiers* tiers);

  [[nodiscard]] bool knows_levels() const { return tiers_ != nullptr; }

  /// The `count` cables between two switches that fit the conventions least.
  [[nodiscard]] std::vector<Channel> oddest_cables(Vertex a, Vertex b, std::size_t count) const;

  /// Whether most other neighbours of `target` reach it by a port of this number.
  [[nodiscard]] bool is_conventional(PortId port, Vertex target) const;

  /// The likeliest free port of `v` for a cable to `target`, or none.
  [[nodiscard]] PortId free_port(Vertex v, Vertex target) const;
  /// The same for both ends of a cable. They are not offered again.
  std::pair<PortId, PortId> take_free_ports(Vertex a, Vertex b);
  void take(PortId port) { taken_.insert(port); }

 private:
  /// How many of the two adjacent ports lead to the level of `target`.
  [[nodiscard]] std::size_t like_neighbours(PortId port, Vertex target) const;
  [[nodiscard]] bool leads_up(Vertex from, Vertex to) const { return tiers_->level(from) < tiers_->level(to); }
  [[nodiscard]] std::size_t precedents(PortId port, Vertex target) const;
  /// The likeliest first.
  [[nodiscard]] std::vector<PortId> free_ports(Vertex v, Vertex target) const;

  const SwitchGraph& graph_;
  const Fabric& fabric_;
  const Tiers* tiers_;
  std::map<std::pair<PortNumber, PortNumber>, std::size_t> cables_by_ports_;  // outside trees
  std::set<PortId> taken_;
  // Down and up. Where ports were chosen at random, what looks like a convention is chance.
  std::array<bool, 2> has_conventions_ = {true, true};
};

}  // namespace ibweave::topology
