#include "verify/interruptions.h"

#include <array>
#include <vector>

#include "support/parallel.h"
#include "tables/changes.h"
#include "verify/switch_model.h"

namespace ibweave::verify {
namespace {

/// Says whether a switch's packets for one LID arrive, whichever of two tables each switch on the way uses.
class SureArrival {
 public:
  SureArrival(const Fabric& fabric, const ForwardingTables& one, const ForwardingTables& other)
      : fabric_(fabric), tables_{&one, &other}, answers_(fabric.switches().size()) {}

  /// Depth first. A switch counts as failing while it is on the path, which is what a loop comes to.
  bool from(SwitchId start, Lid lid) {
    if (answers_[start].lid != lid) enter(start, lid);
    while (!path_.empty()) {
      const auto [at, tried] = path_.back();
      if (tried == tables_.size()) {
        answers_[at].arrives = true;
        path_.pop_back();
        continue;
      }
      const PortId link = fabric_.port_id(at, tables_[tried]->port(at, lid));
      const SwitchId next = link.valid() ? fabric_.peer_switch(link) : SwitchId();
      if (next.valid() && answers_[next].lid != lid) {
        enter(next, lid);
      } else if (next.valid() ? answers_[next].arrives : delivers(link, lid)) {
        ++path_.back().second;
      } else {
        path_.clear();
      }
    }
    return answers_[start].arrives;
  }

 private:
  struct Answer {
    Lid lid;
    bool arrives = false;
  };

  void enter(SwitchId at, Lid lid) {
    answers_[at] = {lid};
    path_.emplace_back(at, 0);
  }

  [[nodiscard]] bool delivers(PortId link, Lid lid) const {
    if (!link.valid()) return false;
    const Port& port = fabric_.port(link);
    const EndpointId receiver = port.peer.valid() ? fabric_.port(port.peer).endpoint : port.endpoint;
    return receiver.valid() && fabric_.endpoint(receiver).first_plane == fabric_.owner(lid);
  }

  const Fabric& fabric_;
  std::array<const ForwardingTables*, 2> tables_;
  IdVector<SwitchId, Answer> answers_;
  std::vector<std::pair<SwitchId, std::size_t>> path_;  // with the tables that have been tried
};

struct InterruptionCounter {
  SureArrival mixed;
  SureArrival before;
  SureArrival in_the_end;
  Interruptions found;
};

}  // namespace

Interruptions count_interruptions(const Fabric& fabric, const ForwardingTables& before, const ForwardingTables& after,
                                  const ForwardingTables& goal) {
  const std::vector<Lid> lids = find_changes(fabric, before, after).lids;
  PerThread<InterruptionCounter> counters([&] {
    return InterruptionCounter{{fabric, before, after}, {fabric, before, before}, {fabric, goal, goal}};
  });
  parallel_blocks(lids.size(), kLidsPerTask, [&](std::size_t first, std::size_t last) {
    InterruptionCounter& counter = counters.local();
    for (const Lid lid : std::span(lids).subspan(first, last - first)) {
      for (const SwitchId id : fabric.switches()) {
        if (counter.mixed.from(id, lid) || !counter.before.from(id, lid)) continue;
        ++(counter.in_the_end.from(id, lid) ? counter.found.passing : counter.found.lasting);
      }
    }
  });
  Interruptions total;
  counters.for_each([&](const InterruptionCounter& counter) {
    total.passing += counter.found.passing;
    total.lasting += counter.found.lasting;
  });
  return total;
}

}  // namespace ibweave::verify
