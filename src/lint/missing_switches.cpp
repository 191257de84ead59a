// Says where a missing switch belongs, and what has gone with it.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "fabric/host_list.h"
#include "lint/checks.h"
#include "support/text.h"
#include "support/votes.h"
#include "topology/rails.h"

namespace ibweave::lint {
namespace {

constexpr const char* kCheckPower = "check its power and its cables";

/// The adapters of a rail whose leaf is gone: all the servers on some other leaf lack just that one. Empty unless there
/// is one such set.
std::vector<std::string> adapters_without_a_leaf(const Fabric& fabric) {
  using Rails = std::set<topology::Rail>;
  const auto rails_of = [&](const topology::Server& server) {
    Rails rails;
    for (const EndpointId id : server) rails.insert(topology::rail_of(fabric, id));
    return rails;
  };
  std::vector<topology::Server> servers = topology::find_servers(fabric);
  std::erase_if(servers, [](const topology::Server& server) { return server.size() < 2; });
  Votes<Rails> usual;
  for (const topology::Server& server : servers) usual.add(rails_of(server));
  std::map<SwitchId, std::size_t> servers_at;
  std::map<std::pair<SwitchId, topology::Rail>, std::vector<std::string>> lacking;
  for (const topology::Server& server : servers) {
    const Rails own = rails_of(server);
    const std::string_view name = host_name(fabric.node(fabric.endpoint(server.front()).node));
    for (const EndpointId id : server) {
      const SwitchId home = fabric.endpoint(id).home;
      ++servers_at[home];
      for (const topology::Rail& rail : usual.winner()) {
        if (!own.contains(rail)) lacking[{home, rail}].push_back(fmt::format("{} {}", name, rail.first));
      }
    }
  }
  std::set<topology::Rail> rails;
  std::set<std::string> adapters;
  for (const auto& [place, names] : lacking) {
    if (names.size() < 2 || names.size() < servers_at[place.first]) continue;
    rails.insert(place.second);
    adapters.insert(names.begin(), names.end());
  }
  return rails.size() == 1 ? std::vector(adapters.begin(), adapters.end()) : std::vector<std::string>();
}

/// The hosts of a gap in the numbering, such as node[145-162], that is about as long as `due`. Empty unless there is
/// one such gap.
std::vector<std::string> hosts_skipped_in_numbering(const Fabric& fabric, std::size_t due) {
  std::map<std::pair<std::string_view, std::size_t>, std::set<std::size_t>> numbers;  // by prefix and digits
  for (const EndpointId id : fabric.hosts()) {
    const NumberedName name = split_number(host_name(fabric.node(fabric.endpoint(id).node)));
    if (name.digits > 0) numbers[{name.prefix, name.digits}].insert(name.number);
  }
  std::vector<std::string> skipped;
  for (const auto& [family, present] : numbers) {
    std::size_t next = *present.begin();
    for (const std::size_t number : present) {
      const std::size_t gap = number - next;
      if (4 * gap >= 3 * due && 4 * gap <= 5 * due) {
        if (!skipped.empty()) return {};
        for (; next < number; ++next) skipped.push_back(fmt::format("{}{:0{}}", family.first, next, family.second));
      }
      next = number + 1;
    }
  }
  return skipped;
}

/// "ports 5 and 6 of "spine1" and 8 more switches", if all have the same numbers.
std::string describe_ports(const Fabric& fabric, const topology::VacatedPorts& side) {
  std::map<std::pair<std::string, NodeId>, std::vector<std::string>> numbers;
  for (const PortId id : side.ports) {
    const Port& port = fabric.port(id);
    numbers[{natural_order_key(fabric.node(port.node).description), port.node}].push_back(
        std::to_string(port.number.index()));
  }
  std::vector<std::string> own = numbers.begin()->second;
  const bool are_alike = std::ranges::all_of(numbers, [&](const auto& entry) { return entry.second == own; });
  const std::string last = own.back();
  own.pop_back();
  const std::string example =
      fmt::format("{} of {}", own.empty() ? "port " + last : fmt::format("ports {} and {}", join(own, ", "), last),
                  name_of(fabric, numbers.begin()->first.second));
  if (are_alike && side.cables == side.ports.size())
    return numbers.size() == 1 ? example
                               : fmt::format("{} and {}", example, counted(numbers.size() - 1, "more switch"));
  return fmt::format("{}{} of {}, such as {}",
                     side.cables < side.ports.size() ? fmt::format("about {} of the ", side.cables) : "",
                     counted(side.ports.size(), "free port"), counted(numbers.size(), "switch"), example);
}

std::string describe_hosts_lost(const std::vector<std::string>& hosts, std::string_view ground = "") {
  return fmt::format("; {}that takes away {}: {}", ground, counted(hosts.size(), "host"), list_some(hosts));
}

class SwitchReport {
 public:
  SwitchReport(const SwitchGraph& graph, const topology::Tiers& tiers, topology::MissingSwitch missing)
      : graph_(graph), fabric_(graph.fabric()), tiers_(tiers), missing_(std::move(missing)) {}

