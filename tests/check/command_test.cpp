// `check` and `export ibdm` as users run them: on hand-made files, on real sites', and on what the real tools write.
#include <regex>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "testing/fabric_text.h"
#include "testing/ibdmchk.h"
#include "testing/routing_folder.h"
#include "testing/simulator.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

/// The JSON of `check`, less the timings, once the exit code is seen to match the verdict.
json check_json(const Arguments& arguments) {
  const Outcome outcome = run_ibweave(Arguments{"check", "--json"} + arguments);
  json result = json::parse(outcome.out, nullptr, false);
  if (!result.is_object()) throw std::runtime_error(outcome.err);
  EXPECT_EQ(outcome.status, result["verdict"] == "safe" ? 0 : (result["verdict"] == "unsafe" ? 1 : 3)) << outcome;
  EXPECT_TRUE(result["seconds"]["read"].is_number() && result["seconds"]["verify"].is_number());
  result.erase("seconds");
  return result;
}

class CheckCommand : public testing::Test {
 protected:
  Arguments files(const Fabric& fabric, const Routing& routing) {
    write_routing(tables, fabric, routing);
    return {dir.write("fabric.topo", topology_text(fabric)), tables.path()};
  }

  const TempDir dir;
  const TempDir tables;
  const Fabric ring = generate::generate(generate::torus({5}, 1));
  const Fabric line = generate::generate(generate::mesh({4}, 2));
};

TEST_F(CheckCommand, SaysHowMuchItCheckedAndWhatItDoesNotModel) {
  const Outcome outcome = run_ibweave(Arguments{"check"} + files(line, {shortest_tables(line)}));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("56 host pairs, 12 LIDs, 4 of 4 tables"), HasSubstr("Verdict   safe"),
                                 HasSubstr("Adaptive routing is not modelled")));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(CheckCommand, ShowsALoopOnceWithAHostPairForEachStep) {
  const Arguments arguments = files(ring, {shortest_tables(ring)});
  const json result = check_json(arguments);
  EXPECT_EQ(result["credit_loop"], true);
  ASSERT_EQ(result["loop"].size(), 5);
  for (std::size_t i = 0; i < 5; ++i) {
    EXPECT_EQ(result["loop"][i]["ends"][1]["guid"], result["loop"][(i + 1) % 5]["ends"][0]["guid"]);
    EXPECT_THAT(result["loop"][i]["example"]["from"]["name"].get<std::string>(), HasSubstr("node"));
  }
  const std::string text = run_ibweave(Arguments{"check"} + arguments).out;
  EXPECT_EQ(std::ranges::count_if(split(text, "\n"), [](auto row) { return trim(row).starts_with("held by"); }), 5);
}

