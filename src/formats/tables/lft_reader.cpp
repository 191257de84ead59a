#include "formats/tables/lft_reader.h"

#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/tables/lft_entries.h"
#include "formats/text/cursor.h"
#include "formats/text/packing.h"
#include "formats/text/stray_lines.h"
#include "support/text.h"
#include "tables/changes.h"

namespace ibweave::formats {
namespace {

constexpr std::string_view kGiveTables =
    "give opensm-lfts.dump, the output of dump_fts or ibroute, an .fdbs file, or a folder of them";

constexpr std::string_view kNoTables = "the file holds no forwarding table";

bool is_column_titles(std::string_view line) {
  Cursor cursor(line);
  return (cursor.take("Lid") && cursor.take("Out")) || (cursor.take("Port") && cursor.take("Info")) ||
         (cursor.take("LID") && cursor.take(":"));
}

/// ibdiagnet numbers each of a switch's private tables, even if there is only the one.
bool is_private_table_heading(std::string_view line) { return line.starts_with("PLFT_NUM:"); }

void require_first_private_table(const LineScanner& scanner) {
  const std::string_view value = scanner.line().substr(scanner.line().find(':') + 1);
  const std::optional number = parse_hex_or_decimal(trim(value.substr(0, value.find(','))));
  if (!number && scanner.line_is_unfinished()) return;  // a cut, and no entry follows
  if (scanner.require(number, "the number of a private table") == 0) return;
  scanner.fail("this switch has several private tables (pLFTs), and the file does not say which packets use which",
               "only fabrics with one table for each switch can be judged");
}

/// What dump_fts and ibroute say on standard error, which may land in the middle of another line.
bool is_read_failure(std::string_view line) {
  return !line.ends_with('\'') && !line.ends_with(')') && !line.ends_with(':') &&
         (line.find("SubnGet(LFT) failed") != line.npos || line.find("SubnGet() failed") != line.npos);
}

bool is_closing_line(std::string_view line) { return line.ends_with("lids dumped") && Cursor(line).decimal(); }

class LftReader {
 public:
  LftReader(const Fabric& fabric, LidMap& lids, Warnings& warnings)
      : fabric_(fabric),
        lids_(lids),
        warnings_(warnings),
        strays_(warnings),
        tables_(fabric, Uninitialised{}),
        entries_(lids),
        origin_(fabric.switches().size()),
        gap_(fabric.switches().size()) {}

  void read(LineScanner& scanner) {
    const std::size_t earlier = headings_;
    previous_end_ = fabric_.top_lid().index() + 1;
    entries_.start_file();
    strays_.start_file();
    try {
      read_lines(scanner);
    } catch (const TruncatedInput& cut) {
      if (headings_ == earlier) throw;
      close_table(Ending::kCut, scanner.location());
      file_gaps_.push_back(fmt::format("{}: the {} data is cut short", scanner.name(), cut.packer));
    }
    if (headings_ == earlier && !fabric_.switches().empty()) strays_.refuse_file(scanner, kNoTables, kGiveTables);
  }

  ForwardingTables finish(std::string_view name, Provenance& provenance) && {
    std::vector<std::string>& gaps = provenance.gaps;
    if (any_from_switch_) {
      provenance.assumptions.emplace_back(
          "dump_fts or ibroute read every block: after the first, only their standard error tells of a failure.");
    }
    if (strangers_ > 0 && strangers_ == headings_) {
      throw InputError({name}, fmt::format("the fabric has none of these switches, such as {}", first_stranger_),
                       "give the tables of this fabric, and a fabric file that has the switches' GUIDs");
    }
    if (strangers_ > 0) {
      warnings_.add(fmt::format("ignored the tables of {} that the fabric lacks, such as {}",
                                counted(strangers_, "switch"), first_stranger_));
    }
    std::vector<SwitchId> missing;
    for (const SwitchId id : fabric_.switches()) {
      if (tables_.is_partial(id) && !gap_[id].empty()) gaps.push_back(printable(gap_[id]));
      if (!origin_[id].empty()) continue;
      clear_row(tables_.row(id));
      missing.push_back(id);
    }
    for (const std::string& cut : file_gaps_) gaps.push_back(printable(cut));
    note_missing_tables(fabric_, name, std::move(missing), tables_, provenance);
    provenance.has_other_switches = strangers_ > 0;
    provenance.has_other_lids = lids_.has_ignored_entries();
    lids_.conclude(tables_, name, warnings_);
    return std::move(tables_);
  }

