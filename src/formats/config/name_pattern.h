// A POSIX extended regular expression from a file, for matching the descriptions of nodes.
#pragma once

#include <string>
#include <string_view>

#include <regex.h>

#include "support/error.h"

namespace ibweave::formats {

class NamePattern {
 public:
  /// Throws InputError if `text` is malformed, or so intricate that matching could take very long.
  NamePattern(std::string_view text, const Location& where);
  NamePattern(const NamePattern&) = delete;
  NamePattern& operator=(const NamePattern&) = delete;
  ~NamePattern() { regfree(&compiled_); }

  [[nodiscard]] bool occurs_in(const std::string& name) const {
    return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

}  // namespace ibweave::formats
