#include "pipeline/publish.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "formats/config/list_files.h"
#include "formats/output/result_folder.h"
#include "formats/tables/table_writers.h"
#include "formats/text/cursor.h"
#include "pipeline/readdress.h"
#include "tables/carry_over.h"

namespace ibweave::pipeline {
namespace {

namespace fs = std::filesystem;

/// Says whether the folder's LIDs are to be used, and so whether they are written.
enum class Lids : std::uint8_t { kAsCaptured, kNew };

/// Whether OpenSM would give some port another LID than the fabric has.
bool renumbers(const fs::path& cache, const Fabric& fabric) {
  bool differs = false;
  try {
    formats::LineScanner scanner(cache);
    formats::read_guid_list(scanner, [&](Guid guid, std::string_view lids) {
      const EndpointId id = fabric.find_endpoint(guid);
      differs = differs || (id.valid() && formats::Cursor(lids).number() != fabric.endpoint(id).lid.index());
    });
  } catch (const InputError&) {
    return true;
  }
  return differs;
}

Publication write_folder(const Fabric& fabric, const Routing& routing, Lids lids, const fs::path& folder,
                         const PublishOptions& options) {
  std::error_code error;
  // OpenSM leaves these where it has its cache, and its dumps.
  const bool is_cache = fs::exists(folder / "guid2mkey", error) && fs::exists(folder / "guid2lid", error);
  const bool has_dumps = fs::exists(folder / "opensm-subnet.lst", error);
  const bool has_other_lids = is_cache && lids == Lids::kAsCaptured && renumbers(folder / "guid2lid", fabric);
  const formats::EntryComments comments = has_other_lids ? formats::EntryComments::kGuids : options.comments;
  const Control& control = options.control;
  formats::ResultFolder result(folder);
  result.add("opensm-lfts.dump", [&](const formats::TextSink& out) {
    formats::write_lfts(fabric, routing.tables, comments, control, out);
  });
  result.add(
      "opensm-ftree-ca-order.dump",
      [&](const formats::TextSink& out) { formats::write_host_order(fabric, routing.host_order, out); },
      formats::Tie::kLoose);
  if (lids == Lids::kNew || !is_cache) {
    result.add_if(
        lids == Lids::kNew, "guid2lid", [&](const formats::TextSink& out) { formats::write_guid2lid(fabric, out); },
        formats::Tie::kTight, formats::Stranger::kLeft);
  }
  result.add_if(!routing.path_sls.all_zero(), "path-sl.dump",
                [&](const formats::TextSink& out) { formats::write_path_sls(fabric, routing.path_sls, control, out); });
  result.add_if(!routing.sl2vl.empty(), "sl2vl.dump",
                [&](const formats::TextSink& out) { formats::write_sl2vl(fabric, routing.sl2vl, out); });
  result.add_if(
      !routing.multicast.empty(), "opensm.mcfdbs",
      [&](const formats::TextSink& out) { formats::write_mcfdbs(fabric, routing.multicast, out); },
      formats::Tie::kLoose, has_dumps ? formats::Stranger::kLeft : formats::Stranger::kMovedAside);
  control.checkpoint("writing", 1, 1);
  Publication publication{result.names(), result.commit()};
  publication.is_lid_cache = lids == Lids::kNew || is_cache;
  if (!has_other_lids) return publication;
  publication.warnings.push_back(fmt::format(
      "{} gives ports other LIDs than the fabric file does, so the entries carry GUIDs for OpenSM to follow; name it "
      "with --guid2lid to route for those LIDs",
      (folder / "guid2lid").string()));
  return publication;
}

/// `moved` differs from `fabric` in the LID of one switch.
Publication write_renumbered(const Fabric& fabric, const VerifiedRouting& verified, const Fabric& moved,
                             const fs::path& folder, PublishOptions options) {
  Routing routing = carry_over(fabric, verified.routing(), moved);
  routing.multicast = verified.routing().multicast;
  const VerifiedRouting again(moved, std::move(routing), verified.promise(), {.control = options.control});
  if (verified.verdict() == verify::Verdict::kSafe && again.verdict() == verify::Verdict::kUnsafe)
    throw std::logic_error("the verifier rejected the renumbered tables");
  if (options.comments == formats::EntryComments::kNone) options.comments = formats::EntryComments::kTopLidOnly;
  Publication publication = write_folder(moved, again.routing(), Lids::kNew, folder, options);
  publication.top_lid = moved.top_lid();
  publication.moved_switch = moved.endpoint(moved.owner(moved.top_lid())).home;
  return publication;
}

/// A running switch keeps its LID unless that would be dangerous.
bool moves_by_default(const Fabric& fabric) {
  if (fabric.assigned_lid_count() == 0) return false;
  const auto is_new = [&](SwitchId id) { return fabric.endpoint(Fabric::endpoint_of(id)).lid_was_assigned; };
  return !exposed_lids(fabric).empty() || std::ranges::all_of(fabric.switches().to_vector(), is_new);
}

}  // namespace

Publication publish(const Fabric& fabric, const VerifiedRouting& verified, const fs::path& folder,
                    const PublishOptions& options) {
  if (verified.verdict() != verify::Verdict::kSafe && !options.allow_unsafe) return {};
  const Routing& routing = verified.routing();
  const Lids lids = fabric.assigned_lid_count() > 0 ? Lids::kNew : Lids::kAsCaptured;
  const bool suits_file_engine = !routing.needs_lanes() && !fabric.has_planes();
  const bool moves = suits_file_engine && (options.top_lid_on_switch || moves_by_default(fabric));
  const std::optional<Fabric> moved = moves ? with_top_lid_on_switch(fabric) : std::nullopt;
  Publication publication = moved ? write_renumbered(fabric, verified, *moved, folder, options)
                                  : write_folder(fabric, routing, lids, folder, options);
  publication.suits_file_engine = suits_file_engine;
  return publication;
}

}  // namespace ibweave::pipeline
