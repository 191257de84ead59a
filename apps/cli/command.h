// How a command declares its arguments. CLI11 does the parsing, but is slow to compile, so it stays behind this header.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/routing_options.h"

namespace ibweave::cli {

enum class ExitCode : std::uint8_t { kFine = 0, kNo = 1, kBadInput = 2, kUnproven = 3 };

constexpr ExitCode exit_code_for(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kUnproven) return ExitCode::kUnproven;
  return verdict == verify::Verdict::kSafe ? ExitCode::kFine : ExitCode::kNo;
}

using api::Bounds;
/// Parses an option's value, and stores it.
using Take = std::function<void(const std::string&)>;

/// `names` is as CLI11 has it: "-o,--output". `value` is what the help calls the option's value.
class Command {
 public:
  struct Parser;
  explicit Command(std::shared_ptr<Parser> parser) : parser_(std::move(parser)) {}

  /// `example` is a whole command line. A command that has subcommands requires one.
  Command subcommand(const std::string& name, const std::string& summary, const std::string& example);

  /// Storage for the parsed arguments that lives until the program ends.
  template <class Arguments>
  Arguments& make() {
    const auto arguments = std::make_shared<Arguments>();
    keep(arguments);
    return *arguments;
  }

  void positional(const std::string& name, std::string& target, const std::string& help);
  /// At least `least` values.
  void positional(const std::string& name, std::vector<std::string>& target, std::size_t least,
                  const std::string& help);

  /// Options declared from now on are listed under this heading.
  void group(const std::string& heading);
  void flag(const std::string& names, bool& target, const std::string& help);
  /// An empty value is refused, so an empty target means that the option was not given.
  void option(const std::string& names, std::string& target, const std::string& value, const std::string& help);
  void option(const std::string& names, const Take& take, const std::string& value, const std::string& help);
  /// These two may be repeated.
  void repeatable(const std::string& names, const Take& take, const std::string& value, const std::string& help);
  void option(const std::string& names, std::vector<std::string>& target, const std::string& value,
              const std::string& help);
  /// Takes all the values that follow, and may be repeated.
  void list(const std::string& names, std::vector<std::string>& target, const std::string& value,
            const std::string& help);
  void choice(const std::string& names, const Take& take, const std::vector<std::string>& choices,
              const std::string& help);
  /// The help shows the target's present value as the default.
  void number(const std::string& names, std::size_t& target, Bounds bounds, const std::string& help);
  void number(const std::string& names, std::optional<std::size_t>& target, Bounds bounds, const std::string& help);
  /// Makes the option with this name, already declared, compulsory.
  void require(const std::string& name);
  /// The reverse.
  void waive(const std::string& name);
  /// Whether --json was given.
  const bool& json_flag();

  /// What the command does. Adds --threads, and runs `action` within that limit.
  void on_run(std::function<ExitCode()> action);

 private:
  void keep(std::shared_ptr<void> arguments);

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
