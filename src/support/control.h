// How a caller watches and stops long work.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string_view>

namespace ibweave {
inline namespace support {

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
};

struct Control {
  std::stop_token stop;
  /// May be called from any thread, but never from two at once.
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> progress;

  /// Reports progress, and throws Cancelled if the caller has asked to stop.
  void checkpoint(std::string_view stage, std::size_t done, std::size_t total) const {
    if (stop.stop_requested()) throw Cancelled();
    if (progress) progress(stage, done, total);
  }
};

}  // namespace support
}  // namespace ibweave
