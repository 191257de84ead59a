#include "fabric/plane_finder.h"

#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/planes.h"

namespace ibweave {
inline namespace fabric {
namespace {

constexpr std::size_t kMaxPlanes = 8;

bool is_management_port(const Fabric& fabric, PortId id) {
  constexpr std::size_t kLastDataPort = 144;  // of a Q3400's chip
  return fabric.port(id).number.index() > kLastDataPort || fabric.label(id).starts_with("FNM");
}

class PlaneFinder {
 public:
  PlaneFinder(const Fabric& fabric, const IdVector<NodeId, bool>& had_planes,
              const IdVector<EndpointId, Location>& origins)
      : fabric_(fabric), had_planes_(had_planes), origins_(origins) {}

  FoundPlanes find() && {
    for (std::size_t first = 0, last = 0; first < fabric_.endpoints().size(); first = last) {
      for (last = first + 1; last < fabric_.endpoints().size() && extends({first, last}, EndpointId(last));) ++last;
      if (last - first > 1) found_.aggregated_ports.emplace_back(first, last);
    }
    if (found_.aggregated_ports.empty()) return {};
    return std::move(found_);
  }

 private:
  [[nodiscard]] const Link& link(const Endpoint& endpoint) const { return fabric_.port(endpoint.port).link; }

  /// Older tools print no speed for XDR.
  [[nodiscard]] bool could_be_a_plane(const Endpoint& endpoint) const {
    return link(endpoint).width == 1 || link(endpoint).speed == Speed::kXdr || link(endpoint).speed == Speed::kUnknown;
  }

  [[nodiscard]] bool share_an_address(const Endpoint& a, const Endpoint& b) const {
    const bool same = a.lid.valid() && b.lid.valid() ? a.lid == b.lid : a.guid != Guid{} && a.guid == b.guid;
    return same && could_be_a_plane(a) && could_be_a_plane(b);
  }

  /// Until a port has its LID, only its link tells. It joins no adapter whose ports have LIDs of their own.
  bool awaits_a_lid(const Endpoint& a, const Endpoint& b) {
    if (a.lid.valid() && b.lid.valid()) return false;
    return (had_planes_[a.node] || (is_plane_link(link(a)) && is_plane_link(link(b)))) && has_one_lid_at_most(a.node);
  }

  bool has_one_lid_at_most(NodeId node) {
    if (std::exchange(counted_node_, node) == node) return lid_count_ <= 1;
    std::set<Lid> lids;
    for (const PortId id : fabric_.ports(node)) {
      if (const EndpointId other = fabric_.port(id).endpoint; other.valid()) lids.insert(fabric_.endpoint(other).lid);
    }
    lids.erase(Lid());
    lid_count_ = lids.size();
    return lid_count_ <= 1;
  }

  /// Whether `id` is one more of these planes.
  bool extends(IdRange<EndpointId> planes, EndpointId id) {
    const Endpoint& next = fabric_.endpoint(id);
    if (next.node != fabric_.endpoint(planes[0]).node) return false;
    for (const EndpointId other : planes) {
      const Endpoint& earlier = fabric_.endpoint(other);
      const bool shared = share_an_address(earlier, next);
      if (!shared && !awaits_a_lid(earlier, next)) return false;
      if (are_apart(earlier.home, next.home)) continue;
      if (shared && link(next).speed == Speed::kXdr) fail_as_joined(other, id);
      return false;
    }
    if (planes.size() < kMaxPlanes) return true;
    throw InputError(origins_[id], fmt::format("{} has over {} planes", name_of(fabric_, next.node), kMaxPlanes),
                     "if these ports are not the planes of one, give each its own LID and GUID");
  }

  bool are_apart(SwitchId a, SwitchId b) {
    if (!a.valid() || !b.valid()) return false;
    if (!islands_) islands_.emplace(fabric_, find_management_cables());
    return !islands_->joins(a, b);
  }

  IdVector<PortId, bool> find_management_cables() {
    IdVector<PortId, bool> left_out(fabric_.switch_ports().size());
    for (const PortId id : fabric_.switch_ports()) {
      const PortId peer = fabric_.port(id).peer;
      left_out[id] =
          fabric_.peer_switch(id).valid() && is_management_port(fabric_, id) && is_management_port(fabric_, peer);
      if (left_out[id] && id < peer) found_.management_cables.push_back(id);
    }
    return left_out;
  }

  [[noreturn]] void fail_as_joined(EndpointId a, EndpointId b) const {
    const SwitchId here = fabric_.endpoint(a).home;
    const SwitchId there = fabric_.endpoint(b).home;
    std::string why = "they do not both lead to a switch";
    if (here.valid() && there.valid()) {
      why = here == there
                ? fmt::format("both lead to {}", name_of(fabric_, here))
                : fmt::format("cables join their switches, {} and {}", name_of(fabric_, here), name_of(fabric_, there));
    }
    throw InputError(
        origins_[b],
        fmt::format("{} and port {} share an address, as planes do, but {}", name_of(fabric_, fabric_.endpoint(a).port),
                    fabric_.port(fabric_.endpoint(b).port).number.index(), why),
        "each plane must have switch chips of its own, with no data cable to another plane");
  }

  const Fabric& fabric_;
  const IdVector<NodeId, bool>& had_planes_;
  const IdVector<EndpointId, Location>& origins_;
  std::optional<Islands> islands_;  // without the management cables; found once some ports look like planes
  NodeId counted_node_;
  std::size_t lid_count_ = 0;  // of that node
  FoundPlanes found_;
};

}  // namespace

FoundPlanes find_planes(const Fabric& fabric, const IdVector<NodeId, bool>& had_planes,
                        const IdVector<EndpointId, Location>& origins) {
  return PlaneFinder(fabric, had_planes, origins).find();
}

}  // namespace fabric
}  // namespace ibweave
