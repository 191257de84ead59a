#include "cli/auto_options.h"

#include <set>

#include <fmt/core.h>

#include "cli/console.h"
#include "cli/host_sets.h"
#include "cli/with_warnings.h"
#include "formats/config/guid_list.h"
#include "pipeline/classic_files.h"
#include "pipeline/listed_names.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

/// Equipment comes and goes, so a GUID that is no host's is only a warning.
std::vector<EndpointId> read_hosts(const Fabric& fabric, const std::string& path) {
  std::vector<EndpointId> hosts;
  if (path.empty()) return hosts;
  Warnings warnings;
  formats::LineScanner scanner(path);
  const auto add_guid = [&](Guid guid, std::string_view /*arguments*/) {
    const EndpointId id = fabric.find_endpoint(guid);
    if (id.valid() && fabric.endpoint(id).is_host()) return hosts.push_back(id);
    warnings.add(scanner.location(),
                 fmt::format("ignored {}, which is no host port GUID in this fabric", to_string(guid)));
  };
  pipeline::ListedNames names(fabric);
  std::set<EndpointId> named;
  const auto add_name = [&](std::string_view line) {
    std::vector<EndpointId> found = names.endpoints(line, scanner.location());
    std::erase_if(found, [&](EndpointId id) { return !fabric.endpoint(id).is_host(); });
    if (found.empty()) warnings.add(scanner.location(), fmt::format("ignored {}, which names no host", excerpt(line)));
    for (const EndpointId id : found) {
      if (named.insert(id).second) hosts.push_back(id);
    }
  };
  formats::read_guid_list(scanner, add_guid, add_name);
  warn(warnings);
  if (hosts.empty())
    throw InputError({path}, "the file has no host port GUID of this fabric", "list one such GUID a line");
  return hosts;
}

std::vector<std::vector<EndpointId>> read_jobs(const NameIndex& names, const std::string& path) {
  std::vector<std::vector<EndpointId>> jobs;
  for_each_line(path, [&](std::string_view list, const Location& where) { jobs.push_back(names.hosts(list, where)); });
  return jobs;
}

}  // namespace

void AutoArguments::declare(Command& command) {
  command.number("--lanes", lanes, {1, kMaxDataLanes}, "The most virtual lanes to use (default 1)");
  command.choice("--effort", effort, {"fast", "normal", "best"}, "How long auto refines (default normal)");
  command.option("--avoid", avoid, "NODE|CABLE", "Keep host routes off a switch or a cable (NODE:PORT); repeatable");
  command.option("--jobs", jobs_file, "FILE", "Favour traffic inside jobs: one host list a line");
  command.option("-a,--root_guid_file", root_file, "FILE", "GUIDs of a tree's top switches; a hint to auto");
  command.option("-u,--cn_guid_file", compute_file, "FILE", "Port GUIDs of the compute hosts");
  command.option("-G,--io_guid_file", io_file, "FILE", "Port GUIDs of the I/O hosts");
}

engines::AutoOptions AutoArguments::resolve(const Fabric& fabric) const {
  engines::AutoOptions options{.lanes = lanes.value_or(1)};
  if (effort == "fast") options.effort = engines::Effort::kFast;
  if (effort == "best") options.effort = engines::Effort::kBest;
  options.compute_hosts = read_hosts(fabric, compute_file);
  options.io_hosts = read_hosts(fabric, io_file);
  options.roots = with_warnings([&](Warnings& warnings) {
    return pipeline::read_roots(fabric, root_file, {port_group_file, port_groups_are_lost}, warnings);
  });
  if (!avoid.empty() || !jobs_file.empty()) {
    const NameIndex names(fabric);
    options.avoid = equipment_of(names, avoid);
    if (!jobs_file.empty()) options.jobs = read_jobs(names, jobs_file);
  }
  return options;
}

}  // namespace ibweave::cli
