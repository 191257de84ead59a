#include "pipeline/with_lmc.h"

#include "fabric/builder.h"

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

}  // namespace ibweave::pipeline
