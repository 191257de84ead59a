// 0x0000000000002000 1 2 0x01 0x23 0x45 0x67 0x01 0x23 0x45 0x67
#include <algorithm>

#include "formats/tables/companion_readers.h"
#include "formats/tables/lane_lines.h"
#include "formats/text/stray_lines.h"

namespace ibweave::formats {
namespace {

class Sl2VlReader {
 public:
  Sl2VlReader(const Fabric& fabric, LineScanner& scanner) : fabric_(fabric), scanner_(scanner) {}

  Sl2VlFile read(Warnings& warnings) && {
    StrayLines strays(warnings);
    while (scanner_.next_data()) {
      Cursor cursor(scanner_.line());
      if (cursor.at_0x()) {
        choose_switch(Guid{scanner_.require(cursor.hex(), "a switch's GUID")});
        read_row(cursor, true);
      } else if (const std::optional guid = block_heading(scanner_.line())) {
        choose_switch(*guid);
      } else if (guid_ && Cursor(cursor).decimal()) {
        read_row(cursor, false);
      } else {
        strays.ignore(scanner_);
      }
    }
    unknown_.report(!tables_.empty(), scanner_, warnings);
    if (tables_.empty()) {
      strays.refuse_file(scanner_, "the file holds no SL2VL row of a switch",
                         "give opensm-sl2vl.dump, or lines of 0xGUID IN OUT and eight hex bytes");
    }
    return {std::move(tables_), only_opensm_zeros_, !any_in_bytes_};
  }

 private:
  /// Adapters have tables too, but their own link cannot be part of a credit loop.
  void choose_switch(Guid guid) {
    if (std::exchange(guid_, guid) == guid) return;
    const EndpointId port = fabric_.find_endpoint(guid);
    const NodeId node = port.valid() ? fabric_.endpoint(port).node : fabric_.find_node(guid);
    if (!node.valid()) unknown_.note(guid, scanner_);
    switch_ = fabric_.as_switch(node);
  }

  void read_row(Cursor& cursor, bool in_bytes) {
    const std::uint64_t in = scanner_.require(cursor.decimal(), "an input port");
    const std::uint64_t out = scanner_.require(cursor.decimal(), "an output port");
    if (const std::string_view lanes = cursor.rest(); lanes.empty() || lanes != last_lanes_) {  // most rows are alike
      last_lanes_ = lanes;
      map_ = in_bytes ? read_bytes(cursor) : read_lanes(cursor);
      if (!cursor.at_end() && !cursor.take("#")) scanner_.fail_expecting("no more than sixteen lanes");
    }
    if (!in_bytes && scanner_.line_is_unfinished() && scanner_.line().ends_with(" 1"))
      scanner_.fail("the file may be cut short inside its last lane, such as 15", "save it again, or end the line");
    if (std::max(in, out) > kMaxPorts) scanner_.fail_expecting("ports from 0 to 254");
    // Some formats do not tell how many ports lie above the last cable, and no packet uses those.
    if (!switch_.valid() || std::max(in, out) >= fabric_.ports(switch_).size()) return;
    const std::size_t ports = fabric_.ports(switch_).size();
    if (!tables_.has_rows(switch_)) bytes_ += ports * ports * sizeof(LaneMap);
    check_lane_memory(bytes_, ++rows_, scanner_.location());
    if (tables_.has_rows(switch_) && tables_.map(switch_, PortNumber(in), PortNumber(out)).value_or(map_) != map_)
      scanner_.fail("these ports have other lanes further up", "give each pair of ports one row");
    tables_.set(fabric_, switch_, PortNumber(in), PortNumber(out), map_);
    any_in_bytes_ = any_in_bytes_ || in_bytes;
    only_opensm_zeros_ = only_opensm_zeros_ && !in_bytes && map_ == LaneMap(Lane(0));
  }

  LaneMap read_bytes(Cursor& cursor) const {
    LaneMap map;
    for (std::size_t sl = 0; sl < kSlCount; sl += 2) {
      const std::size_t left = cursor.rest().size();
      const std::optional byte = cursor.hex();
      const bool cut = scanner_.line_is_unfinished() && left < std::string_view("0x00").size();
      if (!byte || *byte > 0xff || cut) scanner_.fail_expecting("eight hex bytes");
      cursor.take(",");
      map.set(Sl(sl), Lane(*byte >> 4));
      map.set(Sl(sl + 1), Lane(*byte & 15));
    }
    return map;
  }

  LaneMap read_lanes(Cursor& cursor) const {
    if (!cursor.take(":")) scanner_.fail_expecting("a colon after the ports");
    LaneMap map;
    for (const Sl sl : IdRange<Sl>(0, kSlCount)) {
      const std::optional lane = cursor.decimal();
      if (!lane || *lane > kDropLane.index()) scanner_.fail_expecting("sixteen lanes from 0 to 15");
      map.set(sl, Lane(*lane));
    }
    return map;
  }

  const Fabric& fabric_;
  LineScanner& scanner_;
  Sl2VlTables tables_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
  std::optional<Guid> guid_;
  SwitchId switch_;
  std::string last_lanes_;
  LaneMap map_;
  bool only_opensm_zeros_ = true;
  bool any_in_bytes_ = false;
  UnknownNodes unknown_;
};

}  // namespace

Sl2VlFile read_sl2vl(const Fabric& fabric, LineScanner& scanner, Warnings& warnings) {
  return Sl2VlReader(fabric, scanner).read(warnings);
}

}  // namespace ibweave::formats