 private:
  struct Heading {
    Location where;
    Guid guid{};
    SwitchId id;  // none if the fabric lacks it
    bool is_fdbs = false;
    bool from_switch = false;  // read by ibroute or dump_fts
    std::size_t first_lid = 0;
    std::optional<std::size_t> top_lid;  // given only by the tools that also write a closing line
  };
  enum class Ending : std::uint8_t { kClosingLine, kNextHeading, kEndOfFile, kCut, kGarbled };

  void read_lines(LineScanner& scanner) {
    constexpr std::size_t kMostLinesBeforeTables = 3;  // to warn about: more, and the file is of another kind
    constexpr std::size_t kMostGaps = 1000;
    const std::size_t earlier = headings_;
    for (std::size_t stray_count = 0; scanner.next_data();) {
      const std::string_view line = scanner.line();
      if (is_read_failure(line)) {
        if (file_gaps_.size() >= kMostGaps) continue;
        file_gaps_.push_back(
            fmt::format("{}: a block of some table could not be read, and what was printed for it is false",
                        to_string(scanner.location())));
      } else if (starts_with_0x(line) && open_) {
        read_entry(scanner);
      } else if (is_lft_heading(line) || is_fdbs_heading(line)) {
        close_table(Ending::kNextHeading, scanner.location());
        if (!scanner.line_is_unfinished()) open_table(scanner);
      } else if (starts_with_0x(line)) {
        refuse_entry(scanner, headings_ > earlier);
      } else if (open_ && is_private_table_heading(line)) {
        require_first_private_table(scanner);
      } else if (is_closing_line(line)) {
        read_closing_line(scanner);
      } else if (scanner.line_is_unfinished() && line == "0") {
        return close_table(Ending::kCut, scanner.location());
      } else if (!is_column_titles(line)) {
        strays_.ignore(scanner, headings_ == earlier && ++stray_count > kMostLinesBeforeTables);
      }
      if (open_) entries_.read_runs(scanner);
    }
    close_table(Ending::kEndOfFile, scanner.location());
  }

  [[noreturn]] void refuse_entry(const LineScanner& scanner, bool after_tables) {
    strays_.ignore(scanner, true);
    if (!after_tables && strays_.show_a_known_kind()) strays_.refuse_file(scanner, kNoTables, kGiveTables);
    scanner.fail("this entry follows no switch's heading",
                 after_tables ? "restore the heading, or dump the tables again" : kGiveTables);
  }

  void read_entry(LineScanner& scanner) {
    const LftEntries::Result result = entries_.read_line(scanner);
    if (result == LftEntries::Result::kCut) close_table(Ending::kCut, scanner.location());
    if (result != LftEntries::Result::kContradiction) return;
    if (!open_ || !open_->from_switch) {
      scanner.fail(fmt::format("{} contradicts an earlier entry for that LID", excerpt(scanner.line())),
                   "remove one of them, or restore the heading of the next switch");
    }
    // An ibroute that loses its switch can go on printing nonsense.
    close_table(Ending::kGarbled, scanner.location());
    while (scanner.next_data()) {
      if (!starts_with_0x(scanner.line())) return scanner.unread();
    }
  }

