#include "support/error.h"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {
inline namespace support {
namespace {

constexpr std::size_t kMostWarnings = 50;

std::string located(const Location& where, std::string_view message) {
  return where.file.empty() ? std::string(message) : fmt::format("{}: {}", to_string(where), message);
}

}  // namespace

std::string to_string(const Location& location) {
  return location.line == 0 ? std::string(location.file) : fmt::format("{}:{}", location.file, location.line);
}

InputError::InputError(const Location& where, std::string_view cause, std::string_view cure)
    : std::runtime_error(printable(located(where, fmt::format("{}; {}", cause, cure)))) {}

void throw_system_error(std::string_view path, std::string_view action, std::string_view cure) {
  const std::string reason = std::generic_category().message(errno);
  throw InputError({path}, fmt::format("cannot {}: {}", action, reason), cure);
}

void Warnings::add(const Location& where, std::string_view message) {
  if (kept_.size() < kMostWarnings) {
    kept_.push_back(printable(located(where, message)));
  } else {
    ++dropped_;
  }
}

std::vector<std::string> Warnings::messages() const {
  std::vector<std::string> all = kept_;
  if (dropped_ > 0) all.push_back(fmt::format("and {}", counted(dropped_, "more warning")));
  return all;
}

}  // namespace support
}  // namespace ibweave
