// What the formats have in common that describe a fabric cable by cable, with a node's facts repeated at each end.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "fabric/builder.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

inline constexpr std::string_view kCutShortCure = "the file is cut short or was trimmed: capture or copy it again";

/// One port as one line tells of it.
struct CableEnd {
  Node node;  ///< a port count of 0 is unknown, and becomes the highest port that is mentioned
  PortNumber port;
  Address address;
};

/// Fails at the end of a file that has given none.
void require_cables(const LineScanner& scanner, const FabricBuilder& builder);

/// For a link that is up, though its peer did not answer. The port counts as uncabled.
void note_silent_peer(const Location& where, Capture& capture, Warnings& warnings);

/// The cause of the error for a cable whose far end has no line of its own.
std::string unlisted_port(std::string_view description, std::string_view port);

class CableList {
 public:
  /// The port that a line is about. What such a line says of the node overrules what its peers' lines say.
  DraftPort add_own(CableEnd end, const Location& origin) { return add(std::move(end), origin, true); }
  DraftPort add_peer(CableEnd end, const Location& origin) { return add(std::move(end), origin, false); }

  /// For cables and labels, and for amending nodes before finish().
  FabricBuilder& builder() { return builder_; }

  /// Throws InputError if there is no cable, or if cables should be listed twice and a node has no line of its own.
  FabricBuilder finish(const LineScanner& scanner) &&;

 private:
  DraftPort add(CableEnd end, const Location& origin, bool is_own);

  FabricBuilder builder_;
  std::unordered_map<Guid, DraftId> by_guid_;
  IdVector<DraftId, bool> has_own_line_;
};

}  // namespace ibweave::formats
