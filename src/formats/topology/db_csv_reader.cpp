// Sections of START_NAME, a row of column names, rows of values and END_NAME. NODES, PORTS and LINKS make the fabric.
#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/adaptive_signs.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

/// Quotes inside text are not escaped, so text ends at a quote before a comma, or with `greedy` at the last quote.
std::size_t closing_quote(std::string_view row, bool greedy) {
  const std::size_t before_comma = greedy ? std::string_view::npos : row.find("\",", 1);
  return before_comma == std::string_view::npos ? row.rfind('"') : before_comma;
}

std::vector<std::string_view> split_row(std::string_view row, bool greedy) {
  constexpr std::size_t kMostColumns = 1000;
  std::vector<std::string_view> fields;
  for (bool more = true; more && fields.size() < kMostColumns;) {
    row = Cursor(row).rest();
    const std::size_t close = row.starts_with('"') ? closing_quote(row, greedy) : 0;
    const bool quoted = close > 0;
    const std::size_t comma = row.find(',', close);
    fields.push_back(quoted ? row.substr(1, close - 1) : trim(row.substr(0, comma)));
    more = comma != std::string_view::npos;
    row.remove_prefix(more ? comma + 1 : 0);
  }
  return fields;
}

/// The rows of one section, with its columns found by name in any letter case.
class Section {
 public:
  Section(LineScanner& scanner, std::string_view name) : scanner_(scanner), name_(name) {
    if (!advance()) scanner_.fail_expecting("the names of the columns");
    for (const std::string_view column : split_row(scanner_.line(), false)) columns_.emplace_back(column);
  }

  /// False after the last row.
  bool next() {
    if (!advance()) return false;
    if (scanner_.line().starts_with('"')) scanner_.join_broken_quote();
    fields_ = split_row(scanner_.line(), false);
    if (fields_.size() != columns_.size()) fields_ = split_row(scanner_.line(), true);
    if (fields_.size() != columns_.size()) scanner_.fail_expecting(counted(columns_.size(), "value"));
    return true;
  }

  /// Empty if the column is missing.
  [[nodiscard]] std::string_view text(std::string_view column) const {
    const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].size() == column.size() && std::ranges::equal(columns_[i], column, same_letter))
        return fields_[i];
    }
    return {};
  }

  /// Nothing if the column or its value is missing.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view column) const {
    const std::string_view value = text(column);
    if (value.empty() || value == "N/A") return std::nullopt;
    const std::optional parsed = parse_hex_or_decimal(value);
    if (!parsed) scanner_.fail_expecting(fmt::format("a number as {}", column));
    return parsed;
  }

  [[nodiscard]] std::uint64_t required(std::string_view column) const {
    const std::optional value = number(column);
    if (!value) scanner_.fail(fmt::format("this {} row has no {}", name_, column), "run ibdiagnet again");
    return *value;
  }

 private:
  bool advance() {
    if (!scanner_.next_data() || scanner_.line().starts_with("START_")) {
      scanner_.fail(fmt::format("the file is incomplete: END_{} is missing", name_), kCutShortCure);
    }
    return !scanner_.line().starts_with("END_");
  }

  LineScanner& scanner_;
  std::string_view name_;
  std::vector<std::string> columns_;
  std::vector<std::string_view> fields_;
};

class DbCsvReader {
 public:
  explicit DbCsvReader(LineScanner& scanner) : scanner_(scanner) {}

  FabricBuilder read(Warnings& warnings) && {
    StrayLines strays(warnings);
    std::set<std::string_view> seen;
    while (scanner_.next_data()) {
      const bool starts_section = scanner_.line().starts_with("START_");
      const auto* const name = std::ranges::find(kSections, starts_section ? scanner_.line().substr(6) : "");
      if (name != kSections.end()) {
        read_section(*seen.insert(*name).first);
      } else {
        strays.ignore(scanner_, starts_section);
        pass_section(scanner_, builder_.capture);
      }
    }
    for (const std::string_view name : kSections) {
      if (!seen.contains(name))
        scanner_.fail(fmt::format("the file is incomplete: it has no {} section", name), kCutShortCure);
    }
    join();
    warn_of_silent_peers(warnings);
    require_cables(scanner_, builder_);
    return std::move(builder_);
  }

 private:
  static constexpr std::array<std::string_view, 3> kSections = {"NODES", "PORTS", "LINKS"};

  static constexpr std::uint64_t kPortDown = 1;
  static constexpr std::uint64_t kPortActive = 4;

  using PortKey = std::pair<Guid, PortNumber>;
  struct PortRow {
    Address address;
    Link link;
    Location origin;
    std::uint64_t state = 0;
  };
  struct LinkRow {
    PortKey near;
    PortKey far;
    Location origin;
  };

