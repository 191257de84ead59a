#include "cli/command.h"

#include <algorithm>
#include <map>
#include <utility>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "cli/console.h"
#include "flags/shared.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

/// What all commands share.
struct Program {
  std::vector<std::shared_ptr<void>> arguments;
  std::optional<std::size_t> threads;
  std::function<ExitCode()> action;
};

std::map<std::string, void (*)(Command&)>& registry() {
  static std::map<std::string, void (*)(Command&)> commands;
  return commands;
}

[[noreturn]] void fail_usage(const CLI::App& program, const std::exception& error) {
  const CLI::App* app = &program;
  std::string path = app->get_name();
  while (!app->get_subcommands().empty()) path += " " + (app = app->get_subcommands().front())->get_name();
  const std::vector<std::string> unknown = app->remaining();
  const std::string cause =
      unknown.empty() ? error.what() : fmt::format("unexpected argument {}", excerpt(unknown.front()));
  throw InputError(cause, fmt::format("see `{} --help`", path));
}

}  // namespace

struct Command::Parser {
  Program& program;
  CLI::App& app;
};

Command Command::subcommand(const std::string& name, const std::string& summary, const std::string& example) {
  parser_->app.require_subcommand(1);
  CLI::App& app = *parser_->app.add_subcommand(name, summary);
  app.require_subcommand(0, 0)->footer("Example:\n  " + example);
  return Command(std::make_shared<Parser>(Parser{parser_->program, app}));
}

void Command::keep(std::shared_ptr<void> arguments) { parser_->program.arguments.push_back(std::move(arguments)); }

void Command::positional(const std::string& name, std::string& target, const std::string& help) {
  parser_->app.add_option(name, target, help)->required()->type_name("");
}

void Command::positional(const std::string& name, std::vector<std::string>& target, std::size_t least,
                         const std::string& help) {
  parser_->app.add_option(name, target, help)
      ->required(least > 0)
      ->expected(static_cast<int>(least), -1)
      ->type_name("");
}

void Command::group(const std::string& heading) { parser_->app.option_defaults()->group(heading); }

void Command::flag(const std::string& names, bool& target, const std::string& help) {
  parser_->app.add_flag(names, target, help);
}

api::Context Command::context() const { return console(); }

void Command::add(const Option& option, const flags::Take& take) {
  const auto take_all = [take](const CLI::results_t& values) {
    std::ranges::for_each(values, take);
    return true;
  };
  CLI::Option* const added = parser_->app.add_option(option.names, CLI::callback_t(take_all), option.help);
  added->type_name(option.value)->default_str(option.shown_default);
  if (option.arity != Arity::kOne) added->take_all();
  if (option.arity == Arity::kList) added->expected(1, -1)->allow_extra_args();
}

void Command::require(const std::string& name) { parser_->app.get_option(name)->required()->default_str(""); }

void Command::waive(const std::string& name) { parser_->app.get_option(name)->required(false); }

const bool& Command::json_flag() {
  bool& target = make<bool>();
  flag("--json", target, "Print one JSON object instead of text");
  return target;
}

void Command::on_run(std::function<ExitCode()> action) {
  group("Options");
  declare_threads(*this, parser_->program.threads);
  parser_->app.callback([&program = parser_->program, action = std::move(action)] { program.action = action; });
}

Registration::Registration(const char* name, void (*declare)(Command& program)) { registry()[name] = declare; }

ExitCode run_program(int argc, const char* const* argv) {
  CLI::App app("Safe, balanced routing tables for any InfiniBand fabric.", "ibweave");
  app.set_version_flag("--version", "ibweave " IBWEAVE_VERSION);
  app.footer("Example:\n  ibnetdiscover > fabric.topo && ibweave route fabric.topo -o routes");
  Program program;
  Command root(std::make_shared<Command::Parser>(Command::Parser{program, app}));
  for (const auto& [name, declare] : registry()) declare(root);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // for help or the version
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return ExitCode::kFine;
  } catch (const CLI::ParseError& error) {
    if (argc == 1) print(app.help());
    fail_usage(app, error);
  } catch (const flags::BadValue& error) {
    fail_usage(app, error);
  }
  ExitCode code = ExitCode::kFine;
  run_with_threads(program.threads.value_or(0), [&] { code = program.action(); });
  return code;
}

}  // namespace ibweave::cli
