// Strong integer ids, ranges of them, and vectors indexed by them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace ibweave {
inline namespace support {

/// A dense number that cannot be mixed up with those of another `Tag`. The default value means "none".
template <class Tag, class Rep = std::uint32_t>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : value_(static_cast<Rep>(index)) {}

  [[nodiscard]] constexpr std::size_t index() const { return value_; }
  [[nodiscard]] constexpr bool valid() const { return value_ != kNone; }
  [[nodiscard]] constexpr Id operator+(std::size_t offset) const { return Id(value_ + offset); }

  friend constexpr bool operator==(Id a, Id b) { return a.value_ == b.value_; }
  friend constexpr std::strong_ordering operator<=>(Id a, Id b) { return a.value_ <=> b.value_; }

 private:
  static constexpr Rep kNone = std::numeric_limits<Rep>::max();
  Rep value_ = kNone;
};

/// The ids from `first` up to, but without, `last`.
template <class IdType>
class IdRange {
 public:
  class Iterator {
   public:
    constexpr explicit Iterator(std::size_t index) : index_(index) {}
    constexpr IdType operator*() const { return IdType(index_); }
    constexpr void operator++() { ++index_; }
    constexpr bool operator==(const Iterator&) const = default;

   private:
    std::size_t index_;
  };

  constexpr IdRange(std::size_t first, std::size_t last) : first_(first), last_(last) {}

  [[nodiscard]] constexpr Iterator begin() const { return Iterator(first_); }
  [[nodiscard]] constexpr Iterator end() const { return Iterator(last_); }
  [[nodiscard]] constexpr std::size_t size() const { return last_ - first_; }
  [[nodiscard]] constexpr bool empty() const { return last_ == first_; }
  [[nodiscard]] constexpr IdType operator[](std::size_t offset) const { return IdType(first_ + offset); }
  [[nodiscard]] constexpr bool contains(IdType id) const { return id.index() >= first_ && id.index() < last_; }

  [[nodiscard]] std::vector<IdType> to_vector() const {
    std::vector<IdType> ids;
    ids.reserve(size());
    for (const IdType id : *this) ids.push_back(id);
    return ids;
  }

 private:
  std::size_t first_;
  std::size_t last_;
};

/// A vector that only one kind of id can index.
template <class IdType, class T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t size, const T& value = T()) : items_(size, value) {}

  [[nodiscard]] decltype(auto) operator[](IdType id) { return items_[id.index()]; }
  [[nodiscard]] decltype(auto) operator[](IdType id) const { return items_[id.index()]; }

  /// Appends `item` and returns its id.
  IdType add(T item) {
    items_.push_back(std::move(item));
    return IdType(items_.size() - 1);
  }
  void assign(std::size_t size, const T& value) { items_.assign(size, value); }
  void fill(const T& value) { items_.assign(items_.size(), value); }
  void reserve(std::size_t size) { items_.reserve(size); }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] IdRange<IdType> ids() const { return {0, items_.size()}; }
  [[nodiscard]] auto begin() { return items_.begin(); }
  [[nodiscard]] auto end() { return items_.end(); }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }

  bool operator==(const IdVector&) const = default;

 private:
  std::vector<T> items_;
};

}  // namespace support
}  // namespace ibweave
