#include "api/plans.h"

#include <fmt/core.h>

#include "formats/text/byte_source.h"

namespace ibweave::api {
namespace {

std::vector<std::string> comma_list(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, ",")) items.emplace_back(trim(item));
  return items;
}

}  // namespace

cabling::Comparison compare_with_plans(const Fabric& fabric, const PlanSources& sources, const Context& context) {
  const std::vector<std::string> columns = comma_list(sources.columns);
  if (!sources.columns.empty() && (columns.size() != 4 || std::ranges::count(columns, "") > 0)) {
    throw InputError(fmt::format("--plan-columns: {} is not four columns", excerpt(sources.columns)),
                     "give a device, its port, the far device and its port, as in C,D,G,H");
  }
  return context.with_warnings([&](Warnings& warnings) {
    cabling::Plan plan;
    for (const std::string& path : sources.paths)
      cabling::read_plan(cabling::read_plan_bytes(path), formats::input_name(path), columns, plan, warnings);
    return cabling::compare(fabric, plan, comma_list(sources.adapters), warnings);
  });
}

Json plan_json(const cabling::Comparison& plan) {
  return {{"cables", plan.planned},
          {"matched", plan.matched},
          {"missing", plan.missing},
          {"mismatched", plan.mismatched},
          {"unplanned", plan.unplanned.size()}};
}

std::string describe_plan(const cabling::Comparison& plan) {
  std::string text = fmt::format("{} of {} match{}", with_commas(plan.matched), counted(plan.planned, "cable"),
                                 plan.planned == 1 ? "es" : "");
  for (const auto& [count, state] :
       {std::pair(plan.missing, "missing"), {plan.mismatched, "miscabled"}, {plan.unplanned.size(), "unplanned"}}) {
    if (count > 0) text += fmt::format(", {} {}", with_commas(count), state);
  }
  return text;
}

}  // namespace ibweave::api
