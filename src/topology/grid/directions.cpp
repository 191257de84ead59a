#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "topology/grid/grid_steps.h"

namespace ibweave::topology {
namespace {

constexpr std::size_t kMostAxes = 16;  // a hypercube with more has too many switches for one subnet

class SliceFinder {
 public:
  explicit SliceFinder(const SwitchGraph& graph)
      : graph_(graph),
        slices_(graph.channels().size()),
        aligned_(graph.channels().size()),
        in_triangle_(graph.channels().size()),
        distinct_(graph.vertices().size()),
        direct_(graph.vertices().size()),
        ways_(graph.vertices().size()) {
    for (const Vertex v : graph.vertices()) merge_parallel_cables(v);
    for (const Vertex v : graph.vertices()) look_around(v);
  }

  std::optional<GridDirections> merge_into_axes() && {
    std::map<Channel, std::set<Channel>> crossing;
    for (const auto& [a, b] : corners_) {
      crossing[slices_.find(a)].insert(slices_.find(b));
      crossing[slices_.find(b)].insert(slices_.find(a));
    }
    const std::optional axis_of_slice = colour(crossing);
    if (!axis_of_slice) return std::nullopt;
    GridDirections found{.aligned = std::move(aligned_)};
    for (const Channel c : graph_.channels()) {
      const auto entry = axis_of_slice->find(slices_.find(c));
      const std::size_t unsquared = corners_.empty() ? 0 : Grid::kOffAxis;  // a lone ring, line or clique
      const std::size_t axis = entry == axis_of_slice->end() ? unsquared : entry->second;
      found.axis_of.add(axis);
      if (axis == Grid::kOffAxis) continue;
      found.has_triangles.resize(std::max(found.has_triangles.size(), axis + 1));
      if (in_triangle_[c]) found.has_triangles[axis] = true;
    }
    return found;
  }

 private:
  using Way = std::pair<Channel, Channel>;  // two hops

  void align(Channel a, Channel b) {
    aligned_.unite(a, b);
    aligned_.unite(graph_.reverse(a), graph_.reverse(b));
    slices_.unite(a, b);
  }

  void merge_parallel_cables(Vertex v) {
    for (const Channel c : graph_.out(v)) {
      slices_.unite(c, graph_.reverse(c));
      Channel& first = direct_[graph_.to(c)];
      if (first.valid()) {
        align(first, c);
      } else {
        distinct_[v].push_back(first = c);
      }
    }
    for (const Channel c : distinct_[v]) direct_[graph_.to(c)] = Channel();
  }

  void look_around(Vertex v) {
    for (const Channel c : distinct_[v]) direct_[graph_.to(c)] = c;
    std::vector<Vertex> two_away;
    for (const Channel first : distinct_[v]) {
      for (const Channel second : distinct_[graph_.to(first)]) {
        const Vertex far = graph_.to(second);
        if (direct_[far].valid()) {
          slices_.unite(first, second);
          in_triangle_[first] = true;
        } else if (far > v) {
          if (ways_[far].empty()) two_away.push_back(far);
          ways_[far].emplace_back(first, second);
        }
      }
    }
    for (const Vertex far : two_away) {
      if (ways_[far].size() == 2) add_square(ways_[far][0], ways_[far][1]);
      ways_[far].clear();
    }
    for (const Channel c : distinct_[v]) direct_[graph_.to(c)] = Channel();
  }

  void add_square(const Way& one, const Way& other) {
    const auto is_diagonal = [&](Channel c) { return graph_.to(c) == graph_.to(other.first); };
    if (std::ranges::any_of(distinct_[graph_.to(one.first)], is_diagonal)) return;
    align(one.first, other.second);
    align(one.second, other.first);
    corners_.emplace_back(one.first, other.first);
  }

  /// Colours as DSatur does: it goes on with the slice that has the fewest axes left to choose from, since damage
  /// leaves small pieces of slices that cross few others. A piece that could lie on several axes gets none.
  static std::optional<std::map<Channel, std::size_t>> colour(const std::map<Channel, std::set<Channel>>& crossing) {
    std::map<Channel, std::size_t> axis_of;
    std::map<Channel, std::set<std::size_t>> taken;
    const auto urgency = [&](Channel slice) {
      return std::tuple(taken[slice].size(), crossing.at(slice).size(), slice);
    };
    std::set<decltype(urgency(Channel())), std::greater<>> open;
    for (const auto& [slice, others] : crossing) {
      if (others.contains(slice)) return std::nullopt;
      open.insert(urgency(slice));
    }
    std::size_t axes = 0;
    while (!open.empty() && std::get<0>(*open.begin()) + 1 >= axes) {
      const Channel slice = std::get<2>(open.extract(open.begin()).value());
      std::size_t axis = 0;
      while (taken[slice].contains(axis)) ++axis;
      if (axis == kMostAxes) return std::nullopt;
      axis_of[slice] = axis;
      axes = std::max(axes, axis + 1);
      for (const Channel other : crossing.at(slice)) {
        if (open.erase(urgency(other)) == 0) continue;
        taken[other].insert(axis);
        open.insert(urgency(other));
      }
    }
    return axis_of;
  }

  const SwitchGraph& graph_;
  DisjointSets<Channel> slices_;
  DisjointSets<Channel> aligned_;
  IdVector<Channel, bool> in_triangle_;
  std::vector<std::pair<Channel, Channel>> corners_;
  IdVector<Vertex, std::vector<Channel>> distinct_;  // one channel to each neighbour
  IdVector<Vertex, Channel> direct_;                 // from the vertex in hand
  IdVector<Vertex, std::vector<Way>> ways_;
};

/// Whoever passes through a switch along a line or ring keeps their direction.
void align_along_axes(const SwitchGraph& graph, GridDirections& directions) {
  for (const Channel in : graph.channels()) {
    const std::size_t axis = directions.axis_of[in];
    if (axis == Grid::kOffAxis || directions.has_triangles[axis]) continue;
    for (const Channel out : graph.out(graph.to(in))) {
      if (directions.axis_of[out] == axis && graph.to(out) != graph.from(in)) directions.aligned.unite(in, out);
    }
  }
}

}  // namespace

std::optional<GridDirections> find_grid_directions(const SwitchGraph& graph) {
  std::optional directions = SliceFinder(graph).merge_into_axes();
  if (directions) align_along_axes(graph, *directions);
  return directions;
}

}  // namespace ibweave::topology
