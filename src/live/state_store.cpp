#include "live/state_store.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "fabric/renumbering.h"
#include "formats/output/result_folder.h"
#include "formats/tables/routing_files.h"
#include "formats/tables/state_file.h"
#include "tables/carry_over.h"

namespace ibweave::live {
namespace {

namespace fs = std::filesystem;

std::optional<LoadedState> load_text(const Fabric& fabric, const std::string& folder, const LiveLog& log) {
  const fs::path main_file = fs::path(folder) / "opensm-lfts.dump";
  const formats::ResultWatch after_a_crash(main_file);
  std::error_code error;
  if (!fs::exists(main_file, error)) return {};
  if (const std::vector<formats::ResizedFile> resized = formats::find_resized_files(main_file); !resized.empty())
    throw InputError(to_string(resized.front()), "it is moved aside");
  Warnings warnings;  // about equipment that has come or gone since, which is what a repair is for
  formats::LoadedRouting loaded = formats::read_routing(fabric, {folder}, warnings);
  const ForwardingTables& tables = loaded.routing.tables;
  for (const SwitchId id : fabric.switches()) {
    const bool cut_short = tables.is_partial(id) && std::ranges::any_of(tables.row(id), &PortNumber::valid);
    if (cut_short)
      throw InputError(loaded.gaps().empty() ? "a table is cut short" : loaded.gaps().front(), "it is moved aside");
  }
  // Without a record of the sizes, a cut between two tables looks like new switches.
  for (const std::string& gap : loaded.gaps()) log(fmt::format("the saved tables are incomplete: {}", gap));
  return LoadedState{std::move(loaded.routing), {}, fs::last_write_time(main_file, error)};
}

std::optional<LoadedState> load_state(const Fabric& fabric, const std::string& folder, const LiveLog& log) {
  const std::string file = formats::find_state_file(folder);
  try {
    if (file.empty()) return load_text(fabric, folder, log);
    formats::SavedState saved = formats::read_state(file);
    const auto was_there = [&](SwitchId id) { return Renumbering(fabric, saved.fabric)(id).valid(); };
    if (std::ranges::none_of(fabric.switches().to_vector(), was_there)) return {};
    return LoadedState{carry_over(saved.fabric, saved.routing, fabric), std::move(saved.options)};
  } catch (const InputError& error) {
    log(fmt::format("ignored the saved tables: {}", error.what()));
    const fs::path in_the_way = file.empty() ? fs::path(folder) / "opensm-lfts.dump" : fs::path(file);
    std::error_code ignored;
    fs::rename(in_the_way, formats::spare_path(in_the_way), ignored);
    fs::remove(fs::path(folder) / ".opensm-lfts.dump.unfinished", ignored);
    return {};
  }
}

/// A link is made whole or not at all, so of two that start together only one gets the folder.
bool claim(const fs::path& folder, const std::string& port, bool by_right) {
  const fs::path mark = folder / ".port";
  std::error_code error;
  fs::create_directories(folder, error);
  if (by_right && fs::read_symlink(mark, error) != port) fs::remove(mark, error);
  fs::create_symlink(port, mark, error);
  const fs::path owner = fs::read_symlink(mark, error);
  return owner.empty() || owner == port;
}

}  // namespace

StatePlace open_state(const Fabric& fabric, const std::string& folder, Guid port, const LiveLog& log) {
  if (folder.empty()) return {};
  const std::string own = fmt::format("{}-{}", folder.substr(0, folder.find_last_not_of('/') + 1), to_string(port));
  if (std::error_code ignored; !fs::exists(own, ignored)) {
    std::optional<LoadedState> state = load_state(fabric, folder, log);
    if (claim(folder, to_string(port), state.has_value())) return {folder, std::move(state)};
  }
  log(fmt::format("{} is another subnet's, so the tables are kept in {}", folder, own));
  return {own, load_state(fabric, own, log)};
}

void save_state(const Snapshot& snapshot, std::string_view options, const std::string& folder,
                std::optional<fs::file_time_type> text_time, const LiveLog& log) {
  const fs::path place(folder);
  formats::FileSet files;
  files.write(place / formats::kStateFileName, [&](const formats::TextSink& out) {
    formats::write_state(options, snapshot.fabric(), snapshot.routing(), out);
  });
  files.commit();
  std::error_code error;
  if (!text_time || fs::last_write_time(place / "opensm-lfts.dump", error) != *text_time) return;
  log(fmt::format("{} now stands for the tables in text in {}", formats::kStateFileName, folder));
  // The main file goes first: while it is there, it counts, and needs the others.
  for (const char* name : {"opensm-lfts.dump", "opensm-ftree-ca-order.dump", "path-sl.dump", "sl2vl.dump",
                           "opensm.mcfdbs", ".opensm-lfts.dump.parts"})
    fs::remove(place / name, error);
}

}  // namespace ibweave::live
