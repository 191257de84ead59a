#include "support/parallel.h"

#include <algorithm>
#include <future>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "support/control.h"

namespace ibweave {
inline namespace support {
namespace {

thread_local const std::stop_token* stop_of_thread = nullptr;

class StopScope {
 public:
  explicit StopScope(const std::stop_token* stop) : outer_(std::exchange(stop_of_thread, stop)) {}
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope() { stop_of_thread = outer_; }

 private:
  const std::stop_token* outer_;
};

/// Hands the calling thread's token on to whichever runs `body`.
auto stoppable(const std::function<void(std::size_t)>& body) {
  return [&body, stop = stop_of_thread](std::size_t i) {
    const StopScope scope(stop);
    throw_if_stopped();
    body(i);
  };
}

}  // namespace

void throw_if_stopped() {
  if (stop_of_thread != nullptr && stop_of_thread->stop_requested()) throw Cancelled();
}

void parallel_blocks(std::size_t count, std::size_t block, const std::function<void(std::size_t, std::size_t)>& body) {
  parallel_for((count + block - 1) / block, [&](std::size_t i) { body(i * block, std::min(count, (i + 1) * block)); });
}

#ifdef __SANITIZE_THREAD__

// ThreadSanitizer cannot see how the prebuilt TBB orders its threads, so its builds run the loops on plain ones.
namespace {

constexpr std::size_t kPlainThreads = 3;
thread_local std::size_t own_number = 0;
thread_local bool is_in_loop = false;

}  // namespace

void run_with_threads(std::size_t /*threads*/, const std::function<void()>& work, const std::stop_token& stop) {
  const StopScope scope(&stop);
  work();
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  const auto step = stoppable(body);
  if (count == 1 || is_in_loop) {
    for (std::size_t i = 0; i < count; ++i) step(i);
    return;
  }
  const auto take_share = [&](std::size_t number) {
    own_number = number;
    is_in_loop = true;
    for (std::size_t i = number; i < count; i += kPlainThreads) step(i);
  };
  std::vector<std::future<void>> shares;
  for (std::size_t number = 0; number < kPlainThreads; ++number)
    shares.push_back(std::async(std::launch::async, take_share, number));
  for (std::future<void>& share : shares) share.get();
}

std::size_t thread_count() { return kPlainThreads; }
std::size_t thread_index() { return own_number; }

#else

void run_with_threads(std::size_t threads, const std::function<void()>& work, const std::stop_token& stop) {
  const auto cores = static_cast<std::size_t>(tbb::info::default_concurrency());
  tbb::task_arena arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores)));
  arena.execute([&] {
    const StopScope scope(&stop);
    work();
  });
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  const auto step = stoppable(body);
  if (count == 1) return step(0);
  // Isolation keeps a thread that waits in a nested loop from taking up an outer item, and with it its own scratch.
  // A context of its own keeps a failure in an outer loop from making this one return half done.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, step, own); });
}

std::size_t thread_count() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

std::size_t thread_index() {
  return static_cast<std::size_t>(std::max(0, tbb::this_task_arena::current_thread_index()));
}

#endif

}  // namespace support
}  // namespace ibweave
