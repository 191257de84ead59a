#pragma once

#include <string_view>

#include "fabric/fabric.h"
#include "formats/text/text_sink.h"

namespace ibweave::formats {

/// Writes the fabric as ibnetdiscover would, which ibsim loads too. `title` is one line for the banner.
void write_ibnetdiscover(const Fabric& fabric, std::string_view title, const TextSink& out);

}  // namespace ibweave::formats
