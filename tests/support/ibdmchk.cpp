#include "testing/ibdmchk.h"

#include <algorithm>

#include <fmt/core.h>

namespace ibweave::test {
namespace {

/// Descriptions are made up, since ibdmchk needs them plain and unique.
std::string cable_end(const Fabric& fabric, PortId id) {
  const Port& port = fabric.port(id);
  const Node& node = fabric.node(port.node);
  const SwitchId self = fabric.as_switch(port.node);
  const Endpoint& endpoint = fabric.endpoint(self.valid() ? Fabric::endpoint_of(self) : port.endpoint);
  return fmt::format(
      "{{ {0} Ports:{1:02X} SystemGUID:{2:016x} NodeGUID:{2:016x} PortGUID:{3:016x} VenID:0002C9 DevID:0000 "
      "Rev:00000000 {{node{4}}} LID:{5:04X} PN:{6:02X} }}",
      self.valid() ? "SW" : "CA", node.port_count, raw(node.guid), raw(endpoint.guid), port.node.index(),
      endpoint.lid.index(), port.number.index());
}

std::string links_as_listed(const Fabric& fabric) {
  std::string text;
  for (const PortId id : fabric.cables()) {
    text +=
        fmt::format("{} {} PHY=4x LOG=ACT SPD=10\n", cable_end(fabric, id), cable_end(fabric, fabric.port(id).peer));
  }
  return text;
}

std::string fdbs(const Fabric& fabric, const ForwardingTables& tables) {
  std::string text;
  for (const SwitchId id : fabric.switches()) {
    text += fmt::format("dump_ucast_routes: Switch {}\n", to_string(fabric.node(id).guid));
    for (const EndpointId endpoint : fabric.endpoints()) {
      const Lid lid = fabric.endpoint(endpoint).lid;
      const PortNumber port = tables.port(id, lid);
      if (port.valid()) text += fmt::format("0x{:04X} : {:03}\n", lid.index(), port.index());
    }
  }
  return text;
}

IbdmchkVerdict verdict_in(std::string_view output, std::size_t ca_ports) {
  const auto says = [&](std::string_view part) { return output.find(part) != std::string_view::npos; };
  if (says("-E- credit loops in routing")) return IbdmchkVerdict::kCreditLoop;
  if (says(" missing paths out of")) return IbdmchkVerdict::kMissingPaths;
  if (says("-E- Some Multicast Groups Routing Check Failed")) return IbdmchkVerdict::kBadMulticast;
  const bool complete = says(fmt::format("-I- Scanned:{} CA to CA paths", ca_ports * (ca_ports - 1)));
  const bool clean = says("-I- no credit loops found") && !says("\n-E-") && !says("\n-W-");
  return complete && clean ? IbdmchkVerdict::kSafe : IbdmchkVerdict::kNone;
}

}  // namespace

IbdmchkResult run_ibdmchk(const Fabric& fabric, const Arguments& arguments) {
  // Debian's build crashes after either verdict, so the status says nothing.
  const Outcome outcome = run(Arguments{"ibdmchk"} + arguments);
  const std::string output = outcome.out + outcome.err;
  return {verdict_in(output, fabric.endpoints().size() - fabric.switches().size()), output};
}

IbdmchkResult run_ibdmchk(const Fabric& fabric, const ForwardingTables& tables, const Arguments& more) {
  const TempDir dir;
  Arguments files = {"-s", dir.write("subnet.lst", links_as_listed(fabric)), "-f",
                     dir.write("fdbs", fdbs(fabric, tables))};
  if (std::ranges::count(more, "-m") == 0) files = files + Arguments{"-m", "/dev/null"};
  return run_ibdmchk(fabric, files + more);
}

}  // namespace ibweave::test
