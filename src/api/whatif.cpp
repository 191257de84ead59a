#include "api/whatif.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analysis/whatif/failure_study.h"
#include "analysis/whatif/spread_study.h"
#include "api/words.h"
#include "fabric/workload.h"

namespace ibweave::api {
namespace {

constexpr std::size_t kDefaultTrials = 5;
constexpr CountOrShare kDefaultUpTo{.percent = 10};

std::vector<std::string> remarks_on(const pipeline::RouteResult& result) {
  std::vector<std::string> remarks = describe_refusals(result);
  for (const Note& note : result.notes) {
    if (!note.is_routine) remarks.push_back(note.text);
  }
  return remarks;
}

/// The tables before any failure; none if the engines refuse. auto first mends given ones, or else every failure would
/// be charged with the same repairs.
std::optional<Routing> starting_point(const Fabric& fabric, const Routing* given, pipeline::RouteRequest request,
                                      std::vector<std::string>& notes) {
  if (given != nullptr) {
    if (request.engines.front().old_tables != engines::OldTables::kRepaired) return *given;
    request.previous = given;
    request.repair.max_changes = 0;
    request.with_transition = false;
  }
  const pipeline::RouteResult result = pipeline::route(fabric, request);
  if (given == nullptr) {
    notes = remarks_on(result);
  } else if (result.verified && result.verified->routing().tables != given->tables) {
    notes.push_back(fmt::format(
        "The given tables were first made safe for all LIDs, which moved {} of their entries for hosts. All figures "
        "start from the result.",
        with_commas(result.changed.value_or(0))));
  }
  return result.verified ? std::optional(result.verified->routing()) : std::nullopt;
}

std::vector<Equipment> failures_to_try(const Fabric& fabric, const WhatifRequest& request) {
  if (!request.is_series()) return {equipment_of(NameIndex(fabric), request.remove)};
  const analysis::PartKind kind = request.each.value_or(analysis::PartKind::kCable);
  std::vector<Equipment> singles = analysis::single_failures(fabric, kind);
  if (!request.random) return singles;
  const auto [count, percent] = request.up_to.value_or(kDefaultUpTo);
  constexpr double kRounding = 1e-9;  // 7% of 100 is not quite 7
  const auto share =
      static_cast<std::size_t>(std::ceil(percent * static_cast<double>(singles.size()) / 100 - kRounding));
  return analysis::random_failures(fabric, kind,
                                   {count + share, request.trials.value_or(kDefaultTrials), request.seed.value_or(1)});
}

/// Those that change a repair, even where they leave the tables before it as they are.
std::string repair_options(const pipeline::RouteRequest& request) {
  const std::optional most = request.repair.max_changes;
  return fmt::format("lanes={} effort={} max_changes={}", request.auto_options.lanes,
                     static_cast<int>(request.auto_options.effort), most ? std::to_string(*most) : "any");
}

Removal with_names(const Fabric& fabric, analysis::Aftermath after) {
  Removal removal{std::move(after)};
  for (const EndpointId host : hosts_by_name(fabric)) {
    if (std::ranges::binary_search(removal.lost_hosts, host))
      removal.lost_names.push_back(analysis::name_part(fabric, fabric.endpoint(host).port));
  }
  return removal;
}

WhatifResult whatif_adaptive(const Fabric& fabric, const WhatifRequest& request, const Context& context) {
  const std::vector<Equipment> failures = failures_to_try(fabric, request);
  std::uint64_t off_rule = 0;
  WhatifResult result{.engine = "adaptive", .notes = {std::string(kIdealModel)}, .top = request.top};
  result.before = analysis::examine_with_spreading(fabric, {}, &off_rule).impact;
  if (off_rule > 0) result.notes.push_back(describe_off_rule(off_rule));
  if (request.is_series()) {
    const auto examine = [&](const Equipment& failed) {
      return analysis::examine_with_spreading(fabric, failed).impact;
    };
    result.series = analysis::try_failures({fabric, nullptr, result.engine, examine}, failures, request.random,
                                           request.shard, context.control);
  } else {
    off_rule = 0;
    result.removal = with_names(fabric, analysis::examine_with_spreading(fabric, failures.front(), &off_rule));
    if (off_rule > 0) result.removal->notes.push_back(describe_off_rule(off_rule));
  }
  return result;
}

}  // namespace

analysis::Shard parse_shard(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::optional number = parse_unsigned(text.substr(0, slash));
  const std::size_t count = parse_unsigned(text.substr(std::min(slash + 1, text.size()))).value_or(0);
  if (!number || count == 0 || count > UINT32_MAX || *number > count)
    throw InputError(fmt::format("--shard: {} is not one of N shards", excerpt(text)), "write it like 3/16");
  return {(*number + count - 1) % count, count};
}

verify::Verdict WhatifResult::verdict() const {
  verify::Verdict worst = verify::verdict_of(!removal && !series, before.verdict == verify::Verdict::kUnproven);
  const auto add = [&](const analysis::Impact& impact) {
    worst = worse(worst, impact.verdict.value_or(verify::Verdict::kUnsafe));
  };
  if (removal) add(removal->impact);
  if (series) std::ranges::for_each(series->failures, add, &analysis::TriedFailure::impact);
  return worst;
}

void check_options(const WhatifRequest& request) {
  const auto refuse_if = [](bool wrong, std::string_view cause) {
    if (wrong) throw InputError(cause, "see `ibweave whatif --help`");
  };
  refuse_if(!request.remove.empty() && request.is_series(), "--remove does not go with --each or --random");
  refuse_if(!request.random && (request.up_to || request.trials || request.seed),
            "--up-to, --trials and --seed are for --random");
  refuse_if(request.top && (request.random || !request.remove.empty()), "--top is for --each");
  refuse_if(request.shard && !request.is_series(), "--shard is for --each and --random");
}

void warn_of_idle_options(const WhatifRequest& request, bool has_tables, const Context& context) {
  if (has_tables || request.routing != RoutingOptions())
    context.warn("--adaptive models the fabric alone, so TABLES and the options for routing have no effect");
}

WhatifResult whatif(const Fabric& fabric, const WhatifRequest& request, const Context& context) {
  check_options(request);
  require_one_plane(fabric);
  if (request.adaptive) return whatif_adaptive(fabric, request, context);
  const pipeline::RouteRequest resolved = resolve(fabric, request.routing, request.assumed, context);
  const std::vector<Equipment> failures = failures_to_try(fabric, request);
  WhatifResult result{.top = request.top};
  for (const engines::Engine& engine : resolved.engines)
    result.engine.append(result.engine.empty() ? "" : ",").append(engine.name);
  const std::optional<Routing> before = starting_point(fabric, request.tables, resolved, result.notes);
  if (!before) return result;

  const Routing& installed = request.tables != nullptr ? *request.tables : *before;
  const verify::Verification found =
      verify::verify(fabric, installed, {.assumed = request.assumed, .control = context.control});
  analysis::FailureStudy study(fabric, *before, resolved);
  result.before = study.baseline(found.verdict(verify::Traffic::kBetweenHosts));
  result.premises = found.premises;
  if (request.is_series()) {
    if (request.each != analysis::PartKind::kSwitch) study.prepare_for_many_cables();
    const auto examine = [&](const Equipment& failed) { return study.examine(failed).impact; };
    result.series = analysis::try_failures({fabric, &before->tables, result.engine, examine}, failures, request.random,
                                           request.shard, context.control);
    result.series->options = repair_options(resolved);
  } else {
    Removal& removal = result.removal.emplace(with_names(fabric, study.examine(failures.front())));
    removal.notes = remarks_on(removal.result);
    removal.transition = study.transition(installed, removal);
  }
  return result;
}

}  // namespace ibweave::api
