#include "cli/findings.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "cli/console.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kPlacesShown = 5;

/// The faults of one cause, the largest first.
void print_cause(const Fabric& fabric, const std::vector<verify::Fault>& faults) {
  std::string_view heading = verify::is_unproven(faults[0].fate) ? "Unproven" : "Faults";
  if (faults.size() > 1) {
    std::uint64_t pairs = 0;
    for (const verify::Fault& fault : faults) pairs += fault.pairs;
    print_field(
        std::exchange(heading, ""),
        fmt::format("{}: {} in {}{}", api::describe(faults[0].fate), counted(pairs, "pair"),
                    counted(faults.size(), "place"), faults.size() > kPlacesShown ? ", of which the worst are" : ""));
  }
  for (const verify::Fault& fault : api::first(faults, kPlacesShown))
    print_field(std::exchange(heading, ""), api::describe(fabric, fault));
}

}  // namespace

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

void print_faults(const Fabric& fabric, const verify::TrafficReport& report) {
  std::map<verify::Fate, std::vector<verify::Fault>> by_cause;
  for (const verify::Fault& fault : report.faults) by_cause[fault.fate].push_back(fault);
  for (const auto& [fate, faults] : by_cause) print_cause(fabric, faults);
  if (report.credit_loop.empty()) return;
  print_field("Loop", fmt::format("each of these {} links waits for the next, and the last for the first:",
                                  report.credit_loop.size()));
  for (const verify::LoopStep& step : report.credit_loop) {
    print_verbatim_field("", fmt::format("{}, lane {}", name_of_link(fabric, step.link), step.lane.index()));
    print_verbatim_field("", fmt::format("    held by {}", api::describe(fabric, step.cause)));
    if (!step.choices.empty()) print_verbatim_field("", "    by the choice of " + api::describe(fabric, step.choices));
  }
}

std::string list_examples(const Fabric& fabric, const analysis::FlowTally& flows) {
  std::vector<std::string> parts;
  parts.reserve(flows.examples.size() + 1);
  for (const auto& [from, to] : flows.examples) parts.push_back(name_of(fabric, from) + " to " + name_of(fabric, to));
  if (flows.count > parts.size()) parts.push_back("and " + with_commas(flows.count - parts.size()) + " more");
  return join(parts, ", ");
}

}  // namespace ibweave::cli