  void read_section(std::string_view name) {
    for (Section rows(scanner_, name); rows.next();) {
      if (name == "NODES") add_node(rows);
      if (name == "PORTS") add_port(rows);
      if (name == "LINKS") {
        check_port_total(2 * (cables_.size() + 1), scanner_.location());
        cables_.push_back({{Guid{rows.required("NodeGuid1")}, require_port(scanner_, rows.required("PortNum1"))},
                           {Guid{rows.required("NodeGuid2")}, require_port(scanner_, rows.required("PortNum2"))},
                           scanner_.location()});
      }
    }
  }

  void add_node(const Section& row) {
    constexpr std::array kKinds = {NodeKind::kCa, NodeKind::kSwitch, NodeKind::kRouter};
    const std::uint64_t type = row.required("NodeType");
    if (type == 0 || type > kKinds.size()) scanner_.fail_expecting("a NodeType of 1, 2 or 3");
    const Guid guid{row.required("NodeGUID")};
    const Node node{.kind = kKinds[type - 1],
                    .guid = guid,
                    .system_guid = Guid{row.number("SystemImageGUID").value_or(0)},
                    .port_count = row.required("NumPorts"),
                    .description = std::string(row.text("NodeDesc")),
                    .vendor_id = static_cast<std::uint32_t>(row.number("VendorID").value_or(0)),
                    .device_id = static_cast<std::uint32_t>(row.number("DeviceID").value_or(0))};
    nodes_.try_emplace(guid, builder_.add_node(node, scanner_.location()));
  }

  void add_port(const Section& row) {
    check_port_total(ports_.size() + 1, scanner_.location());
    const std::uint64_t number = row.required("PortNum");
    const auto value = [&](std::string_view column) { return row.number(column).value_or(0); };
    ports_[{Guid{row.required("NodeGuid")}, number == 0 ? kManagementPort : require_port(scanner_, number)}] = {
        {Guid{value("PortGuid")}, lid_as_shown(value("LID")), value("LMC")},
        {width_of_code(value("LinkWidthActv")), speed_of_bits(value("LinkSpeedActv")),
         data_lanes_of_code(value("OpVLs"))},
        scanner_.location(),
        value("PortState")};
  }

  [[nodiscard]] DraftPort locate(const PortKey& key, const Location& origin) const {
    const auto found = nodes_.find(key.first);
    if (found != nodes_.end()) return {found->second, key.second};
    throw InputError(origin, fmt::format("the file is incomplete: NODES does not list {}", to_string(key.first)),
                     kCutShortCure);
  }

  void join() {
    for (const auto& [key, row] : ports_) {
      const DraftPort port = locate(key, row.origin);
      const bool is_switch = builder_.nodes[port.node].node.kind == NodeKind::kSwitch;
      if (is_switch == (port.number == kManagementPort)) builder_.set_address(port, row.address, row.origin);
    }
    for (const auto& [near, far, origin] : cables_) {
      for (const auto& [from, to] : {std::pair(near, far), std::pair(far, near)}) {
        const auto row = ports_.find(from);
        const PortRow port = row == ports_.end() ? PortRow() : row->second;
        const LinkState state = port.state == kPortActive ? LinkState::kActive : LinkState::kInactive;
        builder_.connect(locate(from, origin), locate(to, origin), port.link, origin,
                         port.state == 0 ? LinkState::kNotGiven : state);
      }
    }
  }

  void warn_of_silent_peers(Warnings& warnings) {
    std::set<PortKey> cabled;
    for (const LinkRow& cable : cables_) cabled.insert({cable.near, cable.far});
    for (const auto& [key, row] : ports_) {
      if (row.state <= kPortDown || key.second == kManagementPort || cabled.contains(key)) continue;
      // An adapter's other port may be up in another subnet.
      if (builder_.nodes[nodes_.at(key.first)].node.kind == NodeKind::kSwitch)
        note_silent_peer(row.origin, builder_.capture, warnings);
    }
  }

  LineScanner& scanner_;
  FabricBuilder builder_;
  std::map<Guid, DraftId> nodes_;
  std::map<PortKey, PortRow> ports_;
  std::vector<LinkRow> cables_;
};

}  // namespace

bool opens_db_csv(std::string_view line) {
  return line.starts_with("START_") && line.find_first_of(" \t") == std::string_view::npos;
}

FabricBuilder read_db_csv(LineScanner& scanner, Warnings& warnings) { return DbCsvReader(scanner).read(warnings); }

}  // namespace ibweave::formats
