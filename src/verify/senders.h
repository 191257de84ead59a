// Who can send to whom, with the endpoints that every switch treats alike merged into one sender.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "verify/switch_model.h"

namespace ibweave::verify {

/// The packets to one LID from endpoints that fare alike. The destination does not send to itself.
struct Flow {
  EndpointId sender;  ///< the same in every plane
  Traffic traffic = Traffic::kAll;
  std::uint32_t pairs = 0;
  Path path;
  Arrival entry;
  Sl sl;
  bool is_stray = false;

  /// No tables could deliver a stray, so it may be lost anywhere. But it must not go round for ever.
  [[nodiscard]] bool fails_by(Fate fate) const {
    return is_stray ? fate == Fate::kForwardingLoop || is_unproven(fate) : fate != Fate::kArrives;
  }
};

class Senders {
 public:
  explicit Senders(const SwitchModel& model);

  /// Hosts come first, so a dependency that a walker reports only once is reported for the narrowest kind of traffic.
  template <class Visit>
  void for_each_flow(Lid lid, Visit visit) const {
    const Fabric& fabric = model_.fabric();
    IBWEAVE_ASSERT(fabric.owner(lid).valid());
    const bool to_host = fabric.endpoint(fabric.owner(lid)).sends_data();
    const auto send = [&](const Sender& sender, EndpointId source, std::uint32_t pairs, bool is_stray) {
      visit(Flow{sender.first_plane,
                 traffic_between(sender.sends_data, to_host),
                 pairs,
                 {source, lid},
                 sender.entry,
                 model_.sl(sender.node, lid),
                 is_stray});
    };
    for (const EndpointId owner : fabric.planes(fabric.owner(lid))) {
      if (!fabric.endpoint(owner).home.valid()) continue;
      const std::span<const Sender> senders = islands_[model_.island_of(fabric.endpoint(owner).home)];
      const Sender* const own = &senders[place_[owner]];
      for (const Sender& sender : senders) {
        const std::uint32_t pairs = sender.count - (&sender == own ? 1 : 0);
        if (pairs > 0) send(sender, sender.first == owner ? sender.second : sender.first, pairs, false);
      }
    }
    for (std::size_t island = 0; fabric.has_planes() && island < islands_.size(); ++island) {
      if (model_.owner_in(island, lid).valid()) continue;
      for (const Sender& sender : islands_[island]) {
        if (model_.sends_strays(sender.first)) send(sender, sender.first, sender.count, true);
      }
    }
  }

 private:
  /// Endpoints of one switch that agree in sending data, in their path SLs and in their SL2VL rows. If they have
  /// planes they agree in all, and so make one sender in each.
  struct Sender {
    Arrival entry;
    bool sends_data = false;
    EndpointId first;
    NodeId node;             ///< the first one's
    EndpointId first_plane;  ///< likewise
    EndpointId second;       ///< stands in when the first is the destination
    std::uint32_t count = 1;
  };

  void add(EndpointId id, std::vector<std::size_t>& places_at_home);

  const SwitchModel& model_;
  IdVector<SwitchId, PortSet> in_groups_;  // empty unless switches adapt
  std::vector<std::vector<Sender>> islands_;
  IdVector<EndpointId, std::size_t> place_;  // of its sender in its island
};

/// Sets the numbers of pairs and of disconnected pairs. Two adapters with planes are connected if they are in all.
void count_pairs(const SwitchModel& model, Verification& verification);

}  // namespace ibweave::verify
