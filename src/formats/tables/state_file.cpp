#include "formats/tables/state_file.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>
#include <span>
#include <vector>

#include <fmt/core.h>
#include <zlib.h>

#include "formats/topology/fabric_file.h"
#include "formats/topology/fabric_writers.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kStateHeading = "ibweave state ";
constexpr std::string_view kStateVersion = "2";
constexpr std::size_t kLargestPart = std::size_t{1} << 30;
constexpr std::uint8_t kNoRow = 0xff;
constexpr std::uint32_t kEmptyPlace = UINT32_MAX;

using Numbers = std::vector<std::uint32_t>;

template <class Items>
void write_part(const Items& items, const TextSink& out) {
  const std::span plain = std::as_bytes(std::span(items));
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
                plain.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc();
  out(fmt::format("{} {}\n", plain.size(), size));
  out(std::string_view(packed).substr(0, size));
}

template <class Ids>
Numbers numbers_of(const Ids& ids) {
  Numbers numbers;
  numbers.reserve(ids.size());
  for (const auto id : ids) numbers.push_back(id.valid() ? static_cast<std::uint32_t>(id.index()) : kEmptyPlace);
  return numbers;
}

/// Sixteen lanes for each pair of ports; nothing for a switch without rows.
std::vector<std::uint8_t> sl2vl_bytes(const Fabric& fabric, const Sl2VlTables& tables, SwitchId id) {
  std::vector<std::uint8_t> bytes;
  const IdRange<PortNumber> ports(0, tables.has_rows(id) ? fabric.ports(id).size() : 0);
  for (const PortNumber in : ports) {
    for (const PortNumber out : ports) {
      const std::optional row = tables.map(id, in, out);
      for (const Sl sl : IdRange<Sl>(0, kSlCount))
        bytes.push_back(row ? static_cast<std::uint8_t>(row->lane(sl).index()) : kNoRow);
    }
  }
  return bytes;
}

/// The class of each node and of each LID, and then for each class of LIDs the SL from each class of nodes.
void write_sl_parts(const Fabric& fabric, const PathSls& sls, const TextSink& out) {
  Numbers sources;
  Numbers destinations;
  if (!sls.all_zero()) {
    for (const NodeId id : fabric.nodes()) sources.push_back(sls.source_class(id));
    for (const Lid lid : IdRange<Lid>(0, fabric.top_lid().index() + 1))
      destinations.push_back(sls.destination_class(lid));
  }
  write_part(sources, out);
  write_part(destinations, out);
  if (sls.all_zero()) return;
  for (PathSls::Class to = 0, last = std::ranges::max(destinations); to <= last; ++to) write_part(sls.row(to), out);
}

