// Proves a routing safe, or finds why it is not.
//
// A routing is safe if every packet arrives and no credit loop can form. A packet that holds a buffer of one link needs
// one of the next, which is a channel dependency; a credit loop is a cycle of these (Dally and Seitz).
// Under adaptive routing that must hold for all choices together.
// The cost is about one step per table entry and SL, not one walk per pair.
//
// This layer keeps its own route walker and its own cycle search on purpose. If it shared them with the engines or with
// NextHops, one mistake could both make bad tables and approve them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "fabric/fabric.h"
#include "support/control.h"
#include "tables/routing.h"
#include "verify/premises.h"
#include "verify/verdict.h"

namespace ibweave::verify {

/// What becomes of a packet.
enum class Fate : std::uint8_t {
  kArrives,
  kDeadEnd,           ///< a switch has no entry
  kDeadPort,          ///< the entry names a port without a cable
  kForwardingLoop,    ///< it comes back to a switch
  kWrongDestination,  ///< it is delivered to someone else
  kDropped,           ///< SL2VL maps it to lane 15
  kUnknownEntry,      ///< unproven: it needs an entry that a partial table lacks
  kUnknownLane,       ///< unproven: it needs an SL2VL row that is missing
};

constexpr bool is_unproven(Fate fate) { return fate == Fate::kUnknownEntry || fate == Fate::kUnknownLane; }

struct Path {
  EndpointId source;
  Lid destination;
  friend auto operator<=>(const Path&, const Path&) = default;  // NOLINT(modernize-use-nullptr)
};

/// An adaptive switch takes another port than the static one. The switch may lack that port.
struct Choice {
  SwitchId at;
  PortNumber port;
};

/// The pairs that meet one fate at one place. A pair with several LIDs counts once, under its first that fails.
struct Fault {
  Fate fate = Fate::kDeadEnd;
  SwitchId where;
  PortNumber port;  ///< the entry there; none for a missing one
  std::uint64_t pairs = 0;
  Path example;
  std::vector<Choice> choices;  ///< that take the example there
};

/// Only so many faults of a report, the largest, get their choices.
inline constexpr std::size_t kFaultsExplained = 1000;

/// One link of a credit loop, and a packet that holds it and needs the next step's.
struct LoopStep {
  PortId link;
  Lane lane;
  Path cause;                   ///< for a multicast packet there is no source, and the destination is the group's MLID
  std::vector<Choice> choices;  ///< of this link, the next, or both
};

/// Pairs are ordered pairs of different endpoints. An adapter's planes count as one, which fails if any plane does.
/// A disconnected pair is unreachable too if its packets loop in a plane that lacks their destination.
struct TrafficReport {
  std::uint64_t pairs = 0;
  std::uint64_t disconnected_pairs = 0;  ///< no cables join them, or none in some plane, so no routing could
  std::uint64_t unreachable_pairs = 0;
  std::uint64_t unproven_pairs = 0;
  std::vector<Fault> faults;          ///< the most pairs first
  std::vector<LoopStep> credit_loop;  ///< one short cycle, or empty
};

/// A multicast tree in which one member's packets do not reach another exactly once.
struct MulticastFault {
  Lid mlid;
  Fate fate = Fate::kDeadEnd;
  SwitchId where;
};

struct Verification {
  std::array<TrafficReport, kTrafficKinds> reports;
  std::vector<MulticastFault> multicast_faults;
  std::size_t lanes = 1;  ///< the highest lane in use, plus one
  /// Some packet asks for a lane that its link lacks. It was judged on the lane that OpenSM would mask that to.
  bool lanes_folded = false;
  /// An example of a port in a group by which packets for that LID also come in. They were taken not to go back by it.
  std::optional<std::pair<Lid, PortId>> way_back;
  Premises premises;

  [[nodiscard]] const TrafficReport& of(Traffic traffic) const { return reports[static_cast<std::size_t>(traffic)]; }
  [[nodiscard]] Verdict verdict(Traffic traffic) const;
};

class StandingProof;

struct VerifyOptions {
  /// Judges the routing as if every application sent on SL 0, whatever the path's SL.
  bool ignore_path_sls = false;
  Assumed assumed;
  Control control;
  /// Of any routing. It saves time if this one is much the same, and changes no result.
  const StandingProof* standing = nullptr;
};

/// Multicast trees count as traffic between hosts.
Verification verify(const Fabric& fabric, const Routing& routing, const VerifyOptions& options = {});

}  // namespace ibweave::verify
