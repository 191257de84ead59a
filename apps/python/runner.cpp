#include "python/runner.h"

#include <clocale>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>

namespace ibweave::python {
namespace {

std::unique_ptr<Runner> kept_runner;

/// Signals are for Python, and would only make our system calls fail. Python sets a locale, and the command does not.
void behave_like_the_command() {
  sigset_t signals;
  sigfillset(&signals);
  sigdelset(&signals, SIGSEGV);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
  uselocale(plain);
}

}  // namespace

struct Runner::Desk {
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> task;
  bool is_closed = false;

  /// Empty once it is closed.
  std::function<void()> next() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return task || is_closed; });
    return std::exchange(task, nullptr);
  }
};

Runner::Runner() : desk_(std::make_shared<Desk>()) {
  thread_ = std::thread([desk = desk_] {
    behave_like_the_command();
    while (const std::function<void()> task = desk->next()) task();
  });
}

Runner::~Runner() {
  {
    const std::scoped_lock lock(desk_->mutex);
    desk_->is_closed = true;
  }
  desk_->changed.notify_one();
  if (thread_.joinable()) thread_.join();
}

std::unique_ptr<Runner> Runner::take() { return kept_runner ? std::move(kept_runner) : std::make_unique<Runner>(); }

void Runner::keep(std::unique_ptr<Runner> runner) { kept_runner = std::move(runner); }

void Runner::start(std::function<void()> task) {
  {
    const std::scoped_lock lock(desk_->mutex);
    desk_->task = std::move(task);
  }
  desk_->changed.notify_one();
}

}  // namespace ibweave::python
