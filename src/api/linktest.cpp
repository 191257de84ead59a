#include "api/linktest.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "api/files.h"
#include "api/sets.h"
#include "fabric/describe.h"
#include "formats/output/result_folder.h"
#include "linktest/plan_files.h"
#include "linktest/runner.h"

namespace ibweave::api {
namespace {

namespace fs = std::filesystem;

/// Above this share of line rate, the results cannot be Gb/s in one direction.
constexpr double kMostEfficiency = 1.2;

/// Empty if there is none.
std::string rendered(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// run.sh would take the results of another plan for its own.
void refuse_other_results(const fs::path& folder, const std::string& plan) {
  std::error_code ignored;
  if (!fs::exists(folder / "results.txt", ignored) || rendered(folder / "plan.txt") == plan) return;
  throw InputError({(folder / "results.txt").native()}, "these are the results of another plan",
                   "move them away, or choose another folder");
}

std::string csv_of(const NextHops& routes, const PathSls& sls, std::span<const linktest::PlanRow> rows,
                   Warnings& warnings) {
  std::string csv;
  linktest::write_plan_csv(
      routes, sls, rows, [&](std::string_view piece) { csv += piece; }, warnings);
  return csv;
}

/// Whether the folder's plan.csv holds only what its plan.txt and this fabric give.
bool is_unedited(const NextHops& routes, const PathSls& sls, const fs::path& folder, std::string_view csv) {
  const auto sorted_lines = [](std::string_view text) {
    std::vector<std::string_view> lines = split(text, "\n");
    std::ranges::sort(lines);
    return lines;
  };
  try {
    formats::LineScanner scanner((folder / "plan.txt").native());
    Warnings unheard;
    return sorted_lines(csv) == sorted_lines(csv_of(routes, sls, linktest::read_plan(routes, scanner), unheard));
  } catch (const InputError&) {
    return false;
  }
}

/// Adds plan.csv without losing what an operator has filled in. Returns what they must be told, if anything.
std::string add_csv(formats::ResultFolder& files, const NextHops& routes, const PathSls& sls,
                    const linktest::LinkPlan& plan, const fs::path& folder, bool same_plan, const Context& context) {
  const auto add = [&](const std::string& name, const std::string& text) {
    files.add(name, [&](const formats::TextSink& out) { out(text); });
  };
  const std::string csv =
      context.with_warnings([&](Warnings& warnings) { return csv_of(routes, sls, plan.rows, warnings); });
  const std::string old = rendered(folder / "plan.csv");
  const bool differs = !old.empty() && old != csv;
  if (differs && same_plan) {
    add("plan.csv.new", csv);
    return "kept plan.csv, which differs from what this fabric and these options give; to use that instead, rename "
           "plan.csv.new to plan.csv";
  }
  add("plan.csv", csv);
  if (!differs || is_unedited(routes, sls, folder, old)) return {};
  const std::string name = formats::spare_path(folder / "plan.csv").filename();
  add(name, old);
  return fmt::format("the plan has changed; the plan.csv of the last one may have been edited, and is now {}", name);
}

void write_files(const NextHops& routes, const PathSls& sls, WrittenPlan& plan, const fs::path& folder,
                 const Context& context) {
  if (folder.empty() || plan.rows.empty()) return;
  context.control.checkpoint("writing", 0, 1);
  std::string text;
  linktest::write_plan(routes.fabric(), plan.rows, [&](std::string_view piece) { text += piece; });
  refuse_other_results(folder, text);
  formats::ResultFolder files(folder);
  files.add("plan.txt", [&](const formats::TextSink& out) { out(text); });
  const std::string notice = add_csv(files, routes, sls, plan, folder, rendered(folder / "plan.txt") == text, context);
  files.add("run.sh", [](const formats::TextSink& out) { out(linktest::runner_script()); });
  files.commit();
  if (!notice.empty()) context.warn(notice);
  std::error_code error;
  fs::permissions(folder / "run.sh", fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add, error);
  if (error) context.warn("cannot make run.sh executable; start it with sh");
  plan.folder = folder;
  plan.files = files.names();
}

linktest::PlanOptions plan_options_of(const Fabric& fabric, const PlanRequest& request) {
  linktest::PlanOptions options{.hosts = hosts_of(fabric, request.hosts), .locate = request.locate};
  if (request.base_lids) options.lids = linktest::LidChoice::kBase;
  if (request.hosts.empty()) options.hosts.assign(fabric.hosts().begin(), fabric.hosts().end());
  for (const std::string& set : request.excluded) {
    std::vector<EndpointId> excluded = hosts_of(fabric, set);
    std::ranges::sort(excluded);
    std::erase_if(options.hosts, [&](EndpointId id) { return std::ranges::binary_search(excluded, id); });
  }
  if (options.hosts.size() < 2) {
    throw InputError(fmt::format("{} would take part", counted(options.hosts.size(), "host")), "a flow needs two");
  }
  if (request.links.empty()) return options;
  const Equipment equipment = equipment_of(NameIndex(fabric), request.links);
  options.cables = equipment.cables;
  for (const NodeId node : equipment.nodes) {
    for (const PortId port : fabric.ports(node)) {
      if (fabric.port(port).peer.valid()) options.cables.push_back(port);
    }
  }
  if (options.cables.empty()) throw InputError("--links names no cable", "give one of its ends as NODE:PORT");
  return options;
}

/// Among the hosts of the first plan if they suffice, since the others may be busy. It takes in every suspect, so that
/// its results stand on their own.
linktest::LinkPlan plan_follow_up(const NextHops& routes, const std::vector<linktest::PlanRow>& first,
                                  const linktest::Diagnosis& diagnosis, linktest::LidChoice lids,
                                  const Context& context) {
  if (std::ranges::all_of(diagnosis.suspects, [](const linktest::Suspect& suspect) { return suspect.group_size == 1; }))
    return {};
  std::set<EndpointId> hosts;
  for (const linktest::PlanRow& row : first) hosts.insert({row.flow.from, routes.fabric().owner(row.flow.to)});
  linktest::PlanOptions options{.hosts = {hosts.begin(), hosts.end()}, .locate = true, .lids = lids};
  for (const linktest::Suspect& suspect : diagnosis.suspects) options.cables.push_back(suspect.there.link);
  linktest::LinkPlan plan = linktest::plan_link_test(routes, options);
  if (plan.alike.empty() || hosts.size() == routes.fabric().hosts().size()) return plan;
  options.hosts.assign(routes.fabric().hosts().begin(), routes.fabric().hosts().end());
  linktest::LinkPlan wider = linktest::plan_link_test(routes, options);
  if (wider.alike == plan.alike) return plan;
  context.warn("the retest needs hosts that the first plan did not use; make sure that they are idle");
  return wider;
}

PathSls sls_of_flows(const Fabric& fabric, const Routing& routing, std::optional<std::size_t> sl) {
  if (!sl) return routing.path_sls;
  if (*sl >= kSlCount) throw InputError("there is no such SL", "give 0 to 15");
  if (!routing.path_sls.all_zero())
    throw InputError("these tables are safe only on the SLs of their paths", "leave out --sl");
  return PathSls::uniform(fabric, Sl(*sl));
}

}  // namespace

PlanResult plan_link_test(const Fabric& fabric, const Routing& routing, const PlanRequest& request,
                          const Context& context) {
  require_one_plane(fabric);
  context.control.checkpoint("planning", 0, 1);
  const NextHops routes(fabric, routing.tables);
  WrittenPlan plan{linktest::plan_link_test(routes, plan_options_of(fabric, request))};
  if (plan.broken_routes > 0) {
    context.warn(
        fmt::format("left out {}, such as that from {} to {}, and the flows that would be acknowledged over them; "
                    "`ibweave check` gives the cause",
                    counted(plan.broken_routes, "broken route"), name_of(fabric, plan.broken_example.from),
                    name_of(fabric, fabric.owner(plan.broken_example.to))));
  }
  const PathSls sls = sls_of_flows(fabric, routing, request.sl);
  linktest::StaticFlows static_flows = linktest::judge_static_flows(fabric, routing, sls);
  if (!static_flows.is_certain) context.warn(static_flows.text);
  write_files(routes, sls, plan, request.folder, context);
  return {fabric, std::move(plan), request.locate, std::move(static_flows)};
}

verify::Verdict LocateResult::verdict() const {
  return verify::verdict_of(!diagnosis.suspects.empty() || diagnosis.slow_throughout,
                            !diagnosis.unmeasured.empty() || !diagnosis.unexplained.empty() || coverage.leaves_doubt());
}

std::vector<std::size_t> LocateResult::rounds_of(const linktest::Suspect& suspect) const {
  std::vector<std::size_t> rounds;
  for (const std::size_t i : suspect.flows) {
    if (rounds.empty() || rounds.back() != measurements[i].round) rounds.push_back(measurements[i].round);
  }
  return rounds;
}

LocateResult locate_faults(const Fabric& fabric, const Routing& routing, const LocateRequest& request,
                           const Context& context) {
  require_one_plane(fabric);
  const NextHops routes(fabric, routing.tables);
  formats::LineScanner plan_file(request.plan_file);
  const std::vector<linktest::PlanRow> plan = linktest::read_plan(routes, plan_file);
  formats::LineScanner results_file(request.results_file);
  LocateResult result{fabric};
  result.measurements = context.with_warnings(
      [&](Warnings& warnings) { return linktest::read_results(fabric, plan, results_file, warnings); });
  result.coverage = linktest::coverage_of(result.measurements);

  std::optional<double> efficiency;
  if (request.efficiency) efficiency = static_cast<double>(*request.efficiency) / 100;
  if (efficiency && linktest::line_rate(fabric, linktest::links_of(routes, plan.front().flow)) == 0) {
    throw InputError("--efficiency is a share of line rate, and the fabric gives no rates", "leave it out");
  }
  context.control.checkpoint("locating", 0, 1);
  result.diagnosis = linktest::locate_in_rounds(routes, result.measurements, efficiency);
  if (result.diagnosis.efficiency > kMostEfficiency)
    context.warn("the rates are above line rate; are they in Gb/s, and for one direction?");
  const bool base_only = request.base_lids || std::ranges::count(result.measurements, linktest::Gap::kOtherLid,
                                                                 &linktest::Measurement::gap) > 0;
  const linktest::LidChoice lids = base_only ? linktest::LidChoice::kBase : linktest::LidChoice::kAny;
  result.follow_up = {plan_follow_up(routes, plan, result.diagnosis, lids, context)};
  const PathSls sls = sls_of_flows(fabric, routing, request.sl);
  if (const linktest::StaticFlows flows = linktest::judge_static_flows(fabric, routing, sls); !flows.is_certain)
    context.warn(flows.text + "; if the test ran on another SL, give that with --sl");
  write_files(routes, sls, result.follow_up, request.folder, context);
  return result;
}

}  // namespace ibweave::api
