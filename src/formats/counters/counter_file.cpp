// Port=3 Lid=0x0001 GUID=0x0002c90000000010 Device=54000 Port Name=leaf0/U1/P3      (ibdiagnet2.pm)
// symbol_error_counter=0x0000ffff
//
// # Port extended counters: Lid 4 port 1 (CapMask: 0x5300 CapMask2: 0x0000002)      (perfquery)
// SymbolErrorCounter:..............12
//
// Errors for 0x2c90000000010 "leaf0"                                                (ibqueryerrors)
//    GUID 0x2c90000000010 port 3: [LinkDownedCounter == 2] [PortXmitData == 1024 (4.000KB)]
#include "formats/counters/counter_file.h"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/counters/counter_names.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/db_csv_section.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

class CounterReader {
 public:
  CounterReader(const Fabric& fabric, LineScanner& scanner, CounterSample& sample, CounterSample* during_run,
                Warnings& warnings)
      : fabric_(fabric),
        scanner_(scanner),
        sample_(sample),
        during_run_(during_run),
        warnings_(warnings),
        strays_(warnings) {}

  void read() {
    while (scanner_.next()) read_line(scanner_.line());
    if (records_ == 0 && !nodes_checked_) {
      strays_.refuse_file(scanner_, "the file has no port counters",
                          "give ibdiagnet2.db_csv, ibdiagnet2.pm, or the output of ibqueryerrors or perfquery");
    }
    const Location stranger{scanner_.name(), first_stranger_};
    if (strangers_ > 0 && strangers_ == records_) {
      throw InputError(stranger, "no port of this file is in the fabric",
                       "give counters of this fabric, and a capture of it that has GUIDs and today's LIDs");
    }
    if (strangers_ > 0)
      warnings_.add(stranger, fmt::format("left out {} that the fabric does not have", counted(strangers_, "port")));
    if (is_error_list_ && !nodes_checked_)
      warnings_.add(scanner_.location(), "ibqueryerrors' summary is missing, so the file may be cut short");
    if (nodes_checked_ && !lists_only_data_) add_unlisted_zeros(*nodes_checked_);
  }

 private:
  /// The lines of one port's counters, which come in the same order for each port.
  struct Block {
    PortId port;
    char separator = '\0';  ///< between name and value; none outside a block
    CounterWidth width = CounterWidth::kBasic;
    std::size_t lines = 0;
  };
  struct KnownLine {
    std::string name;  ///< with the separator
    std::optional<NamedCounter> counter;
  };

  void read_line(std::string_view line) {
    if (block_.separator != '\0' && read_block_line(line)) return;
    Cursor cursor(line);
    if (cursor.take("Port=")) return start_pm_block(cursor);
    if (cursor.take("# Port counters:")) return start_perfquery_block(cursor, CounterWidth::kBasic);
    if (cursor.take("# Port extended counters:")) return start_perfquery_block(cursor, CounterWidth::kExtended);
    if (cursor.take("## Summary:")) return read_summary(cursor);
    if (cursor.take("GUID ") && cursor.at_0x()) return read_error_list(cursor);
    if (line.starts_with("START_")) return read_section(line.substr(6));
    if (line.starts_with("## Suppressed:") || line.starts_with("## Thresholds:")) read_unlisted(line);
    if (line.starts_with("Data Counters for ")) lists_only_data_ = true;
    if (line.starts_with("##") && line.ends_with("PMA query failures"))
      warnings_.add(scanner_.location(), "some ports did not answer ibqueryerrors, and count as free of errors");
    // The other kinds of counter that perfquery prints have names in common with these.
    if (line.starts_with("# ") && line.find(" counters: ") != std::string_view::npos) block_ = {.separator = ':'};
    const bool is_layout = line.empty() || line.starts_with('#') || line.starts_with("--") ||
                           line.starts_with("Errors for ") || line.starts_with("Data Counters for ") ||
                           line.starts_with("Link info:");
    if (!is_layout) return strays_.ignore(scanner_);
    count_idle_line();
  }

  void count_idle_line() {
    if (++idle_lines_ > kMaxIdleLines) scanner_.fail("too many lines in a row have no counter", "check the file");
  }

