// Records of `key=0x…` lines, a node line and its port lines. ibnetdiscover_syntax.h takes the last two apart.
#include <algorithm>
#include <array>
#include <filesystem>
#include <memory_resource>
#include <optional>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/ibnetdiscover_syntax.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::size_t kMaxIncludedFiles = 1000;
constexpr std::size_t kMaxIncludeDepth = 8;

/// The key of a `key=0x…` line that precedes a node, or nothing.
std::string_view preamble_key(std::string_view line) {
  for (const std::string_view key : {"vendid=", "devid=", "sysimgguid=", "switchguid=", "caguid=", "rtguid="}) {
    if (line.starts_with(key)) return key;
  }
  return {};
}

bool is_chassis_heading(std::string_view line) {
  Cursor cursor(line);
  return (cursor.take("Chassis ") && cursor.decimal()) || line.starts_with("Non-Chassis Nodes");
}

/// The GUID in an id such as "S-0002c90300000001".
std::optional<Guid> guid_in(std::string_view id) {
  if (id.size() != 18 || id[1] != '-') return std::nullopt;
  const std::optional value = parse_unsigned(id.substr(2), 16);
  return value ? std::optional(Guid{*value}) : std::nullopt;
}

/// Numbers the nodes' ids as they come. Every port line looks one up, and std::unordered_map took a quarter of the
/// time.
class IdNumbers {
 public:
  DraftId number(std::string_view id) {
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(id));
    Slot& slot = find(hash, id);
    if (slot.number.valid()) return slot.number;
    char* const copy = static_cast<char*>(arena_.allocate(id.size() + 1, 1));
    const DraftId added = ids_.add({copy, id.copy(copy, id.size())});
    slot = {hash, added};
    if (2 * ids_.size() > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
        if (old.number.valid()) find(old.hash, ids_[old.number]) = old;
      }
    }
    return added;
  }

  [[nodiscard]] std::string_view id(DraftId number) const { return ids_[number]; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    DraftId number;
  };

  /// The id's slot, or the free one that it would take.
  Slot& find(std::uint32_t hash, std::string_view id) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (!slot.number.valid() || (slot.hash == hash && ids_[slot.number] == id)) return slot;
    }
  }

  std::pmr::monotonic_buffer_resource arena_;
  IdVector<DraftId, std::string_view> ids_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

class IbnetdiscoverReader {
 public:
  explicit IbnetdiscoverReader(Warnings& warnings) : warnings_(warnings), strays_(warnings) {}

  FabricBuilder read(LineScanner& scanner) && {
    builder_.cables_listed_twice = true;
    if (const InputFile* const file = scanner.regular_file()) make_room(file->size());
    read_lines(scanner, scanner.name(), 0);
    if (preamble_.started) scanner.fail("the file ends inside a record", kCutShortCure);
    check_all_defined();
    require_cables(scanner, builder_);
    compare_with_peers();
    return std::move(builder_);
  }

 private:
  struct Preamble {
    bool started = false;
    Node node;
    Guid port_guid{};  // in parentheses after a switch's GUID
  };
  struct Record {
    bool defined = false;
    bool cabled = false;
    std::size_t first_address = 0;
  };

  /// Growing would copy, and touch twice the memory. Room that is never used is never touched.
  void make_room(std::size_t file_bytes) {
    constexpr std::size_t kLeastPortLineBytes = 48;
    const std::size_t ports = std::min(file_bytes / kLeastPortLineBytes, kMaxFabricPorts);
    builder_.cables.reserve(ports);
    said_of_peer_.reserve(ports);
    builder_.nodes.reserve(std::min(ports, kMaxNodes));
    builder_.addresses.reserve(std::min(ports, kMaxNodes));
  }

  void read_lines(LineScanner& scanner, std::string_view file, std::size_t depth) {
    while (scanner.next_data()) {
      const std::string_view line = scanner.line();
      here_ = {file, scanner.location().line};
      if (is_port_line(line)) {
        scanner.join_broken_quote(line.find('#'));
        add_port(scanner);
      } else if (!preamble_key(line).empty()) {
        add_preamble(scanner);
      } else if (is_node_line(line)) {
        scanner.join_broken_quote(line.find('#'));
        add_node(scanner);
      } else if (line.starts_with("include ") || line.starts_with("include\t")) {
        include(scanner, depth);
      } else if (line.starts_with("do ")) {
        warnings_.add(here_, fmt::format("the simulator command {} is not applied", excerpt(line)));
      } else {
        strays_.ignore(scanner, is_chassis_heading(line) || line.starts_with("Hostname:"));
      }
    }
  }

