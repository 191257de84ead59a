// Runs other programs, always with a time limit, and leaves none behind.
#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "testing/files.h"

namespace ibweave::test {

using Arguments = std::vector<std::string>;

struct RunOptions {
  std::string input;                     ///< standard input
  std::string directory;                 ///< by default the test's own
  std::vector<std::string> environment;  ///< further NAME=value settings
  std::chrono::seconds limit{120};
  bool keep_input_open = false;  ///< for Process::send, in place of `input`
};

struct Outcome {
  int status = 0;  ///< the exit code, or 128 plus the signal that ended the program
  std::string out;
  std::string err;
};

/// Status and both outputs, for `EXPECT_EQ(outcome.status, 0) << outcome`.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A program in the background. It is killed, with its children, when this object goes. /usr/sbin is searched too.
class Process {
 public:
  explicit Process(const Arguments& command, const RunOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void send(std::string_view text) const;
  void signal(int number) const;
  [[nodiscard]] bool running();
  /// What it has printed so far.
  [[nodiscard]] Outcome outcome() const;

  /// Throws if the time limit passes first.
  Outcome wait();
  /// Throws if the time limit passes, or the program ends, before `done` holds.
  void wait_until(const std::function<bool()>& done);

 private:
  [[noreturn]] void fail(std::string_view what) const;

  TempDir streams_;
  std::string name_;
  std::chrono::seconds limit_;
  int id_ = -1;
  int input_ = -1;
  std::optional<int> status_;
};

Outcome run(const Arguments& command, const RunOptions& options = {});

/// Runs the program of this build.
Outcome run_ibweave(const Arguments& arguments, const RunOptions& options = {});

/// `first`, followed by `second`.
Arguments operator+(Arguments first, const Arguments& second);

}  // namespace ibweave::test
