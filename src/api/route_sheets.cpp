#include "api/route_sheets.h"

#include <iterator>

#include <fmt/format.h>

#include "analysis/score/score.h"
#include "cabling/sheet.h"
#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::api {
namespace {

/// Graphs often number their nodes, and a spreadsheet leaves a short whole number as it is.
std::string name_cell(const std::string& name) {
  const std::optional number = parse_unsigned(name);
  return number && *number < 1'000'000'000 && std::to_string(*number) == name ? name : cabling::csv_cell(name);
}

IdVector<NodeId, std::string> node_names(const Fabric& fabric) {
  IdVector<NodeId, std::string> names;
  for (const NodeId id : fabric.nodes()) names.add(unquoted_name_of(fabric, id));
  return names;
}

class PathWriter {
 public:
  PathWriter(const Fabric& fabric, const Routing& routing)
      : fabric_(fabric), routing_(routing), hops_(fabric, routing.tables), names_(node_names(fabric)) {
    for (const std::string& name : names_) cells_.add(name_cell(name));
  }

  void add_row(EndpointId from, Lid lid, std::string& text) const {
    const Endpoint& source = fabric_.endpoint(from);
    SwitchId last = source.home;
    std::string path = last.valid() ? names_[Fabric::node_of(last)] : "";
    std::string ports;
    std::size_t count = 0;
    const auto add_port = [&](PortId link) {
      ports.append(ports.empty() ? "" : " ").append(std::to_string(fabric_.port(link).number.index()));
    };
    const bool arrives = direct_peer(fabric_, from) == fabric_.owner(lid) || hops_.follow(last, lid, [&](PortId link) {
      last = hops_.next(link);
      path.append(" -> ").append(names_[Fabric::node_of(last)]);
      add_port(link);
      ++count;
    });
    if (arrives && last.valid()) add_port(hops_.exit(last, lid));
    const char* const fate = arrives ? "yes" : (hops_.ends_unknown(source.home, lid) ? "unknown" : "no");
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{},{}\n", cells_[source.node], source.lid.index(),
                   cells_[fabric_.endpoint(fabric_.owner(lid)).node], lid.index(),
                   routing_.path_sls.sl(source.node, lid).index(), fate, count, name_cell(path), ports);
  }

 private:
  const Fabric& fabric_;
  const Routing& routing_;
  NextHops hops_;
  IdVector<NodeId, std::string> names_;
  IdVector<NodeId, std::string> cells_;
};

}  // namespace

void write_paths(const Fabric& fabric, const Routing& routing, std::span<const EndpointId> hosts,
                 const Control& control, const formats::TextSink& out) {
  const PathWriter writer(fabric, routing);
  out("from,from_lid,to,to_lid,sl,arrives,hops,path,ports\n");
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    control.checkpoint("writing paths", i, hosts.size());
    std::string text;
    for (const EndpointId to : hosts) {
      if (to == hosts[i]) continue;
      for (const Lid lid : fabric.endpoint(to).lids()) writer.add_row(hosts[i], lid, text);
    }
    out(text);
  }
}

void write_loads(const Fabric& fabric, const Routing& routing, const formats::TextSink& out) {
  const IdVector<NodeId, std::string> names = node_names(fabric);
  const auto end_cells = [&](PortId id) {
    const Port& port = fabric.port(id);
    return fmt::format("{},{},{}", name_cell(names[port.node]), to_string(fabric.node(port.node).guid),
                       port.number.index());
  };
  out("from,from_guid,from_port,to,to_guid,to_port,link,routes,weighted_routes\n");
  for (const auto& [link, routes, weighted] : analysis::link_loads(fabric, routing)) {
    const Port& port = fabric.port(link);
    out(fmt::format("{},{},{},{},{}\n", end_cells(link), end_cells(port.peer),
                    port.link.megabits_per_second() > 0 ? to_string(port.link) : "", routes, weighted));
  }
}

}  // namespace ibweave::api
