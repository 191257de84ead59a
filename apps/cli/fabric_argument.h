// The FABRIC argument that most commands share.
#pragma once

#include <string>

#include "cli/command.h"
#include "fabric/fabric.h"

namespace ibweave::cli {

class FabricArgument {
 public:
  void declare(Command& command);
  /// Reads the fabric and prints any warnings.
  [[nodiscard]] Fabric load() const;
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace ibweave::cli
