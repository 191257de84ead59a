// A fabric with other LIDs than its file gave it.
#pragma once

#include <optional>

#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave::pipeline {

/// The fabric after `opensm -l`: every CA and router port owns 2^lmc LIDs. They all keep their first LIDs if the new
/// ranges fit there; otherwise they are assigned new ones. Throws InputError if the LIDs do not suffice.
Fabric with_lmc(const Fabric& fabric, std::size_t lmc, Warnings& warnings);

// OpenSM's file engine writes each listed LID into a table that is sized by the highest LID it has seen, rounded up to
// 64, without a check. If all holders of the last 64 are off when it starts, it corrupts its heap. Hosts often are.

/// The LIDs of the last block, if no switch has any of them; otherwise none.
IdRange<Lid> exposed_lids(const Fabric& fabric);

/// The fabric with its best-cabled switch moved above all other LIDs. Nothing if a switch is there already, or if
/// there is no room.
std::optional<Fabric> with_top_lid_on_switch(const Fabric& fabric);

}  // namespace ibweave::pipeline
