// A list for each of a range of ids, all in one array (compressed sparse rows).
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace ibweave {
inline namespace graph {

template <class Key, class Entry>
class AdjacencyArray {
 public:
  AdjacencyArray() = default;
  /// `for_each_entry(add)` calls `add(key, entry)` for each entry. It runs twice, and must do the same both times. A
  /// list keeps its entries in that order. O(keys + entries).
  template <class ForEachEntry>
  AdjacencyArray(std::size_t keys, ForEachEntry for_each_entry) : first_(keys + 2) {
    for_each_entry([&](Key key, const Entry& /*entry*/) { ++first_[key.index() + 2]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    entries_.resize(first_.back());
    for_each_entry([&](Key key, const Entry& entry) { entries_[first_[key.index() + 1]++] = entry; });
  }

  [[nodiscard]] std::span<const Entry> operator[](Key key) const {
    return {entries_.data() + first_[key.index()], entries_.data() + first_[key.index() + 1]};
  }

 private:
  std::vector<std::size_t> first_;
  std::vector<Entry> entries_;
};

}  // namespace graph
}  // namespace ibweave
