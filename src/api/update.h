// Takes a fabric from anyone's old tables to new ones in stages, and writes a folder for each.
#pragma once

#include <string>
#include <vector>

#include "api/context.h"
#include "api/json.h"
#include "pipeline/update.h"

namespace ibweave::api {

struct UpdateRequest {
  verify::Assumed assumed;
  std::string folder;  ///< where to write, if anywhere
  bool allow_drops = false;
  bool no_guids = false;
};

struct UpdateResult {
  const Fabric& fabric;
  verify::Verification verification;  ///< of the new tables
  /// Of both routings. While one is open, or the new tables are unsafe, nothing is planned.
  std::vector<std::string> open_questions;
  std::vector<std::string> assumptions;
  std::optional<pipeline::Update> update;  ///< with one stage at least
  bool changes_sls = false;                ///< of hosts that had routes
  pipeline::Drained drained;
  std::vector<std::string> folders;  ///< that were written, in order
  /// What applies them. Empty if OpenSM's file engine cannot.
  std::vector<std::string> commands;

  bool allow_drops = false;

  [[nodiscard]] bool is_hitless() const { return update && update->is_hitless(); }
  /// Unsafe too if the update is not hitless, unless that is allowed.
  [[nodiscard]] verify::Verdict verdict() const;
};

/// OpenSM reads its file again at every sweep, so this throws InputError if the old tables are a stage in `folder`.
void refuse_to_replace(const std::string& old_tables, const std::string& folder);

UpdateResult update(const Fabric& fabric, Routing before, Routing after, const UpdateRequest& request,
                    const Context& context = {});
Json to_json(const UpdateResult& result);

}  // namespace ibweave::api
