// The ways of updn and dnup: the shortest that do not turn against a ranking of the switches.
//
// OpenSM keeps one distance per switch where the textbook method needs two, so on fabrics that are no trees some
// routes do take a forbidden turn. This does the same.
#pragma once

#include <variant>

#include "engines/classic/min_hop_tables.h"
#include "engines/engine.h"
#include "support/control.h"

namespace ibweave::engines {

struct FoundHops {
  MinHopTables min_hops;
  Notes notes;
};
using HopsOrRefusal = std::variant<FoundHops, Refusal>;

/// Ranks from the given roots, or from those switches that have nearly all hosts at one distance.
HopsOrRefusal updn_hops(const Fabric& fabric, const ClassicOptions& options, const Control& control);

/// Ranks from the switches that have hosts.
HopsOrRefusal dnup_hops(const Fabric& fabric, const ClassicOptions& options, const Control& control);

}  // namespace ibweave::engines
