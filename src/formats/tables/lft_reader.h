// Reads forwarding tables: opensm-lfts.dump, the output of ibroute and dump_fts, and .fdbs files.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/tables/lid_map.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// Whether `line` starts a switch's table.
bool is_lft_heading(std::string_view line);
bool is_fdbs_heading(std::string_view line);

/// Collects the tables of one or more files, for all of which `name` stands. Memory does not grow with their text. Adds
/// a gap for each table that is cut short, and one for those missing. Throws InputError if a file holds no table.
ForwardingTables read_lfts(const Fabric& fabric, std::span<const std::string> paths, std::string_view name,
                           LidMap& lids, Provenance& provenance, Warnings& warnings);

/// Marks the tables of these switches as partial, and adds the gap that says so.
void note_missing_tables(const Fabric& fabric, std::string_view name, std::vector<SwitchId> missing,
                         ForwardingTables& tables, Provenance& provenance);

}  // namespace ibweave::formats
