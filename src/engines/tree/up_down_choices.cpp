#include "engines/tree/up_down_choices.h"

#include <algorithm>
#include <iterator>

#include "support/assert.h"

namespace ibweave::engines {

void UpDownRule::list_choices(Vertex v, Vertex home, std::vector<Channel>& choices) const {
  const std::size_t column = allowed.column(home);
  const std::size_t first = choices.size();
  for (const Channel c : graph.out(v)) {
    if (allowed.allows(v, c, column)) choices.push_back(c);
  }
  IBWEAVE_ASSERT(choices.size() > first);
  const std::size_t level = levels.of[v];
  const bool climbs = levels.of[graph.to(choices[first])] > level;
  // A way that is two hops longer must still turn at or below the top.
  const bool has_headroom = allowed.hops(v)[column] + level + levels.of[home] + 2 <= 2 * (levels.count - 1);
  if (!climbs || !has_headroom) return;
  for (const Channel c : graph.out(v)) {
    const Vertex to = graph.to(c);
    const bool is_allowed = allowed.leads_down(c) ? allowed.is_down_only(to, column) : !allowed.is_down_only(v, column);
    if (levels.of[to] > level && is_allowed && !allowed.allows(v, c, column)) choices.push_back(c);
  }
}

/// Down-only switches lead only to later ones, and the others to those or to earlier ones. Spare uplinks make the first
/// switch count as the last, unless routes pass through it.
void UpDownChoices::aim_at(Vertex home) {
  if (!order_.empty() && order_.front() == home) return;
  const auto is_down_only = [&, column = rule_.allowed.column(home)](Vertex v) {
    return rule_.allowed.is_down_only(v, column);
  };
  const std::vector<Vertex>& switches = rule_.order.vertices;
  order_.assign(1, home);
  std::copy_if(switches.rbegin(), switches.rend(), std::back_inserter(order_),
               [&](Vertex v) { return v != home && is_down_only(v); });
  std::remove_copy_if(switches.begin() + 1, switches.end(), std::back_inserter(order_), is_down_only);
  if (!is_down_only(switches.front())) order_.push_back(switches.front());
  choices_.clear();
  for (const Vertex v : std::span(order_).subspan(1)) {
    places_[v].first = static_cast<std::uint32_t>(choices_.size());
    rule_.list_choices(v, home, choices_);
    places_[v].second = static_cast<std::uint32_t>(choices_.size());
  }
}

}  // namespace ibweave::engines
