#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "testing/fabric_text.h"
#include "testing/hand_routes.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;

/// node00000 to node00005 on three leaves; everything goes through spine0, by port 3 of a leaf.
class SmallTree : public testing::Test {
 protected:
  SmallTree() {
    dir.write("f.topo", topology_text(fabric));
    dir.write("old", tables_text(fabric, tables));
  }

  void set_entry(std::string_view at, std::string_view to, PortNumber port) {
    tables.set(fabric.as_switch(names.node(at)), fabric.endpoint(names.endpoint(to)).lid, port);
    dir.write("new", tables_text(fabric, tables));
  }
  Outcome ibweave(const std::string& command, const Arguments& rest) const {
    return run_ibweave(Arguments{command, "f.topo"} + rest, {.directory = dir.path()});
  }
  Json json(const std::string& command, const Arguments& rest) const {
    return Json::parse(ibweave(command, rest + Arguments{"--json"}).out);
  }

  TempDir dir;
  Fabric fabric = generate::generate(generate::fat_tree({{2, 3}, {2}}), {.shuffle_addresses = false});
  NameIndex names{fabric};
  ForwardingTables tables = shortest_tables(fabric);
};

TEST_F(SmallTree, ScoreGivesAllRoutingsOneOrderUnlessAskedNotTo) {
  dir.write("own/opensm-lfts.dump", tables_text(fabric, tables));
  std::string order;
  for (const char* name : {"node00000", "node00002", "node00004", "node00001", "node00003", "node00005"})
    order += fmt::format("{:#06x}\t{} HCA-1\n", fabric.endpoint(names.endpoint(name)).lid.index(), name);
  dir.write("own/opensm-ftree-ca-order.dump", order);
  const Json same = json("score", {"old", "own"})["routings"];
  EXPECT_EQ(same[0]["ring"], same[1]["ring"]);
  EXPECT_EQ(same[1]["change_percent"]["ring"], 0);
  const Json apart = json("score", {"old", "own", "--own-order"})["routings"];
  EXPECT_EQ(apart[0]["ring"]["bandwidth"], 1);
  EXPECT_EQ(apart[1]["change_percent"]["ring"], -50);
  EXPECT_THAT(ibweave("score", {"old", "own", "--own-order"}).out, HasSubstr("0.500 (2) -50.0%"));
}

TEST_F(SmallTree, ScoreCountsOnlyTheHostsNamed) {
  const Json report = json("score", {"old", "--hosts", "node[00000-00002]"});
  EXPECT_EQ(report["hosts"], 3);
  EXPECT_EQ(report["lower_bound"], 2);
  EXPECT_EQ(report["routings"][0]["max_routes"], 2);
}

TEST_F(SmallTree, ScoreWeighsGivenTraffic) {
  dir.write("traffic",
            "# from to weight\nnode[00000-00001] node00002 3\r\n\"node00000 HCA-1\"\tnode00004 0.5 # light\n");
  const Json traffic = json("score", {"old", "--traffic", "traffic"})["routings"][0]["traffic"];
  EXPECT_EQ(traffic["max_load"], 6.5);
  EXPECT_DOUBLE_EQ(traffic["bandwidth"].get<double>(), 6 / 6.5);
  EXPECT_THAT(ibweave("score", {"old", "--traffic", "traffic", "--hosts", "node[00000-00001]"}),
              FieldsAre(2, "", HasSubstr("none of this traffic")));
  for (const auto& [row, cause] : {std::pair("node00000 node00002", "bad:2: expected FROM TO WEIGHT"),
                                   {"node00000 node00002 nan", "is no weight"},
                                   {"node00000 node00002 -1", "is no weight"},
                                   {"node00000 nobody 1", "bad:2"},
                                   {"node00000 node00000 1", "no host in the file sends"}}) {
    dir.write("bad", std::string("\n") + row + "\n");
    for (const Arguments& command : {Arguments{"route", "f.topo"}, Arguments{"score", "f.topo", "old"}})
      EXPECT_THAT(run_ibweave(command + Arguments{"--traffic", "bad"}, {.directory = dir.path()}),
                  FieldsAre(2, "", HasSubstr(cause)));
  }
}

