#include "cli/fault_text.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "cli/console.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kPlacesShown = 5;

struct FateWords {
  std::string_view name;
  std::string_view key;
};

FateWords words_for(verify::Fate fate) {
  switch (fate) {
    case verify::Fate::kArrives: return {"delivery", "arrives"};
    case verify::Fate::kDeadEnd: return {"dead end", "dead_end"};
    case verify::Fate::kDeadPort: return {"dead port", "dead_port"};
    case verify::Fate::kForwardingLoop: return {"forwarding loop", "forwarding_loop"};
    case verify::Fate::kWrongDestination: return {"wrong destination", "wrong_destination"};
    case verify::Fate::kDropped: return {"dropped on lane 15", "dropped"};
    case verify::Fate::kUnknownEntry: return {"entry missing from the dump", "unknown_entry"};
    case verify::Fate::kUnknownLane: return {"SL2VL row missing", "unknown_lane"};
  }
  return {};
}

std::string describe_path(const Fabric& fabric, const verify::Path& path) {
  if (!path.source.valid()) return fmt::format("multicast group 0x{:04x}", path.destination.index());
  return fmt::format("{} to {} (LID {})", name_of(fabric, path.source), name_of(fabric, fabric.owner(path.destination)),
                     path.destination.index());
}

/// The faults of one cause, the largest first.
void print_cause(const Fabric& fabric, const std::vector<verify::Fault>& faults) {
  std::string_view heading = verify::is_unproven(faults[0].fate) ? "Unproven" : "Faults";
  if (faults.size() > 1) {
    std::uint64_t pairs = 0;
    for (const verify::Fault& fault : faults) pairs += fault.pairs;
    print_field(
        std::exchange(heading, ""),
        fmt::format("{}: {} in {}{}", words_for(faults[0].fate).name, counted(pairs, "pair"),
                    counted(faults.size(), "place"), faults.size() > kPlacesShown ? ", of which the worst are" : ""));
  }
  for (std::size_t i = 0; i < std::min(faults.size(), kPlacesShown); ++i) {
    print_field(std::exchange(heading, ""), describe(fabric, faults[i]));
  }
}

}  // namespace

std::string_view key_of(verify::Fate fate) { return words_for(fate).key; }

std::string describe(const Fabric& fabric, verify::Fate fate, SwitchId where, PortNumber entry) {
  return fmt::format("{}{}{}", words_for(fate).name, where.valid() ? " at " + name_of(fabric, where) : "",
                     entry.valid() ? fmt::format(" port {}", entry.index()) : "");
}

std::string describe(const Fabric& fabric, const verify::Fault& fault) {
  return fmt::format("{}: {}; for example {}", counted(fault.pairs, "pair"),
                     describe(fabric, fault.fate, fault.where, fault.port), describe_path(fabric, fault.example));
}

std::string describe_reach(const Fabric& fabric, const verify::Verification& verification, verify::Traffic traffic) {
  const bool apart = verification.of(traffic).disconnected_pairs > 0;
  std::string_view where = apart ? " in its island" : "";
  if (fabric.has_planes()) {
    const auto has_all = [&](EndpointId id) { return fabric.planes(id).size() == fabric.plane_count(); };
    const bool everywhere = !apart && traffic != verify::Traffic::kAll && std::ranges::all_of(fabric.hosts(), has_all);
    where = everywhere ? " in every plane" : " in each plane that joins them";
  }
  return fmt::format("every {0} reaches every {0}{1}", traffic == verify::Traffic::kAll ? "LID" : "host", where);
}

std::string describe_disconnected(const Fabric& fabric, const verify::Verification& verification) {
  return fmt::format("{}no cables join {}", fabric.has_planes() ? "in one plane or more, " : "",
                     counted(verification.of(verify::Traffic::kBetweenHosts).disconnected_pairs, "host pair"));
}

std::string describe(const Fabric& fabric, const verify::MulticastFault& fault) {
  return fmt::format("multicast group 0x{:04x}: {}", fault.mlid.index(), describe(fabric, fault.fate, fault.where, {}));
}

void print_faults(const Fabric& fabric, const verify::TrafficReport& report) {
  std::map<verify::Fate, std::vector<verify::Fault>> by_cause;
  for (const verify::Fault& fault : report.faults) by_cause[fault.fate].push_back(fault);
  for (const auto& [fate, faults] : by_cause) print_cause(fabric, faults);
  if (report.credit_loop.empty()) return;
  print_field("Loop", fmt::format("each of these {} links waits for the next, and the last for the first:",
                                  report.credit_loop.size()));
  for (const verify::LoopStep& step : report.credit_loop) {
    print_verbatim_field("", fmt::format("{}, lane {}", name_of_link(fabric, step.link), step.lane.index()));
    print_verbatim_field("", fmt::format("    held by {}", describe_path(fabric, step.cause)));
  }
}

}  // namespace ibweave::cli
