#pragma once

#include <functional>
#include <string_view>

namespace ibweave::formats {

/// Takes a writer's output piece by piece, and throws if it cannot.
using TextSink = std::function<void(std::string_view)>;

}  // namespace ibweave::formats
