// MTS3600 leaf0
//    P1 -4x-10G-> MT25408 h0 P1
#include <map>

#include <fmt/core.h>

#include "formats/cable_list.h"
#include "formats/cursor.h"
#include "formats/fabric_readers.h"
#include "formats/ibdm_types.h"
#include "formats/lane_rates.h"
#include "formats/stray_lines.h"
#include "support/text.h"

namespace ibweave {
namespace {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view line) { return split(before_comment(line), " \t"); }

bool is_header(const Words& words) { return words.size() == 2 || (words.size() > 2 && words[2].starts_with("CFG:")); }

bool has_arrow(const Words& words) { return words.size() > 1 && words[1].starts_with('-') && words[1].ends_with("->"); }

class TopoReader {
 public:
  explicit TopoReader(LineScanner& scanner) : scanner_(scanner) {}

  FabricBuilder read(Warnings& warnings) && {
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
    DraftId id;
    const SystemType* type = nullptr;
  };

  const System& system(std::string_view type_name, std::string_view name) {
    const auto found = types_.find(type_name);
    if (found == types_.end() || !found->second.is_single_chip) {
      scanner_.fail(fmt::format("system type {} {}, and only single-chip systems can be read", excerpt(type_name),
                                found == types_.end() ? "is unknown or a chassis" : "is a chassis of several chips"),
                    "capture the fabric with ibnetdiscover, or define a single-chip type in an .ibnl file in "
                    "$IBDM_IBNL_PATH");
    }
    const SystemType& type = found->second;
    System& entry = systems_[std::string(name)];
    if (entry.type == nullptr) {
      const Node node{.kind = type.kind, .port_count = type.port_count, .description = std::string(name)};
      entry = {builder_.add_node(node, scanner_.location()), &type};
    } else if (entry.type->kind != type.kind || entry.type->ports != type.ports) {
      scanner_.fail(fmt::format("{} has another type at {}", excerpt(name), to_string(builder_.nodes[entry.id].origin)),
                    "give each system one type");
    }
    return entry;
  }

  [[nodiscard]] DraftPort port_of(const System& owner, std::string_view name) const {
    const auto found = owner.type->ports.find(name);
    if (found != owner.type->ports.end()) return {owner.id, found->second};
    scanner_.fail(fmt::format("{} has no port {}", excerpt(builder_.nodes[owner.id].node.description), excerpt(name)),
                  "name a port of that type of system, such as P1");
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
      Node& node = builder_.nodes[entry.id].node;
      const bool is_switch = node.kind == NodeKind::kSwitch;
      node.guid = Guid{is_switch ? next_switch++ : std::exchange(next_adapter, next_adapter + node.port_count + 1)};
    }
  }

  LineScanner& scanner_;
  SystemTypes types_ = load_system_types();
  FabricBuilder builder_;
  std::map<std::string, System> systems_;
  const System* current_ = nullptr;
};

}  // namespace

bool opens_ibdm_topo(std::string_view line, std::string_view following) {
  const Words words = words_of(line);
  if (!is_header(words)) return false;
  for (const std::string_view next : split(following.substr(0, 4096), "\r\n")) {
    if (!trim(next).empty() && !trim(next).starts_with('#')) {
      return has_arrow(words_of(next)) || is_built_in_system_type(words[0]);
    }
  }
  return is_built_in_system_type(words[0]);
}

FabricBuilder read_ibdm_topo(LineScanner& scanner, Warnings& warnings) { return TopoReader(scanner).read(warnings); }

}  // namespace ibweave
