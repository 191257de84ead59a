#include "formats/tables/mcfdbs_writer.h"

#include <string>

#include <fmt/core.h>

namespace ibweave::formats {

void write_mcfdbs(const Fabric& fabric, std::span<const MulticastTree> trees, const TextSink& out) {
  IdVector<SwitchId, std::string> rows(fabric.switches().size());
  for (const MulticastTree& tree : trees) {
    SwitchId last;
    for (const PortId id : tree.ports) {
      const SwitchId at = fabric.as_switch(fabric.port(id).node);
      if (at != last) rows[at] += fmt::format("\n0x{:04X} :", tree.mlid.index());
      rows[at] += fmt::format(" 0x{:03X} ", fabric.port(id).number.index());
      last = at;
    }
  }
  for (const SwitchId id : fabric.switches()) {
    if (rows[id].empty()) continue;
    out(fmt::format("\nSwitch {}\nLID    : Out Port(s){}\n", to_string(fabric.node(id).guid), rows[id]));
  }
}

}  // namespace ibweave::formats
