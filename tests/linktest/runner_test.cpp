// run.sh, with the programs of stand_ins/.
#include <csignal>
#include <set>

#include <fmt/core.h>

#include "link_test.h"
#include "linktest/plan_files.h"

namespace ibweave::test {
namespace {

using Json = nlohmann::json;
using testing::_;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

class Runner : public LinkTest {
 protected:
  /// The cells of plan.csv's rows.
  std::vector<std::vector<std::string>> flows() const {
    const std::string text = std::regex_replace(dir.read("t/plan.csv"), std::regex(",,"), ",-,");
    std::vector<std::vector<std::string>> rows;
    for (const std::string_view line : split(text, "\n")) {
      const std::vector<std::string_view> cells = split(line, ",");
      if (parse_unsigned(cells[0])) rows.emplace_back(cells.begin(), cells.end());
    }
    return rows;
  }

  /// Leaves a plan of node00000's flow to node00001, and of the two between two other hosts.
  void plan_three_flows() const {
    use(generate::torus({2}, 2));
    const Fabric fabric = fabric_of(dir.read("f.topo"));
    const auto lid = [&](std::size_t host) { return fabric.endpoint(fabric.hosts()[host]).lid.index(); };
    ASSERT_EQ(plan().status, 0);
    std::string text;
    std::string csv = "header\n";
    for (const auto& [from, to] : {std::pair{0U, 1U}, std::pair{2U, 3U}, std::pair{3U, 2U}}) {
      text += fmt::format("1 {} {}\n", lid(from), lid(to));
      csv += fmt::format("1,{},{},node{:05},,1,0x1,node{:05},,1,0x1,0,0,0,100\n", lid(from), lid(to), from, to);
    }
    dir.write("t/plan.txt", text);
    dir.write("t/plan.csv", csv);
  }

  /// A plan.csv in which each host sends to the next.
  void write_ring(std::size_t hosts, std::size_t stages) const {
    ASSERT_EQ(plan().status, 0);
    std::string csv = "header\n";
    for (std::size_t i = 0; i < hosts * stages; ++i) {
      csv += fmt::format("{},{},{},n{},,1,0x1,n{},,1,0x1,0,0,0,100\n", 1 + i / hosts, i % hosts, (i + 1) % hosts,
                         i % hosts, (i + 1) % hosts);
    }
    dir.write("t/plan.csv", csv);
  }

  /// Gives this rate to the flows that leave leaf0 for spine0. A dead cable stops data and acknowledgements, both ways.
  void break_cable(const std::string& rate) const {
    const Fabric fabric = fabric_of(dir.read("f.topo"));
    const ForwardingTables tables = shortest_tables(fabric, 3);
    const auto is = [&](PortId port, std::string_view name) {
      return fabric.node(fabric.port(port).node).description == name;
    };
    const auto crosses = [&](linktest::Flow flow) {
      return std::ranges::any_of(linktest::links_of(NextHops(fabric, tables), flow), [&](PortId link) {
        const PortId peer = fabric.port(link).peer;
        return (is(link, "leaf0") && is(peer, "spine0")) || (rate == "dead" && is(link, "spine0") && is(peer, "leaf0"));
      });
    };
    for (const std::vector<std::string>& row : flows()) {
      const linktest::Flow flow{fabric.owner(Lid(std::stoul(row[1]))), Lid(std::stoul(row[2]))};
      if (crosses(flow) || (rate == "dead" && crosses(linktest::way_back(fabric, flow))))
        dir.write(row[3] + "-" + row[7] + ".rate", rate + "\n");
    }
  }

  /// Lists a GUID in sysfs, as an adapter's or as the lower half of a GID.
  void add_guid(const std::string& host, const std::string& file, const std::string& guid) const {
    dir.write("sys/" + host + "/class/infiniband/" + file,
              (file.ends_with("gids/0") ? "fe80:0000:0000:0000:" : "") +
                  std::regex_replace(guid.substr(2), std::regex("(....)(?=.)"), "$1:") + "\n");
  }

