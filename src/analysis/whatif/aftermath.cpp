#include "analysis/whatif/aftermath.h"

#include <algorithm>
#include <map>

#include "fabric/renumbering.h"

namespace ibweave::analysis {
namespace {

constexpr std::size_t kNoIsland = SIZE_MAX;

std::size_t island_of(const Fabric& fabric, EndpointId host) {
  return fabric.endpoint(host).home.valid() ? fabric.islands().of[fabric.endpoint(host).home] : kNoIsland;
}

/// Of the pieces that an island breaks into, the one with the most hosts lives on.
std::vector<EndpointId> hosts_lost_in(const Fabric& fabric, const Fabric& remains) {
  const Renumbering now(fabric, remains);
  std::map<std::size_t, std::map<std::size_t, std::vector<EndpointId>>> by_island_and_piece;
  std::vector<EndpointId> lost;
  for (const EndpointId host : fabric.hosts()) {
    const EndpointId same = now(host);
    if (!same.valid()) {
      lost.push_back(host);
    } else {
      by_island_and_piece[island_of(fabric, host)][island_of(remains, same)].push_back(host);
    }
  }
  for (auto& [island, by_piece] : by_island_and_piece) {
    by_piece.erase(std::ranges::max_element(by_piece, {}, [](const auto& piece) { return piece.second.size(); }));
    for (const auto& [piece, hosts] : by_piece) lost.insert(lost.end(), hosts.begin(), hosts.end());
  }
  std::ranges::sort(lost);
  return lost;
}

}  // namespace

PartName name_part(const Fabric& fabric, PortId port) {
  const NodeId node = fabric.port(port).node;
  return {to_string(fabric.node(node).guid), fabric.node(node).description, fabric.has_namesake(node),
          fabric.port(port).number.index(), std::string(fabric.label(port))};
}

Aftermath take_out(const Fabric& fabric, const Equipment& failed) {
  const FabricBuilder builder = to_builder(fabric, failed);
  if (builder.nodes.empty())
    return {{fabric.hosts().size(), verify::Verdict::kSafe}, {fabric.hosts().begin(), fabric.hosts().end()}};
  Warnings given_already;
  Aftermath after;
  after.lost_hosts = hosts_lost_in(fabric, after.remains.emplace(builder.build(given_already)));
  after.impact.hosts_lost = after.lost_hosts.size();
  return after;
}

}  // namespace ibweave::analysis
