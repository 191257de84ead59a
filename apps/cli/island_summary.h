// What `info` says about one connected part of a fabric.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/json.h"
#include "topology/rails.h"

namespace ibweave::cli {

struct LevelCount {
  std::size_t switches = 0;
  std::size_t hosts = 0;
  std::size_t cables_up = 0;
};

struct Island {
  std::size_t switches = 0;
  std::size_t hosts = 0;
  std::string_view kind;
  std::string description;
  std::vector<LevelCount> levels;  // from the leaves up; empty unless it is a tree
  std::size_t sideways_cables = 0;
  std::size_t pods = 0;  // these two are 0 below three levels
  std::size_t planes = 0;
  std::size_t rails = 0;
  std::size_t missing_cables = 0;
};

Island summarise_island(const SwitchGraph& graph, const std::vector<topology::Server>& servers);

/// `alone` if the fabric has no other.
void print_island(const Island& island, bool alone);
Json to_json(const Island& island);

}  // namespace ibweave::cli
