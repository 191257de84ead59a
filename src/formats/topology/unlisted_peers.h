// Some formats list only switches, and give no node types. An adapter then shows only at the far end of a cable, and so
// does a switch that a cut has taken away.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "fabric/ids.h"
#include "fabric/link.h"

namespace ibweave::formats {

/// The far end of one cable. What the file does not give is 0 or empty.
struct UnlistedPeer {
  std::string_view description;
  Guid guid{};
  std::size_t lid = 0;
  std::size_t port = 0;
  std::string_view label;
  Link link;

  /// Whether its description or label is of a form that only adapters have.
  [[nodiscard]] bool is_named_as_adapter() const;
  /// Older tools print no speed for XDR.
  [[nodiscard]] bool could_be_a_plane() const;
};

class UnlistedPeers {
 public:
  void note_switch(std::string_view description);

  /// Whether there is any sign that the peer is a switch. Call it once for each cable, after all switches are noted.
  bool seems_a_switch(const UnlistedPeer& peer);

 private:
  bool has_several_cables(const UnlistedPeer& peer);

  std::set<std::string, std::less<>> switch_names_;
  std::set<std::tuple<Guid, std::size_t, std::string, bool>> seen_;  // the last tells whether by a plane's link
};

}  // namespace ibweave::formats
