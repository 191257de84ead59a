#include "cli/deployment_text.h"

#include <filesystem>

#include <fmt/core.h>

#include "cli/console.h"
#include "fabric/describe.h"
#include "pipeline/top_lid.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

/// OpenSM hands LIDs out without gaps, but for alignment, and keeps those of ports that are off.
void warn_of_absent_hosts(const Fabric& fabric) {
  if (fabric.max_lmc() > 0 || fabric.assigned_lid_count() > 0) return;
  const std::size_t unused = fabric.top_lid().index() - fabric.endpoints().size();
  if (unused == 0) return;
  warn(fmt::format(
      "hosts may have been off at the capture, since it skips {}. `opensm -R file` would give them no routes, in "
      "silence: capture again once they are up, or use the plugin",
      counted(unused, "LID")));
}

void warn_of_top_lid(const Fabric& fabric) {
  const IdRange<Lid> lids = pipeline::exposed_lids(fabric);
  if (lids.empty()) return;
  warn(fmt::format(
      "no switch has a LID above {}. If the hosts that do are off when `opensm -R file` starts, it corrupts its heap "
      "and dies; --top-lid-on-switch writes a guid2lid that prevents this",
      lids[0].index() - 1));
}

}  // namespace

std::string opensm_command(const RouteSummary& summary, const pipeline::VerifiedRouting& verified) {
  if (summary.publication.files.empty() || verified.verdict() != verify::Verdict::kSafe ||
      verified.routing().needs_lanes())
    return {};
  if (summary.fabric.has_planes()) return {};
  const std::filesystem::path folder = std::filesystem::absolute(summary.folder).lexically_normal();
  const std::size_t lmc = summary.fabric.max_lmc();
  return fmt::format(
      "{}opensm -R file,no_fallback -U {}{}",
      summary.publication.is_lid_cache ? fmt::format("OSM_CACHE_DIR={} ", shell_quoted(folder.string())) : "",
      shell_quoted((folder / "opensm-lfts.dump").string()), lmc > 0 ? fmt::format(" -l {}", lmc) : "");
}

void warn_of_deployment(const RouteSummary& summary, const pipeline::VerifiedRouting& verified) {
  for (const std::string& message : summary.publication.warnings) warn(message);
  if (summary.fabric.capture().adaptive_routing == AdaptiveRouting::kOn) {
    warn("the switches route adaptively today, and these static tables would give adaptive routing up");
  }
  if (opensm_command(summary, verified).empty()) return;
  if (!summary.publication.moved_switch.valid()) warn_of_top_lid(summary.fabric);
  warn_of_absent_hosts(summary.fabric);
}

void print_deployment(const RouteSummary& summary, const pipeline::VerifiedRouting& verified) {
  const Routing& routing = verified.routing();
  if (!routing.path_sls.all_zero()) {
    print_field("Lanes",
                "by path SL: applications must ask the subnet manager for each path's SL, and are not safe on SL 0.");
  } else if (!routing.sl2vl.empty()) {
    print_field("Lanes", "by SL2VL alone: applications send on SL 0 as usual, but the switches need the SL2VL tables.");
  }
  if (!summary.publication.files.empty())
    print_field("Wrote", fmt::format("{} in {}", join(summary.publication.files, ", "), printable(summary.folder)));
  if (const SwitchId moved = summary.publication.moved_switch; moved.valid()) {
    print_field("", fmt::format("They give {} the top LID, {}, so that OpenSM can start while hosts are off.",
                                name_of(summary.fabric, moved), summary.publication.top_lid.index()));
  }
  if (verified.verdict() != verify::Verdict::kSafe) {
    if (summary.publication.files.empty() && !summary.folder.empty())
      print_field("Wrote", "nothing; --allow-unsafe writes these tables anyway");
    if (verified.verdict() == verify::Verdict::kUnsafe && verified.promise() != verify::Traffic::kAll)
      print_field("Next", "`-R auto` routes any fabric safely");
  } else if (routing.needs_lanes()) {
    print_field(
        "Next",
        "Do not load these tables with `opensm -R file`: it sets no lanes, so they could deadlock. They need the "
        "OpenSM plugin, with -Q, which sets the lanes too. For `-R file`, use `-R auto --lanes 1`.");
  } else if (summary.fabric.has_planes()) {
    print_field("Next", "Only a subnet manager that knows planes can load these tables; stock OpenSM does not.");
  } else if (summary.publication.files.empty()) {
    print_field("Next", "add -o DIR to write the tables, and to get the opensm command that loads them");
  } else {
    print_field("",
                "A host that the fabric file lacks has no route in them: once it is up, capture again and use --from.");
    print_verbatim_field("Next", printable(opensm_command(summary, verified)));
  }
}

}  // namespace ibweave::cli
