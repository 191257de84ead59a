// Routes and loads as CSV.
#pragma once

#include <span>

#include "formats/text/text_sink.h"
#include "support/control.h"
#include "tables/routing.h"

namespace ibweave::api {

/// A row for each of `hosts` to each LID of the others, along the static ports.
void write_paths(const Fabric& fabric, const Routing& routing, std::span<const EndpointId> hosts,
                 const Control& control, const formats::TextSink& out);

/// A row for each direction of each cable between switches.
void write_loads(const Fabric& fabric, const Routing& routing, const formats::TextSink& out);

}  // namespace ibweave::api
