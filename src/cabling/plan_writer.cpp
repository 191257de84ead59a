#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "cabling/panel.h"
#include "cabling/sheet.h"
#include "fabric/describe.h"
#include "fabric/inactive_cables.h"

namespace ibweave::cabling {

void write_cables(const Fabric& captured, const formats::TextSink& out) {
  std::optional<Fabric> storage;
  const Fabric& fabric = as_cabled(captured, storage);
  const Panel panel(fabric, {});
  const auto key_of = [&](PortId port) {
    const Node& node = fabric.node(fabric.port(port).node);
    return std::tuple(node.kind == NodeKind::kSwitch, natural_order_key(node.description), port);
  };
  std::vector<decltype(key_of({}))> starts;
  for (const PortId port : fabric.ports()) {
    const PortId far = panel.far_socket(port);
    if (far.valid() && port < far && !panel.is_internal(port)) starts.push_back(std::min(key_of(port), key_of(far)));
  }
  std::ranges::sort(starts);
  out("StartDevice,StartPort,EndDevice,EndPort,Link\n");
  for (const auto& start : starts) {
    const PortId port = std::get<PortId>(start);
    const PlannedEnd near = panel.words_for(port);
    const PlannedEnd far = panel.words_for(panel.far_socket(port));
    const Link& link = fabric.port(port).link;
    out(fmt::format("{},{},{},{},{}\n", csv_cell(near.device), csv_cell(near.port), csv_cell(far.device),
                    csv_cell(far.port), link.megabits_per_second() > 0 ? to_string(link) : ""));
  }
}

}  // namespace ibweave::cabling
