// Large two-dimensional arrays.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>

#include "support/parallel.h"

namespace ibweave {
inline namespace support {

struct FreeMemory {
  void operator()(void* memory) const;
};

/// Uninitialised memory, aligned to cache lines and on huge pages where the size and the system allow.
std::unique_ptr<void, FreeMemory> allocate_large(std::size_t bytes);

/// Asks for a Matrix whose cells the caller will all write, which saves a pass over fresh memory.
struct Uninitialised {};

template <class T>
class Matrix {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns, Uninitialised /*tag*/)
      : rows_(rows), columns_(columns), stride_(stride_for(columns)), cells_(allocate_large(bytes())) {}
  Matrix(std::size_t rows, std::size_t columns, T value) : Matrix(rows, columns, Uninitialised{}) {
    for_each_row([&](std::size_t r) { std::fill_n(row(r).data(), columns_, value); });
  }
  Matrix(const Matrix& other) : Matrix(other.rows_, other.columns_, Uninitialised{}) {
    for_each_row([&](std::size_t r) { std::copy_n(other.row(r).data(), columns_, row(r).data()); });
  }
  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(const Matrix& other) {
    if (this != &other) *this = Matrix(other);
    return *this;
  }
  Matrix& operator=(Matrix&&) noexcept = default;
  ~Matrix() = default;

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::span<T> row(std::size_t r) { return {static_cast<T*>(cells_.get()) + r * stride_, columns_}; }
  [[nodiscard]] std::span<const T> row(std::size_t r) const {
    return {static_cast<const T*>(cells_.get()) + r * stride_, columns_};
  }

  bool operator==(const Matrix& other) const {
    static_assert(std::has_unique_object_representations_v<T>);
    if (rows_ != other.rows_ || columns_ != other.columns_) return false;
    for (std::size_t r = 0; r < rows_; ++r) {
      if (std::memcmp(row(r).data(), other.row(r).data(), row(r).size_bytes()) != 0) return false;
    }
    return true;
  }

 private:
  /// An odd multiple of 64, so that walking down a column does not keep hitting one cache set.
  static std::size_t stride_for(std::size_t columns) { return ((columns + 63) / 64 | 1) * 64; }

  [[nodiscard]] std::size_t bytes() const { return rows_ * stride_ * sizeof(T); }

  template <class Visit>
  void for_each_row(Visit visit) {
    constexpr std::size_t kCellsPerTask = std::size_t{1} << 21;
    parallel_blocks(rows_, 1 + kCellsPerTask / stride_, [&](std::size_t first, std::size_t last) {
      for (std::size_t r = first; r < last; ++r) visit(r);
    });
  }

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  std::unique_ptr<void, FreeMemory> cells_;
};

}  // namespace support
}  // namespace ibweave