TEST(Rails, AreScoredWithoutFlowsInsideAServer) {
  const auto first_of = [](const std::string& kind) {
    return Json::parse(
        run_ibweave({"score", "-", "--engines", "lash", "--json"}, {.input = gen_text(kind)}).out)["routings"][0];
  };
  EXPECT_TRUE(first_of("tree --radix 4")["rail_ring"].is_null());
  // Each rail has one leaf, so its flows take no link between switches.
  const Json rails = first_of("rail --down 4,2 --up 1 --rails 2");
  EXPECT_LT(rails["shift"]["bandwidth"], 1);
  EXPECT_EQ(rails["rail_all_to_all"]["bandwidth"], 1);
  EXPECT_EQ(rails["rail_ring"]["bandwidth"], 1);
  EXPECT_LT(first_of("rail --down 4,4 --up 1 --rails 2")["rail_all_to_all"]["bandwidth"], 1);
}

TEST_F(SmallTree, ScoreSetsRoutingsSideBySide) {
  set_entry("leaf0", "node00002", PortNumber(4));
  const Json report = json("score", {"old", "new", "--order", "node[00000,00002,00001,00003]"});
  EXPECT_EQ(report["lower_bound"], 4);
  EXPECT_EQ(report["routings"][0]["max_routes"], 8);
  EXPECT_EQ(report["routings"][0]["idle_links"], 6);
  EXPECT_EQ(report["routings"][1]["idle_links"], 4);
  EXPECT_EQ(report["routings"][0]["ring"]["bandwidth"], 0.5);
  EXPECT_EQ(report["routings"][1]["ring"]["bandwidth"], 0.75);
  EXPECT_EQ(ibweave("score", {"old", "--json", "--threads", "1"}).out, ibweave("score", {"old", "--json"}).out);
  EXPECT_THAT(ibweave("score", {"old", "new"}).out, AllOf(HasSubstr("2.00x"), HasSubstr("4xEDR: 8 routes")));
  EXPECT_THAT(ibweave("score", {}), FieldsAre(2, "", HasSubstr("--engines all")));
  EXPECT_THAT(ibweave("score", {"old", "--order", "leaf0"}), FieldsAre(2, "", HasSubstr("is not a host")));
  set_entry("leaf0", "node00002", PortNumber());
  EXPECT_THAT(ibweave("score", {"new"}).err, HasSubstr("no route for 2 host pairs"));
}

TEST_F(SmallTree, ScoreComparesEngines) {
  dir.write("f.topo", gen_text("torus 5"));
  const Json report = json("score", {"--engines", "all"});
  std::map<std::string, std::string> verdicts;
  for (const Json& routing : report["routings"]) verdicts[routing["name"]] = routing["verdict"];
  EXPECT_EQ(verdicts["auto"], "safe");
  EXPECT_EQ(verdicts["minhop"], "unsafe");
  EXPECT_THAT(report["refusals"].dump(), HasSubstr("ftree"));
  EXPECT_THAT(ibweave("score", {"--engines", "minhop,ftree"}),
              FieldsAre(0, AllOf(HasSubstr("unsafe"), HasSubstr("Refused   ftree")), ""));
  EXPECT_EQ(ibweave("score", {"--engines", "ftree"}).status, 1);
}

TEST_F(SmallTree, TraceShowsBothWaysAndWhereOneEnds) {
  set_entry("spine0", "node00002", PortNumber(1));
  EXPECT_THAT(ibweave("trace", {"new", "node00000", "node00002", "--sl", "3"}),
              FieldsAre(1,
                        AllOf(HasSubstr("does not arrive: forwarding loop at \"leaf0\" port 3"),
                              HasSubstr("\"leaf1\" port 3 -> \"spine0\" port 2"), HasSubstr("4xEDR  VL 3"),
                              HasSubstr("arrives after 4 links")),
                        ""));
  EXPECT_THAT(ibweave("trace", {"old", "node00000", "node00000"}), FieldsAre(2, "", HasSubstr("two different")));
}

