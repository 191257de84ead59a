#include "diagnose/suspects.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "diagnose/waiting.h"
#include "fabric/describe.h"
#include "lint/link_errors.h"
#include "lint/link_rates.h"
#include "support/text.h"
#include "topology/places.h"

namespace ibweave::diagnose {
namespace {

/// From `least` towards `most`, and halfway there where `size` is `middle`.
double strength_between(double least, double most, double size, double middle) {
  return least + (most - least) * size / (size + middle);
}

class ClueCollector {
 public:
  explicit ClueCollector(const JobLinks& job) : job_(job), fabric_(job.fabric), level_of_(fabric_.switches().size()) {
    const topology::Places places = topology::find_places(fabric_);
    for (const SwitchId id : fabric_.switches()) level_of_[id] = places.of[id].level.value_or(0);
  }

  /// Older equipment is no fault, but holds a job back whose other hosts are faster.
  void add_degraded_rates() {
    std::map<PortId, lint::SlowLink> slow;
    for (const lint::SlowLink& one : lint::find_slow_links(fabric_, level_of_)) {
      const bool holds_back = fabric_.megabits_per_second(one.cable) < job_.host_rate;
      if (job_.uses_cable(one.cable) && (one.is_faulty || holds_back)) slow[one.cable] = one;
    }
    for (const auto& [cable, one] : slow) {
      const double loss = 1 - lint::share_of_due(fabric_, one);
      add(cable, Sign::kDegradedRate, "it " + describe(fabric_, one),
          one.is_faulty ? 0.7 + 0.3 * loss : 0.3 + 0.3 * loss);
    }
    for (const EndpointId id : job_.hosts) {
      const PortId port = fabric_.endpoint(id).port;
      const double share = fabric_.megabits_per_second(port) / job_.host_rate;
      if (share >= 1 || slow.contains(cable_of(port))) continue;
      add(port, Sign::kDegradedRate,
          fmt::format("it runs at {}, most hosts of the job at {}", to_string(fabric_.port(port).link),
                      to_string(job_.usual_host_link)),
          0.6 - 0.3 * share);
    }
  }

  /// Every fabric has a trickle of errors, so a cable's must stand out among the job's.
  void add_errors(const CounterHistory& counters) {
    constexpr double kTrickle = 0.25;  // of what a healthy link may collect over its life
    constexpr double kOutstanding = 10;
    std::vector<lint::LinkErrors> all = lint::find_link_errors(fabric_, counters, lint::Reboots::kNone);
    std::erase_if(all, [&](const lint::LinkErrors& one) {
      return !job_.uses_cable(one.port) || one.trend == lint::ErrorTrend::kHarmless;
    });
    std::map<lint::ErrorTrend, std::vector<double>> weights;
    for (const lint::LinkErrors& one : all) weights[one.trend].push_back(one.weight);
    for (auto& [trend, own] : weights) std::ranges::sort(own, std::greater());
    // A cable has up to two links, so this is about the upper quartile.
    const std::size_t quartile = std::max<std::size_t>(job_.links.size() / 8, 3);
    for (const lint::LinkErrors& one : all) {
      const std::vector<double>& peers = weights[one.trend];
      const double usual = quartile < peers.size() ? peers[quartile] : 0;
      const bool is_slight = one.weight < kTrickle && counters.growth(one.port, Counter::kLinkDowned).amount == 0;
      if (one.weight < kOutstanding && (is_slight || one.weight < kOutstanding * usual)) continue;
      const bool is_fresh_fault = one.trend == lint::ErrorTrend::kGrowing && one.is_physical;
      add(one.port, Sign::kErrors, one.text,
          is_fresh_fault ? strength_between(0.55, 1, one.weight, 1)
                         : strength_between(0.2, 0.6, one.weight, kOutstanding));
    }
  }

  /// Waiting spreads backwards from its cause, so it counts for less on a link that feeds another in trouble. This
  /// comes after the rates and errors.
  void add_waiting(const CounterHistory& counters) {
    constexpr double kEcho = 0.25;
    const std::vector<WaitingLink> waiting = find_waiting_links(job_, counters);
    std::set<PortId> troubled = faulty_;
    for (const WaitingLink& one : waiting) troubled.insert(one.link);
    for (const WaitingLink& one : waiting) {
      const bool is_echo = fabric_.peer_switch(one.link).valid() && feeds(one.link, troubled);
      const double strength = strength_between(0.35, 0.7, one.times_expected, 100);
      add(one.link, Sign::kWaiting,
          fmt::format(
              "{} waited {} ticks to send, {} times what its load explains{}", name_of(fabric_, one.link),
              with_commas(one.ticks),
              one.times_expected > 1000 ? "over 1,000" : with_commas(static_cast<std::uint64_t>(one.times_expected)),
              is_echo ? ", perhaps for a link beyond it" : ""),
          is_echo ? kEcho * strength : strength);
    }
  }

