// Dead switches, and cables that fail together.
#include <gmock/gmock.h>

#include "generate/families.h"
#include "testing/command_test.h"
#include "testing/fabric_text.h"
#include "testing/simulator.h"
#include "workshop.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::vector<generate::Blueprint> site_shapes(std::uint64_t seed) {
  return {generate::director_tree({.leaves = 24, .hosts = 12, .directors = 2, .radix = 24, .storage = 4}, seed),
          generate::director_tree({.leaves = 30, .hosts = 12, .directors = 2, .radix = 24, .is_loose = true}, seed),
          generate::director_tree({.leaves = 48, .hosts = 4, .directors = 2, .radix = 8, .levels = 4}, seed),
          generate::rail_tree({.down = {6, 8, 3}, .up = {6, 4}}, 4),
          generate::fat_tree({.down = {12, 9}, .up = {3}, .parallel = {2}})};
}

/// Where the switch was cabled, and how many of those ports lie below one that stays in use.
struct Footing {
  Ends ports;
  std::size_t gaps = 0;
};

Footing footing_of(const Fabric& fabric, SwitchId id) {
  Footing footing;
  for (const PortId port : fabric.ports(id)) {
    if (!fabric.peer_switch(port).valid()) continue;
    const PortId far = fabric.port(port).peer;
    footing.ports.emplace(fabric.node(fabric.peer_switch(port)).guid, fabric.port(far).number.index());
    footing.gaps += std::ranges::any_of(fabric.ports(fabric.peer_switch(port)).to_vector(), [&](PortId other) {
      return other > far && fabric.port(other).peer.valid() && !fabric.is_aggregation_link(other) &&
             fabric.peer_switch(other) != id;
    });
  }
  return footing;
}

TEST(MissingSwitch, IsFirstWhereverItLeavesAGap) {
  std::size_t tried = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    for (const generate::Blueprint& shape : site_shapes(seed)) {
      const Fabric whole = generate::generate(
          shape, {.seed = seed, .aggregation_nodes = seed % 2 == 0, .failures = {.cable_percent = 1}});
      EXPECT_THAT(printed(lint::lint(whole)), Not(HasSubstr("missing_switch"))) << seed;
      Random random(seed);
      for (int i = 0; i < 4; ++i) {
        const SwitchId dead(random.below(whole.switches().size()));
        SCOPED_TRACE(fmt::format("seed {}, {}", seed, whole.node(dead).description));
        const Fabric fabric = without_nodes(whole, to_string(whole.node(dead).guid));
        const Footing footing = footing_of(whole, dead);
        const Findings known = lint::lint(fabric, {&whole});
        ASSERT_EQ(kinds_of(known).at(0), "warning missing_switch");
        EXPECT_EQ(ends_of(known[0].cases[0].ends, true), footing.ports);
        EXPECT_EQ(std::ranges::count(known, lint::LintKind::kMissingSwitch, &lint::LintFinding::kind), 1);
        if (3 * footing.gaps < 2 * footing.ports.size()) continue;
        const Findings guessed = lint::lint(fabric);
        ASSERT_FALSE(guessed.empty());
        EXPECT_EQ(kinds_of(guessed)[0], "warning missing_switch") << printed(guessed);
        const Ends named = ends_of(guessed[0].cases[0].ends, true);
        EXPECT_GE(3 * std::ranges::count_if(named, [&](const auto& end) { return footing.ports.contains(end); }),
                  footing.ports.size());
        ++tried;
      }
    }
  }
  EXPECT_GT(tried, 100);
}

TEST(MissingSwitch, IsOneFindingWithItsHostsAndComesBeforeErrors) {
  const Fabric whole = generate::generate(generate::fat_tree({.down = {6, 8}, .up = {4}}));
  FabricBuilder builder = to_builder(without_nodes(whole, "leaf3"));
  builder.addresses.back().address.lid = 0;
  Warnings warnings;
  const Fabric fabric = builder.build(warnings);
  const Findings guessed = lint::lint(fabric);
  ASSERT_THAT(kinds_of(guessed), ElementsAre("warning missing_switch", "error no_lid"));
  EXPECT_THAT(guessed[0].cases[0].message,
              HasSubstr(R"(port 4 of "spine0" and 3 more switches, between "leaf2" and "leaf4")"));
  EXPECT_THAT(guessed[0].cases[0].hosts,
              ElementsAre("node00018", "node00019", "node00020", "node00021", "node00022", "node00023"));
  const Findings known = lint::lint(fabric, {&whole});
  EXPECT_THAT(known[0].cases[0].message, AllOf(StartsWith(R"("leaf3" is missing)"), HasSubstr("6 hosts")));
  EXPECT_EQ(lint::summarise(known), "1 error, 1 warning");
  // Scripts look for these.
  EXPECT_EQ(known.at(2).kind, lint::LintKind::kLost);
  EXPECT_EQ(known.at(2).cases.size(), 7);
}

