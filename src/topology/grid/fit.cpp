#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "graph/components.h"
#include "support/votes.h"
#include "topology/grid/grid_steps.h"
#include "topology/neighbours.h"

namespace ibweave::topology {
namespace {

/// A cable that fits nowhere is as unlikely as so many that are missing.
constexpr std::size_t kStrayCost = 6;
/// In the search, it outweighs any number of switches beyond a line's ends.
constexpr std::size_t kMisfit = std::size_t{1} << 20;
/// Damage leaves few loose switches together, so a larger cluster or a longer search is not on a grid.
constexpr std::size_t kLargestCluster = 100;
constexpr std::size_t kMostSteps = 2000;

int size_of(const Axis& axis) { return static_cast<int>(axis.size); }
int around(const Axis& ring, int place) { return (place % size_of(ring) + size_of(ring)) % size_of(ring); }

std::vector<Coordinates> points_next_to(const std::vector<Axis>& axes, const Coordinates& point) {
  std::vector<Coordinates> found;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto add = [&](int place) {
      found.emplace_back(point)[i] = axes[i].kind == AxisKind::kLine ? place : around(axes[i], place);
    };
    const int steps = axes[i].kind == AxisKind::kClique ? size_of(axes[i]) - 1 : 1;
    for (int step = 1; step <= steps; ++step) add(point[i] + step);
    if (axes[i].kind != AxisKind::kClique) add(point[i] - 1);
  }
  return found;
}

/// Places the loose switches on axes of given kinds.
class HoleFiller {
 public:
  HoleFiller(const Neighbours& neighbours, GridSketch sketch) : neighbours_(neighbours), sketch_(std::move(sketch)) {
    for (Coordinates& point : sketch_.points) {
      for (std::size_t i = 0; i < point.size(); ++i) {
        if (sketch_.axes[i].kind == AxisKind::kRing) point[i] = around(sketch_.axes[i], point[i]);
      }
      if (!point.empty() && !taken_.insert(point).second) point.clear();
    }
  }

  GridSketch fill() && {
    // A cluster that does not fit may have lost its holes to another, and then goes first.
    constexpr std::size_t kMostAttempts = 4;
    std::vector<std::vector<Vertex>> clusters = loose_clusters();
    for (std::size_t attempt = 1;; ++attempt) {
      std::set<Vertex> troubled;
      for (std::vector<Vertex>& cluster : clusters) {
        if (!place(cluster)) troubled.insert(cluster.begin(), cluster.end());
      }
      if (troubled.empty() || attempt == kMostAttempts) break;
      for (const std::vector<Vertex>& cluster : clusters) {
        for (const Vertex v : cluster) taken_.erase(std::exchange(sketch_.points[v], {}));
      }
      std::stable_partition(clusters.begin(), clusters.end(),
                            [&](const auto& cluster) { return troubled.contains(cluster.front()); });
    }
    for (std::size_t i = 0; i < sketch_.axes.size(); ++i) {
      if (sketch_.axes[i].kind == AxisKind::kLine) fit_line(i);
    }
    return std::move(sketch_);
  }

 private:
  [[nodiscard]] bool is_placed(Vertex v) const { return !sketch_.points[v].empty(); }

  [[nodiscard]] std::size_t anchors(Vertex v) const {
    return static_cast<std::size_t>(std::ranges::count_if(neighbours_[v], [&](Vertex u) { return is_placed(u); }));
  }

  /// Those with more cables to placed switches come first, since they have less choice.
  [[nodiscard]] std::vector<std::vector<Vertex>> loose_clusters() const {
    DisjointSets<Vertex> sets(neighbours_.size());
    for (const Vertex v : neighbours_.ids()) {
      for (const Vertex next : neighbours_[v]) {
        if (!is_placed(v) && !is_placed(next)) sets.unite(v, next);
      }
    }
    std::vector<std::vector<Vertex>> clusters = list_components(sets, neighbours_.ids());
    std::erase_if(clusters,
                  [&](const auto& cluster) { return is_placed(cluster[0]) || cluster.size() > kLargestCluster; });
    std::ranges::stable_sort(clusters, std::greater(), [&](const std::vector<Vertex>& cluster) {
      std::size_t count = 0;
      for (const Vertex v : cluster) count += anchors(v);
      return count;
    });
    return clusters;
  }

