#include "lint/link_rates.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "lint/checks.h"
#include "support/votes.h"

namespace ibweave::lint {
namespace {

/// Orders links by rate, or by width where the speed is unknown.
using Grade = std::tuple<std::uint32_t, std::uint8_t, Speed>;

Grade grade_of(const Link& link) { return {link.megabits_per_second(), link.width, link.speed}; }

Link link_of(const Grade& grade) { return {std::get<1>(grade), std::get<2>(grade)}; }

/// Cables are peers if they join the same levels, hosts being level 0, and their speeds are all known or all not.
using CableClass = std::tuple<std::size_t, std::size_t, bool>;

class RateCheck {
 public:
  RateCheck(const Fabric& fabric, const IdVector<SwitchId, std::size_t>& level_of)
      : fabric_(fabric), level_of_(level_of), cables_(fabric_.cables()), best_(level_of.size()) {
    std::erase_if(cables_, [&](PortId id) {
      const bool loopback = nodes_of(id)[0] == nodes_of(id)[1];
      return loopback || fabric_.port(id).link.width == 0 || fabric_.is_aggregation_link(id);
    });
    for (const PortId id : cables_) {
      const Grade grade = grade_of(fabric_.port(id).link);
      everywhere_[class_of(id)].add(grade);
      for (const NodeId node : nodes_of(id)) {
        const SwitchId at = fabric_.as_switch(node);
        Grade& best = at.valid() ? best_[at] : best_of_model_[fabric_.node(node).device_id];
        best = std::max(best, grade);
        if (at.valid()) nearby_[{node, class_of(id)}].add(grade);
      }
    }
  }

  [[nodiscard]] std::vector<SlowLink> find() const {
    std::map<PortId, SlowLink> found;
    add_slower_than_peers(found);
    add_slower_than_possible(found);
    std::vector<SlowLink> links;
    links.reserve(found.size());
    for (const auto& [id, link] : found) links.push_back(link);
    return links;
  }

 private:
  void add_slower_than_peers(std::map<PortId, SlowLink>& found) const {
    std::map<std::pair<CableClass, Grade>, std::vector<PortId>> slow;
    for (const PortId id : cables_) {
      const Grade grade = grade_of(fabric_.port(id).link);
      if (std::pair(std::get<0>(grade), std::get<1>(grade)) < std::pair(std::get<0>(due(id)), std::get<1>(due(id)))) {
        slow[{class_of(id), grade}].push_back(id);
      }
    }
    for (const auto& [key, cables] : slow) {
      // So many alike were bought that way, as a dragonfly's long cables may be.
      const bool common = cables.size() > 2 && 8 * cables.size() > everywhere_.at(key.first).total();
      for (const PortId id : cables) {
        const bool one_lane = fabric_.port(id).link.width == 1 && link_of(due(id)).width > 1;
        if (one_lane || !common) found[id] = {id, link_of(due(id)), one_lane || could_be_faster(id)};
      }
    }
  }

  /// Where the file says what both ends support. Many such links are the cables that the site has bought.
  void add_slower_than_possible(std::map<PortId, SlowLink>& found) const {
    constexpr std::size_t kMostFaults = 8;
    std::map<CableClass, std::map<PortId, Link>> by_class;
    for (const auto& [end, possible] : fabric_.capture().headroom) {
      const PortId port = fabric_.find_port(end.node, end.port);
      const PortId id = port.valid() ? std::min(port, fabric_.port(port).peer) : PortId();
      if (std::ranges::binary_search(cables_, id)) by_class[class_of(id)][id] = possible;
    }
    for (const auto& [peers, cables] : by_class) {
      const bool common = cables.size() > kMostFaults && 8 * cables.size() > everywhere_.at(peers).total();
      for (const auto& [id, possible] : cables) {
        SlowLink& link = found.try_emplace(id, SlowLink{id, possible, false, true}).first->second;
        link.is_faulty = link.is_faulty || !common;
      }
    }
  }

