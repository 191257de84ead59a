// Loops over all cores. The only code that knows the threading library.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>
#include <vector>

namespace ibweave {
inline namespace support {

/// Runs `work` with its parallel loops on at most `threads` threads; 0 means all cores. Once `stop` is requested, those
/// loops and throw_if_stopped() throw Cancelled, so that work can be stopped where it has no Control.
void run_with_threads(std::size_t threads, const std::function<void()>& work, const std::stop_token& stop = {});

void throw_if_stopped();

/// Calls `body` for 0 to count - 1, in any order and on any thread, and rethrows what it throws.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// Calls `body(first, last)` for consecutive blocks of at most `block` indices that together make 0 to count - 1.
void parallel_blocks(std::size_t count, std::size_t block, const std::function<void(std::size_t, std::size_t)>& body);

std::size_t thread_count();

/// The calling thread's number, below thread_count().
std::size_t thread_index();

/// Scratch space for the body of a parallel loop, made when a thread first asks for it.
template <class T>
class PerThread {
 public:
  explicit PerThread(std::function<T()> make) : make_(std::move(make)), items_(thread_count()) {}

  T& local() {
    std::unique_ptr<Padded>& item = items_[thread_index()];
    if (!item) item = std::make_unique<Padded>(make_);
    return item->value;
  }

  /// Which thread did what is chance, so `visit` must combine the items in a way that ignores order.
  template <class Visit>
  void for_each(Visit visit) {
    for (const std::unique_ptr<Padded>& item : items_) {
      if (item) visit(item->value);
    }
  }

 private:
  struct alignas(64) Padded {  // keeps two threads off one cache line
    explicit Padded(const std::function<T()>& make) : value(make()) {}
    T value;
  };

  std::function<T()> make_;
  std::vector<std::unique_ptr<Padded>> items_;
};

}  // namespace support
}  // namespace ibweave
