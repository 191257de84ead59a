#include "formats/tables/table_writers.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <vector>

#include <fmt/compile.h>
#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::formats {
namespace {

/// OpenSM reads 1,024 bytes at a time, and would take the rest of a longer line for another. A byte may print as four.
std::string name_in_dump(const Node& node) { return printable(std::string_view(node.description).substr(0, 200)); }

std::string_view type_name(NodeKind kind) {
  constexpr std::array<std::string_view, 3> kNames = {"Switch", "Channel Adapter", "Router"};
  return kNames[static_cast<std::size_t>(kind)];
}

/// The entry lines of one switch. They differ between switches only in three digits, so the text is made once.
class EntryLines {
 public:
  EntryLines(const Fabric& fabric, EntryComments comments) {
    for (std::size_t port = 0; port < digits_.size(); ++port) fmt::format("{:03}", port).copy(digits_[port].data(), 3);
    for (const Lid lid : lids_in_use(fabric)) {
      const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
      const Node& node = fabric.node(owner.node);
      lines_.push_back({lid, static_cast<std::uint32_t>(text_.size())});
      text_ += fmt::format("0x{:04x} 000", lid.index());
      const bool is_on_top = owner.lids().contains(fabric.top_lid());
      if (comments == EntryComments::kGuids || (comments == EntryComments::kTopLidOnly && is_on_top)) {
        text_ +=
            fmt::format(" # {} portguid {}: '{}'", type_name(node.kind), to_string(owner.guid), name_in_dump(node));
      }
      text_ += '\n';
    }
  }

  /// A LID without a route gets no line: OpenSM rejects a file that names port 255.
  void write(std::span<const PortNumber> row, const TextSink& out) {
    constexpr std::size_t kPortColumn = 7;
    char* const text = text_.data();
    std::size_t unwritten = 0;
    for (const auto& [lid, offset] : lines_) {
      const PortNumber port = row[lid.index()];
      if (port.valid()) {
        std::memcpy(text + offset + kPortColumn, digits_[port.index()].data(), 3);
        continue;
      }
      out({text + unwritten, offset - unwritten});
      unwritten = text_.find('\n', offset) + 1;
    }
    out({text + unwritten, text_.size() - unwritten});
  }

 private:
  struct Line {
    Lid lid;
    std::uint32_t offset;
  };

  std::array<std::array<char, 4>, kMaxPorts + 1> digits_{};
  std::vector<Line> lines_;
  std::string text_;
};

}  // namespace

void write_lfts(const Fabric& fabric, const ForwardingTables& tables, EntryComments comments, const Control& control,
                const TextSink& out) {
  EntryLines lines(fabric, comments);
  const std::size_t top = fabric.top_lid().index();
  for (const SwitchId id : fabric.switches()) {
    control.checkpoint("writing", id.index(), fabric.switches().size());
    const Node& node = fabric.node(id);
    out(fmt::format("Unicast lids [0-{}] of switch Lid {} guid {} ('{}'):\n", top,
                    fabric.endpoint(Fabric::endpoint_of(id)).lid.index(), to_string(node.guid), name_in_dump(node)));
    lines.write(tables.row(id), out);
    out(fmt::format("{} lids dumped\n", top));
  }
}

void write_fdbs(const Fabric& fabric, const ForwardingTables& tables, const Control& control, const TextSink& out) {
  std::array<std::string, kMaxPorts + 2> port_texts;
  for (std::size_t port = 0; port <= kMaxPorts; ++port) port_texts[port] = fmt::format("{:03}\n", port);
  port_texts.back() = "UNREACHABLE\n";
  std::vector<std::pair<Lid, std::string>> starts;
  for (const Lid lid : lids_in_use(fabric)) starts.emplace_back(lid, fmt::format("0x{:04X} : ", lid.index()));
  for (const SwitchId id : fabric.switches()) {
    control.checkpoint("writing", id.index(), fabric.switches().size());
    std::string text = fmt::format("dump_ucast_routes: Switch {}\nLID    : Port\n", to_string(fabric.node(id).guid));
    for (const auto& [lid, start] : starts) text.append(start).append(port_texts[tables.port(id, lid).index()]);
    out(text);
  }
}

void write_host_order(const Fabric& fabric, std::span<const EndpointId> order, const TextSink& out) {
  for (const EndpointId id : order) {
    out(id.valid() ? fmt::format("0x{:04x}\t{}\n", fabric.endpoint(id).lid.index(),
                                 printable(fabric.node(fabric.endpoint(id).node).description))
                   : "0xFFFF\tDUMMY\n");
  }
}

void write_guid2lid(const Fabric& fabric, const TextSink& out) {
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (endpoint.first_plane != id && endpoint.guid == fabric.endpoint(endpoint.first_plane).guid) continue;
    // Without the blank line OpenSM silently loses the next entry.
    out(fmt::format("{} 0x{:04x} 0x{:04x}\n\n", to_string(endpoint.guid), endpoint.lid.index(),
                    endpoint.lid.index() + endpoint.lid_count() - 1));
  }
}

void write_path_sls(const Fabric& fabric, const PathSls& sls, const Control& control, const TextSink& out) {
  const std::vector<Lid> lids = lids_in_use(fabric);
  std::string lines;
  for (const NodeId source : fabric.nodes()) {
    control.checkpoint("writing path SLs", source.index(), fabric.nodes().size());
    if (std::ranges::all_of(lids, [&](Lid lid) { return sls.sl(source, lid) == Sl(0); })) continue;
    const std::string guid = to_string(fabric.node(source).guid);
    lines.clear();
    for (const Lid lid : lids)
      lines.append(guid) += fmt::format(FMT_COMPILE(" {} {}\n"), lid.index(), sls.sl(source, lid).index());
    out(lines);
  }
}

void write_sl2vl(const Fabric& fabric, const Sl2VlTables& sl2vl, const TextSink& out) {
  for (const SwitchId id : fabric.switches()) {
    if (!sl2vl.has_rows(id)) continue;
    const IdRange<PortNumber> numbers(0, fabric.ports(id).size());
    const std::string guid = to_string(fabric.node(id).guid);
    for (const PortNumber from : numbers) {
      for (const PortNumber to : numbers) {
        const std::optional<LaneMap> map = sl2vl.map(id, from, to);
        if (!map) continue;
        constexpr std::string_view kHex = "0123456789abcdef";
        std::string row = fmt::format("{} {} {}", guid, from.index(), to.index());
        for (const Sl sl : IdRange<Sl>(0, kSlCount)) {
          if (sl.index() % 2 == 0) row += " 0x";
          row += kHex[map->lane(sl).index()];
        }
        out(row + '\n');
      }
    }
  }
}

void write_mcfdbs(const Fabric& fabric, std::span<const MulticastTree> trees, const TextSink& out) {
  IdVector<SwitchId, std::string> rows(fabric.switches().size());
  for (const MulticastTree& tree : trees) {
    SwitchId last;
    for (const PortId id : tree.ports) {
      const SwitchId at = fabric.switch_at(id);
      if (at != last) rows[at] += fmt::format("\n0x{:04X} :", tree.mlid.index());
      rows[at] += fmt::format(" 0x{:03X} ", fabric.port(id).number.index());
      last = at;
    }
  }
  for (const SwitchId id : fabric.switches()) {
    if (rows[id].empty()) continue;
    out(fmt::format("\nSwitch {}\nLID    : Out Port(s){}\n", to_string(fabric.node(id).guid), rows[id]));
  }
}

}  // namespace ibweave::formats