  void include(const LineScanner& scanner, std::size_t depth) {
    Cursor cursor(scanner.line());
    cursor.word();
    const std::optional name = cursor.enclosed('"', '"');
    if (!name) scanner.fail("include names no file", "write include \"FILE\"");
    if (depth == kMaxIncludeDepth || builder_.file_names.size() == kMaxIncludedFiles) {
      scanner.fail("too many included files", "check that no file includes itself");
    }
    const std::filesystem::path path = std::filesystem::path(scanner.name()).parent_path() / *name;
    if (std::error_code error; !is_regular_file(path, error)) {
      scanner.fail(fmt::format("there is no file {} to include", path.string()), "put it beside this file");
    }
    LineScanner included(path.string());
    read_lines(included, builder_.keep_file_name(path.string()), depth + 1);
  }

  void add_preamble(const LineScanner& scanner) {
    const std::string_view key = preamble_key(scanner.line());
    Cursor cursor(scanner.line().substr(key.size()));
    const std::optional value = cursor.hex();
    const bool runs_on = !cursor.at_end() && cursor.rest().find_first_of("(#") != 0;
    if (!value || runs_on) scanner.fail(fmt::format("expected a hex number after {}", key), kCutShortCure);
    preamble_.started = true;
    if (key == "vendid=") {
      preamble_.node.vendor_id = static_cast<std::uint32_t>(*value);
    } else if (key == "devid=") {
      preamble_.node.device_id = static_cast<std::uint32_t>(*value);
    } else {
      (key == "sysimgguid=" ? preamble_.node.system_guid : preamble_.node.guid) = Guid{*value};
      if (cursor.take("(")) preamble_.port_guid = Guid{cursor.hex().value_or(0)};
    }
  }

  /// Cables name nodes that are defined further down, so a node gets its place when it is first mentioned.
  DraftId mention(std::string_view id) {
    const DraftId number = numbers_.number(id);
    if (number.index() < records_.size()) return number;
    builder_.add_node({}, here_);
    return records_.add({});
  }

  /// For the chips of a chassis, ibdiagnet states the system's GUID as the node's. Only the id then has the chip's.
  static void tell_chip_from_system(Preamble& preamble, std::string_view id) {
    Node& node = preamble.node;
    const Guid chip = guid_in(id).value_or(node.guid);
    const bool states_system =
        preamble.port_guid != Guid{} ? preamble.port_guid == chip : node.guid == node.system_guid;
    if (chip == node.guid || !states_system) return;
    if (node.system_guid == Guid{}) node.system_guid = node.guid;
    node.guid = chip;
  }

  /// Without a GUID of its own a node is numbered as ibsim numbers it.
  Guid choose_guid(const NodeLine& line, Guid stated) {
    std::uint64_t& next = next_guid_[static_cast<std::size_t>(line.kind)];
    if (stated == Guid{} && !guid_in(line.id)) builder_.capture.made_up_guids = MadeUpGuids::kAll;
    const Guid guid = stated != Guid{} ? stated : guid_in(line.id).value_or(Guid{next});
    next = raw(guid) + (line.kind == NodeKind::kSwitch ? 1 : line.port_count + 1);
    return guid;
  }

  void add_node(const LineScanner& scanner) {
    NodeLine line = parse_node_line(scanner);
    current_ = mention(line.id);
    if (records_[current_].defined) {
      scanner.fail(fmt::format("duplicate GUID or id: \"{}\" is already defined at {}", line.id,
                               to_string(builder_.nodes[current_].origin)),
                   "remove the repeated record, or give each node its own GUID");
    }
    records_[current_].defined = true;
    records_[current_].first_address = builder_.addresses.size();
    tell_chip_from_system(preamble_, line.id);
    line.address.guid = preamble_.port_guid;
    Node node = std::exchange(preamble_, {}).node;
    node.kind = line.kind;
    node.guid = choose_guid(line, node.guid);
    node.port_count = line.port_count;
    node.description = line.description.value_or(line.id);
    node.enhanced_port0 = line.enhanced_port0;
    builder_.define_node(current_, std::move(node), here_);
    if (line.kind == NodeKind::kSwitch) builder_.set_address({current_, kManagementPort}, line.address, here_);
  }

