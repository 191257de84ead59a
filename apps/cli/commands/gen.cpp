#include "api/gen.h"

#include <fmt/core.h>

#include "api/sets.h"
#include "cli/command.h"
#include "cli/console.h"

namespace ibweave::cli {
namespace {

constexpr Bounds kPositive{.least = 1};

/// What every kind of fabric takes.
struct CommonArguments {
  std::string file;
  std::size_t seed = 1;
  std::string link = "4xEDR";
  bool in_order = false;
  generate::GenerateOptions options;
};

using MakeBlueprint = std::function<generate::Blueprint(std::uint64_t seed)>;

std::size_t parse_size(std::string_view text) {
  if (const std::optional size = parse_unsigned(text)) return *size;
  throw InputError(fmt::format("{} is not a size", excerpt(text)), "give one whole number");
}

ExitCode run_gen(const CommonArguments& arguments, const MakeBlueprint& make) {
  generate::GenerateOptions options = arguments.options;
  options.seed = arguments.seed;
  options.shuffle_addresses = !arguments.in_order;
  options.link = api::parse_rate(arguments.link);
  const Fabric fabric = generate::generate(make(options.seed), options);
  write_or_print(arguments.file,
                 [&](const formats::TextSink& out) { api::write_generated(fabric, options.seed, out); });
  return ExitCode::kFine;
}

/// Declares the options that every kind takes, and what the command does.
void finish(Command& kind, MakeBlueprint make) {
  auto& arguments = kind.make<CommonArguments>();
  generate::GenerateOptions& options = arguments.options;
  const auto take_cables = [&](const std::string& text) {
    const api::CountOrShare amount = api::parse_count_or_share("--fail-cables", text);
    options.failures.cables = amount.count;
    options.failures.cable_percent = amount.percent;
  };
  kind.group("For every kind");
  kind.option("-o,--output", arguments.file, "FILE", "Write here instead of to standard output");
  kind.number("--seed", arguments.seed, {}, "Decides GUIDs, LIDs, failures and random wiring");
  kind.option("--fail-cables", take_cables, "N|P%", "Cables between switches that have failed");
  kind.number("--fail-switches", options.failures.switches, {}, "Switches that have failed; hostless ones go first");
  kind.number("--lmc", options.lmc, {0, kMaxLmc}, "Give each host 2^N LIDs");
  kind.option("--link", arguments.link, "RATE", "Width and speed of the cables");
  kind.flag("--no-lids", options.without_lids, "Leave all LIDs 0, as before a subnet manager has run");
  kind.flag("--aggregation-nodes", options.aggregation_nodes, "Put a SHARP aggregation node on every switch");
  kind.flag("--in-order", arguments.in_order, "Number GUIDs and LIDs by position instead of shuffling them");
  kind.flag("--shuffle-ports", options.shuffle_ports, "Plug each switch's cables into random ports");
  kind.on_run([&arguments, make = std::move(make)] { return run_gen(arguments, make); });
}

/// Declares a numeric option with storage of its own.
const std::size_t& size_option(Command& kind, const std::string& name, std::size_t initial, const std::string& help,
                               Bounds bounds = kPositive) {
  auto& size = kind.make<std::size_t>() = initial;
  kind.number(name, size, bounds, help);
  return size;
}

const std::size_t& hosts_option(Command& kind) { return size_option(kind, "--hosts", 1, "Hosts per switch", {}); }

const std::string& size_argument(Command& kind, const std::string& name, const std::string& help) {
  auto& text = kind.make<std::string>();
  kind.positional(name, text, help);
  return text;
}

const api::TreeRequest& tree_options(Command& kind) {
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

void declare_trees(Command& gen) {
  Command tree = gen.subcommand("tree", "A fat tree of any depth", "ibweave gen tree --down 24,36 --up 12 -o f.topo");
  const auto& plain = tree_options(tree);
  finish(tree, [&](std::uint64_t) { return generate::fat_tree(plain.shape()); });

  Command rail = gen.subcommand("rail", "A rail-optimised fat tree", "ibweave gen rail --radix 16 --rails 8");
  const auto& railed = tree_options(rail);
  const auto& rails = size_option(rail, "--rails", 8, "Adapters per server, each on a leaf of its own");
  finish(rail, [&](std::uint64_t) { return generate::rail_tree(railed.shape(), rails); });

  Command ragged = gen.subcommand("ragged", "A two-level tree with uneven leaves, storage on spines and a stray cable",
                                  "ibweave gen ragged --leaves 30 --spines 12 --hosts 24");
  const auto& leaves = size_option(ragged, "--leaves", 30, "Leaves");
  const auto& spines = size_option(ragged, "--spines", 12, "Spines");
  const auto& hosts = size_option(ragged, "--hosts", 24, "The most hosts on a leaf");
  finish(ragged, [&](std::uint64_t seed) { return generate::ragged_tree(leaves, spines, hosts, seed); });
}

void declare_directors(Command& gen) {
  Command kind = gen.subcommand("director", "Leaves under director switches that are only partly used",
                                "ibweave gen director --leaves 66 --directors 3 --empty-cards 2 --storage 14 --loose");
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
  finish(kind, [&](std::uint64_t seed) { return generate::director_tree(shape, seed); });
}

void declare_grid(Command& gen, const std::string& name, const std::string& summary,
                  generate::Blueprint (*family)(const std::vector<std::size_t>&, std::size_t)) {
  Command kind = gen.subcommand(name, summary, fmt::format("ibweave gen {} 6x6x4 --hosts 4", name));
  const auto& sizes = size_argument(kind, "SIZES", "Switches along each axis, like 6x6x4");
  const auto& hosts = hosts_option(kind);
  finish(kind, [&, family](std::uint64_t) { return family(api::parse_sizes(sizes), hosts); });
}

void declare_dragonflies(Command& gen) {
  Command plain = gen.subcommand("dragonfly", "Fully joined groups of fully joined switches",
                                 "ibweave gen dragonfly --switches 8 --hosts 4 --global-links 4");
  auto& shape = plain.make<generate::DragonflyShape>() = {.switches = 4, .hosts = 1, .global_links = 2};
  auto& groups = plain.make<std::optional<std::size_t>>();
  plain.number("--switches", shape.switches, kPositive, "Switches per group");
  plain.number("--hosts", shape.hosts, {}, "Hosts per switch");
  plain.number("--global-links", shape.global_links, kPositive, "Cables from each switch to other groups");
  plain.number("--groups", groups, kPositive, "Groups (default: the most possible)");
  finish(plain, [&](std::uint64_t) {
    shape.groups = groups.value_or(0);
    return generate::dragonfly(shape);
  });

  Command plus = gen.subcommand("dragonflyplus", "Fully joined groups that are two-level trees",
                                "ibweave gen dragonflyplus --groups 11 --leaves 10 --spines 10 --hosts 10");
  auto& trees = plus.make<generate::DragonflyPlusShape>() = {.groups = 5, .leaves = 4, .spines = 4, .hosts = 4};
  plus.number("--groups", trees.groups, kPositive, "Groups");
  plus.number("--leaves", trees.leaves, kPositive, "Leaves per group");
  plus.number("--spines", trees.spines, kPositive, "Spines per group");
  plus.number("--hosts", trees.hosts, {}, "Hosts per leaf");
  finish(plus, [&](std::uint64_t) { return generate::dragonfly_plus(trees); });
}

void declare_graphs(Command& gen) {
  Command cube = gen.subcommand("hypercube", "A hypercube", "ibweave gen hypercube 6 --hosts 2");
  const auto& dimensions = size_argument(cube, "DIMENSIONS", "Makes 2^DIMENSIONS switches");
  const auto& cube_hosts = hosts_option(cube);
  finish(cube, [&](std::uint64_t) { return generate::hypercube(parse_size(dimensions), cube_hosts); });

  Command slim = gen.subcommand("slimfly", "A Slim Fly, of diameter two", "ibweave gen slimfly 5 --hosts 4");
  const auto& prime = size_argument(slim, "PRIME", "An odd prime; makes 2 * PRIME^2 switches");
  const auto& slim_hosts = hosts_option(slim);
  finish(slim, [&](std::uint64_t) { return generate::slim_fly(parse_size(prime), slim_hosts); });

  Command random = gen.subcommand("random", "A random regular graph", "ibweave gen random 256 --degree 8 --hosts 4");
  const auto& switches = size_argument(random, "SWITCHES", "The number of switches");
  const auto& degree = size_option(random, "--degree", 4, "Cables from each switch to others");
  const auto& hosts = hosts_option(random);
  finish(random, [&](std::uint64_t seed) { return generate::random_graph(parse_size(switches), degree, hosts, seed); });
}

void declare_gen(Command& program) {
  Command gen = program.subcommand("gen", "Make up a fabric, as ibnetdiscover text that ibsim loads too",
                                   "ibweave gen tree --radix 16 --levels 3 --fail-cables 2% -o fabric.topo");
  declare_trees(gen);
  declare_directors(gen);
  declare_grid(gen, "mesh", "A mesh of any dimension", generate::mesh);
  declare_grid(gen, "torus", "A torus of any dimension, or a ring", generate::torus);
  declare_grid(gen, "hyperx", "A grid whose rows are fully joined", generate::hyperx);
  declare_dragonflies(gen);
  declare_graphs(gen);
}

const Registration gen_registration("gen", declare_gen);

}  // namespace
}  // namespace ibweave::cli
