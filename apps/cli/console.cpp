#include "cli/console.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <utility>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "api/words.h"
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

[[noreturn]] void fail_output() {
  if (errno == EPIPE)
    throw InputError({"standard output"}, "the pipe was closed before the end", "the rest is not written");
  throw_system_error("standard output", "write it", "send it somewhere with room");
}

void write_output(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_output();
}

void end_by_signal(int number) {
  signal_caught = number;
  if (formats::FileSet::interrupt()) return;
  constexpr std::string_view kMessage = "error: interrupted\n";
  // A pipe that is full must not hold up the end.
  if (pollfd stream{STDERR_FILENO, POLLOUT}; poll(&stream, 1, 0) == 1) {
    [[maybe_unused]] const ssize_t ignored = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void print(std::string_view text) {
  clear_progress();
  const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; };
  while (!text.empty()) {
    const std::string_view plain(text.begin(), std::ranges::find_if_not(text, is_plain));
    const std::string_view odd(plain.end(), std::find_if(plain.end(), text.end(), is_plain));
    write_output(plain);
    write_output(printable(odd));
    text.remove_prefix(plain.size() + odd.size());
  }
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

void print_some(std::string_view heading, const std::vector<std::string>& items) {
  constexpr std::size_t kItemsShown = 10;
  for (const std::string& item : api::first(items, kItemsShown)) print_field(std::exchange(heading, ""), item);
  if (items.size() > kItemsShown) print_field("", fmt::format("and {} more", with_commas(items.size() - kItemsShown)));
}

void print_table(const Table& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line = fmt::format("{:{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) line += fmt::format("   {:>{}}", row[i], widths[i]);
    print_line(line);
  }
}

void print_json(const api::Json& object) { print_line(api::dump(object)); }

void write_or_print(const std::string& path, const formats::FileContent& content) {
  path.empty() || path == "-" ? content(print) : api::write_file(path, content);
}

void flush_output() {
  clear_progress();
  if (std::fflush(stdout) != 0) fail_output();
}

void print_error(std::string_view message) {
  clear_progress();
  write_error_stream(fmt::format("error: {}\n", printable(message)));
}

api::Context console() {
  using Clock = std::chrono::steady_clock;
  using std::chrono::milliseconds;
  const auto progress = [terminal = isatty(STDERR_FILENO) == 1, due = Clock::now() + milliseconds(500)](
                            std::string_view stage, std::size_t done, std::size_t total) mutable {
    if (!terminal || Clock::now() < due) return;
    due = Clock::now() + milliseconds(100);
    write_error_stream(fmt::format("\r\033[K{} {}%", stage, total == 0 ? 0 : 100 * done / total));
    progress_shown = true;
  };
  const auto warn = [](std::string_view message) {
    clear_progress();
    write_error_stream(fmt::format("warning: {}\n", message));
  };
  return {{.progress = progress}, warn};
}

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // the caller's choice, as with nohup
    action.sa_handler = end_by_signal;           // without SA_RESTART, so that a blocked write gives up
    sigaction(number, &action, nullptr);
  }
}

int caught_signal() { return signal_caught; }

}  // namespace ibweave::cli
