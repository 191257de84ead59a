#pragma once

#include <cstddef>
#include <map>

namespace ibweave {
inline namespace support {

/// Finds what is usual among peers.
template <class T>
class Votes {
 public:
  void add(const T& value, std::size_t times = 1) {
    const std::size_t count = counts_[value] += times;
    total_ += times;
    if (count > most_ || (count == most_ && winner_ < value)) {
      most_ = count;
      winner_ = value;
    }
  }

  /// The most common value, and of several the greatest. T() without votes.
  [[nodiscard]] const T& winner() const { return winner_; }
  [[nodiscard]] std::size_t total() const { return total_; }
  [[nodiscard]] std::size_t count(const T& value) const { return counts_.contains(value) ? counts_.at(value) : 0; }
  /// Whether the winner has at least this share of the votes.
  [[nodiscard]] bool agree(std::size_t parts, std::size_t of) const {
    return most_ > 0 && most_ * of >= total_ * parts;
  }
  [[nodiscard]] const std::map<T, std::size_t>& counts() const { return counts_; }

 private:
  std::map<T, std::size_t> counts_;
  T winner_{};
  std::size_t most_ = 0;
  std::size_t total_ = 0;
};

}  // namespace support
}  // namespace ibweave
