#include "api/score.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "cli/designs.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

bool has_mixed_rates(const Fabric& fabric) {
  if (fabric.hosts().empty()) return false;
  const std::uint32_t reference = reference_rate(fabric);
  return std::ranges::any_of(fabric.cables(), [&](PortId id) { return fabric.megabits_per_second(id) != reference; });
}

/// Adds a row to a table that has a column for each routing.
using AddRow =
    std::function<void(const std::string& heading, const std::function<std::string(const api::ScoredRouting&)>&)>;

/// " +3.1%" against the first routing, and nothing for that one.
std::string change_of(const api::ScoreResult& result, const api::ScoredRouting& routing, const auto& figure) {
  const api::ScoredRouting& first = result.routings.front();
  const std::optional change =
      api::percent_change(static_cast<double>(figure(first)), static_cast<double>(figure(routing)));
  return &routing == &first || !change ? "" : fmt::format(" {:+.1f}%", *change);
}

using Pattern = analysis::PatternScore analysis::Score::*;
using Scored = const api::ScoredRouting&;

std::string heading_of(Scored routing) {
  return printable(routing.name) + (routing.kind == api::RoutingKind::kIdeal ? " (ideal)" : "");
}

std::string bandwidth_cell(const api::ScoreResult& result, Scored routing, Pattern pattern, bool with_worst = false) {
  const analysis::PatternScore& score = routing.score.*pattern;
  return fmt::format(
      "{:.3f}{}{}", score.bandwidth,
      with_worst ? fmt::format(" ({}{})", amount_with_commas(score.worst), score.sampled ? "+" : "") : "",
      change_of(result, routing, [&](Scored one) { return (one.score.*pattern).bandwidth; }));
}

std::string busiest_cell(const api::ScoreResult& result, Scored routing) {
  return amount_with_commas(routing.score.max_routes) +
         change_of(result, routing, [](Scored one) { return one.score.max_routes; });
}

std::string traffic_cell(const api::ScoreResult& result, Scored routing) {
  const auto bandwidth = [](Scored one) { return one.traffic.value().bandwidth; };
  return fmt::format("{:.3f}{}", bandwidth(routing), change_of(result, routing, bandwidth));
}

void add_figures(const api::ScoreResult& result, const AddRow& add_row) {
  using analysis::Score;
  const auto add_weighted = [&](const std::function<std::string(Scored)>& cell) {
    if (has_mixed_rates(result.fabric)) add_row("  weighted by link rate", cell);
  };
  add_row("Effective bisection bandwidth", [&](Scored one) { return bandwidth_cell(result, one, &Score::ebb); });
  add_weighted([](Scored one) { return fmt::format("{:.3f}", one.score.ebb.weighted_bandwidth); });
  add_row("Routes on the busiest link", [&](Scored one) { return busiest_cell(result, one); });
  add_row("  over the lower bound", [&](Scored one) {
    if (result.bound.routes == 0 || one.score.lengths.lost_pairs > 0) return std::string("-");
    const bool is_static = one.kind == api::RoutingKind::kStatic;
    return fmt::format("{:.2f}x", one.score.max_routes / (is_static ? static_cast<double>(result.bound.routes)
                                                                    : result.bound.spread_routes));
  });
  add_weighted([](Scored one) { return rounded(one.score.weighted_max_routes); });
  add_row("Mean hops", [](Scored one) { return fmt::format("{:.3f}", one.score.mean_hops); });
  add_row("Most hops", [](Scored one) { return std::to_string(one.score.lengths.max_hops()); });
  add_row("Stretch", [](Scored one) { return fmt::format("{:.3f}", one.score.lengths.stretch()); });
  add_row("Host pairs without a route", [](Scored one) { return with_commas(one.score.lengths.lost_pairs); });
  std::vector<std::pair<std::string_view, Pattern>> patterns = {
      {"Shift", &Score::shift}, {"Ring", &Score::ring}, {"Recursive doubling", &Score::recursive_doubling}};
  if (result.routings.front().score.rail_ring.steps > 0)
    patterns.insert(patterns.end(),
                    {{"All-to-all in rails", &Score::rail_shift}, {"Ring in rails", &Score::rail_ring}});
  for (const auto& [name, member] : patterns) {
    add_row(fmt::format("{}: bandwidth (worst link)", name),
            [&, pattern = member](Scored one) { return bandwidth_cell(result, one, pattern, true); });
    add_weighted(
        [pattern = member](Scored one) { return fmt::format("{:.3f}", (one.score.*pattern).weighted_bandwidth); });
  }
  if (!result.routings.front().traffic) return;
  add_row("Given traffic: bandwidth", [&](Scored one) { return traffic_cell(result, one); });
  add_row("  weight on the busiest link",
          [](Scored one) { return fmt::format("{:.6g}", one.traffic.value().max_load); });
}

