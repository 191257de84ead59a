#include "formats/config/opensm_conf.h"

#include <algorithm>

#include <fmt/core.h>

#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::string_view kConfLineCure = "write a key, a blank and a value a line, as `opensm -c FILE` does";

bool is_conf_key(std::string_view word) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  return is_letter(word[0]) && std::ranges::all_of(word, [&](char c) {
           return is_letter(c) || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
         });
}

std::string_view without_quotes(std::string_view value) {
  const bool quoted = value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

OpensmConf::OpensmConf(LineScanner& scanner) : name_(scanner.name()) {
  while (scanner.next_data()) {
    Cursor cursor(scanner.line().substr(0, scanner.line().find('#')));
    const std::string_view key = cursor.word();
    if (!is_conf_key(key)) {
      scanner.fail(fmt::format("{} is not a key of opensm.conf", excerpt(key)), kConfLineCure);
    }
    settings_[std::string(key)] = {std::string(without_quotes(trim(cursor.rest()))), scanner.location().line};
  }
  if (settings_.empty()) throw InputError({name_}, "the file has no settings", kConfLineCure);
}

std::optional<std::string> OpensmConf::text(std::string_view key) const {
  const auto found = settings_.find(key);
  if (found == settings_.end() || found->second.value == "(null)") return {};
  if (!found->second.value.empty()) return found->second.value;
  throw InputError(location(key), fmt::format("{} has no value", key), "give it one, or remove the line");
}

std::optional<std::size_t> OpensmConf::number(std::string_view key, std::size_t least, std::size_t most) const {
  const std::optional<std::string> value = text(key);
  if (!value) return {};
  const std::optional number = parse_opensm_number(*value);
  if (number && *number >= least && *number <= most) return *number;
  throw InputError(location(key), fmt::format("{} is {}", key, excerpt(*value)),
                   fmt::format("give a whole number from {} to {}", least, most));
}

bool OpensmConf::is_true(std::string_view key) const {
  const std::string value = text(key).value_or("FALSE");
  if (value == "TRUE" || value == "FALSE") return value == "TRUE";
  throw InputError(location(key), fmt::format("{} is {}", key, excerpt(value)), "write TRUE or FALSE");
}

Location OpensmConf::location(std::string_view key) const {
  const auto found = settings_.find(key);
  return {name_, found == settings_.end() ? 0 : found->second.line};
}

}  // namespace ibweave::formats
