// "MF0;leaf1:MQM9700/U1", Mellanox, 0x0002c90000000010, LID 4
//   #     : IB# : Sta : PhysSta : MTU : LWA : LSA : FEC mode : Retran : Neighbor Guid : N#    : NLID : Neighbor Descr…
//   1/2/1 : 3   : ACT : LINK UP : 5   : 4x  : 100 : RS_FEC   : NO-RTR : 0x2c900000020 : 1/3/2 : 7    : "spine1"
//
// Only switches have blocks. A row names its peer's port by its label, which the peer's own rows turn into a number.
#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/port_values.h"
#include "formats/topology/unlisted_peers.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::size_t kMaxLabelBytes = 32;
constexpr std::size_t kMaxDumpColumns = 100;
constexpr std::string_view kUsualTitles =
    "#:IB#:Sta:PhysSta:MTU:LWA:LSA:FEC mode:Retran:Neighbor Guid:N#:NLID:Neighbor Description";

/// The last of `most` fields takes the rest, since a description may hold colons.
std::vector<std::string_view> split_at_colons(std::string_view line, std::size_t most) {
  std::vector<std::string_view> fields;
  for (std::size_t colon = 0; fields.size() + 1 < most && (colon = line.find(':')) != std::string_view::npos;) {
    fields.push_back(trim(line.substr(0, colon)));
    line.remove_prefix(colon + 1);
  }
  fields.push_back(trim(line));
  return fields;
}

/// Where a row has each value.
struct DumpColumns {
  DumpColumns(std::string_view line, const LineScanner& scanner) {
    const std::vector<std::string_view> titles = split_at_colons(line, kMaxDumpColumns);
    const auto place = [&](std::string_view title) {
      const auto found = std::ranges::find(titles, title);
      if (found == titles.end()) scanner.fail_expecting(fmt::format("a column {}", title));
      return static_cast<std::size_t>(found - titles.begin());
    };
    count = titles.size();
    number = place("IB#");
    state = place("Sta");
    width = place("LWA");
    speed = place("LSA");
    peer_guid = place("Neighbor Guid");
    peer_label = place("N#");
    peer_lid = place("NLID");
    if (place("Neighbor Description") + 1 != count) scanner.fail_expecting("Neighbor Description as the last column");
  }

  std::size_t count, number, state, width, speed, peer_guid, peer_label, peer_lid;
};

bool is_dump_titles(std::string_view line) {
  Cursor cursor(line);
  return cursor.take("#") && cursor.take(":") && cursor.take_through("Neighbor");
}

bool is_dump_row(std::string_view line) {
  const std::vector<std::string_view> fields = split_at_colons(line, 3);
  return fields.size() > 1 && fields[0].find(' ') == std::string_view::npos && parse_unsigned(fields[1]);
}

class NetDumpReader {
 public:
  NetDumpReader(LineScanner& scanner, Warnings& warnings)
      : scanner_(scanner), warnings_(warnings), columns_(kUsualTitles, scanner) {}

  FabricBuilder read() && {
    StrayLines strays(warnings_);
    while (scanner_.next()) {  // the titles look like a comment
      const std::string_view line = scanner_.line();
      if (is_dump_titles(line)) {
        columns_ = DumpColumns(line, scanner_);
      } else if (line.empty() || line.starts_with('#')) {
        strays.ignore(scanner_, true);
      } else if (line.starts_with('"')) {
        read_heading();
      } else if (is_dump_row(line)) {
        read_row();
      } else if (scanner_.line_is_unfinished() && Cursor(line).decimal()) {
        scanner_.fail_expecting("a port's row");
      } else {
        strays.ignore(scanner_);
      }
    }
    close_block();
    list_.builder().cables_listed_twice = true;
    list_.builder().capture.cut_would_show = false;
    for (const Peer& peer : peers_) ports_of_[peer.guid].emplace(peer.lid, peer.lid == 0 ? peer.label : "");
    for (const Peer& peer : peers_) connect(peer);
    warn_of_a_hidden_cut();
    return std::move(list_).finish(scanner_);
  }

