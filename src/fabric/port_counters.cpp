#include "fabric/port_counters.h"

#include <algorithm>
#include <span>

namespace ibweave {
inline namespace fabric {

void CounterSample::add(PortId port, Counter counter, CounterWidth width, std::uint64_t value) {
  constexpr std::uint64_t kHighestCount = (std::uint64_t{1} << 61) - 1;  // centuries of data at any rate
  if (value > kHighestCount) return;
  any_given_ = true;
  const std::uint64_t limit = kind_of(counter).limit();
  Reading& reading = ports_[port][static_cast<std::size_t>(counter)];
  reading.is_given = true;
  if (value == 0) return;
  const bool saturates = width == CounterWidth::kBasic && value == limit;
  if (saturates && reading.value == 0) reading.is_stuck = true;
  // A twin that still counts says more than one that has stopped, even if it was cleared later.
  if (reading.is_stuck || (!saturates && value > reading.value)) {
    reading.value = value & kHighestCount;
    reading.is_stuck = saturates;
  }
  reading.is_saturated = (reading.is_saturated || saturates) && reading.value <= limit;
}

bool CounterSample::has_error_counters(PortId port) const {
  return std::ranges::any_of(std::span(kCounterKinds).first(kErrorCounters),
                             [&](const CounterKind& kind) { return at(port, kind.counter).is_given; });
}

Growth CounterHistory::growth(PortId port, Counter counter) const {
  const auto has_fallen = [&](const CounterKind& kind) {
    const Reading is = now.at(port, kind.counter);
    const Reading was = before.at(port, kind.counter);
    return is.is_given && is.value < was.value && !(was.is_stuck && is.is_saturated);
  };
  const Reading is = now.at(port, counter);
  const Reading was = before.at(port, counter);
  Growth growth{.amount = during_run.at(port, counter).value};
  if (!is.is_given || !was.is_given) return growth;
  // The tools clear all of a port's errors at once.
  const bool is_error = static_cast<std::size_t>(counter) < kErrorCounters;
  growth.was_reset = is_error ? std::ranges::any_of(std::span(kCounterKinds).first(kErrorCounters), has_fallen)
                              : has_fallen(kind_of(counter));
  // Beside a saturated counter, a twin may start from 0, or be cleared.
  const bool has_twin_started = was.is_stuck && is.is_saturated && !is.is_stuck;
  const std::uint64_t start = growth.was_reset || has_twin_started ? 0 : std::uint64_t{was.value};
  if (growth.was_reset || !is.is_stuck || !was.is_saturated)
    growth.amount = std::max(growth.amount, std::uint64_t{is.value} - start);
  growth.is_certain = !is.is_stuck;
  return growth;
}

}  // namespace fabric
}  // namespace ibweave
