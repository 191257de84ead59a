#include "cli/designs.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/console.h"

namespace ibweave::cli {
namespace {

void add_design_row(const api::Designs& designs, const std::string& heading, const auto& cell, Table& rows) {
  std::vector<std::string>& row = rows.emplace_back(1, heading);
  for (const api::Design& design : designs.fabrics) row.push_back(cell(design));
}

std::string shape_cell(const api::Design& design) {
  if (design.islands.empty()) return "-";
  const api::Island& main = design.islands.front();
  return fmt::format("{}{}{}", main.levels.empty() ? "" : fmt::format("{}-level ", main.levels.size()),
                     to_string(main.kind),
                     design.islands.size() > 1 ? fmt::format(", 1 of {}", design.islands.size()) : "");
}

void add_equipment_rows(const api::Designs& designs, Table& rows) {
  const auto add_count = [&](const std::string& heading, std::size_t api::Size::*count) {
    add_design_row(
        designs, heading, [&](const api::Design& one) { return with_commas(one.size.*count); }, rows);
  };
  add_design_row(designs, "Shape", shape_cell, rows);
  add_count("Hosts", &api::Size::hosts);
  add_count("Switches", &api::Size::switches);
  add_count("Cables", &api::Size::cables);
  add_count("  between switches", &api::Size::switch_cables);
  if (std::ranges::any_of(designs.fabrics, [](const api::Design& one) { return one.size.chassis_cables > 0; }))
    add_count("  of those, inside a chassis", &api::Size::chassis_cables);
  const auto ratio = [](const api::Design& one) {
    return one.size.oversubscription ? describe_ratio(*one.size.oversubscription) : "-";
  };
  add_design_row(designs, "Oversubscription", ratio, rows);
}

void add_routing_rows(const api::Designs& designs, const std::string& name, Table& rows) {
  using Scored = const api::ScoredRouting&;
  const auto add = [&](const std::string& heading, const auto& figure, const char* otherwise = "-") {
    const auto cell = [&](const api::Design& design) -> std::string {
      const auto found = std::ranges::find(design.routings, name, &api::ScoredRouting::name);
      return found == design.routings.end() ? otherwise : figure(*found);
    };
    add_design_row(designs, heading, cell, rows);
  };
  const auto verdict = [](Scored one) -> std::string {
    if (!one.verification) return "ideal";
    return fmt::format("{}, {}", to_string(one.verification->verdict(verify::Traffic::kBetweenHosts)),
                       counted(one.verification->lanes, "lane"));
  };
  add("Routed by " + name, verdict, "refused");
  add("  effective bisection bandwidth", [](Scored one) { return fmt::format("{:.3f}", one.score.ebb.bandwidth); });
  add("  shift bandwidth", [](Scored one) { return fmt::format("{:.3f}", one.score.shift.bandwidth); });
  add("  routes on the busiest link", [](Scored one) { return rounded(one.score.max_routes); });
  add("  mean hops", [](Scored one) { return fmt::format("{:.3f}", one.score.mean_hops); });
  if (designs.has_traffic())
    add("  given traffic: bandwidth", [](Scored one) { return fmt::format("{:.3f}", one.traffic.value().bandwidth); });
}

}  // namespace

api::Designs compare_designs(api::FabricSource source, std::vector<std::string> more,
                             std::optional<api::ScoreRequest> request) {
  more.insert(more.begin(), source.path);
  api::refuse_shared_standard_input(more);
  api::Designs designs(std::move(request), console());
  for (const std::string& path : more) {
    source.path = path;
    designs.add(formats::input_name(path), designs.load(source, console()), console());
  }
  return designs;
}

void print_designs(const api::Designs& designs) {
  Table rows;
  add_design_row(
      designs, "", [](const api::Design& one) { return printable(one.name); }, rows);
  add_equipment_rows(designs, rows);
  for (const std::string& name : designs.routing_names()) add_routing_rows(designs, name, rows);
  print_table(rows);
  for (const api::Design& design : designs.fabrics) {
    for (const auto& [engine, reason] : design.refusals)
      print_field("Refused", printable(fmt::format("{} by {}: {}", design.name, engine, reason)));
  }
}

std::string describe_ratio(double ratio) { return fmt::format("{:.3g}:1", ratio); }

}  // namespace ibweave::cli
