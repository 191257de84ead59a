#include "report/page.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "fabric/describe.h"
#include "support/text.h"
#include "topology/places.h"

namespace ibweave::report {
namespace {

using PageJson = nlohmann::json;

/// What page/data.js reads. Long lists hold arrays rather than objects, for size.
class PageData {
 public:
  explicit PageData(const Fabric& fabric) : fabric_(fabric), cables_(fabric.cables()) {
    std::erase_if(cables_, [&](PortId id) { return !fabric.peer_switch(id).valid(); });
  }

  [[nodiscard]] PageJson of(const ReportContent& content) const {
    const topology::Places places = topology::find_places(fabric_);
    PageJson findings = PageJson::array();
    for (const lint::LintFinding& finding : lint::merged_by_kind(content.findings)) findings.push_back(of(finding));
    PageJson routings = PageJson::array();
    for (const RoutingSheet& sheet : content.routings) routings.push_back(of(sheet));
    return {{"title", printable(content.title)},
            {"summary", content.counts + "; " + places.shape},
            {"lint", lint::summarise(content.findings)},
            {"findings", std::move(findings)},
            {"routings", std::move(routings)},
            {"switches", switches(places)},
            {"hosts", hosts()},
            {"cables", cables()}};
  }

 private:
  [[nodiscard]] PageJson switches(const topology::Places& places) const {
    PageJson list = PageJson::array();
    for (const SwitchId id : fabric_.switches()) {
      const topology::Place& place = places.of[id];
      list.push_back({unquoted_name_of(fabric_, Fabric::node_of(id)), to_string(fabric_.node(id).guid),
                      fabric_.endpoint(Fabric::endpoint_of(id)).lid.index(), place.island,
                      place.level ? PageJson(*place.level) : PageJson(), place.pod, place.coordinates});
    }
    return list;
  }

  [[nodiscard]] PageJson hosts() const {
    PageJson list = PageJson::array();
    for (const EndpointId id : analysis::hosts_by_name(fabric_)) {
      const Endpoint& host = fabric_.endpoint(id);
      list.push_back({unquoted_name_of(fabric_, host.node), to_string(host.guid), host.lid.index(),
                      host.home.valid() ? PageJson(host.home.index()) : PageJson(), host.home_port.index(),
                      to_string(fabric_.port(host.port).link)});
    }
    return list;
  }

  [[nodiscard]] PageJson cables() const {
    PageJson list = PageJson::array();
    for (const PortId id : cables_) {
      const Port& near = fabric_.port(id);
      const Port& far = fabric_.port(near.peer);
      list.push_back(
          {near.node.index(), near.number.index(), far.node.index(), far.number.index(), to_string(near.link)});
      if (fabric_.label(id).empty() && fabric_.label(near.peer).empty()) continue;
      for (const PortId end : {id, near.peer}) list.back().push_back(printable(fabric_.label(end)));
    }
    return list;
  }

  /// The switches at these ends: two for a cable between switches, one for a host's.
  [[nodiscard]] std::vector<std::size_t> switches_at(const std::vector<lint::LintEnd>& ends) const {
    std::vector<std::size_t> found;
    for (const lint::LintEnd& end : ends) {
      const SwitchId id = fabric_.as_switch(fabric_.find_node(end.guid));
      if (id.valid()) found.push_back(id.index());
    }
    return found;
  }

  [[nodiscard]] PageJson of(const lint::LintFinding& finding) const {
    constexpr std::size_t kMostCases = 300;
    PageJson cases = PageJson::array();
    for (const lint::LintCase& one : std::span(finding.cases).first(std::min(finding.cases.size(), kMostCases))) {
      const PageJson marks = PageJson::array({switches_at(one.ends), switches_at(one.other_ends)});
      cases.push_back({{"message", one.message}, {"fix", one.fix}, {"marks", marks}});
    }
    return {{"kind", to_string(finding.kind)},
            {"severity", to_string(finding.severity)},
            {"count", finding.cases.size()},
            {"cases", std::move(cases)}};
  }

  [[nodiscard]] PageJson of(const RoutingSheet& sheet) const {
    constexpr std::size_t kMostRemarks = 6;
    const verify::TrafficReport& report = sheet.verification.of(verify::Traffic::kBetweenHosts);
    LinkLoads routes(fabric_.switch_ports().size());
    for (const analysis::LinkLoad& load : sheet.score.links) routes[load.link] = load.routes;
    std::vector<std::uint64_t> loads;
    for (const PortId id : cables_) loads.insert(loads.end(), {routes[id], routes[fabric_.port(id).peer]});
    PageJson loop = PageJson::array();
    for (const verify::LoopStep& step : report.credit_loop) {
      const Port& port = fabric_.port(step.link);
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
            {"remarks", remarks},
            {"loop", std::move(loop)},
            {"lanes", sheet.verification.lanes},
            {"ebb", sheet.score.ebb.bandwidth},
            {"maxRoutes", sheet.score.max_routes},
            {"meanHops", sheet.score.mean_hops},
            {"idleLinks", sheet.score.idle_links},
            {"loads", loads},
            {"tables", sheet.packed_tables}};
  }

  const Fabric& fabric_;
  std::vector<PortId> cables_;  // between switches
};

}  // namespace

void write_report_page(const Fabric& fabric, const ReportContent& content, const formats::TextSink& out) {
  constexpr std::string_view kPage =
#include "page.inc"
      ;
  constexpr std::string_view kMark = "/*DATA*/";
  const std::string data = PageData(fabric).of(content).dump(-1, ' ', true, PageJson::error_handler_t::replace);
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
