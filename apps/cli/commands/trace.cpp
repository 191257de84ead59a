#include "analysis/trace.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/fabric_argument.h"
#include "cli/fault_text.h"
#include "cli/pair_text.h"
#include "cli/tables_argument.h"
#include "fabric/name_index.h"

namespace ibweave::cli {
namespace {

struct TraceArguments {
  FabricArgument fabric;
  TablesArgument tables;
  std::string from;
  std::string to;
  std::optional<std::size_t> sl;
  bool json = false;
};

/// The one LID of `to` that `name` gives, or else all that it has.
IdRange<Lid> lids_named(const Endpoint& to, std::string_view name) {
  const std::uint64_t number =
      (name.starts_with("0x") ? parse_unsigned(name.substr(2), 16) : parse_unsigned(name)).value_or(0);
  return number <= kMaxUnicastLid && to.lids().contains(Lid(number)) ? IdRange<Lid>(number, number + 1) : to.lids();
}

void print_trace(const Fabric& fabric, const analysis::Trace& trace) {
  const auto& [source, lid] = trace.path;
  print_line(fmt::format("{} (LID {}) to {} (LID {}), SL {}", name_of(fabric, source),
                         fabric.endpoint(source).lid.index(), name_of(fabric, fabric.owner(lid)), lid.index(),
                         trace.sl.index()));
  std::size_t width = 0;
  for (const analysis::TracedLink& step : trace.links) width = std::max(width, name_of_link(fabric, step.link).size());
  for (const auto& [link, lane] : trace.links) {
    print_line(fmt::format("  {:{}}  {}{}", name_of_link(fabric, link), width, to_string(fabric.port(link).link),
                           lane ? fmt::format("  VL {}", lane->index()) : ""));
  }
  if (trace.fate == verify::Fate::kArrives)
    return print_line(fmt::format("  arrives after {}", counted(trace.links.size(), "link")));
  print_line(fmt::format("  {}: {}", verify::is_unproven(trace.fate) ? "unproven" : "does not arrive",
                         describe(fabric, trace.fate, trace.where, trace.entry)));
}

Json trace_json(const Fabric& fabric, const analysis::Trace& trace) {
  Json links = Json::array();
  for (const auto& [link, lane] : trace.links) {
    links.push_back({{"ends", ends_json(fabric, link)},
                     {"link", to_string(fabric.port(link).link)},
                     {"vl", lane ? Json(lane->index()) : Json()}});
  }
  Json to = endpoint_json(fabric, fabric.owner(trace.path.destination));
  to["lid"] = trace.path.destination.index();
  return {{"from", endpoint_json(fabric, trace.path.source)},
          {"to", to},
          {"sl", trace.sl.index()},
          {"arrives", trace.fate == verify::Fate::kArrives},
          {"cause", trace.fate == verify::Fate::kArrives ? Json() : Json(key_of(trace.fate))},
          {"links", links}};
}

void print_traces_text(const Fabric& fabric, const std::vector<analysis::Trace>& traces) {
  for (const analysis::Trace& trace : traces) {
    if (&trace != &traces.front()) print_line();
    print_trace(fabric, trace);
  }
}

void print_traces_object(const Fabric& fabric, const std::vector<analysis::Trace>& traces) {
  Json paths = Json::array();
  for (const analysis::Trace& trace : traces) paths.push_back(trace_json(fabric, trace));
  print_json({{"paths", paths}});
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

ExitCode run_trace(const TraceArguments& arguments) {
  const Fabric fabric = arguments.fabric.load(Planes::kHandled);
  const NameIndex names(fabric);
  const EndpointId a = names.endpoint(arguments.from);
  const EndpointId b = names.endpoint(arguments.to);
  if (a == b) throw InputError(fmt::format("both ends are {}", name_of(fabric, a)), "name two different nodes");
  const Routing routing = arguments.tables.load(fabric);
  const verify::SwitchModel model(fabric, routing, false);
  const std::optional<Sl> sl = arguments.sl ? std::optional(Sl(*arguments.sl)) : std::nullopt;
  std::vector<analysis::Trace> traces;
  bool joined = true;
  for (const auto& [from, to, name] : {std::tuple(a, b, arguments.to), std::tuple(b, a, arguments.from)}) {
    for (const EndpointId plane : planes_toward(model, from, to)) {
      joined = joined && are_joined(model, plane, to);
      for (const Lid lid : lids_named(fabric.endpoint(to), name))
        traces.push_back(analysis::trace_path(model, {plane, lid}, sl));
    }
  }

  if (!joined) {
    warn(fmt::format("the fabric falls into islands: no cables join these two{}, so no tables could",
                     fabric.has_planes() ? " in one plane or more" : ""));
  }
  (arguments.json ? print_traces_object : print_traces_text)(fabric, traces);
  const auto arrives = [](verify::Fate fate) { return fate == verify::Fate::kArrives; };
  if (std::ranges::all_of(traces, arrives, &analysis::Trace::fate)) return ExitCode::kFine;
  const auto fails = [&](verify::Fate fate) { return !arrives(fate) && !verify::is_unproven(fate); };
  return std::ranges::any_of(traces, fails, &analysis::Trace::fate) ? ExitCode::kNo : ExitCode::kUnproven;
}

void declare_trace(Command& program) {
  Command command = program.subcommand("trace", "Show the way between two nodes, there and back",
                                       "ibweave trace fabric.topo routes node001 node042");
  auto& arguments = command.make<TraceArguments>();
  arguments.fabric.declare(command);
  arguments.tables.declare(command);
  command.positional("A", arguments.from, "A node: its description, host name, GUID or LID");
  command.positional("B", arguments.to, "Another node");
  command.number("--sl", arguments.sl, {.most = kSlCount - 1}, "Send on this SL instead of the path's");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_trace(arguments); });
}

const Registration trace_registration("trace", declare_trace);

}  // namespace
}  // namespace ibweave::cli
