// Fabrics with several switch chips in one box.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "generate/generate.h"

namespace ibweave::test {

/// Two directors of three line cards with two chips each, and two fabric cards. Each line chip has one leaf.
inline generate::Blueprint two_directors() {
  generate::Blueprint plan;
  std::vector<DraftId> leaves;
  for (int leaf = 0; leaf < 6; ++leaf) {
    leaves.push_back(plan.add_switch(fmt::format("MF0;leaf{}:MQM8700/U1", leaf + 7)));
    plan.add_hosts(leaves.back(), 2);
  }
  for (const char* box : {"east", "west"}) {
    const DraftId first = plan.add_switch(fmt::format("MF0;{}:CS7500/S01/U1", box));
    const DraftId second = plan.add_switch(fmt::format("MF0;{}:CS7500/S02/U1", box));
    for (std::size_t chip = 0; chip < leaves.size(); ++chip) {
      const DraftId line = plan.add_switch(fmt::format("MF0;{}:CS7500/L{:02}/U{}", box, chip / 2 + 1, chip % 2 + 1));
      for (const DraftId other : {leaves[chip], first, second}) plan.connect(line, other);
    }
  }
  return plan;
}

/// `fabric`, with each switch as `change` leaves it.
inline Fabric with_switches(const Fabric& fabric, const std::function<void(Node&)>& change) {
  FabricBuilder builder = to_builder(fabric);
  for (FabricBuilder::DraftNode& draft : builder.nodes) {
    if (draft.node.kind == NodeKind::kSwitch) change(draft.node);
  }
  Warnings warnings;
  return builder.build(warnings);
}

}  // namespace ibweave::test
