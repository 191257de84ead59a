// Keeps the latest tables on disk, so that a restarted subnet manager repairs them instead of starting afresh.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "live/snapshot.h"

namespace ibweave::live {

/// May be called from any thread.
using LiveLog = std::function<void(std::string_view line)>;

struct LoadedState {
  Routing routing;
  /// What the plugin routed by. None for tables in text, which a user may have put there.
  std::optional<std::string> options;
  std::optional<std::filesystem::file_time_type> text_time;  ///< when those were written
};

struct StatePlace {
  std::string folder;
  std::optional<LoadedState> state;  ///< none if there are no tables, or unreadable ones, which are moved aside
};

/// Subnet managers on one host share their options. The first has `folder`; one for another subnet takes the same name
/// with the GUID of its port.
StatePlace open_state(const Fabric& fabric, const std::string& folder, Guid port, const LiveLog& log);

/// Removes the tables in text too, if they are still those of `text_time`. Newer ones are for the next start. Throws
/// InputError.
void save_state(const Snapshot& snapshot, std::string_view options, const std::string& folder,
                std::optional<std::filesystem::file_time_type> text_time, const LiveLog& log);

}  // namespace ibweave::live