  [[nodiscard]] std::size_t lines_overrun(const Coordinates& point) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < point.size(); ++i)
      count += point[i] < 0 || point[i] >= size_of(sketch_.axes[i]) ? 1U : 0U;
    return count;
  }

  /// False if some cable does not fit.
  bool place(std::vector<Vertex>& cluster) {
    best_cost_ = SIZE_MAX;
    steps_ = 0;
    best_.clear();
    search(cluster, 0, 0);
    for (const auto& [v, point] : best_) {
      if (!point.empty()) taken_.insert(sketch_.points[v] = point);
    }
    return best_cost_ < kMisfit;
  }

  /// Depth first, with the best-anchored switch next. The first `done` of the cluster are dealt with.
  void search(std::vector<Vertex>& cluster, std::size_t done, std::size_t cost) {  // NOLINT(misc-no-recursion)
    if (cost >= best_cost_ || (++steps_ > kMostSteps + cluster.size() && best_cost_ != SIZE_MAX)) return;
    if (done == cluster.size()) {
      best_cost_ = cost;
      best_.clear();
      for (const Vertex v : cluster) best_[v] = sketch_.points[v];
      return;
    }
    const std::span<Vertex> rest = std::span(cluster).subspan(done);
    std::swap(rest.front(), *std::ranges::max_element(rest, {}, [&](Vertex v) { return anchors(v); }));
    const Vertex v = rest.front();
    const Votes<Coordinates> holes = holes_for(v);
    const std::size_t fitting = holes.count(holes.winner());
    const std::size_t strays = kMisfit * (anchors(v) - fitting);
    if (fitting == 0) search(cluster, done + 1, cost + strays + kMisfit);
    for (const auto& [point, votes] : holes.counts()) {
      if (votes < fitting) continue;
      taken_.insert(sketch_.points[v] = point);
      search(cluster, done + 1, cost + strays + lines_overrun(point));
      taken_.erase(point);
      sketch_.points[v].clear();
    }
  }

  [[nodiscard]] Votes<Coordinates> holes_for(Vertex v) const {
    Votes<Coordinates> holes;
    for (const Vertex next : neighbours_[v]) {
      if (!is_placed(next)) continue;
      for (const Coordinates& point : points_next_to(sketch_.axes, sketch_.points[next])) {
        if (!taken_.contains(point)) holes.add(point);
      }
    }
    return holes;
  }

  /// A line grows by a layer that is well filled or well cabled. A lone switch beyond its end only hangs on the grid.
  void fit_line(std::size_t index) {
    Votes<int> layers;
    std::set<int> well_cabled;
    for (const Vertex v : neighbours_.ids()) {
      if (!is_placed(v)) continue;
      layers.add(sketch_.points[v][index]);
      if (neighbours_[v].size() > 1) well_cabled.insert(sketch_.points[v][index]);
    }
    const auto is_filled = [&](int place) {
      return well_cabled.contains(place) || 3 * layers.count(place) > layers.count(layers.winner());
    };
    int first = 0;
    int end = size_of(sketch_.axes[index]);
    while (is_filled(first - 1)) --first;
    while (is_filled(end)) ++end;
    sketch_.axes[index].size = static_cast<std::size_t>(end - first);
    for (Coordinates& point : sketch_.points) {
      if (point.empty()) continue;
      point[index] -= first;
      if (point[index] < 0 || point[index] >= end - first) point.clear();
    }
  }

  const Neighbours& neighbours_;
  GridSketch sketch_;
  std::set<Coordinates> taken_;
  std::map<Vertex, Coordinates> best_;
  std::size_t best_cost_ = 0;
  std::size_t steps_ = 0;
};

std::size_t count_strays(const Neighbours& neighbours, const GridSketch& sketch) {
  std::size_t ends = 0;
  for (const Vertex v : neighbours.ids()) {
    for (const Vertex next : neighbours[v]) {
      ends += axis_between(sketch.axes, sketch.points[v], sketch.points[next]) == Grid::kOffAxis ? 1U : 0U;
    }
  }
  return ends / 2;
}

/// Returns the fewest cables that join two adjacent places of a ring. With none, it is made the line that it is.
std::size_t open_if_unused(const Neighbours& neighbours, std::size_t index, GridSketch& sketch) {
  Axis& ring = sketch.axes[index];
  std::vector<std::size_t> entering(ring.size);
  for (const Vertex v : neighbours.ids()) {
    for (const Vertex next : neighbours[v]) {
      if (axis_between(sketch.axes, sketch.points[v], sketch.points[next]) != index) continue;
      const int there = sketch.points[next][index];
      if (there == around(ring, sketch.points[v][index] + 1)) ++entering[static_cast<std::size_t>(there)];
    }
  }
  const auto weakest = std::ranges::min_element(entering);
  if (*weakest > 0) return *weakest;
  for (Coordinates& point : sketch.points) {
    if (!point.empty()) point[index] = around(ring, point[index] - static_cast<int>(weakest - entering.begin()));
  }
  ring.kind = AxisKind::kLine;
  return 0;
}

