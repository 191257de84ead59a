#include "cli/host_sets.h"

#include <set>

#include "formats/config/host_list_file.h"

namespace ibweave::cli {
namespace {

template <class Resolve>
std::vector<EndpointId> members_of(const std::string& set, Resolve resolve) {
  std::vector<EndpointId> members;
  std::set<EndpointId> seen;
  for_each_list(set, [&](std::string_view list, const Location& where) {
    for (const EndpointId id : resolve(list, where)) {
      if (seen.insert(id).second) members.push_back(id);
    }
  });
  return members;
}

}  // namespace

void for_each_line(const std::string& path, const ListVisitor& visit) {
  formats::LineScanner scanner(path);
  formats::read_host_lists(scanner, visit);
}

void for_each_list(const std::string& set, const ListVisitor& visit) {
  if (set.starts_with('@')) return for_each_line(set.substr(1), visit);
  visit(set, {});
}

std::vector<EndpointId> endpoints_of(const NameIndex& names, const std::string& set) {
  return members_of(set, [&](std::string_view list, const Location& where) { return names.endpoints(list, where); });
}

std::vector<EndpointId> hosts_of(const Fabric& fabric, const std::string& set) {
  if (set.empty()) return {};
  const NameIndex names(fabric);
  return members_of(set, [&](std::string_view list, const Location& where) { return names.hosts(list, where); });
}

Equipment equipment_of(const NameIndex& names, const std::vector<std::string>& sets) {
  Equipment equipment;
  for (const std::string& set : sets) {
    for_each_list(set,
                  [&](std::string_view list, const Location& where) { names.add_equipment(list, equipment, where); });
  }
  return equipment;
}

}  // namespace ibweave::cli