TEST(MissingSwitch, NamesTheAdaptersOfADeadRail) {
  const Fabric whole = generate::generate(generate::rail_tree({.down = {4, 12}, .up = {4}}, 4));
  const Findings findings = lint::lint(without_nodes(whole, "leaf5"));
  ASSERT_THAT(kinds_of(findings), ElementsAre("warning missing_switch"));
  EXPECT_THAT(findings[0].cases[0].hosts,
              ElementsAre("node00004 HCA-2", "node00005 HCA-2", "node00006 HCA-2", "node00007 HCA-2"));
}

TEST(MissingSwitch, OfSpareLookingPortsNeedsAnEarlierCapture) {
  const Fabric whole = generate::generate(generate::fat_tree({.down = {6, 8}, .up = {4}}));
  const Fabric fabric = without_nodes(whole, "leaf7");
  EXPECT_EQ(printed(lint::lint(fabric)), "");
  EXPECT_THAT(printed(lint::lint(fabric, {&whole})), StartsWith(R"(warning missing_switch: "leaf7" is missing)"));
}

TEST(MissingSwitch, IsOneFindingForAllChipsOfASlot) {
  const Fabric whole = generate::generate(site_shapes(1)[2]);
  const Findings findings = lint::lint(without_nodes(whole, "director0/L02"), {&whole});
  EXPECT_THAT(printed(findings),
              StartsWith(R"(warning missing_switch: "director0/L02/U1" and 3 more switches are missing)"));
  EXPECT_EQ(std::ranges::count(findings, lint::LintKind::kMissingSwitch, &lint::LintFinding::kind), 1);
}

TEST(MissingSwitch, IsOneFindingForEachOfALeafAndASpineThatFailApart) {
  const Fabric whole = generate::generate(generate::fat_tree({.down = {4, 8}, .up = {4}}));
  EXPECT_THAT(printed(lint::lint(without_nodes(whole, "leaf2,spine1"), {&whole})),
              AllOf(HasSubstr(R"("leaf2" is missing)"), HasSubstr(R"("spine1" is missing)")));
}

TEST(MissingSwitch, IsNoWarningForPortsAndSlotsThatAreKeptFree) {
  const Fabric tree = generate::generate(generate::fat_tree({.down = {4, 12}, .up = {4}}));
  for (const char* spare : {"leaf[3-5]", "leaf[2-9]", "leaf[1,3,5,7,9]"})
    EXPECT_THAT(kinds_of(lint::lint(without_nodes(tree, spare))), Each(StartsWith("note"))) << spare;
  const Fabric pods = generate::generate(generate::fat_tree({.down = {4, 4, 3}, .up = {4, 2}}));
  EXPECT_THAT(kinds_of(lint::lint(without_nodes(pods, "leaf[1,5,9]"))), Each(StartsWith("note")));
  const Fabric director =
      generate::generate(generate::director_tree({.leaves = 6, .hosts = 6, .radix = 12, .empty_cards = 3}, 1));
  EXPECT_THAT(kinds_of(lint::lint(without_nodes(director, "director0/L08"))), Each(StartsWith("note")));
}

TEST(MissingSwitch, IsNotSeenInShuffledSparePorts) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    generate::Blueprint plan = generate::fat_tree({.down = {4, 6}, .up = {4}});
    Workshop shop(plan, {.seed = seed, .shuffle_ports = true});
    const Fabric fabric = without_nodes(shop.whole(), "leaf[4-5],node[00000,00005,00010]");
    EXPECT_THAT(printed(lint::lint(fabric)), Not(HasSubstr("warning missing_switch"))) << seed;
  }
}

TEST(CommonCause, JoinsTheCablesOfAModuleASwitchOrASlot) {
  const auto causes = [](const Findings& findings) {
    std::vector<std::string> found;
    for (const lint::LintFinding& one : findings)
      found.push_back(fmt::format("{} {}", one.cause ? key_of(one.cause->kind) : "none", one.cases.size()));
    return found;
  };
  Workshop twins(generate::fat_tree({.down = {4, 8}, .up = {4}, .parallel = {2}}), {.link = {4, Speed::kNdr}});
  for (int i = 0; i < 2; ++i) twins.remove(twins.cable("leaf2", "spine1"));
  EXPECT_THAT(causes(twins.findings()), ElementsAre("module 2"));
  EXPECT_EQ(lint::summarise(twins.findings()), "1 warning");

  Workshop tree(generate::fat_tree(generate::full_tree_shape(24, 2)));
  for (const char* leaf : {"leaf1", "leaf4", "leaf9", "leaf12"}) tree.cable(leaf, "spine3").link.width = 1;
  tree.cable("leaf2", "spine7").link.width = 2;
  EXPECT_THAT(causes(tree.findings()), ElementsAre("switch 4", "none 1"));

  Workshop slot(site_shapes(1)[2]);
  for (Workshop::Cable& cable : slot.builder().cables) {
    const auto is_in_slot = [&](DraftPort end) { return slot.name(end).starts_with("director1/L02/"); };
    if (is_in_slot(cable.near) || is_in_slot(cable.far)) cable.link.width = 1;
  }
  EXPECT_THAT(causes(slot.findings()), ElementsAre("slot 32"));
}

