// Who can send to whom, with the endpoints that every switch treats alike merged into one sender.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "verify/switch_model.h"

namespace ibweave::verify {

/// Endpoints of one switch that agree in sending data, in their path SLs and in their SL2VL rows. If they have
/// planes they agree in all, and so make one sender in each.
struct Sender {
  Arrival entry;
  bool sends_data = false;
  std::uint32_t count = 0;
  EndpointId first;
  EndpointId second;       ///< stands in when the first is the destination
  NodeId node;             ///< the first one's
  EndpointId first_plane;  ///< likewise
};

class Senders {
 public:
  explicit Senders(const SwitchModel& model);

  /// Those that cables connect with `destination` through switches, hosts first.
  [[nodiscard]] std::span<const Sender> reaching(const Endpoint& destination) const {
    return destination.home.valid() ? islands_[model_.island_of(destination.home)] : std::span<const Sender>();
  }
  [[nodiscard]] std::span<const Sender> on_island(std::size_t island) const { return islands_[island]; }
  /// The place of an endpoint's own sender among those that reach it.
  [[nodiscard]] std::size_t place_of(EndpointId id) const { return place_[id]; }

 private:
  void add(EndpointId id, IdVector<SwitchId, std::vector<std::size_t>>& places_by_home);

  const SwitchModel& model_;
  std::vector<std::vector<Sender>> islands_;
  IdVector<EndpointId, std::size_t> place_;
};

}  // namespace ibweave::verify
