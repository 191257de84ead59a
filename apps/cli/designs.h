// Several fabrics side by side, for `info` and `score`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/designs.h"

namespace ibweave::cli {

/// The further fabrics are read with the options of the first, one at a time. They are scored if there is a request.
api::Designs compare_designs(api::FabricSource source, std::vector<std::string> more,
                             std::optional<api::ScoreRequest> request);

void print_designs(const api::Designs& designs);

/// "1.5:1".
std::string describe_ratio(double ratio);

}  // namespace ibweave::cli