 private:
  struct Block {
    CableEnd end;
    Location origin;
    DraftId id;  // none before its first row
    std::map<std::string, PortNumber, std::less<>> port_of_label;
  };
  /// The far end of a row's cable.
  struct Peer {
    DraftPort near;
    Link link;
    LinkState state = LinkState::kNotGiven;
    Guid guid{};
    std::size_t lid = 0;
    std::string label;
    std::string description;
    std::size_t line = 0;
  };

  void close_block() const {
    if (current_ == nullptr || current_->id.valid()) return;
    throw InputError(current_->origin, "the file is incomplete: this switch has no ports", kCutShortCure);
  }

  void read_heading() {
    close_block();
    scanner_.join_broken_quote();
    const std::string_view line = scanner_.line();
    const std::size_t close = line.rfind('"');
    const std::vector<std::string_view> fields = split(line.substr(close + 1), ",");
    Cursor last(fields.size() < 2 ? "" : fields.back());
    const std::uint64_t lid = scanner_.require(last.take("LID") ? last.decimal() : std::nullopt,
                                               "a switch's description, vendor, GUID and LID");
    const Guid guid{scanner_.require(parse_hex_or_decimal(trim(fields[fields.size() - 2])), "the switch's GUID")};
    check_node_total(blocks_.size() + 1, scanner_.location());
    const auto [entry, is_new] = blocks_.try_emplace(guid);
    if (!is_new) {
      scanner_.fail(fmt::format("switch {} is already listed at {}", to_string(guid), to_string(entry->second.origin)),
                    "remove the repeated block");
    }
    check_description(line.substr(1, close - 1), scanner_.location());
    unlisted_.note_switch(line.substr(1, close - 1));
    current_ = &entry->second;
    current_->origin = scanner_.location();
    current_->end = {
        .node = {.kind = NodeKind::kSwitch, .guid = guid, .description = std::string(line.substr(1, close - 1))},
        .address = {.guid = guid, .lid = lid_as_shown(lid)}};
  }

  void read_row() {
    if (current_ == nullptr) scanner_.fail("a port's row comes before its switch's line", kCutShortCure);
    scanner_.join_broken_quote();
    const std::vector<std::string_view> fields = split_at_colons(scanner_.line(), columns_.count);
    if (fields.size() != columns_.count) scanner_.fail_expecting(counted(columns_.count, "value"));
    const DraftPort port = add_port(checked_label(fields[0]), fields[columns_.number]);
    if (!fields[columns_.peer_guid].empty() && fields[columns_.peer_guid] != "N/A") return add_peer(port, fields);
    if (fields[columns_.state] != "DOWN") note_silent_peer(scanner_.location(), list_.builder().capture, warnings_);
  }

  [[nodiscard]] std::string checked_label(std::string_view label) const {
    if (label.empty() || label.size() > kMaxLabelBytes) {
      scanner_.fail_expecting(fmt::format("a port's label of 1 to {} bytes", kMaxLabelBytes));
    }
    return std::string(label);
  }

  DraftPort add_port(const std::string& label, std::string_view number) {
    check_port_total(++rows_, scanner_.location());
    current_->end.port = require_port(scanner_, parse_unsigned(number));
    if (!current_->port_of_label.emplace(label, current_->end.port).second) {
      scanner_.fail(fmt::format("the switch has two ports called {}", excerpt(label)),
                    "remove the repeated row, or restore the line of the next switch");
    }
    const DraftPort port = list_.add_own(current_->end, current_->origin);
    current_->id = port.node;
    if (label != number) list_.builder().set_label(port, label);
    if (!parse_unsigned(label)) panel_labels_.insert(label);
    return port;
  }

  void add_peer(DraftPort near, const std::vector<std::string_view>& fields) {
    const std::string_view quoted = fields.back();
    if (quoted.size() < 2 || !quoted.starts_with('"') || !quoted.ends_with('"')) {
      scanner_.fail_expecting("a quoted description");
    }
    const std::string_view description = quoted.substr(1, quoted.size() - 2);
    check_description(description, scanner_.location());
    peers_.push_back(
        {.near = near,
         .link = {parse_width(fields[columns_.width]), speed_of_lane_rate(fields[columns_.speed])},
         .state = parse_link_state(fields[columns_.state]),
         .guid = Guid{scanner_.require(parse_hex_or_decimal(fields[columns_.peer_guid]), "the neighbour's GUID")},
         .lid = lid_as_shown(scanner_.require(parse_hex_or_decimal(fields[columns_.peer_lid]), "the neighbour's LID")),
         .label = checked_label(fields[columns_.peer_label]),
         .description = std::string(description),
         .line = scanner_.location().line});
  }

