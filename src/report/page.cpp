#include "report/page.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "fabric/describe.h"
#include "fabric/workload.h"
#include "support/text.h"
#include "topology/places.h"

namespace ibweave::report {
namespace {

using PageJson = nlohmann::json;

PageJson switch_list(const Fabric& fabric, const topology::Places& places) {
  PageJson list = PageJson::array();
  for (const SwitchId id : fabric.switches()) {
    const topology::Place& place = places.of[id];
    list.push_back({unquoted_name_of(fabric, Fabric::node_of(id)), to_string(fabric.node(id).guid),
                    fabric.endpoint(Fabric::endpoint_of(id)).lid.index(), place.island,
                    place.level ? PageJson(*place.level) : PageJson(), place.pod, place.coordinates});
  }
  return list;
}

PageJson host_list(const Fabric& fabric) {
  PageJson list = PageJson::array();
  for (const EndpointId id : hosts_by_name(fabric)) {
    const Endpoint& host = fabric.endpoint(id);
    list.push_back({unquoted_name_of(fabric, host.node), to_string(host.guid), host.lid.index(),
                    host.home.valid() ? PageJson(host.home.index()) : PageJson(), host.home_port.index(),
                    to_string(fabric.port(host.port).link)});
  }
  return list;
}

PageJson cable_list(const Fabric& fabric, std::span<const PortId> cables) {
  PageJson list = PageJson::array();
  for (const PortId id : cables) {
    const Port& near = fabric.port(id);
    const Port& far = fabric.port(near.peer);
    list.push_back(
        {near.node.index(), near.number.index(), far.node.index(), far.number.index(), to_string(near.link)});
    if (fabric.label(id).empty() && fabric.label(near.peer).empty()) continue;
    for (const PortId end : {id, near.peer}) list.back().push_back(printable(fabric.label(end)));
  }
  return list;
}

/// The switches at these ends: two for a cable between switches, one for a host's.
std::vector<std::size_t> switches_at(const Fabric& fabric, const std::vector<lint::LintEnd>& ends) {
  std::vector<std::size_t> found;
  for (const lint::LintEnd& end : ends) {
    const SwitchId id = fabric.as_switch(fabric.find_node(end.guid));
    if (id.valid()) found.push_back(id.index());
  }
  return found;
}

PageJson finding_data(const Fabric& fabric, const lint::LintFinding& finding) {
  constexpr std::size_t kMostCases = 300;
  PageJson cases = PageJson::array();
  for (const lint::LintCase& one : std::span(finding.cases).first(std::min(finding.cases.size(), kMostCases))) {
    const PageJson marks = PageJson::array({switches_at(fabric, one.ends), switches_at(fabric, one.other_ends)});
    cases.push_back({{"message", one.message}, {"fix", one.fix}, {"marks", marks}});
  }
  return {{"kind", to_string(finding.kind)},
          {"severity", to_string(finding.severity)},
          {"count", finding.cases.size()},
          {"cases", std::move(cases)}};
}

/// A link with any part of a route is not idle.
std::uint64_t whole_routes(double routes) { return static_cast<std::uint64_t>(std::ceil(routes)); }

PageJson port_set_list(const RoutingSheet& sheet) {
  PageJson list = PageJson::array();
  for (const PortSet& ports : sheet.port_sets) {
    PageJson& numbers = list.emplace_back(PageJson::array());
    ports.for_each([&](PortNumber port) { numbers.push_back(port.index()); });
  }
  return list;
}

PageJson routing_data(const Fabric& fabric, std::span<const PortId> cables, const RoutingSheet& sheet) {
  constexpr std::size_t kMostRemarks = 6;
  const verify::TrafficReport& report = sheet.verification.of(verify::Traffic::kBetweenHosts);
  LinkLoads routes(fabric.switch_ports().size());
  for (const analysis::LinkLoad& load : sheet.score.links) routes[load.link] = whole_routes(load.routes);
  std::vector<std::uint64_t> loads;
  for (const PortId id : cables) loads.insert(loads.end(), {routes[id], routes[fabric.port(id).peer]});
  PageJson loop = PageJson::array();
  for (const verify::LoopStep& step : report.credit_loop) {
    const Port& port = fabric.port(step.link);
    loop.push_back({port.node.index(), port.number.index(), step.lane.index()});
  }
  std::vector<std::string> remarks = sheet.remarks;
  if (remarks.size() > kMostRemarks) {
    remarks.resize(kMostRemarks);
    remarks.emplace_back("ibweave check lists more.");
  }
  for (const std::string& text : sheet.verification.premises.assumptions) remarks.push_back("Assumed: " + text);
  return {{"name", printable(sheet.name)},
          {"verdict", to_string(sheet.verdict())},
          {"pairs", report.pairs},
          {"unreachable", report.unreachable_pairs},
          {"unproven", report.unproven_pairs},
          {"disconnected", report.disconnected_pairs},
          {"pathSls", sheet.has_path_sls},
          {"adaptive", sheet.is_adaptive},
          {"portSets", port_set_list(sheet)},
          {"remarks", remarks},
          {"loop", std::move(loop)},
          {"lanes", sheet.verification.lanes},
          {"ebb", sheet.score.ebb.bandwidth},
          {"maxRoutes", whole_routes(sheet.score.max_routes)},
          {"meanHops", sheet.score.mean_hops},
          {"idleLinks", sheet.score.idle_links},
          {"loads", loads},
          {"tables", sheet.packed_tables}};
}

/// What page/data.js reads. Long lists hold arrays rather than objects, for size.
PageJson page_data(const Fabric& fabric, const ReportContent& content) {
  std::vector<PortId> cables = fabric.cables();
  std::erase_if(cables, [&](PortId id) { return !fabric.peer_switch(id).valid(); });
  const topology::Places places = topology::find_places(fabric);
  PageJson findings = PageJson::array();
  for (const lint::LintFinding& finding : lint::merged_by_kind(content.findings))
    findings.push_back(finding_data(fabric, finding));
  PageJson routings = PageJson::array();
  for (const RoutingSheet& sheet : content.routings) routings.push_back(routing_data(fabric, cables, sheet));
  return {{"title", printable(content.title)},
          {"summary", content.counts + "; " + places.shape},
          {"lint", lint::summarise(content.findings)},
          {"findings", std::move(findings)},
          {"routings", std::move(routings)},
          {"switches", switch_list(fabric, places)},
          {"hosts", host_list(fabric)},
          {"cables", cable_list(fabric, cables)}};
}

}  // namespace

void write_report_page(const Fabric& fabric, const ReportContent& content, const formats::TextSink& out) {
  constexpr std::string_view kPage =
#include "page.inc"
      ;
  constexpr std::string_view kMark = "/*DATA*/";
  const std::string data = page_data(fabric, content).dump(-1, ' ', true, PageJson::error_handler_t::replace);
  out(kPage.substr(0, kPage.find(kMark)));
  // In JSON a `<` can only stand in a string. Escaped, no description can end the element that holds the data.
  std::string_view rest = data;
  for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    out(rest.substr(0, at));
    out("\\u003c");
    rest.remove_prefix(at + 1);
  }
  out(rest);
  out(kPage.substr(kPage.find(kMark) + kMark.size()));
}

}  // namespace ibweave::report
