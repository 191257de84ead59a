// Rows of FROM TO WEIGHT, where FROM and TO are sets of hosts.
#pragma once

#include <functional>
#include <string>

#include "fabric/workload.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// The hosts of a set, each once.
using HostsOfSet = std::function<std::vector<EndpointId>(const std::string& set, const Location& where)>;

/// There must be a row with some weight.
TrafficMatrix read_traffic(LineScanner& scanner, const HostsOfSet& hosts_of);

}  // namespace ibweave::formats
