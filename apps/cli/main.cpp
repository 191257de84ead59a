#include <csignal>
#include <exception>
#include <new>

#include "cli/command.h"
#include "cli/console.h"

int main(int argc, char** argv) {
  using namespace ibweave::cli;
  handle_signals();
  ExitCode code = ExitCode::kBadInput;
  try {
    const ExitCode result = run_program(argc, argv);
    flush_output();
    code = result;
  } catch (const ibweave::api::Refused& refusal) {
    print_error(refusal.what());
    code = exit_code_for(refusal.verdict);
  } catch (const ibweave::Cancelled&) {
    print_error("interrupted; earlier output is untouched");
  } catch (const std::bad_alloc&) {
    print_error("out of memory; use a larger machine");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  if (caught_signal() != 0) {  // so that a calling script stops too
    std::signal(caught_signal(), SIG_DFL);
    std::raise(caught_signal());
  }
  return static_cast<int>(code);
}
