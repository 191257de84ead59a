// The options file of the OpenSM plugin: a key and its value a line.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "engines/auto/auto_engine.h"
#include "formats/text/line_scanner.h"

namespace ibweave::live {

/// What of the options a routing follows. The saved state has it as text.
struct Aims {
  std::string fresh;  ///< all that a fresh routing depends on, but for
  std::vector<std::string> avoid;

  static Aims from_text(std::string_view text);
  [[nodiscard]] std::string to_text() const;
  bool operator==(const Aims&) const = default;
};

struct LiveSettings {
  std::size_t lanes = kMaxDataLanes;
  engines::Effort effort = engines::Effort::kNormal;
  // Single names, with host lists expanded.
  std::vector<std::string> avoid;
  std::vector<std::string> compute;
  std::vector<std::string> io;
  std::vector<std::string> order;
  /// Any text. A new one asks for a fresh routing.
  std::string refresh;
  /// Where to save the tables, if not in the default place. Empty for nowhere.
  std::optional<std::string> state;
  /// More gain little, and would take a busy host's cores from the subnet manager's own threads.
  std::size_t threads = 8;
  /// Between two stages, for packets that are under way. One that is not held up takes microseconds.
  std::chrono::milliseconds stage_pause{20};
  /// Whether working routes may move by choice even if that is not hitless.
  bool allow_drops = false;

  [[nodiscard]] Aims aims() const;
};

/// Throws InputError.
LiveSettings read_live_settings(formats::LineScanner& scanner);

/// Equipment comes and goes, so a name that cannot be used is only a warning.
engines::AutoOptions steering_of(const LiveSettings& settings, const Fabric& fabric, Warnings& warnings);

}  // namespace ibweave::live
