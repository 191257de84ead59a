#include "api/whatif.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kRowsOfText = 10;

std::string node_text(const analysis::PartName& part) {
  return name_of(part.description, printable(part.guid), part.has_namesake);
}

std::string part_text(const std::vector<analysis::PartName>& names, const char* between = " - ") {
  if (names.size() == 1) return node_text(names[0]);
  const auto end_text = [](const analysis::PartName& end) {
    return fmt::format("{} port {}{}", node_text(end), end.port,
                       end.label.empty() ? "" : " (" + printable(end.label) + ")");
  };
  return end_text(names[0]) + between + end_text(names[1]);
}

template <class Figure>
std::string change_text(Figure before, Figure after) {
  return before == 0 ? ""
                     : fmt::format("{:+.2f}%", 100 * (static_cast<double>(after) / static_cast<double>(before) - 1));
}

/// "+12.5%", of the worst link.
std::string excess_text(const analysis::Unevenness& uneven) {
  return uneven.worst.empty() ? "" : fmt::format("{:+.1f}%", 100 * uneven.worst.front().excess());
}

void print_unevenness(const analysis::Impact& impact) {
  if (!impact.uneven) return;
  print_field("Uneven", fmt::format("even spreading overloads {} while others have room, by up to {}",
                                    counted(impact.uneven->links_above, "link"), excess_text(*impact.uneven)));
  for (const auto& [ends, routes, even_routes] : impact.uneven->worst) {
    print_verbatim_field("", fmt::format("{}: {} routes, where the cables allow {}", part_text(ends, " -> "),
                                         rounded(routes), rounded(even_routes)));
  }
}

void print_removal(const analysis::Impact& before, const api::Removal& removal) {
  constexpr std::size_t kNamed = 8;
  const std::size_t lost = removal.lost_names.size();
  std::vector<std::string> names;
  for (const analysis::PartName& host : api::first(removal.lost_names, kNamed)) names.push_back(node_text(host));
  if (lost > kNamed) names.push_back(fmt::format("and {} more", with_commas(lost - kNamed)));
  print_field("Lost", lost == 0 ? "no host" : fmt::format("{}: {}", counted(lost, "host"), join(names, ", ")));
  const analysis::Impact& after = removal.impact;
  if (!after.is_ideal) print_field("Verdict", api::verdict_word(after));
  for (const std::string& note : removal.notes) print_field("", printable(note));
  if (!after.verdict) return;
  print_field("After", fmt::format("ebb {:.4f} ({}), {} routes on the busiest link ({})", after.ebb,
                                   change_text(before.ebb, after.ebb), amount_with_commas(after.max_routes),
                                   change_text(before.max_routes, after.max_routes)));
  if (after.is_ideal) return print_unevenness(after);
  print_field("Changed", fmt::format("{} of the entries for hosts' LIDs", with_commas(after.changed)));
  if (removal.transition && removal.remains)
    print_field("Update", api::describe(*removal.remains, *removal.transition));
}

void print_totals(const analysis::FailureStatistics& totals, bool is_ideal) {
  print_field("Tried", fmt::format("{}: {}{} with hosts lost", counted(totals.failures, "failure"),
                                   is_ideal ? "" : with_commas(totals.not_safe) + " not safe, ",
                                   with_commas(totals.losing_hosts)));
  if (!totals.ebb || !totals.max_routes) return;
  print_field("", fmt::format("ebb {:.4f} to {:.4f}; {} to {} routes on the busiest link", totals.ebb->min,
                              totals.ebb->max, rounded(totals.max_routes->min), rounded(totals.max_routes->max)));
}

void print_ranking(const analysis::Impact& before, const std::vector<analysis::TriedFailure>& failures) {
  constexpr std::string_view kRow = "{:8}{:>11}{:>8}{:>9}{:>12}{:>11}  {}";
  if (failures.empty()) return;
  print_line();
  print_line(fmt::format(kRow, "Verdict", "Hosts lost", "ebb", "", "max_routes", before.is_ideal ? "Uneven" : "Changed",
                         "Failure, the worst first"));
  for (const analysis::TriedFailure& failure : failures) {
    const analysis::Impact& after = failure.impact;
    const auto figure = [&](const std::string& text) { return after.verdict ? text : "-"; };
    const std::string last = !after.is_ideal ? with_commas(after.changed)
                             : after.uneven  ? excess_text(*after.uneven)
                                             : "-";
    print_line(fmt::format(kRow, api::verdict_word(after), with_commas(after.hosts_lost),
                           figure(fmt::format("{:.4f}", after.ebb)), figure(change_text(before.ebb, after.ebb)),
                           figure(amount_with_commas(after.max_routes)), figure(last), part_text(failure.names)));
  }
}

/// `#` up to the worst trial, and `-` from there to the best.
std::string bar(double least, double most, double full) {
  constexpr double kWidth = 40;
  const auto length = [&](double ebb) {
    return static_cast<std::size_t>(full > 0 ? std::clamp(std::round(kWidth * ebb / full), 0.0, kWidth) : 0);
  };
  return std::string(length(least), '#').append(length(std::max(least, most)) - length(least), '-');
}

