#include "api/score.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

bool has_mixed_rates(const Fabric& fabric) {
  if (fabric.hosts().empty()) return false;
  const std::uint32_t reference = analysis::reference_rate(fabric);
  return std::ranges::any_of(fabric.cables(), [&](PortId id) { return fabric.megabits_per_second(id) != reference; });
}

std::string rounded(double routes) { return with_commas(static_cast<std::uint64_t>(std::llround(routes))); }

using Table = std::vector<std::vector<std::string>>;

/// The first column to the left, the others to the right.
void print_table(const Table& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line = fmt::format("{:{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) line += fmt::format("   {:>{}}", row[i], widths[i]);
    print_line(line);
  }
}

/// Adds a row to a table that has a column for each routing.
using AddRow =
    std::function<void(const std::string& heading, const std::function<std::string(const analysis::Score&)>&)>;

void add_figures(const api::ScoreResult& result, const AddRow& add_row) {
  const bool weigh = has_mixed_rates(result.fabric);
  const std::string weighted = "  weighted by link rate";
  add_row("Effective bisection bandwidth",
          [](const analysis::Score& s) { return fmt::format("{:.3f}", s.ebb.bandwidth); });
  if (weigh)
    add_row(weighted, [](const analysis::Score& s) { return fmt::format("{:.3f}", s.ebb.weighted_bandwidth); });
  add_row("Routes on the busiest link", [](const analysis::Score& s) { return with_commas(s.max_routes); });
  add_row("  over the lower bound", [&](const analysis::Score& s) {
    if (result.bound.routes == 0 || s.lengths.lost_pairs > 0) return std::string("-");
    return fmt::format("{:.2f}x", static_cast<double>(s.max_routes) / static_cast<double>(result.bound.routes));
  });
  if (weigh) add_row(weighted, [](const analysis::Score& s) { return rounded(s.weighted_max_routes); });
  add_row("Mean hops", [](const analysis::Score& s) { return fmt::format("{:.3f}", s.mean_hops); });
  add_row("Most hops", [](const analysis::Score& s) { return std::to_string(s.lengths.max_hops()); });
  add_row("Stretch", [](const analysis::Score& s) { return fmt::format("{:.3f}", s.lengths.stretch()); });
  add_row("Host pairs without a route", [](const analysis::Score& s) { return with_commas(s.lengths.lost_pairs); });
  for (const auto& [name, member] :
       {std::pair{"Shift", &analysis::Score::shift}, std::pair{"Ring", &analysis::Score::ring},
        std::pair{"Recursive doubling", &analysis::Score::recursive_doubling}}) {
    add_row(fmt::format("{}: bandwidth (worst link)", name), [pattern = member](const analysis::Score& s) {
      return fmt::format("{:.3f} ({}{})", (s.*pattern).bandwidth, (s.*pattern).worst, (s.*pattern).sampled ? "+" : "");
    });
    if (!weigh) continue;
    add_row(weighted, [pattern = member](const analysis::Score& s) {
      return fmt::format("{:.3f}", (s.*pattern).weighted_bandwidth);
    });
  }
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
            [&](const analysis::Score& score) { return with_commas(links(score)); });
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

void print_engines(const api::ScoreResult& result) {
  const bool weigh = has_mixed_rates(result.fabric);
  Table rows = {{"Engine", "Verdict", "Lanes", "ebb", "Busiest link", "Mean hops", "Idle links", "Shift", "Seconds"}};
  if (weigh) rows[0].insert(rows[0].end(), {"Weighted ebb", "Weighted busiest"});
  for (const auto& [name, order, score, found, seconds] : result.routings) {
    rows.push_back(
        {printable(name), found ? std::string(to_string(found->verdict(verify::Traffic::kBetweenHosts))) : "-",
         found ? std::to_string(found->lanes) : "-", fmt::format("{:.3f}", score.ebb.bandwidth),
         with_commas(score.max_routes), fmt::format("{:.3f}", score.mean_hops), with_commas(score.idle_links),
         fmt::format("{:.3f}", score.shift.bandwidth), seconds ? fmt::format("{:.3f}", *seconds) : "-"});
    if (!weigh) continue;
    rows.back().push_back(fmt::format("{:.3f}", score.ebb.weighted_bandwidth));
    rows.back().push_back(rounded(score.weighted_max_routes));
  }
  print_table(rows);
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

void print_score_text(const api::ScoreResult& result) {
  const Fabric& fabric = result.fabric;
  print_field("Fabric", api::describe_counts(fabric));
  if (result.bound.routes > 0) {
    print_field(
        "Bound",
        fmt::format("no tables get below {} on the busiest link{}: {}", counted(result.bound.routes, "route"),
                    has_mixed_rates(fabric) ? fmt::format(" ({} weighted)", rounded(result.bound.weighted_routes)) : "",
                    explain(fabric, result.bound)));
  }
  print_line();
  if (result.compares_engines) return print_engines(result);
  Table rows = {{""}};
  for (const api::ScoredRouting& routing : result.routings) rows[0].push_back(printable(routing.name));
  const AddRow add_row = [&](const std::string& heading, const auto& cell) {
    std::vector<std::string>& row = rows.emplace_back(1, heading);
    for (const api::ScoredRouting& routing : result.routings) row.push_back(cell(routing.score));
  };
  add_figures(result, add_row);
  add_histogram(result, add_row);
  print_table(rows);
  for (const auto& [name, order, score, found, seconds] : result.routings) {
    print_line();
    print_verbatim_field("Tables", printable(name));
    print_field("Order",
                printable(order) +
                    (score.shift.sampled ? fmt::format("; a sample of {}", counted(score.shift.steps, "shift")) : ""));
    std::string_view heading = "Busiest";
    for (const analysis::LinkLoad& load : result.busiest(score)) {
      print_verbatim_field(std::exchange(heading, ""),
                           fmt::format("{}, {}: {}", name_of_link(fabric, load.link),
                                       to_string(fabric.port(load.link).link), counted(load.routes, "route")));
    }
  }
}

void declare_score(Command& program) {
  Command command = program.subcommand("score", "Measure how well tables spread traffic, for one routing or several",
                                       "ibweave score fabric.topo /var/log/opensm-lfts.dump routes");
  const auto& source = declare_fabric(command);
  auto& request = command.make<api::ScoreRequest>();
  command.positional("TABLES", request.tables, 0, "Table files or folders, one for each routing");
  command.option("--order", request.order, "SET",
                 "Hosts in rank order, as a host list or @FILE, for the shift, ring and doubling patterns");
  command.number("--top", request.top, {}, "How many of the busiest links to name");
  declare_assume(command, request.assumed);
  const bool& json = command.json_flag();
  command.group("Comparing engines");
  const auto take_engines = [&](const std::string& list) {
    request.routing.engines = api::parse_engine_set(list, console());
  };
  command.option("--engines", take_engines, engine_names({"all"}),
                 "Route with each of a list of engines, and score it");
  declare_steering(command, request.routing);
  declare_opensm_options(command, request.routing);
  command.on_run([&] {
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
