#include "tables/carry_over.h"

#include <algorithm>

#include "fabric/renumbering.h"
#include "support/parallel.h"

namespace ibweave {
inline namespace tables {
namespace {

/// For each LID of `after`, the one that its owner had before.
IdVector<Lid, Lid> former_lids(const Fabric& before, const Fabric& after) {
  IdVector<Lid, Lid> former(after.top_lid().index() + 1);
  for (const EndpointId id : after.endpoints()) {
    const EndpointId old = Renumbering(after, before)(id);
    if (!old.valid()) continue;
    const IdRange<Lid> lids = after.endpoint(id).lids();
    const IdRange<Lid> old_lids = before.endpoint(old).lids();
    for (std::size_t i = 0; i < std::min(lids.size(), old_lids.size()); ++i) former[lids[i]] = old_lids[i];
  }
  return former;
}

/// LIDs that were consecutive before too, or that are all new.
struct LidRun {
  std::size_t first = 0;
  std::size_t size = 0;
  Lid former;
};

std::vector<LidRun> runs_of(const IdVector<Lid, Lid>& former) {
  std::vector<LidRun> runs{{}};
  for (const Lid lid : former.ids()) {
    const LidRun& last = runs.back();
    if (former[lid] != (last.former.valid() ? last.former + last.size : Lid()))
      runs.push_back({lid.index(), 0, former[lid]});
    ++runs.back().size;
  }
  return runs;
}

/// `from` is empty for a new switch.
void copy_row(std::span<const PortNumber> from, std::span<const LidRun> runs, std::span<PortNumber> to) {
  for (const LidRun& run : runs) {
    if (run.former.valid() && !from.empty()) {
      std::copy_n(&from[run.former.index()], run.size, &to[run.first]);
    } else {
      std::ranges::fill(to.subspan(run.first, run.size), PortNumber());
    }
  }
}

void copy_sl2vl(const Fabric& before, SwitchId old, const Sl2VlTables& from, const Fabric& after, SwitchId id,
                Sl2VlTables& to) {
  const IdRange<PortNumber> ports(0, std::min(before.ports(old).size(), after.ports(id).size()));
  for (const PortNumber in : ports) {
    for (const PortNumber out : ports) {
      if (const std::optional map = from.map(old, in, out)) to.set(after, id, in, out, *map);
    }
  }
}

void copy_groups(const AdaptiveGroups& from, SwitchId old, const IdVector<Lid, Lid>& former_lid, SwitchId id,
                 AdaptiveGroups& to) {
  for (const GroupPlace place : IdRange<GroupPlace>(1, from.of(old).size()))
    to.add_group(id, from.of(old)[place].number, from.ports(from.of(old)[place].ports));
  for (const Lid lid : former_lid.ids()) {
    if (const Lid was = former_lid[lid]; was.valid()) to.set(id, lid, from.state(old, was), from.place(old, was));
  }
}

}  // namespace

Routing carry_over(const Fabric& before, const Routing& routing, const Fabric& after) {
  IdVector<NodeId, NodeId> former_node;
  for (const NodeId id : after.nodes()) former_node.add(Renumbering(after, before)(id));
  const auto former_switch = [&](SwitchId id) { return before.as_switch(former_node[Fabric::node_of(id)]); };
  const IdVector<Lid, Lid> former_lid = former_lids(before, after);
  const std::vector<LidRun> runs = runs_of(former_lid);

  Routing carried{ForwardingTables(after, Uninitialised{}), routing.path_sls.copied_from(former_node, former_lid)};
  parallel_blocks(after.switches().size(), 32, [&](std::size_t first, std::size_t last) {
    for (const SwitchId id : IdRange<SwitchId>(first, last)) {
      const SwitchId old = former_switch(id);
      copy_row(old.valid() ? routing.tables.row(old) : std::span<const PortNumber>(), runs, carried.tables.row(id));
    }
  });
  if (!routing.groups.empty()) carried.groups = AdaptiveGroups(after);
  for (const SwitchId id : after.switches()) {
    const SwitchId old = former_switch(id);
    if (old.valid() && routing.sl2vl.has_rows(old)) copy_sl2vl(before, old, routing.sl2vl, after, id, carried.sl2vl);
    if (old.valid() && !routing.groups.empty()) copy_groups(routing.groups, old, former_lid, id, carried.groups);
  }
  const Renumbering now(before, after);
  for (const EndpointId host : routing.host_order) carried.host_order.push_back(host.valid() ? now(host) : host);
  carried.escape_tree = now(routing.escape_tree);
  std::erase_if(carried.escape_tree, [&](PortId port) { return !after.peer_switch(port).valid(); });
  carried.provenance = routing.provenance;
  if (!carried.provenance) return carried;
  for (const SwitchId id : after.switches()) {
    const SwitchId old = former_switch(id);
    carried.tables.set_partial(id, old.valid() && routing.tables.is_partial(old));
  }
  std::vector<SwitchId>& missing = carried.provenance->missing_tables;
  for (SwitchId& id : missing) id = now(id);
  std::erase(missing, SwitchId());
  return carried;
}

}  // namespace tables
}  // namespace ibweave
