// opensm.conf: a key and its value a line.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/text/line_scanner.h"
#include "support/error.h"

namespace ibweave::formats {

/// As in OpenSM, a key's last line counts. A value is checked only when it is asked for; one that is not of the kind
/// asked for throws InputError.
class OpensmConf {
 public:
  explicit OpensmConf(LineScanner& scanner);

  /// Nothing if the key is absent or says "(null)".
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<std::size_t> number(std::string_view key, std::size_t least, std::size_t most) const;
  [[nodiscard]] bool is_true(std::string_view key) const;

  /// The key's line, or the whole file if there is none. The name lives as long as this object.
  [[nodiscard]] Location location(std::string_view key) const;

 private:
  struct Setting {
    std::string value;
    std::size_t line = 0;
  };

  std::string name_;
  std::map<std::string, Setting, std::less<>> settings_;
};

}  // namespace ibweave::formats
