#include <algorithm>

#include "api/linktest.h"

namespace ibweave::api {
namespace {

Json alike_json(const Fabric& fabric, const linktest::LinkPlan& plan) {
  return json_list(plan.alike, [&](const std::vector<PortId>& links) { return links_json(fabric, links); });
}

Json row_json(const Fabric& fabric, const linktest::PlanRow& row) {
  return {
      {"stage", row.stage}, {"from_lid", fabric.endpoint(row.flow.from).lid.index()}, {"to_lid", row.flow.to.index()}};
}

std::string_view gap_key(linktest::Gap gap) {
  return std::ranges::find(linktest::kGaps, gap, &linktest::GapText::gap)->key;
}

/// The rows of some measurements, each with the members of `more(measurement)`.
Json flows_json(const LocateResult& result, const std::vector<std::size_t>& flows,
                Json (*more)(const linktest::Measurement&)) {
  return json_list(flows, [&](std::size_t i) {
    return joined(row_json(result.fabric, result.measurements[i].row), more(result.measurements[i]));
  });
}

Json rate_json(const linktest::Measurement& one) { return {{"gbps", one.gbps.value_or(0)}, {"round", one.round}}; }
Json cause_json(const linktest::Measurement& one) { return {{"cause", gap_key(one.gap)}}; }
Json round_json(const linktest::Measurement& one) { return {{"round", one.round}}; }

}  // namespace

Json to_json(const PlanResult& result) {
  const linktest::LinkPlan& plan = result.plan;
  const auto untestable_json = [&](const linktest::UntestableLink& one) {
    const ObstacleText& text = *std::ranges::find(kObstacles, one.obstacle, &ObstacleText::obstacle);
    return joined(link_json(result.fabric, one.link), {{"cause", text.key}, {"remedy", text.remedy}});
  };
  Json object = {{"stages", plan.stages},
                 {"cover_stages", plan.cover_stages},
                 {"lower_bound", plan.lower_bound},
                 {"flows", plan.rows.size()},
                 {"links", plan.links},
                 {"broken_routes", plan.broken_routes},
                 {"untestable", plan.untestable.size()},
                 {"untestable_links", json_list(plan.untestable, untestable_json)}};
  if (const linktest::StaticFlows& flows = result.static_flows; !flows.text.empty()) {
    object["adaptive"] = {{"flows_stay_static", flows.is_certain},
                          {"static_sl", flows.sl ? Json(flows.sl->index()) : Json()},
                          {"text", flows.text}};
  }
  if (result.locate) object["alike"] = alike_json(result.fabric, plan);
  return object;
}

Json to_json(const LocateResult& result) {
  const Fabric& fabric = result.fabric;
  const linktest::Diagnosis& diagnosis = result.diagnosis;
  const auto suspect_json = [&](const linktest::Suspect& suspect) {
    return joined(link_json(fabric, suspect.there.link),
                  {{"both_directions", suspect.back.blamed},
                   {"host", !linktest::joins_switches(fabric, suspect.there.link)},
                   {"group", suspect.group},
                   {"expected_gbps", suspect.there.expected_gbps},
                   {"rounds", result.rounds_of(suspect)},
                   {"slow_flows", flows_json(result, suspect.flows, rate_json)}});
  };
  const auto lapse_json = [&](const linktest::Lapse& lapse) {
    return joined(row_json(fabric, lapse.row), {{"cause", gap_key(lapse.gap)}, {"missed_rounds", lapse.rounds}});
  };
  return {{"flows", result.coverage.flows},
          {"measured", result.coverage.flows - result.coverage.unmeasured.size()},
          {"rounds", result.coverage.rounds},
          {"results", result.coverage.results},
          {"slow", diagnosis.slow_flows},
          {"efficiency", diagnosis.efficiency},
          {"noise", diagnosis.noise},
          {"slow_throughout", diagnosis.slow_throughout},
          {"suspects", json_list(diagnosis.suspects, suspect_json)},
          {"hidden_links", links_json(fabric, diagnosis.hidden)},
          {"unmeasured_flows", flows_json(result, result.coverage.unmeasured, cause_json)},
          {"partly_measured_flows", json_list(result.coverage.lapses, lapse_json)},
          {"failed_once_flows", flows_json(result, result.coverage.failed_once, round_json)},
          {"unmeasured_links", links_json(fabric, diagnosis.unmeasured)},
          {"unexplained_flows", flows_json(result, diagnosis.unexplained, rate_json)},
          {"retest", json_list(result.follow_up.rows, [&](const auto& row) { return row_json(fabric, row); })},
          {"alike", alike_json(fabric, result.follow_up)}};
}

}  // namespace ibweave::api
