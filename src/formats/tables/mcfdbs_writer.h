#pragma once

#include <span>

#include "formats/text/text_sink.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// opensm.mcfdbs, which has no place for the groups' SLs.
void write_mcfdbs(const Fabric& fabric, std::span<const MulticastTree> trees, const TextSink& out);

}  // namespace ibweave::formats
