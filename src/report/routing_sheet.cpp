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

std::string pack(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> hosts,
                 std::size_t room) {
  constexpr std::size_t kMostEntries = 40'000'000;  // the browser unpacks them all
  constexpr int kEffort = 4;
  if (fabric.switches().size() * hosts.size() > kMostEntries) return {};
  Bytes entries;
  entries.reserve(fabric.switches().size() * hosts.size());
  for (const SwitchId id : fabric.switches()) {
    for (const EndpointId host : hosts)
      entries.push_back(static_cast<Bytef>(tables.port(id, fabric.endpoint(host).lid).index()));
  }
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
  const std::vector<EndpointId> hosts = hosts_by_name(fabric);
  RoutingSheet sheet{.name = std::move(name),
                     .verification = verify::verify(fabric, routing, options),
                     .score = analysis::score_tables(fabric, routing.tables, {}),
                     .has_path_sls = !routing.path_sls.all_zero(),
                     .packed_tables = pack(fabric, routing.tables, hosts, kRoomForTables / routings)};
  sheet.remarks = sheet.verification.premises.open_for(verify::Traffic::kBetweenHosts);
  return sheet;
}

}  // namespace ibweave::report
