#include "formats/counters/counter_names.h"

#include <map>
#include <string>

#include "support/text.h"

namespace ibweave::formats {
namespace {

std::map<std::string, Counter, std::less<>> counters_by_name() {
  std::map<std::string, Counter, std::less<>> names = {{"linkdowncounter", Counter::kLinkDowned},
                                                       {"portxmitdiscard", Counter::kXmitDiscards},
                                                       {"excessivebuffererrors", Counter::kExcessiveBufferOverruns}};
  for (const CounterKind& kind : kCounterKinds) names[lower_case(kind.name)] = kind.counter;
  return names;
}

}  // namespace

std::optional<NamedCounter> counter_called(std::string_view name) {
  static const auto known = counters_by_name();
  std::string key = lower_case(name);
  std::erase(key, '_');
  CounterWidth width = CounterWidth::kBasic;
  for (const std::string_view suffix : {"ext", "extended"}) {
    if (!key.ends_with(suffix)) continue;
    key.resize(key.size() - suffix.size());
    width = CounterWidth::kExtended;
  }
  const auto found = known.find(key);
  return found == known.end() ? std::nullopt : std::optional(NamedCounter{found->second, width});
}

}  // namespace ibweave::formats
