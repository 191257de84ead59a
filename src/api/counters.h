// Port counters, as `lint` and `diagnose` take them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/context.h"
#include "api/files.h"
#include "fabric/port_counters.h"

namespace ibweave::api {

/// The file that a fabric came from, as it was then. A program may ask for its counters much later.
struct CaptureFile {
  CaptureFile() = default;
  explicit CaptureFile(const std::string& given);

  /// Whether it is a regular file that has not changed since.
  [[nodiscard]] bool can_be_read_again() const;

  std::string path;
  std::string absolute_path;
  std::filesystem::file_time_type written;
};

struct CounterSources {
  std::vector<std::string> now;
  std::vector<std::string> before;
  std::optional<std::size_t> seconds;  ///< between the two
  /// If it has counters, they serve where `now` is empty.
  CaptureFile capture;
};

/// Nothing if there are none.
std::optional<CounterHistory> load_counters(const Fabric& fabric, const CounterSources& sources,
                                            const Context& context = {});

}  // namespace ibweave::api
