// How to route, as `route`, `whatif` and `score` are told it: by names and files, in OpenSM's terms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/files.h"
#include "api/sets.h"
#include "pipeline/classic_files.h"
#include "pipeline/route.h"

namespace ibweave::api {

/// What is empty was not given.
struct RoutingOptions {
  std::vector<engines::Engine> engines;  ///< by default those of opensm.conf, or else auto
  std::string conf_file;                 ///< an opensm.conf, for what is not given here
  std::optional<std::size_t> lmc;
  std::optional<std::size_t> lanes;
  pipeline::ClassicFiles files;
  bool port_groups_are_lost = false;  ///< see PortGroupFile

  // For auto.
  std::optional<engines::Effort> effort;
  std::vector<std::string> avoid;  ///< sets of nodes and cables
  std::string jobs_file;
  TrafficSource traffic;
  std::string order;  ///< a set of hosts, by rank
  std::optional<std::size_t> max_changes;
  bool refresh = false;

  // For the classic engines: see ClassicOptions.
  bool port_shifting = false;
  std::optional<std::size_t> scatter_seed;
  bool no_scatter_for_first = false;
  bool count_switch_routes = false;
  bool connect_roots = false;
  std::optional<std::size_t> max_reverse_hops;
  bool ftree_lookahead = false;
  bool explain = false;
  std::optional<std::size_t> lash_start_lane;
  std::optional<std::size_t> operational_lanes;
  bool has_idle_options = false;  ///< some of OpenSM's that change no table

  bool operator==(const RoutingOptions&) const = default;
};

/// The values that a number may have.
struct Bounds {
  std::size_t least = 0;
  std::size_t most = SIZE_MAX;
};

inline constexpr Bounds kLmcBounds{0, kMaxLmc};
inline constexpr Bounds kSeedBounds{0, UINT32_MAX};
inline constexpr Bounds kReverseHopBounds{0, UINT16_MAX};
inline constexpr Bounds kStartLaneBounds{0, kMaxDataLanes - 1};

/// A chain such as "ftree,updn".
std::vector<engines::Engine> parse_engines(std::string_view list, const Context& context = {});

/// Takes in opensm.conf and chooses the engines. Drops each option that none of them reads, with a warning.
/// `repairs` says whether there are old tables.
void settle(RoutingOptions& options, bool repairs, const Context& context = {});

/// Gives a fabric the LMC of settled options. Of all options, only that one acts on the fabric.
Fabric with_lmc(Fabric fabric, const RoutingOptions& options, const Context& context);
/// The same for one that is read.
Fabric load_fabric(const FabricSource& source, const RoutingOptions& options, const Context& context, Planes planes);

/// Reads the files and looks the names up. Warns of each GUID that the fabric lacks. The options need not be settled.
pipeline::RouteRequest resolve(const Fabric& fabric, RoutingOptions options, verify::Assumed assumed,
                               const Context& context);

}  // namespace ibweave::api
