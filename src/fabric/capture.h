// What a fabric's file says besides its nodes and cables, and what it leaves open. A verdict depends on both.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "fabric/ids.h"
#include "fabric/link.h"

namespace ibweave {
inline namespace fabric {

/// A link that is up but not Active, as in Initialize or Armed, carries no data.
enum class LinkState : std::uint8_t { kNotGiven, kActive, kInactive };

enum class LinkStates : std::uint8_t {
  kNotGiven,  ///< for some links, or for all
  kGiven,
  kNoneActive,  ///< no subnet manager has run yet, so the states say nothing
};

enum class AdaptiveRouting : std::uint8_t {
  kNotGiven,
  kOff,
  kOn,
  kCutOff,  ///< the format would say, but the file is cut short or damaged there
};

/// Which packets the switches of AR_INFO let adapt. A mask has a bit for each SL.
struct AdaptiveTraffic {
  std::uint16_t sls = 0;
  std::uint16_t hashed_sls = 0;  ///< for entries that choose by hash
  bool has_rc = false;           ///< the transport that perftest uses
};

/// By GUID, so that it holds for every fabric that is made from this one.
struct InactiveCable {
  struct End {
    Guid node{};
    PortNumber port;
  };
  std::array<End, 2> ends;
  Link link;
};

/// A link whose two ends support more than it runs at. What they do not is as in the link.
struct LinkHeadroom {
  InactiveCable::End end;
  Link possible;
};

/// The nodes whose GUIDs the file does not give, and which were numbered instead.
enum class MadeUpGuids : std::uint8_t { kNone, kOfAdapters, kAll };

struct Capture {
  LinkStates link_states = LinkStates::kNotGiven;
  /// The fabric lacks those whose switches are joined by active cables too. It keeps the others, since a host or switch
  /// that is just coming up needs routes.
  std::vector<InactiveCable> inactive_cables;
  std::vector<LinkHeadroom> headroom;
  MadeUpGuids made_up_guids = MadeUpGuids::kNone;
  bool has_counters = false;
  AdaptiveRouting adaptive_routing = AdaptiveRouting::kNotGiven;
  AdaptiveTraffic adaptive_traffic;
  /// Links that are up, but were left out since their peer did not answer.
  std::size_t silent_links = 0;
  /// False if the file could lose its end and still be read.
  bool cut_would_show = true;
  /// Its last switch has fewer ports than any other.
  bool ends_oddly = false;
  /// Signs that the file is incomplete, each with its place; safe to print.
  std::vector<std::string> gaps;
};

}  // namespace fabric
}  // namespace ibweave
