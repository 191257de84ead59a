// The two kinds of line that carry data in ibnetdiscover's output and in ibsim's net files, taken apart.
#pragma once

#include <optional>
#include <string_view>

#include "fabric/builder.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// `Switch 36 "S-…"  # "description" enhanced port 0 lid 40 lmc 0`
struct NodeLine {
  NodeKind kind = NodeKind::kCa;
  std::size_t port_count = 0;
  std::string_view id;
  std::optional<std::string_view> description;
  bool enhanced_port0 = false;
  Address address;  ///< a switch's
};

/// `[1](1001) "S-…"[7]  # lid 4 lmc 0 "description" lid 40 4xHDR`
struct PortLine {
  PortNumber port;
  std::string_view label;
  Address address;  ///< a CA's or router's
  std::string_view peer_id;
  PortNumber peer_port;
  Address peer_address;
  Link link;
  bool states_link = false;
};

bool is_node_line(std::string_view line);
bool is_port_line(std::string_view line);

/// These parse the scanner's current line, and throw InputError if it is damaged.
NodeLine parse_node_line(const LineScanner& scanner);
PortLine parse_port_line(const LineScanner& scanner, NodeKind owner);

}  // namespace ibweave::formats