  void open_table(const LineScanner& scanner) {
    Heading heading{.where = scanner.location(), .is_fdbs = is_fdbs_heading(scanner.line())};
    Cursor cursor(scanner.line());
    std::optional<std::uint64_t> own_lid;
    if (cursor.take("Unicast lids") && cursor.take("[")) {
      heading.from_switch = cursor.at_0x();
      heading.first_lid = scanner.require(cursor.number(), "a range of LIDs");
      cursor.take("-");
      heading.top_lid = scanner.require(cursor.number(), "a range of LIDs");
      if (cursor.take("]") && cursor.take("of switch Lid")) own_lid = cursor.decimal();
    }
    if (!cursor.take_through(heading.is_fdbs ? "Switch" : "guid")) scanner.fail_expecting("the switch's GUID");
    heading.guid = Guid{scanner.require(cursor.hex(), "the switch's GUID")};

    heading.id = fabric_.as_switch(fabric_.find_node(heading.guid));
    if (const EndpointId port = fabric_.find_endpoint(heading.guid); !heading.id.valid() && port.valid()) {
      heading.id = fabric_.as_switch(fabric_.endpoint(port).node);
    }
    if (!heading.id.valid() && strangers_++ == 0) {
      first_stranger_ = fmt::format("{} at {}", to_string(heading.guid), to_string(heading.where));
    }
    if (heading.id.valid() && own_lid && *own_lid > 0 && *own_lid <= kMaxUnicastLid) {
      lids_.learn_heading(heading.id, Lid(*own_lid), heading.where);
    }
    ++headings_;
    entries_.start_table();
    open_ = heading;
  }

  void read_closing_line(const LineScanner& scanner) {
    Cursor cursor(scanner.line());
    const std::uint64_t stated = cursor.decimal().value_or(0);
    if (open_ && cursor.take("valid") && stated != entries_.routed()) {
      warnings_.add(scanner.location(),
                    fmt::format("the table has {} entries, not {}: it was edited", entries_.routed(), stated));
    }
    close_table(Ending::kClosingLine, scanner.location());
  }

  [[nodiscard]] bool is_whole(const Heading& heading, Ending ending) const {
    const std::size_t end = entries_.ports().size();
    if (heading.first_lid > 1 || ending == Ending::kGarbled) return false;
    if (ending == Ending::kClosingLine) return true;
    if (heading.top_lid) return entries_.in_rising_order() && end > *heading.top_lid;
    // An .fdbs file has no closing lines, but lists the same LIDs for every switch.
    if (heading.is_fdbs && ending != Ending::kNextHeading) return end >= previous_end_;
    return ending != Ending::kCut;
  }

  /// infiniband-diags 44 reads one block of 64 entries too few if the top LID is the first of its block.
  bool lacks_top_lid(const Heading& heading) {
    const std::size_t top = heading.top_lid.value_or(0);
    if (!heading.from_switch || top == 0 || top % kLftBlockEntries != 0 || top > kMaxUnicastLid) return false;
    if (entries_.ports().size() > top || (lids_.is_identity() && !lids_[Lid(top)].valid())) return false;
    if (!std::exchange(told_of_top_lid_, true)) {
      warnings_.add(heading.where,
                    fmt::format("the routes to LID {} are unknown: dump_fts and ibroute leave out a top LID "
                                "that is a multiple of 64; OpenSM's own dump has it",
                                top));
    }
    return true;
  }

  void close_table(Ending ending, const Location& where) {
    if (!open_) return;
    const Heading heading = *std::exchange(open_, std::nullopt);
    any_from_switch_ = any_from_switch_ || heading.from_switch;
    const bool has_unread_block = heading.from_switch && entries_.forget_unread_blocks();
    const bool whole = !has_unread_block && is_whole(heading, ending);
    const std::size_t end = previous_end_ = entries_.ports().size();
    if (!heading.id.valid()) return;
    const bool orderly =
        !has_unread_block && heading.first_lid <= 1 && entries_.in_rising_order() && lids_.is_identity();
    Lid first_unknown = whole ? Lid() : Lid(orderly ? end : 0);
    if (whole && lacks_top_lid(heading)) first_unknown = Lid(orderly ? heading.top_lid.value_or(0) : 0);
    store(heading, first_unknown);
    if (whole) return;
    std::string state =
        end == 0 ? "is cut short before its first entry" : fmt::format("is cut short after LID {}", end - 1);
    if (ending == Ending::kGarbled) state += ", and garbled from here on";
    if (heading.first_lid > 1) state = fmt::format("starts at LID {}", heading.first_lid);
    if (has_unread_block) state = "has an entry for LID 0, the sign of a block that the tool could not read";
    gap_[heading.id] = fmt::format("{}: the table of {} {}", to_string(where), name_of(fabric_, heading.id), state);
  }

