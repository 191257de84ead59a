// From the measured rates of a plan's flows to the cables that are to blame.
//
// The rate of a healthy flow, as a share of its line rate, and the noise are taken from the results themselves. A flow
// well below that is slow. A link could explain a slow flow if no flow got much more through it. The suspects are a
// small set of cables that together explain the slow flows, found by greedy set cover. Each cable that is
// picked explains a flow that no other does. With few faults, the cost is O(ports + hops of all flows).
//
// A rate of 0 may also come from a dead link on the way back, which the acknowledgements take. A link is not dead if it
// carried the data or the acknowledgements of a flow with a rate. It may still pass nothing but such small packets, so
// acknowledgements do not clear it of the flows whose data it should have carried.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "linktest/flow.h"
#include "linktest/gap.h"

namespace ibweave::linktest {

struct Measurement {
  PlanRow row;
  std::optional<double> gbps;  ///< none if the flow is unmeasured; 0 if the fabric did not carry it
  Gap gap = Gap::kNotRun;      ///< why there is no rate
  std::size_t round = 1;
  bool failed_once = false;  ///< a try failed as if by the fabric's fault, and no second one confirmed it
};

/// What the measured flows over one link got.
struct LinkEvidence {
  PortId link;
  std::size_t flows = 0;
  std::size_t slow_flows = 0;
  double best_gbps = 0;
  double expected_gbps = 0;  ///< the most that one of them should have got
  bool blamed = false;
  std::size_t unanswered = 0;  ///< flows of rate 0 whose acknowledgements it may have lost
};

struct Suspect {
  LinkEvidence there;  ///< a direction that is blamed
  LinkEvidence back;
  std::vector<std::size_t> flows;  ///< the measurements that it explains
  /// Suspects of one group explain the same flows, and any one of them would do. Counted from 0.
  std::size_t group = 0;
  std::size_t group_size = 1;
};

struct Diagnosis {
  double efficiency = 0;         ///< a healthy flow's share of line rate; 0 if the fabric gives no rates
  double noise = 0;              ///< the standard deviation, as a share of a healthy flow's rate
  double threshold = 0;          ///< a flow is slow if it falls short by more than this share
  bool slow_throughout = false;  ///< even the better flows are far from line rate, so no one cable is the cause
  std::size_t measured = 0;
  std::size_t slow_flows = 0;
  std::vector<Suspect> suspects;         ///< the likeliest first
  std::vector<std::size_t> unexplained;  ///< slow measurements whose links all did better in others
  std::vector<PortId> hidden;            ///< links of no suspect that only slow flows crossed
  std::vector<PortId> unmeasured;        ///< links of the plan that no measured flow crossed
};

/// Every flow must arrive. `efficiency` is a healthy flow's share of line rate, if the user knows it.
Diagnosis locate_faults(const NextHops& routes, const std::vector<Measurement>& measurements,
                        std::optional<double> efficiency = {});

}  // namespace ibweave::linktest
