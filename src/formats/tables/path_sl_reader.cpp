// 0x0000000000001000 4 1
#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/tables/companion_readers.h"
#include "formats/tables/lane_lines.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/port_values.h"

namespace ibweave::formats {
namespace {

class PathSlReader {
 public:
  PathSlReader(const Fabric& fabric, const LidMap& lids, LineScanner& scanner)
      : fabric_(fabric), lids_(lids), scanner_(scanner), rows_(fabric.nodes().size()) {}

  PathSls read(Warnings& warnings, std::vector<std::string>& gaps) && {
    StrayLines strays(warnings);
    bool any_stray = false;
    while (scanner_.next_data()) {
      if (starts_with_0x(scanner_.line())) {
        read_entry();
      } else if (const std::optional guid = block_heading(scanner_.line())) {
        choose_sources(*guid);
      } else {
        strays.ignore(scanner_);
        any_stray = true;
      }
    }
    unknown_.report(any_known_, scanner_, warnings);
    if (any_stray && !any_known_) {
      strays.refuse_file(scanner_, "the file holds no path SL", "write lines of 0xNODEGUID LID SL");
    }
    if (!any_known_) warnings.add({scanner_.name()}, "the file is empty, so every path has SL 0");
    if (other_lids_ > 0)
      warnings.add({scanner_.name()},
                   fmt::format("ignored the SLs to LIDs that the fabric lacks ({})", with_commas(other_lids_)));
    if (may_end_inside_an_sl_)
      gaps.push_back(printable(to_string(scanner_.location())) +
                     ": the last line has no end, so its SL 1 may be the start of 10 to 15");
    note_a_cut(gaps);
    return merge_equal_rows();
  }

 private:
  static constexpr std::size_t kPageLids = 128;
  using Page = std::array<Sl, kPageLids>;   // none where the file says nothing
  using Row = std::map<std::size_t, Page>;  // by LID / kPageLids, so that a short file takes little memory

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
    if (*sl == 1 && scanner_.line_is_unfinished() && scanner_.line().ends_with('1')) may_end_inside_an_sl_ = true;
    if (!lid.valid() || !fabric_.owner(lid).valid()) ++other_lids_;
    if (!lid.valid()) return;
    ++entries_;
    for (const NodeId source : sources_) {
      const auto [page, is_new] = rows_[source].try_emplace(lid.index() / kPageLids);
      if (is_new) check_lane_memory(++pages_ * sizeof(Page), entries_, scanner_.location());
      const Sl earlier = std::exchange(page->second[lid.index() % kPageLids], Sl(*sl));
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
    for (std::size_t number = 1; number <= kMostAdapterPorts; ++number) {
      const NodeId node = fabric_.find_node(Guid{raw(guid) + number});
      const PortId port = node.valid() ? fabric_.port_id(node, PortNumber(number)) : PortId();
      const EndpointId endpoint = port.valid() ? fabric_.port(port).endpoint : EndpointId();
      const bool stands_in = endpoint.valid() && fabric_.endpoint(endpoint).guid == fabric_.node(node).guid;
      if (stands_in && !fabric_.find_endpoint(guid).valid()) sources_.push_back(node);
    }
    if (sources_.empty()) unknown_.note(guid, scanner_);
    any_known_ = any_known_ || !sources_.empty();
  }

  [[nodiscard]] std::size_t unlisted_hosts(NodeId source) const {
    const Row& row = rows_[source];
    return static_cast<std::size_t>(std::ranges::count_if(fabric_.hosts(), [&](EndpointId id) {
      const Endpoint& host = fabric_.endpoint(id);
      const auto page = row.find(host.lid.index() / kPageLids);
      return host.node != source && (page == row.end() || !page->second[host.lid.index() % kPageLids].valid());
    }));
  }

  /// A file may list just some pairs. But one made for ibdmchk lists all of a source's destinations or none.
  void note_a_cut(std::vector<std::string>& gaps) const {
    const std::size_t missing = sources_.empty() ? 0 : unlisted_hosts(sources_[0]);
    if (missing == 0) return;
    bool any_other = false;
    for (const NodeId source : fabric_.nodes()) {
      if (rows_[source].empty() || std::ranges::count(sources_, source) > 0) continue;
      if (unlisted_hosts(source) > 0) return;
      any_other = true;
    }
    if (!any_other) return;
    gaps.push_back(fmt::format("{}: the file seems cut short: every source lists all hosts, but the last, {}, lacks {}",
                               printable(to_string(scanner_.location())), name_of(fabric_, sources_[0]),
                               with_commas(missing)));
  }

  /// The hosts of one switch mostly share their SLs, and the verifier then follows them as one.
  PathSls merge_equal_rows() {
    std::map<Row, PathSls::Class> classes;
    IdVector<NodeId, PathSls::Class> source_class;
    bool all_zero = true;
    for (Row& row : rows_) {
      for (auto& [number, page] : row) std::ranges::replace(page, Sl(), Sl(0));
      std::erase_if(row, [](const auto& entry) { return std::ranges::max(entry.second) == Sl(0); });
      all_zero = all_zero && row.empty();
      const auto next = static_cast<PathSls::Class>(classes.size());
      source_class.add(classes.try_emplace(std::exchange(row, {}), next).first->second);
    }
    if (all_zero) return {};
    const std::size_t lids = fabric_.top_lid().index() + 1;
    check_lane_memory(classes.size() * lids, entries_, {scanner_.name()});
    IdVector<Lid, PathSls::Class> destination_class;
    for (PathSls::Class lid = 0; lid < lids; ++lid) destination_class.add(lid);
    PathSls sls(std::move(source_class), std::move(destination_class));
    for (const auto& [row, source] : classes) {
      for (const auto& [number, page] : row) {
        for (std::size_t lid = number * kPageLids; lid < std::min(lids, (number + 1) * kPageLids); ++lid) {
          sls.set(source, static_cast<PathSls::Class>(lid), page[lid % kPageLids]);
        }
      }
    }
    return sls;
  }

  const Fabric& fabric_;
  const LidMap& lids_;
  LineScanner& scanner_;
  IdVector<NodeId, Row> rows_;
  std::size_t entries_ = 0;
  std::size_t pages_ = 0;
  std::size_t other_lids_ = 0;
  bool any_known_ = false;
  bool may_end_inside_an_sl_ = false;
  std::optional<Guid> source_guid_;
  std::vector<NodeId> sources_;
  UnknownNodes unknown_;
};

}  // namespace

PathSls read_path_sls(const Fabric& fabric, const LidMap& lids, LineScanner& scanner, Warnings& warnings,
                      std::vector<std::string>& gaps) {
  return PathSlReader(fabric, lids, scanner).read(warnings, gaps);
}

}  // namespace ibweave::formats