TEST_F(CheckCommand, GroupsFaultsByCause) {
  const Fabric fabric = generate::generate(generate::mesh({30}, 4));
  const Outcome outcome = run_ibweave(Arguments{"check"} + files(fabric, {ForwardingTables(fabric)}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("dead end: 14,280 pairs in 30 places"));
  EXPECT_LT(std::ranges::count(outcome.out, '\n'), 25);
}

TEST_F(CheckCommand, WarnsAboutSwitchTrafficUnlessToldToJudgeIt) {
  Routing routing{shortest_tables(line)};
  routing.tables.set(SwitchId(0), line.endpoint(EndpointId(1)).lid, PortNumber());
  const Arguments arguments = files(line, routing);
  EXPECT_EQ(check_json(arguments)["verdict"], "safe");
  EXPECT_THAT(run_ibweave(Arguments{"check"} + arguments).err, HasSubstr("--all"));
  const json all = check_json(arguments + Arguments{"--all"});
  EXPECT_EQ(all["verdict"], "unsafe");
  EXPECT_EQ(all["unreachable_host_pairs"], 0);
  EXPECT_EQ(all["faults"][0]["cause"], "dead_end");
}

TEST_F(CheckCommand, JudgesPathSlsAlsoOnSl0AndOnTheLanesThatLinksHave) {
  const Arguments arguments = files(ring, dateline_routing(ring));
  const json result = check_json(arguments);
  EXPECT_EQ(result["verdict"], "safe");
  EXPECT_EQ(result["lanes"], 2);
  EXPECT_EQ(result["verdict_on_sl0"], "unsafe");
  EXPECT_EQ(result["asymmetric_sl_pairs"], 0);
  EXPECT_EQ(check_json(arguments + Arguments{"--vls", "1"})["verdict"], "unsafe");
  EXPECT_EQ(check_json(arguments + Arguments{"--vls", "2"})["verdict"], "safe");

  const Arguments alone = {arguments[0], tables / "opensm-lfts.dump"};
  EXPECT_EQ(check_json(alone)["verdict"], "unsafe");
  EXPECT_THAT(run_ibweave(Arguments{"check"} + alone).err, HasSubstr("path-sl.dump: not read"));
  EXPECT_EQ(check_json(alone + Arguments{"--path-sl", tables / "path-sl.dump"})["verdict"], "safe");
}

TEST_F(CheckCommand, IslandsAreAWarning) {
  const Fabric split_line = fabric_of(gen_text("mesh 2 --hosts 2 --fail-cables 1"));
  const json result = check_json(files(split_line, {shortest_tables(split_line)}));
  EXPECT_EQ(result["verdict"], "safe");
  EXPECT_EQ(result["disconnected_host_pairs"], 8);
}

TEST_F(CheckCommand, FailsWhenAnExpectedHostIsMissing) {
  const Arguments arguments = files(line, {shortest_tables(line)}) + Arguments{"--expect"};
  EXPECT_EQ(check_json(arguments + Arguments{"node[00000-00007]"})["verdict"], "safe");
  EXPECT_EQ(check_json(arguments + Arguments{"8"})["verdict"], "safe");
  EXPECT_EQ(check_json(arguments + Arguments{"9"})["verdict"], "unsafe");
  const json result =
      check_json(arguments + Arguments{"@" + dir.write("hosts", "node00001 HCA-1\nnode[00007-00009]\n")});
  EXPECT_EQ(result["verdict"], "unsafe");
  EXPECT_EQ(result["missing_hosts"], json({"node00008", "node00009"}));
}

TEST_F(CheckCommand, NeverPassesIncompleteTables) {
  const Arguments arguments = files(line, {shortest_tables(line)});
  const std::string dump = tables.read("opensm-lfts.dump");
  const json cut = check_json({arguments[0], dir.write("cut", dump.substr(0, dump.size() - 200))});
  EXPECT_EQ(cut["verdict"], "unproven");
  EXPECT_THAT(cut["gaps"][0].get<std::string>(), HasSubstr("/cut:"));
  EXPECT_EQ(check_json({arguments[0], dir.write("three", dump.substr(0, dump.rfind("Unicast")))})["verdict"],
            "unproven");
  EXPECT_EQ(run_ibweave({"check", arguments[0], dir.write("empty", "")}).status, 2);
  EXPECT_EQ(run_ibweave({"export", "ibdm", arguments[0], dir / "cut", "-o", dir / "out"}).status, 3);
  EXPECT_FALSE(dir.has("out"));

  const std::string wrong = std::regex_replace(dump, std::regex(" 001 #"), " 002 #");
  EXPECT_EQ(check_json({arguments[0], dir.write("wrong", wrong.substr(0, wrong.size() - 200))})["verdict"], "unsafe");
}

TEST_F(CheckCommand, ExplainsSwappedArgumentsAndReadsStandardInput) {
  const Arguments arguments = files(line, {shortest_tables(line)});
  const Outcome swapped = run_ibweave({"check", tables / "opensm-lfts.dump", arguments[0]});
  EXPECT_EQ(swapped.status, 2);
  EXPECT_THAT(swapped.err, HasSubstr("give the fabric first"));
  EXPECT_THAT(run_ibweave({"check", arguments[0], arguments[0]}).err, HasSubstr("holds no forwarding table"));
  EXPECT_EQ(run_ibweave({"check", arguments[0], "-"}, {.input = tables.read("opensm-lfts.dump")}).status, 0);
  EXPECT_EQ(run_ibweave({"check", "-", arguments[1]}, {.input = dir.read("fabric.topo")}).status, 0);
}

TEST_F(CheckCommand, KeepsEscapesOffTheTerminal) {
  const Fabric fabric = fabric_of(std::regex_replace(topology_text(ring), std::regex("\"(sw|node)"), "\"\x1b[2J$1"));
  const Arguments arguments = Arguments{"check"} + files(fabric, {shortest_tables(fabric)});
  for (const Outcome& outcome : {run_ibweave(arguments), run_ibweave(arguments + Arguments{"--json"})}) {
    EXPECT_THAT(outcome.out, HasSubstr("[2Jsw"));
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(HasSubstr("\x1b")));
  }
}

