// Switch: 0x0000000000002001 edge:
//      41    4[  ] ==( 4X   14.0625 Gbps Active/  LinkUp)==>   16    1[  ] "h1 HCA-1" (Could be 12X )
//
// With -l there are no headings: a line starts with its port's GUID and description, and gives the peer's GUID too.
#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "fabric/limits.h"
#include "fabric/planes.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/port_values.h"
#include "formats/topology/unlisted_peers.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::string_view kStateOpen = "] ==(";
constexpr std::string_view kStateClose = ")==>";

std::optional<NodeKind> heading_kind(std::string_view line) {
  if (Cursor cursor(line); cursor.take("Switch: ") && cursor.at_0x()) return NodeKind::kSwitch;
  if (line.starts_with("CA: ") && line.ends_with(':')) return NodeKind::kCa;
  if (line.starts_with("Router: ") && line.ends_with(':')) return NodeKind::kRouter;
  return std::nullopt;
}

/// ibqueryerrors prints the same after "Link info:".
bool is_link_line(std::string_view line) {
  return line.find(kStateOpen) != std::string_view::npos && !line.starts_with("Link info:");
}

struct LinkLine {
  Location where;
  const Node* heading = nullptr;  ///< none with -l
  CableEnd own;                   ///< without the description, if the heading has it
  std::string label;
  Link link;
  LinkState state = LinkState::kNotGiven;
  std::optional<CableEnd> peer;
  std::optional<std::size_t> peers_line;  ///< its place, where one of the two was made up from the other

  [[nodiscard]] bool is_headless() const { return heading == nullptr; }
  [[nodiscard]] const std::string& description() const { return (is_headless() ? own.node : *heading).description; }
};

class LinkInfoReader {
 public:
  LinkInfoReader(LineScanner& scanner, Warnings& warnings) : scanner_(scanner), warnings_(warnings) {}

  FabricBuilder read() && {
    StrayLines strays(warnings_);
    while (scanner_.next_data()) {
      if (const std::optional kind = heading_kind(scanner_.line())) {
        read_heading(*kind);
      } else if (is_link_line(scanner_.line())) {
        check_port_total(lines_.size() + 1, scanner_.location());
        lines_.push_back(read_link_line());
      } else {
        strays.ignore(scanner_);
      }
    }
    complete_headless_nodes();
    add_unlisted_adapters();
    return join_ends();
  }

 private:
  void read_heading(NodeKind kind) {
    Cursor cursor(scanner_.line());
    cursor.word();
    check_node_total(headings_.size() + 1, scanner_.location());
    Node& heading = headings_.emplace_back(Node{.kind = kind});
    if (kind == NodeKind::kSwitch) heading.guid = Guid{scanner_.require(cursor.hex(), "the switch's GUID")};
    const std::string_view rest = cursor.untrimmed_rest();
    if (rest.size() < 2 || !rest.ends_with(':')) scanner_.fail_expecting("a description and a colon");
    heading.description = rest.substr(1, rest.size() - 2);
  }

  LinkLine read_link_line() {
    const std::string_view text = scanner_.line();
    const std::size_t open = text.find(kStateOpen);
    const std::size_t close = text.find(kStateClose, open);
    if (close == std::string_view::npos) scanner_.fail_expecting("==> after the link's state");
    LinkLine line{.where = scanner_.location()};
    read_own_end(text.substr(0, open + 1), line);
    const std::string_view state = text.substr(open + kStateOpen.size(), close - open - kStateOpen.size());
    Cursor words(state);
    line.link.width = parse_width(words.word());
    line.link.speed = state.find("FDR10") != std::string_view::npos ? Speed::kFdr10 : speed_of_lane_rate(words.word());
    const std::string_view before_slash = trim(state.substr(0, state.find('/')));
    if (state.find('/') != std::string_view::npos)
      line.state = parse_link_state(before_slash.substr(before_slash.find_last_of(" \t") + 1));

    Cursor cursor(text.substr(close + kStateClose.size()));
    if (!cursor.rest().starts_with('[') && cursor.rest() != R"("Port not available")") {
      CableEnd& peer = line.peer.emplace();
      if (cursor.at_0x()) peer.address.guid = Guid{scanner_.require(cursor.hex(), "the peer's GUID")};
      read_lid_and_port(cursor, peer);
      peer.node.description = take_description(cursor);
      note_headroom(line, cursor);
    } else if (state.find("Down/") == std::string_view::npos) {
      note_silent_peer(line.where, list_.builder().capture, warnings_);
    }
    return line;
  }

