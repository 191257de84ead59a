#include "live/settings.h"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/core.h>

#include "fabric/host_list.h"
#include "fabric/limits.h"
#include "fabric/name_index.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::live {
namespace {

constexpr std::size_t kMostThreads = 1024;
constexpr std::size_t kLongestPause = 60'000;

/// Null if the key takes no names.
std::vector<std::string>* names_for(std::string_view key, LiveSettings& settings) {
  for (const auto& [name, list] : {std::pair("avoid", &settings.avoid),
                                   {"compute", &settings.compute},
                                   {"io", &settings.io},
                                   {"order", &settings.order}}) {
    if (key == name) return list;
  }
  return nullptr;
}

void add_names(std::string_view value, const formats::LineScanner& scanner, std::vector<std::string>& names,
               std::size_t& name_bytes) {
  for (std::string& name : expand_host_list(value, scanner.location())) {
    name_bytes += name.size();
    names.push_back(std::move(name));
  }
  if (names.size() <= kMaxHostListNames && name_bytes <= kMaxHostListBytes) return;
  scanner.fail("the lines together pass the limits of one host list", "list fewer names");
}

void apply_setting(std::string_view key, std::string_view value, const formats::LineScanner& scanner,
                   LiveSettings& settings) {
  const auto number = [&](std::string_view what, std::size_t least, std::size_t most) {
    const std::optional given = parse_unsigned(value);
    if (given && *given >= least && *given <= most) return *given;
    scanner.fail(fmt::format("{} is no number of {}", excerpt(value), what), fmt::format("give {} to {}", least, most));
  };
  if (key == "effort") {
    const std::optional effort = engines::parse_effort(value);
    if (!effort) scanner.fail(fmt::format("{} is no effort", excerpt(value)), "use fast, normal or best");
    settings.effort = *effort;
  } else if (key == "state") {
    settings.state = value == "none" ? "" : value;
  } else if (key == "lanes") {
    settings.lanes = number("lanes", 1, kMaxDataLanes);
  } else if (key == "threads") {
    settings.threads = number("threads", 1, kMostThreads);
  } else if (key == "stage_pause") {
    settings.stage_pause = std::chrono::milliseconds(number("milliseconds", 0, kLongestPause));
  } else if (key == "allow_drops") {
    if (value != "yes" && value != "no") scanner.fail(fmt::format("{} is no answer", excerpt(value)), "use yes or no");
    settings.allow_drops = value == "yes";
  } else if (key == "refresh") {
    settings.refresh = value;
  } else {
    scanner.fail(fmt::format("{} is no option", excerpt(key)),
                 "use lanes, effort, avoid, compute, io, order, refresh, allow_drops, stage_pause, threads or state");
  }
}

}  // namespace

Aims Aims::from_text(std::string_view text) {
  constexpr std::string_view kAvoid = "avoid ";
  Aims aims;
  for (const std::string_view line : split(text, "\n"))
    line.starts_with(kAvoid) ? void(aims.avoid.emplace_back(line.substr(kAvoid.size())))
                             : void(aims.fresh.append(line) += '\n');
  return aims;
}

std::string Aims::to_text() const {
  std::string text = fresh;
  for (const std::string& name : avoid) text += fmt::format("avoid {}\n", name);
  return text;
}

Aims LiveSettings::aims() const {
  return {fmt::format("lanes {}\neffort {}\ncompute {}\nio {}\norder {}\nrefresh {}\n", lanes, static_cast<int>(effort),
                      join(compute, ","), join(io, ","), join(order, ","), refresh),
          avoid};
}

LiveSettings read_live_settings(formats::LineScanner& scanner) {
  LiveSettings settings;
  for (std::size_t name_bytes = 0; scanner.next_data();) {
    formats::Cursor cursor(formats::before_comment(scanner.line()));
    const std::string_view key = cursor.word();
    const std::string_view value = trim(cursor.rest());
    if (value.empty()) scanner.fail(fmt::format("{} has no value", excerpt(key)), "write a key, a blank and a value");
    std::vector<std::string>* const names = names_for(key, settings);
    names != nullptr ? add_names(value, scanner, *names, name_bytes) : apply_setting(key, value, scanner, settings);
  }
  return settings;
}

engines::AutoOptions steering_of(const LiveSettings& settings, const Fabric& fabric, Warnings& warnings) {
  engines::AutoOptions steering{.lanes = settings.lanes, .effort = settings.effort};
  if (settings.avoid.empty() && settings.compute.empty() && settings.io.empty() && settings.order.empty())
    return steering;
  const NameIndex index(fabric);
  const auto for_each = [&](const std::vector<std::string>& names, const std::function<void(const std::string&)>& use) {
    for (const std::string& name : names) {
      try {
        use(name);
      } catch (const InputError& error) {
        warnings.add(fmt::format("ignored a name in the options: {}", error.what()));
      }
    }
  };
  const auto add_hosts = [&](const std::string& name, std::vector<EndpointId>& hosts) {
    for (const EndpointId id : index.hosts(name)) hosts.push_back(id);
  };
  for_each(settings.avoid, [&](const std::string& name) { index.add_equipment(name, steering.avoid); });
  for_each(settings.compute, [&](const std::string& name) { add_hosts(name, steering.compute_hosts); });
  for_each(settings.io, [&](const std::string& name) { add_hosts(name, steering.io_hosts); });
  std::set<EndpointId> ranked;
  for_each(settings.order, [&](const std::string& name) {
    std::ranges::copy_if(index.hosts(name), std::back_inserter(steering.ranks),
                         [&](EndpointId id) { return ranked.insert(id).second; });
  });
  return steering;
}

}  // namespace ibweave::live