  void connect(const Peer& peer) {
    const Location where{scanner_.name(), peer.line};
    const auto block = blocks_.find(peer.guid);
    if (block == blocks_.end()) return connect_adapter(peer, where);
    const auto port = block->second.port_of_label.find(peer.label);
    if (port == block->second.port_of_label.end()) fail_unlisted(peer, where);
    list_.builder().connect(peer.near, {block->second.id, port->second}, peer.link, where, peer.state);
  }

  void connect_adapter(const Peer& peer, const Location& where) {
    const std::uint64_t number = parse_unsigned(peer.label.substr(peer.label.rfind('/') + 1)).value_or(1);
    const UnlistedPeer seen{peer.description, peer.guid, peer.lid, number, peer.label, peer.link};
    if (panel_labels_.contains(peer.label) || unlisted_.seems_a_switch(seen)) fail_unlisted(peer, where);
    if (!seen.is_named_as_adapter()) doubtful_.try_emplace(peer.guid, &peer);
    // The one GUID in a row serves for node and port alike, unless ports that are not planes share it.
    CableEnd end;
    end.node.guid = peer.guid;
    end.node.description = peer.description;
    end.port = PortNumber(number);
    end.address = {.guid = ports_of_[peer.guid].size() == 1 ? peer.guid : Guid{}, .lid = peer.lid};
    const DraftPort far = list_.add_own(end, where);
    if (!parse_unsigned(peer.label)) list_.builder().set_label(far, peer.label);
    list_.builder().connect(peer.near, far, peer.link, where, peer.state);
    list_.builder().connect(far, peer.near, peer.link, where, peer.state);
  }

  /// The file has no end mark, but it has a row for every port, cabled or not.
  void warn_of_a_hidden_cut() {
    if (!doubtful_.empty()) {
      const Peer& example = *doubtful_.begin()->second;
      warnings_.add({scanner_.name(), example.line},
                    fmt::format("the file lists only switches, so a cut would not show; taking {} of unknown kind as "
                                "hosts, such as {}",
                                counted(doubtful_.size(), "peer"), excerpt(example.description)));
    }
    const auto is_longer = [&](const auto& block) {
      return &block.second == current_ || block.second.port_of_label.size() > current_->port_of_label.size();
    };
    if (blocks_.size() > 1 && std::ranges::all_of(blocks_, is_longer)) {
      list_.builder().capture.ends_oddly = true;
      warnings_.add(current_->origin, "the last switch has fewer ports than any other, so the file may be cut short");
    }
  }

  [[noreturn]] static void fail_unlisted(const Peer& peer, const Location& where) {
    throw InputError(where, unlisted_port(peer.description, peer.label), kCutShortCure);
  }

  LineScanner& scanner_;
  Warnings& warnings_;
  DumpColumns columns_;
  CableList list_;
  std::unordered_map<Guid, Block> blocks_;
  Block* current_ = nullptr;
  std::size_t rows_ = 0;
  std::deque<Peer> peers_;
  std::set<std::string> panel_labels_;  // those of the switches' ports that are more than a number
  std::unordered_map<Guid, std::set<std::pair<std::size_t, std::string>>> ports_of_;  // by LID, or else by label
  UnlistedPeers unlisted_;
  std::map<Guid, const Peer*> doubtful_;  // taken as adapters for want of any sign
};

}  // namespace

bool opens_net_dump(std::string_view line) {
  Cursor cursor(line.substr(line.rfind('"') + 1));
  return line.starts_with('"') && cursor.take(",") && cursor.take_through(",") && cursor.at_0x() &&
         cursor.take_through("LID");
}

FabricBuilder read_net_dump(LineScanner& scanner, Warnings& warnings) {
  return NetDumpReader(scanner, warnings).read();
}

}  // namespace ibweave::formats
