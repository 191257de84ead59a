// Takes switches from one set of forwarding tables to another in a few stages. Within a stage they may be updated in
// any order: no mixture has a forwarding or credit loop, or loses a packet that arrived before. Nothing here is
// trusted.
//
// Where no entry can move, the update is planned again by way of tables with detours. Failing that, the entries that
// are stuck pause: one stage takes their routes away, and the next brings the new ones.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "update/stage_finder.h"

namespace ibweave::update {

struct Stages {
  std::vector<TableDelta> deltas;
  TableDelta paused;  ///< the entries that are without a route for one stage
};

/// `tables` with detours that leave room for the turns in which they differ from `other`, and for all those of
/// `beside`, unless that is null.
using FindDetours = std::function<std::optional<ForwardingTables>(
    const ForwardingTables& tables, const ForwardingTables& other, const ForwardingTables* beside)>;

/// The stages that undo those from `start`. One that is safe forwards is so backwards too, unless it mends a route.
std::vector<TableDelta> reversed(std::vector<TableDelta> deltas, ForwardingTables start);

/// Nothing if either side has a credit loop by itself.
std::optional<Stages> plan_stages(StageFinder& finder, const ForwardingTables& from, const ForwardingTables& to,
                                  const FindDetours& find_detours);

}  // namespace ibweave::update
