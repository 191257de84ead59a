#pragma once

#include <functional>
#include <memory>

#include "engines/search/route_tree.h"

namespace ibweave::engines {

/// What it costs to send one more route over each channel. Always positive.
using Prices = IdVector<Channel, float>;

/// Finds the cheapest tree to a switch among those that some rule against credit loops allows.
class Grower {
 public:
  virtual ~Grower() = default;

  /// A vertex with a channel in `pinned` takes that one; pinned paths run all the way to `home` and are allowed.
  /// False, with `tree` in any state, if no complete tree was found.
  virtual bool grow(Vertex home, const Prices& prices, const IdVector<Vertex, Channel>& pinned, RouteTree& tree) = 0;
};

/// Growers keep search state, so each concurrent search has its own.
using GrowerFactory = std::function<std::unique_ptr<Grower>()>;

}  // namespace ibweave::engines
