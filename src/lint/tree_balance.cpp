// Where a tree's hosts stand, and how many share each uplink.
#include <algorithm>

#include <fmt/core.h>

#include "lint/checks.h"
#include "support/text.h"
#include "support/votes.h"

namespace ibweave::lint {
namespace {

/// The cables on one side of a switch. Slow ones are another check's matter, so all count at the best rate.
struct SwitchSide {
  std::size_t cables = 0;
  std::uint32_t best_rate = 0;
  PortId example;

  void add(const Fabric& fabric, PortId port) {
    if (cables++ == 0) example = port;
    best_rate = std::max(best_rate, fabric.megabits_per_second(port));
  }
};

struct SwitchSides {
  SwitchSide down;
  SwitchSide up;

  [[nodiscard]] bool has_both() const { return down.best_rate > 0 && up.best_rate > 0; }
  [[nodiscard]] double ratio() const {
    return static_cast<double>(down.cables * down.best_rate) / static_cast<double>(up.cables * up.best_rate);
  }
};

IdVector<Vertex, SwitchSides> intended_sides(const SwitchGraph& graph, const topology::Tiers& tiers,
                                             const topology::Miswiring& wiring,
                                             std::span<const topology::MissingSwitch> missing) {
  const Fabric& fabric = graph.fabric();
  IdVector<Channel, bool> surplus(graph.channels().size());
  for (const Channel c : wiring.surplus) surplus[c] = surplus[graph.reverse(c)] = true;
  IdVector<Vertex, SwitchSides> sides(graph.vertices().size());
  for (const Channel c : graph.channels()) {
    if (surplus[c] || !tiers.leads_up(graph.from(c), graph.to(c))) continue;
    sides[graph.from(c)].up.add(fabric, graph.port(c));
    sides[graph.to(c)].down.add(fabric, graph.port(c));
  }
  for (const topology::CableGap& gap : wiring.gaps) {
    if (!gap.far.valid() || tiers.level(gap.near) == tiers.level(gap.far)) continue;
    ++sides[gap.near].up.cables;
    ++sides[gap.far].down.cables;
  }
  for (const topology::MissingSwitch& one : missing) {
    for (const PortId port : one.below.ports) ++sides[graph.vertex_of(fabric.switch_at(port))].up.cables;
    for (const PortId port : one.above.ports) ++sides[graph.vertex_of(fabric.switch_at(port))].down.cables;
  }
  for (const Vertex v : tiers.members.front()) {
    Votes<std::uint32_t> rates;
    for (const EndpointId host : graph.hosts(v)) rates.add(fabric.megabits_per_second(fabric.endpoint(host).port));
    sides[v].down = {rates.total(), rates.winner()};
  }
  return sides;
}

/// For each switch, how many its case stands for. A dead switch leaves its whole block short of uplinks, which is one
/// case.
IdVector<Vertex, std::size_t> count_fellows(const SwitchGraph& graph, const topology::Tiers& tiers, std::size_t level,
                                            const IdVector<Vertex, SwitchSides>& sides, std::size_t usual_uplinks) {
  IdVector<Vertex, std::size_t> fellows(graph.vertices().size(), 1);
  for (const topology::TreeBlock& block : tiers.stages[level].blocks) {
    if (!std::ranges::all_of(block.lower, [&](Vertex v) { return sides[v].up.cables < usual_uplinks; })) continue;
    const Vertex worst =
        std::ranges::max(block.lower, {}, [&](Vertex v) { return sides[v].has_both() ? sides[v].ratio() : 0; });
    for (const Vertex v : block.lower) fellows[v] = v == worst ? block.lower.size() : 0;
  }
  return fellows;
}

void compare_level(const SwitchGraph& graph, const topology::Tiers& tiers, std::size_t level,
                   const IdVector<Vertex, SwitchSides>& sides, Findings& findings) {
  constexpr double kUneven = 1.25;  // times the median ratio: worth a note
  constexpr double kGross = 1.5;    // worth a warning
  const Fabric& fabric = graph.fabric();
  std::vector<Vertex> peers = tiers.members[level];
  std::erase_if(peers, [&](Vertex v) { return !sides[v].has_both(); });
  if (peers.size() < 2) return;
  std::ranges::stable_sort(peers, {}, [&](Vertex v) { return sides[v].ratio(); });
  const double median = sides[peers[(peers.size() - 1) / 2]].ratio();
  if (sides[peers.back()].ratio() <= median) return;
  Votes<std::pair<std::size_t, std::size_t>> builds;
  for (const Vertex v : peers) builds.add({sides[v].up.cables, sides[v].down.cables});
  const bool alike = builds.agree(2, 3);
  const IdVector<Vertex, std::size_t> fellows = count_fellows(graph, tiers, level, sides, builds.winner().first);
  for (const Vertex v : peers) {
    const SwitchSides& own = sides[v];
    const double worse = own.ratio() / std::max(median, 1.0);
    const bool short_of_uplinks = alike && own.ratio() > median && own.up.cables < builds.winner().first;
    if (fellows[v] == 0 || (worse < kUneven && !short_of_uplinks)) continue;
    const std::string others = fmt::format("; all {} of its {} are short of uplinks", counted(fellows[v], "switch"),
                                           level == 0 ? "pod" : "plane");
    findings.add(LintKind::kUnevenOversubscription,
                 (short_of_uplinks && worse > 1) || (alike && worse >= kGross) ? Severity::kWarning : Severity::kNote,
                 {.message = fmt::format("{} has {} down and {} up, {:.3g}:1 by rate, where its peers have {:.3g}:1{}",
                                         name_of(fabric, graph.switch_of(v)), counted(own.down.cables, "cable"),
                                         own.up.cables, own.ratio(), median, fellows[v] > 1 ? others : ""),
                  .fix = short_of_uplinks ? "look for a dead switch above it or for dead uplinks, or add uplinks"
                                          : "add uplinks, or spread what is below it over its peers",
                  .ends = ends_of(fabric, own.up.example),
                  .harm = worse * static_cast<double>(fellows[v])});
  }
}

}  // namespace

void check_oversubscription(const SwitchGraph& graph, const topology::Tiers& tiers, const topology::Miswiring& wiring,
                            std::span<const topology::MissingSwitch> missing, Findings& findings) {
  const IdVector<Vertex, SwitchSides> sides = intended_sides(graph, tiers, wiring, missing);
  for (std::size_t level = 0; level + 1 < tiers.members.size(); ++level)
    compare_level(graph, tiers, level, sides, findings);
}

void check_hosts_on_spines(const SwitchGraph& graph, const topology::Tiers& tiers, std::span<const PortId> explained,
                           Findings& findings) {
  const Fabric& fabric = graph.fabric();
  constexpr std::size_t kMostSlips = 3;
  const bool is_the_rule = 4 * tiers.levels.hosts_above_leaves > graph.host_count();
  for (const Vertex v : graph.vertices()) {
    if (tiers.level(v) == 0 || tiers.levels.is_on_the_side[v]) continue;
    const bool is_meant = is_the_rule || (tiers.levels.hosts_above_leaves > kMostSlips && graph.hosts(v).size() > 1);
    for (const EndpointId host : graph.hosts(v)) {
      const PortId port = fabric.endpoint(host).port;
      if (std::ranges::count(explained, fabric.port(port).peer) > 0) continue;
      findings.add(LintKind::kHostOnSpine, is_meant ? Severity::kNote : Severity::kWarning,
                   {.message = fmt::format("{}, a switch of level {}", name_of_cable(fabric, port), tiers.level(v) + 1),
                    .fix = "move the host to a leaf",
                    .ends = ends_of(fabric, port),
                    .harm = static_cast<double>(tiers.level(v))});
    }
  }
}

}  // namespace ibweave::lint
