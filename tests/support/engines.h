#pragma once

#include <string_view>
#include <vector>

#include "pipeline/engine_names.h"

namespace ibweave::test {

inline std::vector<engines::Engine> engine_chain(std::string_view list) {
  Warnings warnings;
  return pipeline::parse_engine_chain(list, warnings);
}

}  // namespace ibweave::test
