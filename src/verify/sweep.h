// The thorough way to judge unicast routes: every sender to every LID, with each failure's cause.
#pragma once

#include <functional>
#include <span>

#include "support/parallel.h"
#include "verify/dependencies.h"
#include "verify/senders.h"
#include "verify/switch_model.h"

namespace ibweave::verify {

class Sweep {
 public:
  Sweep(const SwitchModel& model, const Senders& senders, Dependencies& dependencies);
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep();

  /// Judges the `wanted` destinations that have not been judged yet, and adds their waits to the dependencies.
  void judge(const std::function<bool(EndpointId)>& wanted, const Control& control);

  /// Adds the faults to `verification`, and the lanes to `use`.
  void report(LaneUse& use, Verification& verification);

 private:
  class Sweeper;

  const Fabric& fabric_;
  IdVector<EndpointId, bool> judged_;
  PerThread<Sweeper> sweepers_;
};

/// Names a packet of `traffic` for each wait of a cycle.
std::vector<LoopStep> explain_cycle(const SwitchModel& model, const Senders& senders, Traffic traffic,
                                    std::span<const Buffer> cycle);

}  // namespace ibweave::verify
