// Writes a verified routing to a folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/tables/table_writers.h"
#include "pipeline/verified_routing.h"
#include "support/control.h"

namespace ibweave::pipeline {

struct PublishOptions {
  formats::EntryComments comments = formats::EntryComments::kGuids;
  bool allow_unsafe = false;
  Control control;
  /// See readdress.h. It is done anyway where the fabric lacked LIDs.
  bool top_lid_on_switch = false;
};

struct Publication {
  std::vector<std::string> files;  ///< none for a routing that is not safe, unless that is allowed
  std::vector<std::string> warnings;
  /// In the files this switch has the top LID, in place of its own.
  SwitchId moved_switch;
  Lid top_lid;
  /// OpenSM should take its LIDs from the folder's guid2lid.
  bool is_lid_cache = false;
  /// `opensm -R file` can load all that the routing needs: it sets no lanes, and knows no planes.
  bool suits_file_engine = false;
};

/// Replaces the result in `folder` as a whole: see ResultFolder. Other files in the folder stay.
Publication publish(const Fabric& fabric, const VerifiedRouting& verified, const std::filesystem::path& folder,
                    const PublishOptions& options);

}  // namespace ibweave::pipeline
