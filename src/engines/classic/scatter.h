#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ibweave::engines {

/// The numbers of glibc's random() after srandom(seed), which --scatter-ports draws: an additive generator with lags
/// 31 and 3. Calling the C library would share its state, and give other numbers with another library.
class ScatterNumbers {
 public:
  explicit ScatterNumbers(std::uint32_t seed) {
    constexpr std::int64_t kModulus = 0x7fffffff;
    constexpr std::size_t kFirstDrawn = 344;
    std::int64_t value = static_cast<std::int32_t>(seed);
    for (std::uint32_t& word : recent_) {
      word = static_cast<std::uint32_t>(value);
      value = (value * 16807 % kModulus + kModulus) % kModulus;
    }
    while (index_ < kFirstDrawn) next();
  }

  std::uint32_t next() {
    std::uint32_t& word = recent_[index_ % kLongLag];
    word += recent_[(index_ - kShortLag) % kLongLag];
    ++index_;
    return word / 2;
  }

 private:
  static constexpr std::size_t kLongLag = 31;
  static constexpr std::size_t kShortLag = 3;

  std::array<std::uint32_t, kLongLag> recent_{};
  std::size_t index_ = kLongLag + kShortLag;  // the three words before it repeat the first three
};

}  // namespace ibweave::engines
