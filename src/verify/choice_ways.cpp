#include "verify/choice_ways.h"

#include <algorithm>
#include <functional>
#include <optional>

namespace ibweave::verify {
namespace {

/// Breadth first. Empty if no hop `is_goal`.
std::vector<Hop> search_way(const SwitchModel& model, Arrival start, Lid lid, Sl sl,
                            const std::function<bool(SwitchId, const Hop&)>& is_goal) {
  struct Step {
    Hop hop;
    std::size_t before = 0;
  };
  const Fabric& fabric = model.fabric();
  IdVector<PortId, bool> is_taken(fabric.switch_ports().size());
  IdVector<SwitchId, std::size_t> ways_in(fabric.switches().size());
  std::vector<Step> steps{{{.next = start}}};
  std::optional<Step> found;
  LaneUse unused;
  for (std::size_t head = 0; head < steps.size() && !found; ++head) {
    const Arrival packet = steps[head].hop.next;
    // A packet is barred only from its own way in, so two that come different ways have all the choices between them.
    if (++ways_in[packet.at] > 2 && !model.routing().sl2vl.has_rows(packet.at)) continue;
    model.for_each_choice(packet, lid, sl, unused, [&](const Hop& hop) {
      if (!found && is_goal(packet.at, hop)) found = {hop, head};
      if (!hop.goes_on() || is_taken[hop.link]) return;
      is_taken[hop.link] = true;
      steps.push_back({hop, head});
    });
  }
  if (!found) return {};
  std::vector<Hop> way{found->hop};
  for (std::size_t at = found->before; at > 0; at = steps[at].before) way.push_back(steps[at].hop);
  std::ranges::reverse(way);
  return way;
}

}  // namespace

std::vector<Hop> find_way_to(const SwitchModel& model, Arrival start, Lid lid, Sl sl, const Outcome& outcome) {
  const bool loops = outcome.fate == Fate::kForwardingLoop;
  std::vector<Hop> way = search_way(model, start, lid, sl, [&](SwitchId at, const Hop& hop) {
    return at == outcome.where && hop.out == outcome.port && (loops ? hop.goes_on() : hop.fate == outcome.fate);
  });
  if (!loops || way.empty() || way.back().next.at == outcome.where) return way;
  const std::vector<Hop> round = search_way(
      model, way.back().next, lid, sl, [&](SwitchId /*at*/, const Hop& hop) { return hop.next.at == outcome.where; });
  way.insert(way.end(), round.begin(), round.end());
  return way;
}

}  // namespace ibweave::verify
