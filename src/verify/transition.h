// Switches are updated one by one under traffic, so for a while any mixture of two routings may be in force.
//
// For each LID a switch may use its old or its new port, and its old or its new SL2VL row; a sender may use the old or
// the new SL. The channel dependencies of all those choices together must have no cycle. The union of the two routings'
// own dependencies is not enough: it lacks an old way into a switch followed by a new way out. Packets that are dropped
// close no loop.
#pragma once

#include <vector>

#include "verify/verify.h"

namespace ibweave::verify {

struct Transition {
  /// Never better than that of the new routing. Unproven too if the files of the old one leave a question open.
  Verdict verdict = Verdict::kSafe;
  /// The witness, if unsafe: the switches that could pass `looping_lid` round, or else the links of a cycle of
  /// dependencies.
  Lid looping_lid;
  std::vector<SwitchId> forwarding_loop;
  std::vector<PortId> credit_loop;
  Traffic traffic = Traffic::kBetweenHosts;  ///< what was judged
  std::vector<std::string> open_questions;
  /// The LIDs for which some mixture sends a packet to lane 15, where it is dropped. Not counted after a forwarding
  /// loop.
  std::size_t lids_with_drops = 0;

  [[nodiscard]] bool safe() const { return verdict == Verdict::kSafe; }
};

/// Looks for loops alone. Both routings' multicast trees count, but not mixtures of them. With one lane, this mostly
/// costs a pass over the tables and a walk for each LID whose entries differ.
Transition judge_mixtures(const Fabric& fabric, const Routing& before, const Routing& after,
                          Traffic traffic = Traffic::kBetweenHosts);

/// The same, with what is known of the two routings themselves. `found` is the verification of `after`.
Transition judge_transition(const Fabric& fabric, const Routing& before, const Routing& after,
                            const Verification& found, Traffic traffic, Assumed assumed);

}  // namespace ibweave::verify
