#include "api/files.h"

#include <fmt/core.h>

#include "pipeline/readdress.h"

namespace ibweave::api {

Fabric load_fabric(const FabricSource& source, const Context& context, Planes planes) {
  return context.with_warnings([&](Warnings& warnings) {
    formats::LineScanner scanner(source.path);
    Fabric fabric = formats::read_fabric(scanner, warnings, source.supplements);
    if (planes == Planes::kRefused) require_one_plane(fabric, {scanner.name()});
    if (!source.lmc) return fabric;
    Fabric widened = pipeline::with_lmc(fabric, *source.lmc, warnings);
    if (widened.assigned_lid_count() > fabric.assigned_lid_count()) {
      warnings.add({scanner.name()},
                   fmt::format("these LIDs leave no room for LMC {}, so new ones were assigned", *source.lmc));
    }
    return widened;
  });
}

void require_one_plane(const Fabric& fabric, const Location& where) {
  if (!fabric.has_planes()) return;
  throw InputError(where,
                   fmt::format("the fabric has {} planes, which this command cannot handle", fabric.plane_count()),
                   "info, lint, route, check, trace, and export cables, dot, graphml and roots can");
}

formats::LoadedRouting load_with_gaps(const Fabric& fabric, const formats::RoutingPaths& paths,
                                      const Context& context) {
  return context.with_warnings([&](Warnings& warnings) { return formats::read_routing(fabric, paths, warnings); });
}

Routing load_routing(const Fabric& fabric, const formats::RoutingPaths& paths, const Context& context) {
  formats::LoadedRouting loaded = load_with_gaps(fabric, paths, context);
  Warnings warnings;
  for (const std::string& gap : loaded.gaps()) warnings.add(gap);
  if (const std::string& text = loaded.routing.provenance.value().private_tables; !text.empty())
    warnings.add(text + ", whose routes are not followed");
  context.warn(warnings);
  return std::move(loaded.routing);
}

void write_file(const std::string& path, const formats::FileContent& content) {
  formats::FileSet files;
  files.write(path, content);
  files.commit();
}

}  // namespace ibweave::api
