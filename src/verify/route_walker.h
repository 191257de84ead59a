// Follows the routes to one LID, with memoisation. They form a tree, so each switch is judged once per SL, however many
// senders cross it: O(switches + senders) for a LID and SL.
#pragma once

#include <cstdint>
#include <vector>

#include "verify/dependencies.h"

namespace ibweave::verify {

struct Outcome {
  Fate fate = Fate::kArrives;
  PortNumber port;
  SwitchId where;
};

class RouteWalker {
 public:
  explicit RouteWalker(const SwitchModel& model)
      : model_(model), seen_(model.fabric().switches().size() * model.sl_count()) {}

  void aim_at(Lid lid) {
    lid_ = lid;
    ++round_;
  }

  /// Returns what becomes of the packet. Calls `depend(held buffer, next hop)` for every channel dependency that it
  /// causes, but may leave out those that an earlier packet to this LID has caused.
  template <class Depend>
  Outcome walk(Arrival packet, Sl sl, Depend depend) {
    IBWEAVE_ASSERT(lid_.valid() && sl.index() < model_.sl_count());
    Hop hop = model_.forward(packet, lid_, sl, use_);
    while (hop.goes_on()) {
      Visit& visit = seen_[packet.at.index() * model_.sl_count() + sl.index()];
      const bool known = visit.round == round_;
      if (known && visit.lane == hop.lane) return finish(visit.outcome);
      // The lane out of a switch depends on the way in, but nothing beyond the next link does.
      const Hop next = model_.forward(hop.next, lid_, sl, use_);
      if (next.goes_on()) depend(Buffer{hop.link, hop.lane}, next);
      if (known) return finish(visit.outcome);
      visit = {round_, hop.lane, {Fate::kForwardingLoop, hop.out, packet.at}};  // stands if the walk comes back here
      trail_.push_back(&visit);
      packet = hop.next;
      hop = next;
    }
    return finish({hop.fate, hop.out, packet.at});
  }

  [[nodiscard]] const LaneUse& lane_use() const { return use_; }

 private:
  struct Visit {
    std::uint32_t round = 0;
    Lane lane;
    Outcome outcome;
  };

  Outcome finish(Outcome outcome) {
    for (Visit* const visit : trail_) visit->outcome = outcome;
    trail_.clear();
    return outcome;
  }

  const SwitchModel& model_;
  std::vector<Visit> seen_;
  std::vector<Visit*> trail_;
  Lid lid_;
  std::uint32_t round_ = 0;
  LaneUse use_;
};

}  // namespace ibweave::verify
