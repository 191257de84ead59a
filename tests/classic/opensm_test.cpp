// The classic engines beside the real OpenSM's, which gets the same flags and files.
#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "tables/routing.h"
#include "testing/fabric_text.h"
#include "testing/ibdmchk.h"
#include "testing/random_fabric.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

/// Each switch's rows of opensm.mcfdbs, but for those without ports.
std::map<std::string, std::vector<std::string>> multicast_rows(std::string_view text) {
  std::map<std::string, std::vector<std::string>> rows;
  std::string heading;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with("Switch")) heading = line;
    if (line.starts_with("0x") && !trim(line).ends_with(':')) rows[heading].emplace_back(line);
  }
  return rows;
}

/// One fabric, which both programs route.
class Rivals {
 public:
  explicit Rivals(const std::string& topology) : fabric_(fabric_of(topology)), simulator_(topology) {}

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] const TempDir& dir() const { return simulator_.dir(); }

  /// Both must refuse, or give the same tables. Returns whether they routed.
  bool expect_same(const std::string& engine, const Arguments& flags = {}, const std::string& conf = "",
                   const Arguments& our_flags = {}) const {
    SCOPED_TRACE(fmt::format("-R {} {}\n{}", engine, join(flags, " "), conf));
    const Arguments shared = Arguments{"-R", engine, "-l", std::to_string(fabric_.max_lmc())} + flags;
    const bool they_route = simulator_.sweep(shared, conf).find(routed_by(engine)) != std::string::npos;
    std::filesystem::remove_all(dir() / "ours");
    const Outcome ours = run_ibweave(
        Arguments{"route", dir() / "fabric.topo", "-F", dir() / "opensm.conf", "-o", dir() / "ours", "--allow-unsafe"} +
        shared + our_flags);
    EXPECT_LT(ours.status, 2) << ours;
    if (ours.err.find("which path-sl.dump cannot hold") != std::string::npos) return false;
    EXPECT_EQ(dir().has("ours"), they_route) << ours;
    if (!they_route || !dir().has("ours")) return false;
    EXPECT_EQ(table_differences(fabric_, our_tables(), parse_table_dump(fabric_, dir().read("opensm-lfts.dump"))), "");
    if (engine == "ftree") {
      EXPECT_EQ(leaves_in_order("ours/opensm-ftree-ca-order.dump"), leaves_in_order("opensm-ftree-ca-order.dump"));
    }
    return true;
  }

  /// OpenSM takes its groups from a saved database, in place of join requests.
  void expect_same_trees(const std::string& engine, const std::vector<std::vector<EndpointId>>& groups) const {
    std::string database;
    std::string list;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      database += fmt::format(
          "MC Group 0x{0:04x} : mgid=0xff120000ffff0000:0x{0:016x} port_gid=0x0:0x0 qkey=0x00000b1b mlid=0x{0:04x} "
          "mtu=0x84 tclass=0x00 pkey=0xffff rate=0x83 pkt_life=0x00 sl_flow_hop=0x00000000 scope_state=0x21 "
          "proxy_join=0x0\n\n",
          kFirstMulticastLid.index() + i);
      std::vector<std::string> lids;
      for (const EndpointId id : groups[i]) {
        database += fmt::format("mcm_port: port_gid=0xfe80000000000000:{} scope_state=0x21 proxy_join=0x0\n\n",
                                to_string(fabric_.endpoint(id).guid));
        lids.push_back(std::to_string(fabric_.endpoint(id).lid.index()));
      }
      list += fmt::format("group{} {}\n", i, join(lids, ","));
    }
    // Without a partition file OpenSM takes the first MLID for IPoIB.
    const std::string conf = fmt::format("sa_db_file {}\npartition_config_file {}", dir().write("sa.dump", database),
                                         dir().write("partitions.conf", "Default=0x7fff : ALL=full;\n"));
    ASSERT_TRUE(expect_same(engine, {}, conf, {"--mcast", dir().write("groups", list)}));
    const auto theirs = multicast_rows(dir().read("opensm.mcfdbs"));
    EXPECT_FALSE(theirs.empty());
    EXPECT_EQ(multicast_rows(dir().read("ours/opensm.mcfdbs")), theirs) << engine;
  }

  [[nodiscard]] ForwardingTables our_tables() const {
    return parse_table_dump(fabric_, dir().read("ours/opensm-lfts.dump"));
  }

  /// A file of the switches whose names hold `part`.
  [[nodiscard]] std::string switch_file(std::string_view part) const {
    std::string text;
    for (const SwitchId id : fabric_.switches()) {
      const Node& node = fabric_.node(id);
      if (node.description.find(part) != std::string::npos) text += to_string(node.guid) + "\n";
    }
    return dir().write("roots", text);
  }

  /// A file of the hosts whose names start with `prefix`.
  [[nodiscard]] std::string host_file(std::string_view prefix) const {
    std::string text;
    for (const EndpointId id : fabric_.hosts()) {
      const Endpoint& host = fabric_.endpoint(id);
      if (fabric_.node(host.node).description.starts_with(prefix)) text += to_string(host.guid) + "\n";
    }
    return dir().write(prefix, text);
  }

  /// `flag` with a file for it, which names a random part of the fabric.
  [[nodiscard]] Arguments random_file(const std::string& flag, Random& random) const {
    const bool of_hosts = flag == "-X" || flag == "-u" || flag == "-G";
    std::vector<std::string> lines;
    for (const EndpointId id : fabric_.endpoints()) {
      const Endpoint& endpoint = fabric_.endpoint(id);
      const Node& node = fabric_.node(endpoint.node);
      if (of_hosts ? !endpoint.is_host() : endpoint.role != Role::kSwitch) continue;
      lines.push_back(to_string(of_hosts ? endpoint.guid : node.guid) + random_arguments(flag, node, random));
    }
    random.shuffle(lines);
    lines.resize(1 +
                 random.below(flag == "-a" || flag == "-G" ? std::min<std::size_t>(3, lines.size()) : lines.size()));
    return {flag, dir().write("file" + flag, join(lines, "\n") + "\n")};
  }

 private:
  /// The switch of each place of a host order. Within a leaf, OpenSM's order can differ from run to run.
  [[nodiscard]] std::vector<SwitchId> leaves_in_order(std::string_view file) const {
    std::vector<SwitchId> leaves;
    const std::string text = dir().read(file);
    for (const std::string_view line : split(text, "\n")) {
      const EndpointId id = fabric_.owner(Lid(parse_unsigned(line.substr(2, 4), 16).value()));
      leaves.push_back(id.valid() ? fabric_.endpoint(id).home : SwitchId());
    }
    return leaves;
  }

  static std::string random_arguments(const std::string& flag, const Node& node, Random& random) {
    std::vector<std::string> ports;
    for (std::size_t port = 1; port <= node.port_count; ++port) ports.push_back(std::to_string(port));
    random.shuffle(ports);
    ports.resize(1 + random.below(ports.size()));
    if (flag == "-O") return " " + join(ports, " ");
    if (flag == "-w") return fmt::format(" {} {}", ports[0], 2 + random.below(3));
    if (flag == "-m") return fmt::format(" {:#x}", 1 + random.below(1'000'000));
    return flag == "-i" ? " " + ports[0] : "";
  }

  Fabric fabric_;
  Simulator simulator_;
};

