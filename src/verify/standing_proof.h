// The row proof of one routing, kept so that the proof of a like one reads only the entries that differ.
//
// The other's dependencies are among the kept ones and those that its changed entries cause. Its unchanged entries lead
// to a switch or deliver, as they did, unless their cable is gone. So if each changed entry leads to a switch, none
// names a lost cable, and all those dependencies have no cycle, the row proof holds for it too.
#pragma once

#include "verify/dependencies.h"

namespace ibweave::verify {

class StandingProof {
 public:
  /// Both must outlive this.
  StandingProof(const Fabric& fabric, const Routing& routing);
  StandingProof(const StandingProof&) = delete;
  StandingProof& operator=(const StandingProof&) = delete;
  ~StandingProof() = default;

  /// Whether it proves that all unicast packets of another model arrive, without a credit loop. False says nothing.
  /// `dependencies` may hold those of multicast; those of unicast are added to Traffic::kAll, and may be too many.
  [[nodiscard]] bool extends_to(const SwitchModel& other, DependencyGraph& dependencies) const;

 private:
  [[nodiscard]] bool only_lacks_cables(const SwitchModel& other) const;

  SwitchModel model_;
  DependencyGraph dependencies_;
  bool holds_ = false;
};

}  // namespace ibweave::verify
