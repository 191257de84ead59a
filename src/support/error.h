// What the library says about bad input: errors stop the work, warnings go along with the result.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ibweave {
inline namespace support {

/// A place in the input. Line 0 stands for the whole file, an empty name for input that came from no file.
struct Location {
  std::string_view file;
  std::size_t line = 0;
};

/// "file:line".
std::string to_string(const Location& location);

/// Input or arguments that cannot be used. The message reads "file:line: cause; cure".
class InputError : public std::runtime_error {
 public:
  InputError(const Location& where, std::string_view cause, std::string_view cure);
  InputError(std::string_view cause, std::string_view cure) : InputError({}, cause, cure) {}
};

/// Throws an InputError for a system call that has just failed: "path: cannot `action`: reason; cure".
[[noreturn]] void throw_system_error(std::string_view path, std::string_view action, std::string_view cure);

/// Remarks on input that was usable. A flood of them is cut short and counted.
class Warnings {
 public:
  void add(const Location& where, std::string_view message);
  void add(std::string_view message) { add({}, message); }

  [[nodiscard]] std::vector<std::string> messages() const;
  [[nodiscard]] bool empty() const { return kept_.empty(); }

 private:
  std::vector<std::string> kept_;
  std::size_t dropped_ = 0;
};

}  // namespace support
}  // namespace ibweave
