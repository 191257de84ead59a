// The wording that warnings, JSON, the report page and the command's text share.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "pipeline/route.h"

namespace ibweave::api {

/// At most `most` items, from the front.
template <class Item>
std::span<const Item> first(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

/// Ordered, and without routers.
inline std::size_t host_pairs(const Fabric& fabric) { return fabric.hosts().size() * (fabric.hosts().size() - 1); }

/// "54 switches, 648 hosts, 1,296 cables", and anything rarer that the fabric has.
std::string describe_counts(const Fabric& fabric);

/// "dead_end": the word in JSON, which never changes.
std::string_view key_of(verify::Fate fate);

/// "dead port at "leaf3" port 7". The switch and its entry may each be none.
std::string describe(const Fabric& fabric, verify::Fate fate, SwitchId where, PortNumber entry);
/// "12 pairs: dead end at "leaf3"; for example "a" to "b" (LID 7)".
std::string describe(const Fabric& fabric, const verify::Fault& fault);
std::string describe(const Fabric& fabric, const verify::MulticastFault& fault);
/// "dead end".
std::string_view describe(verify::Fate fate);
/// ""a" to "b" (LID 7)".
std::string describe(const Fabric& fabric, const verify::Path& path);
/// Whether switches can be updated under traffic, and if not, why.
std::string describe(const Fabric& fabric, const verify::Transition& transition);

/// ""leaf3" port 7, "spine1" port 2".
std::string describe(const Fabric& fabric, const std::vector<verify::Choice>& choices);
/// "port 3" or "ports 1-4, 9".
std::string describe(const PortSet& ports);

/// "all" or "between_hosts", for JSON.
inline std::string_view key_of(verify::Traffic traffic) {
  return traffic == verify::Traffic::kAll ? "all" : "between_hosts";
}
/// "for every LID" or "between hosts".
std::string_view describe_scope(verify::Traffic traffic);
/// "12 unreachable, no credit loop".
std::string describe_findings(const verify::TrafficReport& report);
/// "no cables join 12 host pairs".
std::string describe_disconnected(const Fabric& fabric, const verify::Verification& verification);

inline constexpr std::string_view kIdealModel =
    "every switch spreads traffic evenly over its shortest ports, up and then down on a tree. This is an ideal, and "
    "proves nothing about credit loops";
/// For the pairs that the model of adaptive routing cannot send up and then down.
std::string describe_off_rule(std::uint64_t pairs);
/// Why the figures of tables that lose some pairs mislead.
std::string describe_lost_pairs(std::uint64_t pairs);

/// "ftree refuses: ...", for each engine that did.
std::vector<std::string> describe_refusals(const pipeline::RouteResult& result);

}  // namespace ibweave::api