TEST(BesideOpenSm, PortChoosersMatchOnSeveralShapes) {
  for (const char* kind : {"tree --down 3,3,3 --up 2,2 --parallel 2,1 --fail-cables 2 --shuffle-ports",
                           "ragged --leaves 6 --spines 4 --hosts 6", "torus 4x3x2 --hosts 2"}) {
    SCOPED_TRACE(kind);
    const Rivals rivals(gen_text(kind));
    Random random(1);
    EXPECT_TRUE(rivals.expect_same("minhop"));
    EXPECT_TRUE(rivals.expect_same("minhop", {"--port-shifting"}));
    EXPECT_TRUE(rivals.expect_same("minhop", {"--scatter-ports", "7"}));
    EXPECT_TRUE(rivals.expect_same("dor"));
    EXPECT_TRUE(rivals.expect_same("dnup"));
    EXPECT_TRUE(rivals.expect_same("updn", rivals.random_file("-a", random)));
    rivals.expect_same("updn");
    EXPECT_TRUE(Rivals(gen_text(std::string(kind) + " --lmc 2")).expect_same("minhop"));
  }
}

TEST(BesideOpenSm, EachOptionFileChangesTheTablesAsItDoesThere) {
  const auto expect_effect = [](const Rivals& rivals, const std::string& engine, const Arguments& base,
                                const Arguments& option) {
    ASSERT_TRUE(rivals.expect_same(engine, base));
    const ForwardingTables without = rivals.our_tables();
    ASSERT_TRUE(rivals.expect_same(engine, base + option));
    EXPECT_NE(rivals.our_tables(), without) << engine << " " << option[0];
  };
  Random random(2);
  const Rivals tree(gen_text("tree --radix 6"));
  for (const char* flag : {"-X", "-O", "-w", "-i"}) expect_effect(tree, "minhop", {}, tree.random_file(flag, random));
  for (const char* engine : {"updn", "dnup"}) expect_effect(tree, engine, {}, {"-z"});
  const Rivals grid(gen_text("torus 5x3"));
  expect_effect(grid, "dor", {}, grid.random_file("-O", random));
  expect_effect(grid, "updn", {"-a", grid.switch_file("sw0.0")}, grid.random_file("-m", random));
}

