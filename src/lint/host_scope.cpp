#include "lint/host_scope.h"

#include <algorithm>
#include <set>

#include "fabric/describe.h"
#include "support/text.h"
#include "topology/places.h"

namespace ibweave::lint {
namespace {

class HostScope {
 public:
  HostScope(const Fabric& fabric, std::span<const EndpointId> hosts, std::span<const std::string> absent)
      : fabric_(fabric),
        is_used_(fabric.nodes().size()),
        places_(topology::find_places(fabric)),
        lacks_hosts_(!absent.empty()) {
    for (const std::string& name : absent) names_.insert(lower_case(name));
    std::vector<SwitchId> switches;
    const auto use = [&](SwitchId id) {
      if (!id.valid() || is_used_[Fabric::node_of(id)]) return;
      is_used_[Fabric::node_of(id)] = true;
      switches.push_back(id);
    };
    for (const EndpointId host : hosts) {
      is_used_[fabric.endpoint(host).node] = true;
      names_.insert(lower_case(host_name(fabric.node(fabric.endpoint(host).node))));
      for (const EndpointId plane : fabric.planes(host)) use(fabric.endpoint(plane).home);
    }
    for (std::size_t i = 0; i < switches.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      const topology::Place& own = places_.of[switches[i]];
      for (const PortId port : fabric.ports(switches[i])) {
        const SwitchId next = fabric.peer_switch(port);
        if (!next.valid()) continue;
        // The roots of a dragonfly+ are cabled to each other.
        const topology::Place& other = places_.of[next];
        if (!own.level || other.level > own.level || (own.is_root && other.is_root)) use(next);
      }
    }
  }

  [[nodiscard]] bool holds(LintKind kind, const LintCase& one) const {
    const auto is_named = [&](const std::string& host) {
      return names_.contains(lower_case(host)) || names_.contains(lower_case(first_word(host)));
    };
    if (std::ranges::any_of(one.hosts, is_named)) return true;
    if (one.has_unknown_hosts) return lacks_hosts_;
    if (one.is_of_node && !one.ends.empty())
      return is_in_use(one.ends.front()) || (!one.other_ends.empty() && is_in_use(one.other_ends.front()));
    if (kind == LintKind::kMissingSwitch)
      return one.hosts.empty() && std::ranges::any_of(one.ends, [&](const LintEnd& end) { return is_in_use(end); });
    if (!one.hosts.empty()) return false;
    return one.ends.empty() || holds_cable(one.ends) || (!one.other_ends.empty() && holds_cable(one.other_ends));
  }

 private:
  [[nodiscard]] bool is_in_use(const LintEnd& end) const {
    const NodeId id = fabric_.find_node(end.guid);
    return id.valid() && is_used_[id];
  }

  [[nodiscard]] bool holds_cable(const std::vector<LintEnd>& ends) const {
    const auto is_switch = [&](const LintEnd& end) { return fabric_.as_switch(fabric_.find_node(end.guid)).valid(); };
    const auto is_used = [&](const LintEnd& end) { return is_in_use(end); };
    const auto adapter = std::ranges::find_if_not(ends, is_switch);
    if (adapter != ends.end()) return is_used(*adapter);
    // A cable matters to what is below it.
    const auto level = [&](const LintEnd& end) {
      return places_.of[fabric_.as_switch(fabric_.find_node(end.guid))].level;
    };
    const auto lowest = level(std::ranges::min(ends, {}, level));
    return std::ranges::any_of(ends, [&](const LintEnd& end) { return level(end) == lowest && is_used(end); });
  }

  const Fabric& fabric_;
  IdVector<NodeId, bool> is_used_;
  topology::Places places_;
  bool lacks_hosts_;
  std::set<std::string> names_;
};

}  // namespace

std::vector<LintFinding> keep_those_of_hosts(const Fabric& fabric, const std::vector<LintFinding>& findings,
                                             std::span<const EndpointId> hosts, std::span<const std::string> absent) {
  const HostScope scope(fabric, hosts, absent);
  return keep_cases(fabric, findings,
                    [&](const LintFinding& finding, const LintCase& one) { return scope.holds(finding.kind, one); });
}

}  // namespace ibweave::lint
