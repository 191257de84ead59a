// Words for the departures from a cabling plan, each with the move that mends it.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "lint/checks.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

using cabling::Departure;
using cabling::FoundEnd;

std::string name_of_planned(const Fabric& fabric, const FoundEnd& end) {
  if (end.port.valid()) return name_of(fabric, end.port);
  const bool is_bare = parse_unsigned(end.words.port).has_value();
  if (end.words.port.starts_with(end.words.device + " ")) return fmt::format("\"{}\"", printable(end.words.port));
  return fmt::format("\"{}\" {}{}", printable(end.words.device), is_bare ? "port " : "", printable(end.words.port));
}

LintEnd planned_end(const Fabric& fabric, const FoundEnd& end) {
  return end.port.valid() ? end_at(fabric, end.port) : LintEnd{.name = end.words.device, .label = end.words.port};
}

std::vector<LintEnd> planned_ends(const Fabric& fabric, const Departure& departure) {
  return {planned_end(fabric, departure.ends[0]), planned_end(fabric, departure.ends[1])};
}

LintCase missing_case(const Fabric& fabric, const Departure& departure) {
  const auto& [near, far] = departure.ends;
  LintCase found{
      .message = fmt::format("no cable from {} to {}", name_of_planned(fabric, near), name_of_planned(fabric, far)),
      .fix = "reseat or replace the cable, or lay it",
      .ends = planned_ends(fabric, departure),
      .harm = 1};
  for (const FoundEnd& end : departure.ends) {
    if (!end.port.valid()) {
      found.fix = "check that the device is on and has this name and port, then its cable";
      found.hosts.push_back(end.words.device);
      found.harm = 0;
    } else if (fabric.port(end.port).peer.valid()) {
      found.fix = fmt::format("lay it once {} is free", name_of(fabric, end.port));
    }
  }
  return found;
}

LintCase swapped_case(const Fabric& fabric, const Departure& departure) {
  const PortId near = departure.ends[0].port;
  const PortId due = departure.ends[1].port;
  return {.message =
              fmt::format("{} to {}, and {} to {}, are swapped", name_of(fabric, near),
                          name_of(fabric, departure.actual), name_of(fabric, departure.other[0]), name_of(fabric, due)),
          .fix = fmt::format("exchange the ends at {} and {}", name_of(fabric, departure.actual), name_of(fabric, due)),
          .ends = ends_of(fabric, near, departure.actual),
          .other_ends = ends_of(fabric, departure.other[0], due),
          .harm = 1};
}

LintCase moved_case(const Fabric& fabric, const Departure& departure) {
  const auto& [near, due] = departure.ends;
  std::string fix =
      fmt::format("move the end at {} to {}", name_of(fabric, departure.actual), name_of_planned(fabric, due));
  if (due.port.valid() && fabric.port(due.port).peer.valid()) {
    fix += fmt::format(", where {} is now", name_of(fabric, fabric.port(due.port).peer));
  } else if (!due.port.valid()) {
    fix = has_factory_name(fabric.node(fabric.port(departure.actual).node))
              ? "if it is the planned one, set its node description; otherwise " + fix
              : fix + ", which is not in the fabric, or correct the name";
  }
  return {.message = fmt::format("{} leads to {}, and not to {}", name_of(fabric, near.port),
                                 name_of(fabric, departure.actual), name_of_planned(fabric, due)),
          .fix = std::move(fix),
          .ends = ends_of(fabric, near.port, departure.actual),
          .other_ends = planned_ends(fabric, departure)};
}

/// Where the plan speaks of a port, what the wiring suggests about it is beside the point.
void withdraw_guesses(const Fabric& fabric, const cabling::Comparison& plan, Findings& findings) {
  const auto is_planned = [&](const LintEnd& end) {
    const PortId port = port_at(fabric, end);
    return port.valid() && plan.is_planned[port];
  };
  std::set<std::set<Guid>> missing;
  for (const Departure& departure : plan.departures) {
    const std::vector<LintEnd> ends = planned_ends(fabric, departure);
    missing.insert({ends[0].guid, ends[1].guid});
  }
  // The ports of a missing cable were guessed, so it is known by its nodes too.
  findings.withdraw(LintKind::kMissingCable, [&](const LintCase& one) {
    return !one.ends.empty() && missing.contains({one.ends[0].guid, one.ends[1].guid});
  });
  using enum LintKind;
  for (const LintKind guess :
       {kMissingCable, kSwappedCables, kStrayCable, kSidewaysCable, kLoopbackCable, kWrongRail, kHostOnSpine})
    findings.withdraw(guess, [&](const LintCase& one) { return std::ranges::any_of(one.ends, is_planned); });
}

}  // namespace

void check_plan(const Fabric& fabric, const cabling::Comparison& plan, Findings& findings) {
  withdraw_guesses(fabric, plan, findings);
  for (const cabling::AbsentSwitch& absent : plan.absent_switches) {
    LintCase found = describe_missing(fabric, {{'"' + printable(absent.name) + '"'}, absent.ports, absent.hosts});
    found.planned_at = printable(absent.origin);
    findings.add_missing_switch(Severity::kError, std::move(found));
  }
  for (const Departure& departure : plan.departures) {
    const bool is_missing = departure.kind == cabling::DepartureKind::kMissing;
    LintCase found = is_missing ? missing_case(fabric, departure)
                                : (departure.kind == cabling::DepartureKind::kSwapped ? swapped_case : moved_case)(
                                      fabric, departure);
    found.planned_at = printable(departure.origin);
    findings.add(is_missing ? LintKind::kPlanMissing : LintKind::kPlanMismatch,
                 is_missing ? Severity::kWarning : Severity::kError, std::move(found));
  }
  for (const auto& [planned, id] : plan.renamed_switches) {
    findings.add(LintKind::kPlanMismatch, has_factory_name(fabric.node(id)) ? Severity::kNote : Severity::kWarning,
                 {.message = fmt::format("{} is cabled as the plan's \"{}\", and is taken for it", name_of(fabric, id),
                                         printable(planned)),
                  .fix = "give it that name, on the switch or with --node-name-map",
                  .ends = ends_of(fabric, first_cable(fabric, Fabric::node_of(id))),
                  .is_of_node = true});
  }
  for (const PortId port : plan.unplanned) {
    if (!fabric.port(port).peer.valid()) continue;  // its first plane is down, which is a finding of its own
    findings.add(LintKind::kUnplanned, Severity::kWarning,
                 {.message = name_of_cable(fabric, port) + " is not in the plan",
                  .fix = "add it to the plan, or unplug it",
                  .ends = ends_of(fabric, port),
                  .harm = fabric.peer_switch(port).valid() ? 1.0 : 0.0});
  }
}

}  // namespace ibweave::lint