TEST(BesideOpenSm, FtreeMatchesOnWholeTreesAndRefusesDamagedOnesWithoutRoots) {
  for (const char* kind : {"tree --radix 6 --levels 3 --shuffle-ports", "tree --down 6,5 --up 2 --parallel 2",
                           "dragonflyplus --groups 3 --leaves 3 --spines 3"}) {
    EXPECT_TRUE(Rivals(gen_text(kind)).expect_same("ftree")) << kind;
  }
  const Rivals damaged(gen_text("tree --radix 6 --levels 3 --fail-cables 4"));
  EXPECT_FALSE(damaged.expect_same("ftree"));
  EXPECT_TRUE(damaged.expect_same("ftree", {"-a", damaged.switch_file("core")}));
  EXPECT_TRUE(damaged.expect_same("ftree", {"-a", damaged.switch_file("core"), "-z"}));
  for (const char* kind : {"tree --radix 4 --lmc 1", "torus 3x3", "tree --radix 4 --aggregation-nodes"}) {
    EXPECT_FALSE(Rivals(gen_text(kind)).expect_same("ftree")) << kind;
  }
}

TEST(BesideOpenSm, FtreeRoutesStorageOnSpinesByReverseHops) {
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(4, 3));
  for (const char* name : {"core0", "core3", "spine2"}) plan.add_host(plan.find(name), "store");
  const Rivals rivals(topology_text(generate::generate(plan)));
  const Arguments flags = {"-a", rivals.switch_file("core"), "-G", rivals.host_file("store")};
  EXPECT_TRUE(rivals.expect_same("ftree", flags));
  for (const char* hops : {"1", "2"}) EXPECT_TRUE(rivals.expect_same("ftree", flags + Arguments{"-H", hops}));
}

