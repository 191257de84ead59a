// The performance counters of a fabric's ports, and how they have grown.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "fabric/fabric.h"

namespace ibweave {
inline namespace fabric {

/// The errors come first.
enum class Counter : std::uint8_t {
  kLinkDowned,
  kLinkErrorRecovery,
  kSymbolErrors,
  kRcvErrors,
  kLocalLinkIntegrityErrors,
  kExcessiveBufferOverruns,
  kXmitDiscards,
  kRcvRemotePhysicalErrors,
  kRcvSwitchRelayErrors,
  kXmitConstraintErrors,
  kRcvConstraintErrors,
  kVl15Dropped,
  kXmitWait,
  kXmitData,
};

struct CounterKind {
  Counter counter;
  std::string_view name;  ///< as in the specification
  unsigned bits;          ///< of the basic counter, which stops at its highest value. The extended one has 64

  [[nodiscard]] std::uint64_t limit() const { return (std::uint64_t{1} << bits) - 1; }
};

inline constexpr std::size_t kErrorCounters = 12;
inline constexpr std::array<CounterKind, 14> kCounterKinds = {{
    {Counter::kLinkDowned, "LinkDownedCounter", 8},
    {Counter::kLinkErrorRecovery, "LinkErrorRecoveryCounter", 8},
    {Counter::kSymbolErrors, "SymbolErrorCounter", 16},
    {Counter::kRcvErrors, "PortRcvErrors", 16},
    {Counter::kLocalLinkIntegrityErrors, "LocalLinkIntegrityErrors", 4},
    {Counter::kExcessiveBufferOverruns, "ExcessiveBufferOverrunErrors", 4},
    {Counter::kXmitDiscards, "PortXmitDiscards", 16},
    {Counter::kRcvRemotePhysicalErrors, "PortRcvRemotePhysicalErrors", 16},
    {Counter::kRcvSwitchRelayErrors, "PortRcvSwitchRelayErrors", 16},
    {Counter::kXmitConstraintErrors, "PortXmitConstraintErrors", 8},
    {Counter::kRcvConstraintErrors, "PortRcvConstraintErrors", 8},
    {Counter::kVl15Dropped, "VL15Dropped", 16},
    {Counter::kXmitWait, "PortXmitWait", 32},
    {Counter::kXmitData, "PortXmitData", 32},
}};

inline const CounterKind& kind_of(Counter counter) { return kCounterKinds[static_cast<std::size_t>(counter)]; }

enum class CounterWidth : std::uint8_t { kBasic, kExtended };

/// What a basic counter and its extended twin say together.
struct Reading {
  std::uint64_t value : 61 = 0;
  bool is_given : 1 = false;
  bool is_saturated : 1 = false;  ///< the true count is higher than `value`
  bool is_stuck : 1 = false;      ///< and `value` cannot grow
};

/// The counters at one time.
class CounterSample {
 public:
  CounterSample() = default;
  explicit CounterSample(const Fabric& fabric) : ports_(fabric.ports().size()) {}

  [[nodiscard]] bool empty() const { return !any_given_; }
  [[nodiscard]] Reading at(PortId port, Counter counter) const {
    return empty() ? Reading() : ports_[port][static_cast<std::size_t>(counter)];
  }

  [[nodiscard]] bool has_error_counters(PortId port) const;

  /// Of two counts the higher holds, since either may have been cleared. Tools and firmware leave fillers and garbage
  /// just below 2^64, which are no counts.
  void add(PortId port, Counter counter, CounterWidth width, std::uint64_t value);

 private:
  IdVector<PortId, std::array<Reading, kCounterKinds.size()>> ports_;
  bool any_given_ = false;
};

struct Growth {
  std::uint64_t amount = 0;
  /// There is an earlier sample, and the counter can still count. So an amount of 0 means that it has stopped.
  bool is_certain = false;
  bool was_reset = false;  ///< since the earlier sample, so the amount is a lower bound
};

struct CounterHistory {
  CounterSample now;
  CounterSample before;
  /// What ibdiagnet saw them gain while it ran, which is too short a time to show that one has stopped.
  CounterSample during_run;
  std::optional<std::size_t> seconds;  ///< between `before` and `now`

  [[nodiscard]] Growth growth(PortId port, Counter counter) const;
};

}  // namespace fabric
}  // namespace ibweave