void print_plot(const analysis::Impact& before, const analysis::FailureSeries& series, double best_ebb) {
  constexpr std::string_view kRow = "{:>7}{}{:>12}{:>12}{:>8}  {}";
  const auto safety = [&](const auto& cell) { return before.is_ideal ? "" : fmt::format("{:>10}", cell); };
  const double full = std::max(before.ebb, best_ebb);
  print_line();
  print_line(fmt::format(kRow, "Failed", safety("Not safe"), "Hosts lost", "max_routes", "ebb",
                         "Means of the trials; # up to the worst ebb, - up to the best"));
  print_line(fmt::format(kRow, 0, safety(before.verdict == verify::Verdict::kSafe ? 0 : 1), "0.0",
                         amount_with_commas(before.max_routes), fmt::format("{:.4f}", before.ebb),
                         bar(before.ebb, before.ebb, full)));
  for (const auto& [count, point] : analysis::statistics_by_count(series.failures)) {
    print_line(fmt::format(kRow, with_commas(count), safety(with_commas(point.not_safe)),
                           fmt::format("{:.1f}", point.hosts_lost.value().mean),
                           point.max_routes ? rounded(point.max_routes->mean) : "-",
                           point.ebb ? fmt::format("{:.4f}", point.ebb->mean) : "-",
                           point.ebb ? bar(point.ebb->min, point.ebb->max, full) : "refused"));
  }
}

void print_whatif_text(const api::WhatifResult& result) {
  const analysis::Impact& before = result.before;
  if (!result.removal && !result.series) return print_field("Refused", join(result.notes, " "));
  print_field("Engine", printable(result.engine));
  for (const std::string& note : result.notes) print_field("", printable(note));
  print_field("Before", fmt::format("{}, ebb {:.4f}, {} routes on the busiest link", api::verdict_word(before),
                                    before.ebb, amount_with_commas(before.max_routes)));
  for (const std::string& question :
       result.premises.value_or(verify::Premises()).open_for(verify::Traffic::kBetweenHosts))
    print_field("", printable(question));
  print_unevenness(before);
  if (result.removal) return print_removal(before, *result.removal);
  const analysis::FailureSeries& series = result.series.value();
  const analysis::FailureStatistics totals = analysis::statistics_of(series.failures);
  print_totals(totals, before.is_ideal);
  if (series.is_random) return print_plot(before, series, totals.ebb ? totals.ebb->max : 0);
  print_ranking(before, analysis::worst_first(series.failures, result.top.value_or(kRowsOfText)));
}

/// The files that the command line names beside the request.
struct WhatifFiles {
  std::vector<std::string> tables;
  std::string from;
  std::vector<std::string> merge;
};

void check_whatif_arguments(const api::FabricSource& source, const WhatifFiles& files,
                            const api::WhatifRequest& request) {
  const auto refuse_if = [](bool wrong, std::string_view cause) {
    if (wrong) throw InputError(cause, "see `ibweave whatif --help`");
  };
  refuse_if(int{!request.remove.empty()} + int{request.is_series()} + int{!files.merge.empty()} != 1,
            "give one of --remove, --each, --random and --merge");
  refuse_if(files.merge.empty() && source.path.empty(), "FABRIC is required");
  refuse_if(!files.merge.empty() && !source.path.empty(), "--merge takes no FABRIC");
  refuse_if(files.tables.size() > 1, "give one set of TABLES at most");
  api::check_options(request);
}

api::WhatifResult run_whatif(const api::FabricSource& source, WhatifFiles files, api::WhatifRequest request) {
  if (!files.from.empty()) files.tables.push_back(files.from);
  check_whatif_arguments(source, files, request);
  if (!files.merge.empty()) return api::merge_whatif(files.merge, request.top);
  if (request.adaptive) {
    api::warn_of_idle_options(request, !files.tables.empty(), console());
    return api::whatif(load_one_plane(source), request, console());
  }
  api::settle(request.routing, true, console());
  const Fabric fabric = api::load_fabric(source, request.routing, console(), api::Planes::kRefused);
  std::optional<Routing> given;
  if (!files.tables.empty()) request.tables = &given.emplace(api::load_routing(fabric, {files.tables[0]}, console()));
  return api::whatif(fabric, request, console());
}

void declare_whatif(Command& program) {
  Command command = program.subcommand("whatif", "Find out what a failure would cost, or which would cost most",
                                       "ibweave whatif fabric.topo routes --each cable --top 5");
  const auto& source = declare_fabric(command, /*with_lmc=*/false);
  auto& files = command.make<WhatifFiles>();
  auto& request = command.make<api::WhatifRequest>();
  command.waive("FABRIC");
  command.positional("TABLES", files.tables, 0, "The tables before the failure; by default, fresh ones");
  command.option("--from", files.from, "TABLES", "The same, as `route` spells it");
  command.list("--merge", files.merge, "FILE", "Report the series that these shards make up; takes no FABRIC");
  const bool& json = command.json_flag();
  declare_request(command, request);
  command.on_run([&] {
    const api::WhatifResult result = run_whatif(source, files, request);
    show(json, result, print_whatif_text);
    // A failed task would keep a scheduler from starting the merge, which gives the answer.
    const bool is_for_merging = json && request.shard && result.series;
    return is_for_merging ? ExitCode::kFine : exit_code_for(result.verdict());
  });
}

const Registration whatif_registration("whatif", declare_whatif);

}  // namespace
}  // namespace ibweave::cli
