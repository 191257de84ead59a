#include "live/settings.h"

#include <functional>

#include <fmt/core.h>

#include "fabric/host_list.h"
#include "fabric/limits.h"
#include "fabric/name_index.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::live {
namespace {

void apply_setting(std::string_view key, std::string_view value, const formats::LineScanner& scanner,
                   LiveSettings& settings, std::size_t& name_bytes) {
  const auto add_names = [&](std::vector<std::string>& names) {
    for (std::string& name : expand_host_list(value, scanner.location())) {
      name_bytes += name.size();
      names.push_back(std::move(name));
    }
    if (names.size() <= kMaxHostListNames && name_bytes <= kMaxHostListBytes) return;
    scanner.fail("the lines together pass the limits of one host list", "list fewer names");
  };
  if (key == "avoid") return add_names(settings.avoid);
  if (key == "compute") return add_names(settings.compute);
  if (key == "io") return add_names(settings.io);
  if (key == "effort") {
    const std::optional effort = engines::parse_effort(value);
    if (!effort) scanner.fail(fmt::format("{} is no effort", excerpt(value)), "use fast, normal or best");
    settings.effort = *effort;
  } else if (key == "state") {
    settings.state = value == "none" ? "" : value;
  } else if (key == "lanes") {
    settings.lanes = parse_unsigned(value).value_or(0);
    if (settings.lanes == 0 || settings.lanes > kMaxDataLanes) {
      scanner.fail(fmt::format("{} is no number of lanes", excerpt(value)), "give 1 to 15");
    }
  } else {
    scanner.fail(fmt::format("{} is no option", excerpt(key)), "use lanes, effort, avoid, compute, io or state");
  }
}

}  // namespace

LiveSettings read_live_settings(formats::LineScanner& scanner) {
  LiveSettings settings;
  for (std::size_t name_bytes = 0; scanner.next_data();) {
    formats::Cursor cursor(formats::before_comment(scanner.line()));
    const std::string_view key = cursor.word();
    const std::string_view value = trim(cursor.rest());
    if (value.empty()) scanner.fail(fmt::format("{} has no value", excerpt(key)), "write a key, a blank and a value");
    apply_setting(key, value, scanner, settings, name_bytes);
  }
  return settings;
}

engines::AutoOptions steering_of(const LiveSettings& settings, const Fabric& fabric, Warnings& warnings) {
  engines::AutoOptions steering{.lanes = settings.lanes, .effort = settings.effort};
  if (settings.avoid.empty() && settings.compute.empty() && settings.io.empty()) return steering;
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
  return steering;
}

}  // namespace ibweave::live
