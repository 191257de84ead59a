// The layers' own names, under which the public library reaches them.
//
// The public header reuses some of those names in an inline namespace, after which they are ambiguous. So this must be
// included before it.
#pragma once

#include "fabric/describe.h"
#include "fabric/name_index.h"
#include "formats/tables/routing_files.h"
#include "formats/topology/fabric_file.h"
#include "pipeline/publish.h"
#include "pipeline/route.h"
#include "support/parallel.h"
#include "support/text.h"
#include "tables/carry_over.h"

namespace ibweave::inner {

using ibweave::Fabric;
using ibweave::read_fabric;
using ibweave::route;

}  // namespace ibweave::inner
