#include "tables/lanes.h"

#include <algorithm>
#include <utility>

namespace ibweave {

PathSls::PathSls(IdVector<NodeId, Class> source_class, IdVector<Lid, Class> destination_class)
    : source_class_(std::move(source_class)),
      destination_class_(std::move(destination_class)),
      sls_(std::size_t{std::ranges::max(destination_class_)} + 1, std::size_t{std::ranges::max(source_class_)} + 1,
           Sl(0)) {}

void PathSls::set(Class source, Class destination, Sl sl) {
  sls_.row(destination)[source] = sl;
  highest_ = std::max(highest_, sl);
}

void Sl2VlTables::set(const Fabric& fabric, SwitchId id, PortNumber in, PortNumber out, LaneMap map) {
  if (empty()) switches_.assign(fabric.switches().size(), {});
  Table& table = switches_[id];
  if (table.ports == 0) {
    table.ports = fabric.ports(id).size();
    table.rows.resize(table.ports * table.ports);
    table.known.resize(table.rows.size());
  }
  const std::size_t row = in.index() * table.ports + out.index();
  table.rows[row] = map;
  table.known[row] = true;
}

}  // namespace ibweave
