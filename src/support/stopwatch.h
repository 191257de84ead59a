#pragma once

#include <chrono>
#include <utility>

namespace ibweave {
inline namespace support {

class Stopwatch {
 public:
  /// Wall seconds since the last lap, or since construction.
  double lap() {
    const Clock::time_point now = Clock::now();
    return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace support
}  // namespace ibweave
