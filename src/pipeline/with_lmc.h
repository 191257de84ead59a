#pragma once

#include <cstddef>

#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave::pipeline {

/// The fabric after `opensm -l`: every CA and router port owns 2^lmc LIDs. They all keep their first LIDs if the new
/// ranges fit there; otherwise they are assigned new ones. Throws InputError if the LIDs do not suffice.
Fabric with_lmc(const Fabric& fabric, std::size_t lmc, Warnings& warnings);

}  // namespace ibweave::pipeline
