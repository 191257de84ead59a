#include "api/words.h"

#include <fmt/core.h>

#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::api {
namespace {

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

}  // namespace

std::string describe_counts(const Fabric& fabric) {
  std::vector<std::string> parts{counted(fabric.switches().size(), "switch"), counted(fabric.hosts().size(), "host")};
  if (const std::size_t n = fabric.count(Role::kAggregationNode); n > 0)
    parts.push_back(counted(n, "aggregation node"));
  if (const std::size_t n = fabric.count(Role::kRouter); n > 0) parts.push_back(counted(n, "router port"));
  parts.push_back(counted(fabric.cables().size(), "cable"));
  if (fabric.has_planes()) parts.push_back(counted(fabric.plane_count(), "plane"));
  if (fabric.max_lmc() > 0) parts.push_back(fmt::format("LMC {}", fabric.max_lmc()));
  return join(parts, ", ");
}

std::string_view key_of(verify::Fate fate) { return words_for(fate).key; }

std::string_view describe(verify::Fate fate) { return words_for(fate).name; }

std::string describe(const Fabric& fabric, const verify::Path& path) {
  if (!path.source.valid()) return fmt::format("multicast group 0x{:04x}", path.destination.index());
  return fmt::format("{} to {} (LID {})", name_of(fabric, path.source), name_of(fabric, fabric.owner(path.destination)),
                     path.destination.index());
}

std::string describe(const Fabric& fabric, verify::Fate fate, SwitchId where, PortNumber entry) {
  return fmt::format("{}{}{}", words_for(fate).name, where.valid() ? " at " + name_of(fabric, where) : "",
                     entry.valid() ? fmt::format(" port {}", entry.index()) : "");
}

std::string describe(const Fabric& fabric, const verify::Fault& fault) {
  return fmt::format("{}: {}; for example {}{}", counted(fault.pairs, "pair"),
                     describe(fabric, fault.fate, fault.where, fault.port), describe(fabric, fault.example),
                     fault.choices.empty() ? "" : ", by the choice of " + describe(fabric, fault.choices));
}

std::string describe(const Fabric& fabric, const std::vector<verify::Choice>& choices) {
  std::vector<std::string> parts;
  parts.reserve(choices.size());
  for (const auto& [at, port] : choices) parts.push_back(fmt::format("{} port {}", name_of(fabric, at), port.index()));
  return join(parts, ", ");
}

std::string describe(const PortSet& ports) {
  std::vector<std::string> runs;
  ports.for_each([&](PortNumber port) {
    const bool goes_on = port.index() > 0 && ports.contains(PortNumber(port.index() - 1));
    if (!goes_on) runs.push_back(std::to_string(port.index()));
    if (goes_on && !ports.contains(port + 1)) runs.back() += fmt::format("-{}", port.index());
  });
  return runs.empty() ? "no port" : (ports.size() == 1 ? "port " : "ports ") + join(runs, ", ");
}

std::string describe(const Fabric& fabric, const verify::MulticastFault& fault) {
  return fmt::format("multicast group 0x{:04x}: {}", fault.mlid.index(), describe(fabric, fault.fate, fault.where, {}));
}

std::string describe(const Fabric& fabric, const verify::Transition& transition) {
  if (transition.safe()) {
    return fmt::format("safe {}: no mixture of old and new tables has a forwarding or credit loop",
                       describe_scope(transition.traffic));
  }
  if (transition.verdict == verify::Verdict::kUnproven) {
    return "unproven: " + (transition.open_questions.empty() ? "a mixture needs entries that a dump lacks"
                                                             : transition.open_questions.front());
  }
  if (transition.forwarding_loop.empty() && transition.credit_loop.empty())
    return "unsafe: no mixture has a loop, but the new tables themselves are unsafe";
  std::vector<std::string> names;
  for (const SwitchId id : transition.forwarding_loop) names.push_back(name_of(fabric, id));
  for (const PortId link : transition.credit_loop) names.push_back(name_of(fabric, link));
  return fmt::format("unsafe: while old and new tables are mixed, {} {}",
                     transition.looping_lid.valid()
                         ? fmt::format("packets for LID {} can circle through", transition.looping_lid.index())
                         : "a credit loop can form over",
                     join(names, ", "));
}

std::string_view describe_scope(verify::Traffic traffic) {
  return traffic == verify::Traffic::kAll ? "for every LID" : "between hosts";
}

std::string describe_findings(const verify::TrafficReport& report) {
  std::vector<std::string> parts;
  if (report.unreachable_pairs > 0) parts.push_back(with_commas(report.unreachable_pairs) + " unreachable");
  if (report.unproven_pairs > 0) parts.push_back(with_commas(report.unproven_pairs) + " unproven");
  if (parts.empty()) parts.emplace_back(report.disconnected_pairs > 0 ? "all connected ones arrive" : "all arrive");
  if (report.disconnected_pairs > 0) parts.push_back(with_commas(report.disconnected_pairs) + " disconnected");
  const std::string_view none = report.unproven_pairs > 0 ? "no credit loop so far" : "no credit loop";
  parts.emplace_back(report.credit_loop.empty() ? none : "a credit loop");
  return join(parts, ", ");
}

std::string describe_disconnected(const Fabric& fabric, const verify::Verification& verification) {
  return fmt::format("{}no cables join {}", fabric.has_planes() ? "in one plane or more, " : "",
                     counted(verification.of(verify::Traffic::kBetweenHosts).disconnected_pairs, "host pair"));
}

std::string describe_off_rule(std::uint64_t pairs) {
  return fmt::format("no up-then-down path joins {}; the model lets them turn, which ar_updn may not",
                     counted(pairs, "host pair"));
}

std::string describe_lost_pairs(std::uint64_t pairs) {
  return fmt::format("no route for {}, so its loads are too low; `ibweave check` gives the cause",
                     counted(pairs, "host pair"));
}

std::vector<std::string> describe_refusals(const pipeline::RouteResult& result) {
  std::vector<std::string> texts;
  for (const auto& [engine, reason] : result.refusals) texts.push_back(fmt::format("{} refuses: {}", engine, reason));
  return texts;
}

}  // namespace ibweave::api
