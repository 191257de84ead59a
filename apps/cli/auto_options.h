// The arguments of `route` that steer the auto engine. The classic engines read some of them too.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "engines/auto/auto_engine.h"

namespace ibweave::cli {

struct AutoArguments {
  std::optional<std::size_t> lanes;
  std::string effort;
  std::vector<std::string> avoid;
  std::string jobs_file;
  std::string root_file;
  std::string port_group_file;  ///< only opensm.conf names one
  bool port_groups_are_lost = false;
  std::string compute_file;
  std::string io_file;

  bool operator==(const AutoArguments&) const = default;

  void declare(Command& command);
  /// Reads the files and looks the names up. Prints a warning for each GUID that the fabric lacks.
  [[nodiscard]] engines::AutoOptions resolve(const Fabric& fabric) const;
};

}  // namespace ibweave::cli
