#include "formats/tables/far_reader.h"

#include <algorithm>
#include <map>
#include <utility>

#include "fabric/describe.h"
#include "formats/tables/far_columns.h"
#include "formats/tables/lane_lines.h"
#include "formats/tables/lft_reader.h"
#include "formats/text/stray_lines.h"

namespace ibweave::formats {
namespace {

constexpr std::string_view kGroupsHeading = "Groups Definition";
constexpr std::string_view kEntriesHeading = "LFT Definition";

/// What has been read of one switch.
struct FarBlock {
  struct Entry {
    EntryState state = EntryState::kStatic;
    std::uint16_t group = 0;
    bool is_given = false;
  };

  [[nodiscard]] bool is_whole() const { return has_further_tables || (!entries.empty() && entries.back().is_given); }

  SwitchId id;  ///< none if the fabric lacks it
  std::size_t line = 0;
  std::size_t settings = 0;
  std::map<std::uint16_t, PortSet> groups;  ///< with all their sub-groups
  std::vector<bool> is_defined;             ///< by number, up to the highest
  bool has_further_tables = false;
  /// These two by LID, up to the table's top. Empty until that is known.
  std::vector<PortNumber> ports;
  std::vector<Entry> entries;
};

/// The switches that have one kind of gap.
struct FarGap {
  void add(const Fabric& fabric, SwitchId id, const Location& where) {
    if (switches++ == 0) first = fmt::format("{}: {}", printable(to_string(where)), name_of(fabric, id));
  }
  [[nodiscard]] std::string sentence(std::string_view what) const {
    return fmt::format("{} {}{}", first, what,
                       switches > 1 ? fmt::format(", like {}", counted(switches - 1, "more switch")) : "");
  }

  std::size_t switches = 0;
  std::string first;
};

class FarReader {
 public:
  FarReader(const Fabric& fabric, LineScanner& scanner, Warnings& warnings)
      : fabric_(fabric),
        scanner_(scanner),
        warnings_(warnings),
        strays_(warnings),
        lids_(fabric),
        routing_{.tables = ForwardingTables(fabric), .groups = AdaptiveGroups(fabric)},
        line_of_(fabric.switches().size()),
        has_table_(fabric.switches().size()) {}

  Routing read() && {
    while (scanner_.next_data()) read_line(scanner_.line());
    if (!has_heading_) {
      strays_.refuse_file(scanner_, "the file holds no adaptive routing table",
                          "give the ibdiagnet2.far that `ibdiagnet -r` writes where switches route adaptively");
    }
    close_block();
    unknown_.report(std::ranges::count(line_of_, 0U) < std::ssize(line_of_), scanner_, warnings_);
    routing_.provenance = conclude();
    lids_.conclude(routing_.tables, scanner_.name(), warnings_);
    routing_.provenance->has_other_lids = lids_.has_ignored_entries();
    return std::move(routing_);
  }

 private:
  enum class Part : std::uint8_t { kPreamble, kSettings, kGroups, kEntries };

  void read_line(std::string_view line) {
    if (part_ >= Part::kGroups && line[0] >= '0' && line[0] <= '9') return read_row();
    if (const std::optional guid = line.starts_with("Switch") ? block_heading(line) : std::nullopt)
      return open_block(*guid);
    if (line.starts_with("dump_ar")) scanner_.fail("this is another layout of adaptive routing tables", kFarCure);
    if (line.find_first_not_of("-= \t") == std::string_view::npos) return;
    if (is_far_heading(line)) return open_part(line.starts_with(kGroupsHeading) ? Part::kGroups : Part::kEntries);
    if (part_ == Part::kPreamble) return pass_stray(line);
    if (part_ == Part::kSettings) return pass_setting();
    if (part_ == Part::kEntries && line.starts_with("PLFT_NUM")) return open_table();
    read_column_names();
  }

  void open_block(Guid guid) {
    close_block();
    block_ = {fabric_.as_switch(fabric_.find_node(guid)), scanner_.location().line};
    part_ = Part::kSettings;
    has_other_switches_ = has_other_switches_ || !block_.id.valid();
    if (!block_.id.valid()) return unknown_.note(guid, scanner_);
    if (const std::size_t earlier = std::exchange(line_of_[block_.id], block_.line); earlier > 0) {
      scanner_.fail(fmt::format("{} has a block in line {} too", name_of(fabric_, block_.id), earlier),
                    "give the file of one run of ibdiagnet");
    }
  }

  /// Rows behind such a line would belong to a part that is not known.
  void pass_stray(std::string_view line) {
    if (line.starts_with("File version")) return;
    if (has_heading_ && (starts_with_0x(line) || line.starts_with("PLFT")))
      scanner_.fail("this follows a line that is not known", kFarCure);
    strays_.ignore(scanner_);
  }

  void pass_setting() {
    if (++block_.settings > kMaxFarSettings) scanner_.fail_expecting(fmt::format("\"{}:\"", kGroupsHeading));
  }

  void open_part(Part part) {
    if (part_ == Part::kPreamble || (part == Part::kGroups && part_ != Part::kSettings))
      scanner_.fail_expecting("a line of Switch and its GUID first");
    part_ = part;
    columns_ = {};
    has_heading_ = true;
  }

  void open_table() {
    Cursor cursor(scanner_.line());
    const std::optional number = cursor.take("PLFT_NUM") && cursor.take(":") ? cursor.decimal() : std::nullopt;
    const std::optional top = cursor.take(",") && cursor.take("top") && cursor.take(":") ? cursor.hex() : std::nullopt;
    if (!number || !top || *top > kMaxUnicastLid || !cursor.at_end() || scanner_.line_is_unfinished())
      scanner_.fail_expecting("a line such as \"PLFT_NUM: 0, top: 0x0009\"");
    block_.has_further_tables = block_.has_further_tables || *number > 0;
    block_.ports.resize(std::max<std::size_t>(block_.ports.size(), *top + 1));
    block_.entries.resize(block_.ports.size());
  }

