#include "cli/score_text.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "cli/fabric_text.h"
#include "cli/json.h"
#include "cli/premise_text.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::uint64_t kMostBins = 10;

/// 1, 2 or 5 times a power of ten, and the same for all routings.
std::uint64_t bin_width(const ScoreReport& report) {
  std::uint64_t most = 0;
  for (const ScoredRouting& routing : report.routings) most = std::max(most, routing.score.max_routes);
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t width : {power, 2 * power, 5 * power}) {
      if (width * kMostBins >= most) return width;
    }
  }
}

std::span<const analysis::LinkLoad> busiest(const ScoreReport& report, const analysis::Score& score) {
  return std::span(score.links).first(std::min(report.links_listed, score.links.size() - score.idle_links));
}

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

/// A table with a column for each routing.
class Columns {
 public:
  explicit Columns(const ScoreReport& report) : report_(report) {
    add_row("", [](const ScoredRouting& routing) { return printable(routing.name); });
  }

  void add(const std::string& heading, const std::function<std::string(const analysis::Score&)>& cell) {
    add_row(heading, [&](const ScoredRouting& routing) { return cell(routing.score); });
  }

  void print() const { print_table(rows_); }

 private:
  void add_row(const std::string& heading, const std::function<std::string(const ScoredRouting&)>& cell) {
    std::vector<std::string>& row = rows_.emplace_back(1, heading);
    for (const ScoredRouting& routing : report_.routings) row.push_back(cell(routing));
  }

  const ScoreReport& report_;
  Table rows_;
};

void add_figures(const ScoreReport& report, Columns& table) {
  const bool weigh = has_mixed_rates(report.fabric);
  const std::string weighted = "  weighted by link rate";
  table.add("Effective bisection bandwidth",
            [](const analysis::Score& s) { return fmt::format("{:.3f}", s.ebb.bandwidth); });
  if (weigh)
    table.add(weighted, [](const analysis::Score& s) { return fmt::format("{:.3f}", s.ebb.weighted_bandwidth); });
  table.add("Routes on the busiest link", [](const analysis::Score& s) { return with_commas(s.max_routes); });
  table.add("  over the lower bound", [&](const analysis::Score& s) {
    if (report.bound.routes == 0 || s.lengths.lost_pairs > 0) return std::string("-");
    return fmt::format("{:.2f}x", static_cast<double>(s.max_routes) / static_cast<double>(report.bound.routes));
  });
  if (weigh) table.add(weighted, [](const analysis::Score& s) { return rounded(s.weighted_max_routes); });
  table.add("Mean hops", [](const analysis::Score& s) { return fmt::format("{:.3f}", s.mean_hops); });
  table.add("Most hops", [](const analysis::Score& s) { return std::to_string(s.lengths.max_hops()); });
  table.add("Stretch", [](const analysis::Score& s) { return fmt::format("{:.3f}", s.lengths.stretch()); });
  table.add("Host pairs without a route", [](const analysis::Score& s) { return with_commas(s.lengths.lost_pairs); });
  for (const auto& [name, member] :
       {std::pair{"Shift", &analysis::Score::shift}, std::pair{"Ring", &analysis::Score::ring},
        std::pair{"Recursive doubling", &analysis::Score::recursive_doubling}}) {
    table.add(fmt::format("{}: bandwidth (worst link)", name), [pattern = member](const analysis::Score& s) {
      return fmt::format("{:.3f} ({}{})", (s.*pattern).bandwidth, (s.*pattern).worst, (s.*pattern).sampled ? "+" : "");
    });
    if (!weigh) continue;
    table.add(weighted, [pattern = member](const analysis::Score& s) {
      return fmt::format("{:.3f}", (s.*pattern).weighted_bandwidth);
    });
  }
}