  std::string guid_of(const std::string& host) const {
    for (const std::vector<std::string>& row : flows()) {
      if (row[3] == host) return row[6];
    }
    return "";
  }

  std::set<std::string> causes() const {
    const Json found = verdict();
    std::set<std::string> causes;
    for (const Json& flow : found["unmeasured_flows"]) causes.insert(flow["cause"].get<std::string>());
    return causes;
  }

  void forget_results() const { std::filesystem::remove(dir / "t/results.txt"); }
};

struct Drop {
  const char* fault;
  const char* cause;
};

/// The launcher, the fault, and how often it strikes.
class Drops : public Runner, public testing::WithParamInterface<std::tuple<bool, Drop, bool>> {};

TEST_P(Drops, NameNoCable) {
  const auto& [srun, drop, always] = GetParam();
  plan_three_flows();
  dir.write(drop.fault, always ? "always\n" : "once\n");
  const Outcome ran = run_script((srun ? Arguments{"--srun"} : Arguments{}) + Arguments{"--tries", "2"});
  EXPECT_GT(lines("struck"), 0);
  EXPECT_THAT(dir.read("t/results.txt"), AllOf(Not(HasSubstr(" 0\n")), Not(HasSubstr("failed_once"))));
  EXPECT_EQ(verdict()["suspects"].size(), 0);
  if (!always) {
    EXPECT_THAT(ran, FieldsAre(0, HasSubstr("# again"), ""));
    EXPECT_THAT(locate(), FieldsAre(0, HasSubstr("3 of 3 flows measured"), ""));
    return;
  }
  EXPECT_THAT(ran, FieldsAre(1, _, HasSubstr(fmt::format("node00001: {} at {:.9}", drop.cause, drop.fault))));
  EXPECT_THAT(locate(), FieldsAre(3, AllOf(HasSubstr("1 unmeasured flow"), HasSubstr("Unproven  2 links")), ""));
  EXPECT_THAT(causes(), ElementsAre(drop.cause));
}

std::string name_of_drop(const testing::TestParamInfo<Drops::ParamType>& test) {
  return fmt::format("{}_{}_{}", std::get<0>(test.param) ? "srun" : "ssh",
                     std::regex_replace(std::get<1>(test.param).fault, std::regex("\\."), "_"),
                     std::get<2>(test.param) ? "always" : "once");
}

INSTANTIATE_TEST_SUITE_P(LinkTest, Drops,
                         testing::Combine(testing::Bool(),
                                          testing::Values(Drop{"node00000.refuse", "no_login"},
                                                          Drop{"node00001.refuse", "no_login"},
                                                          Drop{"node00000.drop_client", "dropped"},
                                                          Drop{"node00001.drop_server", "dropped"}),
                                          testing::Bool()),
                         name_of_drop);

// The launcher has no part in a crash.
INSTANTIATE_TEST_SUITE_P(LinkTestCrash, Drops,
                         testing::Combine(testing::Values(false),
                                          testing::Values(Drop{"node00001.crash_server", "perftest_failed"}),
                                          testing::Bool()),
                         name_of_drop);

TEST_F(Runner, TriesAnUnmeasuredFlowAgainInTheNextRun) {
  plan_three_flows();
  dir.write("node00001.refuse", "once\n");
  EXPECT_EQ(run_script({"--tries", "1"}).status, 1);
  EXPECT_THAT(dir.read("t/logs/1-" + flows()[0][1] + "-" + flows()[0][2] + ".server"), HasSubstr("Connection closed"));
  EXPECT_EQ(run_script().status, 0);
  EXPECT_THAT(locate(), FieldsAre(0, Not(HasSubstr("unmeasured")), ""));
}

TEST_F(Runner, NamesASlowOrDeadCableAmidDrops) {
  ASSERT_EQ(plan({"--locate"}).status, 0);
  for (const auto& [rate, launcher] : {std::pair{"48.10", Arguments{"--srun"}}, std::pair{"dead", Arguments{}}}) {
    forget_results();
    break_cable(rate);
    for (const std::string fault : {"node00000.drop_client", "node00002.drop_server", "node00004.refuse"}) {
      std::filesystem::remove(dir / (fault + ".spent"));
      dir.write(fault, "once\n");
    }
    EXPECT_EQ(run_script(launcher + Arguments{"--tries", "5"}).status, launcher.empty() ? 1 : 0);
    const char* const cable =
        launcher.empty() ? "(leaf0.* <-> .spine0|spine0.* <-> .leaf0)" : "leaf0. port . -> .spine0";
    EXPECT_THAT(locate(),
                FieldsAre(1, AllOf(ContainsRegex(fmt::format("Suspect   .{}", cable)), Not(HasSubstr("Odd"))), ""));
    EXPECT_EQ(verdict()["suspects"].size(), 1);
  }
  EXPECT_EQ(lines("struck"), 6);
}

TEST_F(Runner, GivesZeroOnlyForAFailureThatRepeats) {
  plan_three_flows();
  dir.write("node00000.unanswered", "once\n");
  EXPECT_THAT(run_script(), FieldsAre(0, _, HasSubstr("failed once, then ran: node00000")));
  EXPECT_THAT(locate(), FieldsAre(3, AllOf(HasSubstr("Suspects  none"), HasSubstr("1 flow failed once")), ""));
  forget_results();
  dir.write("node00000.rate", "stall\n");
  EXPECT_EQ(run_script({"--timeout", "14", "--tries", "1"}).status, 1);
  EXPECT_THAT(causes(), ElementsAre("timeout")) << "so short a limit may cut off a sound flow";
  EXPECT_THAT(run_script(), FieldsAre(1, _, HasSubstr("failed: node00000 to node00001")));
  EXPECT_EQ(locate().status, 1);

  dir.write("node00000.rate", "95\n");
  dir.write("connected", "");
  EXPECT_EQ(run_script().status, 1);
  EXPECT_EQ(run_script({"--retry-failed"}).status, 0);
  EXPECT_EQ(dir.read("connected"), "node00000\n");
  EXPECT_THAT(locate(), FieldsAre(0, HasSubstr("Suspects  none"), HasSubstr("earlier result")));
}

TEST_F(Runner, TakesASlowStartForNoStall) {
  plan_three_flows();
  dir.write("node00000.rate", "late\n");
  EXPECT_EQ(run_script({"--tries", "2"}).status, 1);
  EXPECT_THAT(causes(), ElementsAre("timeout"));
  EXPECT_EQ(locate().status, 3);
  EXPECT_THAT(run_script({"--timeout", "99"}), FieldsAre(1, _, HasSubstr("failed: node00000 to node00001")));
}

TEST_F(Runner, BlamesAPortThatIsDownOnlyIfItIsThePlans) {
  use(generate::torus({2}, 1));
  ASSERT_EQ(plan().status, 0);
  dir.write("node00001.port_down", "always\n");
  EXPECT_EQ(run_script({"--tries", "1"}).status, 1);
  EXPECT_THAT(causes(), ElementsAre("port_not_active"));
  add_guid("node00001", "mlx5_0/node_guid", guid_of("node00001"));
  EXPECT_EQ(run_script().status, 1);
  EXPECT_THAT(locate(), FieldsAre(1, ContainsRegex("(Suspect|or) [^\n]*node00001"), _));
}

TEST_F(Runner, WaitsOutAFlowThatLostBothHosts) {
  plan_three_flows();
  dir.write("node00000.rate", "hang\n");
  Process script({dir / "t/run.sh"}, options);
  script.wait_until([&] { return dir.has("hanging"); });
  dir.write("node00000.rate", "96\n");
  // Once one of these processes is gone, the others may end before kill comes to them, so its status says nothing.
  run({"sh", "-c", "kill $(cat node00000.link node00001.link)"}, {.directory = dir.path()});
  EXPECT_EQ(script.wait().status, 0);
  EXPECT_THAT(dir.read("sleeps"), HasSubstr("\n51\n"));
}

TEST_F(Runner, GivesUpOnALoginThatHangs) {
  plan_three_flows();
  dir.write("node00001.hang", "once\n");
  EXPECT_THAT(run_script({"--logins", "1"}), FieldsAre(0, HasSubstr("# again"), ""));
}

TEST_F(Runner, ResumesAfterAnInterruption) {
  for (const Arguments& launcher : {Arguments{}, Arguments{"--srun"}}) {
    forget_results();
    plan_three_flows();
    std::filesystem::remove(dir / "hanging");
    dir.write("node00003.rate", "hang\n");
    Process script(Arguments{dir / "t/run.sh", "--parallel", "2"} + launcher, options);
    script.wait_until([&] { return dir.has("hanging"); });
    script.signal(SIGTERM);
    EXPECT_THAT(script.wait(), FieldsAre(130, _, HasSubstr("interrupted")));
    EXPECT_THAT(causes(), ElementsAre("not_run"));
    dir.write("node00003.rate", "95\n");
    dir.write("connected", "");
    EXPECT_EQ(run_script(launcher).status, 0);
    EXPECT_EQ(dir.read("connected"), "node00003\n");
  }
}

TEST_F(Runner, RunsOnceAtATimeAndResumesAfterAKill) {
  plan_three_flows();
  dir.write("node00003.rate", "hang\n");
  Process script({dir / "t/run.sh"}, options);
  script.wait_until([&] { return dir.has("hanging"); });
  EXPECT_THAT(run_script(), FieldsAre(2, "", HasSubstr("another run.sh is running")));
  EXPECT_EQ(run_script({"--dry-run"}).status, 0);
  dir.write("node00003.rate", "95\n");
  script.signal(SIGKILL);
  script.wait();
  EXPECT_EQ(run_script().status, 0);
  EXPECT_THAT(locate(), FieldsAre(0, HasSubstr("3 of 3 flows measured"), ""));

  std::filesystem::remove(dir / "bin/flock");
  EXPECT_THAT(run_script(), FieldsAre(0, _, HasSubstr("make sure that no other run.sh runs")));
}

TEST_F(Runner, LogsInOnceForEachHostAndStageAndFewAtATime) {
  write_ring(12, 2);
  dir.write("patient", "");
  // Each host gets a second adapter.
  const std::string csv = dir.read("t/plan.csv");
  dir.write("t/plan.csv", csv + std::regex_replace(csv.substr(csv.find('\n')), std::regex("\n(\\d+),"), "\n$1,10"));
  for (const auto& [arguments, most] : {std::pair{Arguments{}, 8U}, std::pair{Arguments{"--logins", "2"}, 2U}}) {
    forget_results();
    dir.write("logins", "");
    ASSERT_EQ(run_script(arguments).status, 0);
    EXPECT_EQ(lines("logins"), 24);
    const std::string logins = dir.read("logins");
    for (const std::string_view line : split(logins, "\n")) EXPECT_LE(parse_unsigned(split(line, " ")[1]), most);
  }
  EXPECT_FALSE(dir.has("second_sessions"));
}

TEST_F(Runner, TakesOneStepForEachStage) {
  write_ring(6, 3);
  dir.write("patient", "");
  dir.write("max_steps", "2\n");
  EXPECT_THAT(run_script({"--srun"}), FieldsAre(1, _, HasSubstr("run the script again in a new job")));
  dir.write("steps", "");
  EXPECT_EQ(run_script({"--srun"}).status, 0);
  EXPECT_EQ(dir.read("steps"), "6\n");
  std::filesystem::remove(dir / "max_steps");
  forget_results();
  dir.write("steps", "");
  EXPECT_EQ(run_script({"--srun"}).status, 0);
  EXPECT_EQ(dir.read("steps"), "6\n6\n6\n");
}

TEST_F(Runner, TakesAStepForEachHostIfSrunStartsOneTaskOnly) {
  plan_three_flows();
  dir.write("patient", "");
  // The task has no name, that of a stranger, or, as under sbatch, that of the first host.
  for (const auto& [name, logged] : {std::pair{"", "from (nameless)"}, std::pair{"../login\n", "from ../login"},
                                     std::pair{"node00000\n", "no hello from node00001"}}) {
    forget_results();
    dir.write("wrapper", name);
    const Outcome ran = run_script({"--srun", "--tries", "1", "--rounds", "2"});
    EXPECT_THAT(ran, FieldsAre(0, _, HasSubstr("one step for each host")));
    EXPECT_EQ(split(ran.err, "\n").size(), 1);
    EXPECT_THAT(dir.read("t/logs/hellos"), HasSubstr(logged));
    EXPECT_EQ(verdict()["results"], 6);
  }
}

TEST_F(Runner, TakesFewStepsForALargePlan) {
  write_ring(11664, 4);
  const Outcome shown = run_script({"--srun", "--dry-run"});
  const auto is_step = [](std::string_view line) { return line.starts_with("srun "); };
  EXPECT_EQ(std::ranges::count_if(split(shown.out, "\n"), is_step), 12);
}

TEST_F(Runner, RunsTheOtherHostsWhenSlurmRefusesSome) {
  write_ring(20, 1);
  dir.write("patient", "");
  dir.write("slurm.down", "always\n");
  EXPECT_THAT(run_script({"--srun"}), FieldsAre(1, _, HasSubstr("stopped early: srun starts nothing")));
  EXPECT_EQ(lines("steps"), 9);

  std::filesystem::remove(dir / "slurm.down");
  dir.write("steps", "");
  dir.write("n2.refuse", "always\n");
  options.environment.back() += "n0,n1,n2,n3,n4,n5";
  EXPECT_THAT(run_script({"--srun"}),
              FieldsAre(1, _, AllOf(HasSubstr("not in this job: 14"), HasSubstr("nothing on n2"))));
  EXPECT_EQ(lines("connected"), 3);
  EXPECT_LE(lines("steps"), 9);
}

TEST_F(Runner, FindsDevicesByNameOrByEitherGuid) {
  generate::Blueprint blueprint = generate::torus({2}, 1);
  blueprint.rename(blueprint.find("node00000"), "node00000 mlx5_3");
  use(blueprint);
  ASSERT_EQ(plan().status, 0);
  add_guid("node00001", "mlx5_0/node_guid", "0x0000000000000001");
  EXPECT_THAT(run_script({"--tries", "1"}), FieldsAre(1, _, HasSubstr("no_device at node00001")));
  EXPECT_EQ(locate().status, 3);
  // Each of these takes precedence over those before it.
  for (const auto& [file, call] : {std::pair{"mlx5_1/ports/2/gids/0", "node00001 -d mlx5_1 -i 2"},
                                   std::pair{"mlx5_2/node_guid", "node00001 -d mlx5_2 -i 1"},
                                   std::pair{"mlx5_4/ports/1/gids/0", "node00001 -d mlx5_4 -i 1"}}) {
    forget_results();
    add_guid("node00001", file, guid_of("node00001"));
    EXPECT_EQ(run_script().status, 0);
    EXPECT_THAT(dir.read("calls"), AllOf(HasSubstr("node00000 -d mlx5_3 -i 1"), HasSubstr(call)));
  }
}

TEST_F(Runner, TrustsARealGuidOverADeviceName) {
  generate::Blueprint blueprint = generate::torus({2}, 1);
  blueprint.rename(blueprint.find("node00000"), "node00000 mlx5_0");
  use(blueprint);
  ASSERT_EQ(plan().status, 0);
  add_guid("node00000", "mlx5_0/node_guid", "0x0002c903aaaa0101");
  EXPECT_THAT(run_script({"--tries", "1"}), FieldsAre(1, _, HasSubstr("no_device at node00000")));
  add_guid("node00000", "mlx5_1/node_guid", guid_of("node00000"));
  EXPECT_THAT(run_script(), FieldsAre(0, _, HasSubstr("node00000 has it on mlx5_1, not mlx5_0")));
  EXPECT_THAT(dir.read("calls"), AllOf(HasSubstr("node00000 -d mlx5_1"), Not(HasSubstr("mlx5_0"))));

  forget_results();
  dir.write("t/plan.csv", std::regex_replace(dir.read("t/plan.csv"), std::regex(guid_of("node00000")), "0x10000004"));
  EXPECT_THAT(run_script(), FieldsAre(0, _, "")) << "that GUID is made up";
  EXPECT_THAT(dir.read("calls"), HasSubstr("node00000 -d mlx5_0"));
}

TEST_F(Runner, FindsDevicesForACaptureOfIblinkinfo) {
  dir.write("f.topo", read_file(source_path("fuzz/samples/iblinkinfo.two-switches")));
  const Fabric fabric = fabric_of(dir.read("f.topo"));
  dir.write("lfts", tables_text(fabric, shortest_tables(fabric)));
  ASSERT_EQ(plan().status, 0);
  add_guid("h1", "mlx4_0/node_guid", "0x0000000000001020");
  add_guid("h1", "mlx4_0/ports/1/gids/0", "0x0000000000001021");
  add_guid("h1", "mlx4_0/ports/2/gids/0", "0x0000000000001022");
  EXPECT_EQ(run_script().status, 0);
  EXPECT_THAT(dir.read("calls"), HasSubstr("h1 -d mlx4_0 -i 2"));
}

TEST_F(Runner, ProbesOtherLidsOnce) {
  use(generate::fat_tree({{2, 2}, {2}}), 2);
  ASSERT_EQ(plan().status, 0);
  dir.write("other_lids.fail", "always\n");
  const Outcome ran = run_script({"--rounds", "2"});
  EXPECT_THAT(ran, FieldsAre(1, _, AllOf(HasSubstr("answers from the base LID"), Not(HasSubstr("failed")))));
  EXPECT_EQ(ran.out.find("# probe"), ran.out.rfind("# probe"));
  EXPECT_LE(lines("struck"), 2 * 4) << "two tries for each sender";
  EXPECT_THAT(locate(), FieldsAre(3, HasSubstr("--base-lids"), ""));
  EXPECT_THAT(causes(), ElementsAre("other_lid"));

  forget_results();
  ASSERT_EQ(plan({"--base-lids"}).status, 0);
  EXPECT_THAT(run_script(), FieldsAre(0, Not(HasSubstr("probe")), ""));
  EXPECT_EQ(locate().status, 0);
}

TEST_F(Runner, TrustsOtherLidsOnlyAfterAProbeHasRun) {
  use(generate::fat_tree({{2, 2}, {2}}), 2);
  ASSERT_EQ(plan().status, 0);
  const std::vector<std::vector<std::string>> rows = flows();
  const std::string sender = std::ranges::find_if(rows, [](const auto& row) { return row[11] != "0"; })->at(3);
  dir.write(sender + ".rate", "dead\n");
  EXPECT_THAT(run_script(), FieldsAre(1, HasSubstr("those LIDs work here"), HasSubstr("failed: " + sender)));
  EXPECT_THAT(causes(), ElementsAre());
  EXPECT_THAT(locate(), FieldsAre(1, HasSubstr(sender), ""));

  forget_results();
  for (const std::vector<std::string>& row : rows) dir.write(row[3] + ".rate", "dead\n");
  EXPECT_THAT(run_script({"--tries", "1"}), FieldsAre(1, _, HasSubstr("could not tell")));
  EXPECT_THAT(causes(), ElementsAre("other_lid"));
}

TEST_F(Runner, PassesFlagsToBothEnds) {
  plan_three_flows();
  EXPECT_EQ(run_script({"--perftest-flags", "-q 4", "--perftest-flags", "-s 1048576"}).status, 0);
  const std::string calls = dir.read("calls");
  for (const std::string_view call : split(calls, "\n")) EXPECT_THAT(std::string(call), HasSubstr(" -q 4 -s 1048576 "));
  for (const std::string flags :
       {"-q 4; id", "-b", "-Nb", "--bidir", "--dlid=4", "-D 9", "-R", "-w 90", "-y1", "-Nw 90", "4", ""})
    EXPECT_THAT(run_script({"--perftest-flags", flags}), FieldsAre(2, "", HasSubstr("--perftest-flags"))) << flags;
  forget_results();
  EXPECT_EQ(run_script({"--perftest-flags", "--no_such_flag", "--tries", "1"}).status, 1);
  EXPECT_THAT(causes(), ElementsAre("perftest_failed"));
}

TEST_F(Runner, BindsToANumaNode) {
  use(generate::torus({2}, 1));
  ASSERT_EQ(plan().status, 0);
  for (const auto& [host, node] : {std::pair{"node00000", "3\n"}, std::pair{"node00001", "-1\n"}}) {
    add_guid(host, "mlx5_0/node_guid", guid_of(host));
    dir.write(fmt::format("sys/{}/class/infiniband/mlx5_0/device/numa_node", host), node);
  }
  EXPECT_THAT(run_script({"--numa", "auto"}), FieldsAre(0, _, HasSubstr("no NUMA node: node00001")));
  EXPECT_THAT(dir.read("calls"),
              AllOf(HasSubstr("node00000 --cpunodebind=3 --membind=3 -d"), HasSubstr("node00001 -d")));
  forget_results();
  dir.write("node00001.no_numa", "");
  EXPECT_EQ(run_script({"--numa", "0", "--tries", "1"}).status, 1);
  EXPECT_THAT(causes(), ElementsAre("no_numa"));
  dir.write("help", "      --numa_node=<numa_node_id>\n");
  EXPECT_EQ(run_script({"--numa", "0"}).status, 0);
  EXPECT_THAT(dir.read("calls"), HasSubstr("node00001 -d mlx5_0 -i 1 --numa_node=0"));
  EXPECT_EQ(run_script({"--numa", "x"}).status, 2);
  EXPECT_EQ(run_script({"--numa", "1", "--perftest-flags", "--pin_cores=3"}).status, 2);
}

TEST_F(Runner, SoaksAndNamesAHostThatWasSlowInOneRound) {
  plan_three_flows();
  dir.write("node00000.slow_in_round_2", "");
  EXPECT_EQ(run_script({"--rounds", "2"}).status, 0);
  EXPECT_EQ(run_script({"--rounds", "3"}).status, 0);
  EXPECT_EQ(lines("connected"), 9);
  EXPECT_THAT(locate(), FieldsAre(1, AllOf(HasSubstr("node00000"), HasSubstr("slow in 1 of 3 rounds")), ""));
  EXPECT_EQ(run_script({"--soak", "5s"}).status, 0);
  EXPECT_EQ(verdict()["rounds"], 5) << "on the stand-in's clock, a round takes three seconds";
  EXPECT_EQ(run_script({"--soak", "5"}).status, 2);

  forget_results();
  for (const std::string host : {"node00000", "node00002"}) dir.write(host + ".refuse", "always\n");
  EXPECT_THAT(run_script({"--soak", "8h", "--tries", "1"}), FieldsAre(1, _, HasSubstr("round 1 measured no flow")));
}

}  // namespace
}  // namespace ibweave::test