void add_histogram(const api::ScoreResult& result, const AddRow& add_row) {
  const std::uint64_t width = result.bin_width();
  for (std::size_t bin = 0; bin <= api::ScoreResult::kMostBins; ++bin) {
    const auto links = [&](const analysis::Score& score) {
      const std::vector<std::size_t> bins = analysis::load_histogram(score, width);
      return bin < bins.size() ? bins[bin] : 0;
    };
    if (bin > 0 && std::ranges::none_of(result.routings, links, &api::ScoredRouting::score)) continue;
    const std::string from = width > 1 ? with_commas((bin - 1) * width + 1) + " to " : "";
    add_row(bin == 0 ? "Idle links" : fmt::format("Links with {}{}", from, counted(bin * width, "route")),
            [&](Scored one) { return with_commas(links(one.score)); });
  }
}

std::string explain(const Fabric& fabric, const analysis::LowerBound& bound) {
  if (bound.cut_switches == 0) {
    return fmt::format("even shortest paths put {} on {}", counted(bound.demand, "hop"), counted(bound.links, "link"));
  }
  return fmt::format(
      "{} must leave {}{} by {}", counted(bound.demand, "route"), name_of(fabric, bound.cut_member),
      bound.cut_switches > 1 ? fmt::format(" and {}", counted(bound.cut_switches - 1, "more switch")) : "",
      counted(bound.links, "link"));
}

Table table_of_engines(const api::ScoreResult& result) {
  const bool weigh = has_mixed_rates(result.fabric);
  Table rows = {{"Engine", "Verdict", "Lanes", "ebb", "Busiest link", "Mean hops", "Idle links", "Shift", "Seconds"}};
  const bool has_rails = !result.routings.empty() && result.routings.front().score.rail_ring.steps > 0;
  if (has_rails) rows[0].emplace_back("In rails");
  if (!result.routings.empty() && result.routings.front().traffic) rows[0].emplace_back("Traffic");
  if (weigh) rows[0].insert(rows[0].end(), {"Weighted ebb", "Weighted busiest"});
  for (Scored routing : result.routings) {
    const auto& [name, order, score, traffic, found, seconds, kind] = routing;
    rows.push_back(
        {heading_of(routing), found ? std::string(to_string(found->verdict(verify::Traffic::kBetweenHosts))) : "-",
         found ? std::to_string(found->lanes) : "-", bandwidth_cell(result, routing, &analysis::Score::ebb),
         busiest_cell(result, routing), fmt::format("{:.3f}", score.mean_hops), with_commas(score.idle_links),
         bandwidth_cell(result, routing, &analysis::Score::shift), seconds ? fmt::format("{:.3f}", *seconds) : "-"});
    if (has_rails) rows.back().push_back(bandwidth_cell(result, routing, &analysis::Score::rail_shift));
    if (traffic) rows.back().push_back(traffic_cell(result, routing));
    if (!weigh) continue;
    rows.back().push_back(fmt::format("{:.3f}", score.ebb.weighted_bandwidth));
    rows.back().push_back(rounded(score.weighted_max_routes));
  }
  return rows;
}

void print_engines(const api::ScoreResult& result) {
  print_table(table_of_engines(result));
  std::vector<std::string> open;
  for (const api::ScoredRouting& routing : result.routings) {
    if (!routing.verification) continue;
    for (const std::string& text : routing.verification->premises.open_for(verify::Traffic::kBetweenHosts))
      open.push_back(printable(routing.name) + ": " + text);
  }
  if (!result.refusals.empty() || !open.empty()) print_line();
  print_some("Open", open);
  for (const auto& [engine, reason] : result.refusals) print_field("Refused", engine + ": " + printable(reason));
}

