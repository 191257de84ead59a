#include "cli/console.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kHeadingWidth = 10;
constexpr std::size_t kTextWidth = 100;

std::atomic<int> signal_caught = 0;
bool progress_shown = false;

void write_error_stream(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void clear_progress() {
  if (std::exchange(progress_shown, false)) write_error_stream("\r\033[K");
}

[[noreturn]] void fail_output() { throw_system_error("standard output", "write it", "send it somewhere with room"); }

/// A signal that the caller chose to ignore, as nohup does, stays ignored.
void set_handlers(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

void print(std::string_view text) {
  clear_progress();
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_output();
}

void print_line(std::string_view text) {
  print(text);
  print("\n");
}

void print_verbatim_field(std::string_view heading, std::string_view text) {
  print_line(fmt::format("{:{}}{}", heading, kHeadingWidth, text));
}

void print_field(std::string_view heading, std::string_view text) {
  while (text.size() > kTextWidth) {
    const std::size_t blank = text.rfind(' ', kTextWidth);
    if (blank == std::string_view::npos) break;
    print_verbatim_field(std::exchange(heading, ""), text.substr(0, blank));
    text.remove_prefix(blank + 1);
  }
  print_verbatim_field(heading, text);
}

void flush_output() {
  clear_progress();
  if (std::fflush(stdout) != 0) fail_output();
}

void warn(std::string_view message) {
  clear_progress();
  write_error_stream(fmt::format("warning: {}\n", printable(message)));
}

void warn(const Warnings& warnings) {
  for (const std::string& message : warnings.messages()) warn(message);
}

void print_error(std::string_view message) {
  clear_progress();
  write_error_stream(fmt::format("error: {}\n", printable(message)));
}

Control console_control() {
  using Clock = std::chrono::steady_clock;
  using std::chrono::milliseconds;
  const auto show = [terminal = isatty(STDERR_FILENO) == 1, due = Clock::now() + milliseconds(500)](
                        std::string_view stage, std::size_t done, std::size_t total) mutable {
    if (signal_caught != 0) throw Cancelled();
    if (!terminal || Clock::now() < due) return;
    due = Clock::now() + milliseconds(100);
    write_error_stream(fmt::format("\r\033[K{} {}%", stage, total == 0 ? 0 : 100 * done / total));
    progress_shown = true;
  };
  return {.progress = show};
}

InterruptGuard::InterruptGuard() {
  set_handlers([](int number) { signal_caught = number; });
}

InterruptGuard::~InterruptGuard() { set_handlers(SIG_DFL); }

int caught_signal() { return signal_caught; }

}  // namespace ibweave::cli
