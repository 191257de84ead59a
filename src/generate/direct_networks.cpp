// The families that are not trees.
#include <algorithm>

#include <fmt/format.h>

#include "generate/families.h"
#include "support/random.h"
#include "support/text.h"

namespace ibweave::generate {
namespace {

/// Adds a switch for each point of a grid, the last coordinate running fastest, and then their hosts.
IdRange<DraftId> add_grid(Blueprint& plan, std::string_view prefix, const std::vector<std::size_t>& sizes,
                          std::size_t hosts) {
  if (sizes.empty()) throw InputError("no sizes are given", "give one size for each axis");
  const IdRange<DraftId> points(plan.parts().size(), plan.parts().size() + node_count(sizes));
  for (std::size_t point = 0; point < points.size(); ++point) {
    std::vector<std::size_t> coordinates;
    std::size_t stride = points.size();
    for (const std::size_t size : sizes) {
      stride /= size;
      coordinates.push_back(point / stride % size);
    }
    plan.add_switch(fmt::format("{}{}", prefix, fmt::join(coordinates, ".")));
  }
  for (const DraftId id : points) plan.add_hosts(id, hosts);
  return points;
}

/// Calls `visit(axis, line)` for each line of points along each axis, the first axis first.
template <class Visit>
void for_each_line(IdRange<DraftId> points, const std::vector<std::size_t>& sizes, Visit visit) {
  std::size_t stride = points.size();
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    stride /= sizes[axis];
    for (std::size_t start = 0; start < points.size(); ++start) {
      if (start / stride % sizes[axis] != 0) continue;
      std::vector<DraftId> line;
      for (std::size_t i = 0; i < sizes[axis]; ++i) line.push_back(points[start + i * stride]);
      visit(axis, line);
    }
  }
}

void join_all(Blueprint& plan, const std::vector<DraftId>& switches) {
  for (std::size_t a = 0; a < switches.size(); ++a) {
    for (std::size_t b = a + 1; b < switches.size(); ++b) plan.connect(switches[a], switches[b]);
  }
}

/// Every switch uses the same two ports for an axis, as OpenSM's dor expects.
Blueprint lattice(const std::vector<std::size_t>& sizes, std::size_t hosts, bool wraps) {
  Blueprint plan;
  for_each_line(add_grid(plan, "sw", sizes, hosts), sizes, [&](std::size_t axis, const std::vector<DraftId>& line) {
    const std::size_t cables = wraps && line.size() > 1 ? line.size() : line.size() - 1;
    const std::size_t forward = hosts + 2 * axis + 1;
    for (std::size_t i = 0; i < cables; ++i) {
      plan.connect_ports(line[i], forward, line[(i + 1) % line.size()], forward + 1);
    }
  });
  return plan;
}

/// The powers of the least number whose powers give all of 1 to prime - 1. Empty unless `prime` is an odd prime.
std::vector<std::size_t> powers_of_primitive_root(std::size_t prime) {
  for (std::size_t root = 2; root < prime; ++root) {
    if (prime % root == 0) return {};
  }
  for (std::size_t root = 2; root < prime; ++root) {
    std::vector<std::size_t> powers = {1};
    for (std::size_t power = root; power != 1; power = power * root % prime) powers.push_back(power);
    if (powers.size() == prime - 1) return powers;
  }
  return {};
}

/// Whether two switches of a Slim Fly's column are neighbours, by the difference of their rows.
std::vector<bool> column_steps(const std::vector<std::size_t>& powers, std::size_t side) {
  const std::size_t prime = powers.size() + 1;
  std::vector<bool> joined(prime);
  for (std::size_t exponent = 0; exponent < powers.size() / 2; exponent += 2) {
    const std::size_t step = powers[exponent + side];
    joined[step] = joined[prime - step] = true;
  }
  return joined;
}

}  // namespace

Blueprint mesh(const std::vector<std::size_t>& sizes, std::size_t hosts) { return lattice(sizes, hosts, false); }

Blueprint torus(const std::vector<std::size_t>& sizes, std::size_t hosts) { return lattice(sizes, hosts, true); }

Blueprint hypercube(std::size_t dimensions, std::size_t hosts) {
  constexpr std::size_t kSurelyTooMany = 64;
  return hyperx(std::vector<std::size_t>(std::min(dimensions, kSurelyTooMany), 2), hosts);
}

Blueprint hyperx(const std::vector<std::size_t>& sizes, std::size_t hosts) {
  Blueprint plan;
  for_each_line(add_grid(plan, "sw", sizes, hosts), sizes,
                [&](std::size_t /*axis*/, const std::vector<DraftId>& line) { join_all(plan, line); });
  return plan;
}

