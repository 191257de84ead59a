// Writes a verified routing to a folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/table_writers.h"
#include "pipeline/verified_routing.h"
#include "support/control.h"

namespace ibweave {

struct PublishOptions {
  EntryComments comments = EntryComments::kGuids;
  bool allow_unsafe = false;
  Control control;
};

/// Replaces the result in `folder` as a whole, or throws and leaves it as it was. Other files in the folder stay.
/// Returns the names written: none for a routing that is not safe, unless that is allowed.
std::vector<std::string> publish(const Fabric& fabric, const VerifiedRouting& verified,
                                 const std::filesystem::path& folder, const PublishOptions& options);

}  // namespace ibweave