  void add_port(const LineScanner& scanner) {
    if (!current_.valid() || preamble_.started) {
      scanner.fail("a port line comes before its Switch, Ca or Rt line",
                   "restore that line, or capture the fabric again");
    }
    const NodeKind kind = builder_.nodes[current_].node.kind;
    const PortLine line = parse_port_line(scanner, kind);
    if (scanner.line_is_unfinished() && links_stated_ && !builder_.cables.empty() && !line.states_link) {
      scanner.fail("the last line stops before the link's width and speed", kCutShortCure);
    }
    links_stated_ = links_stated_ && line.states_link;
    records_[current_].cabled = true;
    const DraftPort port{current_, line.port};
    builder_.connect(port, {mention(line.peer_id), line.peer_port}, line.link, here_);
    said_of_peer_.push_back(line.peer_address);
    if (kind != NodeKind::kSwitch) builder_.set_address(port, line.address, here_);
    if (!line.label.empty()) builder_.set_label(port, std::string(line.label));
  }

  void check_all_defined() const {
    const auto missing = static_cast<std::size_t>(std::ranges::count(records_, false, &Record::defined));
    for (const DraftId id : records_.ids()) {
      if (records_[id].defined) continue;
      throw InputError(
          builder_.nodes[id].origin,
          fmt::format("the file is incomplete: this cable leads to \"{}\", which it never defines ({} missing)",
                      numbers_.id(id), counted(missing, "node")),
          kCutShortCure);
    }
  }

  /// The address that a node's own record gives for this port, if any.
  Address* own_address(DraftPort port) {
    for (std::size_t i = records_[port.node].first_address; i < builder_.addresses.size(); ++i) {
      const DraftPort owner = builder_.addresses[i].port;
      if (owner.node != port.node) break;
      if (owner.number == port.number || owner.number == kManagementPort) return &builder_.addresses[i].address;
    }
    return nullptr;
  }

  /// A port line repeats its peer's LID and GUID. The peer's own record decides, but a difference is worth a word.
  void compare_with_peers() {
    for (std::size_t i = 0; i < builder_.cables.size(); ++i) {
      const FabricBuilder::DraftCable& cable = builder_.cables[i];
      const Address& said = said_of_peer_[i];
      Address* const own = own_address(cable.far);
      if (own == nullptr) continue;
      const FabricBuilder::DraftNode& peer = builder_.nodes[cable.far.node];
      if (own->guid == Guid{} && peer.node.kind != NodeKind::kSwitch) own->guid = said.guid;
      const bool lid_differs = said.lid != 0 && own->lid != 0 && said.lid != own->lid;
      if (lid_differs || (said.guid != Guid{} && own->guid != Guid{} && said.guid != own->guid)) {
        warnings_.add(cable.origin,
                      fmt::format("the peer's {} differs from that in its own record at {}, which is used",
                                  lid_differs ? "LID" : "port GUID", to_string(peer.origin)));
      }
    }
    for (const DraftId id : records_.ids()) {
      if (!records_[id].cabled) warnings_.add(builder_.nodes[id].origin, "this node has no cable");
    }
  }

  Warnings& warnings_;
  StrayLines strays_;
  FabricBuilder builder_;
  Location here_;
  Preamble preamble_;
  DraftId current_;
  bool links_stated_ = true;
  std::array<std::uint64_t, 3> next_guid_ = {0x200000, 0x100000, 0x300000};  // by NodeKind
  IdNumbers numbers_;
  IdVector<DraftId, Record> records_;
  std::vector<Address> said_of_peer_;  // by cable
};

}  // namespace

bool opens_ibnetdiscover(std::string_view line) {
  return !preamble_key(line).empty() || is_node_line(line) || is_chassis_heading(line) ||
         line.starts_with("include \"") || (is_port_line(line) && line.find("\"[") != std::string_view::npos);
}

FabricBuilder read_ibnetdiscover(LineScanner& scanner, Warnings& warnings) {
  return IbnetdiscoverReader(warnings).read(scanner);
}

}  // namespace ibweave::formats
