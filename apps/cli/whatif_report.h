// What `whatif` finds, as JSON. The text is made from the JSON, so that merged shards print as one sweep would.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/whatif/failure_sweep.h"
#include "cli/json.h"

namespace ibweave::cli {

Json impact_json(const analysis::Impact& impact);
/// The text is made from the JSON, and after a merge without the fabric, so a node with a namesake has `shared_name`.
Json marked_ends_json(const Fabric& fabric, PortId port);
/// `ends` for one cable, `switch` for one switch.
Json part_json(const Fabric& fabric, const Equipment& part);

/// Joins the reports of all shards of a sweep. Throws InputError if one is missing, doubled or of another sweep.
Json merge_shards(const std::vector<std::string>& paths);

/// For single failures: puts the worst first and keeps `top` of them. For random ones: adds `points`. Both get
/// `totals`.
void conclude_sweep(Json& report, std::optional<std::size_t> top);

void print_whatif(const Json& report);

}  // namespace ibweave::cli
