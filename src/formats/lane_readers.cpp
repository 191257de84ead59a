#include "formats/lane_readers.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/cursor.h"
#include "formats/stray_lines.h"
#include "support/text.h"

namespace ibweave {
namespace {

/// The GUID in `Switch 0x…, base LID 33, "sw0"` and the like, with which OpenSM heads a block.
std::optional<Guid> block_heading(std::string_view line) {
  Cursor cursor(line);
  if (!cursor.take("Switch") && !cursor.take("Channel Adapter") && !cursor.take("Router")) return std::nullopt;
  const std::optional guid = cursor.rest().starts_with("0x") ? cursor.hex() : std::nullopt;
  return guid ? std::optional(Guid{*guid}) : std::nullopt;
}

/// Lines about nodes that have left the fabric do no harm, but a file of nothing else is the wrong file.
class Strangers {
 public:
  void note(Guid guid, const LineScanner& scanner) {
    if (guids_.empty()) first_ = fmt::format("{} in line {}", to_string(guid), scanner.location().line);
    guids_.insert(guid);
  }

  void report(bool any_known, const LineScanner& scanner, Warnings& warnings) const {
    if (guids_.empty()) return;
    if (!any_known) {
      throw InputError({scanner.name()}, fmt::format("the fabric has none of these nodes, such as {}", first_),
                       "give the file that belongs to this fabric");
    }
    warnings.add({scanner.name()}, fmt::format("ignored the lines of {} that the fabric lacks, such as {}",
                                               counted(guids_.size(), "node"), first_));
  }

 private:
  std::set<Guid> guids_;
  std::string first_;
};

class PathSlReader {
 public:
  PathSlReader(const Fabric& fabric, const LidMap& lids, LineScanner& scanner)
      : fabric_(fabric), lids_(lids), scanner_(scanner), rows_(fabric.nodes().size()) {}

  PathSls read(Warnings& warnings) && {
    StrayLines strays(warnings);
    bool any_stray = false;
    while (scanner_.next_data()) {
      if (scanner_.line().starts_with("0x") || scanner_.line().starts_with("0X")) {
        read_entry();
      } else if (const std::optional guid = block_heading(scanner_.line())) {
        choose_sources(*guid);
      } else {
        strays.ignore(scanner_);
        any_stray = true;
      }
    }
    const bool any_known = !std::ranges::all_of(rows_, &Row::empty);
    strangers_.report(any_known, scanner_, warnings);
    if (any_stray && !any_known) scanner_.fail("the file holds no path SL", "write lines of 0xNODEGUID LID SL");
    if (!any_known) warnings.add({scanner_.name()}, "the file is empty, so every path has SL 0");
    return merge_equal_rows();
  }

 private:
  using Row = std::vector<Sl>;  // by LID; none where the file says nothing

  void read_entry() {
    Cursor cursor(scanner_.line());
    const std::uint64_t first = scanner_.require(cursor.hex(), "a hex number");
    if (!cursor.take(":")) {
      choose_sources(Guid{first});
      const std::uint64_t lid = scanner_.require(cursor.decimal(), "a decimal LID after the GUID");
      return set(lid, cursor);
    }
    if (!source_guid_) scanner_.fail_expecting("a GUID, LID and SL, or a heading before this line,");
    set(first, cursor);
  }

  void set(std::uint64_t written, Cursor& cursor) {
    const std::optional sl = cursor.decimal();
    if (!sl || *sl >= kSlCount || !(cursor.at_end() || cursor.take("#"))) {
      scanner_.fail_expecting("an SL from 0 to 15 after the LID, and nothing more,");
    }
    if (written > kMaxUnicastLid) scanner_.fail_expecting("a unicast LID, 49151 at most,");
    const Lid lid = lids_[Lid(written)];
    if (!lid.valid()) return;
    for (const NodeId source : sources_) {
      const Sl earlier = std::exchange(rows_[source][lid.index()], Sl(*sl));
      if (!earlier.valid() || earlier == Sl(*sl)) continue;
      scanner_.fail(fmt::format("{} has SL {} to LID {} here, but SL {} further up", name_of(fabric_, source), *sl,
                                written, earlier.index()),
                    "give each node one SL for a destination; the ports of one adapter cannot differ");
    }
  }