  void add_to(Findings& findings, bool is_the_only_leaf) const {
    LintCase found;
    std::vector<std::string> places;
    for (const topology::VacatedPorts* const side : {&missing_.above, &missing_.below}) {
      if (side->ports.empty()) continue;
      places.push_back(describe_ports(fabric_, *side));
      for (const PortId port : side->ports) found.ends.push_back(end_at(fabric_, port));
    }
    found.message = fmt::format("{} on {}{}", what(), join(places, ", and on "), between());
    const std::size_t hosts = missing_.level == 0 ? missing_.count * usual_hosts() : 0;
    if (hosts > 0 && is_the_only_leaf) found.hosts = adapters_without_a_leaf(fabric_);
    if (found.hosts.size() > 2 * hosts) found.hosts.clear();
    if (hosts > 0 && is_the_only_leaf && found.hosts.empty()) found.hosts = hosts_skipped_in_numbering(fabric_, hosts);
    if (!found.hosts.empty()) {
      found.message += describe_hosts_lost(found.hosts, "by the names that are left, ");
    } else if (hosts > 0) {
      found.message += fmt::format("; judging by the other leaves, that takes away about {}", counted(hosts, "host"));
    }
    found.has_unknown_hosts = hosts > 0;
    const bool is_doubtful = missing_.doubtful || (missing_.may_be_empty_slot && found.hosts.empty());
    found.fix =
        is_doubtful ? "none if these ports or slots are kept free; otherwise check its power and cables" : kCheckPower;
    found.harm = static_cast<double>(hosts + found.ends.size());
    findings.add(LintKind::kMissingSwitch, is_doubtful ? Severity::kNote : Severity::kWarning, std::move(found));
  }

  /// The chassis and slots of the chips before and after it, or all empty.
  [[nodiscard]] std::array<std::string_view, 4> slots_beside() const {
    std::array<std::string_view, 4> slots;
    std::size_t i = 0;
    for (const Vertex fellow : neighbours()) {
      const ChipName name = fellow.valid() ? chip_name(fabric_.node(graph_.switch_of(fellow))) : ChipName();
      slots[i++] = name.slot().empty() ? "" : name.chassis;
      slots[i++] = name.slot();
    }
    return slots;
  }

  /// For the chips of one card.
  void absorb(const SwitchReport& other) {
    if (place_.empty()) {
      const auto [chassis, before, later_chassis, after] = slots_beside();
      place_ = fmt::format(", {} of \"{}\"",
                           before.empty() || after.empty()
                               ? fmt::format("next to the slot {}{}", printable(before), printable(after))
                               : fmt::format("between the slots {} and {}", printable(before), printable(after)),
                           printable(chassis.empty() ? later_chassis : chassis));
    }
    missing_.count += other.missing_.count;
    for (const auto side : {&topology::MissingSwitch::above, &topology::MissingSwitch::below}) {
      std::ranges::copy((other.missing_.*side).ports, std::back_inserter((missing_.*side).ports));
      std::ranges::sort((missing_.*side).ports);
      (missing_.*side).cables += (other.missing_.*side).cables;
    }
    missing_.doubtful = missing_.doubtful && other.missing_.doubtful;
    missing_.may_be_empty_slot = missing_.may_be_empty_slot && other.missing_.may_be_empty_slot;
  }

 private:
  [[nodiscard]] std::size_t usual_hosts() const {
    Votes<std::size_t> hosts;
    for (const Vertex v : tiers_.members.front()) {
      if (!graph_.hosts(v).empty()) hosts.add(graph_.hosts(v).size());
    }
    return hosts.winner();
  }

