#include "lint/link_errors.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include <fmt/core.h>

#include "lint/checks.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

/// What a healthy link may collect through boots and maintenance, by Counter.
constexpr std::array<std::uint64_t, kErrorCounters> kTolerated = {20,   10,   100,  100, 10,  10,
                                                                  1000, 1000, 1000, 100, 100, 1000};

/// The later ones tell of congestion, routes, partitions or another link's faults.
bool blames_the_cable(Counter counter) { return counter < Counter::kXmitDiscards; }

/// One counter of one end.
struct ErrorCount {
  PortId port;
  Counter counter{};
  Reading reading;
  Growth growth;
  ErrorTrend trend{};
  double weight = 0;

  [[nodiscard]] auto rank() const { return std::tuple(trend, blames_the_cable(counter), weight); }
};

ErrorTrend trend_of(const ErrorCount& count, bool may_reboot) {
  constexpr std::uint64_t kMostReboots = 2;
  const bool is_reboot = may_reboot && count.counter == Counter::kLinkDowned && count.growth.amount <= kMostReboots;
  if (count.growth.amount > 0 && count.counter <= Counter::kXmitDiscards && !is_reboot) return ErrorTrend::kGrowing;
  const bool are_many = count.reading.is_saturated || count.weight >= 1;
  return blames_the_cable(count.counter) && are_many && !count.growth.is_certain ? ErrorTrend::kMany
                                                                                 : ErrorTrend::kHarmless;
}

std::optional<ErrorCount> count_at(const CounterHistory& counters, PortId port, Counter counter, bool may_reboot) {
  const Reading reading = counters.now.at(port, counter);
  if (reading.value == 0 && counters.during_run.at(port, counter).value == 0) return std::nullopt;
  ErrorCount count{port, counter, reading, counters.growth(port, counter)};
  const auto tolerated = static_cast<double>(kTolerated[static_cast<std::size_t>(counter)]);
  const std::uint64_t limit = kind_of(counter).limit();
  count.weight = static_cast<double>(reading.is_saturated ? limit : std::uint64_t{reading.value}) / tolerated;
  count.trend = trend_of(count, may_reboot);
  if (count.trend == ErrorTrend::kGrowing) count.weight = static_cast<double>(count.growth.amount) / tolerated;
  return count;
}

std::string describe_count(const ErrorCount& count, std::optional<std::size_t> seconds) {
  constexpr double kSecondsAnHour = 3600;
  const std::string_view name = kind_of(count.counter).name;
  const Growth& growth = count.growth;
  const std::string total = with_commas(count.reading.value);
  if (growth.amount == 0) {
    const std::string_view trend = growth.is_certain ? ", as before" : "";
    return count.reading.is_saturated ? fmt::format("{} is saturated{}", name, trend)
                                      : fmt::format("{} is {}{}", name, total, trend);
  }
  const std::string rate =
      seconds && growth.is_certain
          ? fmt::format(" ({} an hour)", amount_with_commas(static_cast<double>(growth.amount) * kSecondsAnHour /
                                                            static_cast<double>(*seconds)))
          : "";
  if (growth.was_reset)
    return fmt::format("{} grew by {} since it was reset{}", name, with_commas(growth.amount), rate);
  return fmt::format("{} grew by {}{} to {}", name, with_commas(growth.amount), rate,
                     count.reading.is_stuck ? "saturation" : total);
}

LinkErrors judge_cable(std::vector<ErrorCount>& counts, std::optional<std::size_t> seconds) {
  std::ranges::stable_sort(counts, std::greater(), &ErrorCount::rank);
  const ErrorCount worst = counts.front();
  std::array<std::vector<std::string>, 2> parts;
  for (const ErrorCount& count : counts)
    parts[count.port == worst.port ? 0 : 1].push_back(describe_count(count, seconds));
  return {worst.port, worst.trend, worst.weight, blames_the_cable(worst.counter),
          join(parts[0], ", ") + (parts[1].empty() ? "" : "; at the far end " + join(parts[1], ", "))};
}

std::string_view fix_for(const LinkErrors& errors) {
  if (errors.trend == ErrorTrend::kHarmless && !errors.is_physical)
    return "none for the cable; these tell of traffic, routes or partitions";
  if (errors.trend == ErrorTrend::kHarmless) return "none, unless they grow";
  if (errors.trend == ErrorTrend::kMany)
    return "clear the counters and read them again; if errors return, clean, reseat or replace the cable";
  return errors.is_physical
             ? "clean, reseat or replace the cable"
             : "packets are dropped here: look for a stalled host, a credit loop or congestion beyond this port";
}

}  // namespace

std::vector<LinkErrors> find_link_errors(const Fabric& fabric, const CounterHistory& counters, Reboots reboots) {
  std::vector<LinkErrors> found;
  std::vector<ErrorCount> counts;
  for (const PortId near : fabric.ports()) {
    const PortId far = fabric.port(near).peer;
    if ((far.valid() && far < near) || fabric.port(near).number == kManagementPort) continue;
    const bool has_host = !fabric.switch_at(near).valid() || !fabric.peer_switch(near).valid();
    counts.clear();
    for (const PortId port : {near, far}) {
      for (std::size_t i = 0; port.valid() && i < kErrorCounters; ++i) {
        if (const std::optional count =
                count_at(counters, port, kCounterKinds[i].counter, has_host && reboots == Reboots::kExpected))
          counts.push_back(*count);
      }
    }
    if (counts.empty()) continue;
    LinkErrors errors = judge_cable(counts, counters.seconds);
    // A port that is not in use keeps the counts of its last cable.
    if (far.valid() || errors.trend == ErrorTrend::kGrowing) found.push_back(std::move(errors));
  }
  return found;
}

void check_counters(const Fabric& fabric, const CounterHistory& counters, Findings& findings) {
  for (const LinkErrors& errors : find_link_errors(fabric, counters)) {
    const bool is_up = fabric.port(errors.port).peer.valid();
    const double rank = 2 * static_cast<double>(errors.trend) + (errors.is_physical ? 1 : 0);
    findings.add(LintKind::kLinkErrors, errors.trend == ErrorTrend::kHarmless ? Severity::kNote : Severity::kWarning,
                 {.message = fmt::format(
                      "{}: {}",
                      is_up ? name_of_cable(fabric, errors.port) : name_of(fabric, errors.port) + ", which is down now",
                      errors.text),
                  .fix = std::string(fix_for(errors)),
                  .ends = is_up ? ends_of(fabric, errors.port) : std::vector{end_at(fabric, errors.port)},
                  .harm = rank + errors.weight / (1 + errors.weight),
                  .state = errors.trend == ErrorTrend::kGrowing ? "growing" : ""});
  }
}

}  // namespace ibweave::lint
