#include "update/stage_finder.h"

#include <algorithm>

#include "deadlock/turn_scan.h"

namespace ibweave::update {
namespace {

/// Packets for any other LID need no table.
bool is_at_a_switch(const Fabric& fabric, Lid lid) {
  return fabric.owner(lid).valid() && fabric.endpoint(fabric.owner(lid)).home.valid();
}

}  // namespace

StageFinder::StageFinder(const Fabric& fabric, const Routing& lanes, Senders senders, const Control& control)
    : control_(control),
      graph_(fabric),
      turns_(graph_),
      routes_(graph_, lanes, senders),
      dependencies_(turns_, routes_.lanes()),
      now_(graph_),
      goal_(graph_) {}

void StageFinder::Side::read(const NextChannels& entries, const ForwardingTables& from, const Fabric& fabric, Lid lid) {
  const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
  tables = &from;
  delivers = from.port(owner.home, lid) == owner.home_port;
  tree.read(entries, lid);
  tree.count_hops(hops);
}

/// The scan also counts entries that nobody uses, so only a walk can show a loop.
bool StageFinder::is_acyclic(const ForwardingTables& tables) {
  if (routes_.is_plain() && dependencies_.assign(deadlock::scan_turns(turns_, tables).taken)) return true;
  const NextHops hops(graph_.fabric(), tables);
  const NextChannels entries(graph_, hops);
  std::vector<std::uint8_t> present(dependencies_.size());
  for (const Lid lid : IdRange<Lid>(0, graph_.fabric().top_lid().index() + 1)) {
    if (!is_at_a_switch(graph_.fabric(), lid)) continue;
    for (const deadlock::ChannelDependency& d : routes_.open(entries, lid)) present[dependencies_.index_of(d)] = 1;
  }
  return dependencies_.assign(std::move(present));
}

TableDelta StageFinder::next_stage(const ForwardingTables& from, const ForwardingTables& to) {
  const Fabric& fabric = graph_.fabric();
  const ChangedEntries changes = find_changes(fabric, from, to);
  if (changes.lids.empty() || !is_acyclic(from)) return {};
  const NextHops old_hops(fabric, from);
  const NextHops new_hops(fabric, to);
  const NextChannels present(graph_, old_hops);
  const NextChannels wanted(graph_, new_hops);
  TableDelta stage;
  for (const Lid lid : changes.lids) {
    control_.checkpoint("planning stages", lid.index(), fabric.top_lid().index());
    if (is_at_a_switch(fabric, lid)) {
      now_.read(present, from, fabric, lid);
      goal_.read(wanted, to, fabric, lid);
      routes_.open(present, lid);
      move_entries(lid, wanted, stage);
      continue;
    }
    for (const SwitchId id : changes.switches) {
      if (from.port(id, lid) != to.port(id, lid)) stage.push_back({id, lid, to.port(id, lid)});
    }
  }
  return stage;
}

/// A route that the goal gives up goes last, since others may pass through its switch until then.
void StageFinder::move_entries(Lid lid, const NextChannels& wanted, TableDelta& stage) {
  const auto port_in = [&](const Side& side, Vertex v) { return side.tables->port(graph_.switch_of(v), lid); };
  std::vector<Vertex> waiting = goal_.tree.has_loop() ? graph_.vertices().to_vector() : goal_.tree.order;
  std::erase_if(waiting, [&](Vertex v) { return port_in(now_, v) == port_in(goal_, v); });
  if (std::ranges::any_of(waiting, [&](Vertex v) { return goal_.arrives(v); }))
    std::erase_if(waiting, [&](Vertex v) { return now_.arrives(v) && !goal_.arrives(v); });
  for (const Vertex v : waiting) {
    if (try_move(v, wanted.at(v, lid))) {
      stage.push_back({graph_.switch_of(v), lid, port_in(goal_, v)});
    } else if (!now_.arrives(v) && routes_.first_choice(v).valid()) {
      stage.push_back({graph_.switch_of(v), lid, PortNumber()});  // it loses nothing, and frees its turns
    }
  }
}

bool StageFinder::try_move(Vertex v, Channel c) {
  if (!c.valid()) return true;
  if (now_.arrives(v) && goal_.arrives(v) && !now_.arrives(graph_.to(c))) return false;
  return !routes_.leads(graph_.to(c), v) && routes_.try_add(c, dependencies_);
}

}  // namespace ibweave::update
