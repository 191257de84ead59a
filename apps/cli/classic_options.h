// The arguments of `route` that OpenSM has too: the engines, their options, and opensm.conf.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/auto_options.h"
#include "cli/command.h"
#include "pipeline/classic_files.h"
#include "pipeline/engine_names.h"

namespace ibweave::cli {

struct ClassicArguments {
  std::string engines;
  std::string conf_file;
  std::optional<std::size_t> lmc;
  pipeline::ClassicFiles files;  ///< but for those that AutoArguments declares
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
  bool qos = false;
  bool ucast_cache = false;

  bool operator==(const ClassicArguments&) const = default;

  void declare(Command& command);
  /// All but -R, -l and --explain.
  void declare_options(Command& command);

  /// Fills in from opensm.conf what the command line leaves open, here and in `shared`, and returns the engines.
  /// Drops each option that none of them reads, with a warning.
  std::vector<pipeline::Engine> settle(AutoArguments& shared);

  /// Reads the files. Prints a warning for each GUID that the fabric lacks.
  [[nodiscard]] engines::ClassicOptions resolve(const Fabric& fabric, const AutoArguments& shared) const;
};

}  // namespace ibweave::cli
