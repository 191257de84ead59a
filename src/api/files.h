// Reads what the commands call FABRIC and TABLES, and writes single files.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/context.h"
#include "formats/graph/plain_graph.h"
#include "formats/output/file_set.h"
#include "formats/tables/routing_files.h"
#include "formats/topology/fabric_file.h"
#include "verify/premises.h"

namespace ibweave::api {

/// A topology file, or "-", and what its format lacks.
struct FabricSource {
  std::string path;
  std::optional<std::size_t> lmc;
  formats::FabricSupplements supplements;
};

/// Whether the caller is right on a multi-plane fabric.
enum class Planes : std::uint8_t { kRefused, kHandled };

Fabric load_fabric(const FabricSource& source, const Context& context = {}, Planes planes = Planes::kHandled);
Fabric load_fabric(const formats::PlainGraph& graph, const FabricSource& source, const Context& context = {});
/// Throws InputError for a multi-plane fabric.
void require_one_plane(const Fabric& fabric, const Location& where = {});

/// Warns of tables that are missing or cut short.
Routing load_routing(const Fabric& fabric, const formats::RoutingPaths& paths, const Context& context = {});
/// Leaves it to the caller to tell of those gaps.
formats::LoadedRouting load_with_gaps(const Fabric& fabric, const formats::RoutingPaths& paths,
                                      const Context& context = {});
void warn_of_gaps(const formats::LoadedRouting& loaded, const Context& context);

/// The routing of one state of a fabric as if it had been read for another. Throws InputError if they share no switch.
Routing applied_to(const Fabric& own, const Routing& routing, const Fabric& fabric, const Context& context);

/// All that it was read from, as absolute paths.
std::vector<std::string> files_of(const formats::LoadedRouting& loaded);

/// As if the routing had been read without the groups of `far_file`.
Routing without_groups(Routing routing, const std::string& far_file);

/// Routings in files, which are read one at a time since each may take gigabytes, and then those in memory.
struct TableSources {
  struct Given {
    std::string name;
    const Routing* routing = nullptr;
  };

  std::vector<std::string> paths;
  std::vector<Given> given;

  [[nodiscard]] std::size_t size() const { return paths.size() + given.size(); }
  void for_each(const Fabric& fabric, verify::Assumed assumed, const Context& context,
                const std::function<void(const std::string& name, const Routing&)>& visit) const;
};

/// These throw InputError.
void refuse_shared_standard_input(const std::vector<std::string>& inputs);
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

/// Replaces the file as a whole, or not at all.
void write_file(const std::string& path, const formats::FileContent& content);

}  // namespace ibweave::api
