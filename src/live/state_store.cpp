#include "live/state_store.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "formats/output/result_folder.h"
#include "formats/tables/routing_files.h"
#include "pipeline/publish.h"

namespace ibweave::live {

std::optional<Routing> load_state(const Fabric& fabric, const std::string& folder, const LiveLog& log) {
  const std::filesystem::path main_file = std::filesystem::path(folder) / "opensm-lfts.dump";
  try {
    if (folder.empty()) return {};
    const formats::ResultWatch after_a_crash(main_file);
    if (std::error_code ignored; !std::filesystem::exists(main_file, ignored)) return {};
    if (const std::vector<formats::ResizedFile> resized = formats::find_resized_files(main_file); !resized.empty())
      throw InputError(to_string(resized.front()), "it will be replaced");
    Warnings warnings;  // about equipment that has come or gone since, which is what a repair is for
    formats::LoadedRouting loaded = formats::read_routing(fabric, {folder}, warnings);
    const ForwardingTables& tables = loaded.routing.tables;
    for (const SwitchId id : fabric.switches()) {
      const bool cut_short = tables.is_partial(id) && std::ranges::any_of(tables.row(id), &PortNumber::valid);
      if (cut_short)
        throw InputError(loaded.gaps().empty() ? "a table is cut short" : loaded.gaps().front(), "it will be replaced");
    }
    // Without a record of the sizes, a cut between two tables looks like new switches.
    for (const std::string& gap : loaded.gaps()) log(fmt::format("the saved tables are incomplete: {}", gap));
    return std::move(loaded.routing);
  } catch (const InputError& error) {
    log(fmt::format("ignored the saved tables: {}", error.what()));
    return {};
  }
}

StateWriter::StateWriter(LiveLog log)
    : log_(std::move(log)), worker_([this](const std::stop_token& stop) { work(stop); }) {}

void StateWriter::save(std::shared_ptr<const Snapshot> snapshot, std::string folder) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(snapshot);
  folder_ = std::move(folder);
  wake_.notify_one();
}

void StateWriter::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return waiting_ != nullptr; })) {
    const std::shared_ptr<const Snapshot> snapshot = std::exchange(waiting_, nullptr);
    const std::string folder = folder_;
    lock.unlock();
    try {
      std::ranges::for_each(pipeline::publish(snapshot->fabric(), snapshot->verified(), folder, {}).warnings, log_);
    } catch (const std::exception& error) {
      log_(fmt::format("could not save the tables: {}", error.what()));
    }
    lock.lock();
  }
}

}  // namespace ibweave::live
