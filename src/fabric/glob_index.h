// Finds the nodes whose names match a shell pattern.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave {
inline namespace fabric {

/// Whether it has a `*` or a `?`. Brackets belong to host lists.
bool is_glob(std::string_view name);

class GlobIndex {
 public:
  struct Entry {
    std::string name;
    NodeId node;
  };

  /// A node may have several names.
  GlobIndex(const Fabric& fabric, std::vector<Entry> entries);

  /// Each once, by description, with node9 before node10. Only the names that start as the glob does are tried.
  /// Throws InputError once all calls together have tried kMaxGlobTrials names.
  std::vector<NodeId> matches(const std::string& glob, const Location& where);

 private:
  std::vector<Entry> entries_;  // by name
  IdVector<NodeId, std::size_t> rank_;
  std::size_t trials_ = 0;
};

}  // namespace fabric
}  // namespace ibweave
