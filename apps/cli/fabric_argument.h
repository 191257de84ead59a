// The FABRIC argument that most commands share, with the options that supply what its format lacks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.h"
#include "fabric/fabric.h"
#include "formats/topology/fabric_file.h"

namespace ibweave::cli {

/// Whether a command is right on a multi-plane fabric.
enum class Planes : std::uint8_t { kRefused, kHandled };

class FabricArgument {
 public:
  void declare(Command& command);
  /// For a command that takes the LMC in OpenSM's ways too.
  void declare_without_lmc(Command& command);
  /// Reads the fabric and prints any warnings.
  [[nodiscard]] Fabric load(Planes planes = Planes::kRefused) const;
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::optional<std::size_t> lmc_;
  std::string data_lanes_;
  formats::FabricSupplements supplements_;
};

}  // namespace ibweave::cli
