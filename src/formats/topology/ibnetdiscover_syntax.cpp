#include "formats/topology/ibnetdiscover_syntax.h"

#include <algorithm>
#include <bit>

#include "formats/text/cursor.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

/// No blank need follow: some terminal logs drop the tabs.
std::optional<NodeKind> take_node_keyword(Cursor& cursor) {
  if (cursor.take("Switch")) return NodeKind::kSwitch;
  if (cursor.take("Ca") || cursor.take("Hca")) return NodeKind::kCa;
  if (cursor.take("Rt")) return NodeKind::kRouter;
  return std::nullopt;
}

/// The text after `#`. Descriptions are not escaped, so one runs from the first quote to the last.
struct Comment {
  std::string_view before;
  std::optional<std::string_view> description;
  std::string_view after;
};

class LineParser {
 public:
  explicit LineParser(const LineScanner& scanner) : scanner_(scanner), cursor_(scanner.line()) {}

  NodeLine node_line() {
    NodeLine line;
    line.kind = scanner_.require(take_node_keyword(cursor_), "a node type");
    line.port_count = scanner_.require(cursor_.decimal(), "a port count");
    line.id = scanner_.require(cursor_.enclosed('"', '"'), "a quoted node id");
    if (!cursor_.at_end() && !cursor_.take("#")) scanner_.fail_expecting("# after the node id");
    const Comment comment = split_comment();
    line.description = comment.description;
    line.enhanced_port0 = comment.after.find("enhanced") != std::string_view::npos;
    for (Cursor words(comment.after); !words.at_end();) {
      if (!take_address(words, line.address)) words.word();
    }
    return line;
  }

  PortLine port_line(NodeKind owner) {
    PortLine line;
    line.port = port_number();
    line.label = annotations(owner != NodeKind::kSwitch, line.address.guid);
    line.peer_id = scanner_.require(cursor_.enclosed('"', '"'), "the quoted id of the peer");
    line.peer_port = port_number();
    annotations(true, line.peer_address.guid);
    while (!cursor_.at_end() && !cursor_.take("#")) {
      if (!apply_option(cursor_.word(), line.link)) scanner_.fail_expecting("# after the peer's port");
    }
    const Comment comment = split_comment();
    Cursor own(comment.description ? comment.before : comment.after);
    if (owner != NodeKind::kSwitch && take_address(own, line.address)) {
      if (own.rest().starts_with("lmc")) take_address(own, line.address);
    }
    read_peer_and_link(Cursor(comment.description ? comment.after : own.rest()), line);
    return line;
  }

 private:
  PortNumber port_number() {
    const std::string_view inside = scanner_.require(cursor_.enclosed('[', ']'), "a port number in brackets");
    return require_port(scanner_, scanner_.require(parse_unsigned(trim(inside)), "a decimal port number"));
  }

  /// Reads what may follow a port number, `[ext 6]`, `(label)` and `(guid)`, and returns the label.
  std::string_view annotations(bool may_have_guid, Guid& guid) {
    std::string_view label;
    if (cursor_.rest().starts_with("[ext")) label = trim(scanner_.require(cursor_.enclosed('[', ']'), "]").substr(3));
    while (cursor_.rest().starts_with('(')) {
      const std::string_view inside = scanner_.require(cursor_.enclosed('(', ')'), ")");
      Cursor digits(inside);
      const std::optional value = digits.hex();
      if (may_have_guid && value && digits.at_end() && !cursor_.rest().starts_with('(')) {
        guid = Guid{*value};
      } else {
        label = inside;
      }
    }
    return label;
  }

  Comment split_comment() {
    const std::string_view text = cursor_.rest();
    const std::size_t open = text.find('"');
    if (open == std::string_view::npos) return {.after = text};
    const std::size_t close = text.rfind('"');
    if (close == open) scanner_.fail_expecting("the closing quote of the description");
    return {text.substr(0, open), text.substr(open + 1, close - open - 1), text.substr(close + 1)};
  }

  /// Takes "lid N" or "lmc N".
  bool take_address(Cursor& words, Address& address) const {
    Cursor ahead = words;
    const std::string_view key = ahead.word();
    if (key != "lid" && key != "lmc") return false;
    const std::uint64_t value = scanner_.require(parse_unsigned(ahead.word()), "a number after lid or lmc");
    if (key == "lid") {
      address.lid = lid_as_shown(value);
    } else {
      address.lmc = value;
    }
    words = ahead;
    return true;
  }

  void read_peer_and_link(Cursor words, PortLine& line) const {
    const bool from_tool = take_address(words, line.peer_address);
    if (from_tool && !words.at_end() && words.rest().find('=') != 1) {
      const Link link = scanner_.require(parse_link(words.word()), "a width and speed such as 4xEDR");
      line.link.width = link.width;
      line.link.speed = link.speed;
      line.states_link = true;
    }
    while (!words.at_end()) {
      const std::string_view word = words.word();
      if (const std::optional link = parse_link(word); link && !line.states_link) line.link = *link;
      apply_option(word, line.link);
    }
  }

  /// The raw codes of `ibnetdiscover -f`, which are bit masks to ibsim. A width and speed in words overrule them.
  static bool apply_option(std::string_view word, Link& link) {
    const std::optional code = word.find('=') == 1 ? parse_unsigned(word.substr(2)) : std::nullopt;
    if (!code) return false;
    if (word[0] == 'v') link.data_lanes = data_lanes_of_code(*code);
    if (word[0] == 'w' && link.width == 0) {
      for (std::uint64_t bit = 1; bit <= 16; bit *= 2) link.width = std::max(link.width, width_of_code(*code & bit));
    }
    if (word[0] == 's' && link.speed == Speed::kUnknown) link.speed = static_cast<Speed>(std::bit_width(*code & 7));
    return true;
  }

  const LineScanner& scanner_;
  Cursor cursor_;
};

}  // namespace

bool is_node_line(std::string_view line) {
  Cursor cursor(line);
  return take_node_keyword(cursor) && cursor.decimal() && (cursor.at_end() || cursor.take("\""));
}

bool is_port_line(std::string_view line) {
  Cursor cursor(line);
  return cursor.take("[") && cursor.decimal() && (cursor.at_end() || cursor.take("]"));
}

NodeLine parse_node_line(const LineScanner& scanner) { return LineParser(scanner).node_line(); }

PortLine parse_port_line(const LineScanner& scanner, NodeKind owner) { return LineParser(scanner).port_line(owner); }

}  // namespace ibweave::formats
