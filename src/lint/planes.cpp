// The planes of a multi-plane fabric should be alike, since one cable holds a link of each.
#include "fabric/planes.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "lint/checks.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

class PlaneCheck {
 public:
  PlaneCheck(const Fabric& fabric, Findings& findings) : fabric_(fabric), findings_(findings) {
    for (const std::size_t island : main_planes(fabric)) plane_of_.emplace(island, plane_of_.size());
  }

  void check_adapters() {
    std::map<NodeId, std::vector<EndpointId>> short_of_planes;
    for (const EndpointId id : fabric_.hosts()) {
      const Endpoint& host = fabric_.endpoint(id);
      if (host.plane_count == fabric_.plane_count()) {
        check_order(id);
      } else if (host.plane_count > 1 || is_plane_link(fabric_.port(host.port).link)) {
        short_of_planes[host.node].push_back(id);
      }
    }
    for (const auto& [node, hosts] : short_of_planes) {
      std::size_t links = 0;
      for (const EndpointId id : hosts) links += fabric_.planes(id).size();
      if (hosts.size() > 1 && links <= fabric_.plane_count()) {
        add(Severity::kError, fmt::format("the planes of {} have different LIDs", name_of(fabric_, node)),
            "see that the adapter and the subnet manager both take them as one port", fabric_.endpoint(hosts[0]).port);
        continue;
      }
      for (const EndpointId id : hosts)
        add_short_cable(Severity::kError, fabric_.endpoint(id).port, fabric_.planes(id).size());
    }
  }

  /// A cable has the same port number on each chip.
  void check_box(const std::vector<SwitchId>& chips) {
    if (!are_planes_of_one_switch(fabric_, chips)) return;
    std::map<PortNumber, std::vector<PortId>> cables;
    for (const SwitchId id : chips) {
      for (const PortId port : fabric_.ports(id)) {
        if (fabric_.peer_switch(port).valid()) cables[fabric_.port(port).number].push_back(port);
      }
    }
    for (const auto& [number, links] : cables) {
      if (links.size() == chips.size() || reported_.contains(links.front())) continue;
      for (const PortId link : links) reported_.insert(fabric_.port(link).peer);
      add_short_cable(Severity::kWarning, links.front(), links.size());
    }
  }

 private:
  void check_order(EndpointId id) {
    for (const EndpointId plane : fabric_.planes(id)) {
      const auto found = plane_of_.find(fabric_.islands().of[fabric_.endpoint(plane).home]);
      const std::size_t due = plane.index() - id.index();
      if (found == plane_of_.end() || found->second == due) continue;
      const PortId port = fabric_.endpoint(plane).port;
      return add(Severity::kError,
                 fmt::format("{} is in plane {}, not {}", name_of_cable(fabric_, port), found->second + 1, due + 1),
                 "check the cable, and how its ports are split", port);
    }
  }

  void add_short_cable(Severity severity, PortId link, std::size_t planes) {
    add(severity,
        fmt::format("the cable with {} has a link in only {} of {} planes", name_of_cable(fabric_, link), planes,
                    fabric_.plane_count()),
        kReseat, link);
  }

  void add(Severity severity, std::string message, std::string_view fix, PortId link) {
    findings_.add(LintKind::kUnevenPlanes, severity, {std::move(message), std::string(fix), ends_of(fabric_, link)});
  }

  const Fabric& fabric_;
  Findings& findings_;
  std::map<std::size_t, std::size_t> plane_of_;  // by island, from 0
  std::set<PortId> reported_;                    // from their other end
};

}  // namespace

void check_planes(const Fabric& fabric, Findings& findings) {
  if (!fabric.has_planes()) return;
  PlaneCheck check(fabric, findings);
  check.check_adapters();
  for (const Chassis& chassis : find_chassis(fabric)) check.check_box(chassis.switches);
}

}  // namespace ibweave::lint
