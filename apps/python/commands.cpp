// The calls whose answer is a command's JSON or text.
#include "api/designs.h"
#include "api/diff.h"
#include "python/invocation.h"

namespace ibweave::python {
namespace {

bool is_safe(verify::Verdict verdict) { return verdict == verify::Verdict::kSafe; }

/// For a command whose only assumption is `static`.
const Routing& routing_to_follow(Invocation& call) {
  formats::RoutingPaths paths{.with_groups = true};
  declare_assume_static(call, paths);
  return call.routing(0, paths.with_groups);
}

Answer call_info(Invocation& call) { return answer_with(api::info(call.fabric(), call.context())); }

Answer call_check(Invocation& call) {
  const auto request = call.request<api::CheckRequest>();
  const api::CheckResult result =
      api::check(call.fabric(), call.routing(0, !request.assumed.is_static), request, call.context());
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_score(Invocation& call) {
  auto request = call.request<api::ScoreRequest>();
  call.add_traffic(request.traffic);
  request.tables.given.resize(call.call().tables.size());  // settle() counts them, and may change their fabric
  api::settle(request, call.context());
  call.adopt(request.routing);
  request.tables = call.all_routings(request.assumed);
  const api::ScoreResult result = api::score(call.fabric(), request, call.context());
  return answer_with(result, !result.routings.empty());
}

Answer call_compare(Invocation& call) {
  api::Designs designs(call.request<api::ScoreRequest>(), call.context());
  for (const auto& [name, held] : call.call().fabrics) designs.add(name, held->fabric, call.context());
  return answer_with(designs, !designs.any_is_refused());
}

Answer call_trace(Invocation& call) {
  const Routing& routing = routing_to_follow(call);
  const api::TraceResult result = api::trace(call.fabric(), routing, call.request<api::TraceRequest>(), call.context());
  return answer_with(result, is_safe(result.verdict));
}

Answer call_flows(Invocation& call) {
  const Routing& routing = routing_to_follow(call);
  const api::FlowsResult result = api::flows(call.fabric(), routing, call.request<api::FlowsRequest>(), call.context());
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_diff(Invocation& call) {
  api::DiffRequest request;
  declare_assume(call, request.assumed);
  const bool with_groups = !request.assumed.is_static;
  const api::DiffResult result =
      api::diff(call.fabric(), call.routing(0, with_groups), call.routing(1, with_groups), request, call.context());
  return answer_with(result, !result.leaves_doubt());
}

Answer call_update(Invocation& call) {
  const auto request = call.request<api::UpdateRequest>();
  for (const std::string& file : call.held_tables(0).files) api::refuse_to_replace(file, request.folder);
  const api::UpdateResult result =
      api::update(call.fabric(), call.routing(0, false), call.routing(1, false), request, call.context());
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_lint(Invocation& call) {
  auto request = call.request<api::LintRequest>();
  std::vector<std::string> captures;
  for (const auto& [name, held] : call.call().fabrics) captures.push_back(held->file.absolute_path);
  api::check_paths(request, captures);
  if (captures.size() > 1) request.against = &call.call().fabrics[1].second->fabric;
  request.counters.capture = call.held_fabric()->file;
  const api::LintResult result = api::lint(call.fabric(), request, call.context());
  Answer found = answer_with(result, !result.reaches(request.fail_on));
  found.text = api::to_prometheus(call.fabric(), result);
  return found;
}

Answer call_diagnose(Invocation& call) {
  const Routing& routing = routing_to_follow(call);
  auto request = call.request<api::DiagnoseRequest>();
  request.counters.capture = call.held_fabric()->file;
  request.source = call.held_fabric()->source;
  request.tables = call.held_tables().paths;
  const api::DiagnoseResult result = api::diagnose(call.fabric(), routing, request, call.context());
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_whatif(Invocation& call) {
  auto request = call.request<api::WhatifRequest>();
  if (request.remove.empty() && !request.is_series())
    throw flags::BadValue("give one of --remove, --each, --random and --merge");
  const bool has_tables = !call.call().tables.empty();
  call.add_traffic(request.routing.traffic);
  if (request.adaptive) {
    api::warn_of_idle_options(request, has_tables, call.context());
  } else {
    api::settle(request.routing, true, call.context());
    call.adopt(request.routing);
    if (has_tables) request.tables = &call.routing(0, false);
  }
  const api::WhatifResult result = api::whatif(call.fabric(), request, call.context());
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_merge(Invocation& call) {
  std::vector<std::string> files;
  call.list("--merge", files, "FILE", "");
  const api::WhatifResult result = api::merge_whatif(files, call.request<api::WhatifRequest>().top);
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_report(Invocation& call) {
  const HeldFabric& held = *call.held_fabric();
  const std::string file = call.take("output");
  auto request = call.request<api::ReportRequest>();
  api::check_paths({.plans = request.plans, .counters = request.counters}, {held.file.absolute_path});
  api::refuse_to_overwrite(file, {held.file.absolute_path});
  request.name_after(held.source.path);
  request.counters.capture = held.file;
  request.tables = call.all_routings(request.assumed);
  api::ReportResult result = api::report(held.fabric, request, call.context());
  result.file = file;
  Answer page = answer_with(result);
  report::write_report_page(held.fabric, result, [&](std::string_view piece) { page.text += piece; });
  if (!file.empty()) api::write_file(file, [&](const formats::TextSink& out) { out(page.text); });
  return page;
}

Answer call_plan(Invocation& call) {
  const api::PlanResult result =
      api::plan_link_test(call.fabric(), call.routing(0, true), call.request<api::PlanRequest>(), call.context());
  return answer_with(result, !result.plan.rows.empty());
}

Answer call_locate(Invocation& call) {
  const api::LocateResult result =
      api::locate_faults(call.fabric(), call.routing(0, true), call.request<api::LocateRequest>(), call.context());
  return answer_with(result, is_safe(result.verdict()));
}

Answer call_export(Invocation& call) {
  const std::string name = call.take("kind");
  const std::string file = call.take("output");
  const bool has_tables = !call.call().tables.empty();
  if (name == "ibdm") {
    if (!has_tables || file.empty()) throw InputError("ibdm needs tables and a folder", "give both");
    call.refuse_the_rest();
    return {.text = api::export_ibdm(call.fabric(), call.routing(0, false), file, call.context()).command};
  }
  const api::TextExport& kind = api::text_export(name);
  const Routing* const routing = has_tables ? &routing_to_follow(call) : nullptr;
  const auto request = call.request(api::ExportRequest{kind.format, routing});
  api::refuse_to_overwrite(file, {call.held_fabric()->file.absolute_path});
  if (has_tables) api::refuse_to_overwrite(file, call.held_tables().files);
  const auto content = [&](const formats::TextSink& out) {
    api::export_text(call.fabric(), request, out, call.context());
  };
  Answer written;
  file.empty() ? content([&](std::string_view piece) { written.text += piece; }) : api::write_file(file, content);
  return written;
}

constexpr auto kCommandEntries = std::to_array<Entry>({{"info", call_info},
                                                       {"check", call_check},
                                                       {"score", call_score},
                                                       {"score.compare", call_compare},
                                                       {"trace", call_trace},
                                                       {"flows", call_flows},
                                                       {"diff", call_diff},
                                                       {"update", call_update},
                                                       {"lint", call_lint},
                                                       {"diagnose", call_diagnose},
                                                       {"whatif", call_whatif},
                                                       {"whatif.merge", call_merge},
                                                       {"report", call_report},
                                                       {"linktest plan", call_plan},
                                                       {"linktest locate", call_locate},
                                                       {"export", call_export}});

}  // namespace

std::span<const Entry> command_entries() { return kCommandEntries; }

}  // namespace ibweave::python
