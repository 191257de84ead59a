#pragma once

#include "cli/console.h"

namespace ibweave::cli {

/// Returns `read(warnings)`, and prints the warnings even if it throws: an ignored line may be the reason.
template <class Read>
auto with_warnings(Read read) {
  struct Printer {
    Warnings warnings;
    ~Printer() { warn(warnings); }
  } printer;
  return read(printer.warnings);
}

}  // namespace ibweave::cli
