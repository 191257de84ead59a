// Hosts with several ports. Servers that share a leaf on one rail are expected to share one on the others.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "lint/checks.h"
#include "support/text.h"
#include "support/votes.h"
#include "topology/rails.h"

namespace ibweave::lint {
namespace {

class ServerCheck {
 public:
  ServerCheck(const Fabric& fabric, Findings& findings)
      : fabric_(fabric),
        findings_(findings),
        servers_(topology::find_servers(fabric_)),
        rails_at_(fabric_.switches().size()),
        servers_at_(fabric_.switches().size()) {
    for (const topology::Server& server : servers_) {
      for (const EndpointId id : server) {
        rails_at_[home(id)].add(rail(id));
        servers_at_[home(id)].push_back(&server);
      }
    }
  }

  void check_rails() {
    std::map<EndpointId, SwitchId> belongs_on;
    for (const topology::Server& server : servers_) {
      for (const EndpointId id : server) {
        if (rails_at_[home(id)].winner() == rail(id)) continue;
        if (const SwitchId leaf = usual_leaf(server, rail(id)); leaf.valid() && leaf != home(id)) belongs_on[id] = leaf;
      }
    }
    while (!belongs_on.empty()) {
      const EndpointId id = belongs_on.begin()->first;
      const SwitchId leaf = belongs_on.begin()->second;
      belongs_on.erase(id);
      const auto partner = std::ranges::find_if(
          belongs_on, [&](const auto& other) { return home(other.first) == leaf && other.second == home(id); });
      const bool swapped = partner != belongs_on.end();
      report_wrong_rail(id, leaf, swapped ? fabric_.endpoint(partner->first).port : PortId());
      if (swapped) belongs_on.erase(partner);
    }
  }

  void check_missing_adapters() {
    for (const topology::Server& server : servers_) {
      if (server.size() < 2) continue;
      Votes<std::size_t> sizes;
      std::set<topology::Rail> lacking;
      for (const topology::Server* const other : servers_at_[home(server.front())]) {
        sizes.add(other->size());
        if (other->size() <= server.size()) continue;
        for (const EndpointId id : *other) lacking.insert(rail(id));
      }
      for (const EndpointId id : server) lacking.erase(rail(id));
      if (!sizes.agree(3, 4) || sizes.winner() != server.size() + lacking.size()) continue;
      for (const topology::Rail& absent : lacking) report_missing_adapter(server, absent);
    }
  }

  void check_ports_on_one_switch() {
    std::vector<const topology::Server*> exposed;
    std::size_t spread = 0;
    for (const topology::Server& server : servers_) {
      if (server.size() < 2) continue;
      if (std::ranges::all_of(server, [&](EndpointId id) { return home(id) == home(server.front()); })) {
        exposed.push_back(&server);
      } else {
        ++spread;
      }
    }
    const bool exception = fabric_.switches().size() > 1 && exposed.size() <= std::max<std::size_t>(spread, 1);
    for (const topology::Server* const server : exposed) {
      const PortId first = fabric_.endpoint(server->front()).port;
      const PortId last = fabric_.endpoint(server->back()).port;
      findings_.add(LintKind::kPortsOnOneSwitch, exception ? Severity::kWarning : Severity::kNote,
                    {.message = fmt::format("{}, and {}", name_of_cable(fabric_, first), name_of_cable(fabric_, last)),
                     .fix = "move one to another switch, so that the host outlives this one",
                     .ends = ends_of(fabric_, last),
                     .other_ends = ends_of(fabric_, first)});
    }
  }

 private:
  [[nodiscard]] SwitchId home(EndpointId id) const { return fabric_.endpoint(id).home; }

  [[nodiscard]] topology::Rail rail(EndpointId id) const { return topology::rail_of(fabric_, id); }

  /// Where the servers beside this one on its other rails have `wanted`, if they agree and that leaf is the rail's.
  [[nodiscard]] SwitchId usual_leaf(const topology::Server& server, const topology::Rail& wanted) const {
    Votes<SwitchId> leaves;
    for (const EndpointId id : server) {
      if (rail(id) == wanted) continue;
      for (const topology::Server* const other : servers_at_[home(id)]) {
        const auto same = std::ranges::find(*other, wanted, [&](EndpointId port) { return rail(port); });
        if (other != &server && same != other->end()) leaves.add(home(*same));
      }
    }
    if (!leaves.agree(2, 3)) return {};
    const Votes<topology::Rail>& rails = rails_at_[leaves.winner()];
    return rails.winner() == wanted && 2 * rails.count(wanted) > rails.total() ? leaves.winner() : SwitchId();
  }

  void report_wrong_rail(EndpointId id, SwitchId leaf, PortId partner) {
    const PortId port = fabric_.endpoint(id).port;
    const std::string end = name_of(fabric_, fabric_.port(port).peer);
    findings_.add(
        LintKind::kWrongRail, Severity::kWarning,
        {.message = partner.valid() ? fmt::format("{}, and {}, are on each other's rail", name_of_cable(fabric_, port),
                                                  name_of_cable(fabric_, partner))
                                    : fmt::format("{}, but its neighbours have this rail on {}",
                                                  name_of_cable(fabric_, port), name_of(fabric_, leaf)),
         .fix = partner.valid()
                    ? fmt::format("exchange the ends at {} and {}", end, name_of(fabric_, fabric_.port(partner).peer))
                    : fmt::format("move the end at {} to {}", end, name_of(fabric_, leaf)),
         .ends = ends_of(fabric_, port),
         .other_ends = ends_of(fabric_, partner)});
  }

  void report_missing_adapter(const topology::Server& server, const topology::Rail& absent) {
    const SwitchId leaf = usual_leaf(server, absent);
    if (!leaf.valid()) return;
    const std::string_view name = host_name(fabric_.node(fabric_.endpoint(server.front()).node));
    findings_.add(LintKind::kMissingAdapter, Severity::kWarning,
                  {.message = fmt::format("\"{} {}\" port {} is not in the fabric; its neighbours have this rail on {}",
                                          printable(name), printable(absent.first), absent.second.index(),
                                          name_of(fabric_, leaf)),
                   .fix = "check the adapter and its cable",
                   .hosts = {fmt::format("{} {}", name, absent.first)}});
  }

  const Fabric& fabric_;
  Findings& findings_;
  std::vector<topology::Server> servers_;
  IdVector<SwitchId, Votes<topology::Rail>> rails_at_;
  IdVector<SwitchId, std::vector<const topology::Server*>> servers_at_;
};

}  // namespace

void check_absent_hosts(std::span<const std::string> names, Findings& findings) {
  std::set<std::string, std::less<>> named;
  findings.for_each([&](Severity severity, const LintCase& one) {
    if (severity == Severity::kNote) return;
    for (const std::string& host : one.hosts) named.insert({host, std::string(first_word(host))});
  });
  for (const std::string& name : names) {
    if (!named.insert(name).second) continue;
    findings.add(LintKind::kMissingHost, Severity::kWarning,
                 {.message = fmt::format("\"{}\" is not in the fabric", printable(name)),
                  .fix = "check its power, its adapter's cable and its node description",
                  .hosts = {name}});
  }
}

void check_servers(const Fabric& fabric, Findings& findings) {
  ServerCheck check(fabric, findings);
  check.check_rails();
  check.check_missing_adapters();
  check.check_ports_on_one_switch();
}

}  // namespace ibweave::lint
