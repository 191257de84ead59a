// Preloaded into a program, kills it just before the rename or unlink whose number is in KILL_AT.
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

void count_call() {
  static long calls = 0;
  const char* const limit = secure_getenv("KILL_AT");
  if (limit != nullptr && ++calls == std::strtol(limit, nullptr, 10)) kill(getpid(), SIGKILL);
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" int rename(const char* from, const char* to) noexcept {
  count_call();
  return static_cast<int>(syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0));
}

extern "C" int unlink(const char* name) noexcept {
  count_call();
  return unlinkat(AT_FDCWD, name, 0);
}

#pragma GCC visibility pop
