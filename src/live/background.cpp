#include "live/background.h"

#include <utility>

namespace ibweave::live {

void Background::start(Job job) {
  const std::scoped_lock lock(mutex_);
  std::exchange(latest_, {}).request_stop();
  waiting_ = std::move(job);
  wake_.notify_one();
}

void Background::stop_job() {
  const std::scoped_lock lock(mutex_);
  latest_.request_stop();
}

void Background::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return waiting_ != nullptr; })) {
    const Job job = std::exchange(waiting_, nullptr);
    const std::stop_token stop_this_one = latest_.get_token();
    lock.unlock();
    job(stop_this_one);
    lock.lock();
  }
}

}  // namespace ibweave::live
