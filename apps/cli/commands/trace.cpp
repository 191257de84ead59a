#include "explain/trace.h"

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

/// To the one LID that `name` gives, or else to each of the destination's.
void add_traces(const SwitchModel& model, EndpointId from, EndpointId to, std::string_view name,
                const TraceArguments& arguments, std::vector<Trace>& traces) {
  const IdRange<Lid> lids = model.fabric().endpoint(to).lids();
  const std::uint64_t named =
      (name.starts_with("0x") ? parse_unsigned(name.substr(2), 16) : parse_unsigned(name)).value_or(0);
  const bool only_one = named <= kMaxUnicastLid && lids.contains(Lid(named));
  for (const Lid lid : lids) {
    if (only_one && lid != Lid(named)) continue;
    traces.push_back(trace_path(model, {from, lid}, arguments.sl ? std::optional(Sl(*arguments.sl)) : std::nullopt));
  }
}

void print_trace(const Fabric& fabric, const Trace& trace) {
  const auto& [source, lid] = trace.path;
  print_line(fmt::format("{} (LID {}) to {} (LID {}), SL {}", name_of(fabric, source),
                         fabric.endpoint(source).lid.index(), name_of(fabric, fabric.owner(lid)), lid.index(),
                         trace.sl.index()));
  std::size_t width = 0;
  for (const TracedLink& step : trace.links) width = std::max(width, name_of_link(fabric, step.link).size());
  for (const auto& [link, lane] : trace.links) {
    print_line(fmt::format("  {:{}}  {}{}", name_of_link(fabric, link), width, to_string(fabric.port(link).link),
                           lane ? fmt::format("  VL {}", lane->index()) : ""));
  }
  if (trace.fate == Fate::kArrives)
    return print_line(fmt::format("  arrives after {}", counted(trace.links.size(), "link")));
  print_line(fmt::format("  {}: {}{}{}", is_unproven(trace.fate) ? "unproven" : "does not arrive", name_of(trace.fate),
                         trace.where.valid() ? " at " + name_of(fabric, trace.where) : "",
                         trace.entry.valid() ? fmt::format(" port {}", trace.entry.index()) : ""));
}

Json trace_json(const Fabric& fabric, const Trace& trace) {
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
          {"arrives", trace.fate == Fate::kArrives},
          {"cause", trace.fate == Fate::kArrives ? Json() : Json(key_of(trace.fate))},
          {"links", links}};
}

ExitCode run_trace(const TraceArguments& arguments) {
  const Fabric fabric = arguments.fabric.load();
  const NameIndex names(fabric);
  const EndpointId a = names.endpoint(arguments.from);
  const EndpointId b = names.endpoint(arguments.to);
  if (a == b) throw InputError(fmt::format("both ends are {}", name_of(fabric, a)), "name two different nodes");
  const Routing routing = arguments.tables.load(fabric);
  const SwitchModel model(fabric, routing, false);
  std::vector<Trace> traces;
  add_traces(model, a, b, arguments.to, arguments, traces);
  add_traces(model, b, a, arguments.from, arguments, traces);

  Json paths = Json::array();
  ExitCode code = ExitCode::kFine;
  for (const Trace& trace : traces) {
    if (trace.fate != Fate::kArrives && code != ExitCode::kNo) {
      code = is_unproven(trace.fate) ? ExitCode::kUnproven : ExitCode::kNo;
    }
    paths.push_back(trace_json(fabric, trace));
    if (arguments.json) continue;
    if (paths.size() > 1) print_line();
    print_trace(fabric, trace);
  }
  if (arguments.json) print_json({{"paths", paths}});
  return code;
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