  void choose_sources(Guid guid) {
    if (std::exchange(source_guid_, guid) == guid) return;
    sources_.clear();
    if (const NodeId node = fabric_.find_node(guid); node.valid()) sources_.push_back(node);
    if (const EndpointId port = fabric_.find_endpoint(guid); port.valid() && sources_.empty()) {
      sources_.push_back(fabric_.endpoint(port).node);
    }
    // Some formats know an adapter's ports only by their own GUIDs, which count up from the node's.
    constexpr std::size_t kMostAdapterPorts = 4;
    for (std::size_t number = 1; number <= kMostAdapterPorts; ++number) {
      const NodeId node = fabric_.find_node(Guid{raw(guid) + number});
      const PortId port = node.valid() ? fabric_.port_id(node, PortNumber(number)) : PortId();
      const EndpointId endpoint = port.valid() ? fabric_.port(port).endpoint : EndpointId();
      const bool stands_in = endpoint.valid() && fabric_.endpoint(endpoint).guid == fabric_.node(node).guid;
      if (stands_in && !fabric_.find_endpoint(guid).valid()) sources_.push_back(node);
    }
    if (sources_.empty()) strangers_.note(guid, scanner_);
    for (const NodeId source : sources_) rows_[source].resize(fabric_.top_lid().index() + 1);
  }

  /// The hosts of one switch mostly share their SLs, and the verifier then follows them as one.
  PathSls merge_equal_rows() {
    std::map<Row, PathSls::Class> classes;
    IdVector<NodeId, PathSls::Class> source_class;
    bool all_zero = true;
    for (Row& row : rows_) {
      std::ranges::replace(row, Sl(), Sl(0));
      if (std::ranges::all_of(row, [](Sl sl) { return sl == Sl(0); })) row.clear();
      all_zero = all_zero && row.empty();
      const auto next = static_cast<PathSls::Class>(classes.size());
      source_class.add(classes.try_emplace(std::exchange(row, {}), next).first->second);
    }
    if (all_zero) return {};
    IdVector<Lid, PathSls::Class> destination_class;
    for (PathSls::Class lid = 0; lid <= fabric_.top_lid().index(); ++lid) destination_class.add(lid);
    PathSls sls(std::move(source_class), std::move(destination_class));
    for (const auto& [row, source] : classes) {
      for (PathSls::Class lid = 0; lid < row.size(); ++lid) sls.set(source, lid, row[lid]);
    }
    return sls;
  }

  const Fabric& fabric_;
  const LidMap& lids_;
  LineScanner& scanner_;
  IdVector<NodeId, Row> rows_;
  std::optional<Guid> source_guid_;
  std::vector<NodeId> sources_;
  Strangers strangers_;
};

class Sl2VlReader {
 public:
  Sl2VlReader(const Fabric& fabric, LineScanner& scanner) : fabric_(fabric), scanner_(scanner) {}

  Sl2VlFile read(Warnings& warnings) && {
    StrayLines strays(warnings);
    while (scanner_.next_data()) {
      Cursor cursor(scanner_.line());
      if (cursor.rest().starts_with("0x") || cursor.rest().starts_with("0X")) {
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
    strangers_.report(!tables_.empty(), scanner_, warnings);
    if (tables_.empty()) {
      throw InputError({scanner_.name()}, "the file holds no SL2VL row of a switch",
                       "give opensm-sl2vl.dump, or lines of 0xGUID IN OUT and eight hex bytes");
    }
    return {std::move(tables_), only_opensm_zeros_};
  }

 private:
  /// Adapters have tables too, but their own link cannot be part of a credit loop.
  void choose_switch(Guid guid) {
    if (std::exchange(guid_, guid) == guid) return;
    const EndpointId port = fabric_.find_endpoint(guid);
    const NodeId node = port.valid() ? fabric_.endpoint(port).node : fabric_.find_node(guid);
    if (!node.valid()) strangers_.note(guid, scanner_);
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
    if (std::max(in, out) > kMaxPorts) scanner_.fail_expecting("ports from 0 to 254");
    // Some formats do not tell how many ports lie above the last cable, and no packet uses those.
    if (!switch_.valid() || std::max(in, out) >= fabric_.ports(switch_).size()) return;
    tables_.set(fabric_, switch_, PortNumber(in), PortNumber(out), map_);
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
  std::optional<Guid> guid_;
  SwitchId switch_;
  std::string last_lanes_;
  LaneMap map_;
  bool only_opensm_zeros_ = true;
  Strangers strangers_;
};

}  // namespace

PathSls read_path_sls(const Fabric& fabric, const LidMap& lids, LineScanner& scanner, Warnings& warnings) {
  return PathSlReader(fabric, lids, scanner).read(warnings);
}

Sl2VlFile read_sl2vl(const Fabric& fabric, LineScanner& scanner, Warnings& warnings) {
  return Sl2VlReader(fabric, scanner).read(warnings);
}

}  // namespace ibweave
