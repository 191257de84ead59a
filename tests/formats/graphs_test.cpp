// Edge lists and GraphML as fabrics.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "testing/command_test.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

class GraphInput : public CommandTest {
 protected:
  /// With two hosts on each switch.
  [[nodiscard]] Outcome exported(const std::string& text) const {
    dir.write("graph", text);
    return ibweave({"export", "graphml", "graph", "--hosts-per-switch", "2"});
  }
  static std::string graphml(const std::string& body, const std::string& direction = "undirected") {
    return fmt::format("<graphml>\n<graph edgedefault='{}'>\n{}\n</graph></graphml>\n", direction, body);
  }
};

TEST_F(GraphInput, AnEdgeListGivesTheSameFabricInAnyOrderAndSpelling) {
  const Outcome plain = exported("1 2\n2 10\n10 1\n10 1\n");
  ASSERT_EQ(plain.status, 0) << plain;
  EXPECT_EQ(plain.err, "");
  EXPECT_EQ(report({"info", "graph", "--hosts-per-switch", "2"})["cables"], 10);
  for (const char* text : {"1 10\n10 2\n1 10\n2 1", "Source,Target\r\n1,2\r\n2, 10\r\n\"10\",\"1\"\r\n10;1\r\n",
                           "# by NetworkX\n1 2 {}\n2 10 {}\n10\t1\n10 1 # a spare\n"}) {
    const Outcome other = exported(text);
    EXPECT_EQ(other.err + other.out, plain.out) << text;
  }
}

TEST_F(GraphInput, WhatAnEdgeListCannotMeanIsNamed) {
  EXPECT_THAT(exported("a b\nb c\nc\n").err, HasSubstr("error: graph:3: expected two switch names"));
  EXPECT_THAT(exported("a b\n(0, 0) (0, 1) {}\n").err, HasSubstr("error: graph:2: expected two switch names"));
  for (const char* row : {"c,,4xHDR", ",source,target", "c 4xHDR", "switch1 switch2 4xHRD", "ibwarn: failed"})
    EXPECT_THAT(exported(std::string(row) + "\na,b\nb,c\n").err, HasSubstr("error: graph:1: expected two")) << row;
  EXPECT_THAT(exported("0x0001 node1\n0x0002 node2\n").err, HasSubstr("it seems to be a host order"));
  EXPECT_THAT(exported("sep=;\n\"Rack #1\";Rack 2;\n;;\nRack 2\tRack 3\n").out, HasSubstr(">Rack #1<"));
  EXPECT_THAT(exported("a b 2.5\nb c 1\n").err, HasSubstr("graph:1: ignored the edges' 'weight'"));
  EXPECT_THAT(exported("a b\nb a\n").err, HasSubstr("both directions"));
  EXPECT_THAT(exported("left right\na b\nb c\n").err, HasSubstr("graph:1: these two switches have no other cable"));
  std::string star;
  for (int i = 0; i < 253; ++i) star += fmt::format("hub s{}\n", i);
  EXPECT_THAT(exported(star).err, HasSubstr("'hub' would need more than 254 ports"));
}