  /// Behind a whole table, a line that is no heading may be a prompt.
  void read_column_names() {
    const std::string_view line = scanner_.line();
    if (!columns_.empty() && line != heading_) {
      if (part_ == Part::kGroups || !block_.is_whole()) scanner_.fail("this line is not known", kFarCure);
      part_ = Part::kPreamble;
      return pass_stray(line);
    }
    columns_ = part_ == Part::kGroups ? FarColumns::of_groups(scanner_) : FarColumns::of_entries(scanner_);
    heading_ = line;
  }

  void read_row() {
    if (columns_.empty()) scanner_.fail_expecting("the names of the columns first");
    const FarRow row = columns_.read(scanner_);
    if (part_ == Part::kEntries) return add_entry(row);
    block_.is_defined.resize(std::max<std::size_t>(block_.is_defined.size(), row.group + 1U));
    block_.is_defined[row.group] = true;
    block_.groups[row.group].add(row.ports);
    if (block_.groups.size() > AdaptiveGroups::kMostPerSwitch)
      scanner_.fail_expecting(fmt::format("at most {} of a switch", counted(AdaptiveGroups::kMostPerSwitch, "group")));
  }

  /// Whether a last line without its newline could be the start of another row.
  [[nodiscard]] bool may_be_cut(const FarRow& row) const {
    if (!scanner_.line_is_unfinished() || columns_.last() == FarColumn::kState) return false;
    if (columns_.last() != FarColumn::kGroup) return true;
    return row.state != EntryState::kStatic && std::ranges::any_of(block_.groups, [&](const auto& group) {
             return group.first != row.group && std::to_string(group.first).starts_with(std::to_string(row.group));
           });
  }

  void add_entry(const FarRow& row) {
    if (block_.ports.empty()) scanner_.fail_expecting("a line of PLFT_NUM first");
    if (block_.has_further_tables || may_be_cut(row)) return;
    if (row.lid.index() >= block_.ports.size())
      scanner_.fail(fmt::format("this LID is above the table's top of 0x{:04x}", block_.ports.size() - 1), kFarCure);
    if (row.state != EntryState::kStatic && (row.group >= block_.is_defined.size() || !block_.is_defined[row.group]))
      scanner_.fail(fmt::format("the switch's groups do not include group {}", row.group), kFarCure);
    if (std::exchange(block_.entries[row.lid.index()], {row.state, row.group, true}).is_given)
      scanner_.fail("the table has this LID twice", kFarCure);
    block_.ports[row.lid.index()] = row.static_port;
  }

  void close_block() {
    const SwitchId id = block_.id;
    if (!id.valid() || block_.ports.empty()) return;
    const Location where{scanner_.name(), block_.line};
    has_table_[id] = true;
    if (block_.has_further_tables) {
      routing_.tables.set_partial(id, true);
      return private_tables_.add(fabric_, id, where);
    }
    lids_.translate(id, block_.ports, routing_.tables.row(id), where);
    std::vector<GroupPlace> places(block_.is_defined.size());
    for (const auto& [number, ports] : block_.groups) places[number] = routing_.groups.add_group(id, number, ports);
    for (const Lid lid : IdRange<Lid>(1, block_.entries.size())) {
      const FarBlock::Entry& entry = block_.entries[lid.index()];
      if (!fabric_.owner(lid).valid()) continue;
      if (!entry.is_given && !routing_.tables.is_partial(id)) routing_.tables.set_partial_from(id, lid);
      if (entry.state != EntryState::kStatic) routing_.groups.set(id, lid, entry.state, places[entry.group]);
    }
    if (routing_.tables.is_partial(id)) lacking_rows_.add(fabric_, id, where);
  }

  Provenance conclude() {
    Provenance provenance{.has_other_switches = has_other_switches_};
    std::vector<SwitchId> missing = fabric_.switches().to_vector();
    std::erase_if(missing, [&](SwitchId id) { return bool{has_table_[id]}; });
    note_missing_tables(fabric_, scanner_.name(), std::move(missing), routing_.tables, provenance);
    if (lacking_rows_.switches > 0) provenance.gaps.push_back(lacking_rows_.sentence("lacks the rows of some LIDs"));
    if (private_tables_.switches > 0)
      provenance.private_tables = private_tables_.sentence("has several private tables");
    return provenance;
  }

  const Fabric& fabric_;
  LineScanner& scanner_;
  Warnings& warnings_;
  StrayLines strays_;
  LidMap lids_;
  Routing routing_;
  Part part_ = Part::kPreamble;
  FarBlock block_;
  FarColumns columns_;
  std::string heading_;
  IdVector<SwitchId, std::size_t> line_of_;
  IdVector<SwitchId, bool> has_table_;
  UnknownNodes unknown_;
  FarGap lacking_rows_;
  FarGap private_tables_;
  bool has_heading_ = false;
  bool has_other_switches_ = false;
};

}  // namespace

bool is_far_heading(std::string_view line) {
  return line.starts_with(kGroupsHeading) || line.starts_with(kEntriesHeading);
}

Routing read_far(const Fabric& fabric, LineScanner& scanner, Warnings& warnings) {
  return scanner.blaming_damage([&] { return FarReader(fabric, scanner, warnings).read(); });
}

}  // namespace ibweave::formats
