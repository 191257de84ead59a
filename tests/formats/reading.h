// What the tests of the readers share.
#pragma once

#include <functional>
#include <string>

#include <gmock/gmock.h>

#include "support/error.h"
#include "support/text.h"

namespace ibweave::test {

/// The message of the InputError that `action` throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline std::string text_of(const Warnings& warnings) { return join(warnings.messages(), "\n"); }

/// `text` with every `old` replaced. There must be one.
inline std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  EXPECT_THAT(text, testing::HasSubstr(std::string(old)));
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

/// An edit to a good file, and part of the error that it must cause.
struct Damage {
  std::string old;
  std::string fresh;
  std::string message;
};

}  // namespace ibweave::test