  /// Counts the record, and notes it if there is no such port.
  PortId port_of(NodeId node, std::uint64_t number) {
    check_port_total(++records_ / 2, scanner_.location());  // db_csv has two for each port
    idle_lines_ = 0;
    const PortId port = node.valid() && number <= kMaxPorts ? fabric_.port_id(node, PortNumber(number)) : PortId();
    if (!port.valid() && strangers_++ == 0) first_stranger_ = scanner_.location().line;
    return port;
  }

  [[nodiscard]] NodeId node_with(std::uint64_t guid) const { return fabric_.find_node_or_port(Guid{guid}); }

  void add(CounterSample& sample, PortId port, NamedCounter named, std::string_view text) const {
    if (text == "0") return sample.add(port, named.counter, named.width, 0);
    if (text == "-1" || text == "NA" || text == "N/A" || text == "ERR") return;
    const std::optional value = parse_hex_or_decimal(text);
    if (!value) scanner_.fail_expecting(fmt::format("a whole number as {}", kind_of(named.counter).name));
    sample.add(port, named.counter, named.width, *value);
  }

  void start_pm_block(Cursor cursor) {
    const std::uint64_t number = scanner_.require(cursor.decimal(), "a port number");
    cursor.take_through("GUID=");
    block_ = {port_of(node_with(scanner_.require(cursor.hex(), "GUID= and the port's GUID")), number), '='};
  }

  void start_perfquery_block(Cursor cursor, CounterWidth width) {
    constexpr std::uint64_t kAllPorts = 255;
    if (!cursor.take("Lid")) scanner_.fail("these counters were asked for by a directed route", "give perfquery a LID");
    const std::uint64_t lid = scanner_.require(cursor.decimal(), "a LID");
    cursor.take_through("port");
    const std::uint64_t number = scanner_.require(cursor.decimal(), "a port number");
    block_ = {.separator = ':', .width = width};
    if (number == kAllPorts) {
      scanner_.fail("these counters are sums over all ports", "ask for each port, as `perfquery -l LID 255` does");
    }
    const EndpointId owner = lid <= kMaxUnicastLid ? fabric_.owner(Lid(lid)) : EndpointId();
    const bool is_known = owner.valid() && !fabric_.endpoint(owner).lid_was_assigned;
    block_.port = port_of(is_known ? fabric_.endpoint(owner).node : NodeId(), number);
  }