  /// A switch may come twice, as when a failed ibroute is repeated, but its tables must agree.
  void store(const Heading& heading, Lid first_unknown) {
    const SwitchId id = heading.id;
    if (origin_[id].empty()) {
      origin_[id] = to_string(heading.where);
      lids_.translate(id, entries_.ports(), tables_.row(id), heading.where);
      return tables_.set_partial_from(id, first_unknown);
    }
    std::vector<PortNumber> row(tables_.row(id).size());
    lids_.translate(id, entries_.ports(), row, heading.where);
    for (const Lid lid : IdRange<Lid>(0, row.size())) {
      const PortNumber port = row[lid.index()];
      if (port == tables_.port(id, lid) || (!port.valid() && lid >= first_unknown)) continue;
      if (!tables_.is_unknown(id, lid)) {
        throw InputError(heading.where,
                         fmt::format("this table of {} differs at LID {} from the one at {}", name_of(fabric_, id),
                                     lid.index(), origin_[id]),
                         "give one set of tables at a time");
      }
      tables_.set(id, lid, port);
    }
    if (!first_unknown.valid()) tables_.set_partial(id, false);
  }

  const Fabric& fabric_;
  LidMap& lids_;
  Warnings& warnings_;
  StrayLines strays_;
  ForwardingTables tables_;
  LftEntries entries_;
  std::optional<Heading> open_;
  std::size_t headings_ = 0;
  std::size_t previous_end_ = 0;            // of the table before this one in the file
  IdVector<SwitchId, std::string> origin_;  // empty until a table is read
  IdVector<SwitchId, std::string> gap_;
  std::vector<std::string> file_gaps_;
  bool any_from_switch_ = false;
  std::string first_stranger_;
  std::size_t strangers_ = 0;
  bool told_of_top_lid_ = false;
};

}  // namespace

bool is_lft_heading(std::string_view line) { return line.starts_with("Unicast lids"); }

bool is_fdbs_heading(std::string_view line) { return Cursor(line).word().ends_with("dump_ucast_routes:"); }

void note_missing_tables(const Fabric& fabric, std::string_view name, std::vector<SwitchId> missing,
                         ForwardingTables& tables, Provenance& provenance) {
  constexpr std::size_t kNamesShown = 5;
  if (missing.empty()) return;
  std::vector<std::string> names;
  for (const SwitchId id : missing) {
    tables.set_partial(id, true);
    if (names.size() < kNamesShown) names.push_back(name_of(fabric, id));
  }
  provenance.missing_tables_gap = provenance.gaps.emplace_back(
      fmt::format("{}: no table for {}: {}{}", printable(name), counted(missing.size(), "switch"), join(names, ", "),
                  missing.size() > kNamesShown ? " and others" : ""));
  provenance.missing_tables = std::move(missing);
}

ForwardingTables read_lfts(const Fabric& fabric, std::span<const std::string> paths, std::string_view name,
                           LidMap& lids, Provenance& provenance, Warnings& warnings) {
  LftReader reader(fabric, lids, warnings);
  for (const std::string& path : paths) {
    LineScanner scanner(path);
    scanner.blaming_damage([&] { reader.read(scanner); });
  }
  return std::move(reader).finish(name, provenance);
}

}  // namespace ibweave::formats
