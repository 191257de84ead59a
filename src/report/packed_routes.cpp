#include "report/packed_routes.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include <zlib.h>

#include "report/fabric_data.h"
#include "topology/places.h"

namespace ibweave::report {
namespace {

using Bytes = std::vector<Bytef>;

constexpr std::size_t kMostBytes = 40'000'000;  // the browser unpacks them all
constexpr std::string_view kHexDigits = "0123456789abcdef";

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

std::optional<std::string> pack(const Bytes& bytes, std::size_t room) {
  constexpr int kEffort = 4;
  Bytes packed(std::min<std::size_t>(compressBound(bytes.size()), room / 4 * 3));
  uLongf size = packed.size();
  if (compress2(packed.data(), &size, bytes.data(), bytes.size(), kEffort) != Z_OK) return std::nullopt;
  packed.resize(size);
  return base64(packed);
}

/// The first LIDs of hosts come first. Neighbours in the fabric have like routes, so side by side they pack best.
std::vector<Lid> lids_by_place(const Fabric& fabric, std::vector<Lid> lids) {
  const topology::Places places = topology::find_places(fabric);
  std::ranges::stable_sort(lids, {}, [&](Lid lid) {
    const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
    const bool has_home = owner.home.valid();
    return std::tuple(!owner.is_host() || owner.lid != lid, has_home ? places.of[owner.home].level.value_or(0) : 0,
                      has_home ? places.of[owner.home].pod : 0, owner.home, owner.home_port);
  });
  return lids;
}

std::optional<std::string> pack_tables(const Fabric& fabric, const Routing& routing, bool adapts,
                                       std::span<const Lid> lids, std::size_t room) {
  const std::size_t bytes = fabric.switches().size() * lids.size() * (adapts ? 3 : 1);
  if (bytes > kMostBytes || (adapts && routing.groups.sets().size() > UINT16_MAX)) return std::nullopt;
  Bytes entries;
  entries.reserve(bytes);
  const auto add_all = [&](auto byte_of) {
    for (const SwitchId id : fabric.switches()) {
      for (const Lid lid : lids) entries.push_back(static_cast<Bytef>(byte_of(id, lid)));
    }
  };
  add_all([&](SwitchId id, Lid lid) { return routing.tables.port(id, lid).index(); });
  for (unsigned shift = 0; adapts && shift < 16; shift += 8)
    add_all([&](SwitchId id, Lid lid) { return routing.groups.group(id, lid).ports.index() >> shift; });
  return pack(entries, room);
}

/// `sls[toClass[lid]][fromClass[lid]]` is a hexadecimal digit. Nothing if there are too many.
std::optional<PageJson> path_sl_data(const Fabric& fabric, const PathSls& sls) {
  std::vector<PathSls::Class> from_class(fabric.top_lid().index() + 1);
  std::vector<std::size_t> to_class(from_class.size());
  std::map<PathSls::Class, std::size_t> place_of;
  std::vector<std::string> rows;
  for (const Lid lid : lids_in_use(fabric)) {
    from_class[lid.index()] = sls.source_class(fabric.endpoint(fabric.owner(lid)).node);
    const auto [known, is_new] = place_of.emplace(sls.destination_class(lid), rows.size());
    to_class[lid.index()] = known->second;
    if (!is_new) continue;
    std::string& row = rows.emplace_back();
    for (const Sl sl : sls.row(known->first)) row += kHexDigits[sl.index()];
    if (rows.size() * row.size() > kMostBytes) return std::nullopt;
  }
  return PageJson{{"fromClass", from_class}, {"toClass", to_class}, {"sls", rows}};
}

/// By input port and then output port, a digit for each of the first `sls`; `?` where the row is missing.
std::string sl2vl_text(const Fabric& fabric, const Sl2VlTables& sl2vl, SwitchId id, std::size_t sls) {
  std::string text;
  const IdRange<PortNumber> numbers(0, sl2vl.has_rows(id) ? fabric.ports(id).size() : 0);
  for (const PortNumber in : numbers) {
    for (const PortNumber out : numbers) {
      const std::optional<LaneMap> map = sl2vl.map(id, in, out);
      for (const Sl sl : IdRange<Sl>(0, sls)) text += map ? kHexDigits[map->lane(sl).index()] : '?';
    }
  }
  return text;
}

std::optional<std::string> pack_lanes(const Fabric& fabric, const Routing& routing, std::size_t room) {
  if (!routing.needs_lanes()) return "";
  std::optional data = routing.path_sls.all_zero() ? PageJson::object() : path_sl_data(fabric, routing.path_sls);
  if (!data) return std::nullopt;
  const std::size_t sls = routing.path_sls.highest().index() + 1;
  (*data)["slCount"] = sls;
  for (const SwitchId id : fabric.switches()) {
    (*data)["sl2vl"].push_back(sl2vl_text(fabric, routing.sl2vl, id, sls));
    PageJson& counts = (*data)["dataLanes"].emplace_back();
    for (const PortId port : fabric.ports(id)) counts.push_back(fabric.port(port).link.data_lanes);
  }
  const std::string text = data->dump();
  return text.size() > 2 * kMostBytes ? std::nullopt : pack({text.begin(), text.end()}, room);
}

Lid first_unknown(const ForwardingTables& tables, SwitchId id, std::span<const Lid> rising_lids) {
  if (!tables.is_partial(id)) return {};
  for (const Lid lid : rising_lids) {
    if (tables.is_unknown(id, lid)) return lid;
  }
  return {};
}

}  // namespace

PackedRoutes pack_routes(const Fabric& fabric, const Routing& routing, bool adapts, std::size_t room) {
  if (fabric.switches().size() * fabric.hosts().size() > kMostBytes) return {};
  const std::optional lanes = pack_lanes(fabric, routing, room);
  if (!lanes) return {};
  const std::vector<Lid> rising_lids = lids_in_use(fabric);
  const std::vector<Lid> lids = lids_by_place(fabric, rising_lids);
  for (const std::size_t width : {lids.size(), fabric.hosts().size()}) {
    std::optional tables = pack_tables(fabric, routing, adapts, std::span(lids).first(width), room - lanes->size());
    if (!tables) continue;
    PackedRoutes packed{.lids = {lids.begin(), lids.begin() + static_cast<std::ptrdiff_t>(width)},
                        .tables = std::move(*tables),
                        .lanes = *lanes};
    for (const SwitchId id : fabric.switches())
      packed.unknown_from.push_back(first_unknown(routing.tables, id, rising_lids));
    if (!adapts) return packed;
    for (const PortSetId set : routing.groups.sets()) packed.port_sets.push_back(routing.groups.ports(set));
    return packed;
  }
  return {};
}

}  // namespace ibweave::report
