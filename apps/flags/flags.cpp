#include "flags/flags.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::flags {
namespace {

/// CLI11's own conversion would read 010 as octal and let -1 wrap round.
std::size_t parse_number(const std::string& names, const std::string& text, Bounds bounds) {
  const std::optional value = parse_unsigned(text);
  if (value && *value >= bounds.least && *value <= bounds.most) return *value;
  const std::string range = bounds.most == SIZE_MAX ? fmt::format("of {} or more", bounds.least)
                                                    : fmt::format("from {} to {}", bounds.least, bounds.most);
  throw BadValue(fmt::format("{}: {} is not a whole number {}", names, excerpt(text), range));
}

Take appending_to(std::vector<std::string>& target) {
  return [&target](const std::string& text) { target.push_back(text); };
}

}  // namespace

void Flags::add_text(const Option& option, const Take& take) {
  const std::string long_names = option.names.substr(option.names.find("--"));
  add(option, [name = long_names.substr(0, long_names.find(',')), take](const std::string& text) {
    if (text.empty()) throw BadValue(name + ": the value is empty");
    take(text);
  });
}

void Flags::option(const std::string& names, std::string& target, const std::string& value, const std::string& help) {
  add_text({names, value, help, target}, [&target](const std::string& text) { target = text; });
}

void Flags::option(const std::string& names, const Take& take, const std::string& value, const std::string& help) {
  add_text({names, value, help}, take);
}

void Flags::repeatable(const std::string& names, const Take& take, const std::string& value, const std::string& help) {
  add_text({names, value, help, "", Arity::kRepeatable}, take);
}

void Flags::option(const std::string& names, std::vector<std::string>& target, const std::string& value,
                   const std::string& help) {
  repeatable(names, appending_to(target), value, help);
}

void Flags::list(const std::string& names, std::vector<std::string>& target, const std::string& value,
                 const std::string& help) {
  add_text({names, value, help, "", Arity::kList}, appending_to(target));
}

void Flags::choice(const std::string& names, const Take& take, const std::vector<std::string>& choices,
                   const std::string& help) {
  const std::string shown = fmt::format("{{{}}}", join(choices, ","));
  add({names, shown, help}, [=](const std::string& text) {
    if (std::ranges::count(choices, text) == 0) throw BadValue(fmt::format("{}: {} not in {}", names, text, shown));
    take(text);
  });
}

void Flags::number(const std::string& names, std::size_t& target, Bounds bounds, const std::string& help) {
  add({names, "N", help, std::to_string(target)},
      [=, &target](const std::string& text) { target = parse_number(names, text, bounds); });
}

void Flags::number(const std::string& names, std::optional<std::size_t>& target, Bounds bounds,
                   const std::string& help) {
  add({names, "N", help}, [=, &target](const std::string& text) { target = parse_number(names, text, bounds); });
}

}  // namespace ibweave::flags
