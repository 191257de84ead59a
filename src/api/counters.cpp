#include "api/counters.h"

#include <algorithm>
#include <filesystem>

#include "formats/counters/counter_file.h"

namespace ibweave::api {
namespace {

CounterHistory read_history(const Fabric& fabric, const std::vector<std::string>& now, const CounterSources& sources,
                            Warnings& warnings) {
  CounterHistory history{.seconds = sources.seconds};
  const auto read = [&](const std::vector<std::string>& paths, CounterSample& sample, CounterSample* during_run) {
    if (!paths.empty()) sample = CounterSample(fabric);
    for (const std::string& path : paths) {
      formats::LineScanner scanner(path);
      formats::read_counters(fabric, scanner, sample, during_run, warnings);
    }
  };
  read(now, history.now, &history.during_run);
  read(sources.before, history.before, nullptr);
  std::vector<PortId> ports = fabric.ports().to_vector();
  std::erase_if(ports, [&](PortId port) { return !history.now.has_error_counters(port); });
  if (ports.empty()) {
    warnings.add({now.front()},
                 "the file counts traffic, but no errors; `perfquery` without -x and `ibqueryerrors` do");
  } else if (!sources.before.empty() &&
             std::ranges::none_of(ports, [&](PortId port) { return history.before.has_error_counters(port); })) {
    warnings.add({sources.before.front()},
                 "the file has no error counter of the later sample's ports, so no growth shows");
  }
  return history;
}

}  // namespace

CaptureFile::CaptureFile(const std::string& given) : path(given) {
  std::error_code error;
  absolute_path = given == "-" ? given : std::filesystem::absolute(given, error).string();
  written = std::filesystem::last_write_time(absolute_path, error);
}

bool CaptureFile::can_be_read_again() const {
  std::error_code error;
  return path != "-" && std::filesystem::is_regular_file(absolute_path, error) &&
         std::filesystem::last_write_time(absolute_path, error) == written;
}

std::optional<CounterHistory> load_counters(const Fabric& fabric, const CounterSources& sources,
                                            const Context& context) {
  std::vector<std::string> now = sources.now;
  if (std::error_code error; now.empty() && fabric.capture().has_counters) {
    const CaptureFile& file = sources.capture;
    if (file.can_be_read_again()) {
      now = {std::filesystem::equivalent(file.path, file.absolute_path, error) ? file.path : file.absolute_path};
    } else {
      context.warn(
          "the fabric's counters are not read from a pipe, a copy, or a file that has changed since; name the file, or "
          "give it to --counters");
    }
  }
  if (now.empty() && !sources.before.empty())
    throw InputError("--counters-before has nothing to be compared with", "give the later sample with --counters");
  if (sources.seconds && sources.before.empty())
    throw InputError("--counters-interval is the time since an earlier sample", "give that with --counters-before");
  if (now.empty()) return std::nullopt;
  try {
    return context.with_warnings([&](Warnings& warnings) { return read_history(fabric, now, sources, warnings); });
  } catch (const InputError& error) {
    if (!sources.now.empty() || !sources.before.empty()) throw;
    // Nobody has asked for these, and the fabric itself is sound.
    context.warn(std::string("left out the fabric's counters: ") + error.what());
    return std::nullopt;
  }
}

}  // namespace ibweave::api
