// How a command declares its arguments. CLI11 does the parsing, but is slow to compile, so it stays behind this header.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "flags/flags.h"

namespace ibweave::cli {

enum class ExitCode : std::uint8_t { kFine = 0, kNo = 1, kBadInput = 2, kUnproven = 3 };

constexpr ExitCode exit_code_for(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kUnproven) return ExitCode::kUnproven;
  return verdict == verify::Verdict::kSafe ? ExitCode::kFine : ExitCode::kNo;
}

class Command final : public flags::Flags {
 public:
  struct Parser;
  explicit Command(std::shared_ptr<Parser> parser) : parser_(std::move(parser)) {}

  /// `example` is a whole command line. A command that has subcommands requires one.
  Command subcommand(const std::string& name, const std::string& summary, const std::string& example);

  [[nodiscard]] api::Context context() const override;
  void group(const std::string& heading) override;
  void flag(const std::string& names, bool& target, const std::string& help) override;
  void positional(const std::string& name, std::string& target, const std::string& help) override;
  /// At least `least` values.
  void positional(const std::string& name, std::vector<std::string>& target, std::size_t least,
                  const std::string& help);
  void require(const std::string& name) override;
  /// The reverse.
  void waive(const std::string& name);
  /// Whether --json was given.
  const bool& json_flag();

  /// What the command does. Adds --threads, and runs `action` within that limit.
  void on_run(std::function<ExitCode()> action);

 private:
  void add(const Option& option, const flags::Take& take) override;
  void keep(std::shared_ptr<void> arguments) override;

  std::shared_ptr<Parser> parser_;
};

/// A constant of this type in a file of commands/ adds that command to the program.
class Registration {
 public:
  Registration(const char* name, void (*declare)(Command& program));
};

/// Parses the arguments and runs the command. Throws what that throws.
ExitCode run_program(int argc, const char* const* argv);

}  // namespace ibweave::cli
