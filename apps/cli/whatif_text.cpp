#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cli/whatif_report.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

std::string text_of(const Json& value) { return printable(value.get<std::string>()); }
std::string count_of(const Json& value) {
  return with_commas(static_cast<std::uint64_t>(std::llround(value.get<double>())));
}

std::string node_text(const Json& node) {
  return name_of(node.at("name").get<std::string>(), text_of(node.at("guid")), node.contains("shared_name"));
}

std::string end_text(const Json& end) {
  const std::string label = end.contains("label") ? fmt::format(" ({})", text_of(end.at("label"))) : "";
  return fmt::format("{} port {}{}", node_text(end), count_of(end.at("port")), label);
}

std::string part_text(const Json& failure) {
  if (failure.contains("switch")) return node_text(failure.at("switch"));
  return fmt::format("{} - {}", end_text(failure.at("ends").at(0)), end_text(failure.at("ends").at(1)));
}

std::string change_text(const Json& before, const Json& after) {
  if (before == 0) return "";
  return fmt::format("{:+.2f}%", 100 * (after.get<double>() / before.get<double>() - 1));
}

void print_lost_hosts(const Json& hosts) {
  constexpr std::size_t kNamed = 8;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(hosts.size(), kNamed); ++i) names.push_back(node_text(hosts.at(i)));
  if (hosts.size() > kNamed) names.push_back(fmt::format("and {} more", with_commas(hosts.size() - kNamed)));
  print_field("Lost",
              hosts.empty() ? "no host" : fmt::format("{}: {}", counted(hosts.size(), "host"), join(names, ", ")));
}

void print_removal(const Json& report) {
  const Json& before = report.at("before");
  const Json& after = report.at("after");
  print_lost_hosts(report.at("lost_hosts"));
  print_field("Verdict", text_of(after.at("verdict")));
  for (const Json& note : after.at("notes")) print_field("", text_of(note));
  if (after.at("verdict") == "refused") return;
  print_field("After", fmt::format("ebb {:.4f} ({}), {} routes on the busiest link ({})", after.at("ebb").get<double>(),
                                   change_text(before.at("ebb"), after.at("ebb")), count_of(after.at("max_routes")),
                                   change_text(before.at("max_routes"), after.at("max_routes"))));
  print_field("Changed", fmt::format("{} of the entries for hosts' LIDs", count_of(after.at("changed"))));
  if (after.contains("transition")) print_field("Update", text_of(after.at("transition").at("text")));
}

void print_totals(const Json& report) {
  const Json& totals = report.at("totals");
  print_field("Tried", fmt::format("{}: {} not safe, {} with hosts lost",
                                   counted(totals.at("failures").get<std::uint64_t>(), "failure"),
                                   count_of(totals.at("not_safe")), count_of(totals.at("losing_hosts"))));
  if (totals.at("ebb").is_null()) return;
  print_field("",
              fmt::format("ebb {:.4f} to {:.4f}; {} to {} routes on the busiest link",
                          totals.at("ebb").at("min").get<double>(), totals.at("ebb").at("max").get<double>(),
                          count_of(totals.at("max_routes").at("min")), count_of(totals.at("max_routes").at("max"))));
}

void print_ranking(const Json& report) {
  constexpr std::string_view kRow = "{:8}{:>11}{:>8}{:>9}{:>12}{:>11}  {}";
  if (report.at("failures").empty()) return;
  print_line();
  print_line(
      fmt::format(kRow, "Verdict", "Hosts lost", "ebb", "", "max_routes", "Changed", "Failure, the worst first"));
  for (const Json& failure : report.at("failures")) {
    const bool routed = failure.at("verdict") != "refused";
    const auto figure = [&](const std::string& text) { return routed ? text : "-"; };
    print_line(fmt::format(kRow, text_of(failure.at("verdict")), count_of(failure.at("hosts_lost")),
                           figure(fmt::format("{:.4f}", failure.at("ebb").get<double>())),
                           figure(change_text(report.at("before").at("ebb"), failure.at("ebb"))),
                           figure(count_of(failure.at("max_routes"))), figure(count_of(failure.at("changed"))),
                           part_text(failure)));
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

void print_plot(const Json& report) {
  constexpr std::string_view kRow = "{:>7}{:>10}{:>12}{:>12}{:>8}  {}";
  const Json& before = report.at("before");
  const auto base = before.at("ebb").get<double>();
  const Json& range = report.at("totals").at("ebb");
  const double full = std::max(base, range.is_null() ? 0 : range.at("max").get<double>());
  print_line();
  print_line(fmt::format(kRow, "Failed", "Not safe", "Hosts lost", "max_routes", "ebb",
                         "Means of the trials; # up to the worst ebb, - up to the best"));
  print_line(fmt::format(kRow, 0, before.at("verdict") == "safe" ? 0 : 1, "0.0", count_of(before.at("max_routes")),
                         fmt::format("{:.4f}", base), bar(base, base, full)));
  for (const Json& point : report.at("points")) {
    const Json& ebb = point.at("ebb");
    print_line(fmt::format(kRow, count_of(point.at("count")), count_of(point.at("not_safe")),
                           fmt::format("{:.1f}", point.at("hosts_lost").at("mean").get<double>()),
                           ebb.is_null() ? "-" : count_of(point.at("max_routes").at("mean")),
                           ebb.is_null() ? "-" : fmt::format("{:.4f}", ebb.at("mean").get<double>()),
                           ebb.is_null() ? "refused" : bar(ebb.at("min"), ebb.at("max"), full)));
  }
}

}  // namespace

void print_whatif(const Json& report) {
  const Json& before = report.at("before");
  print_field("Engine", text_of(report.at("engine")));
  for (const Json& note : report.at("notes")) print_field("", text_of(note));
  print_field("Before", fmt::format("{}, ebb {:.4f}, {} routes on the busiest link", text_of(before.at("verdict")),
                                    before.at("ebb").get<double>(), count_of(before.at("max_routes"))));
  for (const Json& question : before.value("open_questions", Json::array())) print_field("", text_of(question));
  if (report.contains("after")) return print_removal(report);
  print_totals(report);
  report.contains("points") ? print_plot(report) : print_ranking(report);
}

}  // namespace ibweave::cli