class StateReader {
 public:
  explicit StateReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
    if (!file_) throw_system_error(path_, "open it", "check its name and permissions");
  }

  SavedState read() {
    const std::string heading = line();
    require(heading.starts_with(kStateHeading));
    if (heading.substr(kStateHeading.size()) != kStateVersion)
      throw InputError({path_, 1}, fmt::format("{} is of a later release", excerpt(heading)), "upgrade ibweave");
    std::string options = text();
    LineScanner scanner(path_, open_text(text()));
    Warnings given_when_it_was_routed;
    Fabric fabric = read_fabric(scanner, given_when_it_was_routed);
    Routing routing{ForwardingTables(fabric)};
    for (const SwitchId id : fabric.switches())
      std::ranges::copy(exactly<PortNumber>(routing.tables.row(id).size()), routing.tables.row(id).begin());
    for (const SwitchId id : fabric.switches()) read_sl2vl_rows(fabric, id, routing.sl2vl);
    routing.path_sls = path_sls(fabric);
    for (const std::uint32_t number : part<std::uint32_t>()) {
      require(number == kEmptyPlace || number < fabric.endpoints().size());
      routing.host_order.push_back(number == kEmptyPlace ? EndpointId() : EndpointId(number));
    }
    for (const std::uint32_t number : part<std::uint32_t>()) {
      require(number < fabric.switch_ports().size());
      routing.escape_tree.emplace_back(number);
    }
    return {std::move(options), std::move(fabric), std::move(routing)};
  }

 private:
  void require(bool condition) const {
    if (!condition)
      throw InputError({path_}, "the file is damaged or cut short", "the plugin writes it anew when it routes");
  }

  std::string line() {
    std::array<char, 64> buffer{};
    require(file_.getline(buffer.data(), buffer.size()).good());
    return buffer.data();
  }

  template <class Item>
  std::vector<Item> part() {
    const std::string sizes = line();
    const std::vector<std::string_view> words = split(sizes, " ");
    require(words.size() == 2);
    const std::size_t plain = parse_unsigned(words[0]).value_or(SIZE_MAX);
    const std::size_t packed = parse_unsigned(words[1]).value_or(SIZE_MAX);
    require(plain <= kLargestPart && packed <= compressBound(plain) && plain % sizeof(Item) == 0);
    std::string bytes(packed, '\0');
    require(file_.read(bytes.data(), std::ssize(bytes)).good());
    std::vector<Item> items(plain / sizeof(Item));
    uLongf size = plain;
    require(uncompress(reinterpret_cast<Bytef*>(items.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                       packed) == Z_OK &&
            size == plain);
    return items;
  }

  template <class Item>
  std::vector<Item> exactly(std::size_t count) {
    std::vector<Item> items = part<Item>();
    require(items.size() == count);
    return items;
  }

  std::string text() {
    const std::vector<char> characters = part<char>();
    return {characters.begin(), characters.end()};
  }

  void read_sl2vl_rows(const Fabric& fabric, SwitchId id, Sl2VlTables& tables) {
    const std::vector<std::uint8_t> bytes = part<std::uint8_t>();
    const std::size_t ports = fabric.ports(id).size();
    require(bytes.empty() || bytes.size() == ports * ports * kSlCount);
    for (std::size_t row = 0; row < bytes.size() / kSlCount; ++row) {
      if (bytes[row * kSlCount] == kNoRow) continue;
      LaneMap map;
      for (const Sl sl : IdRange<Sl>(0, kSlCount)) map.set(sl, Lane(bytes[row * kSlCount + sl.index()] % kSlCount));
      tables.set(fabric, id, PortNumber(row / ports), PortNumber(row % ports), map);
    }
  }

  /// An engine may leave a few classes without a member.
  template <class Member>
  IdVector<Member, PathSls::Class> classes(const Numbers& numbers, std::size_t members) const {
    require(numbers.size() == members && std::ranges::max(numbers) <= 2 * members);
    IdVector<Member, PathSls::Class> class_of;
    for (const std::uint32_t number : numbers) class_of.add(number);
    return class_of;
  }

  PathSls path_sls(const Fabric& fabric) {
    const Numbers sources = part<std::uint32_t>();
    const Numbers destinations = part<std::uint32_t>();
    if (sources.empty()) return {};
    PathSls sls(classes<NodeId>(sources, fabric.nodes().size()),
                classes<Lid>(destinations, fabric.top_lid().index() + 1));
    for (PathSls::Class to = 0, last = std::ranges::max(destinations); to <= last; ++to) {
      const std::vector<Sl> row = exactly<Sl>(sls.row(to).size());
      require(std::ranges::max(row).index() < kSlCount);
      for (PathSls::Class from = 0; from < row.size(); ++from) sls.set(from, to, row[from]);
    }
    return sls;
  }

  std::string path_;
  std::ifstream file_;
};

}  // namespace

void write_state(std::string_view options, const Fabric& fabric, const Routing& routing, const TextSink& out) {
  out(fmt::format("{}{}\n", kStateHeading, kStateVersion));
  write_part(options, out);
  std::string topology;
  write_ibnetdiscover(fabric, "as it was routed", [&](std::string_view text) { topology += text; });
  write_part(topology, out);
  for (const SwitchId id : fabric.switches()) write_part(routing.tables.row(id), out);
  for (const SwitchId id : fabric.switches()) write_part(sl2vl_bytes(fabric, routing.sl2vl, id), out);
  write_sl_parts(fabric, routing.path_sls, out);
  write_part(numbers_of(routing.host_order), out);
  write_part(numbers_of(routing.escape_tree), out);
}

SavedState read_state(const std::string& path) { return StateReader(path).read(); }

std::string find_state_file(const std::string& tables) {
  const std::filesystem::path path(tables);
  if (path.filename() == kStateFileName) return tables;
  std::error_code error;
  const bool is_there = exists(path / kStateFileName, error) && !exists(path / "opensm-lfts.dump", error);
  return is_there ? (path / kStateFileName).string() : "";
}

}  // namespace ibweave::formats
