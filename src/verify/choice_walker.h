// Follows every choice that adaptive switches have for one LID, depth first and with memoisation.
//
// A packet's outcome is the worst of all its ways, and a way that comes back to where it was is a forwarding loop. The
// way into a switch matters only if the group holds that port, or the switch has SL2VL rows. Elsewhere a switch is
// judged once for each SL, and its choices are kept as bits: O(links that some choice takes) for a LID and SL.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "verify/route_walker.h"

namespace ibweave::verify {

class ChoiceWalker {
 public:
  /// For the SLs in use, and any below `sls`.
  explicit ChoiceWalker(const SwitchModel& model, std::size_t sls = 1);

  void aim_at(Lid lid);

  /// As RouteWalker::walk(), but `depend` gets all the next buffers at once.
  template <class Depend>
  Outcome walk(Arrival packet, Sl sl, Depend depend) {
    Visit& first = visit_of(packet, sl);
    if (first.round != round_) open(first, packet, sl);
    while (!stack_.empty()) {
      if (!descend(sl, depend)) close();
    }
    return first.outcome;
  }

  [[nodiscard]] const LaneUse& lane_use() const { return use_; }
  /// Lowers `lowest` to the lowest that this has met: see Verification.
  void report_way_back(std::optional<std::pair<Lid, PortId>>& lowest) const {
    if (way_back_ && (!lowest || *way_back_ < *lowest)) lowest = way_back_;
  }

 private:
  struct Visit {
    std::uint32_t round = 0;
    std::uint32_t first_word = 0;  ///< of its next buffers
    PortNumber taking;             ///< while it is on the stack
    Outcome outcome;
  };
  struct Frame {
    Visit* visit = nullptr;
    PortId port0;
    std::size_t word = 0;
    std::uint64_t left = 0;  ///< of that word
  };

  [[gnu::always_inline]] Visit& visit_of(Arrival packet, Sl sl) {
    const bool way_in_matters = groups_[packet.at]->contains(packet.in) || has_rows_[packet.at] != 0;
    return seen_[(way_in_matters ? place_of(packet) : packet.at.index()) * sls_ + sl.index()];
  }

  /// Takes the top switch's choices up to one that leads somewhere new. False if none is left.
  template <class Depend>
  bool descend(Sl sl, const Depend& depend) {
    Frame top = stack_.back();  // a copy stays in registers
    for (Visit& visit = *top.visit;; top.left = bits_[visit.first_word + top.word]) {
      while (top.left != 0) {
        const std::size_t bit = 64 * top.word + static_cast<std::size_t>(std::countr_zero(top.left));
        top.left &= top.left - 1;
        const std::size_t out = lanes_ == 1 ? bit : bit / lanes_;
        const Buffer held{top.port0 + out, Lane(bit - out * lanes_)};
        const Arrival packet = model_.far_end(held.link);
        Visit& next = visit_of(packet, sl);
        const bool is_new = next.round != round_;
        if (is_new) {
          visit.taking = PortNumber(out);
          stack_.back() = top;
          open(next, packet, sl);
        }
        depend(held, NextBuffers{{&bits_[next.first_word], words_}, lanes_});
        if (is_new) return true;
        if (next.taking.valid()) {
          worsen(visit.outcome, {Fate::kForwardingLoop, &next == &visit ? PortNumber(out) : next.taking, packet.at});
        } else if (next.outcome.fate != Fate::kArrives) {
          worsen(visit.outcome, next.outcome);
        }
      }
      if (++top.word >= words_) return false;
    }
  }

  static void worsen(Outcome& outcome, const Outcome& other);
  std::size_t place_of(Arrival packet);
  void open(Visit& visit, Arrival packet, Sl sl);
  void close();

  const SwitchModel& model_;
  std::size_t sls_;
  std::size_t lanes_;
  bool is_plain_;
  std::size_t words_;
  IdVector<SwitchId, PortSet> to_switches_;
  IdVector<SwitchId, std::uint8_t> has_rows_;
  IdVector<SwitchId, const PortSet*> groups_;  // for this LID
  std::vector<Visit> seen_;                    // by switch and then by port, for each SL
  std::vector<std::uint64_t> bits_;
  std::vector<Frame> stack_;
  Lid lid_;
  std::uint32_t round_ = 0;
  LaneUse use_;
  std::optional<std::pair<Lid, PortId>> way_back_;
};

}  // namespace ibweave::verify
