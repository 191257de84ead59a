// How a request says which parts of a fabric it means, or how many. A set is a Slurm host list, or @FILE with one such
// list a line.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "api/context.h"
#include "fabric/name_index.h"
#include "fabric/workload.h"
#include "formats/config/list_files.h"

namespace ibweave::api {

/// Visits a set's one list, or those of its file.
void for_each_list(const std::string& set, const formats::HostListVisitor& visit);

/// The endpoints of a set, in its order and each once.
std::vector<EndpointId> endpoints_of(const NameIndex& names, const std::string& set);

/// The same, with each as often as it is named.
std::vector<EndpointId> endpoints_in_turn(const NameIndex& names, const std::string& set);

/// As endpoints_of(), for a set that must hold nothing but hosts. An option that was not given yields none.
std::vector<EndpointId> hosts_of(const Fabric& fabric, const std::string& set);

struct ExpectedHosts {
  std::vector<EndpointId> present;
  std::vector<std::string> absent;
};
/// As hosts_of(), but a name that the fabric lacks is no error.
ExpectedHosts expected_hosts_of(const Fabric& fabric, const std::string& set);

/// A file, or a matrix in memory.
struct TrafficSource {
  std::string path;
  std::shared_ptr<const TrafficMatrix> given;

  [[nodiscard]] bool empty() const { return path.empty() && !given; }
  bool operator==(const TrafficSource&) const = default;
};

/// Nothing if the source is empty.
TrafficMatrix load_traffic(const Fabric& fabric, const TrafficSource& source);
/// `weights` has a row for each sender and a column for each receiver, in the order of `hosts`. Throws InputError.
TrafficMatrix traffic_of_weights(std::span<const EndpointId> hosts, std::span<const double> weights);

/// The nodes and NODE:PORT cables of some sets.
Equipment equipment_of(const NameIndex& names, const std::vector<std::string>& sets);

/// The fabric after a failure.
Fabric without(const Fabric& fabric, const Equipment& failed, const Context& context = {});

/// One of the two is 0.
struct CountOrShare {
  std::size_t count = 0;
  double percent = 0;
};

/// "12" or "2.5%", as the value of `option`.
CountOrShare parse_count_or_share(std::string_view option, std::string_view text);

}  // namespace ibweave::api