  /// "(Could be 4X Could be 53.125 Gbps)". Chips claim 8X and 12X that their sockets do not have.
  void note_headroom(const LinkLine& line, Cursor remarks) {
    constexpr std::uint8_t kSocketWidth = 4;
    Link possible = line.link;
    while (remarks.take_through("Could be")) {
      const bool is_fdr10 = remarks.rest().find("FDR10") != std::string_view::npos;
      std::string_view word = remarks.word();
      if (word.ends_with(')')) word.remove_suffix(1);
      possible.width = std::max(possible.width, std::min(parse_width(word), kSocketWidth));
      possible.speed = std::max(possible.speed, is_fdr10 ? Speed::kFdr10 : speed_of_lane_rate(word));
    }
    if (possible != line.link && line.link.megabits_per_second() > 0)
      list_.builder().capture.headroom.push_back({{line.own.node.guid, line.own.port}, possible});
  }

  void read_own_end(std::string_view text, LinkLine& line) const {
    Cursor cursor(text);
    const bool has_guid = cursor.at_0x();
    const Guid guid{has_guid ? scanner_.require(cursor.hex(), "a port GUID") : 0};
    if (has_guid && cursor.rest().starts_with('"')) {
      line.own.node.description = trim(take_description(cursor));
    } else if (!headings_.empty() && has_guid != (headings_.back().kind == NodeKind::kSwitch)) {
      line.heading = &headings_.back();
      line.own.node = {.kind = line.heading->kind, .guid = line.heading->guid};
    } else {
      scanner_.fail("a port line comes before its Switch:, CA: or Router: line", kCutShortCure);
    }
    if (has_guid) line.own.node.guid = guid;
    line.own.address.guid = line.own.node.guid;
    line.label = read_lid_and_port(cursor, line.own);
  }

  /// Returns the front-panel number.
  std::string_view read_lid_and_port(Cursor& cursor, CableEnd& end) const {
    end.address.lid = lid_as_shown(scanner_.require(cursor.decimal(), "a LID"));
    end.port = require_port(scanner_, cursor.decimal());
    return trim(scanner_.require(cursor.enclosed('[', ']'), "brackets after the port"));
  }

  std::string_view take_description(Cursor& cursor) const {
    const std::string_view rest = cursor.rest();
    const std::size_t close = rest.rfind('"');
    if (!rest.starts_with('"') || close == 0) scanner_.fail_expecting("a quoted description");
    cursor = Cursor(rest.substr(close + 1));
    check_description(rest.substr(1, close - 1), scanner_.location());
    return rest.substr(1, close - 1);
  }

  /// Only a switch has one GUID on several ports. A node's own lines pad its description, but its peers' do not.
  void complete_headless_nodes() {
    std::unordered_map<Guid, std::pair<PortNumber, NodeKind>> shape;
    std::unordered_map<Guid, std::string> description;
    for (const LinkLine& line : lines_) {
      auto& [first_port, kind] = shape.try_emplace(line.own.node.guid, line.own.port, NodeKind::kCa).first->second;
      constexpr std::size_t kMostPlanes = 8;  // an adapter's, which may share a GUID too
      const bool could_be_a_plane = is_plane_link(line.link) &&
                                    std::max(first_port, line.own.port).index() <= kMostPlanes &&
                                    managed_switch_name(line.own.node).empty();
      if (first_port != line.own.port && !could_be_a_plane) kind = NodeKind::kSwitch;
      if (line.peer) description.try_emplace(line.peer->address.guid, line.peer->node.description);
    }
    for (LinkLine& line : lines_) {
      if (!line.is_headless()) continue;
      Node& node = line.own.node;
      node.kind = shape[node.guid].second;
      if (const auto found = description.find(node.guid); found != description.end()) node.description = found->second;
    }
  }

  /// With --switches-only, adapters show only as peers. Gives each its own line.
  void add_unlisted_adapters() {
    const std::vector<std::size_t> places = lines_to_unlisted_adapters();
    if (places.empty()) return;
    check_port_total(lines_.size() + places.size(), scanner_.location());
    list_.builder().capture.cut_would_show = false;
    std::set<Guid> adapters;
    for (const std::size_t place : places) {
      const std::optional<CableEnd> peer = lines_[place].peer;
      if (!peer) continue;
      lines_[place].peers_line = lines_.size();
      lines_.push_back(seen_from_peer(lines_[place], *peer));
      lines_.back().peers_line = place;
      adapters.insert(lines_.back().own.node.guid);
    }
    warnings_.add(
        {scanner_.name()},
        fmt::format("the file lists only switches, so a cut would not show; taking {} as hosts{}",
                    counted(adapters.size(), "other peer"),
                    lines_[places[0]].is_headless() ? "" : ", with made-up GUIDs, which `iblinkinfo -l` would give"));
  }

