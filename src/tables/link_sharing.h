// The bandwidth of flows that run at the same time: each gets 1 / the most flows on any link of its path. The mean over
// random pairings of the hosts is the effective bisection bandwidth of Hoefler, Schneider and Lumsdaine.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "support/id.h"

namespace ibweave {
inline namespace tables {

/// The worst that a flow meets on its path. A link's slowness is 1 / its rate, in any unit.
struct Congestion {
  std::uint32_t flows = 1;
  double slowness = 0;

  void cross(std::uint32_t flows_on_link, double link_slowness = 1) {
    flows = std::max(flows, flows_on_link);
    slowness = std::max(slowness, flows_on_link * link_slowness);
  }
  /// Of line rate, if all links were equally fast.
  [[nodiscard]] double share() const { return 1.0 / flows; }
  /// Of the rate of the flow's hosts, if each link's rate is shared out.
  [[nodiscard]] double weighted_share(double host_slowness) const {
    return host_slowness / std::max(host_slowness, slowness);
  }
};

/// `Link` is PortId or Channel. All but the constructor takes O(hops).
template <class Link>
class ConcurrentFlows {
 public:
  explicit ConcurrentFlows(std::size_t links) : load_(links) {}

  /// `follow(visit)` calls `visit` with each link of the flow, and says whether it arrives. If not, it is not added.
  template <class Follow>
  bool add(Follow follow) {
    if (!follow([&](Link link) { hops_.push_back(link); })) {
      hops_.resize(first_.back());
      return false;
    }
    first_.push_back(hops_.size());
    for (const Link link : path(size() - 1)) ++load_[link];
    return true;
  }

  void clear() {
    for (const Link link : hops_) load_[link] = 0;
    hops_.clear();
    first_.resize(1);
  }

  [[nodiscard]] std::size_t size() const { return first_.size() - 1; }

  /// Flows are numbered as they were added. `slowness(link)` gives a link's.
  template <class Slowness>
  [[nodiscard]] Congestion congestion(std::size_t flow, Slowness slowness) const {
    Congestion worst;
    for (const Link link : path(flow)) worst.cross(load_[link], slowness(link));
    return worst;
  }

 private:
  [[nodiscard]] std::span<const Link> path(std::size_t flow) const {
    return {hops_.data() + first_[flow], hops_.data() + first_[flow + 1]};
  }

  IdVector<Link, std::uint32_t> load_;
  std::vector<Link> hops_;
  std::vector<std::size_t> first_ = {0};  // into hops_: one more than there are flows
};

}  // namespace tables
}  // namespace ibweave