  [[nodiscard]] std::string what() const {
    const Vertex fellow = missing_.fellow.valid() ? missing_.fellow : tiers_.members[missing_.level].front();
    const bool is_chip = !chip_name(fabric_.node(graph_.switch_of(fellow))).slot().empty();
    const bool is_top = missing_.level + 1 == tiers_.members.size();
    if (missing_.count > 1) {
      return fmt::format("{} of level {} are missing, which belong",
                         counted(missing_.count, is_chip ? "chip" : "switch"), missing_.level + 1);
    }
    if (is_chip) return fmt::format("a director's chip of level {} is missing, which belongs", missing_.level + 1);
    if (missing_.level == 0) return "a leaf is missing, which belongs";
    return is_top && missing_.level == 1
               ? "a spine is missing, which belongs"
               : fmt::format("a switch of level {} is missing, which belongs", missing_.level + 1);
  }

  /// Its fellows on the adjacent ports, whose names may give away its own.
  [[nodiscard]] std::array<Vertex, 2> neighbours() const {
    const topology::VacatedPorts& side = missing_.above.ports.empty() ? missing_.below : missing_.above;
    if (side.cables < side.ports.size()) return {};
    Votes<Vertex> before;
    Votes<Vertex> after;
    for (const PortId port : side.ports) {
      for (const auto& [votes, next] : {std::pair(&before, PortId(port.index() - 1)), std::pair(&after, port + 1)}) {
        if (!fabric_.ports(fabric_.port(port).node).contains(next) || !fabric_.peer_switch(next).valid()) continue;
        const Vertex fellow = graph_.vertex_of(fabric_.peer_switch(next));
        if (tiers_.level(fellow) == missing_.level) votes->add(fellow);
      }
    }
    const auto agreed = [](const Votes<Vertex>& votes) {
      return votes.total() > 1 && votes.agree(3, 4) ? votes.winner() : Vertex();
    };
    return {agreed(before), agreed(after)};
  }

  [[nodiscard]] std::string between() const {
    if (!place_.empty()) return place_;
    std::vector<std::string> names;
    for (const Vertex fellow : neighbours()) {
      if (fellow.valid()) names.push_back(name_of(fabric_, graph_.switch_of(fellow)));
    }
    return names.empty() ? "" : (names.size() == 1 ? ", next to " : ", between ") + join(names, " and ");
  }

  const SwitchGraph& graph_;
  const Fabric& fabric_;
  const topology::Tiers& tiers_;
  topology::MissingSwitch missing_;
  std::string place_;
};

}  // namespace

LintCase describe_missing(const Fabric& fabric, MissingSwitches missing) {
  std::ranges::sort(missing.names, {}, natural_order_key);
  std::ranges::sort(missing.hosts, {}, natural_order_key);
  std::ranges::sort(missing.ports);
  const std::size_t count = missing.names.size();
  LintCase found{.fix = kCheckPower, .harm = static_cast<double>(missing.hosts.size() + missing.ports.size())};
  found.message = count == 1 ? missing.names[0] + " is missing"
                             : fmt::format("{} and {} are missing", missing.names[0],
                                           count == 2 ? missing.names[1] : counted(count - 1, "more switch"));
  if (!missing.ports.empty()) found.message += " from " + describe_ports(fabric, {missing.ports, missing.ports.size()});
  if (!missing.hosts.empty()) found.message += describe_hosts_lost(missing.hosts);
  for (const PortId port : missing.ports) found.ends.push_back(end_at(fabric, port));
  found.hosts = std::move(missing.hosts);
  return found;
}

void report_missing_switches(const SwitchGraph& graph, const topology::Tiers& tiers,
                             std::span<const topology::MissingSwitch> missing, Findings& findings) {
  const bool has_one_leaf = std::ranges::count(missing, 0U, &topology::MissingSwitch::level) == 1;
  std::map<std::array<std::string_view, 4>, SwitchReport> cards;
  for (const topology::MissingSwitch& one : missing) {
    const SwitchReport report(graph, tiers, one);
    const auto slots = report.slots_beside();
    if (slots[1].empty() && slots[3].empty()) {
      report.add_to(findings, has_one_leaf);
    } else if (const auto [card, is_new] = cards.emplace(slots, report); !is_new) {
      card->second.absorb(report);
    }
  }
  for (const auto& [slots, card] : cards) card.add_to(findings, has_one_leaf);
}

}  // namespace ibweave::lint
