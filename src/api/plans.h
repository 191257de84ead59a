// Cabling plans, as `lint` takes them.
#pragma once

#include <string>
#include <vector>

#include "api/context.h"
#include "api/json.h"
#include "cabling/comparison.h"

namespace ibweave::api {

struct PlanSources {
  std::vector<std::string> paths;
  std::string columns;   ///< "DEVICE,PORT,DEVICE,PORT" as headings, letters or numbers; found by heading if empty
  std::string adapters;  ///< "mlx5_0,mlx5_3": what a plan means by a host's ports 1, 2 and so on
};

/// The plans count as one.
cabling::Comparison compare_with_plans(const Fabric& fabric, const PlanSources& sources, const Context& context = {});

/// The totals.
Json plan_json(const cabling::Comparison& plan);
std::string describe_plan(const cabling::Comparison& plan);

}  // namespace ibweave::api