  /// False if it is none. Only a name that differs from the last port's is looked up.
  bool read_block_line(std::string_view line) {
    constexpr std::size_t kMostLines = 1000;
    if (block_.lines == known_lines_.size()) known_lines_.emplace_back();
    KnownLine& known = known_lines_[block_.lines];
    if (known.name.empty() || !line.starts_with(known.name)) {
      const std::size_t end = line.find(block_.separator);
      const std::string_view name = line.substr(0, end);
      if (end == std::string_view::npos || name == "Port" || name.find_first_of(" #") != std::string_view::npos)
        return false;
      if (line.substr(end + 1).starts_with(' ') && !counter_called(name)) return false;  // such as "ibwarn: ..."
      known = {std::string(line.substr(0, end + 1)), counter_called(name)};
    }
    if (++block_.lines > kMostLines) scanner_.fail("a port has over 1,000 counters", "check the file");
    if (!known.counter || !block_.port.valid()) return true;
    if (scanner_.line_is_unfinished())
      warnings_.add(scanner_.location(), "the file ends within this line, so its count may be cut short");
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(". ", known.name.size())));
    add(sample_, block_.port, {known.counter->counter, std::max(known.counter->width, block_.width)}, line);
    return true;
  }

  /// It does not say which width it has read, but a basic counter is all that stops at its highest value.
  void read_error_list(Cursor cursor) {
    is_error_list_ = true;
    block_ = {};
    const std::uint64_t guid = scanner_.require(cursor.hex(), "a GUID");
    cursor.take("port");
    if (cursor.take("ALL")) return count_idle_line();
    const PortId port = port_of(node_with(guid), scanner_.require(cursor.decimal(), "a port number"));
    while (cursor.take_through("[")) {
      const std::optional named = counter_called(cursor.word());
      const std::optional value = cursor.take("==") ? cursor.decimal() : std::nullopt;
      if (!value || !cursor.take_through("]")) scanner_.fail_expecting("a count such as [LinkDownedCounter == 2]");
      if (named && port.valid()) sample_.add(port, named->counter, named->width, *value);
    }
  }

  void read_summary(Cursor cursor) {
    nodes_checked_ = nodes_checked_.value_or(0) + scanner_.require(cursor.decimal(), "the number of nodes");
    count_idle_line();
  }

  /// "## Suppressed: NAME NAME", and "## Thresholds: [NAME = 10]".
  void read_unlisted(std::string_view line) {
    const std::vector<std::string_view> words = split(line, " []=");
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::optional named = counter_called(words[i]);
      if (named && (i + 1 == words.size() || words[i + 1] != "0")) unlisted_.insert(named->counter);
    }
  }

  /// ibqueryerrors lists no zeros. They follow if it has asked all nodes, all switches or all adapters, which only
  /// their number shows. Some may have come or gone since the fabric was captured.
  void add_unlisted_zeros(std::uint64_t asked) {
    const std::size_t switches = fabric_.switches().size();
    const std::size_t adapters = fabric_.nodes().size() - switches;
    const auto gap = [&](std::size_t nodes) {
      return std::max<std::uint64_t>(nodes, asked) - std::min<std::uint64_t>(nodes, asked);
    };
    const std::size_t nodes = std::min({switches + adapters, switches, adapters},
                                       [&](std::size_t a, std::size_t b) { return gap(a) < gap(b); });
    if (gap(nodes) > nodes / 10 || (nodes == switches && nodes == adapters)) {
      return warnings_.add({scanner_.name()},
                           fmt::format("ibqueryerrors asked {} of {}, so ports that it does not list stay unknown",
                                       with_commas(asked), counted(switches + adapters, "node")));
    }
    for (const PortId port : fabric_.ports()) {
      if (nodes == (fabric_.switch_at(port).valid() ? adapters : switches) && nodes != switches + adapters) continue;
      for (const CounterKind& kind : kCounterKinds) {
        if (!unlisted_.contains(kind.counter)) sample_.add(port, kind.counter, CounterWidth::kBasic, 0);
      }
    }
  }

  void read_section(std::string_view name) {
    block_ = {};
    if (name == "PM_INFO") return read_rows(DbCsvSection(scanner_, "PM_INFO"), sample_);
    if (name == "PM_DELTA" && during_run_ != nullptr) {
      if (during_run_->empty()) *during_run_ = CounterSample(fabric_);
      return read_rows(DbCsvSection(scanner_, "PM_DELTA"), *during_run_);
    }
    count_idle_line();
    while (scanner_.next_data() && !scanner_.line().starts_with("END_")) {
      if (scanner_.line().starts_with("START_")) return scanner_.unread();
    }
  }

  void read_rows(DbCsvSection rows, CounterSample& sample) {
    std::vector<std::pair<std::size_t, NamedCounter>> columns;
    for (std::size_t i = 0; i < rows.columns().size(); ++i) {
      if (const std::optional named = counter_called(rows.columns()[i])) columns.emplace_back(i, *named);
    }
    while (rows.next()) {
      NodeId node = node_with(rows.required("PortGUID"));
      if (!node.valid()) node = node_with(rows.required("NodeGUID"));
      const PortId port = port_of(node, rows.required("PortNumber"));
      if (!port.valid()) continue;
      for (const auto& [column, named] : columns) add(sample, port, named, rows.text(column));
    }
  }

  const Fabric& fabric_;
  LineScanner& scanner_;
  CounterSample& sample_;
  CounterSample* during_run_;
  Warnings& warnings_;
  StrayLines strays_;
  Block block_;
  std::vector<KnownLine> known_lines_;
  std::size_t records_ = 0;
  std::size_t strangers_ = 0;
  std::size_t first_stranger_ = 0;
  std::size_t idle_lines_ = 0;
  bool is_error_list_ = false;
  bool lists_only_data_ = false;
  std::set<Counter> unlisted_{Counter::kXmitData};  // even if they are not 0
  std::optional<std::uint64_t> nodes_checked_;
};

}  // namespace

void read_counters(const Fabric& fabric, LineScanner& scanner, CounterSample& sample, CounterSample* during_run,
                   Warnings& warnings) {
  scanner.blaming_damage([&] { CounterReader(fabric, scanner, sample, during_run, warnings).read(); });
}

}  // namespace ibweave::formats
