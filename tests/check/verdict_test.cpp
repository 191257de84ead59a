// One rule for the verdict, in every command: what the files leave open is never safe.
#include <filesystem>
#include <map>
#include <memory>
#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/name_index.h"
#include "formats/topology/fabric_writers.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/random.h"
#include "testing/fabric_text.h"
#include "testing/oddities.h"
#include "testing/routing_folder.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Commands run in a copy of one of tests/cases.
class Verdicts : public testing::Test {
 protected:
  void open(const std::string& name) {
    dir = std::make_unique<TempDir>();
    if (!name.empty())
      std::filesystem::copy(source_path("tests/cases/" + name), dir->path(), std::filesystem::copy_options::recursive);
  }

  void change(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = dir->read(file);
    ASSERT_THAT(text, HasSubstr(from));
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
    dir->write(file, text);
  }

  [[nodiscard]] Outcome text_of(const Arguments& command) const {
    return run_ibweave(command, {.directory = dir->path()});
  }
  /// Null if the input is refused.
  [[nodiscard]] json json_of(const Arguments& command) const {
    const Outcome outcome = text_of(command + Arguments{"--json"});
    EXPECT_LE(outcome.status, 3) << outcome;
    return outcome.status == 2 ? json() : json::parse(outcome.out);
  }

  /// What check, score, whatif, report and diff say of the tables.
  [[nodiscard]] std::vector<json> judgements(const std::string& fabric, const std::string& tables,
                                             const Arguments& flags = {}) const {
    const Arguments files = Arguments{fabric, tables} + flags;
    return {json_of(Arguments{"check"} + files),
            json_of(Arguments{"score", "--engines", "minhop"} + files)["routings"][0],
            json_of(Arguments{"whatif"} + files + Arguments{"--each", "switch", "--shard", "1/100"})["before"],
            json_of(Arguments{"report", "-o", "page"} + files)["routings"][0],
            json_of(Arguments{"diff", fabric, tables, tables} + flags)};
  }

  void expect_everywhere(const std::string& verdict, const std::string& fabric, const std::string& tables,
                         const Arguments& flags = {}) const {
    std::vector<json> said = judgements(fabric, tables, flags);
    said.push_back(said.back()["transition"]);
    for (json& one : said) EXPECT_EQ(one["verdict"], verdict) << one;
  }

  static std::vector<std::string> texts(const json& list) { return list.get<std::vector<std::string>>(); }

  std::unique_ptr<TempDir> dir;
};

TEST_F(Verdicts, ALinkInInitializeCarriesNoData) {
  open("link-in-init");
  expect_everywhere("unsafe", "iblinkinfo.txt", "opensm-lfts.dump");
  EXPECT_EQ(json_of({"check", "iblinkinfo.txt", "opensm-lfts.dump"})["unreachable_host_pairs"], 4);
  const json findings = json_of({"lint", "iblinkinfo.txt"})["findings"];
  ASSERT_EQ(findings.size(), 1U) << findings;
  EXPECT_EQ(findings[0]["kind"], "link_not_active");
  for (const char* engine : {"auto", "minhop"}) {
    const Outcome routed = text_of({"route", "iblinkinfo.txt", "-R", engine, "-o", "t"});
    EXPECT_THAT(routed.err, HasSubstr("\"leaf0\" port 3 -> \"spine0\" port 1 is not Active"));
    expect_everywhere("safe", "iblinkinfo.txt", "t");
  }
  change("iblinkinfo.txt", "Active/", "Armed/");
  EXPECT_THAT(texts(json_of({"check", "iblinkinfo.txt", "opensm-lfts.dump"})["assumptions"]),
              Contains(HasSubstr("none is yet")));
  expect_everywhere("safe", "iblinkinfo.txt", "opensm-lfts.dump");
}

TEST_F(Verdicts, AHostWhoseLinkIsNotActiveGetsRoutesButNoProof) {
  open("adaptive");
  change("ibdiagnet2.db_csv", "AR_INFO", "OTHER");
  change("ibdiagnet2.db_csv", "0x0000aa0000000100,1,0,2,1024,0,4,3", "0x0000aa0000000100,1,0,2,1024,0,2,3");
  expect_everywhere("unproven", "ibdiagnet2.db_csv", "opensm-lfts.dump");
  const json routed = json_of({"route", "ibdiagnet2.db_csv"});
  EXPECT_EQ(std::pair(routed["verdict"], routed["host_pairs"]), std::pair(json("safe"), json(12)));
  EXPECT_THAT(texts(routed["assumptions"]), Contains(HasSubstr("become Active")));
}

