// --assume, and what a verdict rests on, in words and in JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/json.h"
#include "verify/verify.h"

namespace ibweave::cli {

class AssumeArgument {
 public:
  void declare(Command& command);
  [[nodiscard]] verify::Assumed value() const;
  /// With the console's progress.
  [[nodiscard]] verify::VerifyOptions verify_options() const;

 private:
  std::vector<std::string> words_;
};

/// The first few items, and how many more there are.
void print_some(std::string_view heading, const std::vector<std::string>& items);

/// `open_questions` and `assumptions`.
Json premises_json(const verify::Premises& premises, verify::Traffic traffic);

ExitCode exit_code_for(verify::Verdict verdict);

}  // namespace ibweave::cli
