// Which findings matter to some of a fabric's hosts.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lint/lint.h"

namespace ibweave::lint {

/// Those on these hosts, on their switches and, in a tree, on the switches above; outside trees, on their whole island.
/// `absent` are the names of further ones that the fabric lacks.
std::vector<LintFinding> keep_those_of_hosts(const Fabric& fabric, const std::vector<LintFinding>& findings,
                                             std::span<const EndpointId> hosts, std::span<const std::string> absent);

}  // namespace ibweave::lint