/// Several line cards lead from one top chip to one leaf, so the order of equally loaded groups decides.
TEST(BesideOpenSm, FtreeMatchesUnderDirectors) {
  for (const char* kind : {"--leaves 7", "--leaves 9 --loose --empty-cards 1 --fail-cables 3 --shuffle-ports",
                           "--leaves 10 --levels 4 --loose"}) {
    SCOPED_TRACE(kind);
    const Rivals rivals(gen_text(fmt::format("director --radix 8 --hosts 3 {}", kind)));
    ASSERT_TRUE(rivals.expect_same("ftree", {"-a", rivals.switch_file("/S")}));
    EXPECT_EQ(rivals.dir().read("ours/opensm-ftree-ca-order.dump"), rivals.dir().read("opensm-ftree-ca-order.dump"));
  }
}

TEST(BesideOpenSm, FtreeMatchesWithStorageOnLineCards) {
  const Rivals rivals(gen_text("director --radix 8 --hosts 3 --leaves 7 --loose --storage 3 --side-switches 1"));
  const Arguments roots = {"-a", rivals.switch_file("/S")};
  const Arguments stores = {"-G", rivals.host_file("store")};
  EXPECT_FALSE(rivals.expect_same("ftree", roots));
  EXPECT_TRUE(rivals.expect_same("ftree", roots + stores));
  EXPECT_TRUE(rivals.expect_same("ftree", roots + stores + Arguments{"-u", rivals.host_file("node"), "-H", "2"}));
}

TEST(BesideOpenSm, FtreeMatchesWithCablesWithinALevel) {
  generate::Blueprint plan = generate::fat_tree({.down = {2, 3, 3}, .up = {2, 2}});
  plan.add_hosts(plan.find("leaf4"), 1);
  for (const char* name : {"spine5", "spine3", "spine3", "spine1"}) plan.connect(plan.find("spine0"), plan.find(name));
  for (const char* name : {"core3", "core1"}) plan.connect(plan.find("core0"), plan.find(name));
  const Rivals rivals(topology_text(generate::generate(plan)));
  EXPECT_TRUE(rivals.expect_same("ftree", {"-a", rivals.switch_file("core")}));
}

/// The pairs of switches in each lane, as OpenSM's log gives them after balancing.
std::vector<std::uint64_t> lash_counts_in_log(std::string_view log) {
  std::map<std::string_view, std::uint64_t> last;
  for (const std::string_view line : split(log, "\n")) {
    const std::size_t at = line.find("Lanes in layer ");
    if (at == std::string_view::npos) continue;
    const std::vector<std::string_view> words = split(line.substr(at), " :");
    last[words.at(3)] = parse_unsigned(words.at(4)).value() / 2;
  }
  std::vector<std::uint64_t> counts;
  counts.reserve(last.size());
  for (const auto& [lane, count] : last) counts.push_back(count);
  return counts;
}

/// The same from path-sl.dump, for a fabric that has one.
std::vector<std::uint64_t> lash_counts_in_dump(const Fabric& fabric, std::string_view dump) {
  std::vector<std::uint64_t> counts(1);
  std::uint64_t pairs = fabric.switches().size() * (fabric.switches().size() - 1) / 2;
  for (const std::string_view line : split(dump, "\n")) {
    const std::vector<std::string_view> words = split(line, " ");
    const SwitchId from = fabric.as_switch(fabric.find_node(Guid{parse_unsigned(words[0].substr(2), 16).value()}));
    const SwitchId to = fabric.as_switch(fabric.endpoint(fabric.owner(Lid(parse_unsigned(words[1]).value()))).node);
    const std::uint64_t lane = parse_unsigned(words[2]).value();
    if (!to.valid() || from >= to || lane == 0) continue;
    counts.resize(std::max(counts.size(), lane + 1));
    ++counts[lane];
    --pairs;
  }
  counts[0] = pairs;
  return counts;
}

