// Error counters, and lint under cron.
#include <regex>

#include <gmock/gmock.h>

#include "formats/counters/counter_file.h"
#include "generate/families.h"
#include "support/text.h"
#include "testing/command_test.h"
#include "testing/fabric_text.h"
#include "testing/simulator.h"
#include "workshop.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const Fabric& counted_tree() {
  static const Fabric fabric = generate::generate(generate::fat_tree({.down = {2, 2}, .up = {2}}));
  return fabric;
}

/// The block of one port in ibdiagnet2.pm.
std::string pm_block(const char* node, int port, const std::string& counters) {
  const Guid guid = counted_tree().node(NameIndex(counted_tree()).node(node)).guid;
  return fmt::format("Port={} Lid=0x1 GUID={} Device=1\n{}\n", port, to_string(guid),
                     std::regex_replace(counters, std::regex(" "), "\n"));
}

std::string errors_in(const std::string& now, const std::string& before = "") {
  const auto read = [](const std::string& text) {
    CounterSample sample(counted_tree());
    formats::LineScanner scanner("counters", formats::open_text(text));
    Warnings warnings;
    formats::read_counters(counted_tree(), scanner, sample, nullptr, warnings);
    return sample;
  };
  try {
    const CounterHistory history{read(now), before.empty() ? CounterSample() : read(before)};
    return printed(lint::lint(counted_tree(), {.counters = &history}));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(LinkErrors, ThatGrowComeBeforeLargerOnesThatHaveStopped) {
  const std::string old = pm_block("leaf1", 3, "symbol_error_counter=50000");
  EXPECT_THAT(
      errors_in(old + pm_block("leaf0", 4, "symbol_error_counter=9"),
                old + pm_block("leaf0", 4, "symbol_error_counter=4")),
      AllOf(StartsWith(R"(warning link_errors: "leaf0" port 4 to "spine1" port 1: SymbolErrorCounter grew by 5 to 9;)"),
            HasSubstr(
                R"(note link_errors: "leaf1" port 3 to "spine0" port 2: SymbolErrorCounter is 50,000, as before)")));
  EXPECT_THAT(errors_in(old), StartsWith("warning"));
}

TEST(LinkErrors, MindSaturationResetsAndFillers) {
  const auto at_uplink = [](const char* now, const char* before) {
    return errors_in(pm_block("leaf0", 3, now), pm_block("leaf0", 3, before));
  };
  const char* const stuck = "symbol_error_counter=0xffff symbol_error_counter_extended=0";
  EXPECT_THAT(at_uplink(stuck, stuck), AllOf(StartsWith("warning"), HasSubstr("SymbolErrorCounter is saturated;")));
  EXPECT_THAT(at_uplink("port_rcv_errors=0xffff port_rcv_errors_extended=70010",
                        "port_rcv_errors=0xffff port_rcv_errors_extended=70000"),
              HasSubstr("grew by 10 to 70,010"));
  EXPECT_THAT(at_uplink("port_rcv_errors_extended=9 port_rcv_errors=0xffff",
                        "port_rcv_errors=0xffff port_rcv_errors_extended=5"),
              HasSubstr("grew by 4"));
  EXPECT_THAT(at_uplink("link_down_counter=0 port_rcv_errors=30", "link_down_counter=7 port_rcv_errors=30"),
              HasSubstr("PortRcvErrors grew by 30 since it was reset"));
  const char* const twin = "port_rcv_errors=7 symbol_error_counter=0xffff symbol_error_counter_extended=1";
  const char* const no_twin = "port_rcv_errors=7 symbol_error_counter=0xffff symbol_error_counter_extended=0";
  EXPECT_THAT(at_uplink(twin, no_twin), AllOf(HasSubstr("SymbolErrorCounter grew by 1 "), Not(HasSubstr("reset"))));
  EXPECT_THAT(at_uplink(no_twin, twin), Not(HasSubstr("grew")));
  EXPECT_EQ(at_uplink("port_rcv_errors=0", "port_rcv_errors=900"), "");
  EXPECT_EQ(
      at_uplink("port_rcv_errors=NA port_rcv_errors_extended=0xfffffffffffffffe vl15_dropped=18446744073709551576",
                "port_rcv_errors=0"),
      "");
  EXPECT_THAT(errors_in(pm_block("leaf0", 1, "link_down_counter=4"), pm_block("leaf0", 1, "link_down_counter=3")),
              StartsWith("note"));
  EXPECT_THAT(at_uplink("link_down_counter=4", "link_down_counter=3"), StartsWith("warning"));
}

TEST(LinkErrors, InBadFilesAreNamed) {
  EXPECT_THAT(errors_in(pm_block("leaf0", 3, "port_rcv_errors=1.8E+19")),
              StartsWith("counters:2: expected a whole number"));
  EXPECT_THAT(errors_in("Port=1 Lid=0x1 GUID=0x1234\n"),
              StartsWith("counters:1: no port of this file is in the fabric"));
  EXPECT_THAT(errors_in("# Port counters: Lid 1 port 255 (CapMask: 0x1)\n"), HasSubstr("sums over all ports"));
  EXPECT_THAT(errors_in("START_PM_INFO\nNodeGUID,PortGUID,PortNumber\n"), HasSubstr("END_PM_INFO is missing"));
  EXPECT_THAT(errors_in(topology_text(counted_tree())), HasSubstr("the file has no port counters"));
  EXPECT_EQ(errors_in("## Summary: 8 nodes checked, 0 bad nodes found\n"), "");
}

TEST(LinkErrors, GrowFromZeroOnlyWhereIbqueryerrorsHasAsked) {
  const Fabric& fabric = counted_tree();  // 4 switches and 4 adapters
  const std::string now = pm_block("leaf0", 3, "symbol_error_counter=5");
  const auto grows_since = [&](const std::string& before) {
    return errors_in(now, before).find("grew") != std::string::npos;
  };
  const std::string all = fmt::format("## Summary: {} nodes checked\n", fabric.nodes().size());
  EXPECT_TRUE(grows_since(all + "## Thresholds: [SymbolErrorCounter = 0]\n## Suppressed: LinkDownedCounter\n"));
  for (const std::string& before :
       {all + "## Suppressed: SymbolErrorCounter\n", all + "## Thresholds: [SymbolErrorCounter = 10]\n",
        "Data Counters for 0x1 \"a\"\n" + all, std::string("## Summary: 4 nodes checked\n"),
        std::string("## Summary: 5000 nodes checked\n")})
    EXPECT_FALSE(grows_since(before)) << before;
}

using LintRun = CommandTest;

TEST_F(LintRun, SaysWhenCountersCannotShowErrors) {
  dir.write("fabric", topology_text(counted_tree()));
  const auto warnings = [&](const std::string& now, const Arguments& more = {}) {
    return ibweave(Arguments{"lint", "fabric", "--counters", dir.write("now", now)} + more).err;
  };
  const std::string errors = pm_block("leaf0", 3, "symbol_error_counter=5");
  EXPECT_THAT(warnings(pm_block("leaf0", 3, "port_xmit_data=5")), HasSubstr("but no errors"));
  EXPECT_THAT(warnings(errors, {"--counters-before", dir.write("old", pm_block("leaf1", 3, "symbol_error_counter=5"))}),
              HasSubstr("no growth shows"));
  EXPECT_THAT(warnings(errors.substr(0, errors.size() - 1)), HasSubstr("cut short"));
  EXPECT_THAT(warnings("# Port counters: Lid 1 port 1\nSymbolErrorCounter:....1\nibwarn: timed out\n"),
              HasSubstr("now:3"));

  const std::string whole = read_file(source_path("tests/cases/counters/ibdiagnet2.db_csv"));
  const Outcome cut = ibweave({"lint", dir.write("cut", whole.substr(0, whole.find("END_PM_INFO")))});
  EXPECT_EQ(cut.status, 0);
  EXPECT_THAT(cut.err, HasSubstr("left out the fabric's counters"));
}

TEST_F(LintRun, ReportsAnAcceptedCableAgainWhenItsStateChanges) {
  Workshop shop(generate::fat_tree({.down = {2, 2}, .up = {2}}));
  shop.cable("leaf1", "spine1").link.width = 2;
  dir.write("fabric", topology_text(shop.build()));
  dir.write("old", pm_block("leaf0", 3, "symbol_error_counter=5000"));
  dir.write("now", pm_block("leaf0", 3, "symbol_error_counter=60000"));
  ASSERT_EQ(ibweave({"lint", "fabric", "--counters", "old", "--write-accept", "known"}).status, 0);
  EXPECT_EQ(report({"lint", "fabric", "--counters", "old", "--accept", "known"})["findings"].size(), 0);
  EXPECT_EQ(report({"lint", "fabric", "--counters", "old", "--accept", "known", "--hosts",
                    "node00000"})["totals"]["accepted_but_gone"],
            0);
  shop.cable("leaf1", "spine1").link.width = 1;
  dir.write("fabric", topology_text(shop.build()));
  EXPECT_EQ(report({"lint", "fabric", "--counters", "now", "--counters-before", "old", "--accept",
                    "known"})["totals"]["cases"],
            nlohmann::json({{"link_errors", 1}, {"narrow_link", 1}}));
  EXPECT_EQ(ibweave({"lint", "fabric", "--write-accept", "./fabric"}).status, 2);
}

TEST_F(LintRun, KeepsWhatTakesTheNamedHostsAway) {
  const Fabric whole = generate::generate(generate::fat_tree({.down = {4, 8}, .up = {4}}));
  dir.write("two", topology_text(without_nodes(whole, "leaf[2-3]")));
  EXPECT_EQ(ibweave({"lint", "two", "--hosts", "node[00008-00015]", "--fail-on", "warning"}).status, 1);
  dir.write("one", std::regex_replace(topology_text(without_nodes(whole, "leaf2")), std::regex("(node[0-9]+)"), "$1x"));
  EXPECT_EQ(report({"lint", "one", "--hosts", "node00000x"})["findings"].size(), 0);
  EXPECT_EQ(report({"lint", "one", "--hosts", "node00008x"})["findings"][0]["kind"], "missing_switch");
  dir.write("unset", std::regex_replace(topology_text(whole), std::regex(R"(("leaf1" .*lid )[0-9]+)"), "$010"));
  EXPECT_EQ(ibweave({"lint", "unset", "--hosts", "node00006"}).status, 1);
  EXPECT_EQ(ibweave({"lint", "unset", "--hosts", "node00000"}).status, 0);
}

TEST_F(LintRun, ReadsTheCountersOfIbdiagnet) {
  const std::string folder = source_path("tests/cases/counters/");
  const auto found = report({"lint", folder + "ibdiagnet2.db_csv"});
  EXPECT_THAT(found["findings"][0]["message"].get<std::string>(),
              StartsWith(R"("leaf0" port 3 to "spine0" port 1: PortRcvErrors grew by 77)"));
  EXPECT_EQ(found["totals"]["warnings"], 1);
  EXPECT_EQ(found["totals"]["cases"]["link_errors"], 3);
  EXPECT_THAT(ibweave({"lint", folder + "ibdiagnet2.db_csv", "--counters", folder + "ibdiagnet2.pm"}).out,
              HasSubstr("PortRcvErrors is 912,345"));
  EXPECT_THAT(run_ibweave({"lint", "-"}, {.input = read_file(folder + "ibdiagnet2.db_csv")}).err,
              HasSubstr("not read from a pipe"));
  EXPECT_EQ(ibweave({"lint", folder + "ibdiagnet2.db_csv", "--accept", source_path("tests/cases/accepted-format-1.txt"),
                     "--fail-on", "warning"})
                .status,
            0);
}

TEST_F(LintRun, FindsErrorsThatAreSetInTheSimulator) {
  const Fabric& fabric = counted_tree();
  const Simulator simulator(topology_text(fabric));
  const auto opensm = simulator.start_opensm({});  // ibqueryerrors asks it for paths
  dir.write("fabric", simulator.run({"ibnetdiscover"}).out);
  const Endpoint& leaf = fabric.endpoint(NameIndex(fabric).endpoint("leaf1"));
  const auto set_errors = [&](int count) {
    simulator.console(
        fmt::format(R"(PerformanceSet "S-{:016x}"[4] PortCounters.SymbolErrorCounter={})", raw(leaf.guid), count));
  };
  const std::string lid = std::to_string(leaf.lid.index());
  for (const Arguments& tool :
       {Arguments{"ibqueryerrors"}, {"ibqueryerrors", "--report-port", "--data"}, {"perfquery", "-l", lid, "255"}}) {
    set_errors(0);
    dir.write("before", simulator.run(tool).out);
    set_errors(700);
    dir.write("now", simulator.run(tool).out);
    const Outcome outcome =
        ibweave({"lint", "fabric", "--counters", "now", "--counters-before", "before", "--counters-interval", "1800"});
    EXPECT_THAT(outcome.out,
                HasSubstr(R"("leaf1" port 4 to "spine1" port 2: SymbolErrorCounter grew by 700 (1,400 an hour))"))
        << dir.read("now");
    EXPECT_EQ(outcome.err, "");
  }
  EXPECT_THAT(
      ibweave({"lint", "fabric", "--counters", dir.write("x", simulator.run({"perfquery", "-x", lid, "4"}).out)}).err,
      HasSubstr("counts traffic, but no errors"));
}

TEST_F(LintRun, FailsOnWhatItIsToldToAndNotOnAcceptedFindings) {
  dir.write("one", gen_text("tree --radix 12 --fail-cables 1"));
  dir.write("two", gen_text("tree --radix 12 --fail-cables 2"));
  dir.write("none", gen_text("tree --radix 12"));
  EXPECT_EQ(ibweave({"lint", "one", "--write-accept", "known"}).status, 0);
  EXPECT_EQ(ibweave({"lint", "one", "--fail-on", "warning"}).status, 1);
  EXPECT_EQ(report({"lint", "one", "--fail-on", "note", "--accept", "known"})["totals"]["accepted"], 1);
  EXPECT_EQ(report({"lint", "two", "--fail-on", "warning", "--accept", "known"}, 1)["totals"]["warnings"], 1);
  EXPECT_EQ(report({"lint", "none", "--accept", "known"})["totals"]["accepted_but_gone"], 1);
  dir.write("mild", std::regex_replace(dir.read("known"), std::regex("\nwarning"), "\nnote"));
  EXPECT_EQ(report({"lint", "one", "--accept", "mild"})["totals"]["warnings"], 1);
  EXPECT_THAT(ibweave({"lint", "one", "--accept", "one"}).err, HasSubstr("no file of accepted findings"));
  EXPECT_THAT(ibweave({"lint", "one", "--accept", dir.write("later", "ibweave accepted findings, format 2\n")}).err,
              HasSubstr("later:1: "));
}

TEST_F(LintRun, AcceptsWhatWentWithAnAcceptedSwitch) {
  const Fabric whole = generate::generate(generate::fat_tree({.down = {4, 6}, .up = {4}}));
  const Arguments lint = {"lint", dir.write("now", topology_text(without_nodes(whole, "leaf2"))), "--against",
                          dir.write("old", topology_text(whole))};
  EXPECT_THAT(ibweave(lint + Arguments{"--write-accept", "known"}).out,
              AllOf(HasSubstr("1 warning\n"), Not(HasSubstr("lost"))));
  EXPECT_EQ(report(lint + Arguments{"--accept", "known", "--fail-on", "note"})["findings"].size(), 0);
}

TEST_F(LintRun, KeepsToSomeHostsAndMissesThoseThatAreGone) {
  Workshop shop(generate::fat_tree(generate::full_tree_shape(8, 3)));
  shop.cable("node00001 HCA-1", "leaf0").link.width = 1;
  shop.cable("node00002 HCA-1", "leaf0").link.width = 2;
  shop.remove(shop.cable("spine1", "core5"));
  shop.remove(shop.cable("leaf9", "spine8"));
  dir.write("fabric", topology_text(without_nodes(shop.build(), "node00003")));
  EXPECT_EQ(report({"lint", "fabric", "--hosts", "node[00000-00001,00003]"})["totals"]["cases"],
            nlohmann::json({{"missing_host", 1}, {"narrow_link", 1}, {"missing_cable", 1}}));
  EXPECT_EQ(report({"lint", "fabric", "--hosts", "node00127"})["findings"].size(), 0);
  EXPECT_EQ(ibweave({"lint", "fabric", "--hosts", "leaf0"}).status, 2);
}

TEST_F(LintRun, WritesMetricsInWhichDescriptionsStayText) {
  Workshop shop(generate::fat_tree({.down = {4, 4}, .up = {4}}));
  shop.cable("leaf1", "spine1").link.width = 1;
  shop.builder().nodes[shop.node("leaf1")].node.description = "a\\\"} 1 \xff";
  dir.write("fabric", topology_text(shop.build()));
  EXPECT_EQ(ibweave({"lint", "fabric", "--prometheus", "-o", "ib.prom", "--fail-on", "warning"}).status, 1);
  const std::string metrics = dir.read("ib.prom");
  EXPECT_THAT(metrics,
              AllOf(HasSubstr("ibweave_lint_findings{severity=\"warning\"} 1\n"),
                    HasSubstr("ibweave_lint_cases{kind=\"island\"} 0\n"), HasSubstr(R"(node="a\\\"} 1 \\xff")")));
  const std::regex sound(R"(# (HELP|TYPE) .*|[a-z_]+(\{([a-z_]+="([^"\\]|\\["\\])*",?)+\})? [0-9]+)");
  for (const std::string_view line : split(metrics, "\n"))
    EXPECT_TRUE(std::regex_match(std::string(line), sound)) << line;
  EXPECT_EQ(ibweave({"lint", "fabric", "--prometheus", "--json"}).status, 2);
}

}  // namespace
}  // namespace ibweave::test
