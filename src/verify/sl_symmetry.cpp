#include "verify/sl_symmetry.h"

#include <algorithm>
#include <atomic>

#include "support/parallel.h"

namespace ibweave::verify {
namespace {

bool differs_by_direction(const PathSls& sls, const Endpoint& a, const Endpoint& b) {
  for (std::size_t offset = 0; offset < std::min(a.lid_count(), b.lid_count()); ++offset) {
    if (sls.sl(a.node, b.lid + offset) != sls.sl(b.node, a.lid + offset)) return true;
  }
  return false;
}

}  // namespace

std::uint64_t count_asymmetric_pairs(const Fabric& fabric, const PathSls& sls) {
  const std::span<const EndpointId> hosts = fabric.hosts();
  std::atomic<std::uint64_t> total = 0;
  parallel_for(hosts.size(), [&](std::size_t i) {
    total += static_cast<std::uint64_t>(std::ranges::count_if(hosts.first(i), [&](EndpointId other) {
      return differs_by_direction(sls, fabric.endpoint(hosts[i]), fabric.endpoint(other));
    }));
  });
  return total;
}

}  // namespace ibweave::verify
