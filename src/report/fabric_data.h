// The fabric as page/data.js reads it. Long lists hold arrays rather than objects, for size.
#pragma once

#include <vector>

#include <nlohmann/json.hpp>

#include "fabric/fabric.h"

namespace ibweave::report {

using PageJson = nlohmann::json;

/// In the page's order, each by the end with the lower id.
std::vector<PortId> cables_between_switches(const Fabric& fabric);

/// `shape`, `switches`, `chassis`, `hosts`, `others`, `cables`, `portLabels` and `madeUpLids`.
PageJson fabric_data(const Fabric& fabric);

}  // namespace ibweave::report
