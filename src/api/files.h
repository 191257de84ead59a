// Reads what the commands call FABRIC and TABLES, and writes single files.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/context.h"
#include "formats/output/file_set.h"
#include "formats/tables/routing_files.h"
#include "formats/topology/fabric_file.h"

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
/// Throws InputError for a multi-plane fabric.
void require_one_plane(const Fabric& fabric, const Location& where = {});

/// Warns of tables that are missing or cut short.
Routing load_routing(const Fabric& fabric, const formats::RoutingPaths& paths, const Context& context = {});
/// Leaves it to the caller to tell of those gaps.
formats::LoadedRouting load_with_gaps(const Fabric& fabric, const formats::RoutingPaths& paths,
                                      const Context& context = {});

/// Replaces the file as a whole, or not at all.
void write_file(const std::string& path, const formats::FileContent& content);

}  // namespace ibweave::api
