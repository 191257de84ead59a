#include "report/routing_sheet.h"

#include <algorithm>

#include <zlib.h>

#include "fabric/workload.h"

namespace ibweave::report {
namespace {

using Bytes = std::vector<Bytef>;

std::string base64(const Bytes& bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    std::size_t group = 0;
    for (std::size_t i = at; i < at + 3; ++i) group = group << 8 | (i < bytes.size() ? bytes[i] : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += at + i <= bytes.size() ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string pack(const Fabric& fabric, const Routing& routing, bool adapts, std::size_t room) {
  constexpr std::size_t kMostBytes = 40'000'000;  // the browser unpacks them all
  constexpr int kEffort = 4;
  const std::vector<EndpointId> hosts = hosts_by_name(fabric);
  const std::size_t bytes = fabric.switches().size() * hosts.size() * (adapts ? 3 : 1);
  if (bytes > kMostBytes || (adapts && routing.groups.sets().size() > UINT16_MAX)) return {};
  Bytes entries;
  entries.reserve(bytes);
  const auto add_all = [&](auto byte_of) {
    for (const SwitchId id : fabric.switches()) {
      for (const EndpointId host : hosts) entries.push_back(static_cast<Bytef>(byte_of(id, fabric.endpoint(host).lid)));
    }
  };
  add_all([&](SwitchId id, Lid lid) { return routing.tables.port(id, lid).index(); });
  for (unsigned shift = 0; adapts && shift < 16; shift += 8)
    add_all([&](SwitchId id, Lid lid) { return routing.groups.group(id, lid).ports.index() >> shift; });
  Bytes packed(std::min<std::size_t>(compressBound(entries.size()), room / 4 * 3));
  uLongf size = packed.size();
  if (compress2(packed.data(), &size, entries.data(), entries.size(), kEffort) != Z_OK) return {};
  packed.resize(size);
  return base64(packed);
}

}  // namespace

RoutingSheet make_routing_sheet(const Fabric& fabric, std::string name, const Routing& routing, std::size_t routings,
                                const verify::VerifyOptions& options) {
  constexpr std::size_t kRoomForTables = 12'000'000;
  const bool adapts = routing.adapts(fabric);
  RoutingSheet sheet{.name = std::move(name),
                     .verification = verify::verify(fabric, routing, options),
                     .score = analysis::score_routing(fabric, routing, {}),
                     .has_path_sls = !routing.path_sls.all_zero(),
                     .packed_tables = pack(fabric, routing, adapts, kRoomForTables / routings)};
  if (adapts && !sheet.packed_tables.empty()) {
    for (const PortSetId set : routing.groups.sets()) sheet.port_sets.push_back(routing.groups.ports(set));
  }
  sheet.is_adaptive = adapts;
  sheet.remarks = sheet.verification.premises.open_for(verify::Traffic::kBetweenHosts);
  return sheet;
}

}  // namespace ibweave::report
