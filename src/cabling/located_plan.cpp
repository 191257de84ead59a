#include "cabling/located_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "support/text.h"
#include "support/votes.h"

namespace ibweave::cabling {
namespace {

class PlanLocator {
 public:
  PlanLocator(const Fabric& fabric, const Plan& plan, Panel& panel)
      : fabric_(fabric), panel_(panel), is_named_(fabric.nodes().size()), is_claimed_(fabric.ports().size()) {
    rows_.reserve(plan.cables.size());
    for (const PlannedCable& cable : plan.cables) locate_row(rows_.emplace_back(Row{{&cable}}));
  }

  LocatedPlan finish(Warnings& warnings) && {
    while (name_switches_by_place()) {
    }
    LocatedPlan located{.renamed_switches = std::move(renamed_)};
    IdVector<PortId, std::uint32_t> first_use(fabric_.ports().size(), UINT32_MAX);
    std::set<std::array<std::string, 2>> seen;
    for (Row& row : rows_) {
      drop_refuted_guesses(row);
      const auto [a, b] = row.cable.ports;
      const LocatedCable* rival = nullptr;
      for (const PortId port : {a, b}) {
        if (port.valid() && first_use[port] != UINT32_MAX) rival = &located.cables[first_use[port]];
      }
      if (rival != nullptr && a.valid() && b.valid() && std::ranges::is_permutation(rival->ports, row.cable.ports))
        continue;
      if ((rival != nullptr || !a.valid() || !b.valid()) && !seen.insert(identity_of(row.cable)).second) continue;
      if (rival != nullptr)
        warnings.add(row.cable.row->origin,
                     "this row gives a port another cable than " + to_string(rival->row->origin));
      for (const PortId port : {a, b}) {
        if (port.valid() && first_use[port] == UINT32_MAX)
          first_use[port] = static_cast<std::uint32_t>(located.cables.size());
      }
      located.cables.push_back(row.cable);
    }
    return located;
  }

 private:
  struct Row {
    LocatedCable cable;
    std::array<bool, 2> is_guess{};
  };

  static std::array<std::string, 2> identity_of(const LocatedCable& cable) {
    std::array<std::string, 2> both;
    for (std::size_t i = 0; i < 2; ++i) {
      const PlannedEnd& end = cable.row->ends[i];
      both[i] =
          cable.ports[i].valid() ? std::to_string(cable.ports[i].index()) : lower_case(end.device + '\n' + end.port);
    }
    std::ranges::sort(both);
    return both;
  }

  void locate_row(Row& row) {
    const PlannedCable& planned = *row.cable.row;
    const std::array found = {panel_.find(planned.ends[0], planned), panel_.find(planned.ends[1], planned)};
    for (std::size_t i = 0; i < 2; ++i) {
      if (found[i].empty()) continue;
      const Socket best = std::ranges::max(found[i], {}, [&](const Socket& one) {
        const PortId far = panel_.far_socket(one.port);
        return std::pair(std::ranges::count(found[1 - i], far, &Socket::port) > 0, far.valid());
      });
      row.cable.ports[i] = best.port;
      row.is_guess[i] = best.is_guess;
      is_named_[fabric_.port(best.port).node] = true;
      if (!best.is_guess) is_claimed_[best.port] = true;
    }
    // Of two namesakes, both ends must take the same cable.
    const PortId far = panel_.far_socket(row.cable.ports[0]);
    if (std::ranges::count(found[1], far, &Socket::port) > 0) row.cable.ports[1] = far;
  }

  /// A host's only adapter may be the one of another row, whose own is dead.
  void drop_refuted_guesses(Row& row) const {
    for (std::size_t i = 0; i < 2; ++i) {
      if (row.is_guess[i] && is_claimed_[row.cable.ports[i]]) row.cable.ports[i] = PortId();
    }
  }

  /// A switch that nobody has named, or that was renamed, has the cables of one that seems absent. True if one is
  /// found.
  bool name_switches_by_place() {
    std::map<std::string, std::vector<std::pair<Row*, std::size_t>>> absent;
    for (Row& row : rows_) {
      for (std::size_t i = 0; i < 2; ++i) {
        const std::string& device = row.cable.row->ends[i].device;
        if (!row.cable.ports[i].valid() && panel_.nodes_called(device).empty())
          absent[Panel::key_of(device)].emplace_back(&row, i);
      }
    }
    const std::size_t earlier = renamed_.size();
    for (const auto& [key, ends] : absent) {
      Votes<SwitchId> places;
      for (const auto& [row, i] : ends) {
        const PortId far = panel_.far_socket(row->cable.ports[1 - i]);
        if (far.valid()) places.add(switch_in_place(far, *row->cable.row, i));
      }
      const SwitchId id = places.winner();
      if (!id.valid() || places.count(id) < 2 || !places.agree(2, 3) || is_named_[Fabric::node_of(id)]) continue;
      const std::string& device = ends.front().first->cable.row->ends[ends.front().second].device;
      panel_.add_name(device, Fabric::node_of(id));
      renamed_.push_back({device, id});
      for (const auto& [row, i] : ends) locate_row(*row);
    }
    return renamed_.size() > earlier;
  }

  /// The switch at `port`, if that is the port which the end of the row names.
  [[nodiscard]] SwitchId switch_in_place(PortId port, const PlannedCable& row, std::size_t end) const {
    const SwitchId id = fabric_.switch_at(port);
    if (!id.valid()) return {};
    const PortWords words = parse_port(row.ends[end], row.origin);
    return words.part.empty() && panel_.find_on(id, words, row.is_by_number) == port ? id : SwitchId();
  }

  const Fabric& fabric_;
  Panel& panel_;
  std::vector<Row> rows_;
  IdVector<NodeId, bool> is_named_;
  IdVector<PortId, bool> is_claimed_;
  std::vector<RenamedSwitch> renamed_;
};

}  // namespace

LocatedPlan locate(const Fabric& fabric, const Plan& plan, Panel& panel, Warnings& warnings) {
  return PlanLocator(fabric, plan, panel).finish(warnings);
}

}  // namespace ibweave::cabling
