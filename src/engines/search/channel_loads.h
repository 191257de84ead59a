// The load of every channel, and the price that follows from it.
//
// Flows to one destination never compete in a permutation, so a destination pays only for the load that the others put
// on a channel: routes to one host merge, and routes to different hosts part. A steep term holds down the maximum.
#pragma once

#include <algorithm>

#include "engines/search/demand.h"
#include "engines/tuning.h"
#include "tables/link_loads.h"

namespace ibweave::engines {

/// What it costs to send one more route over each channel. Always positive.
using Prices = IdVector<Channel, float>;

class ChannelLoads {
 public:
  /// Loads up to `harmless` are no bottleneck.
  ChannelLoads(const SwitchGraph& graph, Load harmless);

  void add(Channel c, Load change) { prices_[c] = price(c, loads_[c] += change); }
  /// Sets the scale of the prices from the present loads.
  void rescale();

  [[nodiscard]] Load operator[](Channel c) const { return loads_[c]; }
  [[nodiscard]] const Prices& prices() const { return prices_; }
  /// The price if the channel carried `load`; about 1 on a busy one.
  [[nodiscard]] float price(Channel c, Load load) const {
    const float x = fullness(c, load);
    return tuning::kIdlePrice + x + steep_price(x);
  }
  [[nodiscard]] float fullness(Channel c, Load load) const { return static_cast<float>(load) * per_load_[c]; }
  static float steep_price(float fullness) {
    constexpr float kFullest = 16'000;  // a path's price must stay finite, since an infinite one means "barred"
    const float square = std::min(fullness, kFullest) * std::min(fullness, kFullest);
    const float fourth = square * square;
    return tuning::kSteepWeight * fourth * fourth;
  }
  /// A channel should not carry more while there is room elsewhere.
  [[nodiscard]] Load limit(Channel c) const { return limits_[c]; }

  [[nodiscard]] Load harmless() const { return harmless_; }
  /// The common rate over the channel's.
  [[nodiscard]] float slowness(Channel c) const { return slowness_[c]; }
  /// The highest load, with each scaled to the common rate; never below what is harmless.
  [[nodiscard]] double busiest() const;
  /// The highest load over what the busiest switch's channels would carry if they shared it evenly.
  [[nodiscard]] double imbalance() const { return busiest() / scale_; }
  /// The price of a hop for the average route.
  [[nodiscard]] float mean_price() const;

 private:
  const SwitchGraph* graph_;
  Load harmless_;
  double scale_ = 1;
  IdVector<Channel, float> slowness_;
  IdVector<Channel, float> per_load_;
  IdVector<Channel, Load> loads_;
  IdVector<Channel, Load> limits_;
  Prices prices_;
};

/// The routes among `hosts`: see count_routes().
ChannelLoads count_channel_loads(const SwitchGraph& graph, std::span<const EndpointId> hosts, std::size_t lid_offset,
                                 const ForwardingTables& tables, Passages* passages = nullptr);

}  // namespace ibweave::engines
