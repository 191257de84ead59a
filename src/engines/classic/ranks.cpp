#include "engines/classic/ranks.h"

#include <fmt/core.h>

#include "fabric/describe.h"

namespace ibweave::engines {

Ranks rank_from(const SwitchGraph& graph, std::span<const SwitchId> sources) {
  std::vector<Vertex> vertices;
  for (const SwitchId id : sources) vertices.push_back(graph.vertex_of(id));
  Ranks ranks;
  for (const std::uint32_t hops : hops_from(graph, vertices)) ranks.add(hops);
  return ranks;
}

std::string describe_rank(const Fabric& fabric, SwitchId id, std::uint32_t rank, std::string_view detail) {
  return fmt::format("rank {}  {}{} {}", rank == kUnreached ? "-" : std::to_string(rank), detail,
                     to_string(fabric.node(id).guid), quoted_description(fabric.node(id)));
}

}  // namespace ibweave::engines
