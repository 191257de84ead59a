// Fabrics as the text that the program and ibsim read.
#pragma once

#include <string>

#include "fabric/fabric.h"
#include "testing/process.h"

namespace ibweave::test {

std::string topology_text(const Fabric& fabric);
Fabric fabric_of(std::string text);

/// The output of `ibweave gen` for some blank-separated arguments, such as "torus 4x4 --hosts 2".
std::string gen_text(std::string_view arguments);

}  // namespace ibweave::test
