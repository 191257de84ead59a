// One call from Python, and its answer. Neither holds a Python object, so the work needs no GIL and may outlive its
// caller.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/counters.h"
#include "api/route.h"

namespace ibweave::python {

struct HeldFabric {
  Fabric fabric;
  api::FabricSource source;
  api::CaptureFile file;
};
using FabricPointer = std::shared_ptr<const HeldFabric>;

struct HeldTables {
  FabricPointer of;
  api::RouteDraft draft;  ///< has a routing
  formats::RoutingPaths paths;
  std::string far_file;
  std::vector<std::string> files;

  [[nodiscard]] const Routing& routing() const { return *draft.routing(); }
};
using TablesPointer = std::shared_ptr<const HeldTables>;

struct Call {
  std::string command;
  /// By the long name of a flag, with _ for -. A flag without a value has none.
  std::map<std::string, std::vector<std::string>> keywords;
  std::vector<std::pair<std::string, FabricPointer>> fabrics;
  std::vector<std::pair<std::string, TablesPointer>> tables;
  std::string data;  ///< a graph as JSON, or a traffic matrix as doubles
};

/// Memory for NumPy to look at.
struct View {
  std::shared_ptr<const void> owner;
  const void* first = nullptr;
  std::string type;  ///< as in NumPy's array interface
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides;
};

struct Answer {
  std::string json = "null";
  bool is_fine = true;  ///< the command would exit with 0
  std::string text;
  FabricPointer fabric;
  TablesPointer tables;
  std::optional<View> view;
};

/// Throws what src/api throws.
Answer answer(const Call& call, const api::Context& context);

}  // namespace ibweave::python
