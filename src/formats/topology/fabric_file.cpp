#include "formats/topology/fabric_file.h"

#include <filesystem>

#include "formats/graph/edge_list.h"
#include "formats/graph/graphml.h"
#include "formats/tables/lft_reader.h"
#include "formats/tables/state_file.h"
#include "formats/tables/table_kinds.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/fabric_readers.h"

namespace ibweave::formats {
namespace {

constexpr std::string_view kNoFabric = "the file has no cables in a format that ibweave reads";

FabricBuilder read_any_format(LineScanner& scanner, Warnings& warnings, std::optional<std::size_t> hosts_per_switch) {
  StrayLines strays(warnings);
  EdgeList edges;
  while (scanner.next_data()) {
    if (opens_graphml(scanner.line(), scanner.buffered())) {
      scanner.unread();
      return draft_graph(read_graphml(scanner), hosts_per_switch, warnings);
    }
    if (const FabricReader read = reader_for(scanner.line(), scanner.buffered())) {
      scanner.unread();
      if (hosts_per_switch)
        warnings.add({scanner.name()}, "--hosts-per-switch has no effect: this format gives its hosts");
      return read(scanner, warnings);
    }
    strays.ignore(scanner);
    if (is_lft_heading(scanner.line()) || is_fdbs_heading(scanner.line())) {
      strays.refuse_file(scanner, kNoFabric, "give the fabric first, then the tables");
    }
    edges.add(scanner);
  }
  // Without the flag, the two words of a capture that failed would pass for a healthy fabric.
  const bool is_other_kind = strays.show_a_known_kind() && !(edges.is_whole() && edges.repeats_a_name());
  if (hosts_per_switch && !edges.empty() && !is_other_kind) {
    strays.take_back_warnings();
    return draft_graph(std::move(edges).finish(warnings), hosts_per_switch, warnings);
  }
  const bool hint = edges.is_likely() && !is_other_kind;
  strays.refuse_file(
      scanner, kNoFabric,
      hint ? "if it is an edge list, give --hosts-per-switch N; or save the fabric with `ibnetdiscover > FILE`"
           : "save the fabric with `ibnetdiscover > FILE`");
}

}  // namespace

FabricReader reader_for(std::string_view line, std::string_view following) {
  if (opens_ibnetdiscover(line)) return read_ibnetdiscover;
  if (opens_port_list(line)) return read_port_list;
  if (opens_iblinkinfo(line)) return read_iblinkinfo;
  if (opens_subnet_list(line)) return read_subnet_list;
  if (opens_db_csv(line)) return read_db_csv;
  if (opens_net_dump(line)) return read_net_dump;
  return opens_ibdm_topo(line, following) ? read_ibdm_topo : nullptr;
}

FabricBuilder read_fabric_draft(LineScanner& scanner, Warnings& warnings, std::optional<std::size_t> hosts_per_switch) {
  return scanner.blaming_damage([&] { return read_any_format(scanner, warnings, hosts_per_switch); });
}

bool holds_a_fabric(const std::string& path, const FabricSupplements& supplements) {
  constexpr std::size_t kLinesTried = 100;
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return false;
  Warnings left_to_the_reader;
  if (sniff(path, left_to_the_reader) != Content::kOther || !left_to_the_reader.empty()) return false;
  if (!find_state_file(path).empty()) return false;  // the plugin's tables come with their fabric
  LineScanner scanner(path);
  EdgeList edges;
  for (std::size_t line = 0; line < kLinesTried && scanner.next_data(); ++line) {
    if (opens_graphml(scanner.line(), scanner.buffered()) || reader_for(scanner.line(), scanner.buffered()) != nullptr)
      return true;
    edges.add(scanner);
  }
  return supplements.hosts_per_switch && edges.is_whole();
}

Fabric read_fabric(LineScanner& scanner, Warnings& warnings, const FabricSupplements& supplements) {
  FabricBuilder builder = read_fabric_draft(scanner, warnings, supplements.hosts_per_switch);
  apply_supplements(supplements, builder, warnings);
  return builder.build(warnings);
}

}  // namespace ibweave::formats
