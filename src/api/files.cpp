#include "api/files.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "pipeline/readdress.h"

namespace ibweave::api {
namespace {

Fabric with_lmc_of(const FabricSource& source, Fabric fabric, const Location& where, Warnings& warnings) {
  if (!source.lmc) return fabric;
  Fabric widened = pipeline::with_lmc(fabric, *source.lmc, warnings);
  if (widened.assigned_lid_count() > fabric.assigned_lid_count())
    warnings.add(where, fmt::format("these LIDs leave no room for LMC {}, so new ones were assigned", *source.lmc));
  return widened;
}

}  // namespace

std::string FabricSource::lasting_path() const { return path == "-" ? path : std::filesystem::absolute(path).string(); }

Fabric load_fabric(const FabricSource& source, const Context& context, Planes planes) {
  return context.with_warnings([&](Warnings& warnings) {
    formats::LineScanner scanner(source.path);
    Fabric fabric = formats::read_fabric(scanner, warnings, source.supplements);
    if (planes == Planes::kRefused) require_one_plane(fabric, {scanner.name()});
    return with_lmc_of(source, std::move(fabric), {scanner.name()}, warnings);
  });
}

Fabric load_fabric(const formats::PlainGraph& graph, const FabricSource& source, const Context& context) {
  return context.with_warnings([&](Warnings& warnings) {
    FabricBuilder builder = formats::draft_graph(graph, source.supplements.hosts_per_switch, warnings);
    formats::apply_supplements(source.supplements, builder, warnings);
    return with_lmc_of(source, builder.build(warnings), {}, warnings);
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

void warn_of_gaps(const formats::LoadedRouting& loaded, const Context& context) {
  Warnings warnings;
  for (const std::string& gap : loaded.gaps()) warnings.add(gap);
  if (const std::string& text = loaded.routing.provenance.value().private_tables; !text.empty())
    warnings.add(text + ", whose routes are not followed");
  context.warn(warnings);
}

Routing load_routing(const Fabric& fabric, const formats::RoutingPaths& paths, const Context& context) {
  formats::LoadedRouting loaded = load_with_gaps(fabric, paths, context);
  warn_of_gaps(loaded, context);
  return std::move(loaded.routing);
}

Routing without_groups(Routing routing, const std::string& far_file) {
  if (!routing.groups.empty() && routing.provenance) routing.provenance->adaptive_file = printable(far_file);
  routing.groups = {};
  return routing;
}

void TableSources::for_each(const Fabric& fabric, verify::Assumed assumed, const Context& context,
                            const std::function<void(const std::string&, const Routing&)>& visit) const {
  for (const std::string& path : paths)
    visit(path, load_routing(fabric, {.tables = path, .with_groups = !assumed.is_static}, context));
  for (const auto& [name, routing] : given) visit(name, *routing);
}

void refuse_shared_standard_input(const std::vector<std::string>& inputs) {
  if (std::ranges::count(inputs, "-") > 1)
    throw InputError("several inputs name standard input", "give files for all but one");
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& path : inputs) {
    if (std::error_code error;
        std::filesystem::is_regular_file(path, error) && std::filesystem::equivalent(path, output, error))
      throw InputError({path}, "the output would replace this capture", "give another path");
  }
}

void write_file(const std::string& path, const formats::FileContent& content) {
  formats::FileSet files;
  files.write(path, content);
  files.commit();
}

}  // namespace ibweave::api