  /// Where the routes between these hosts crowd onto one link, while those beside it have room.
  void add_contention() {
    constexpr double kCrowded = 3;
    for (const PortId link : job_.links) {
      const SwitchId at = fabric_.switch_at(link);
      const SwitchId next = fabric_.peer_switch(link);
      // A link that is merely slow has its own clue.
      const double in_hosts = job_.load[link] / static_cast<double>(job_.hosts.size() - 1);
      const double pressure = std::min(job_.pressure(link), in_hosts);
      if (!at.valid() || !next.valid() || pressure < kCrowded) continue;
      // Going down, the links beside it are those that lead into the same switch.
      const bool leads_down = level_of_[next] < level_of_[at];
      double flows = 0;
      double links = 0;
      for (const PortId port : fabric_.ports(leads_down ? next : at)) {
        const SwitchId far = fabric_.peer_switch(port);
        if (!far.valid() || level_of_[far] != level_of_[leads_down ? at : next]) continue;
        flows += job_.load[leads_down ? fabric_.port(port).peer : port];
        ++links;
      }
      if (job_.load[link] < kCrowded * flows / links) continue;
      add(link, Sign::kContention,
          fmt::format("{} flows of the job leave {}, {:.1f} times what a host sends and {:.1f} times the mean of the "
                      "links beside it",
                      amount_with_commas(job_.load[link]), name_of(fabric_, link), in_hosts,
                      job_.load[link] * links / flows),
          strength_between(0, 0.2, pressure, kCrowded));
    }
  }

  std::vector<Suspect> ranked() && {
    std::vector<Suspect> all;
    for (auto& [cable, suspect] : suspects_) {
      std::ranges::stable_sort(suspect.clues, std::greater(), &Clue::strength);
      const PortId far = fabric_.port(cable).peer;
      if (!fabric_.switch_at(far).valid() && suspect.clues.front().sign == Sign::kDegradedRate) suspect.port = far;
      suspect.flows = job_.load[cable] + job_.load[far];
      // Both directions may show the same sign, which is one clue.
      std::set<Sign> signs;
      double innocence = 1;
      for (const Clue& clue : suspect.clues) innocence *= signs.insert(clue.sign).second ? 1 - clue.strength : 1;
      // A job waits for its slowest flow, so a cable with few of them still counts for much.
      const double in_hosts = suspect.flows / static_cast<double>(2 * (job_.hosts.size() - 1));
      suspect.score = (1 - innocence) * strength_between(0.7, 1, in_hosts, 0.5);
      all.push_back(std::move(suspect));
    }
    std::ranges::stable_sort(all, std::greater(), &Suspect::score);
    return all;
  }

 private:
  [[nodiscard]] PortId cable_of(PortId port) const { return std::min(port, fabric_.port(port).peer); }

  void add(PortId port, Sign sign, std::string message, double strength) {
    Suspect& suspect = suspects_[cable_of(port)];
    if (std::ranges::all_of(suspect.clues, [&](const Clue& clue) { return clue.strength < strength; }))
      suspect.port = port;
    suspect.clues.push_back({sign, std::move(message), strength});
    if (sign == Sign::kDegradedRate || sign == Sign::kErrors) faulty_.insert({port, fabric_.port(port).peer});
  }

  /// Whether a packet that has crossed `link` may go on by `onward`: not back, and in a tree not up after down.
  [[nodiscard]] bool may_follow(PortId link, PortId onward) const {
    const SwitchId from = fabric_.switch_at(link);
    const SwitchId at = fabric_.peer_switch(link);
    const SwitchId to = fabric_.peer_switch(onward);
    if (job_.load[onward] == 0 || onward == fabric_.port(link).peer || (to.valid() && to == from)) return false;
    return !from.valid() || !to.valid() || level_of_[from] <= level_of_[at] || level_of_[to] < level_of_[at];
  }

  /// Whether a link that this one feeds has one of the `marked` troubles.
  [[nodiscard]] bool feeds(PortId link, const std::set<PortId>& marked) const {
    const IdRange<PortId> ports = fabric_.ports(fabric_.peer_switch(link));
    return std::any_of(marked.lower_bound(ports[0]), marked.upper_bound(ports[ports.size() - 1]),
                       [&](PortId onward) { return may_follow(link, onward); });
  }

  const JobLinks& job_;
  const Fabric& fabric_;
  IdVector<SwitchId, std::size_t> level_of_;
  std::map<PortId, Suspect> suspects_;
  std::set<PortId> faulty_;  // both ends
};

}  // namespace

std::string_view key_of(Sign sign) {
  constexpr std::array<std::string_view, 4> kKeys = {"degraded_rate", "errors", "waiting", "contention"};
  return kKeys[static_cast<std::size_t>(sign)];
}

std::vector<Suspect> find_suspects(const JobLinks& job, const CounterHistory* counters) {
  ClueCollector clues(job);
  clues.add_degraded_rates();
  if (counters != nullptr) {
    clues.add_errors(*counters);
    clues.add_waiting(*counters);
  }
  clues.add_contention();
  return std::move(clues).ranked();
}

}  // namespace ibweave::diagnose
