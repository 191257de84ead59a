#include "linktest/plan.h"

#include <algorithm>
#include <optional>

#include "fabric/switch_graph.h"
#include "linktest/cover.h"
#include "linktest/separate.h"
#include "support/parallel.h"

namespace ibweave::linktest {
namespace {

bool has_end(const Fabric& fabric, PortId link, Role role) {
  return std::ranges::any_of(std::initializer_list<PortId>{link, fabric.port(link).peer}, [&](PortId end) {
    return fabric.port(end).endpoint.valid() && fabric.endpoint(fabric.port(end).endpoint).role == role;
  });
}

LinkSet links_asked_for(const Fabric& fabric, const PlanOptions& options) {
  LinkSet asked(fabric.ports().size());
  for (const PortId end : options.cables.empty() ? fabric.cables() : options.cables) {
    if (options.cables.empty() && has_end(fabric, end, Role::kAggregationNode)) continue;
    asked[end] = true;
    asked[fabric.port(end).peer] = true;
  }
  return asked;
}

/// Marks the links of all shortest paths from `home` to switches with hosts.
void mark_shortest_paths(const SwitchGraph& graph, Vertex home, LinkSet& marked) {
  auto [order, hops] = search_from(graph, {&home, 1});
  std::ranges::reverse(order);
  IdVector<Vertex, std::uint8_t> leads_to_host(hops.size());
  for (const Vertex v : order) {
    leads_to_host[v] = graph.hosts(v).empty() ? 0 : 1;
    for (const Channel c : graph.out(v)) {
      if (hops[graph.to(c)] != hops[v] + 1 || leads_to_host[graph.to(c)] == 0) continue;
      leads_to_host[v] = 1;
      marked[graph.port(c)] = true;
    }
  }
}

/// Turns kUnused into kOffPath where that is so.
void find_off_path(const Fabric& fabric, std::vector<UntestableLink>& untestable) {
  if (std::ranges::count(untestable, Obstacle::kUnused, &UntestableLink::obstacle) == 0) return;
  const SwitchGraph graph(fabric);
  PerThread<LinkSet> marks([&] { return LinkSet(fabric.ports().size()); });
  parallel_for(graph.vertices().size(), [&](std::size_t v) {
    if (!graph.hosts(Vertex(v)).empty()) mark_shortest_paths(graph, Vertex(v), marks.local());
  });
  for (UntestableLink& entry : untestable) {
    bool on_path = false;
    marks.for_each([&](const LinkSet& marked) { on_path = on_path || marked[entry.link]; });
    if (entry.obstacle == Obstacle::kUnused && !on_path) entry.obstacle = Obstacle::kOffPath;
  }
}

void find_obstacles(const NextHops& routes, const PlanOptions& options, std::vector<UntestableLink>& untestable) {
  const Fabric& fabric = routes.fabric();
  std::optional<FlowCensus> with_all;
  if (!untestable.empty() && options.hosts.size() < fabric.hosts().size())
    with_all.emplace(routes, fabric.hosts(), options.lids);
  std::optional<FlowCensus> with_any_lid;
  if (!untestable.empty() && options.lids == LidChoice::kBase)
    with_any_lid.emplace(routes, fabric.hosts(), LidChoice::kAny);
  const Islands& islands = fabric.islands();
  for (auto& [link, obstacle] : untestable) {
    if (with_all && with_all->use(link).flows > 0) {
      obstacle = Obstacle::kHostsLeftOut;
    } else if (with_any_lid && with_any_lid->use(link).flows > 0) {
      obstacle = Obstacle::kOtherLids;
    } else if (!joins_switches(fabric, link)) {
      // "None" is the highest id, so this is the switch at one end, if there is one.
      const SwitchId home = std::min(fabric.peer_switch(link), fabric.switch_at(link));
      const bool could_work = home.valid() && has_end(fabric, link, Role::kHost) && islands.hosts[islands.of[home]] > 1;
      obstacle = could_work ? Obstacle::kBrokenRoutes : Obstacle::kNoHost;
    }
  }
  find_off_path(fabric, untestable);
}

}  // namespace

LinkPlan plan_link_test(const NextHops& routes, const PlanOptions& options) {
  const FlowCensus census(routes, options.hosts, options.lids);
  LinkPlan plan{.broken_routes = census.broken_routes(), .broken_example = census.broken_example()};
  LinkSet wanted = links_asked_for(routes.fabric(), options);
  for (const PortId link : wanted.ids()) {
    if (!wanted[link]) continue;
    if (census.use(link).flows > 0) {
      ++plan.links;
    } else {
      wanted[link] = false;
      plan.untestable.push_back({link});
    }
  }
  find_obstacles(routes, options, plan.untestable);
  if (plan.links == 0) return plan;

  plan.lower_bound = stage_bound(census, wanted);
  Schedule schedule = cover_links(census, wanted);
  plan.rows = schedule.rows();
  plan.cover_stages = plan.rows.back().stage;
  if (options.locate) {
    plan.alike = separate_links(census, wanted, schedule);
    plan.rows = schedule.rows();
  }
  plan.stages = plan.rows.back().stage;
  return plan;
}

}  // namespace ibweave::linktest
