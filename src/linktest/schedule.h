// A plan in the making: which flow holds each link in each stage.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linktest/flow_search.h"

namespace ibweave::linktest {

using FlowId = Id<struct FlowTag>;

class Schedule {
 public:
  explicit Schedule(const FlowCensus& census);

  [[nodiscard]] std::size_t stages() const { return holders_.size(); }
  /// Returns the new stage, counted from 0.
  std::size_t add_stage();
  /// With its flows.
  void remove_last_stage();

  /// None if the link is free in that stage.
  [[nodiscard]] FlowId holder(std::size_t stage, PortId link) const { return holders_[stage][link]; }
  /// False if the link is taken, or if all hosts that could send over it are known to be. That spares most searches
  /// that would fail.
  [[nodiscard]] bool is_available(std::size_t stage, PortId link) const {
    return !holder(stage, link).valid() &&
           (!sole_source_[link].valid() || idle_senders_[stage][sole_source_[link]] > 0);
  }
  [[nodiscard]] std::span<const PortId> links(FlowId id) const { return flows_[id].routed.links; }
  /// The number of flows on the link, over all stages.
  [[nodiscard]] std::uint32_t cover(PortId link) const { return cover_[link]; }

  /// The flow with its links; without any unless it can run, and they are all free.
  [[nodiscard]] RoutedFlow fit(std::size_t stage, Flow flow) const;
  /// Its links must be free.
  void place(std::size_t stage, RoutedFlow flow);
  void remove(FlowId id);

  /// The links of every flow.
  [[nodiscard]] std::vector<std::span<const PortId>> paths() const;
  /// Sorted, and without empty stages.
  [[nodiscard]] std::vector<PlanRow> rows() const;

 private:
  struct Placed {
    std::size_t stage = 0;
    RoutedFlow routed;
  };

  const FlowCensus* census_;
  IdVector<PortId, SwitchId> sole_source_;  // the link's switch, if only its own hosts send over it
  std::vector<IdVector<PortId, FlowId>> holders_;
  std::vector<IdVector<SwitchId, std::size_t>> idle_senders_;
  IdVector<PortId, std::uint32_t> cover_;
  IdVector<FlowId, Placed> flows_;
  std::vector<FlowId> vacant_;
};

}  // namespace ibweave::linktest