/// In a torus it is no surprise that one more axis is closed, even if most of the closing cables are gone.
double cost_of(const Neighbours& neighbours, const GridSketch& sketch, bool is_torus) {
  const GridSize size = size_when_whole(sketch.axes);
  const double cables = is_torus ? size.switches * static_cast<double>(sketch.axes.size()) : size.cables;
  return size.switches + cables + static_cast<double>(kStrayCost * count_strays(neighbours, sketch));
}

/// A guess that leaves a cable stray may be wrong, and must not get a good cable unplugged.
void withdraw_misfits(const Neighbours& neighbours, const GridSketch& known, GridSketch& filled) {
  std::vector<Vertex> misfits;
  for (const Vertex v : neighbours.ids()) {
    const auto is_stray = [&](Vertex next) {
      return !filled.points[next].empty() &&
             axis_between(filled.axes, filled.points[v], filled.points[next]) == Grid::kOffAxis;
    };
    if (known.points[v].empty() && std::ranges::any_of(neighbours[v], is_stray)) misfits.push_back(v);
  }
  for (const Vertex v : misfits) filled.points[v].clear();
}

}  // namespace

GridSketch complete_sketch(const SwitchGraph& graph, const GridSketch& sketch) {
  constexpr std::size_t kShortestRing = 5;  // shorter ones are found as cliques or as two lines
  // What is known of a ring may fall short of its ends, or wind past them.
  constexpr std::size_t kMostShort = 2;
  constexpr std::size_t kMostPast = 8;
  const Neighbours neighbours = all_neighbours(graph);
  GridSketch best = HoleFiller(neighbours, sketch).fill();
  if (best.points == sketch.points && count_strays(neighbours, best) == 0) return best;
  const bool has_rings = std::ranges::count(sketch.axes, AxisKind::kRing, &Axis::kind) > 0;
  GridSketch start = sketch;
  for (std::size_t i = 0; i < sketch.axes.size(); ++i) {
    const Axis& line = sketch.axes[i];
    if (line.kind != AxisKind::kLine) continue;
    GridSketch closed = start;
    const std::size_t shortest = std::max(line.size, kShortestRing + kMostPast) - kMostPast;
    for (std::size_t size = std::max(shortest, line.size / 2); size <= line.size + kMostShort; ++size) {
      closed.axes[i] = {AxisKind::kRing, size};
      GridSketch filled = HoleFiller(neighbours, closed).fill();
      const std::size_t closing = open_if_unused(neighbours, i, filled);
      const bool is_chance =
          closing == 1 && !has_rings && count_strays(neighbours, filled) >= count_strays(neighbours, best);
      if (is_chance || cost_of(neighbours, filled, has_rings) >= cost_of(neighbours, best, has_rings)) continue;
      best = std::move(filled);
      if (closing > 0) start = closed;
    }
  }
  withdraw_misfits(neighbours, sketch, best);
  return best;
}

std::size_t axis_between(const std::vector<Axis>& axes, const Coordinates& a, const Coordinates& b) {
  std::size_t found = Grid::kOffAxis;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const int apart = std::abs(a[i] - b[i]);
    if (apart == 0) continue;
    const bool closes_ring = axes[i].kind == AxisKind::kRing && apart + 1 == size_of(axes[i]);
    if (found != Grid::kOffAxis || !(apart == 1 || closes_ring || axes[i].kind == AxisKind::kClique)) {
      return Grid::kOffAxis;
    }
    found = i;
  }
  return found;
}

GridSize size_when_whole(const std::vector<Axis>& axes) {
  GridSize whole;
  double neighbours = 0;
  for (const Axis& axis : axes) {
    const auto size = static_cast<double>(axis.size);
    whole.switches *= size;
    neighbours += axis.kind == AxisKind::kClique ? size - 1 : 2 - (axis.kind == AxisKind::kLine ? 2 / size : 0);
  }
  whole.cables = whole.switches * neighbours / 2;
  return whole;
}

}  // namespace ibweave::topology
