#include "formats/config/port_groups.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "formats/config/name_pattern.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

/// Each group, pattern, range and mention of a group costs a pass over the switches.
constexpr std::size_t kMaxGroupTerms = 10'000;

Guid require_guid(std::string_view word, const LineScanner& scanner) {
  return Guid{scanner.require(parse_hex_or_decimal(trim(word)), "a GUID")};
}

}  // namespace

PortGroups::PortGroups(const Fabric& fabric) : fabric_(fabric) {
  const std::size_t count = fabric.switches().size();
  for (const char* name : {"ALL", "ALL_SWITCHES"}) groups_[name].members.assign(count, true);
  for (const char* name : {"ALL_CAS", "ALL_ROUTERS"}) groups_[name].members.assign(count, false);
}

void PortGroups::read(LineScanner& scanner) {
  while (scanner.next_data()) {
    if (trim(before_comment(scanner.line())) != "port-group") scanner.fail_expecting("port-group");
    read_group(scanner);
  }
}

void PortGroups::read_group(LineScanner& scanner) {
  const Location start = scanner.location();
  std::string name;
  Group group{std::vector<bool>(fabric_.switches().size())};
  for (;;) {
    if (!scanner.next_data()) throw InputError(start, "the group has no end", "add a line end-port-group");
    const std::string_view line = trim(before_comment(scanner.line()));
    if (line == "end-port-group") break;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) scanner.fail_expecting("KEY: VALUE or end-port-group");
    const std::string_view key = trim(line.substr(0, colon));
    const std::string_view value = trim(line.substr(colon + 1));
    if (key != "port-guid") terms_ += 1 + static_cast<std::size_t>(std::ranges::count(value, ','));
    if (terms_ > kMaxGroupTerms) {
      scanner.fail(fmt::format("the file has over {} names, patterns and ranges", with_commas(kMaxGroupTerms)),
                   "keep only the groups that name the roots");
    }
    if (key == "name") {
      name = value;
    } else if (key != "use") {
      apply_rule(key, value, scanner, group);
    }
  }
  if (name.empty()) throw InputError(start, "the group has no name", "add a line name: NAME");
  if (has(name)) throw InputError(start, fmt::format("there is already a group {}", excerpt(name)), "rename one");
  groups_.emplace(std::move(name), std::move(group));
}

void PortGroups::apply_rule(std::string_view key, std::string_view value, const LineScanner& scanner,
                            Group& group) const {
  const auto add_each = [&](const auto& belongs) {
    for (const SwitchId id : fabric_.switches()) {
      if (belongs(id)) group.members[id.index()] = true;
    }
  };
  const auto port_guid = [&](SwitchId id) { return fabric_.endpoint(Fabric::endpoint_of(id)).guid; };
  if (key == "port-guid") {
    for (const std::string_view word : split(value, ", \t")) {
      const EndpointId port = fabric_.find_endpoint(require_guid(word, scanner));
      if (port.valid() && fabric_.endpoint(port).role == Role::kSwitch) group.members[port.index()] = true;
    }
  } else if (key == "port-guid-range") {
    for (const std::string_view range : split(value, ",")) {
      const std::size_t dash = range.find('-');
      const Guid first = require_guid(range.substr(0, dash), scanner);
      const Guid last = require_guid(range.substr(dash + 1), scanner);
      add_each([&](SwitchId id) { return first <= port_guid(id) && port_guid(id) <= last; });
    }
  } else if (key == "port-regexp") {
    const NamePattern pattern(value, scanner.location());
    add_each([&](SwitchId id) { return pattern.occurs_in(fabric_.node(id).description); });
  } else if (key == "union-rule" || key == "subtract-rule") {
    combine(key == "subtract-rule", value, scanner, group);
  } else {
    group.flaw.emplace(scanner.location(), fmt::format("ibweave does not follow the rule {}", excerpt(key)),
                       "use port-guid, port-guid-range, port-regexp, union-rule or subtract-rule for the roots");
  }
}

/// The union of the named groups, or the first without the others.
void PortGroups::combine(bool subtracts, std::string_view names, const LineScanner& scanner, Group& group) const {
  std::vector<bool> result(group.members.size());
  bool adds = true;
  for (const std::string_view name : split(names, ",")) {
    const auto found = groups_.find(trim(name));
    if (found == groups_.end()) {
      group.flaw.emplace(scanner.location(), fmt::format("no group {} comes before this line", excerpt(trim(name))),
                         "define it first");
      return;
    }
    if (found->second.flaw) group.flaw = found->second.flaw;
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (found->second.members[i]) result[i] = adds;
    }
    adds = !subtracts;
  }
  for (std::size_t i = 0; i < result.size(); ++i) group.members[i] = group.members[i] || result[i];
}

std::vector<SwitchId> PortGroups::switches(std::string_view name) const {
  const Group& group = groups_.at(std::string(name));
  if (group.flaw) throw InputError(*group.flaw);
  std::vector<SwitchId> members;
  for (const SwitchId id : fabric_.switches()) {
    if (group.members[id.index()]) members.push_back(id);
  }
  return members;
}

}  // namespace ibweave::formats