void add_histogram(const ScoreReport& report, Columns& table) {
  const std::uint64_t width = bin_width(report);
  for (std::size_t bin = 0; bin <= kMostBins; ++bin) {
    const auto links = [&](const analysis::Score& score) {
      const std::vector<std::size_t> bins = analysis::load_histogram(score, width);
      return bin < bins.size() ? bins[bin] : 0;
    };
    if (bin > 0 && std::ranges::none_of(report.routings, links, &ScoredRouting::score)) continue;
    const std::string from = width > 1 ? with_commas((bin - 1) * width + 1) + " to " : "";
    table.add(bin == 0 ? "Idle links" : fmt::format("Links with {}{}", from, counted(bin * width, "route")),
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

void print_engines(const ScoreReport& report) {
  const bool weigh = has_mixed_rates(report.fabric);
  Table rows = {{"Engine", "Verdict", "Lanes", "ebb", "Busiest link", "Mean hops", "Idle links", "Shift", "Seconds"}};
  if (weigh) rows[0].insert(rows[0].end(), {"Weighted ebb", "Weighted busiest"});
  for (const auto& [name, order, score, safety, seconds] : report.routings) {
    rows.push_back({printable(name), safety ? std::string(to_string(safety->verdict)) : "-",
                    safety ? std::to_string(safety->lanes) : "-", fmt::format("{:.3f}", score.ebb.bandwidth),
                    with_commas(score.max_routes), fmt::format("{:.3f}", score.mean_hops),
                    with_commas(score.idle_links), fmt::format("{:.3f}", score.shift.bandwidth),
                    seconds ? fmt::format("{:.3f}", *seconds) : "-"});
    if (!weigh) continue;
    rows.back().push_back(fmt::format("{:.3f}", score.ebb.weighted_bandwidth));
    rows.back().push_back(rounded(score.weighted_max_routes));
  }
  print_table(rows);
  std::vector<std::string> open;
  for (const ScoredRouting& routing : report.routings) {
    if (!routing.safety) continue;
    for (const std::string& text : routing.safety->premises.open_for(verify::Traffic::kBetweenHosts))
      open.push_back(printable(routing.name) + ": " + text);
  }
  if (!report.refusals.empty() || !open.empty()) print_line();
  print_some("Open", open);
  for (const auto& [engine, reason] : report.refusals) print_field("Refused", engine + ": " + printable(reason));
}

void print_score_text(const ScoreReport& report) {
  const Fabric& fabric = report.fabric;
  print_field("Fabric", describe_counts(fabric));
  if (report.bound.routes > 0) {
    print_field(
        "Bound",
        fmt::format("no tables get below {} on the busiest link{}: {}", counted(report.bound.routes, "route"),
                    has_mixed_rates(fabric) ? fmt::format(" ({} weighted)", rounded(report.bound.weighted_routes)) : "",
                    explain(fabric, report.bound)));
  }
  print_line();
  if (report.compares_engines) return print_engines(report);
  Columns table(report);
  add_figures(report, table);
  add_histogram(report, table);
  table.print();
  for (const auto& [name, order, score, safety, seconds] : report.routings) {
    print_line();
    print_verbatim_field("Tables", printable(name));
    print_field("Order",
                printable(order) +
                    (score.shift.sampled ? fmt::format("; a sample of {}", counted(score.shift.steps, "shift")) : ""));
    std::string_view heading = "Busiest";
    for (const analysis::LinkLoad& load : busiest(report, score)) {
      print_verbatim_field(std::exchange(heading, ""),
                           fmt::format("{}, {}: {}", name_of_link(fabric, load.link),
                                       to_string(fabric.port(load.link).link), counted(load.routes, "route")));
    }
  }
}

Json score_json(const analysis::PatternScore& pattern) {
  return {{"bandwidth", pattern.bandwidth},
          {"weighted_bandwidth", pattern.weighted_bandwidth},
          {"worst", pattern.worst},
          {"sampled", pattern.sampled}};
}

Json score_json(const ScoreReport& report, const ScoredRouting& routing) {
  const analysis::Score& score = routing.score;
  Json links = Json::array();
  for (const analysis::LinkLoad& load : busiest(report, score)) {
    links.push_back({{"ends", ends_json(report.fabric, load.link)},
                     {"routes", load.routes},
                     {"weighted_routes", load.weighted_routes}});
  }
  Json histogram = Json::array();
  const std::uint64_t width = bin_width(report);
  for (const std::size_t count : analysis::load_histogram(score, width)) {
    histogram.push_back({{"up_to_routes", histogram.size() * width}, {"links", count}});
  }
  Json object = {{"name", routing.name},
                 {"ebb", score.ebb.bandwidth},
                 {"weighted_ebb", score.ebb.weighted_bandwidth},
                 {"max_routes", score.max_routes},
                 {"weighted_max_routes", score.weighted_max_routes},
                 {"mean_hops", score.mean_hops},
                 {"max_hops", score.lengths.max_hops()},
                 {"stretch", score.lengths.stretch()},
                 {"unreachable_host_pairs", score.lengths.lost_pairs},
                 {"idle_links", score.idle_links},
                 {"shift", score_json(score.shift)},
                 {"ring", score_json(score.ring)},
                 {"recursive_doubling", score_json(score.recursive_doubling)},
                 {"histogram", histogram},
                 {"busiest_links", links}};
  if (routing.safety) {
    object.update({{"verdict", to_string(routing.safety->verdict)}, {"lanes", routing.safety->lanes}});
    object.update(premises_json(routing.safety->premises, verify::Traffic::kBetweenHosts));
  }
  if (routing.route_seconds) object["seconds"] = {{"route", *routing.route_seconds}};
  return object;
}

}  // namespace

void print_scores(const ScoreReport& report, bool as_json) {
  if (!as_json) return print_score_text(report);
  Json routings = Json::array();
  for (const ScoredRouting& routing : report.routings) routings.push_back(score_json(report, routing));
  Json refusals = Json::array();
  for (const auto& [engine, reason] : report.refusals) refusals.push_back({{"engine", engine}, {"reason", reason}});
  print_json({{"hosts", report.fabric.hosts().size()},
              {"lower_bound", report.bound.routes},
              {"weighted_lower_bound", report.bound.weighted_routes},
              {"routings", routings},
              {"refusals", refusals}});
}

}  // namespace ibweave::cli
