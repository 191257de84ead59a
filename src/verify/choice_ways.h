// Finds a way among a packet's choices, to show how it meets its outcome.
#pragma once

#include <vector>

#include "verify/route_walker.h"

namespace ibweave::verify {

/// A shortest way to `outcome`, with the hop at which the packet is lost, or once round its loop. The outcome must be
/// one that a ChoiceWalker has found for this packet. O(links that some choice takes), or more with SL2VL rows.
std::vector<Hop> find_way_to(const SwitchModel& model, Arrival start, Lid lid, Sl sl, const Outcome& outcome);

/// Whether a switch's link is another than its static one for the LID.
inline bool is_choice(const SwitchModel& model, PortId link, Lid lid) {
  const Fabric& fabric = model.fabric();
  return model.routing().tables.port(fabric.switch_at(link), lid) != fabric.port(link).number;
}

}  // namespace ibweave::verify
