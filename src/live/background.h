// Work that a sweep need not wait for.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace ibweave::live {

class Background {
 public:
  /// It must not throw. It is asked to stop when a later one comes, and at the end.
  using Job = std::function<void(const std::stop_token& stop)>;

  Background() : worker_([this](const std::stop_token& stop) { work(stop); }) {}
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  /// A job that is waiting still runs.
  ~Background() { stop_job(); }

  /// Takes the place of a job that is still waiting.
  void start(Job job);
  void stop_job();

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  Job waiting_;
  std::stop_source latest_;
  std::jthread worker_;  // last, so that it ends first
};

}  // namespace ibweave::live
