// A fabric or its tables in the files of other tools.
#pragma once

#include <string>
#include <vector>

#include "api/files.h"
#include "api/json.h"

namespace ibweave::api {

enum class TextFormat : std::uint8_t { kSlurm, kRanks, kRoots, kDot, kGraphml, kCables, kPaths, kLoads };

/// A format that is one text file.
struct TextExport {
  std::string_view name;
  TextFormat format;
  Planes planes;
  bool needs_tables = false;
  bool follows_groups = false;
};

/// Throws InputError if there is none of this name.
const TextExport& text_export(std::string_view name);

struct ExportRequest {
  TextFormat format = TextFormat::kSlurm;
  const Routing* tables = nullptr;  ///< for the formats that need them
  std::string hosts;                ///< for kSlurm, kRanks and kPaths: only this set
  bool block = false;               ///< for kSlurm: topology/block instead of topology/tree
  bool yaml = false;                ///< for kSlurm: topology.yaml instead of topology.conf
  bool switches_only = false;       ///< for the graphs
};

/// Refuses the roots of what is no tree.
void export_text(const Fabric& fabric, const ExportRequest& request, const formats::TextSink& out,
                 const Context& context = {});

struct IbdmFiles {
  std::vector<std::string> names;
  std::string command;  ///< has ibdmchk read them
};

/// Writes the files that ibutils' ibdmchk reads. Refuses incomplete tables.
IbdmFiles export_ibdm(const Fabric& fabric, const Routing& routing, const std::string& folder,
                      const Context& context = {});
Json to_json(const IbdmFiles& result);

}  // namespace ibweave::api