TEST(LinkStates, AreReadFromEveryFormatThatHasThem) {
  const auto sample = [](const std::string& name) { return read_file(source_path("fuzz/samples/" + name)); };
  const Fabric ring = generate::generate(generate::torus({4}, 1));
  const std::string list = collect([&](const formats::TextSink& out) { formats::write_subnet_list(ring, out); });
  for (auto [text, from, to] : {std::tuple(list, "LOG=ACT", "LOG=INI"), std::tuple(list, "LOG=ACT", "LOG=ARM"),
                                std::tuple(sample("net_dump.labels"), ": ACT :", ": INI :")}) {
    EXPECT_EQ(fabric_of(text).capture().link_states, LinkStates::kGiven);
    text.replace(text.find(from), 7, to);
    EXPECT_EQ(fabric_of(text).capture().inactive_cables.size(), 1U) << to;
  }
  EXPECT_EQ(fabric_of(topology_text(ring)).capture().link_states, LinkStates::kNotGiven);
}

TEST_F(Verdicts, ADumpOfZerosLeavesTheLanesOpenWhereTheyMatter) {
  open("zero-sl2vl");
  expect_everywhere("unproven", "fabric.topo", "tables");
  EXPECT_THAT(texts(json_of({"check", "fabric.topo", "tables"})["open_questions"]),
              ElementsAre(AllOf(HasSubstr("--sl2vl"), HasSubstr("--assume lane-is-sl"))));
  expect_everywhere("safe", "fabric.topo", "tables", {"--assume", "lane-is-sl"});
  EXPECT_EQ(text_of({"check", "fabric.topo", "tables", "--sl2vl", "tables/opensm-sl2vl.dump"}).status, 1);
  EXPECT_THAT(text_of({"check", "fabric.topo", "tables", "--assume", "luck"}).err, HasSubstr("static or lane-is-sl"));

  ASSERT_EQ(text_of({"route", "fabric.topo", "-o", "t"}).status, 0);
  for (const std::string name : {"path-sl.dump", "opensm-sl2vl.dump"})
    dir->write("t/" + name, dir->read("tables/" + name));
  EXPECT_EQ(text_of({"check", "fabric.topo", "t"}).status, 0);
}

TEST_F(Verdicts, WordsInADescriptionTakeNoHostOutOfTheProof) {
  open("aggregation-name");
  expect_everywhere("unsafe", "fabric.topo", "tables");
  EXPECT_EQ(json_of({"check", "fabric.topo", "tables"})["unreachable_host_pairs"], 7);
  change("fabric.topo", "devid=0x1017\nsysimgguid=0x2c903c7000100", "devid=0xcf09\nsysimgguid=0x2c903c7000100");
  EXPECT_EQ(text_of({"check", "fabric.topo", "tables"}).status, 0);
}

TEST(AggregationNodes, OfAnotherNameAreKnownByTheExtraPortWhereTheDeviceIsNot) {
  const auto hosts_with_one_on = [](int port) {
    const auto cable = [](int own, int guid, std::string_view name) {
      return fmt::format(
          "SW 1 {0} 0x10 4x EDR - CA {1} 1 0x{1}0 ( 's' - '{2}' )\nCA {1} 1 0x{1}0 4x EDR - SW 1 {0} 0x10 ( '{2}' - "
          "'s' )\n",
          own, guid, name);
    };
    return fabric_of(cable(1, 2, "h") + cable(port, 3, "s Aggregation Node")).hosts().size();
  };
  EXPECT_EQ(hosts_with_one_on(41), 1U);
  EXPECT_EQ(hosts_with_one_on(40), 2U);
}

TEST_F(Verdicts, TrafficThroughRoutersIsData) {
  open("");
  generate::Blueprint plan = generate::mesh({3}, 1);
  add_router(plan, plan.find("sw0"));
  const Fabric fabric = generate::generate(plan);
  Routing routing{shortest_tables(fabric)};
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& end = fabric.endpoint(id);
    if (end.role == Role::kRouter) routing.tables.set(end.home, end.lid, PortNumber());
  }
  write_routing(*dir, fabric, routing);
  dir->write("f", topology_text(fabric));
  expect_everywhere("unsafe", "f", ".");
  EXPECT_EQ(json_of({"check", "f", "."})["host_pairs"], 6);
}

