#include "cli/premise_text.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/console.h"
#include "support/text.h"

namespace ibweave::cli {

void AssumeArgument::declare(Command& command) {
  command.option("--assume", words_, "static|lane-is-sl",
                 "No switch routes adaptively; or an SL2VL dump of zeros is not in force. Repeatable");
}

verify::Assumed AssumeArgument::value() const {
  verify::Assumed assumed;
  for (const std::string& list : words_) {
    for (const std::string_view word : split(list, ",")) assumed.add(word);
  }
  return assumed;
}

verify::VerifyOptions AssumeArgument::verify_options() const {
  return {.assumed = value(), .control = console_control()};
}

void print_some(std::string_view heading, const std::vector<std::string>& items) {
  constexpr std::size_t kItemsShown = 10;
  for (std::size_t i = 0; i < std::min(items.size(), kItemsShown); ++i) print_field(i == 0 ? heading : "", items[i]);
  if (items.size() > kItemsShown) print_field("", fmt::format("and {} more", with_commas(items.size() - kItemsShown)));
}

Json premises_json(const verify::Premises& premises, verify::Traffic traffic) {
  return {{"open_questions", premises.open_for(traffic)}, {"assumptions", premises.assumptions}};
}

ExitCode exit_code_for(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kUnproven) return ExitCode::kUnproven;
  return verdict == verify::Verdict::kSafe ? ExitCode::kFine : ExitCode::kNo;
}

}  // namespace ibweave::cli
