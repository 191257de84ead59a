// A call that runs on a thread of its own.
//
// Python waits for it in poll(), which releases the GIL and hears Ctrl-C. No C++ frame is then on the stack of a Python
// thread, so the interpreter may end that thread whenever it likes.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "python/call.h"
#include "python/runner.h"

namespace ibweave::python {

struct Outcome {
  Answer answer;
  std::vector<std::string> warnings;
  std::string error_kind;  ///< empty, or one that _jobs.py knows
  std::string error;
};

class Job {
 public:
  explicit Job(Call call);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Does not wait, since the work may be stuck at a pipe.
  ~Job();

  /// Becomes readable when the work has ended.
  [[nodiscard]] int descriptor() const;
  /// The stage, and how many of how many steps are done.
  [[nodiscard]] std::tuple<std::string, std::size_t, std::size_t> progress() const;
  void stop() const;
  /// Only once the work has ended, and only once.
  Outcome finish();

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace ibweave::python
