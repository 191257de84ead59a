#include "report/page.h"

#include <algorithm>
#include <cmath>

#include "report/fabric_data.h"
#include "report/finding_data.h"
#include "support/text.h"

namespace ibweave::report {
namespace {

/// A link with any part of a route is not idle.
std::uint64_t whole_routes(double routes) { return static_cast<std::uint64_t>(std::ceil(routes)); }

/// Both directions of each cable.
std::vector<std::uint64_t> load_list(const Fabric& fabric, const analysis::Score& score) {
  LinkLoads routes(fabric.switch_ports().size());
  for (const analysis::LinkLoad& load : score.links) routes[load.link] = whole_routes(load.routes);
  std::vector<std::uint64_t> loads;
  for (const PortId id : cables_between_switches(fabric))
    loads.insert(loads.end(), {routes[id], routes[fabric.port(id).peer]});
  return loads;
}

PageJson routes_data(const PackedRoutes& routes) {
  PageJson port_sets = PageJson::array();
  for (const PortSet& ports : routes.port_sets) {
    PageJson& numbers = port_sets.emplace_back(PageJson::array());
    ports.for_each([&](PortNumber port) { numbers.push_back(port.index()); });
  }
  const auto numbers_of = [](const std::vector<Lid>& lids) {
    PageJson list = PageJson::array();
    for (const Lid lid : lids) list.push_back(lid.index());
    return list;
  };
  return {{"lids", numbers_of(routes.lids)},
          {"tables", routes.tables},
          {"portSets", std::move(port_sets)},
          {"unknownFrom", numbers_of(routes.unknown_from)},
          {"lanes", routes.lanes}};
}

PageJson routing_data(const Fabric& fabric, const RoutingSheet& sheet) {
  constexpr std::size_t kMostRemarks = 6;
  const verify::TrafficReport& report = sheet.verification.of(verify::Traffic::kBetweenHosts);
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
          {"caveat", sheet.caveat},
          {"remarks", remarks},
          {"loop", std::move(loop)},
          {"lanes", sheet.verification.lanes},
          {"ebb", sheet.score.ebb.bandwidth},
          {"maxRoutes", whole_routes(sheet.score.max_routes)},
          {"meanHops", sheet.score.mean_hops},
          {"idleLinks", sheet.score.idle_links},
          {"loads", load_list(fabric, sheet.score)},
          {"routes", routes_data(sheet.routes)}};
}

/// What page/data.js reads.
PageJson page_data(const Fabric& fabric, const ReportContent& content) {
  PageJson routings = PageJson::array();
  for (const RoutingSheet& sheet : content.routings) routings.push_back(routing_data(fabric, sheet));
  PageJson data = fabric_data(fabric);
  data.update({{"title", printable(content.title)},
               {"counts", content.counts},
               {"lint", lint::summarise(content.findings)},
               {"plan", content.plan},
               {"findings", finding_list(fabric, content.findings)},
               {"errors", content.errors ? error_list(fabric, *content.errors) : PageJson()},
               {"model",
                {{"loads", load_list(fabric, content.model)},
                 {"maxRoutes", whole_routes(content.model.max_routes)},
                 {"caveat", content.model_caveat}}},
               {"routings", std::move(routings)}});
  return data;
}

}  // namespace

void write_report_page(const Fabric& fabric, const ReportContent& content, const formats::TextSink& out) {
  const std::string_view page =
#include "page.inc"
      ;
  constexpr std::string_view kMark = "/*DATA*/";
  const std::string data = page_data(fabric, content).dump(-1, ' ', true, PageJson::error_handler_t::replace);
  out(page.substr(0, page.find(kMark)));
  // In JSON a `<` can only stand in a string. Escaped, no description can end the element that holds the data.
  std::string_view rest = data;
  for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    out(rest.substr(0, at));
    out("\\u003c");
    rest.remove_prefix(at + 1);
  }
  out(rest);
  out(page.substr(page.find(kMark) + kMark.size()));
}

}  // namespace ibweave::report
