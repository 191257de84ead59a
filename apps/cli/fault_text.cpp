#include "cli/fault_text.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "cli/console.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kPlacesShown = 5;

std::string describe(const Fabric& fabric, const Path& path) {
  if (!path.source.valid()) return fmt::format("multicast group 0x{:04x}", path.destination.index());
  return fmt::format("{} to {} (LID {})", name_of(fabric, path.source), name_of(fabric, fabric.owner(path.destination)),
                     path.destination.index());
}

/// The faults of one cause, the largest first.
void print_cause(const Fabric& fabric, const std::vector<Fault>& faults) {
  std::string_view heading = is_unproven(faults[0].fate) ? "Unproven" : "Faults";
  if (faults.size() > 1) {
    std::uint64_t pairs = 0;
    for (const Fault& fault : faults) pairs += fault.pairs;
    print_field(
        std::exchange(heading, ""),
        fmt::format("{}: {} in {}{}", name_of(faults[0].fate), counted(pairs, "pair"), counted(faults.size(), "place"),
                    faults.size() > kPlacesShown ? ", of which the worst are" : ""));
  }
  for (std::size_t i = 0; i < std::min(faults.size(), kPlacesShown); ++i) {
    print_field(std::exchange(heading, ""), cli::describe(fabric, faults[i]));
  }
}

}  // namespace

std::string_view name_of(Fate fate) {
  switch (fate) {
    case Fate::kArrives: return "delivery";
    case Fate::kDeadEnd: return "dead end";
    case Fate::kDeadPort: return "dead port";
    case Fate::kForwardingLoop: return "forwarding loop";
    case Fate::kWrongDestination: return "wrong destination";
    case Fate::kDropped: return "dropped on lane 15";
    case Fate::kUnknownEntry: return "entry missing from the dump";
    case Fate::kUnknownLane: return "SL2VL row missing";
  }
  return {};
}

std::string_view key_of(Fate fate) {
  constexpr std::array<std::string_view, 8> kKeys = {"arrives",         "dead_end",          "dead_port",
                                                     "forwarding_loop", "wrong_destination", "dropped",
                                                     "unknown_entry",   "unknown_lane"};
  return kKeys.at(static_cast<std::size_t>(fate));
}

std::string describe(const Fabric& fabric, const Fault& fault) {
  return fmt::format(
      "{}: {} at {}{}; for example {}", counted(fault.pairs, "pair"), name_of(fault.fate), name_of(fabric, fault.where),
      fault.port.valid() ? fmt::format(" port {}", fault.port.index()) : "", describe(fabric, fault.example));
}

std::string describe(const Fabric& fabric, const MulticastFault& fault) {
  return fmt::format("multicast group 0x{:04x}: {} at {}", fault.mlid.index(), name_of(fault.fate),
                     name_of(fabric, fault.where));
}

void print_faults(const Fabric& fabric, const TrafficReport& report) {
  std::map<Fate, std::vector<Fault>> by_cause;
  for (const Fault& fault : report.faults) by_cause[fault.fate].push_back(fault);
  for (const auto& [fate, faults] : by_cause) print_cause(fabric, faults);
  if (report.credit_loop.empty()) return;
  print_field("Loop", fmt::format("each of these {} links waits for the next, and the last for the first:",
                                  report.credit_loop.size()));
  for (const LoopStep& step : report.credit_loop) {
    print_verbatim_field("", fmt::format("{}, lane {}", name_of_link(fabric, step.link), step.lane.index()));
    print_verbatim_field("", fmt::format("    held by {}", describe(fabric, step.cause)));
  }
}

}  // namespace ibweave::cli
