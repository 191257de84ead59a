// What `linktest plan` and `linktest locate` tell the user.
#pragma once

#include <string>
#include <vector>

#include "linktest/locate.h"
#include "linktest/plan.h"
#include "linktest/soak.h"

namespace ibweave::cli {

struct PlanSummary {
  const Fabric& fabric;
  const linktest::LinkPlan& plan;
  bool locate = false;
  std::string folder;  ///< empty if nothing was written
  std::vector<std::string> files;
};

void print_plan_summary(const PlanSummary& summary, bool as_json);

struct LocateSummary {
  const Fabric& fabric;
  const std::vector<linktest::Measurement>& measurements;
  const linktest::Diagnosis& diagnosis;
  linktest::Coverage coverage;
  linktest::LinkPlan follow_up;  ///< tells apart the suspects that the results do not; without rows if there are none
  std::string folder;            ///< where that was written, if anywhere
  std::vector<std::string> files;
};

void print_locate_summary(const LocateSummary& summary, bool as_json);

}  // namespace ibweave::cli
