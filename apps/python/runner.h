// A thread that does one task after another.
//
// The last one is kept for the next call, and with it its pool of workers. A new worker is often put on the core of the
// thread that made it, which costs a short routing a tenth of its time. Only callers with the GIL may use any of this.
#pragma once

#include <functional>
#include <memory>
#include <thread>

namespace ibweave::python {

class Runner {
 public:
  Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  /// Waits for the thread, unless that was abandoned.
  ~Runner();

  /// The one that was kept, or a new one.
  static std::unique_ptr<Runner> take();
  /// It must have finished its task. Null ends the one that was kept, as is needed before a fork.
  static void keep(std::unique_ptr<Runner> runner);

  void start(std::function<void()> task);
  /// Leaves the thread to end by itself, since its task may be stuck at a pipe.
  void abandon() { thread_.detach(); }

 private:
  struct Desk;
  std::shared_ptr<Desk> desk_;
  std::thread thread_;
};

}  // namespace ibweave::python
