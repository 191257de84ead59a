// Sections of START_NAME, a row of column names, rows of values and END_NAME. NODES, PORTS and LINKS make the fabric.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/adaptive_signs.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/db_csv_section.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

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
        if (scanner_.line() == "START_PM_INFO") builder_.capture.has_counters = true;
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
    for (DbCsvSection rows(scanner_, name); rows.next();) {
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

  void add_node(const DbCsvSection& row) {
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

  void add_port(const DbCsvSection& row) {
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
