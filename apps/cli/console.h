// Standard output for results, standard error for warnings and progress.
#pragma once

#include <string_view>

#include "support/control.h"
#include "support/error.h"

namespace ibweave::cli {

/// Each line goes through printable(), though its tabs stay.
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

/// Shows the progress of slow work if standard error is a terminal.
Control console_control();

/// From now on Ctrl-C and termination end the program with a message: at once, or by Cancelled where half-written files
/// must first be removed. A closed pipe and a file size limit fail a write, as a full disk does.
void handle_signals();

/// The signal that has asked the program to end, or 0.
int caught_signal();

}  // namespace ibweave::cli
