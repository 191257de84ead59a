// The options file of the OpenSM plugin: a key and its value a line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/auto/auto_engine.h"
#include "formats/text/line_scanner.h"

namespace ibweave::live {

struct LiveSettings {
  std::size_t lanes = kMaxDataLanes;
  engines::Effort effort = engines::Effort::kNormal;
  // Single names, with host lists expanded.
  std::vector<std::string> avoid;
  std::vector<std::string> compute;
  std::vector<std::string> io;
  /// Where to save the tables, if not in the default place. Empty for nowhere.
  std::optional<std::string> state;

  /// Whether these would route a fabric differently from the start, apart from what they avoid.
  [[nodiscard]] bool routes_unlike(const LiveSettings& other) const {
    return lanes != other.lanes || effort != other.effort || compute != other.compute || io != other.io;
  }
};

/// Throws InputError.
LiveSettings read_live_settings(formats::LineScanner& scanner);

/// Equipment comes and goes, so a name that cannot be used is only a warning.
engines::AutoOptions steering_of(const LiveSettings& settings, const Fabric& fabric, Warnings& warnings);

}  // namespace ibweave::live
