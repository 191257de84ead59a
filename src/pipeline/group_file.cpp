#include "pipeline/group_file.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fabric/host_list.h"
#include "fabric/name_index.h"
#include "formats/config/list_files.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::pipeline {
namespace {

constexpr std::string_view kGroupLineCure =
    "write a name and a host list a line, such as `job1 node[01-16]` or `ipoib all`";

/// Takes a final "sl=N" off `text`.
Sl take_group_sl(const formats::LineScanner& scanner, std::string_view& text) {
  const std::size_t start = text.find_last_of(" \t") + 1;
  if (!text.substr(start).starts_with("sl=")) return Sl(0);
  const std::optional sl = parse_unsigned(text.substr(start + 3));
  if (!sl || *sl >= kSlCount) scanner.fail(fmt::format("{} is not an SL", excerpt(text.substr(start))), "give 0 to 15");
  text = trim(text.substr(0, start));
  return Sl(*sl);
}

engines::MulticastGroup parse_group(const Fabric& fabric, const NameIndex& names, const formats::LineScanner& scanner) {
  formats::Cursor cursor(formats::before_comment(scanner.line()));
  engines::MulticastGroup group{.name = std::string(cursor.word())};
  std::string_view hosts = trim(cursor.rest());
  group.sl = take_group_sl(scanner, hosts);
  if (hosts == "all" || (hosts.empty() && group.name == "all")) {
    group.members = group_of_all_hosts(fabric).members;
  } else if (hosts.empty()) {
    scanner.fail(fmt::format("the group {} has no members", excerpt(group.name)), kGroupLineCure);
  } else {
    group.members = names.endpoints(hosts, scanner.location());
  }
  return group;
}

}  // namespace

engines::MulticastGroup group_of_all_hosts(const Fabric& fabric) {
  return {.name = "all", .members = {fabric.hosts().begin(), fabric.hosts().end()}};
}

std::vector<engines::MulticastGroup> read_multicast_groups(const Fabric& fabric, formats::LineScanner& scanner,
                                                           Warnings& warnings) {
  const NameIndex names(fabric);
  std::vector<engines::MulticastGroup> groups;
  std::set<std::string> taken;
  for (formats::NameCount count; scanner.next_data();) {
    if (groups.size() == engines::kMaxMulticastGroups) {
      scanner.fail(fmt::format("a subnet has MLIDs for only {}", counted(groups.size(), "group")), "list fewer");
    }
    engines::MulticastGroup& group = groups.emplace_back(parse_group(fabric, names, scanner));
    count.add(std::max(group.members.size(), host_list_size(scanner.line())), scanner);
    group.mlid = kFirstMulticastLid + (groups.size() - 1);
    if (!taken.insert(group.name).second) {
      scanner.fail(fmt::format("there is already a group {}", excerpt(group.name)), "list all its members on one line");
    }
    if (group.members.size() < 2) {
      warnings.add(scanner.location(),
                   fmt::format("{} has under two members, so it gets no tree", excerpt(group.name)));
    }
  }
  if (groups.empty()) throw InputError({scanner.name()}, "the file names no group", kGroupLineCure);
  return groups;
}

}  // namespace ibweave::pipeline
