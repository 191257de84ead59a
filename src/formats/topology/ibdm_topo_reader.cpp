// MTS3600 leaf0
//    P1 -4x-10G-> MT25408 h0 P1
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/ibdm_types.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view line) { return split(before_comment(line), " \t"); }

bool is_header(const Words& words) { return words.size() == 2 || (words.size() > 2 && words[2].starts_with("CFG:")); }

bool has_arrow(const Words& words) { return words.size() > 1 && words[1].starts_with('-') && words[1].ends_with("->"); }

/// As such a chip describes itself in a fabric: ibdm's U2 of a server is its HCA-2.
std::string description_of(const std::string& system, const SystemChip& chip) {
  if (chip.name.empty()) return system;
  if (chip.kind == NodeKind::kSwitch) return fmt::format("{}/{}", system, chip.name);
  const bool is_numbered = chip.name.starts_with('U') && parse_unsigned(chip.name.substr(1));
  return fmt::format("{} {}", system, is_numbered ? "HCA-" + chip.name.substr(1) : chip.name);
}

class TopoReader {
 public:
  explicit TopoReader(LineScanner& scanner) : scanner_(scanner) {}

  FabricBuilder read(Warnings& warnings) && {
    builder_.capture.cut_would_show = false;
    builder_.capture.made_up_guids = MadeUpGuids::kAll;
    StrayLines strays(warnings);
    while (scanner_.next_data()) {
      const Words words = words_of(scanner_.line());
      const bool indented = scanner_.raw_line().find_first_not_of(" \t") > 0;
      if (is_header(words) && !has_arrow(words)) {
        current_ = &system(words[0], words[1]);
      } else if (has_arrow(words) || indented) {
        read_cable(words);
      } else {
        strays.ignore(scanner_);
      }
    }
    require_cables(scanner_, builder_);
    number_nodes();
    return std::move(builder_);
  }

 private:
  struct System {
    std::string name;
    const SystemType* type = nullptr;
    Location origin;
    std::map<std::string, DraftId> chips;
  };

  [[nodiscard]] const SystemType& type_called(std::string_view name) const {
    const auto defined = types_.find(name);
    const SystemType* const type = defined != types_.end() ? &defined->second : built_in_system_type(name);
    if (type != nullptr && !type->is_chassis) return *type;
    scanner_.fail(fmt::format("system type {} {}, and only single-chip switches and servers can be read", excerpt(name),
                              type == nullptr ? "is unknown or a chassis" : "is a chassis of several chips"),
                  "capture the fabric with ibnetdiscover, or define a single-chip type in an .ibnl file in "
                  "$IBDM_IBNL_PATH");
  }

  System& system(std::string_view type_name, std::string_view name) {
    const SystemType& type = type_called(type_name);
    System& entry = systems_[std::string(name)];
    if (entry.type == nullptr) {
      check_node_total(systems_.size(), scanner_.location());
      entry = {std::string(name), &type, scanner_.location()};
      if (type.only_chip) node_of(entry, *type.only_chip);
    } else if (entry.type != &type && entry.type->ports != type.ports) {
      scanner_.fail(fmt::format("{} has another type at {}", excerpt(name), to_string(entry.origin)),
                    "give each system one type");
    }
    return entry;
  }

  DraftId node_of(System& owner, const SystemChip& chip) {
    DraftId& id = owner.chips[chip.name];
    if (id.valid()) return id;
    const std::string description = owner.type->only_chip ? owner.name : description_of(owner.name, chip);
    return id = builder_.add_node({.kind = chip.kind, .port_count = chip.port_count, .description = description},
                                  scanner_.location());
  }

  DraftPort port_of(System& owner, std::string_view name) {
    const std::optional port = owner.type->port(name);
    if (!port) {
      scanner_.fail(
          fmt::format("{} has no port {}", excerpt(owner.name), excerpt(name)),
          fmt::format("name a port of that type of system, such as {}", owner.type->is_server ? "mlx5_0/P1" : "P1"));
    }
    const DraftId id = node_of(owner, port->chip);
    std::size_t& port_count = builder_.nodes[id].node.port_count;
    port_count = std::max(port_count, port->number.index());
    return {id, port->number};
  }

  void read_cable(const Words& words) {
    if (words.size() != 5 || !has_arrow(words)) scanner_.fail_expecting("a cable such as P1 -> MT25408 h0 P1");
    if (current_ == nullptr) scanner_.fail("a cable comes before any system", "start with a line of TYPE NAME");
    Link link{.width = 4, .speed = Speed::kSdr};
    for (const std::string_view part : split(words[1], "->")) {
      if (part.ends_with('x')) {
        link.width = parse_width(part);
      } else {
        link.speed = speed_of_lane_rate(part.ends_with('G') ? part.substr(0, part.size() - 1) : part);
      }
    }
    if (link.megabits_per_second() == 0) scanner_.fail_expecting("an arrow such as -> or -4x-10G->");
    const DraftPort near = port_of(*current_, words[0]);
    builder_.connect(near, port_of(system(words[2], words[3]), words[4]), link, scanner_.location());
  }

  /// The format has no GUIDs. They are given by name, so that the order of the lines does not matter.
  void number_nodes() {
    std::uint64_t next_switch = 0x20000000;
    std::uint64_t next_adapter = 0x10000000;
    for (const auto& [name, entry] : systems_) {
      for (const auto& [chip, id] : entry.chips) {
        Node& node = builder_.nodes[id].node;
        const bool is_switch = node.kind == NodeKind::kSwitch;
        node.guid = Guid{is_switch ? next_switch++ : std::exchange(next_adapter, next_adapter + node.port_count + 1)};
      }
    }
  }

  LineScanner& scanner_;
  SystemTypes types_ = load_system_types();
  FabricBuilder builder_;
  std::map<std::string, System> systems_;
  System* current_ = nullptr;
};

}  // namespace

bool opens_ibdm_topo(std::string_view line, std::string_view following) {
  const Words words = words_of(line);
  if (!is_header(words)) return false;
  const SystemType* const type = built_in_system_type(words[0]);
  // "HCA" alone may as well start a title.
  if (type != nullptr && (!type->is_server || words[0].starts_with("HCA_"))) return true;
  for (const std::string_view next : split(following.substr(0, 4096), "\r\n")) {
    if (!trim(next).empty() && !trim(next).starts_with('#')) return has_arrow(words_of(next));
  }
  return false;
}

FabricBuilder read_ibdm_topo(LineScanner& scanner, Warnings& warnings) { return TopoReader(scanner).read(warnings); }

}  // namespace ibweave::formats