TEST(BesideOpenSm, LashHasTheSameTablesInNoMoreLanesAndAtLeastAsEven) {
  for (const char* kind : {"torus 5x5", "slimfly 5 --hosts 1", "random 40 --degree 4 --hosts 1"}) {
    SCOPED_TRACE(kind);
    const Rivals rivals(gen_text(kind));
    ASSERT_TRUE(rivals.expect_same("lash", {"-Q"}));
    const auto theirs = lash_counts_in_log(rivals.dir().read("opensm.log"));
    const auto ours = lash_counts_in_dump(rivals.fabric(), rivals.dir().read("ours/path-sl.dump"));
    ASSERT_LE(ours.size(), theirs.size());
    const auto spread = [](const auto& counts) { return std::ranges::max(counts) - std::ranges::min(counts); };
    EXPECT_LE(spread(ours), std::max<std::uint64_t>(spread(theirs), 1));
    const IbdmchkResult check =
        run_ibdmchk(rivals.fabric(), rivals.our_tables(), {"-c", rivals.dir() / "ours/path-sl.dump"});
    EXPECT_EQ(check.verdict, IbdmchkVerdict::kSafe) << check.output;
  }
}

TEST(BesideOpenSm, MulticastTreesMatch) {
  const auto some_groups = [](const Fabric& fabric) {
    std::vector<EndpointId> hosts(fabric.hosts().begin(), fabric.hosts().end());
    std::vector<std::vector<EndpointId>> groups = {hosts};
    Random random(3);
    for (const std::ptrdiff_t size : {2, 3, 7}) {
      random.shuffle(hosts);
      groups.emplace_back(hosts.begin(), hosts.begin() + size);
    }
    return groups;
  };
  const Rivals tree(gen_text("tree --radix 6 --levels 3 --shuffle-ports"));
  for (const char* engine : {"minhop", "updn", "ftree"}) tree.expect_same_trees(engine, some_groups(tree.fabric()));
  const Rivals grid(gen_text("torus 5x4 --fail-cables 3 --shuffle-ports"));
  for (const char* engine : {"dor", "dnup", "lash"}) grid.expect_same_trees(engine, some_groups(grid.fabric()));
}

Arguments random_flags(const Rivals& rivals, const std::string& engine, Random& random) {
  Arguments flags;
  const auto sometimes = [&](const Arguments& more) { flags = flags + (random.below(3) == 0 ? more : Arguments{}); };
  sometimes({"-z"});
  if (engine == "ftree") {
    sometimes(rivals.random_file("-G", random));
    sometimes({"-H", std::to_string(1 + random.below(3))});
    sometimes(rivals.random_file("-u", random));
    const std::string top = rivals.switch_file("core");
    if (!read_file(top).empty() || !read_file(rivals.switch_file("spine")).empty()) sometimes({"-a", top});
    return flags;
  }
  sometimes({"--port-shifting"});
  sometimes({"--scatter-ports", std::to_string(random.below(UINT32_MAX / 2))});
  sometimes({"--guid_routing_order_no_scatter"});
  for (const char* flag : {"-X", "-O", "-w", "-i", "-m"}) sometimes(rivals.random_file(flag, random));
  return random.below(4) == 0 ? flags : flags + rivals.random_file("-a", random);
}

/// IBWEAVE_SEEDS=FIRST-LAST runs other and more fabrics.
TEST(BesideOpenSm, RandomFabricsWithRandomOptionsMatch) {
  const char* const given = std::getenv("IBWEAVE_SEEDS");
  const std::vector<std::string_view> range = split(given != nullptr ? given : "1-5", "-");
  for (std::uint64_t seed = parse_unsigned(range.at(0)).value(); seed <= parse_unsigned(range.at(1)).value(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Rivals rivals(topology_text(random_fabric(seed, {.islands = false, .routers = false})));
    Random random(seed);
    for (const char* engine : {"minhop", "dor", "updn", "dnup", "ftree", "lash"}) {
      const Arguments flags = random_flags(rivals, engine, random);
      rivals.expect_same(engine, flags, random.below(4) == 0 ? "port_profile_switch_nodes TRUE" : "");
    }
  }
}

}  // namespace
}  // namespace ibweave::test
