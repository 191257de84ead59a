// How a request's options are declared, once for the command line and for Python's keywords. So both have the same
// names, defaults, bounds and messages.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "api/routing_options.h"

namespace ibweave::flags {

using api::Bounds;
/// Parses an option's value, and stores it.
using Take = std::function<void(const std::string&)>;

/// A value of the wrong form. Whoever catches it says where the help is.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `names` is "-o,--output". `value` is what the help calls the option's value. A target is filled in by the time that
/// the command runs, and must have its default before it is declared.
class Flags {
 public:
  /// Storage that lives as long as the command.
  template <class Arguments>
  Arguments& make() {
    const auto arguments = std::make_shared<Arguments>();
    keep(arguments);
    return *arguments;
  }

  /// For the warnings that a value gives rise to.
  [[nodiscard]] virtual api::Context context() const = 0;
  /// Options declared from now on are listed under this heading.
  virtual void group(const std::string& heading) = 0;
  virtual void flag(const std::string& names, bool& target, const std::string& help) = 0;
  virtual void positional(const std::string& name, std::string& target, const std::string& help) = 0;
  /// Makes the option with this name, already declared, compulsory.
  virtual void require(const std::string& name) = 0;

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

 protected:
  enum class Arity : std::uint8_t { kOne, kRepeatable, kList };
  struct Option {
    std::string names;
    std::string value;
    std::string help;
    std::string shown_default;
    Arity arity = Arity::kOne;
  };

  Flags() = default;
  Flags(const Flags&) = default;
  Flags& operator=(const Flags&) = default;
  ~Flags() = default;

  virtual void add(const Option& option, const Take& take) = 0;
  virtual void keep(std::shared_ptr<void> arguments) = 0;

 private:
  void add_text(const Option& option, const Take& take);
};

}  // namespace ibweave::flags
