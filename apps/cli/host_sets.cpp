#include "cli/host_sets.h"

#include <set>

#include "fabric/describe.h"
#include "formats/host_list_file.h"

namespace ibweave::cli {
namespace {

void for_each_list(const std::string& set, const ListVisitor& visit) {
  if (set.starts_with('@')) return for_each_line(set.substr(1), visit);
  visit(set, {});
}

}  // namespace

void for_each_line(const std::string& path, const ListVisitor& visit) {
  LineScanner scanner(path);
  read_host_lists(scanner, visit);
}

std::vector<EndpointId> endpoints_of(const NameIndex& names, const std::string& set) {
  std::vector<EndpointId> endpoints;
  std::set<EndpointId> seen;
  for_each_list(set, [&](std::string_view list, const Location& where) {
    for (const EndpointId id : names.endpoints(list, where)) {
      if (seen.insert(id).second) endpoints.push_back(id);
    }
  });
  return endpoints;
}

std::vector<EndpointId> hosts_of(const Fabric& fabric, const std::string& set) {
  if (set.empty()) return {};
  std::vector<EndpointId> hosts = endpoints_of(NameIndex(fabric), set);
  for (const EndpointId id : hosts) {
    if (!fabric.endpoint(id).is_host())
      throw InputError(name_of(fabric, id) + " is not a host", "name only hosts here");
  }
  return hosts;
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
