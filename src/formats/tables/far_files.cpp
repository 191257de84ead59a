#include "formats/tables/far_files.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "formats/tables/far_reader.h"
#include "formats/tables/table_kinds.h"
#include "formats/text/packing.h"
#include "formats/topology/adaptive_signs.h"
#include "support/text.h"
#include "tables/changes.h"

namespace ibweave::formats {
namespace {

/// In the folder of the tables, or beside their file with the same start of the name, as ibdiagnet leaves them.
std::string find_adaptive_file(std::span<const std::string> in_folder, const std::filesystem::path& tables) {
  std::vector<std::string> files(in_folder.begin(), in_folder.end());
  const std::string name = tables.filename();
  for (const char* kind : {".far", ".db_csv"}) {
    for (const std::string_view suffix : kPackingSuffixes) {
      const auto neighbour = tables.parent_path() / name.substr(0, name.find('.')).append(kind).append(suffix);
      if (std::error_code error; in_folder.empty() && is_regular_file(neighbour, error)) files.push_back(neighbour);
    }
  }
  const auto found = std::ranges::find_if(files, shows_adaptive_routing);
  return found == files.end() ? "" : printable(*found);
}

/// Empty if none lists a switch. Throws InputError if several do.
std::string far_file_among(std::span<const std::string> files) {
  std::vector<std::string> found;
  std::ranges::copy_if(files, std::back_inserter(found), [](const std::string& file) {
    return has_far_name(file) ? shows_adaptive_routing(file) : is_far(file);
  });
  if (found.size() > 1) throw InputError("cannot choose between " + join(found, " and "), "name one with --far");
  return found.empty() ? "" : found[0];
}

Routing read_far_file(const Fabric& fabric, const std::string& path, Warnings& warnings) {
  LineScanner scanner(path);
  return read_far(fabric, scanner, warnings);
}

/// Where both have a switch, the .far file counts, since its static ports are of the same moment as its groups.
void lay_over(const Fabric& fabric, bool asked_for, LoadedRouting& loaded, Provenance& provenance, Warnings& warnings) {
  Routing far = read_far_file(fabric, loaded.paths.far, warnings);
  const Provenance& theirs = far.provenance.value();
  const ForwardingTables& dumped = loaded.routing.tables;
  for (const SwitchId id : theirs.missing_tables) std::ranges::copy(dumped.row(id), far.tables.row(id).begin());
  TableDelta changes = differences(fabric, dumped, far.tables);
  std::erase_if(changes, [&](const EntryChange& one) {
    return dumped.is_unknown(one.at, one.lid) || far.tables.is_unknown(one.at, one.lid);
  });
  if (!changes.empty()) {
    const std::string cause = "its static ports differ from the other tables in " + counted(changes.size(), "entry");
    if (!asked_for)
      throw InputError({loaded.paths.far}, cause, "name it with --far if it is the newer, or move it away");
    warnings.add({loaded.paths.far}, cause + "; taking its own");
  }
  loaded.routing.tables = std::move(far.tables);
  loaded.routing.groups = std::move(far.groups);
  provenance = theirs;
}

void lay_over_if_fit(const Fabric& fabric, std::span<const std::string> files, LoadedRouting& loaded,
                     Provenance& provenance, Warnings& warnings) {
  std::string& path = loaded.paths.far;
  try {
    path = far_file_among(files);
    if (!path.empty()) lay_over(fabric, false, loaded, provenance, warnings);
  } catch (const InputError& error) {
    warnings.add(fmt::format("the adaptive routing tables were not used: {}", error.what()));
    provenance.adaptive_file = printable(path.empty() ? loaded.paths.tables : std::exchange(path, ""));
  }
}

/// Its layout is not known.
void warn_of_lane_maps(std::span<const std::string> files, Warnings& warnings) {
  for (const std::string& file : files) {
    if (without_packing_suffix(file).ends_with(".vl2vl") && LineScanner(file).next_data())
      warnings.add({file}, "not read; the verdict takes for granted that no switch maps lanes by VL2VL");
  }
}

}  // namespace

LoadedRouting read_far_alone(const Fabric& fabric, RoutingPaths paths, std::span<const std::string> files,
                             Provenance& provenance, Warnings& warnings) {
  if (files.empty() && !paths.far.empty() && paths.far != paths.tables)
    throw InputError({paths.tables}, "these are adaptive routing tables too",
                     "leave out --far, or give its file as TABLES");
  if (paths.far.empty()) paths.far = files.empty() ? paths.tables : far_file_among(files);
  if (paths.far.empty()) paths.far = *std::ranges::find_if(files, is_far);  // whose reader says what it lacks
  LoadedRouting loaded{read_far_file(fabric, paths.far, warnings), paths, {paths.far}};
  provenance = std::move(loaded.routing.provenance.value());
  return loaded;
}

void add_groups(const Fabric& fabric, std::span<const std::string> files, LoadedRouting& loaded, Provenance& provenance,
                Warnings& warnings) {
  const RoutingPaths& paths = loaded.paths;
  AdaptiveGroups& groups = loaded.routing.groups;
  if (groups.empty() && !paths.far.empty()) lay_over(fabric, true, loaded, provenance, warnings);
  if (groups.empty() && paths.with_groups) lay_over_if_fit(fabric, files, loaded, provenance, warnings);
  if (!paths.with_groups) groups = {};
  if (!groups.empty()) return warn_of_lane_maps(files, warnings);
  if (provenance.adaptive_file.empty())
    provenance.adaptive_file = paths.far.empty() ? find_adaptive_file(files, paths.tables) : printable(paths.far);
}

}  // namespace ibweave::formats