TEST_F(Verdicts, AMissingTableIsUnprovenEvenIfNoHostNeedsIt) {
  open("incomplete-table");
  expect_everywhere("unproven", "fabric.topo", "tables");
  const Outcome outcome = text_of({"whatif", "fabric.topo", "tables", "--remove", "spine1"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("Before    unproven"), HasSubstr("Update    unproven")));
}

TEST_F(Verdicts, ABlockThatCouldNotBeReadIsUnknown) {
  open("unread-block");
  expect_everywhere("unproven", "fabric.topo", "dump_fts.txt");
  EXPECT_THAT(texts(json_of({"check", "fabric.topo", "dump_fts.txt"})["gaps"]), ElementsAre(HasSubstr("LID 0")));
  ASSERT_EQ(text_of({"route", "fabric.topo", "-o", "t"}).status, 0);
  dir->write("noisy", dir->read("t/opensm-lfts.dump") + "SubnGet() failed; MAD status 0x0 AM 0x1\n");
  expect_everywhere("unproven", "fabric.topo", "noisy");
}

TEST_F(Verdicts, StaticTablesProveTooLittleUnderAdaptiveRouting) {
  open("adaptive");
  expect_everywhere("unproven", "ibdiagnet2.db_csv", "opensm-lfts.dump");
  expect_everywhere("safe", "ibdiagnet2.db_csv", "opensm-lfts.dump", {"--assume", "static"});
  const Outcome routed = text_of({"route", "ibdiagnet2.db_csv", "-o", "t"});
  EXPECT_EQ(routed.status, 0);
  EXPECT_THAT(routed.err, HasSubstr("give adaptive routing up"));

  const std::string whole = dir->read("ibdiagnet2.db_csv");
  const std::size_t start = whole.find("START_AR_INFO");
  const std::size_t first_row = whole.find("0x", start);
  for (const auto& [text, status] :
       {std::pair(whole.substr(0, start), 0), std::pair(whole.substr(0, start + 8), 3),
        std::pair(whole.substr(0, first_row), 3), std::pair(whole.substr(0, first_row) + "END_AR_INFO\n", 0)}) {
    dir->write("part", text);
    EXPECT_EQ(text_of({"check", "part", "opensm-lfts.dump"}).status, status) << text.size();
    EXPECT_THAT(text_of({"check", "part", "opensm-lfts.dump"}).out, HasSubstr("AR_INFO"));
  }
  dir->write("t/ibdiagnet2.far", "dump_ar: Switch 0x1\n");
  expect_everywhere("unproven", "part", "t");
}

TEST_F(Verdicts, ScoreCountsNoLapsOfALoop) {
  open("score-forwarding-loop");
  json score = json_of({"score", "fabric.topo", "tables.dump"})["routings"][0];
  EXPECT_EQ(score["unreachable_host_pairs"], 2);
  for (const char* key : {"mean_hops", "max_hops", "max_routes"}) EXPECT_EQ(score[key], 1) << key;
}

TEST_F(Verdicts, MinhopRebalancesWhenASwitchHasComeUp) {
  open("minhop-from-switch-returned");
  const Outcome routed = text_of({"route", "fabric.topo", "-R", "minhop", "--from", "old-dump_fts.txt", "-o", "t"});
  EXPECT_THAT(routed.out, HasSubstr("\"spine1\" has come up"));
  const Fabric fabric = fabric_of(dir->read("fabric.topo"));
  EXPECT_EQ(table_differences(fabric, parse_table_dump(fabric, dir->read("t/opensm-lfts.dump")),
                              parse_table_dump(fabric, dir->read("opensm-after.txt"))),
            "");

  const std::string tables = dir->read("opensm-after.txt");
  dir->write("range", std::regex_replace(tables, std::regex("0x0008 .*\n.*dumped *\n"), ""));
  EXPECT_THAT(text_of({"route", "fabric.topo", "-R", "minhop", "--from", "range"}).out,
              testing::Not(HasSubstr("come up")));
}