  /// None if any adapter has lines of its own. Fails at the first peer that seems to be a switch.
  [[nodiscard]] std::vector<std::size_t> lines_to_unlisted_adapters() const {
    const auto node_key = [](const CableEnd& end, std::string_view description, const LinkLine& line) {
      PeerKey key = key_of(end, description, line.is_headless());
      std::get<PortNumber>(key) = PortNumber();
      return key;
    };
    std::set<PeerKey> listed;
    UnlistedPeers unlisted;
    for (const LinkLine& line : lines_) {
      if (line.own.node.kind != NodeKind::kSwitch) return {};
      listed.insert(node_key(line.own, line.description(), line));
      unlisted.note_switch(line.description());
    }
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const LinkLine& line = lines_[i];
      if (!line.peer || listed.contains(node_key(*line.peer, line.peer->node.description, line))) continue;
      if (unlisted.seems_a_switch(as_unlisted(line, *line.peer))) fail_unlisted(line, *line.peer);
      places.push_back(i);
    }
    return places;
  }

  static UnlistedPeer as_unlisted(const LinkLine& line, const CableEnd& peer) {
    return {peer.node.description, peer.address.guid, peer.address.lid, peer.port.index(), "", line.link};
  }

  [[noreturn]] static void fail_unlisted(const LinkLine& line, const CableEnd& peer) {
    throw InputError(line.where, unlisted_port(peer.node.description, std::to_string(peer.port.index())),
                     "the file is cut short or filtered: capture it again, with no option but -l");
  }

  LinkLine seen_from_peer(const LinkLine& line, const CableEnd& peer) {
    LinkLine back{.where = line.where, .own = peer, .link = line.link, .state = line.state, .peer = line.own};
    if (!line.is_headless()) {
      back.heading = &headings_.emplace_back(peer.node);
      list_.builder().capture.made_up_guids = MadeUpGuids::kOfAdapters;
      back.own.address.guid = make_up_guid(as_unlisted(line, peer));
    }
    back.own.node.guid = back.own.address.guid;
    return back;
  }

  /// Without a LID, only the description tells which links are the planes of one adapter.
  Guid make_up_guid(const UnlistedPeer& peer) {
    constexpr std::uint64_t kByLid = 0x10000000;
    constexpr std::uint64_t kByLine = 0x20000000;
    if (peer.lid != 0) return Guid{kByLid + peer.lid};
    const Guid fresh{kByLine + lines_.size()};
    if (!peer.could_be_a_plane()) return fresh;
    return guid_of_planes_.try_emplace(std::string(peer.description), fresh).first->second;
  }

  /// A peer is known by its GUID, else by its LID, else, before a subnet manager has run, by its description.
  using PeerKey = std::tuple<Guid, std::size_t, PortNumber, std::string_view>;
  static PeerKey key_of(const CableEnd& end, std::string_view description, bool by_guid) {
    if (by_guid) return {end.address.guid, 0, end.port, ""};
    return {Guid{}, end.address.lid, end.port, end.address.lid == 0 ? trim(description) : ""};
  }

  FabricBuilder join_ends() {
    list_.builder().cables_listed_twice = true;
    std::vector<DraftPort> ports;
    std::map<PeerKey, std::size_t> line_of;
    for (const LinkLine& line : lines_) {
      CableEnd own = line.own;
      own.node.description = line.description();
      const DraftPort port = ports.emplace_back(list_.add_own(std::move(own), line.where));
      if (!line.label.empty()) list_.builder().set_label(port, line.label);
      if (!line.peer || line.peers_line) continue;
      const PeerKey key = key_of(line.own, line.description(), line.is_headless());
      const std::size_t twin = line_of.try_emplace(key, ports.size() - 1).first->second;
      if (ports[twin].node == port.node) continue;
      throw InputError(line.where,
                       fmt::format("cannot tell this port from the one at {}: both have LID {}, and this format names "
                                   "peers by LID",
                                   to_string(lines_[twin].where), line.own.address.lid),
                       "capture the fabric with `iblinkinfo -l` or ibnetdiscover");
    }
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const LinkLine& line = lines_[i];
      if (!line.peer) continue;
      const auto found = line_of.find(key_of(*line.peer, line.peer->node.description, line.is_headless()));
      if (!line.peers_line && found == line_of.end()) fail_unlisted(line, *line.peer);
      const std::size_t far = line.peers_line ? *line.peers_line : found->second;
      list_.builder().connect(ports[i], ports[far], line.link, line.where, line.state);
    }
    return std::move(list_).finish(scanner_);
  }

  LineScanner& scanner_;
  Warnings& warnings_;
  CableList list_;
  std::deque<Node> headings_;
  std::vector<LinkLine> lines_;
  std::map<std::string, Guid> guid_of_planes_;
};

}  // namespace

bool opens_iblinkinfo(std::string_view line) { return heading_kind(line) || is_link_line(line); }

FabricBuilder read_iblinkinfo(LineScanner& scanner, Warnings& warnings) {
  return LinkInfoReader(scanner, warnings).read();
}

}  // namespace ibweave::formats
