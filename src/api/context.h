// What every call of this layer shares. A command is a function from a Fabric, perhaps a Routing, a request and a
// Context to a result; to_json(result) is what it prints for --json. A routing must be of the fabric that it is passed
// with, and a result refers to both, so they must outlive it. A call throws InputError, Refused or Cancelled.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "support/control.h"
#include "support/error.h"
#include "support/text.h"
#include "verify/verdict.h"

namespace ibweave::api {

/// The input is sound, but the answer leaves nothing to return.
struct Refused : std::runtime_error {
  Refused(verify::Verdict answer, const std::string& why) : std::runtime_error(why), verdict(answer) {}
  verify::Verdict verdict;
};

struct Context {
  Control control;
  /// Gets each warning as it arises, on the calling thread. The text is safe to print.
  std::function<void(std::string_view)> on_warning;

  void warn(std::string_view message) const {
    if (on_warning) on_warning(printable(message));
  }
  void warn(const Warnings& warnings) const {
    for (const std::string& message : warnings.messages()) warn(message);
  }

  /// Returns `read(warnings)`, and passes the warnings on even if it throws: an ignored line may be the reason.
  template <class Read>
  auto with_warnings(Read read) const {
    Warnings warnings;
    try {
      auto result = read(warnings);
      warn(std::exchange(warnings, {}));
      return result;
    } catch (...) {
      warn(warnings);
      throw;
    }
  }
};

}  // namespace ibweave::api