TEST(Habit, IsOneNote) {
  const Findings findings = lint::lint(generate::generate(site_shapes(1)[0]));
  EXPECT_THAT(kinds_of(findings), ElementsAre("note host_on_spine"));
  EXPECT_EQ(lint::summarise(findings), "1 note");
}

TEST(Depth, IsAFindingBeyondWhatASubnetManagerReaches) {
  EXPECT_THAT(printed(lint::lint(generate::generate(generate::mesh({62}, 1)))), Not(HasSubstr("too_deep")));
  EXPECT_THAT(printed(lint::lint(generate::generate(generate::mesh({63}, 1)))),
              StartsWith("warning too_deep: the fabric is 64 hops deep"));
  EXPECT_THAT(printed(lint::lint(generate::generate(generate::torus({120}, 1)))), Not(HasSubstr("too_deep")));
}

using RootCauses = CommandTest;

TEST_F(RootCauses, IncludeLinksThatCouldBeFaster) {
  const auto found = report({"lint", source_path("tests/cases/could-be-faster/iblinkinfo.txt")});
  EXPECT_EQ(found["totals"]["cases"], nlohmann::json({{"slow_link", 4}}));
  EXPECT_THAT(found["findings"][0]["message"].get<std::string>(),
              HasSubstr("runs at 4xEDR, though both ends could do 4xHDR"));
}

TEST_F(RootCauses, ShowNoChangeBetweenFormats) {
  const std::string folder = source_path("tests/cases/against-other-format/");
  EXPECT_EQ(report({"lint", folder + "now.iblinkinfo", "--against", folder + "old.topo"})["totals"]["cases"],
            nlohmann::json({{"duplicate_name", 1}}));

  generate::Blueprint plan = generate::fat_tree({.down = {3, 3}, .up = {2}});
  plan.connect(plan.find("leaf1"), plan.find("node00000"));
  const Simulator simulator(topology_text(generate::generate(plan)));
  simulator.sweep({});
  std::vector<std::string> captures = {simulator.dir() / "opensm-subnet.lst"};
  for (const Arguments& tool : {Arguments{"ibnetdiscover"},
                                {"ibnetdiscover", "-p"},
                                {"iblinkinfo"},
                                {"iblinkinfo", "-l"},
                                {"iblinkinfo", "--switches-only"}})
    captures.push_back(dir.write(std::to_string(captures.size()), simulator.run(tool).out));
  for (const std::string& now : captures) {
    for (const std::string& old : captures) {
      const nlohmann::json cases = report({"lint", now, "--against", old})["totals"]["cases"];
      for (const char* change : {"lost", "added", "replaced", "moved", "slowed"})
        EXPECT_FALSE(cases.contains(change)) << now << " " << old << cases;
    }
  }
}

TEST_F(RootCauses, GoByNamesBesideADesign) {
  const std::string design = "MQM8700 a\n P1 -> HCA_1 n1 mlx5_0/P1\n P2 -> HCA_1 n2 mlx5_0/P1\n P3 -> MQM8700 b P3\n";
  const auto found = report({"lint", dir.write("now.topo", design), "--against",
                             dir.write("old.topo", design + " P4 -> HCA_1 n0 mlx5_0/P1\n")});
  EXPECT_THAT(found["findings"][0]["message"].get<std::string>(), StartsWith(R"(the adapter "n0 mlx5_0")"));
  EXPECT_EQ(found["totals"]["warnings"], 1);
}

TEST_F(RootCauses, NameTheSlotOfARealDirectorsDeadCard) {
  SKIP_WITHOUT_REAL_FILES();
  const Fabric whole = fabric_of(read_file(real_path("ibnetdiscover/ufm-director.txt")));
  const Findings findings = lint::lint(without_nodes(whole, "sat11-0101-0905-01ib1-A/L05"));
  EXPECT_NE(findings.at(1).kind, lint::LintKind::kMissingSwitch);
  EXPECT_THAT(findings[0].cases[0].message, AllOf(StartsWith("2 chips"), HasSubstr("between the slots L04 and L06")));
}

TEST_F(RootCauses, OfRealFabricsAreADeadLeafAndNoOther) {
  SKIP_WITHOUT_REAL_FILES();
  const auto first = report({"lint", real_path("ibnetdiscover/topograph-ndr.txt")})["findings"][0];
  EXPECT_EQ(first["kind"], "missing_switch");
  std::map<std::string, std::vector<int>> ports;
  for (const auto& end : first["ends"]) ports[end["name"]].push_back(end["port"]);
  EXPECT_EQ(ports.size(), 9);
  EXPECT_THAT(ports, Each(testing::Pair(HasSubstr("IBSPINE"), ElementsAre(5, 6))));
  for (const char* whole : {"ibnetdiscover/selene-compute.txt", "ibnetdiscover/ufm-director.txt",
                            "ibnetdiscover/loginoff.txt", "with-tables/avakas/ibnetdiscover.txt"})
    EXPECT_THAT(ibweave({"lint", real_path(whole)}).out, Not(HasSubstr("warning   missing switch"))) << whole;
}

}  // namespace
}  // namespace ibweave::test
