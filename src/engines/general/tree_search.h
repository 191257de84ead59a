#pragma once

#include <functional>
#include <memory>

#include "engines/search/channel_loads.h"

namespace ibweave::engines {

/// Finds the cheapest tree to a switch among those that some rule against credit loops allows.
class TreeSearch {
 public:
  virtual ~TreeSearch() = default;

  /// Grows `tree` to its home. A vertex with a channel in `pinned` takes that one; pinned paths run all the way to the
  /// home and are allowed. False, with `tree` in any state, if no complete tree was found.
  virtual bool grow(const Prices& prices, const IdVector<Vertex, Channel>& pinned, DestinationTree& tree) = 0;
};

}  // namespace ibweave::engines
