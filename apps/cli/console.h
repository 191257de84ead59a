// Standard output for results, standard error for warnings and progress.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/files.h"
#include "api/json.h"

namespace ibweave::cli {

/// Each line goes through printable(), though its tabs stay.
void print(std::string_view text);
void print_line(std::string_view text = {});
/// A line of a summary: the heading in a column of its own, and the text wrapped beside it.
void print_field(std::string_view heading, std::string_view text);
/// The same without wrapping, for a command that the user may copy.
void print_verbatim_field(std::string_view heading, std::string_view text);
/// The first few items, and how many more there are.
void print_some(std::string_view heading, const std::vector<std::string>& items);

using Table = std::vector<std::vector<std::string>>;
/// The first column to the left, the others to the right.
void print_table(const Table& rows);
void print_json(const api::Json& object);

/// A command's result, in either form.
template <class Result, class PrintText>
void show(bool as_json, const Result& result, PrintText print_text) {
  as_json ? print_json(to_json(result)) : print_text(result);
}

/// To standard output if `path` is empty or "-".
void write_or_print(const std::string& path, const formats::FileContent& content);
/// Throws InputError if any output was lost.
void flush_output();

void print_error(std::string_view message);

/// Prints warnings, and shows the progress of slow work if standard error is a terminal.
api::Context console();

/// From now on Ctrl-C and termination end the program with a message: at once, or by Cancelled where half-written files
/// must first be removed. A closed pipe and a file size limit fail a write, as a full disk does.
void handle_signals();

/// The signal that has asked the program to end, or 0.
int caught_signal();

}  // namespace ibweave::cli