TEST_F(GraphInput, TwoWordsAreNoFabricWithoutTheFlag) {
  dir.write("capture", "Permission denied\n");
  const Outcome outcome = ibweave({"lint", "capture"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--hosts-per-switch"));
}

TEST_F(GraphInput, ANumberThatNamesNoSwitchIsNoLidEither) {
  dir.write("graph", "0 1\n1 2\n2 0\n");
  EXPECT_EQ(report({"whatif", "graph", "--hosts-per-switch", "2", "--remove", "2"})["after"]["hosts_lost"], 2);
  EXPECT_EQ(ibweave({"whatif", "graph", "--hosts-per-switch", "2", "--remove", "5"}).status, 2);
}

TEST_F(GraphInput, GraphmlGivesHostsAsNodesOrAsNumbers) {
  dir.write("graph",
            graphml("<node id='a'><data key='hosts'>3</data></node><node id='b'/>"
                    "<node id='h'><data key='kind'>Host</data></node>"
                    "<edge source='a' target='b'><data key='link'>4xNDR</data></edge><edge source='b' target='a'/>"
                    "<edge source='h' target='b'/>",
                    "directed"));
  const nlohmann::json found = report({"info", "graph"});
  EXPECT_EQ(found["hosts"], 4);
  EXPECT_EQ(found["switch_cables"], 1);
  EXPECT_EQ(found["speeds"]["4xNDR"], 1);
  EXPECT_THAT(ibweave({"info", "graph", "--hosts-per-switch", "9"}).err, HasSubstr("has no effect"));
}

TEST_F(GraphInput, BadGraphmlIsRefusedAtItsLine) {
  for (const auto& [body, cause] : std::vector<std::pair<std::string, std::string>>{
           {"<node id='a'/>\n<edge source='a' target='b'/>", "graph:4: an edge leads to 'b', which is no node"},
           {"<node id='a'/>\n<node id='a'/>", "two nodes have the id 'a'"},
           {"<node id='a'><data key='hosts'>many</data></node>", "graph:3: node 'a' cannot have 'many' as its hosts"},
           {"<node id='a'><data key='kind'>leaf</data></node>", "give switch, host"},
           {"<node id='a'><graph/></node>", "graph:3: the graph is nested"},
           {"<data key='ibweave_format'>2</data>", "newer ibweave"},
           {"<node id='a'/><node id='b'/><edge directed='true' source='a' target='b'><data "
            "key='link'>4xHDR</data></edge>\n<edge directed='true' source='b' target='a'><data "
            "key='link'>1xSDR</data></edge>",
            "graph:4: the edge from 'b' to 'a' cannot have '1xSDR'"},
           {"<node id='a'>", "graph:4: the XML is damaged"},
           {"", "the graph has no cables"}}) {
    const Outcome outcome = exported(graphml(body));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(GraphInput, OurExportReadsBackWhole) {
  ASSERT_EQ(ibweave({"gen", "director", "--leaves", "4", "--radix", "8", "--hosts", "4", "--lmc", "1",
                     "--aggregation-nodes", "--shuffle-ports", "-o", "director"})
                .status,
            0);
  dir.write("odd",
            "Switch 4 \"S-10\" # \" a\\x41 <&>\t\x01\xff\xef\xbf\xbf \"\n[1] \"H-20\"[1]\n[2] \"H-30\"[1]\n\nCa 1 "
            "\"H-20\" # \"\"\n[1] \"S-10\"[1]\n\nCa 1 \"H-30\" # \"\"\n[1] \"S-10\"[2]\n");
  for (const std::string& file :
       {dir / "director", dir / "odd", source_path("tests/interface/files/labelled.topo"),
        source_path("tests/cases/xdr-planes/shared-lid.topo"), source_path("tests/cases/adaptive/ibdiagnet2.db_csv")}) {
    ASSERT_EQ(ibweave({"export", "graphml", file, "-o", "again"}).status, 0) << file;
    EXPECT_EQ(run({"python3", "-c", "import sys, xml.dom.minidom as m; m.parse(sys.argv[1])", dir / "again"}).status,
              0);
    EXPECT_EQ(ibweave({"export", "graphml", "again"}).out, dir.read("again")) << file;
    EXPECT_EQ(report({"info", "again"}), report({"info", file}));
    ASSERT_EQ(ibweave({"route", file, "-o", "one"}).status + ibweave({"route", "again", "-o", "other"}).status, 0);
    EXPECT_EQ(dir.read("one/opensm-lfts.dump"), dir.read("other/opensm-lfts.dump")) << file;
  }
  // The last capture says that its switches adapt.
  EXPECT_EQ(report({"check", "again", "one"}, 3)["verdict"], "unproven");
}

TEST_F(GraphInput, TheExportOfAnEarlierReleaseReads) {
  const nlohmann::json found = report({"info", source_path("tests/cases/first-export.graphml")});
  EXPECT_EQ(found["hosts"], 2);
  EXPECT_EQ(found["speeds"]["4xEDR"], 3);
}

TEST_F(GraphInput, AGridWithHostsOnAFewSwitchesIsNoTree) {
  constexpr int kSide = 16;
  std::string body;
  for (int i = 0; i < kSide * kSide; ++i) {
    body += fmt::format("<node id='{}'><data key='hosts'>{}</data></node>", i, i % 2 + i / kSide % 2 == 0 ? 4 : 0);
    for (const int next : {i - i % kSide + (i + 1) % kSide, (i + kSide) % (kSide * kSide)})
      body += fmt::format("<edge source='{}' target='{}'/>\n", i, next);
  }
  dir.write("graph", graphml(body));
  EXPECT_EQ(report({"info", "graph"})["islands"][0]["shape"], "torus");
}

TEST_F(GraphInput, ADragonflyPlusWithAnEmptyGroupIsStillATree) {
  constexpr int kGroups = 7;
  constexpr int kSize = kGroups - 1;
  std::string body;
  for (int group = 0; group < kGroups; ++group) {
    for (int i = 0; i < kSize; ++i) {
      body += fmt::format("<node id='s{0}.{1}'/><node id='l{0}.{1}'><data key='hosts'>{2}</data></node>\n", group, i,
                          group == 0 ? 0 : kSize);
      for (int leaf = 0; leaf < kSize; ++leaf)
        body += fmt::format("<edge source='s{0}.{1}' target='l{0}.{2}'/>", group, i, leaf);
      for (int other = 0; other < group; ++other)
        body += fmt::format("<edge source='s{0}.{1}' target='s{2}.{1}'/>", group, i, other);
    }
  }
  dir.write("graph", graphml(body));
  EXPECT_EQ(report({"info", "graph"})["islands"][0]["shape"], "tree");
}

TEST_F(GraphInput, OneVerySlowCableOnACutStillGetsRoutes) {
  std::string edges;
  for (int i = 1; i < 20; ++i) edges += fmt::format("s{} s{} {}\n", i - 1, i, i == 10 ? "1xSDR" : "4xNDR");
  dir.write("graph", edges);
  EXPECT_EQ(report({"route", "graph", "--hosts-per-switch", "100", "--effort", "fast"})["verdict"], "safe");
}

}  // namespace
}  // namespace ibweave::test
