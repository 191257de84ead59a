#include "api/trace.h"

#include <tuple>

#include <fmt/core.h>

#include "api/words.h"
#include "fabric/describe.h"
#include "fabric/name_index.h"
#include "tables/next_hops.h"

namespace ibweave::api {
namespace {

/// The one LID of `to` that `name` gives, or else all that it has.
IdRange<Lid> lids_named(const Fabric& fabric, const Endpoint& to, std::string_view name) {
  if (host_name(fabric.node(to.node)) == name) return to.lids();
  const std::uint64_t number =
      (name.starts_with("0x") ? parse_unsigned(name.substr(2), 16) : parse_unsigned(name)).value_or(0);
  return number <= kMaxUnicastLid && to.lids().contains(Lid(number)) ? IdRange<Lid>(number, number + 1) : to.lids();
}

/// Whether cables lead from one plane of an endpoint to any plane of `to`.
bool are_joined(const verify::SwitchModel& model, EndpointId from, EndpointId to) {
  const Fabric& fabric = model.fabric();
  const SwitchId here = fabric.endpoint(from).home;
  if (!here.valid()) return direct_peer(fabric, from) == to;
  return model.owner_in(model.island_of(here), fabric.endpoint(to).lid).valid();
}

/// All its planes, unless `to` belongs in just one of them.
IdRange<EndpointId> planes_toward(const verify::SwitchModel& model, EndpointId from, EndpointId to) {
  const IdRange<EndpointId> planes = model.fabric().planes(from);
  if (model.is_meant_for_every_plane(to)) return planes;
  for (const EndpointId plane : planes) {
    if (are_joined(model, plane, to)) return {plane.index(), plane.index() + 1};
  }
  return planes;
}

Json trace_json(const Fabric& fabric, const analysis::Trace& trace) {
  const auto step_json = [&](const analysis::TracedLink& step) {
    return joined(link_json(fabric, step.link), {{"link", to_string(fabric.port(step.link).link)},
                                                 {"vl", step.lane ? Json(step.lane->index()) : Json()}});
  };
  const auto forks_json = [&](const std::vector<analysis::TracedFork>& forks) {
    return json_list(forks, [&](const analysis::TracedFork& fork) -> Json {
      return {{"switch", node_json(fabric, Fabric::node_of(fork.at))}, {"ports", ports_json(fork.ports)}};
    });
  };
  const Lid lid = trace.path.destination;
  return {{"from", endpoint_json(fabric, trace.path.source)},
          {"to", joined(endpoint_json(fabric, fabric.owner(lid)), {{"lid", lid.index()}})},
          {"sl", trace.sl.index()},
          {"arrives", trace.fate == verify::Fate::kArrives},
          {"cause", trace.fate == verify::Fate::kArrives ? Json() : Json(key_of(trace.fate))},
          {"links", json_list(trace.links, step_json)},
          {"ways", trace.fate == verify::Fate::kArrives ? amount_json(trace.ways) : Json()},
          {"choices", json_list(trace.forks, forks_json)}};
}

}  // namespace

TraceResult trace(const Fabric& fabric, const Routing& routing, const TraceRequest& request, const Context& context) {
  const NameIndex names(fabric);
  const EndpointId a = names.endpoint(request.from);
  const EndpointId b = names.endpoint(request.to);
  if (a == b) throw InputError(fmt::format("both ends are {}", name_of(fabric, a)), "name two different nodes");
  if (request.sl >= kSlCount) throw InputError("there is no such SL", "give 0 to 15");
  context.control.checkpoint("tracing", 0, 1);
  const verify::SwitchModel model(fabric, routing, false);
  const std::optional<Sl> sl = request.sl ? std::optional(Sl(*request.sl)) : std::nullopt;
  TraceResult result{fabric};
  bool is_joined = true;
  for (const auto& [from, to, name] : {std::tuple(a, b, request.to), std::tuple(b, a, request.from)}) {
    for (const EndpointId plane : planes_toward(model, from, to)) {
      is_joined = is_joined && are_joined(model, plane, to);
      for (const Lid lid : lids_named(fabric, fabric.endpoint(to), name)) {
        const verify::Fate fate = result.traces.emplace_back(analysis::trace_path(model, {plane, lid}, sl)).fate;
        const bool is_open = verify::is_unproven(fate);
        result.verdict = worse(result.verdict, verify::verdict_of(fate != verify::Fate::kArrives && !is_open, is_open));
      }
    }
  }
  if (is_joined) return result;
  context.warn(fmt::format("the fabric falls into islands: no cables join these two{}, so no tables could",
                           fabric.has_planes() ? " in one plane or more" : ""));
  return result;
}

Json to_json(const TraceResult& result) {
  return {{"paths", json_list(result.traces, [&](const auto& one) { return trace_json(result.fabric, one); })}};
}

}  // namespace ibweave::api