/// Exports, sees that `check` says the same of the export, and runs the command that the export suggests.
IbdmchkResult ibdmchk_on_export(const Fabric& fabric, const Arguments& inputs, const Arguments& more = {}) {
  const TempDir out;
  const Outcome outcome = run_ibweave(Arguments{"export", "ibdm", "--json", "-o", out.path()} + inputs);
  EXPECT_EQ(outcome.status, 0) << outcome;
  const Arguments lmc = {"--lmc", std::to_string(fabric.max_lmc())};
  EXPECT_EQ(check_json(Arguments{out / "opensm-subnet.lst", out.path()} + lmc)["verdict"],
            check_json(inputs)["verdict"]);
  const std::string command = json::parse(outcome.out)["ibdmchk_command"];
  const std::vector<std::string_view> words = split(command, " ");
  return run_ibdmchk(fabric, Arguments(words.begin() + 1, words.end()) + more);
}

TEST_F(CheckCommand, ExportsCompleteSlListsFromSparseOnes) {
  Routing routing = dateline_routing(ring);
  const Arguments arguments = files(ring, routing);
  tables.write("path-sl.dump", std::regex_replace(tables.read("path-sl.dump"), std::regex(".* 0\n"), ""));
  const IbdmchkResult safe = ibdmchk_on_export(ring, arguments);
  EXPECT_EQ(safe.verdict, IbdmchkVerdict::kSafe) << safe.output;
  EXPECT_THAT(safe.output, HasSubstr("Defined 2 SLs"));
  routing.sl2vl = uniform_sl2vl(ring, LaneMap(Lane(0)));
  EXPECT_EQ(ibdmchk_on_export(ring, files(ring, routing)).verdict, IbdmchkVerdict::kCreditLoop);
}

TEST_F(CheckCommand, ExportsWhatIbdmchkWouldChokeOn) {
  const std::string text = gen_text("tree --radix 6 --lmc 1 --aggregation-nodes");
  for (const char* name : {"twin HCA-1", "a} LID:{b", "", "one HCA-$1 x", "same HCA-$1"}) {
    const Fabric fabric = fabric_of(std::regex_replace(text, std::regex(R"(node000(\d+) HCA-1|leaf(\d+))"), name));
    const IbdmchkResult result = ibdmchk_on_export(fabric, files(fabric, {shortest_tables(fabric)}));
    EXPECT_NE(result.verdict, IbdmchkVerdict::kNone) << name << result.output;
    EXPECT_NE(result.verdict, IbdmchkVerdict::kMissingPaths) << name << result.output;
  }
  EXPECT_EQ(run_ibweave({"export", "ibdm", dir / "fabric.topo", tables.path(), "-o", tables.path()}).status, 2);
}

TEST(RealSites, GetTheirVerdicts) {
  SKIP_WITHOUT_REAL_FILES();
  const auto site = [](const std::string& name, const char* fabric, const char* tables) {
    return Arguments{real_path("with-tables/" + name + "/" + fabric), real_path("with-tables/" + name + "/" + tables)};
  };
  const Arguments avakas = site("avakas", "ibnetdiscover.txt", "ibroute");
  EXPECT_EQ(check_json(avakas)["verdict"], "safe");
  EXPECT_EQ(check_json(avakas)["host_pairs"], 78680);
  EXPECT_EQ(ibdmchk_on_export(fabric_of(read_file(avakas[0])), avakas).verdict, IbdmchkVerdict::kSafe);
  const json plafrim = check_json(site("plafrim2-subnet0", "ibnetdiscover.txt", "ibroute"));
  EXPECT_EQ(plafrim["verdict"], "unproven");
  EXPECT_THAT(plafrim["gaps"].dump(), HasSubstr("ibroute-60.txt"));
  EXPECT_EQ(check_json(site("ibdm-2005", "subnet.lst", "osm.fdbs"))["verdict"], "safe");
}

/// A simulated subnet, with what the diagnostic tools say about it.
class Subnet {
 public:
  explicit Subnet(std::string_view kind) : topology_(gen_text(kind)), simulator_(topology_) {}

  [[nodiscard]] const Simulator& simulator() const { return simulator_; }
  [[nodiscard]] std::string path(std::string_view name) const { return simulator_.dir() / name; }

  [[nodiscard]] std::string capture(const Arguments& command) const {
    const Outcome outcome = simulator_.run(command);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return captures_.write(join(command, ""), outcome.out);
  }

