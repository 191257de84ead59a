// How the engine chooses among finished candidates.
#pragma once

#include "engines/search/balancer.h"

namespace ibweave::engines {

struct Quality {
  double bandwidth = 0;  ///< the mean share of the common rate that a flow gets when the hosts pair up at random
  double busiest = 1;    ///< see ChannelLoads::busiest
  std::optional<double> shifts;  ///< see shift_bandwidth(); it counts if both candidates have it
};

/// All candidates for one fabric see the same pairings, so that differences are not noise.
Quality measure(const SwitchGraph& graph, const Balancer& balancer);

/// The same share in a sample of the shifts of these hosts. Those that the trees do not lead to are passed over.
double shift_bandwidth(const SwitchGraph& graph, const Balancer& balancer, std::span<const EndpointId> ranks);

/// Both for the first LIDs in finished tables, whose routes must all arrive. Without `ranks`, shifts are left out.
Quality measure(const SwitchGraph& graph, const ForwardingTables& tables, std::span<const EndpointId> ranks);

/// By what fraction `a` is better than `b`.
double advantage(const Quality& a, const Quality& b);

}  // namespace ibweave::engines
