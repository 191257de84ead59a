// The planes of a multi-plane fabric should be alike, since one cable holds a link of each.
#include "fabric/planes.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "lint/checks.h"

namespace ibweave::lint {
namespace {

LintCase short_cable(const Fabric& fabric, PortId link, std::size_t planes) {
  return {fmt::format("the cable with {} has a link in only {} of {} planes", name_of_cable(fabric, link), planes,
                      fabric.plane_count()),
          kReseat, ends_of(fabric, link)};
}

/// `islands` are those of main_planes().
void check_plane_order(const Fabric& fabric, const std::vector<std::size_t>& islands, EndpointId host,
                       Findings& findings) {
  for (const EndpointId plane : fabric.planes(host)) {
    const auto found = std::ranges::find(islands, fabric.islands().of[fabric.endpoint(plane).home]);
    const auto actual = static_cast<std::size_t>(found - islands.begin());
    const std::size_t due = plane.index() - host.index();
    if (found == islands.end() || actual == due) continue;
    const PortId port = fabric.endpoint(plane).port;
    return findings.add(LintKind::kUnevenPlanes, Severity::kError,
                        {fmt::format("{} is in plane {}, not {}", name_of_cable(fabric, port), actual + 1, due + 1),
                         "check the cable, and how its ports are split", ends_of(fabric, port)});
  }
}

void check_adapters(const Fabric& fabric, Findings& findings) {
  const std::vector<std::size_t> islands = main_planes(fabric);
  std::map<NodeId, std::vector<EndpointId>> short_of_planes;
  for (const EndpointId id : fabric.hosts()) {
    const Endpoint& host = fabric.endpoint(id);
    if (host.plane_count == fabric.plane_count()) {
      check_plane_order(fabric, islands, id, findings);
    } else if (host.plane_count > 1 || is_plane_link(fabric.port(host.port).link)) {
      short_of_planes[host.node].push_back(id);
    }
  }
  const auto add = [&](LintCase one) { findings.add(LintKind::kUnevenPlanes, Severity::kError, std::move(one)); };
  for (const auto& [node, hosts] : short_of_planes) {
    std::size_t links = 0;
    for (const EndpointId id : hosts) links += fabric.planes(id).size();
    if (hosts.size() > 1 && links <= fabric.plane_count()) {
      add({fmt::format("the planes of {} have different LIDs", name_of(fabric, node)),
           "see that the adapter and the subnet manager both take them as one port",
           ends_of(fabric, fabric.endpoint(hosts[0]).port)});
      continue;
    }
    for (const EndpointId id : hosts) add(short_cable(fabric, fabric.endpoint(id).port, fabric.planes(id).size()));
  }
}

/// A cable has the same port number on each chip. `reported` holds the links that were named from their other end.
void check_box(const Fabric& fabric, const std::vector<SwitchId>& chips, std::set<PortId>& reported,
               Findings& findings) {
  if (!are_planes_of_one_switch(fabric, chips)) return;
  std::map<PortNumber, std::vector<PortId>> cables;
  for (const SwitchId id : chips) {
    for (const PortId port : fabric.ports(id)) {
      if (fabric.peer_switch(port).valid()) cables[fabric.port(port).number].push_back(port);
    }
  }
  for (const auto& [number, links] : cables) {
    if (links.size() == chips.size() || reported.contains(links.front())) continue;
    for (const PortId link : links) reported.insert(fabric.port(link).peer);
    findings.add(LintKind::kUnevenPlanes, Severity::kWarning, short_cable(fabric, links.front(), links.size()));
  }
}

}  // namespace

void check_planes(const Fabric& fabric, Findings& findings) {
  if (!fabric.has_planes()) return;
  check_adapters(fabric, findings);
  std::set<PortId> reported;
  for (const Chassis& chassis : find_chassis(fabric)) check_box(fabric, chassis.switches, reported, findings);
}

}  // namespace ibweave::lint
