#include "pipeline/readdress.h"

#include <algorithm>

#include "fabric/builder.h"
#include "fabric/switch_graph.h"
#include "tables/changes.h"

namespace ibweave::pipeline {
namespace {

bool lid_ranges_fit(const Fabric& fabric, std::size_t lmc) {
  const std::size_t count = std::size_t{1} << lmc;
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (endpoint.role == Role::kSwitch) continue;
    if (endpoint.lid.index() % count != 0) return false;
    for (std::size_t offset = 1; offset < count; ++offset) {
      const EndpointId owner = fabric.owner(endpoint.lid + offset);
      if (owner.valid() && owner != endpoint.first_plane) return false;
    }
  }
  return true;
}

bool is_of_switch(const Fabric& fabric, Lid lid) {
  return fabric.owner(lid).valid() && fabric.endpoint(fabric.owner(lid)).role == Role::kSwitch;
}

}  // namespace

Fabric with_lmc(const Fabric& fabric, std::size_t lmc, Warnings& warnings) {
  const bool fit = lid_ranges_fit(fabric, lmc);
  FabricBuilder builder = to_builder(fabric);
  for (FabricBuilder::DraftAddress& draft : builder.addresses) {
    const Endpoint& endpoint = fabric.endpoint(fabric.owner(Lid(draft.address.lid)));
    const bool is_switch = endpoint.role == Role::kSwitch;
    if (!is_switch) draft.address.lmc = lmc;
    if (!is_switch && !fit) draft.address.lid = 0;
  }
  forget_assigned_lids(fabric, builder);
  return builder.build(warnings);
}

IdRange<Lid> exposed_lids(const Fabric& fabric) {
  const std::size_t top = fabric.top_lid().index();
  const IdRange<Lid> last(top - top % kLftBlockEntries, top + 1);
  const bool is_held = std::ranges::any_of(last.to_vector(), [&](Lid lid) { return is_of_switch(fabric, lid); });
  return top < kLftBlockEntries || is_held ? IdRange<Lid>(0, 0) : last;
}

std::optional<Fabric> with_top_lid_on_switch(const Fabric& fabric) {
  if (fabric.switches().empty() || is_of_switch(fabric, fabric.top_lid())) return std::nullopt;
  const SwitchGraph graph(fabric, fabric.islands().switches.front());
  const Vertex hub = std::ranges::max(graph.vertices().to_vector(), {}, [&](Vertex v) { return graph.out(v).size(); });
  const Endpoint& moved = fabric.endpoint(Fabric::endpoint_of(graph.switch_of(hub)));
  std::size_t lid = (fabric.top_lid().index() / moved.lid_count() + 1) * moved.lid_count();
  if (moved.lmc == 0 && lid % kLftBlockEntries == 0) ++lid;  // dump_fts would leave that one out
  if (lid > kMaxUnicastLid) return std::nullopt;
  FabricBuilder builder = to_builder(fabric);
  for (FabricBuilder::DraftAddress& draft : builder.addresses) {
    if (draft.address.lid == moved.lid.index()) draft.address.lid = lid;
  }
  Warnings given_already;
  return builder.build(given_already);
}

}  // namespace ibweave::pipeline
