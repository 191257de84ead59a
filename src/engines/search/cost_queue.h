// Priority queues for Dijkstra's search. pop() gives none if the queue is empty, and a vertex comes out as often as it
// went in.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "engines/tuning.h"
#include "fabric/switch_graph.h"

namespace ibweave::engines {

class HeapQueue {
 public:
  void clear() { heap_ = {}; }
  void push(Vertex v, float cost) { heap_.emplace(cost, v); }
  Vertex pop() {
    if (heap_.empty()) return {};
    const Vertex v = heap_.top().second;
    heap_.pop();
    return v;
  }

 private:
  using Entry = std::pair<float, Vertex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
};

/// After Dial. It sorts only by the leading bits of a cost, so costs within up to 3% of each other come out in any
/// order. That can miss a cheaper way only over a channel whose price is below 3% of the path's, and is several times
/// faster than a heap. It does not suit costs with a large surcharge, which would drown the rest.
class BucketQueue {
 public:
  void clear() {
    std::fill(first_.data() + lowest_, first_.data() + std::max(lowest_, highest_ + 1), 0);
    lowest_ = kBuckets;
    highest_ = 0;
    size_ = 1;
  }

  void push(Vertex v, float cost) {
    const std::size_t bucket = std::clamp(key(cost), kCheapest, kCheapest + kBuckets - 1) - kCheapest;
    if (size_ == capacity_) [[unlikely]]
      entries_.resize(capacity_ *= 2);
    entries_[size_] = {v, first_[bucket]};
    first_[bucket] = static_cast<std::uint32_t>(size_++);
    lowest_ = std::min(lowest_, bucket);
    highest_ = std::max(highest_, bucket);
  }

  Vertex pop() {
    for (; lowest_ <= highest_; ++lowest_) {
      if (first_[lowest_] == 0) continue;
      const Entry& entry = entries_[first_[lowest_]];
      first_[lowest_] = entry.next;
      return entry.vertex;
    }
    return {};
  }

 private:
  struct Entry {
    Vertex vertex;
    std::uint32_t next = 0;  // 0 ends a bucket
  };

  static constexpr std::uint32_t kShift = 23 - tuning::kCostBits;
  static constexpr std::uint32_t kBuckets = 32 << tuning::kCostBits;
  static constexpr std::uint32_t kCheapest = std::bit_cast<std::uint32_t>(1.0F / 256) >> kShift;
  static std::uint32_t key(float cost) { return std::bit_cast<std::uint32_t>(cost) >> kShift; }

  std::array<std::uint32_t, kBuckets> first_{};
  std::size_t size_ = 1;
  std::size_t capacity_ = 1;
  std::vector<Entry> entries_ = {{}};
  std::size_t lowest_ = kBuckets;
  std::size_t highest_ = 0;
};

}  // namespace ibweave::engines
