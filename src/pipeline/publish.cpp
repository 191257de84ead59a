#include "pipeline/publish.h"

#include <functional>

#include "formats/file_set.h"
#include "formats/mcfdbs_writer.h"

namespace ibweave {

std::vector<std::string> publish(const Fabric& fabric, const VerifiedRouting& verified,
                                 const std::filesystem::path& folder, const PublishOptions& options) {
  if (verified.verdict() != Verdict::kSafe && !options.allow_unsafe) return {};
  const Routing& routing = verified.routing();
  FileSet files;
  std::vector<std::string> written;
  const auto add = [&](const char* name, bool needed, const std::function<void(const TextSink&)>& content) {
    if (!needed) return files.remove(folder / name);
    files.write(folder / name, content);
    written.emplace_back(name);
  };
  add("opensm-lfts.dump", true,
      [&](const TextSink& out) { write_lfts(fabric, routing.tables, options.comments, options.control, out); });
  add("opensm-ftree-ca-order.dump", true,
      [&](const TextSink& out) { write_host_order(fabric, routing.host_order, out); });
  add("guid2lid", fabric.assigned_lid_count() > 0, [&](const TextSink& out) { write_guid2lid(fabric, out); });
  add("path-sl.dump", !routing.path_sls.all_zero(),
      [&](const TextSink& out) { write_path_sls(fabric, routing.path_sls, options.control, out); });
  add("sl2vl.dump", !routing.sl2vl.empty(), [&](const TextSink& out) { write_sl2vl(fabric, routing.sl2vl, out); });
  add("opensm.mcfdbs", !routing.multicast.empty(),
      [&](const TextSink& out) { write_mcfdbs(fabric, routing.multicast, out); });
  options.control.checkpoint("writing", 1, 1);
  files.commit();
  return written;
}

}  // namespace ibweave