TEST_F(Verdicts, AnUpdateCoversAllThatTheVerdictDoes) {
  open("");
  const Fabric fabric = generate::generate(generate::mesh({3}, 1));
  dir->write("f", topology_text(fabric));
  Routing old{shortest_tables(fabric)};
  write_routing(*dir, fabric, old);
  EXPECT_THAT(text_of({"route", "f", "--from", ".", "-o", "t"}).out, HasSubstr("Update    safe for every LID"));

  // The middle switch sends packets for one end's own LID to the other end.
  const auto at = [&](const char* name) { return fabric.as_switch(NameIndex(fabric).node(name)); };
  const auto lid_of = [&](const char* name) { return fabric.endpoint(Fabric::endpoint_of(at(name))).lid; };
  old.tables.set(at("sw1"), lid_of("sw0"), old.tables.port(at("sw1"), lid_of("sw2")));
  write_routing(*dir, fabric, old);
  for (const Arguments& command : {Arguments{"route", "f", "--from", "."}, Arguments{"diff", "f", ".", "t"}}) {
    json transition = json_of(command)["transition"];
    EXPECT_EQ(transition["verdict"], "unsafe") << command[0];
    EXPECT_EQ(transition["traffic"], "all");
  }
  EXPECT_THAT(text_of({"route", "f", "-R", "minhop", "--from", "."}).out, HasSubstr("Update    safe between hosts"));
}

TEST_F(Verdicts, WhatifJudgesTheUpdateFromTheTablesAsGiven) {
  open("");
  const Fabric ring = generate::generate(generate::torus({5}, 2));
  dir->write("f", topology_text(ring));
  write_routing(*dir, ring, {shortest_tables(ring)});
  json report = json_of({"whatif", "f", ".", "--remove", "node00000"});
  EXPECT_EQ(report["before"]["verdict"], "unsafe");
  EXPECT_EQ(report["after"]["verdict"], "safe");
  EXPECT_EQ(report["after"]["transition"]["verdict"], "unsafe");
}

TEST_F(Verdicts, TablesShowACutThatTheFabricFileDoesNot) {
  open("switches-only");
  ASSERT_EQ(text_of({"route", "switches-only-l.txt", "-o", "t"}).status, 0);
  const std::string whole = dir->read("switches-only-l.txt");
  dir->write("cut", whole.substr(0, whole.find('\n', whole.find('\n') + 1) + 1));
  EXPECT_EQ(text_of({"check", "cut", "t"}).status, 3);
}

TEST_F(Verdicts, SignsOfAdaptiveRoutingCountWhereverIbdiagnetLeftThem) {
  open("adaptive");
  for (const char* far : {"safe.far", "dead-port.far", "square.far"}) std::filesystem::remove(*dir / far);
  dir->write("x/f", topology_text(fabric_of(dir->read("ibdiagnet2.db_csv"))));
  dir->write("ibdiagnet2.lfts", dir->read("opensm-lfts.dump"));
  for (const char* tables : {".", "ibdiagnet2.lfts"}) EXPECT_EQ(text_of({"check", "x/f", tables}).status, 3) << tables;
  for (const auto& [from, to] : {std::pair("START_AR_INFO", "START_AR_INFO,,,"), std::pair("START_AR_INFO", "")}) {
    change("ibdiagnet2.db_csv", from, to);
    EXPECT_EQ(text_of({"check", "ibdiagnet2.db_csv", "opensm-lfts.dump"}).status, 3) << to;
  }
}

TEST_F(Verdicts, AFileThatIsShorterThanItsRecordIsIncomplete) {
  open("");
  dir->write("f", gen_text("torus 10 --hosts 1"));
  ASSERT_EQ(text_of({"route", "f", "--lanes", "2", "-o", "t"}).status, 0);
  const std::string rows = dir->read("t/sl2vl.dump");
  dir->write("t/sl2vl.dump", rows.substr(0, rows.rfind('\n', rows.size() - 2) + 1));
  EXPECT_THAT(texts(json_of({"check", "f", "t"})["gaps"]), ElementsAre(HasSubstr("was written with")));
}

