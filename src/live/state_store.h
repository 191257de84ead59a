// Keeps the latest tables on disk, so that a restarted subnet manager repairs them instead of starting afresh.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "live/snapshot.h"

namespace ibweave::live {

/// May be called from any thread.
using LiveLog = std::function<void(std::string_view line)>;

/// Nothing if the folder holds no tables, or damaged ones, which is logged.
std::optional<Routing> load_state(const Fabric& fabric, const std::string& folder, const LiveLog& log);

/// Writes in the background, since the text of large tables takes far longer than their repair.
class StateWriter {
 public:
  explicit StateWriter(LiveLog log);
  StateWriter(const StateWriter&) = delete;
  StateWriter& operator=(const StateWriter&) = delete;
  /// Finishes what is waiting.
  ~StateWriter() = default;

  /// Takes the place of a snapshot that is still waiting.
  void save(std::shared_ptr<const Snapshot> snapshot, std::string folder);

 private:
  void work(const std::stop_token& stop);

  LiveLog log_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::shared_ptr<const Snapshot> waiting_;
  std::string folder_;
  std::jthread worker_;  // last, so that it ends first
};

}  // namespace ibweave::live
