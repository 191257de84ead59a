#include "formats/text/file_kinds.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>
#include <fnmatch.h>

#include "formats/topology/fabric_readers.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

struct KindSign {
  std::string_view name;
  /// Shell patterns with `|` between, for a line whose words have one blank between them. Case does not matter.
  std::string_view patterns;
};

/// The most telling come first: a list of GUIDs looks like the start of many files.
constexpr auto kSignatures = std::to_array<KindSign>({
    {"adaptive routing tables (ibdiagnet2.far)", "Groups Definition*|LFT Definition*|dump_ar*Switch*"},
    {"forwarding tables", "Unicast lids *|*dump_ucast_routes: *"},
    {"multicast tables", "0x[c-f]??? : 0x*|Multicast mlids *"},
    {"OpenSM's hop tables (opensm-lid-matrix.dump)", "Switch: guid 0x*"},
    {"SL2VL tables", "* 0x*, base LID [0-9]*|0x* [0-9]* [0-9]* 0x?? 0x?? 0x?? *|ports: in *, out *:*"},
    {"a list of nodes, as from ibswitches, ibhosts or ibnodes", "*: 0x* ports [0-9]*\"*"},
    {"port counters from ibqueryerrors", "Errors for *|Data Counters for *|GUID 0x* port *: \\[*|Link info:*"},
    {"port counters from perfquery", "PortSelect:..*"},
    {"ibdiagnet's counters or cable data (ibdiagnet2.pm, .cables)", "Port=[0-9]* Lid=0x* GUID=0x*"},
    {"ibdiagnet's error rates (ibdiagnet2.net_dump_ext)", "*: Raw BER :*"},
    {"ibdiagnet's data on nodes (ibdiagnet2.nodes_info)", "Node Name=*"},
    {"counters for Prometheus", "infiniband_*{*} *|Port*{*guid=*} *"},
    {"a route from ibtracert", "From * {0x*} portnum *"},
    {"the state of one host's adapters, as from ibstat or ibv_devinfo",
     "CA '*'|Switch '*'|Infiniband device '*|hca_id:*|device node GUID|* port [0-9]* ==> * (*)"},
    {"the output of sminfo", "sminfo: sm lid *"},
    {"the output of saquery", "*Record dump:"},
    {"the output of smpquery or a like query", "[a-z]*:.....*"},
    {"OpenSM's log", "* \\[*\\] 0x?? -> *"},
    {"the log of ibdiagnet or ibdmchk", "-[IWE]- *|Load Plugins from*"},
    {"OpenSM's options (opensm.conf)", "routing_engine *|sm_priority *|m_key *|subnet_prefix *|sweep_interval *"},
    {"OpenSM's partitions (partitions.conf)", "Default=0x*|*=0x*, ipoib*"},
    {"OpenSM's SA database (opensm-sa.dump)", "MC Group 0x*|Service Record: *|InformInfo Record: *"},
    {"OpenSM's cache of neighbours", "0x*:[0-9]* 0x*:[0-9]*"},
    {"a policy file of NVIDIA's subnet manager, or a QoS policy", "port-group|port-groups|qos-levels|qos-ulps"},
    {"the layout of a torus (torus-2QoS.conf)", "[xyz][pm]_link *"},
    {"a system type of ibdm (.ibnl)", "TOPSYSTEM *|NODE SW [0-9]* *"},
    {"a fabric", "*P[0-9]* -*> * * *|DR path * -> new *"},
    {"a cabling plan in CSV", "*StartDevice*,*|*,Port [0-9]*,*|0x*,[0-9]*,0x*,[0-9]*,*"},
    {"Slurm's topology", "SwitchName=*|BlockName=*|- topology:*"},
    {"a Graphviz graph", "graph *{*|digraph *{*"},
    {"HTML or XML", "<!DOCTYPE*|<\\?xml*|<html*"},
    {"JSON", "{|\\[|{\"*|\\[{*"},
    {"OpenSM's cache of LIDs (guid2lid)", "0x???????????????? 0x???? 0x????"},
    {"OpenSM's cache of keys (guid2mkey)", "0x???????????????? 0x????????????????"},
    {"a node name map", "0x?????* \"*\"*"},
    {"a host order (opensm-ftree-ca-order.dump)", "0x???? [a-z]*"},
    {"a list of GUIDs, such as roots or path SLs", "0x????????*"},
});

}  // namespace

std::optional<FileKind> guess_file_kind(std::span<const std::string> lines) {
  const auto fabric =
      std::ranges::find_if(lines, [](std::string_view line) { return reader_for(line, {}) != nullptr; });
  if (fabric != lines.end()) return FileKind{"a fabric", static_cast<std::size_t>(fabric - lines.begin())};

  std::vector<std::string> spaced;
  spaced.reserve(lines.size());
  for (const std::string& line : lines) spaced.push_back(fmt::format("{}", fmt::join(split(line, " \t"), " ")));
  for (const auto& [name, patterns] : kSignatures) {
    for (const std::string_view piece : split(patterns, "|")) {
      const std::string pattern(piece);
      for (std::size_t i = 0; i < spaced.size(); ++i) {
        if (fnmatch(pattern.c_str(), spaced[i].c_str(), FNM_CASEFOLD) == 0) return FileKind{name, i};
      }
    }
  }
  return std::nullopt;
}

}  // namespace ibweave::formats