  /// Every format of the fabric and of the tables must give the same answer, which is returned.
  [[nodiscard]] json check_every_format(const Arguments& more = {}) const {
    const std::string plain = capture({"ibnetdiscover"});
    json expected = check_json(Arguments{plain, simulator_.dir().path()} + more);
    const auto expect_same = [&](const std::string& fabric, const std::string& tables) {
      EXPECT_EQ(without_guids(check_json(Arguments{fabric, tables} + more)), without_guids(expected))
          << fabric << tables;
    };
    for (const std::string& fabric :
         {capture({"ibnetdiscover", "-p"}), capture({"ibnetdiscover", "-g", "-f"}), capture({"iblinkinfo"}),
          capture({"iblinkinfo", "-l"}), path("opensm-subnet.lst")}) {
      expect_same(fabric, path("opensm-lfts.dump"));
    }
    for (const std::string& tables : {capture({"dump_fts"}), capture({"dump_fts", "-n", "-a"}), path("opensm.fdbs")}) {
      expect_same(plain, tables);
    }
    return expected;
  }

  void expect_ibdmchk_agrees(const json& ours, const Arguments& more = {},
                             const std::string& fdbs = "opensm.fdbs") const {
    const Arguments files = {"-s", path("opensm-subnet.lst"), "-f", path(fdbs), "-m", path("opensm.mcfdbs")};
    const IbdmchkResult theirs = run_ibdmchk(fabric_of(topology_), files + more);
    if (ours["unreachable_host_pairs"] > 0) {
      EXPECT_THAT(theirs.output, HasSubstr("Found " + ours["unreachable_host_pairs"].dump() +
                                           " missing paths out of:" + ours["host_pairs"].dump() + " paths"));
      return;
    }
    EXPECT_THAT(theirs.output, HasSubstr("Scanned:" + ours["host_pairs"].dump() + " CA to CA"));
    EXPECT_EQ(theirs.verdict, ours["verdict"] == "safe" ? IbdmchkVerdict::kSafe : IbdmchkVerdict::kCreditLoop);
  }

  /// Asks the running subnet manager for the SL of every pair of hosts.
  [[nodiscard]] std::string query_path_sls() const {
    const Fabric fabric = fabric_of(read_file(capture({"ibnetdiscover"})));
    std::string lines;
    for (const EndpointId from : fabric.hosts()) {
      for (const EndpointId to : fabric.hosts()) {
        const std::string lid = std::to_string(fabric.endpoint(to).lid.index());
        const std::string pair = std::to_string(fabric.endpoint(from).lid.index()) + ":" + lid;
        const std::string record = simulator_.run({"saquery", "-p", "--src-to-dst", pair}).out;
        const std::size_t sl = std::stoul(record.substr(record.find("0x", record.find("\tsl.."))), nullptr, 16);
        lines += to_string(fabric.node(fabric.endpoint(from).node).guid) + " " + lid + " " + std::to_string(sl) + "\n";
      }
    }
    return captures_.write("path-sls", lines);
  }

 private:
  /// Some formats know an adapter only by its port's GUID.
  static std::string without_guids(json result) {
    result.erase("assumptions");  // some formats say more than others
    return std::regex_replace(result.dump(), std::regex("0x[0-9a-f]{16}"), "");
  }

  std::string topology_;
  Simulator simulator_;
  TempDir captures_;
};

TEST(RealTools, AgreeForEachEngineAndFormat) {
  struct Case {
    const char* kind;
    const char* engine;
    const char* verdict;
    bool in_every_format = false;
  };
  const std::vector<Case> cases = {{"tree --radix 4 --levels 3", "ftree", "safe", true},
                                   {"tree --radix 6 --fail-cables 2", "updn", "safe"},
                                   {"tree --radix 6", "minhop", "safe"},
                                   {"torus 5 --hosts 2", "minhop", "unsafe", true},
                                   {"torus 6", "nue", "safe"},
                                   {"torus 5x4", "dor", "unsafe"},
                                   {"torus 4x3 --hosts 2", "nue", "safe", true},
                                   {"torus 5x5", "sssp", "unsafe"}};
  for (const auto& [kind, engine, verdict, in_every_format] : cases) {
    SCOPED_TRACE(testing::Message() << kind << ", " << engine);
    const Subnet subnet(kind);
    ASSERT_THAT(subnet.simulator().sweep({"-R", engine}), HasSubstr(routed_by(engine)));
    const json ours = in_every_format ? subnet.check_every_format()
                                      : check_json({subnet.capture({"ibnetdiscover"}), subnet.capture({"dump_fts"})});
    EXPECT_EQ(ours["verdict"], verdict);
    subnet.expect_ibdmchk_agrees(ours);
  }
}

