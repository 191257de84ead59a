// The names that may stand in place of GUIDs in the files of -a, -u and -G.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fabric/name_index.h"

namespace ibweave::pipeline {

/// Serves one file.
class ListedNames {
 public:
  explicit ListedNames(const Fabric& fabric) : fabric_(fabric) {}

  /// What a line names, as a host list. Throws InputError if the fabric lacks any of it; the message begins by saying
  /// that the line is not `otherwise` either.
  std::vector<EndpointId> endpoints(std::string_view line, const Location& where,
                                    std::string_view otherwise = "a GUID");

  /// The same, but none for a line that names something unknown.
  std::vector<EndpointId> endpoints_if_known(std::string_view line, const Location& where);

 private:
  const NameIndex& index_for(std::string_view line, const Location& where);

  const Fabric& fabric_;
  std::optional<NameIndex> index_;  // most files hold only GUIDs
  std::size_t names_ = 0;
};

}  // namespace ibweave::pipeline
