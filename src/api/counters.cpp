#include "api/counters.h"

#include <filesystem>

#include "formats/counters/counter_file.h"

namespace ibweave::api {

std::optional<CounterHistory> load_counters(const Fabric& fabric, const CounterSources& sources,
                                            const Context& context) {
  std::vector<std::string> now = sources.now;
  if (std::error_code error; now.empty() && fabric.capture().has_counters) {
    if (sources.fabric_path != "-" && std::filesystem::is_regular_file(sources.fabric_path, error)) {
      now = {sources.fabric_path};
    } else {
      context.warn("the fabric's counters are not read from a pipe; name the file, or give it to --counters");
    }
  }
  if (now.empty() && !sources.before.empty())
    throw InputError("--counters-before has nothing to be compared with", "give the later sample with --counters");
  if (sources.seconds && sources.before.empty())
    throw InputError("--counters-interval is the time since an earlier sample", "give that with --counters-before");
  if (now.empty()) return std::nullopt;
  return context.with_warnings([&](Warnings& warnings) {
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
    return std::optional(std::move(history));
  });
}

}  // namespace ibweave::api
