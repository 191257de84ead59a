// What a fabric holds, and the shape of each of its islands.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/context.h"
#include "api/json.h"
#include "fabric/chassis.h"
#include "topology/shape.h"

namespace ibweave::api {

struct LevelCount {
  std::size_t switches = 0;
  std::size_t hosts = 0;
  std::size_t cables_up = 0;
};

struct Island {
  std::size_t switches = 0;
  std::size_t hosts = 0;
  topology::ShapeKind kind = topology::ShapeKind::kOther;
  std::string description;
  std::vector<LevelCount> levels;  // from the leaves up; empty unless it is a tree
  std::size_t sideways_cables = 0;
  std::size_t pods = 0;  // these two are 0 below three levels
  std::size_t planes = 0;
  std::size_t rails = 0;
  std::size_t missing_cables = 0;
  /// In a tree, at the level where it is highest: the bandwidth of the hosts up to there over that of the cables up.
  std::optional<double> oversubscription;
};

struct Size {
  std::size_t hosts = 0;
  std::size_t switches = 0;
  std::size_t cables = 0;
  std::size_t switch_cables = 0;
  std::size_t chassis_cables = 0;          ///< those of them that join two chips of one chassis
  std::optional<double> oversubscription;  ///< of the largest island
};

struct InfoResult {
  const Fabric& fabric;
  std::vector<Island> islands;
  std::vector<std::size_t> planes;  ///< the place of each in `islands`; empty in a fabric without planes
  std::vector<Chassis> chassis;
  std::vector<std::pair<Link, std::size_t>> speeds;  ///< the cables of each width and speed, the most common first
  Size size;
};

InfoResult info(const Fabric& fabric, const Context& context = {});
Json to_json(const InfoResult& result);

}  // namespace ibweave::api