Blueprint dragonfly(const DragonflyShape& shape) {
  const std::size_t links_per_group = node_count({shape.switches, shape.global_links});
  const std::size_t groups = shape.groups == 0 ? links_per_group + 1 : shape.groups;
  if (groups < 2 || groups > links_per_group + 1) {
    throw InputError(fmt::format("a dragonfly with {} per group cannot have {}",
                                 counted(links_per_group, "global link"), counted(groups, "group")),
                     fmt::format("give 2 to {} groups", links_per_group + 1));
  }
  Blueprint plan;
  const std::vector<std::size_t> sizes = {groups, shape.switches};
  const IdRange<DraftId> switches = add_grid(plan, "sw", sizes, shape.hosts);
  for_each_line(switches, sizes, [&](std::size_t axis, const std::vector<DraftId>& line) {
    if (axis == 1) join_all(plan, line);
  });
  const auto owner = [&](std::size_t group, std::size_t link) {
    return switches[group * shape.switches + link / shape.global_links];
  };
  for (std::size_t first = 0; first + groups - 1 <= links_per_group; first += groups - 1) {
    for (std::size_t a = 0; a < groups; ++a) {
      for (std::size_t b = a + 1; b < groups; ++b) plan.connect(owner(a, first + b - 1), owner(b, first + a));
    }
  }
  return plan;
}

Blueprint dragonfly_plus(const DragonflyPlusShape& shape) {
  Blueprint plan;
  const IdRange<DraftId> leaves = add_grid(plan, "leaf", {shape.groups, shape.leaves}, shape.hosts);
  const IdRange<DraftId> spines = add_grid(plan, "spine", {shape.groups, shape.spines}, 0);
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    const std::size_t first_spine = leaf / shape.leaves * shape.spines;
    for (std::size_t i = 0; i < shape.spines; ++i) plan.connect(leaves[leaf], spines[first_spine + i]);
  }
  for_each_line(spines, {shape.groups, shape.spines}, [&](std::size_t axis, const std::vector<DraftId>& line) {
    if (axis == 0) join_all(plan, line);
  });
  return plan;
}

Blueprint slim_fly(std::size_t prime, std::size_t hosts) {
  node_count({2, prime, prime});
  const std::vector<std::size_t> powers = powers_of_primitive_root(prime);
  if (powers.empty()) throw InputError(fmt::format("{} is not an odd prime", prime), "give 3, 5, 7, 11, 13 and so on");
  Blueprint plan;
  const IdRange<DraftId> switches = add_grid(plan, "sw", {2, prime, prime}, hosts);
  const auto at = [&](std::size_t column, std::size_t row) { return switches[column * prime + row % prime]; };
  for (std::size_t column = 0; column < 2 * prime; ++column) {
    const std::vector<bool> joined = column_steps(powers, column / prime);
    for (std::size_t a = 0; a < prime; ++a) {
      for (std::size_t b = a + 1; b < prime; ++b) {
        if (joined[b - a]) plan.connect(at(column, a), at(column, b));
      }
    }
  }
  // One side holds the points (x, y) of a plane, the other its lines y = slope * x + offset.
  for (std::size_t x = 0; x < prime; ++x) {
    for (std::size_t line = 0; line < prime * prime; ++line) {
      const std::size_t slope = line / prime;
      const std::size_t offset = line % prime;
      plan.connect(at(x, slope * x + offset), at(prime + slope, offset));
    }
  }
  return plan;
}

Blueprint random_graph(std::size_t switches, std::size_t degree, std::size_t hosts, std::uint64_t seed) {
  if (switches < 2 || degree < 2 || (switches % 2 == 1 && degree % 2 == 1)) {
    throw InputError(
        fmt::format("no connected graph gives {} each to {}", counted(degree, "cable"), counted(switches, "switch")),
        "give 2 or more of both, and an even number of one");
  }
  Blueprint plan;
  std::vector<DraftId> order = add_grid(plan, "sw", {switches}, hosts).to_vector();
  Random random(seed);
  for (std::size_t used = 0; used < degree; used += 2) {
    random.shuffle(order);
    const std::size_t step = used + 1 == degree ? 2 : 1;  // an odd degree ends with every other cable of a ring
    for (std::size_t i = 0; i < switches; i += step) plan.connect(order[i], order[(i + 1) % switches]);
  }
  return plan;
}

}  // namespace ibweave::generate
