// The calls that make, show and write tables.
#include <fmt/core.h>

#include "python/invocation.h"
#include "support/stopwatch.h"

namespace ibweave::python {
namespace {

Answer read_table_files(Invocation& call) {
  formats::RoutingPaths paths;
  call.positional("TABLES", paths.tables, "");
  declare_companions(call, paths);
  call.refuse_the_rest();
  Stopwatch stopwatch;
  formats::LoadedRouting loaded = api::load_with_gaps(call.fabric(), paths, call.context());
  api::warn_of_gaps(loaded, call.context());
  api::RouteDraft draft{{.fabric = call.fabric(), .routed = {.engine = "file"}, .read_seconds = stopwatch.lap()},
                        pipeline::UnprovenRouting{std::move(loaded.routing)}};
  return {.tables = std::make_shared<const HeldTables>(
              HeldTables{call.held_fabric(), std::move(draft), paths, loaded.paths.far, api::files_of(loaded)})};
}

Answer compute_tables(Invocation& call) {
  api::RouteRequest request = call.request<api::RouteRequest>();
  const FabricPointer given = call.held_fabric();
  const bool repairs = !call.call().tables.empty();
  call.add_traffic(request.routing.traffic);
  api::settle(request.routing, repairs, call.context());
  call.adopt(request.routing);
  if (repairs) request.previous = &call.routing(0, false);
  request.with_lag = true;
  api::RouteDraft draft = api::draft_routes(call.fabric(), request, call.context());
  if (draft.routing() == nullptr) throw api::Refused(verify::Verdict::kUnsafe, api::describe_refusal(draft.result));
  return {.text = draft.result.routed.engine,
          .fabric = call.held_fabric() == given ? nullptr : call.held_fabric(),
          .tables = std::make_shared<const HeldTables>(HeldTables{call.held_fabric(), std::move(draft)})};
}

/// The files hold no groups, so the verdict is that of the tables without them.
Answer prove_and_write(Invocation& call) {
  const api::RouteRequest request = call.request<api::RouteRequest>();
  api::RouteDraft draft = call.held_tables().draft;
  if (draft.unproven)
    draft.unproven->routing = api::without_groups(std::move(draft.unproven->routing), call.held_tables().far_file);
  const api::RouteResult result = api::finish_routes(std::move(draft), request, call.context());
  if (!request.folder.empty() && result.publication.files.empty()) {
    throw api::Refused(result.verdict(), fmt::format("the tables are {}, so they were not written; check() says why",
                                                     to_string(result.verdict())));
  }
  return answer_with(result, result.verdict() == verify::Verdict::kSafe);
}

Answer view_entries(Invocation& call) {
  const ForwardingTables& tables = call.held_tables().routing().tables;
  const std::size_t rows = call.fabric().switches().size();
  const auto row = [&](std::size_t index) { return tables.row(SwitchId(index)).data(); };
  const std::size_t columns = call.fabric().top_lid().index() + 1;
  static_assert(sizeof(PortNumber) == 1);
  const auto stride = rows > 1 ? static_cast<std::size_t>(row(1) - row(0)) : columns;
  return {.view =
              View{call.call().tables.at(0).second, rows > 0 ? row(0) : nullptr, "|u1", {rows, columns}, {stride, 1}}};
}

Answer view_loads(Invocation& call) {
  api::require_one_plane(call.fabric());
  const auto loads = std::make_shared<const std::vector<analysis::LinkLoad>>(
      analysis::link_loads(call.fabric(), call.routing(0, true)));
  return {.view = View{loads,
                       loads->empty() ? nullptr : &loads->front().routes,
                       "=f8",
                       {loads->size()},
                       {sizeof(analysis::LinkLoad)}}};
}

constexpr auto kTableEntries = std::to_array<Entry>({{"check.read", read_table_files},
                                                     {"route", compute_tables},
                                                     {"route.write", prove_and_write},
                                                     {"route.entries", view_entries},
                                                     {"route.loads", view_loads}});

}  // namespace

std::span<const Entry> table_entries() { return kTableEntries; }

}  // namespace ibweave::python
