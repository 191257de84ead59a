// What tests add to a blueprint, and no family of fabrics has.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "generate/blueprint.h"

namespace ibweave::test {

inline void add_router(generate::Blueprint& plan, DraftId home) {
  plan.connect(home, plan.add(Role::kRouter, "router" + std::to_string(plan.all(Role::kRouter).size())));
}

/// Gives the first cable between two nodes a width or speed of its own.
inline void set_link(generate::Blueprint& plan, DraftId a, DraftId b, Link link) {
  for (generate::Blueprint::Cable& cable : plan.cables()) {
    if (std::minmax(cable.near.node, cable.far.node) != std::minmax(a, b)) continue;
    cable.link = link;
    return;
  }
  throw std::logic_error("no cable joins the two nodes");
}

}  // namespace ibweave::test
