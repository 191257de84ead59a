#include "tables/lanes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/assert.h"

namespace ibweave {
inline namespace tables {

PathSls::PathSls(IdVector<NodeId, Class> source_class, IdVector<Lid, Class> destination_class)
    : source_class_(std::move(source_class)),
      destination_class_(std::move(destination_class)),
      sls_(std::size_t{std::ranges::max(destination_class_)} + 1, std::size_t{std::ranges::max(source_class_)} + 1,
           Sl(0)) {}

PathSls PathSls::uniform(const Fabric& fabric, Sl sl) {
  PathSls sls(IdVector<NodeId, Class>(fabric.nodes().size()), IdVector<Lid, Class>(fabric.top_lid().index() + 1));
  sls.set(0, 0, sl);
  return sls;
}

void PathSls::set(Class source, Class destination, Sl sl) {
  sls_.row(destination)[source] = sl;
  highest_ = std::max(highest_, sl);
}

PathSls PathSls::copied_from(const IdVector<NodeId, NodeId>& sources, const IdVector<Lid, Lid>& destinations) const {
  if (all_zero()) return {};
  constexpr Class kNone = UINT32_MAX;
  // Classes are numbered afresh, so that a long run of copies does not pile up unused ones.
  const auto renumber = [&](const auto& models, const auto& class_of, auto& new_class_of) {
    std::map<Class, Class> numbers;
    for (const auto model : models) {
      const Class old = model.valid() ? class_of[model] : kNone;
      new_class_of.add(numbers.try_emplace(old, static_cast<Class>(numbers.size())).first->second);
    }
    numbers.erase(kNone);
    return std::vector<std::pair<Class, Class>>(numbers.begin(), numbers.end());
  };
  IdVector<NodeId, Class> source_class;
  IdVector<Lid, Class> destination_class;
  const auto columns = renumber(sources, source_class_, source_class);
  const auto rows = renumber(destinations, destination_class_, destination_class);
  PathSls copy(std::move(source_class), std::move(destination_class));
  for (const auto& [old_row, row] : rows) {
    for (const auto& [old_column, column] : columns) copy.set(column, row, sls_.row(old_row)[old_column]);
  }
  return copy;
}

void Sl2VlTables::set(const Fabric& fabric, SwitchId id, PortNumber in, PortNumber out, LaneMap map) {
  IBWEAVE_ASSERT(fabric.port_id(id, in).valid() && fabric.port_id(id, out).valid());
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

}  // namespace tables
}  // namespace ibweave
