#include "engines/registry.h"

#include <array>

#include "engines/auto/route_or_repair.h"
#include "engines/classic/classic.h"

namespace ibweave::engines {

std::span<const Engine> all_engines() {
  using enum ClassicEngine;
  using enum Reads;
  using enum OldTables;
  static constexpr auto kEngines = std::to_array<Engine>({
      {"auto", route_or_repair, kSteering | kRoots | kHostClasses, kRepaired, Promise::kAllLids},
      {"minhop", run_classic<kMinhop>, kPortChoice | kHopWeights, kKeptWhereBest},
      {"dor", run_classic<kDor>, kPortChoice | kHopWeights, kKeptWhereBest},
      {"updn", run_classic<kUpdn>, kPortChoice | kHopWeights | kRoots | kRanks | kSwitchIds, kKeptWhereBest},
      {"dnup", run_classic<kDnup>, kPortChoice | kRanks, kKeptWhereBest},
      {"ftree", run_classic<kFtree>, kHopWeights | kRoots | kHostClasses | kRanks | kFtreeOptions},
      {"lash", run_classic<kLash>, kHopWeights | kLashOptions},
  });
  return kEngines;
}

}  // namespace ibweave::engines
