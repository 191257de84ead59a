#include "api/export.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "api/route_sheets.h"
#include "api/sets.h"
#include "cabling/plan.h"
#include "fabric/workload.h"
#include "formats/export/exports.h"
#include "formats/output/result_folder.h"
#include "formats/tables/table_writers.h"
#include "formats/topology/fabric_writers.h"

namespace ibweave::api {
namespace {

constexpr auto kTextExports = std::to_array<TextExport>({
    {"slurm", TextFormat::kSlurm, Planes::kRefused},
    {"ranks", TextFormat::kRanks, Planes::kRefused, true},
    {"roots", TextFormat::kRoots, Planes::kHandled},
    {"cables", TextFormat::kCables, Planes::kHandled},
    {"paths", TextFormat::kPaths, Planes::kRefused, true, true},
    {"loads", TextFormat::kLoads, Planes::kRefused, true, true},
    {"dot", TextFormat::kDot, Planes::kHandled},
    {"graphml", TextFormat::kGraphml, Planes::kHandled},
});

std::vector<EndpointId> rank_order(const Fabric& fabric, const ExportRequest& request, Warnings& warnings) {
  std::vector<EndpointId> order = request.tables != nullptr ? request.tables->host_order : std::vector<EndpointId>();
  std::erase(order, EndpointId());
  if (order.empty())
    warnings.add("the tables come with no opensm-ftree-ca-order.dump, so the hosts are listed switch by switch");
  IdVector<EndpointId, bool> listed(fabric.endpoints().size());
  for (const EndpointId id : order) listed[id] = true;
  std::vector<EndpointId> rest = hosts_by_name(fabric);
  std::ranges::stable_sort(rest, {}, [&](EndpointId id) { return fabric.endpoint(id).home; });
  std::copy_if(rest.begin(), rest.end(), std::back_inserter(order), [&](EndpointId id) { return !listed[id]; });
  if (!request.hosts.empty()) {
    IdVector<EndpointId, bool> wanted(fabric.endpoints().size());
    for (const EndpointId id : hosts_of(fabric, request.hosts)) wanted[id] = true;
    std::erase_if(order, [&](EndpointId id) { return !wanted[id]; });
  }
  return order;
}

void write_roots(const Fabric& fabric, const formats::TextSink& out) {
  const topology::Places places = topology::find_places(fabric);
  std::string lines;
  for (const SwitchId id : fabric.switches()) {
    if (places.of[id].is_root) lines += to_string(fabric.node(id).guid) + "\n";
  }
  if (lines.empty())
    throw Refused(verify::Verdict::kUnsafe, "only a tree has roots, and this fabric is " + places.shape);
  out(lines);
}

void write_text(const Fabric& fabric, const ExportRequest& request, Warnings& warnings, const formats::TextSink& out) {
  if (request.format == TextFormat::kRoots) return write_roots(fabric, out);
  if (request.format == TextFormat::kCables) return cabling::write_cables(fabric, out);
  if (request.format == TextFormat::kDot || request.format == TextFormat::kGraphml) {
    const auto write = request.format == TextFormat::kDot ? formats::write_dot : formats::write_graphml;
    return write(fabric, topology::find_places(fabric), !request.switches_only, out);
  }
  if (request.format == TextFormat::kRanks)
    return formats::write_host_file(fabric, rank_order(fabric, request, warnings), warnings, out);
  const std::vector<EndpointId> chosen = hosts_of(fabric, request.hosts);
  const auto write = request.block ? formats::write_slurm_blocks : formats::write_slurm_tree;
  write(fabric, request.hosts.empty() ? fabric.hosts() : std::span(chosen),
        request.yaml ? formats::SlurmSyntax::kYaml : formats::SlurmSyntax::kConf, warnings, out);
}

void write_sheet(const Fabric& fabric, const ExportRequest& request, const Context& context,
                 const formats::TextSink& out) {
  const Routing& routing = *request.tables;
  if (request.format == TextFormat::kLoads) return write_loads(fabric, routing, out);
  if (routing.adapts(fabric))
    context.warn(
        "these tables route adaptively, and the paths are only those of the static ports; `ibweave trace` shows the "
        "others");
  write_paths(fabric, routing, request.hosts.empty() ? hosts_by_name(fabric) : hosts_of(fabric, request.hosts),
              context.control, out);
}

void warn_of_ibdmchk_limits(const Fabric& fabric, const Routing& routing, const Context& context) {
  constexpr std::size_t kMulticastPortLimit = 64;
  if (fabric.max_lmc() > 0) context.warn("ibdmchk checks only the first LID of each port");
  if (fabric.count(Role::kRouter) > 0) context.warn("routers are written as CAs, since ibdmchk knows none");
  for (const MulticastTree& tree : routing.multicast) {
    for (const PortId id : tree.ports) {
      if (fabric.port(id).number.index() >= kMulticastPortLimit)
        return context.warn("ibdmchk drops multicast ports above 63");
    }
  }
}

void warn_of_open_questions(const Fabric& fabric, const Routing& routing, const Context& context) {
  std::vector<std::string> open = verify::find_premises(fabric, routing, {}).open_for(verify::Traffic::kBetweenHosts);
  if (std::string doubt = verify::doubt_about_lanes(routing, {}); !doubt.empty()) open.push_back(std::move(doubt));
  Warnings warnings;
  for (const std::string& text : open) warnings.add("ibdmchk will not know what `ibweave check` leaves open: " + text);
  context.warn(warnings);
}

IbdmFiles write_ibdm_files(const Fabric& fabric, const Routing& routing, const std::filesystem::path& folder,
                           const Context& context) {
  const Control& control = context.control;
  formats::ResultFolder files(folder);
  std::string command = "ibdmchk";
  const auto named = [&](const std::string& name, char flag, bool needed = true) {
    if (needed) command += fmt::format(" -{} {}", flag, shell_quoted((folder / name).string()));
    return name;
  };
  using Out = const formats::TextSink&;
  files.add(named("opensm-subnet.lst", 's'), [&](Out out) { formats::write_subnet_list(fabric, out); });
  files.add(named("opensm.fdbs", 'f'), [&](Out out) { formats::write_fdbs(fabric, routing.tables, control, out); });
  files.add(named("opensm.mcfdbs", 'm'), [&](Out out) { formats::write_mcfdbs(fabric, routing.multicast, out); });
  const bool has_sls = !routing.path_sls.all_zero();
  files.add_if(has_sls, named("path-sl.dump", 'c', has_sls),
               [&](Out out) { formats::write_path_sls(fabric, routing.path_sls, control, out); });
  const bool has_sl2vl = !routing.sl2vl.empty();
  files.add_if(has_sl2vl, named("sl2vl.dump", 'd', has_sl2vl),
               [&](Out out) { formats::write_sl2vl(fabric, routing.sl2vl, out); });
  control.checkpoint("writing", 1, 1);
  for (const std::string& note : files.commit()) context.warn(note);
  return {files.names(), command + (routing.multicast.empty() ? "" : " -M")};
}

}  // namespace

const TextExport& text_export(std::string_view name) {
  const auto* const found = std::ranges::find(kTextExports, name, &TextExport::name);
  if (found != kTextExports.end()) return *found;
  throw InputError(fmt::format("unexpected argument {}", excerpt(name)), "see `ibweave export --help`");
}

void export_text(const Fabric& fabric, const ExportRequest& request, const formats::TextSink& out,
                 const Context& context) {
  const TextExport& kind = *std::ranges::find(kTextExports, request.format, &TextExport::format);
  if (kind.planes == Planes::kRefused) require_one_plane(fabric);
  if (kind.needs_tables && request.tables == nullptr)
    throw InputError(fmt::format("{} needs tables", kind.name), "give some");
  if (request.format == TextFormat::kPaths || request.format == TextFormat::kLoads)
    return write_sheet(fabric, request, context, out);  // as it goes, since all paths may take gigabytes
  out(context.with_warnings([&](Warnings& warnings) {
    std::string text;
    write_text(fabric, request, warnings, [&](std::string_view piece) { text += piece; });
    return text;
  }));
}

IbdmFiles export_ibdm(const Fabric& fabric, const Routing& routing, const std::string& folder, const Context& context) {
  require_one_plane(fabric);
  // Its companions would be replaced, and would no longer belong to it.
  if (std::error_code error; std::filesystem::exists(std::filesystem::path(folder) / "opensm-lfts.dump", error)) {
    throw InputError({folder}, "the folder holds a routing", "give the export a folder of its own");
  }
  for (const SwitchId id : fabric.switches()) {
    if (!routing.tables.is_partial(id)) continue;
    throw Refused(verify::Verdict::kUnproven,
                  "the tables are incomplete, and ibdmchk would take the gaps for faults; dump them again");
  }
  warn_of_ibdmchk_limits(fabric, routing, context);
  warn_of_open_questions(fabric, routing, context);
  return write_ibdm_files(fabric, routing, folder, context);
}

Json to_json(const IbdmFiles& result) { return {{"files", result.names}, {"ibdmchk_command", result.command}}; }

}  // namespace ibweave::api
