// How a request says which parts of a fabric it means, or how many. A set is a Slurm host list, or @FILE with one such
// list a line.
#pragma once

#include <string>
#include <vector>

#include "fabric/name_index.h"
#include "fabric/workload.h"
#include "formats/config/list_files.h"

namespace ibweave::api {

/// Visits a set's one list, or those of its file.
void for_each_list(const std::string& set, const formats::HostListVisitor& visit);

/// The endpoints of a set, in its order and each once.
std::vector<EndpointId> endpoints_of(const NameIndex& names, const std::string& set);

/// The same for a set that must hold nothing but hosts. An option that was not given yields none.
std::vector<EndpointId> hosts_of(const Fabric& fabric, const std::string& set);

struct ExpectedHosts {
  std::vector<EndpointId> present;
  std::vector<std::string> absent;
};
/// As hosts_of(), but a name that the fabric lacks is no error.
ExpectedHosts expected_hosts_of(const Fabric& fabric, const std::string& set);

/// Nothing if there is no `path`.
TrafficMatrix load_traffic(const Fabric& fabric, const std::string& path);

/// The nodes and NODE:PORT cables of some sets.
Equipment equipment_of(const NameIndex& names, const std::vector<std::string>& sets);

/// One of the two is 0.
struct CountOrShare {
  std::size_t count = 0;
  double percent = 0;
};

/// "12" or "2.5%", as the value of `option`.
CountOrShare parse_count_or_share(std::string_view option, std::string_view text);

}  // namespace ibweave::api
