// Finds one stage of an update: entries that switches can take in any order, under traffic.
//
// Greedily, an entry joins if no mixture then has a forwarding loop, a cycle of channel dependencies, or loses a packet
// that arrives today. A stage costs a scan of the tables, and O(switches) for each LID that still differs.
#pragma once

#include "support/control.h"
#include "tables/changes.h"
#include "update/mixed_routes.h"

namespace ibweave::update {

class StageFinder {
 public:
  /// Of `lanes`, only the SLs and SL2VL tables count. They stay as they are throughout.
  StageFinder(const Fabric& fabric, const Routing& lanes, Senders senders, const Control& control);
  StageFinder(const StageFinder&) = delete;
  StageFinder& operator=(const StageFinder&) = delete;
  ~StageFinder() = default;

  [[nodiscard]] const Fabric& fabric() const { return graph_.fabric(); }
  /// Whether the tables by themselves are free of credit loops. Both sides of a stage must be.
  bool is_acyclic(const ForwardingTables& tables);
  /// Empty if no entry can move on from `from` towards `to`.
  TableDelta next_stage(const ForwardingTables& from, const ForwardingTables& to);

 private:
  /// One LID's routes in one set of tables.
  struct Side {
    explicit Side(const SwitchGraph& graph) : tree(graph) {}
    void read(const NextChannels& entries, const ForwardingTables& from, const Fabric& fabric, Lid lid);
    [[nodiscard]] bool arrives(Vertex v) const { return delivers && hops[v] != kUnreached; }

    const ForwardingTables* tables = nullptr;
    DestinationTree tree;
    IdVector<Vertex, std::uint32_t> hops;
    bool delivers = false;
  };

  void move_entries(Lid lid, const NextChannels& wanted, TableDelta& stage);
  bool try_move(Vertex v, Channel c);

  const Control& control_;
  SwitchGraph graph_;
  deadlock::Turns turns_;
  MixedRoutes routes_;
  deadlock::ChannelDependencyGraph dependencies_;
  Side now_;
  Side goal_;
};

}  // namespace ibweave::update
