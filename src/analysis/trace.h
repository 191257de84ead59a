// The way of one packet, link by link, as the verifier sees it.
//
// It steps through the verifier's model and not NextHops: a trace must explain what `check` reports, with its lanes and
// the reason why a packet is lost, and NextHops knows neither.
#pragma once

#include <optional>
#include <vector>

#include "verify/switch_model.h"

namespace ibweave::analysis {

struct TracedLink {
  PortId link;
  std::optional<Lane> lane;  ///< none out of an adapter, whose SL2VL table no dump holds
};

/// The ports by which one switch may pass a packet on.
struct TracedFork {
  SwitchId at;
  PortSet ports;
};

struct Trace {
  verify::Path path;
  Sl sl;
  /// Where switches choose, a way on which the packet is lost, or else that of the static ports.
  std::vector<TracedLink> links;
  verify::Fate fate = verify::Fate::kArrives;
  /// Where a packet that does not arrive meets its fate, and the entry there. None if it never reaches a switch.
  SwitchId where;
  PortNumber entry;
  /// If every choice arrives and there are several: how many ways, and the switches that they pass at each hop.
  double ways = 1;
  std::vector<std::vector<TracedFork>> forks;
};

/// Without `sl`, the packet has its path's SL.
Trace trace_path(const verify::SwitchModel& model, verify::Path path, std::optional<Sl> sl = {});

}  // namespace ibweave::analysis
