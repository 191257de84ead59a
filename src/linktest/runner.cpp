#include "linktest/runner.h"

#include <set>
#include <string>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::linktest {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/// Means nothing to a shell or a spreadsheet, and is no option.
bool is_plain(std::string_view word) { return !word.empty() && word.find_first_of(".-_") != 0 && is_plain_name(word); }

/// "mlx5_0" of "node7 mlx5_0". "HCA-1" is no device's name.
std::string_view device_name(const Node& node) {
  const std::vector<std::string_view> words = split(node.description, " \t");
  if (words.size() != 2 || !is_plain(words[1])) return {};
  const std::string_view word = words[1];
  const bool fits = is_lower(word.front()) && is_digit(word.back()) && word.find('-') == std::string_view::npos;
  return fits ? word : std::string_view();
}

/// The four cells of a host. A description that several adapters share is taken for the factory's, which names no host.
std::string cells_of(const Fabric& fabric, EndpointId id, std::set<EndpointId>& nameless) {
  const Endpoint& host = fabric.endpoint(id);
  const Node& node = fabric.node(host.node);
  const std::string_view description = trim(node.description);
  const bool is_own = !fabric.has_namesake(host.node) || description == host_name(node);
  const bool named = is_plain(host_name(node)) && is_own && !description.ends_with("Mellanox Technologies");
  if (!named) nameless.insert(id);
  return fmt::format("{},{},{},{}", named ? host_name(node) : "", named ? device_name(node) : "",
                     fabric.port(host.port).number.index(), to_string(node.guid));
}

}  // namespace

void write_plan_csv(const NextHops& routes, const PathSls& sls, std::span<const PlanRow> rows,
                    const formats::TextSink& out, Warnings& warnings) {
  const Fabric& fabric = routes.fabric();
  std::set<EndpointId> nameless;
  std::string text =
      "stage,from_lid,to_lid,from_host,from_device,from_port,from_guid,to_host,to_device,to_port,to_guid,"
      "lid_offset,sl,return_sl,expected_gbps\n";
  for (const auto& [stage, flow] : rows) {
    const Endpoint& from = fabric.endpoint(flow.from);
    const Endpoint& to = fabric.endpoint(fabric.owner(flow.to));
    const double rate = line_rate(fabric, links_of(routes, flow));
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", stage, from.lid.index(), flow.to.index(),
                        cells_of(fabric, flow.from, nameless), cells_of(fabric, fabric.owner(flow.to), nameless),
                        flow.to.index() - to.lid.index(), sls.sl(from.node, flow.to).index(),
                        sls.sl(to.node, from.lid).index(), rate > 0 ? fmt::format("{}", rate) : "");
  }
  out(text);
  if (nameless.empty()) return;
  warnings.add(
      fmt::format("no host name in the description of {}, such as {}, so run.sh cannot run their flows; give "
                  "--node-name-map, or fill the names in in plan.csv",
                  counted(nameless.size(), "port"), name_of(fabric, *nameless.begin())));
}

std::string_view runner_script() {
  return
#include "run_script.inc"
      ;
}

}  // namespace ibweave::linktest
