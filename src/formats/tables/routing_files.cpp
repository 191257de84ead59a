#include "formats/tables/routing_files.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "fabric/renumbering.h"
#include "formats/output/result_folder.h"
#include "formats/tables/companion_readers.h"
#include "formats/tables/far_files.h"
#include "formats/tables/lft_reader.h"
#include "formats/tables/state_file.h"
#include "formats/tables/table_kinds.h"
#include "formats/text/packing.h"
#include "support/text.h"
#include "tables/carry_over.h"

namespace ibweave::formats {
namespace {

namespace fs = std::filesystem;

/// The visible files of a folder, in order of name; none if the path is something else.
class Folder {
 public:
  explicit Folder(const std::string& path) {
    std::error_code error;
    exists_ = path != "-" && fs::is_directory(path, error);
    if (!exists_) return;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
      std::error_code ignored;  // a dangling link is listed, and reported if it is opened
      const bool skipped = entry->path().filename().string().starts_with('.') || fs::is_other(entry->status(ignored));
      if (!skipped && !entry->is_directory(ignored)) files_.push_back(entry->path().string());
    }
    if (error) throw InputError({path}, "cannot list the folder: " + error.message(), "check its permissions");
    std::ranges::sort(files_);
  }

  [[nodiscard]] bool exists() const { return exists_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

  /// The file that has the first of `names` that any has, packed or not. A name with a leading dot is an extension.
  /// Format 1 knew only gzip, so a copy in another packing must not make such a folder ambiguous.
  [[nodiscard]] std::string find(std::initializer_list<std::string_view> names) const {
    std::string file = find(names, std::span(kPackingSuffixes).first(2));
    return file.empty() ? find(names, kPackingSuffixes) : file;
  }

 private:
  [[nodiscard]] std::string find(std::initializer_list<std::string_view> names,
                                 std::span<const std::string_view> suffixes) const {
    for (const std::string_view name : names) {
      std::vector<std::string> found;
      for (const std::string_view file : files_) {
        const std::string_view unpacked = without_packing_suffix(file);
        if (std::ranges::count(suffixes, file.substr(unpacked.size())) == 0) continue;
        const fs::path plain = fs::path(unpacked).filename();
        if (plain == name || plain.extension() == name) found.emplace_back(file);
      }
      if (found.size() > 1) throw InputError("cannot choose between " + join(found, " and "), "move all but one away");
      if (!found.empty()) return found[0];
    }
    return {};
  }

  bool exists_ = false;
  std::vector<std::string> files_;
};

/// The static ones. OpenSM dumps them in two forms, of which only the first carries GUIDs.
std::vector<std::string> table_files(const Folder& folder, const std::string& path, std::vector<std::string>& others,
                                     Warnings& warnings) {
  if (!folder.exists()) return is_far(path) ? std::vector<std::string>() : std::vector{path};
  if (std::string dump = folder.find({"opensm-lfts.dump"}); !dump.empty()) return {dump};
  std::vector<std::string> lfts;
  std::vector<std::string> fdbs;
  for (const std::string& file : folder.files()) {
    const Content content = sniff(file, warnings);
    (content == Content::kLfts ? lfts : (content == Content::kFdbs ? fdbs : others)).push_back(file);
  }
  if (lfts.empty() && fdbs.empty() && std::ranges::none_of(others, is_far)) {
    throw InputError({path}, "no file in this folder holds forwarding tables",
                     "save them with `dump_fts > FILE`, or run OpenSM with -D 0x43 to have it dump them");
  }
  if (!lfts.empty() && !fdbs.empty()) warnings.add({fdbs[0]}, "not read, since the folder also has " + lfts[0]);
  return lfts.empty() ? fdbs : lfts;
}

/// A switch that OpenSM's dump lacks has unknown lanes rather than the default ones.
void mark_missing_sl2vl(const Fabric& fabric, LoadedRouting& loaded, Provenance& provenance) {
  std::size_t missing = 0;
  for (const SwitchId id : fabric.switches()) {
    if (loaded.routing.sl2vl.has_rows(id)) continue;
    loaded.routing.sl2vl.set(fabric, id, kManagementPort, kManagementPort, LaneMap());  // a row that no packet uses
    ++missing;
  }
  if (missing == 0) return;
  provenance.gaps.push_back(
      fmt::format("{}: no SL2VL table for {}", printable(loaded.paths.sl2vl), counted(missing, "switch")));
}

void add_sl2vl(const Fabric& fabric, const Folder& folder, LoadedRouting& loaded, Provenance& provenance,
               Warnings& warnings) {
  std::string& path = loaded.paths.sl2vl;
  if (path.empty()) path = folder.find({"sl2vl.dump", ".slvl"});
  const bool asked_for = !path.empty();
  if (!asked_for) path = folder.find({"opensm-sl2vl.dump"});
  if (path.empty()) return;
  LineScanner scanner(path);
  Sl2VlFile file = read_sl2vl(fabric, scanner, warnings);
  if (file.may_be_unprogrammed && !loaded.routing.path_sls.all_zero()) {
    warnings.add({path}, fmt::format("all lanes are 0, which OpenSM also writes when it runs without -Q; {}",
                                     asked_for ? "taking them as they are"
                                               : "taking lane = SL, unless you name the file with --sl2vl"));
  }
  if (file.may_be_unprogrammed && !asked_for) {
    provenance.unused_sl2vl_file = printable(std::exchange(path, ""));
    return;
  }
  loaded.routing.sl2vl = std::move(file.tables);
  if (file.is_from_opensm) mark_missing_sl2vl(fabric, loaded, provenance);
}

bool is_companion(const RoutingPaths& paths, const fs::path& file) {
  return file == paths.path_sls || file == paths.sl2vl || file == paths.multicast || file == paths.far;
}

/// These may lose whole lines without a trace. Their tables may have been edited, and the record is then of no use.
void note_shortened_companions(const RoutingPaths& paths, Provenance& provenance) {
  const fs::path main_file = fs::path(paths.tables) / "opensm-lfts.dump";
  const std::vector<ResizedFile> resized = find_resized_files(main_file);
  if (std::ranges::count(resized, main_file, &ResizedFile::path) > 0) return;
  for (const ResizedFile& file : resized) {
    if (is_companion(paths, file.path) && file.size < file.written_size)
      provenance.gaps.push_back(printable(to_string(file)));
  }
}

void warn_of_neighbours(const RoutingPaths& paths, Warnings& warnings) {
  if (fs::path(paths.tables).filename() != "opensm-lfts.dump") return;
  for (const auto& [name, given] : {std::pair("path-sl.dump", paths.path_sls), std::pair("sl2vl.dump", paths.sl2vl)}) {
    const fs::path neighbour = fs::path(paths.tables).replace_filename(name);
    if (std::error_code error; given.empty() && fs::exists(neighbour, error)) {
      warnings.add({neighbour.native()}, "not read; name the folder to include it");
    }
  }
}

/// The plugin's state, as it applies to this fabric.
Routing read_saved_routing(const Fabric& fabric, const std::string& path, Provenance& provenance) {
  const SavedState state = read_state(path);
  Routing routing = carry_over(state.fabric, state.routing, fabric);
  std::vector<SwitchId> missing = fabric.switches().to_vector();
  std::erase_if(missing, [&](SwitchId id) { return Renumbering(fabric, state.fabric)(id).valid(); });
  if (!missing.empty() && missing.size() == fabric.switches().size())
    throw InputError({path}, "these tables are for none of the fabric's switches", "give the state of this subnet");
  provenance.has_other_switches = state.fabric.switches().size() + missing.size() > fabric.switches().size();
  note_missing_tables(fabric, path, std::move(missing), routing.tables, provenance);
  return routing;
}

/// `others` gets the files of the folder that have no static tables.
LoadedRouting read_tables(const Fabric& fabric, const RoutingPaths& paths, const Folder& folder, LidMap& lids,
                          std::vector<std::string>& others, Provenance& provenance, Warnings& warnings) {
  const std::vector<std::string> files = table_files(folder, paths.tables, others, warnings);
  if (files.empty()) return read_far_alone(fabric, paths, folder.files(), provenance, warnings);
  const std::string& name = files.size() == 1 ? files[0] : paths.tables;
  return {Routing{read_lfts(fabric, files, name, lids, provenance, warnings)}, paths, files};
}

LoadedRouting read_files(const Fabric& fabric, const RoutingPaths& paths, Warnings& warnings) {
  const std::string state = find_state_file(paths.tables);
  const Folder folder(state.empty() ? paths.tables : state);  // a state is whole without its neighbours
  std::vector<std::string> others;
  LidMap lids(fabric);
  Provenance provenance;
  LoadedRouting loaded = state.empty() ? read_tables(fabric, paths, folder, lids, others, provenance, warnings)
                                       : LoadedRouting{read_saved_routing(fabric, state, provenance), paths, {state}};
  add_groups(fabric, folder.files(), loaded, provenance, warnings);

  if (paths.path_sls.empty()) loaded.paths.path_sls = folder.find({"path-sl.dump", ".psl"});
  if (!loaded.paths.path_sls.empty()) {
    LineScanner scanner(loaded.paths.path_sls);
    loaded.routing.path_sls = read_path_sls(fabric, lids, scanner, warnings, provenance.gaps);
    provenance.assumptions.emplace_back("Paths that the file of path SLs does not list have SL 0.");
  }
  add_sl2vl(fabric, folder, loaded, provenance, warnings);
  if (paths.multicast.empty()) loaded.paths.multicast = folder.find({".mcfdbs"});
  if (!loaded.paths.multicast.empty()) {
    LineScanner scanner(loaded.paths.multicast);
    loaded.routing.multicast = read_multicast(fabric, scanner, warnings);
  }
  const std::string order = folder.find({"opensm-ftree-ca-order.dump"});
  if (!order.empty()) {
    LineScanner scanner(order);
    loaded.routing.host_order = read_host_order(fabric, lids, scanner, warnings);
  }

  for (const std::string& file : others) {
    if (!is_companion(loaded.paths, file) && file != order && !provenance.gaps.empty())
      warnings.add({file}, "the file holds no forwarding table");
  }
  warn_of_neighbours(paths, warnings);
  note_shortened_companions(loaded.paths, provenance);
  loaded.routing.provenance = std::move(provenance);
  return loaded;
}

}  // namespace

LoadedRouting read_routing(const Fabric& fabric, const RoutingPaths& paths, Warnings& warnings) {
  std::error_code error;
  std::vector<ResultWatch> watches;
  if (fs::is_directory(paths.tables, error)) {
    // The main files of `route` and of `export ibdm`.
    for (const char* name : {"opensm-lfts.dump", "opensm-subnet.lst"})
      watches.emplace_back(fs::path(paths.tables) / name);
  } else {
    watches.emplace_back(paths.tables);
  }
  LoadedRouting loaded = read_files(fabric, paths, warnings);
  for (const ResultWatch& watch : watches) watch.confirm();
  return loaded;
}

}  // namespace ibweave::formats
