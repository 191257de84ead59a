// The one way to follow routes that fork: each switch spreads a destination's traffic evenly over all its choices. Only
// the verifier has its own. Lanes are ignored.
//
// The routes to one LID form a fan, an acyclic graph in which a switch comes before those that it sends to. The LIDs of
// one switch mostly have the same, and share it. A fan takes about 16 bytes for each switch.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tables/next_hops.h"
#include "tables/routing.h"

namespace ibweave {
inline namespace tables {

/// The worst that becomes of a packet by any choice, in rising order.
enum class WayEnd : std::uint8_t { kArrives, kUnknown, kLost };

/// What all switches may do with one LID.
struct Choices {
  explicit Choices(std::size_t switches) : onward(switches), ends(switches, WayEnd::kArrives) {}

  IdVector<SwitchId, PortSet> onward;  ///< the ports that lead to switches
  IdVector<SwitchId, WayEnd> ends;     ///< by the other ports, or for want of any
  /// The links by which a packet comes to a switch that could send it straight back, but does not.
  std::vector<PortId> one_way;

  bool operator==(const Choices&) const = default;
};

class Fan {
 public:
  /// A switch has the stop of its own number. A one-way link leads to a further stop, which lacks the way back.
  using Stop = Id<struct StopTag>;
  struct Fork {
    Stop stop;
    PortId port0;  ///< of its switch
  };

  Fan(const Fabric& fabric, const Choices& choices, const IdVector<PortId, Stop>& far_stops, std::size_t words);

  static Stop stop_of(SwitchId id) { return Stop(id.index()); }
  [[nodiscard]] std::size_t stops() const { return ends_.size(); }
  /// `from` may be none, for a host without a switch.
  [[nodiscard]] WayEnd end(SwitchId from) const { return from.valid() ? ends_[stop_of(from)] : WayEnd::kLost; }

  /// The stops from which every choice arrives, each before those that it sends to.
  [[nodiscard]] std::span<const Fork> forks() const { return forks_; }
  [[nodiscard]] std::size_t exit_count(std::size_t fork) const { return exit_counts_[fork]; }
  /// Calls `visit(link, next stop)`.
  [[gnu::always_inline]] void for_each_exit(std::size_t fork, auto visit) const {
    const IdVector<PortId, Stop>& far = own_far_stops_.empty() ? *far_stops_ : own_far_stops_;
    for (std::size_t word = 0; word < words_; ++word) {
      const PortId first = forks_[fork].port0 + 64 * word;
      for_each_bit(exits_[fork * words_ + word], [&](std::size_t bit) { visit(first + bit, far[first + bit]); });
    }
  }

  /// `flow` has what each switch sends, and is used up. What might not arrive loads no link. Calls `visit(link,
  /// amount)`.
  template <class Visit>
  void spread(IdVector<Stop, double>& flow, Visit visit) const {
    for (std::size_t fork = 0; fork < forks_.size(); ++fork) {
      if (flow[forks_[fork].stop] == 0 || exit_count(fork) == 0) continue;
      const double share = flow[forks_[fork].stop] / static_cast<double>(exit_count(fork));
      for_each_exit(fork, [&](PortId link, Stop next) {
        flow[next] += share;
        visit(link, share);
      });
    }
  }

 private:
  const IdVector<PortId, Stop>* far_stops_;
  IdVector<PortId, Stop> own_far_stops_;  // only with one-way links
  std::size_t words_;
  IdVector<Stop, WayEnd> ends_;
  std::vector<Fork> forks_;
  std::vector<std::uint8_t> exit_counts_;
  std::vector<std::uint64_t> exits_;  // a bit for each port, fork by fork
};

/// Adds up parts of routes to the same sum in any order, and so on any number of threads.
class Amount {
 public:
  void add(double routes) { parts_ += (static_cast<std::uint64_t>(2 * kParts * routes) + 1) / 2; }
  void add(Amount other) { parts_ += other.parts_; }
  /// To four decimals, which hides the rounding of the parts.
  [[nodiscard]] double value() const;

 private:
  static constexpr double kParts = 1U << 31;  // a subnet has fewer than 2^32 pairs

  std::uint64_t parts_ = 0;
};

class SpreadRoutes {
 public:
  /// Called for the LIDs of one switch in a row, and on several threads at once. It may leave `choices` as they are if
  /// that switch's last LID had the same.
  using Chooser = std::function<void(Lid lid, bool is_first_of_switch, Choices& choices)>;

  /// To these LIDs, which must be in use. The fabric must have one plane, and outlive this.
  SpreadRoutes(const Fabric& fabric, std::span<const Lid> lids, const Chooser& choose);
  /// By the static port and the group of each entry.
  SpreadRoutes(const Fabric& fabric, std::span<const Lid> lids, const Routing& routing);
  SpreadRoutes(const SpreadRoutes&) = delete;
  SpreadRoutes& operator=(const SpreadRoutes&) = delete;
  ~SpreadRoutes() = default;

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] std::size_t fan_count() const { return fans_.size(); }
  [[nodiscard]] const Fan& fan(std::size_t index) const { return fans_[index]; }
  [[nodiscard]] std::size_t fan_index(Lid lid) const { return fan_of_[lid]; }
  [[nodiscard]] const Fan& fan_to(Lid lid) const { return fans_[fan_of_[lid]]; }
  /// Those that share a fan, in rising order.
  [[nodiscard]] std::span<const Lid> lids_of(std::size_t index) const { return lids_[index]; }

 private:
  const Fabric& fabric_;
  IdVector<PortId, Fan::Stop> far_stops_;
  std::vector<Fan> fans_;
  std::vector<std::vector<Lid>> lids_;
  IdVector<Lid, std::size_t> fan_of_;
};

std::vector<Lid> first_lids(const Fabric& fabric, std::span<const EndpointId> endpoints);

}  // namespace tables
}  // namespace ibweave
