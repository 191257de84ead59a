// { CA Ports:02 SystemGUID:… NodeGUID:… PortGUID:… VenID:… DevID:… Rev:… {h0} LID:0004 PN:01 } { SW … } PHY=4x LOG=ACT
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/port_values.h"
#include "graph/disjoint_sets.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

std::optional<NodeKind> kind_of_type(std::string_view word) {
  if (word.ends_with("-SM")) word.remove_suffix(3);
  if (word == "SW") return NodeKind::kSwitch;
  if (word == "CA") return NodeKind::kCa;
  if (word == "Rt" || word == "RT" || word == "RTR") return NodeKind::kRouter;
  return std::nullopt;
}

constexpr std::string_view kDescriptionEnd = "} LID:";

/// In a line that is no cable of its own.
std::size_t end_of_broken_description(std::string_view line) {
  return line.starts_with('{') ? std::string_view::npos : line.find(kDescriptionEnd);
}

class SubnetListReader {
 public:
  SubnetListReader(LineScanner& scanner, Warnings& warnings) : scanner_(scanner), warnings_(warnings) {}

  FabricBuilder read() && {
    StrayLines strays(warnings_);
    while (scanner_.next_data()) scanner_.line().starts_with('{') ? read_cable() : strays.ignore(scanner_);
    FabricBuilder& builder = list_.builder();
    builder.cables_listed_twice = builder.cables_listed_twice || any_cable_comes_back();
    find_disguised_switches();
    builder.capture.cut_would_show = builder.cables_listed_twice;
    if (!builder.cables_listed_twice) warn_if_in_pieces();
    return std::move(list_).finish(scanner_);
  }

 private:
  void read_cable() {
    Cursor cursor(scanner_.line());
    const Location where = scanner_.location();
    const DraftPort near = list_.add_own(read_end(cursor), where);
    const std::size_t near_vendor_digits = vendor_digits_;
    const DraftPort far = list_.add_peer(read_end(cursor), where);
    // OpenSM, which lists each cable twice, writes no banner and pads only the second vendor ID.
    if (where.line == 1 && near_vendor_digits == 6 && vendor_digits_ == 8) {
      list_.builder().cables_listed_twice = true;
    }
    Link link;
    std::string_view state;
    while (!cursor.at_end()) {
      const std::string_view word = cursor.word();
      if (word.starts_with("PHY=")) link.width = parse_width(word.substr(4));
      if (word.starts_with("SPD=")) link.speed = speed_of_lane_rate(word.substr(4));
      if (word.starts_with("LOG=")) state = word.substr(4);
    }
    if (state.size() < 3 && scanner_.line_is_unfinished()) scanner_.fail_expecting("PHY= and LOG=");
    list_.builder().connect(near, far, link, where, parse_link_state(state));
  }

  CableEnd read_end(Cursor& cursor) {
    CableEnd end;
    if (!cursor.take("{")) scanner_.fail_expecting("two ports in braces");
    end.node.kind = scanner_.require(kind_of_type(cursor.word()), "SW, CA or Rt");
    while (!cursor.take("{")) read_field(cursor.word(), end);
    if (end.node.guid == Guid{}) scanner_.fail_expecting("a NodeGUID");

    if (cursor.untrimmed_rest().find(kDescriptionEnd) == std::string_view::npos) {
      const std::size_t start = scanner_.line().size() - cursor.untrimmed_rest().size();
      scanner_.join_broken_description(end_of_broken_description, "LID: after the description");
      cursor = Cursor(scanner_.line().substr(start));
    }
    const std::string_view rest = cursor.untrimmed_rest();
    const std::size_t close = rest.find(kDescriptionEnd);
    end.node.description = rest.substr(0, close);
    cursor = Cursor(rest.substr(close + kDescriptionEnd.size()));
    end.address.lid = lid_as_shown(scanner_.require(cursor.hex(), "a hex LID"));
    end.port = require_port(scanner_, cursor.take("PN:") ? cursor.hex() : std::nullopt);
    if (!cursor.take("}")) scanner_.fail_expecting("a brace after the port number");
    return end;
  }

  void read_field(std::string_view word, CableEnd& end) {
    const std::size_t colon = word.find(':');
    if (colon == std::string_view::npos) scanner_.fail_expecting("NAME:HEX fields and a description in braces");
    const std::string_view key = word.substr(0, colon);
    const std::string_view digits = word.substr(colon + 1);
    const std::uint64_t value = scanner_.require(parse_unsigned(digits, 16), "a hex number after each colon");
    if (key == "Ports") end.node.port_count = value;
    if (key == "SystemGUID") end.node.system_guid = Guid{value};
    if (key == "NodeGUID") end.node.guid = Guid{value};
    if (key == "PortGUID") end.address.guid = Guid{value};
    if (key == "DevID") end.node.device_id = static_cast<std::uint32_t>(value > 0xffff ? value >> 16 : value);
    if (key == "VenID") {
      end.node.vendor_id = static_cast<std::uint32_t>(value);
      vendor_digits_ = digits.size();
    }
  }

  bool any_cable_comes_back() {
    std::set<std::pair<DraftId, PortNumber>> listed;
    for (const FabricBuilder::DraftCable& cable : list_.builder().cables) {
      if (listed.contains({cable.far.node, cable.far.number})) return true;
      listed.emplace(cable.near.node, cable.near.number);
    }
    return false;
  }

  /// With each cable listed once, this is the only trace that a cut between two lines can leave.
  void warn_if_in_pieces() {
    FabricBuilder& builder = list_.builder();
    DisjointSets<DraftId> joined(builder.nodes.size());
    std::size_t pieces = builder.nodes.size();
    for (const FabricBuilder::DraftCable& cable : builder.cables) {
      if (joined.unite(cable.near.node, cable.far.node)) --pieces;
    }
    if (pieces < 2) return;
    builder.capture.gaps.push_back(
        fmt::format("{}: the file seems cut short: its cables make {} pieces, but a discovery finds only one",
                    printable(to_string(scanner_.location())), pieces));
    warnings_.add(builder.capture.gaps.back());
  }

  /// Some tools call every node a CA.
  void find_disguised_switches() {
    auto& nodes = list_.builder().nodes;
    if (std::ranges::any_of(nodes, [](const auto& draft) { return draft.node.kind == NodeKind::kSwitch; })) return;
    std::size_t count = 0;
    for (FabricBuilder::DraftNode& draft : nodes) {
      if (draft.node.kind != NodeKind::kCa || draft.node.port_count <= kMostAdapterPorts) continue;
      draft.node.kind = NodeKind::kSwitch;
      ++count;
    }
    if (count == 0) return;
    warnings_.add({scanner_.name()},
                  fmt::format("the file names no switch; taking {} of more than {} ports as switches",
                              counted(count, "CA"), kMostAdapterPorts));
  }

  LineScanner& scanner_;
  Warnings& warnings_;
  CableList list_;
  std::size_t vendor_digits_ = 0;
};

}  // namespace

bool opens_subnet_list(std::string_view line) {
  Cursor cursor(line);
  return cursor.take("{") && kind_of_type(cursor.word()) && cursor.take("Ports:");
}

FabricBuilder read_subnet_list(LineScanner& scanner, Warnings& warnings) {
  return SubnetListReader(scanner, warnings).read();
}

}  // namespace ibweave::formats