  [[nodiscard]] std::array<NodeId, 2> nodes_of(PortId id) const {
    return {fabric_.port(id).node, fabric_.port(fabric_.port(id).peer).node};
  }

  [[nodiscard]] CableClass class_of(PortId id) const {
    const auto height = [&](NodeId node) {
      return fabric_.as_switch(node).valid() ? 1 + level_of_[fabric_.as_switch(node)] : 0;
    };
    const std::size_t a = height(nodes_of(id)[0]);
    const std::size_t b = height(nodes_of(id)[1]);
    return {std::min(a, b), std::max(a, b), fabric_.port(id).link.speed != Speed::kUnknown};
  }

  /// The best of what is usual in the whole fabric and at either end.
  [[nodiscard]] Grade due(PortId id) const {
    Grade best = everywhere_.at(class_of(id)).winner();
    for (const NodeId node : nodes_of(id)) {
      if (fabric_.as_switch(node).valid()) best = std::max(best, nearby_.at({node, class_of(id)}).winner());
    }
    return best;
  }

  /// Whether each end has shown that it can do better, and the link is not just one of a rack of slower hosts.
  [[nodiscard]] bool could_be_faster(PortId id) const {
    const Grade grade = grade_of(fabric_.port(id).link);
    const bool to_host = !fabric_.peer_switch(id).valid();
    return std::ranges::all_of(nodes_of(id), [&](NodeId node) {
      const SwitchId at = fabric_.as_switch(node);
      if (!at.valid()) return best_of_model_.at(fabric_.node(node).device_id) > grade;
      const Votes<Grade>& nearby = nearby_.at({node, class_of(id)});
      return best_[at] > grade && !(to_host && nearby.winner() == grade && nearby.count(grade) > 1);
    });
  }

  const Fabric& fabric_;
  const IdVector<SwitchId, std::size_t>& level_of_;
  std::vector<PortId> cables_;
  std::map<CableClass, Votes<Grade>> everywhere_;
  std::map<std::pair<NodeId, CableClass>, Votes<Grade>> nearby_;
  IdVector<SwitchId, Grade> best_;
  std::map<std::uint32_t, Grade> best_of_model_;  // of adapters
};

}  // namespace

std::vector<SlowLink> find_slow_links(const Fabric& fabric, const IdVector<SwitchId, std::size_t>& level_of) {
  return RateCheck(fabric, level_of).find();
}

double share_of_due(const Fabric& fabric, const SlowLink& slow) {
  const Link link = fabric.port(slow.cable).link;
  return link.speed == Speed::kUnknown
             ? static_cast<double>(link.width) / slow.due.width
             : static_cast<double>(link.megabits_per_second()) / slow.due.megabits_per_second();
}

std::string describe(const Fabric& fabric, const SlowLink& slow) {
  return fmt::format("runs at {}, {} {}", to_string(fabric.port(slow.cable).link),
                     slow.is_by_support ? "though both ends could do" : "its peers at", to_string(slow.due));
}

void check_link_rates(const Fabric& fabric, const IdVector<SwitchId, std::size_t>& level_of, Findings& findings) {
  for (const SlowLink& slow : find_slow_links(fabric, level_of)) {
    const bool to_host = !fabric.peer_switch(slow.cable).valid();
    const PortId from = to_host ? fabric.port(slow.cable).peer : slow.cable;
    findings.add(
        fabric.port(from).link.width < slow.due.width ? LintKind::kNarrowLink : LintKind::kSlowLink,
        slow.is_faulty ? Severity::kWarning : Severity::kNote,
        {.message = fmt::format("{} {}", name_of_cable(fabric, from), describe(fabric, slow)),
         .fix = slow.is_faulty ? kReseat
                               : "none if the equipment is older; otherwise check the cable and the ports' settings",
         .ends = ends_of(fabric, from),
         .harm = (to_host ? 1 : 2) - share_of_due(fabric, slow),
         .state = to_string(fabric.port(from).link)});
  }
}

}  // namespace ibweave::lint
