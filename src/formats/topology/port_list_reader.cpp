// SW    41  4 0x0000000000002001 4x FDR - CA    16  1 0x0000000000001021 ( 'edge' - 'h1 HCA-1' )
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "formats/topology/cable_list.h"
#include "formats/topology/fabric_readers.h"
#include "formats/topology/port_values.h"

namespace ibweave::formats {
namespace {

std::optional<NodeKind> kind_of_code(std::string_view word) {
  if (word == "SW") return NodeKind::kSwitch;
  if (word == "CA") return NodeKind::kCa;
  if (word == "RT") return NodeKind::kRouter;
  return std::nullopt;
}

CableEnd read_listed_port(const LineScanner& scanner, Cursor& cursor) {
  CableEnd end;
  end.node.kind = scanner.require(kind_of_code(cursor.word()), "SW, CA or RT");
  end.address.lid = lid_as_shown(scanner.require(cursor.decimal(), "a LID"));
  end.port = require_port(scanner, cursor.decimal());
  end.node.guid = end.address.guid = Guid{scanner.require(cursor.hex(), "a port GUID")};
  return end;
}

std::string_view between_apostrophes(const LineScanner& scanner, std::string_view text) {
  const std::size_t open = text.find('\'');
  const std::size_t close = text.rfind('\'');
  if (open == close) scanner.fail_expecting("a description between apostrophes");
  return text.substr(open + 1, close - open - 1);
}

void read_port_line(const LineScanner& scanner, CableList& list) {
  Cursor cursor(scanner.line());
  CableEnd own = read_listed_port(scanner, cursor);
  std::string link_text(cursor.word());
  link_text += cursor.word();
  if (!cursor.take("-")) {  // no cable, and a meaningless width and speed
    own.node.description = between_apostrophes(scanner, cursor.rest());
    list.add_own(std::move(own), scanner.location());
    return;
  }
  const Link link = scanner.require(parse_link(link_text), "a width and speed such as 4x EDR");
  CableEnd peer = read_listed_port(scanner, cursor);
  constexpr std::string_view kDivider = "' - '";
  const std::string_view both = between_apostrophes(scanner, cursor.rest());
  const std::size_t divider = both.find(kDivider);
  if (divider == std::string_view::npos || !cursor.rest().ends_with(')')) {
    scanner.fail_expecting("the two descriptions, as ( 'one' - 'other' ),");
  }
  own.node.description = both.substr(0, divider);
  peer.node.description = both.substr(divider + kDivider.size());
  const DraftPort near = list.add_own(std::move(own), scanner.location());
  list.builder().connect(near, list.add_peer(std::move(peer), scanner.location()), link, scanner.location());
}

}  // namespace

bool opens_port_list(std::string_view line) {
  Cursor cursor(line);
  return kind_of_code(cursor.word()) && cursor.decimal() && cursor.decimal() && cursor.at_0x();
}

FabricBuilder read_port_list(LineScanner& scanner, Warnings& warnings) {
  CableList list;
  list.builder().cables_listed_twice = true;
  StrayLines strays(warnings);
  while (scanner.next_data()) {
    Cursor cursor(scanner.line());
    kind_of_code(cursor.word()) && cursor.decimal() ? read_port_line(scanner, list) : strays.ignore(scanner);
  }
  return std::move(list).finish(scanner);
}

}  // namespace ibweave::formats
