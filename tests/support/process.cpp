#include "testing/process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ibweave::test {
namespace {

/// env(1) sets the folder and the variables, so that the forked copy of a threaded test need not allocate.
Arguments through_env(const Arguments& command, const RunOptions& options) {
  const char* path = std::getenv("PATH");
  const Arguments env = {"/usr/bin/env", "-C", options.directory.empty() ? "." : options.directory,
                         "PATH=" + std::string(path == nullptr ? "/usr/bin" : path) + ":/usr/sbin"};
  return env + options.environment + command;
}

[[noreturn]] void become(char* const* words, int input, const char* out, const char* err) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  dup2(input, STDIN_FILENO);
  dup2(open(out, O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err, O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  execv(words[0], words);
  _exit(127);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  constexpr std::size_t kShown = 4000;
  const auto tail = [&](std::string_view text) { return text.substr(text.size() - std::min(text.size(), kShown)); };
  return stream << "status " << outcome.status << "\n--- out\n"
                << tail(outcome.out) << "--- err\n"
                << tail(outcome.err);
}

Process::Process(const Arguments& command, const RunOptions& options) : name_(command.at(0)), limit_(options.limit) {
  Arguments words = through_env(command, options);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const std::string out = streams_.write("out", "");
  const std::string err = streams_.write("err", "");

  std::array<int, 2> ends = {-1, -1};
  if (options.keep_input_open) {
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  } else {
    ends[0] = open(streams_.write("in", options.input).c_str(), O_RDONLY | O_CLOEXEC);
  }
  if (ends[0] >= 0) id_ = fork();
  if (id_ == 0) become(pointers.data(), ends[0], out.c_str(), err.c_str());
  close(ends[0]);
  input_ = ends[1];
  if (id_ < 0) fail("could not start");
  setpgid(id_, id_);
}

Process::~Process() {
  if (!status_) {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  if (input_ >= 0) close(input_);
}

void Process::send(std::string_view text) const {
  if (::send(input_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text)) fail("takes no input");
}

void Process::signal(int number) const {
  if (!status_) kill(id_, number);
}

bool Process::running() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

Outcome Process::outcome() const { return {status_.value_or(-1), streams_.read("out"), streams_.read("err")}; }

Outcome Process::wait() {
  wait_until([&] { return !running(); });
  return outcome();
}

void Process::wait_until(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + limit_;
  for (bool alive = running(); !done(); alive = running()) {
    if (!alive) fail("ended too early");
    if (std::chrono::steady_clock::now() > deadline) fail("ran out of time");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Process::fail(std::string_view what) const {
  std::ostringstream message;
  message << name_ << " " << what << "; " << outcome();
  throw std::runtime_error(message.str());
}

Outcome run(const Arguments& command, const RunOptions& options) { return Process(command, options).wait(); }

Outcome run_ibweave(const Arguments& arguments, const RunOptions& options) {
  return run(Arguments{build_path("ibweave")} + arguments, options);
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace ibweave::test
