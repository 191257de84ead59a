#include "flags/families.h"

#include <fmt/core.h>

#include "api/sets.h"

namespace ibweave::flags {
namespace {

constexpr Bounds kPositive{.least = 1};

std::size_t parse_size(std::string_view text) {
  if (const std::optional size = parse_unsigned(text)) return *size;
  throw InputError(fmt::format("{} is not a size", excerpt(text)), "give one whole number");
}

/// Declares a numeric option with storage of its own.
const std::size_t& size_option(Flags& kind, const std::string& name, std::size_t initial, const std::string& help,
                               Bounds bounds = kPositive) {
  auto& size = kind.make<std::size_t>() = initial;
  kind.number(name, size, bounds, help);
  return size;
}

const std::size_t& hosts_option(Flags& kind) { return size_option(kind, "--hosts", 1, "Hosts per switch", {}); }

const std::string& size_argument(Flags& kind, const std::string& name, const std::string& help) {
  auto& text = kind.make<std::string>();
  kind.positional(name, text, help);
  return text;
}

const api::TreeRequest& tree_options(Flags& kind) {
  auto& tree = kind.make<api::TreeRequest>();
  const auto into = [](std::vector<std::size_t>& sizes) {
    return [&sizes](const std::string& text) { sizes = api::parse_sizes(text); };
  };
  kind.number("--radix", tree.radix, kPositive, "The largest tree with full bisection from switches of N ports");
  kind.number("--levels", tree.levels, kPositive, "Levels of that tree (default 2)");
  kind.option("--down", into(tree.down), "LIST",
              "Or any tree: hosts per leaf, then the switches below a switch of each level");
  kind.option("--up", into(tree.up), "LIST", "The switches above a switch of each level but the top");
  kind.option("--parallel", into(tree.parallel), "LIST", "Cables to each of those (default 1)");
  return tree;
}

MakeBlueprint declare_tree(Flags& kind) {
  const auto& tree = tree_options(kind);
  return [&](std::uint64_t) { return generate::fat_tree(tree.shape()); };
}

MakeBlueprint declare_rail(Flags& kind) {
  const auto& tree = tree_options(kind);
  const auto& rails = size_option(kind, "--rails", 8, "Adapters per server, each on a leaf of its own");
  return [&](std::uint64_t) { return generate::rail_tree(tree.shape(), rails); };
}

MakeBlueprint declare_ragged(Flags& kind) {
  const auto& leaves = size_option(kind, "--leaves", 30, "Leaves");
  const auto& spines = size_option(kind, "--spines", 12, "Spines");
  const auto& hosts = size_option(kind, "--hosts", 24, "The most hosts on a leaf");
  return [&](std::uint64_t seed) { return generate::ragged_tree(leaves, spines, hosts, seed); };
}

MakeBlueprint declare_director(Flags& kind) {
  auto& shape = kind.make<generate::DirectorShape>() = {.leaves = 40, .hosts = 18, .directors = 2};
  kind.number("--leaves", shape.leaves, kPositive, "Leaves");
  kind.number("--hosts", shape.hosts, {}, "Hosts per leaf");
  kind.number("--directors", shape.directors, kPositive, "Directors, which share each leaf's uplinks");
  kind.number("--radix", shape.radix, {2, kMaxPorts}, "Ports of a chip; a leaf has half as many uplinks");
  kind.number("--levels", shape.levels, {3, 4}, "With 4, a director is a three-level tree itself");
  kind.number("--empty-cards", shape.empty_cards, {}, "Line cards of each director that have no cable");
  kind.number("--storage", shape.storage, {}, "Hosts that are plugged straight into each director");
  kind.number("--side-switches", shape.side_switches, {}, "Small switches that hang off each director");
  kind.flag("--loose", shape.is_loose, "Plug uplinks in wherever there is room");
  return [&](std::uint64_t seed) { return generate::director_tree(shape, seed); };
}

template <generate::Blueprint (*kFamily)(const std::vector<std::size_t>&, std::size_t)>
MakeBlueprint declare_grid(Flags& kind) {
  const auto& sizes = size_argument(kind, "SIZES", "Switches along each axis, like 6x6x4");
  const auto& hosts = hosts_option(kind);
  return [&](std::uint64_t) { return kFamily(api::parse_sizes(sizes), hosts); };
}

MakeBlueprint declare_dragonfly(Flags& kind) {
  auto& shape = kind.make<generate::DragonflyShape>() = {.switches = 4, .hosts = 1, .global_links = 2};
  auto& groups = kind.make<std::optional<std::size_t>>();
  kind.number("--switches", shape.switches, kPositive, "Switches per group");
  kind.number("--hosts", shape.hosts, {}, "Hosts per switch");
  kind.number("--global-links", shape.global_links, kPositive, "Cables from each switch to other groups");
  kind.number("--groups", groups, kPositive, "Groups (default: the most possible)");
  return [&](std::uint64_t) {
    shape.groups = groups.value_or(0);
    return generate::dragonfly(shape);
  };
}

MakeBlueprint declare_dragonfly_plus(Flags& kind) {
  auto& trees = kind.make<generate::DragonflyPlusShape>() = {.groups = 5, .leaves = 4, .spines = 4, .hosts = 4};
  kind.number("--groups", trees.groups, kPositive, "Groups");
  kind.number("--leaves", trees.leaves, kPositive, "Leaves per group");
  kind.number("--spines", trees.spines, kPositive, "Spines per group");
  kind.number("--hosts", trees.hosts, {}, "Hosts per leaf");
  return [&](std::uint64_t) { return generate::dragonfly_plus(trees); };
}

MakeBlueprint declare_hypercube(Flags& kind) {
  const auto& dimensions = size_argument(kind, "DIMENSIONS", "Makes 2^DIMENSIONS switches");
  const auto& hosts = hosts_option(kind);
  return [&](std::uint64_t) { return generate::hypercube(parse_size(dimensions), hosts); };
}

MakeBlueprint declare_slim_fly(Flags& kind) {
  const auto& prime = size_argument(kind, "PRIME", "An odd prime; makes 2 * PRIME^2 switches");
  const auto& hosts = hosts_option(kind);
  return [&](std::uint64_t) { return generate::slim_fly(parse_size(prime), hosts); };
}

MakeBlueprint declare_random(Flags& kind) {
  const auto& switches = size_argument(kind, "SWITCHES", "The number of switches");
  const auto& degree = size_option(kind, "--degree", 4, "Cables from each switch to others");
  const auto& hosts = hosts_option(kind);
  return [&](std::uint64_t seed) { return generate::random_graph(parse_size(switches), degree, hosts, seed); };
}

constexpr auto kFamilies = std::to_array<Family>({
    {"tree", "A fat tree of any depth", "--down 24,36 --up 12 -o f.topo", declare_tree},
    {"rail", "A rail-optimised fat tree", "--radix 16 --rails 8", declare_rail},
    {"ragged", "A two-level tree with uneven leaves, storage on spines and a stray cable",
     "--leaves 30 --spines 12 --hosts 24", declare_ragged},
    {"director", "Leaves under director switches that are only partly used",
     "--leaves 66 --directors 3 --empty-cards 2 --storage 14 --loose", declare_director},
    {"mesh", "A mesh of any dimension", "6x6x4 --hosts 4", declare_grid<generate::mesh>},
    {"torus", "A torus of any dimension, or a ring", "6x6x4 --hosts 4", declare_grid<generate::torus>},
    {"hyperx", "A grid whose rows are fully joined", "6x6x4 --hosts 4", declare_grid<generate::hyperx>},
    {"dragonfly", "Fully joined groups of fully joined switches", "--switches 8 --hosts 4 --global-links 4",
     declare_dragonfly},
    {"dragonflyplus", "Fully joined groups that are two-level trees", "--groups 11 --leaves 10 --spines 10 --hosts 10",
     declare_dragonfly_plus},
    {"hypercube", "A hypercube", "6 --hosts 2", declare_hypercube},
    {"slimfly", "A Slim Fly, of diameter two", "5 --hosts 4", declare_slim_fly},
    {"random", "A random regular graph", "256 --degree 8 --hosts 4", declare_random},
});

}  // namespace

std::span<const Family> families() { return kFamilies; }

Fabric GenArguments::generate() const {
  generate::GenerateOptions settled = options;
  settled.seed = seed;
  settled.shuffle_addresses = !in_order;
  settled.link = api::parse_rate(link);
  return generate::generate(make(seed), settled);
}

const GenArguments& declare_family(Flags& kind, const Family& family) {
  auto& arguments = kind.make<GenArguments>() = {family.declare(kind)};
  generate::GenerateOptions& options = arguments.options;
  const auto take_cables = [&](const std::string& text) {
    const api::CountOrShare amount = api::parse_count_or_share("--fail-cables", text);
    options.failures.cables = amount.count;
    options.failures.cable_percent = amount.percent;
  };
  kind.group("For every kind");
  kind.number("--seed", arguments.seed, {}, "Decides GUIDs, LIDs, failures and random wiring");
  kind.option("--fail-cables", take_cables, "N|P%", "Cables between switches that have failed");
  kind.number("--fail-switches", options.failures.switches, {}, "Switches that have failed; hostless ones go first");
  kind.number("--lmc", options.lmc, {0, kMaxLmc}, "Give each host 2^N LIDs");
  kind.option("--link", arguments.link, "RATE", "Width and speed of the cables");
  kind.flag("--no-lids", options.without_lids, "Leave all LIDs 0, as before a subnet manager has run");
  kind.flag("--aggregation-nodes", options.aggregation_nodes, "Put a SHARP aggregation node on every switch");
  kind.flag("--in-order", arguments.in_order, "Number GUIDs and LIDs by position instead of shuffling them");
  kind.flag("--shuffle-ports", options.shuffle_ports, "Plug each switch's cables into random ports");
  return arguments;
}

}  // namespace ibweave::flags
