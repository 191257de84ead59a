#include "api/files.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/renumbering.h"
#include "pipeline/readdress.h"
#include "tables/carry_over.h"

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

Routing applied_to(const Fabric& own, const Routing& routing, const Fabric& fabric, const Context& context) {
  const Renumbering now(own, fabric);
  std::vector<SwitchId> shared = own.switches().to_vector();
  std::erase_if(shared, [&](SwitchId id) { return !now(id).valid(); });
  if (shared.empty() && !own.switches().empty()) {
    throw InputError(fmt::format("the fabric has none of these switches, such as {}", name_of(own, SwitchId(0))),
                     "give the tables of this fabric");
  }
  const auto renamed = std::ranges::find_if(
      shared, [&](SwitchId id) { return own.node(id).description != fabric.node(now(id)).description; });
  if (renamed != shared.end() && fabric.capture().made_up_guids == MadeUpGuids::kAll) {
    context.warn(
        fmt::format("the GUIDs are made up, and that of {} is now that of {}, so the old tables hardly fit; remove "
                    "parts with without()",
                    name_of(own, *renamed), name_of(fabric, now(*renamed))));
  }
  Routing carried = carry_over(own, routing, fabric);
  for (const MulticastTree& tree : routing.multicast)
    carried.multicast.push_back({tree.mlid, tree.sl, now(tree.ports)});
  return carried;
}

std::vector<std::string> files_of(const formats::LoadedRouting& loaded) {
  const formats::RoutingPaths& paths = loaded.paths;
  std::vector<std::string> files = {paths.tables, paths.path_sls, paths.sl2vl, paths.multicast, paths.far};
  files.insert(files.end(), loaded.table_files.begin(), loaded.table_files.end());
  std::erase(files, "");
  for (std::string& file : files) file = std::filesystem::absolute(file);
  return files;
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
      throw InputError({path}, "the output would replace this input", "give another path");
  }
}

void write_file(const std::string& path, const formats::FileContent& content) {
  formats::FileSet files;
  files.write(path, content);
  files.commit();
}

}  // namespace ibweave::api
