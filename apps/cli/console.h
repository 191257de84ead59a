// Standard output for results, standard error for warnings and progress.
#pragma once

#include <string_view>

#include "support/control.h"
#include "support/error.h"

namespace ibweave::cli {

/// Text from a fabric must have been through printable(), as the names of fabric/describe.h have.
void print(std::string_view text);
void print_line(std::string_view text = {});
/// A line of a summary: the heading in a column of its own, and the text wrapped beside it.
void print_field(std::string_view heading, std::string_view text);
/// The same without wrapping, for a command that the user may copy.
void print_verbatim_field(std::string_view heading, std::string_view text);
/// Throws InputError if any output was lost.
void flush_output();

void warn(std::string_view message);
void warn(const Warnings& warnings);
void print_error(std::string_view message);

/// Shows the progress of slow work if standard error is a terminal, and stops it when an InterruptGuard says so.
Control console_control();

/// While one exists, Ctrl-C and termination make the work throw Cancelled at its next checkpoint, so that half-written
/// files are cleaned up. At other times they end the program at once.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();
};

/// The signal that an InterruptGuard has caught, or 0.
int caught_signal();

}  // namespace ibweave::cli