TEST(RealTools, AgreeOnTheNumberOfLostPairs) {
  const Subnet subnet("tree --radix 6");
  subnet.simulator().sweep({"-R", "ftree"});
  const TempDir& dir = subnet.simulator().dir();
  dir.write("broken", std::regex_replace(dir.read("opensm.fdbs"), std::regex("(0x000[1-8] : )004"), "$01005"));
  const std::regex some_entries("(0x001[0-3] : )00[12].*");
  dir.write("broken", std::regex_replace(dir.read("broken"), some_entries, "$1UNREACHABLE"));
  const json ours = check_json({subnet.path("opensm-subnet.lst"), subnet.path("broken")});
  EXPECT_GT(ours["unreachable_host_pairs"], 0);
  subnet.expect_ibdmchk_agrees(ours, {}, "broken");
}

TEST(RealTools, AgreeOnPathSlsFromTheSubnetManager) {
  for (const char* engine : {"lash", "dfsssp"}) {
    SCOPED_TRACE(engine);
    const Subnet subnet("torus 5");
    const auto opensm = subnet.simulator().start_opensm({"-R", engine, "-Q"});
    const std::string sls = subnet.query_path_sls();
    const std::string sl2vl = subnet.path("opensm-sl2vl.dump");
    const json ours = subnet.check_every_format({"--path-sl", sls, "--sl2vl", sl2vl});
    EXPECT_EQ(ours["verdict"], "safe");
    EXPECT_EQ(ours["verdict_on_sl0"], "unsafe");
    subnet.expect_ibdmchk_agrees(ours, {"-c", sls, "-d", sl2vl});
    subnet.expect_ibdmchk_agrees(check_json({subnet.path("opensm-subnet.lst"), subnet.path("")}));
  }
}

TEST(RealTools, LmcIsCheckedOrAskedFor) {
  const Subnet subnet("tree --radix 6 --no-lids");
  subnet.simulator().sweep({"-R", "minhop", "-l", "2"});
  EXPECT_EQ(subnet.check_every_format({"--lmc", "2"})["verdict"], "safe");
  for (const std::string& tables : {subnet.path("opensm.fdbs"), subnet.path(""), subnet.capture({"dump_fts"})}) {
    const Outcome outcome = run_ibweave({"check", subnet.path("opensm-subnet.lst"), tables});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("add --lmc 2"));
  }
  // The file that ibsim loaded has no LIDs.
  const Arguments unnumbered = {subnet.path("fabric.topo"), subnet.path("opensm.fdbs")};
  EXPECT_EQ(run_ibweave(Arguments{"check"} + unnumbered).status, 2);
  EXPECT_EQ(check_json(unnumbered + Arguments{"--guid2lid", subnet.path("guid2lid")})["verdict"], "safe");
  EXPECT_EQ(check_json({unnumbered[0], subnet.path(""), "--lmc", "2"})["verdict"], "safe");
}

TEST(RealTools, ATopLidThatDumpFtsLeavesOutIsNoFault) {
  const Subnet subnet("mesh 16 --hosts 3");
  subnet.simulator().sweep({"-R", "minhop"});
  const json result = check_json({subnet.capture({"ibnetdiscover"}), subnet.capture({"dump_fts"}), "--all"});
  EXPECT_NE(result["verdict"], "unsafe");  // a later dump_fts may give the whole table
}

TEST(RealTools, FabricFormatsAgreeBeforeAnySubnetManagerHasRun) {
  const Subnet subnet("torus 3x3 --no-lids");
  const auto tables_for = [&](const Arguments& command) {
    const TempDir out;
    EXPECT_EQ(run_ibweave({"route", subnet.capture(command), "-o", out.path()}).status, 0);
    return out.read("opensm-lfts.dump");
  };
  const std::string expected = tables_for({"ibnetdiscover"});
  for (const Arguments& command : {Arguments{"ibnetdiscover", "-p"}, {"iblinkinfo"}, {"iblinkinfo", "-l"}}) {
    EXPECT_EQ(tables_for(command), expected);
  }
}

}  // namespace
}  // namespace ibweave::test