TEST_F(SmallTree, FlowsNamesTheSharedLinks) {
  const Arguments sets = {"--from", "node[00000-00001]", "--to", "node[00002,00004]"};
  const Json all = json("flows", Arguments{"old"} + sets);
  EXPECT_EQ(all["flows"], 4);
  ASSERT_EQ(all["shared"].size(), 3);
  EXPECT_EQ(all["shared"][0]["flows"], 4);
  EXPECT_EQ(all["shared"][0]["ends"][0]["name"], "leaf0");
  EXPECT_EQ(all["shared"][1]["flows"], 2);
  EXPECT_EQ(json("flows", Arguments{"old", "--pairwise"} + sets)["shared"].size(), 1);

  set_entry("leaf0", "node00002", PortNumber(4));
  EXPECT_THAT(ibweave("flows", Arguments{"new", "--pairwise"} + sets), FieldsAre(0, HasSubstr("Shared    none"), ""));
  set_entry("leaf0", "node00002", PortNumber());
  EXPECT_THAT(ibweave("flows", Arguments{"new"} + sets), FieldsAre(1, HasSubstr("Lost      \"node00000"), ""));
  EXPECT_EQ(ibweave("flows", {"old", "--pairwise", "--from", "node00000", "--to", "node[00002-00003]"}).status, 2);
}

TEST_F(SmallTree, DiffCountsEntriesBlocksAndPairs) {
  set_entry("leaf0", "node00002", PortNumber(4));   // moves two pairs
  set_entry("leaf0", "leaf1", PortNumber(4));       // in the same block, and moves none
  set_entry("spine1", "node00000", PortNumber(2));  // no host's route meets it
  set_entry("spine0", "node00005", PortNumber());   // breaks four
  const Json diff = json("diff", {"old", "new"});
  EXPECT_EQ(diff["entries"], 4);
  EXPECT_EQ(diff["host_entries"], 3);
  EXPECT_EQ(diff["blocks"], 3);
  EXPECT_EQ(diff["host_pairs"], 6);
  EXPECT_EQ(diff["broken_host_pairs"], 4);
  EXPECT_EQ(diff["switches"][0]["name"], "leaf0");
  EXPECT_THAT(ibweave("diff", {"new", "old"}), FieldsAre(0, HasSubstr("Mended    4 host pairs"), ""));
  EXPECT_EQ(json("diff", {"old", "old"})["entries"], 0);
  const std::string text = dir.read("old");
  dir.write("short", text.substr(0, text.rfind("Unicast")));
  EXPECT_THAT(ibweave("diff", {"old", "short"}), FieldsAre(3, HasSubstr("Unproven"), testing::_));
}

/// The output and input port of each link, as in ibtracert's "[3] -> switch port {0x…}[7]".
std::string ports_in_ibtracert(const std::string& text) {
  static const std::regex link(R"(\[(\d+)\] -> \w+ port \{0x\w+\}\[(\d+)\])");
  std::string ports;
  for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
    ports += match->format("$1>$2 ");
  }
  return ports;
}

TEST(Trace, AgreesWithIbtracert) {
  const std::string topology = gen_text("tree --radix 4 --levels 3 --shuffle-ports --fail-cables 2 --lmc 1");
  const Simulator simulator(topology);
  simulator.sweep({"-R", "minhop", "-l", "1"});
  const TempDir& dir = simulator.dir();
  dir.write("found.topo", simulator.run({"ibnetdiscover"}).out);
  const Fabric found = fabric_of(dir.read("found.topo"));
  for (std::size_t i = 1; i < found.hosts().size(); i += 3) {
    const Outcome traced = run_ibweave({"trace", dir / "found.topo", dir / "opensm-lfts.dump", "--json",
                                        to_string(found.endpoint(found.hosts()[0]).guid),
                                        to_string(found.endpoint(found.hosts()[i]).guid)});
    const Json paths = Json::parse(traced.out)["paths"];
    ASSERT_EQ(paths.size(), 4) << traced;
    for (const Json& path : paths) {
      std::string ports;
      for (const Json& link : path["links"])
        ports += link["ends"][0]["port"].dump() + ">" + link["ends"][1]["port"].dump() + " ";
      const Outcome theirs = simulator.run({"ibtracert", path["from"]["lid"].dump(), path["to"]["lid"].dump()});
      EXPECT_EQ(ports, ports_in_ibtracert(theirs.out)) << theirs;
    }
  }
}

}  // namespace
}  // namespace ibweave::test