void print_adaptive_remarks(const api::ScoreResult& result) {
  for (Scored routing : result.routings) {
    if (routing.kind == api::RoutingKind::kAdaptive)
      print_field("Ideal",
                  printable(routing.name) + " is scored as if its switches spread traffic evenly over their groups");
    if (routing.kind == api::RoutingKind::kIdeal) print_field("Ideal", fmt::format("adaptive: {}", api::kIdealModel));
  }
}

void print_score_text(const api::ScoreResult& result) {
  const Fabric& fabric = result.fabric;
  print_field("Fabric", api::describe_counts(fabric) + (result.narrowed ? ", without the hosts outside --hosts" : ""));
  if (result.bound.routes > 0) {
    print_field(
        "Bound",
        fmt::format("no tables get below {} on the busiest link{}: {}", counted(result.bound.routes, "route"),
                    has_mixed_rates(fabric) ? fmt::format(" ({} weighted)", rounded(result.bound.weighted_routes)) : "",
                    explain(fabric, result.bound)));
  }
  print_adaptive_remarks(result);
  print_line();
  if (result.compares_engines) return print_engines(result);
  Table rows = {{""}};
  for (const api::ScoredRouting& routing : result.routings) rows[0].push_back(heading_of(routing));
  const AddRow add_row = [&](const std::string& heading, const auto& cell) {
    std::vector<std::string>& row = rows.emplace_back(1, heading);
    for (const api::ScoredRouting& routing : result.routings) row.push_back(cell(routing));
  };
  add_figures(result, add_row);
  add_histogram(result, add_row);
  print_table(rows);
  for (const auto& [name, order, score, traffic, found, seconds, kind] : result.routings) {
    print_line();
    print_verbatim_field(kind == api::RoutingKind::kIdeal ? "Model" : "Tables", printable(name));
    print_field("Order",
                printable(order) +
                    (score.shift.sampled ? fmt::format("; a sample of {}", counted(score.shift.steps, "shift")) : ""));
    std::string_view heading = "Busiest";
    for (const analysis::LinkLoad& load : result.busiest(score)) {
      print_verbatim_field(
          std::exchange(heading, ""),
          fmt::format("{}, {}: {} route{}", name_of_link(fabric, load.link), to_string(fabric.port(load.link).link),
                      amount_with_commas(load.routes), load.routes == 1 ? "" : "s"));
    }
  }
}

bool are_more_fabrics(const std::vector<std::string>& paths, const api::FabricSource& first) {
  const auto is_fabric = [&](const std::string& path) { return formats::holds_a_fabric(path, first.supplements); };
  if (std::ranges::none_of(paths, is_fabric)) return false;
  for (const std::string& path : paths) {
    if (std::error_code error; std::filesystem::is_directory(path, error))
      throw InputError({path}, "tables do not go with several fabrics",
                       "give one fabric with its tables, or only fabrics");
  }
  return true;
}

void declare_score(Command& program) {
  Command command = program.subcommand("score", "Measure how well tables spread traffic, for one routing or several",
                                       "ibweave score fabric.topo /var/log/opensm-lfts.dump routes");
  const auto& source = declare_fabric(command);
  auto& request = command.make<api::ScoreRequest>();
  auto& are_fabrics = command.make<bool>();
  command.positional("TABLES", request.tables.paths, 0,
                     "Table files or folders, one for each routing; or more fabrics, to compare designs");
  command.flag("--fabrics", are_fabrics, "TABLES are more fabrics; needed only if they are pipes");
  const bool& json = command.json_flag();
  declare_request(command, request);
  command.on_run([&] {
    if (are_fabrics || are_more_fabrics(request.tables.paths, source)) {
      const std::vector<std::string> more = std::exchange(request.tables.paths, {});
      const api::Designs designs = compare_designs(source, more, request);
      show(json, designs, print_designs);
      return designs.any_is_refused() ? ExitCode::kNo : ExitCode::kFine;
    }
    api::settle(request, console());
    const Fabric fabric = api::load_fabric(source, request.routing, console(), api::Planes::kRefused);
    const api::ScoreResult result = api::score(fabric, request, console());
    show(json, result, print_score_text);
    return result.routings.empty() ? ExitCode::kNo : ExitCode::kFine;
  });
}

const Registration score_registration("score", declare_score);

}  // namespace
}  // namespace ibweave::cli
