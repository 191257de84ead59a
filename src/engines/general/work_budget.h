#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ibweave::engines {

/// Steps of searching, counted from any thread. Ask only while no thread counts, so that the answer does not depend on
/// their number.
class WorkBudget {
 public:
  explicit WorkBudget(std::size_t steps = SIZE_MAX) : limit_(steps) {}

  void spend(std::size_t steps) { spent_.fetch_add(steps, std::memory_order_relaxed); }
  [[nodiscard]] std::size_t spent() const { return spent_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_used_up() const { return spent() > limit_; }

 private:
  std::size_t limit_;
  std::atomic<std::size_t> spent_ = 0;
};

}  // namespace ibweave::engines