TEST_F(Verdicts, AnExportKeepsAnInactiveLinkAndABlankStateIsNone) {
  open("link-in-init");
  change("iblinkinfo.txt", "Initialize/", "/");
  EXPECT_EQ(text_of({"check", "iblinkinfo.txt", "opensm-lfts.dump"}).status, 0);
  change("iblinkinfo.txt", "Active/  LinkUp)==>       6 ", "Armed/  LinkUp)==>       6 ");
  EXPECT_THAT(text_of({"export", "ibdm", "iblinkinfo.txt", "opensm-lfts.dump", "-o", "x"}).err,
              HasSubstr("leaves open"));
  EXPECT_EQ(text_of({"check", "x/opensm-subnet.lst", "x"}).status, 3);
}

/// Cuts the text at a byte or at a line, or blanks some lines.
std::string spoiled(std::string text, Random& random) {
  const auto line_start = [&](std::size_t at) { return text.rfind('\n', at) + 1; };
  const std::size_t at = random.below(text.size());
  const std::size_t kind = random.below(3);
  if (kind < 2) return text.substr(0, kind == 0 ? at : line_start(at));
  const std::size_t end = std::min(text.find('\n', at + random.below(text.size() / 4)), text.size());
  for (std::size_t i = line_start(at); i < end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
  return text;
}

class SpoiledInputs : public Verdicts {
 protected:
  /// The whole input is not safe. `files` has, for each, the assumption that excuses a loss which cannot show, if any.
  void spoil(const std::string& fabric, const std::string& tables, const std::map<std::string, std::string>& files) {
    constexpr int kTrials = 12;
    ASSERT_NE(json_of({"check", fabric, tables})["verdict"], "safe");
    for (const auto& [file, excuse] : files) {
      const std::string whole = dir->read(file);
      for (int trial = 0; trial < kTrials; ++trial) {
        SCOPED_TRACE(fmt::format("{}, trial {}", file, trial));
        dir->write(file, spoiled(whole, random_));
        expect_no_false_safe(fabric, tables, excuse);
      }
      dir->write(file, whole);
    }
  }

 private:
  void expect_no_false_safe(const std::string& fabric, const std::string& tables, const std::string& excuse) const {
    if (json_of({"check", fabric, tables}).is_null()) return;  // all commands read alike
    std::vector<json> said = judgements(fabric, tables);
    EXPECT_TRUE(said.back()["transition"]["safe"] != true || said.back()["verdict"] == "safe");
    for (json& one : said) {
      if (one["verdict"] != "safe") continue;
      ASSERT_NE(excuse, "") << one;
      EXPECT_THAT(texts(one["assumptions"]), Contains(HasSubstr(excuse)));
    }
  }

  Random random_{1};
};

TEST_F(SpoiledInputs, OfTheCasesAreNeverSafe) {
  open("link-in-init");
  spoil("iblinkinfo.txt", "opensm-lfts.dump", {{"iblinkinfo.txt", "is not cut short"}, {"opensm-lfts.dump", ""}});
  open("adaptive");
  spoil("ibdiagnet2.db_csv", "opensm-lfts.dump", {{"ibdiagnet2.db_csv", "AR_INFO"}, {"opensm-lfts.dump", ""}});
  open("zero-sl2vl");
  spoil("fabric.topo", "tables",
        {{"tables/opensm-sl2vl.dump", ""}, {"tables/path-sl.dump", ""}, {"tables/opensm-lfts.dump", ""}});
  open("aggregation-name");
  spoil("fabric.topo", "tables", {{"fabric.topo", ""}, {"tables/opensm-lfts.dump", ""}});
  open("unread-block");
  spoil("fabric.topo", "dump_fts.txt", {{"dump_fts.txt", ""}});
}

TEST_F(SpoiledInputs, WithACreditLoopAreNeverSafe) {
  open("");
  const Fabric ring = generate::generate(generate::torus({5}, 1));
  dir->write("f", topology_text(ring));
  Routing routing = dateline_routing(ring);
  routing.sl2vl = uniform_sl2vl(ring, LaneMap(Lane(0)));
  write_routing(*dir, ring, routing);
  ASSERT_EQ(text_of({"export", "ibdm", "f", ".", "-o", "x"}).status, 0);
  spoil("f", ".", {{"f", ""}, {"opensm-lfts.dump", ""}, {"path-sl.dump", ""}, {"sl2vl.dump", "without SL2VL rows"}});
  spoil("x/opensm-subnet.lst", "x", {{"x/opensm-subnet.lst", "is not cut short"}, {"x/opensm.fdbs", ""}});
}

}  // namespace
}  // namespace ibweave::test
