// The commands, and run.sh with stand-ins for ssh, srun and ib_write_bw. Nothing here opens a connection.
#include <csignal>
#include <regex>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "testing/fabric_text.h"
#include "testing/hand_routes.h"

namespace ibweave::test {
namespace {

using Json = nlohmann::json;
using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kSsh = R"sh(#!/bin/sh
while case $1 in -o) shift 2 ;; -*) shift ;; *) false ;; esac; do :; done
export HOST=$1 SYSFS_PATH=$WORLD/sys/$1
shift
exec sh -c "$*"
)sh";

constexpr std::string_view kSrun = R"sh(#!/bin/sh
while case $1 in --nodelist=*) export HOST=${1#*=} ;; -*) ;; *) false ;; esac; do shift; done
exec "$@"
)sh";

// A server waits for its client. $WORLD/HOST.rate holds a sender's rate, or "hang".
constexpr std::string_view kWriteBw = R"sh(#!/bin/sh
echo "$HOST $*" >>"$WORLD/calls"
server=
while [ $# -gt 0 ]; do
  case $1 in -p) port=$2; shift ;; -[diSD] | --dlid) shift ;; -F | --report_gbits) ;; -*) exit 1 ;; *) server=$1 ;; esac
  shift
done
if [ -z "$server" ]; then
  touch "$WORLD/$HOST.$port"
  while [ -e "$WORLD/$HOST.$port" ]; do /bin/sleep 0.05; done
  exit 0
fi
[ -e "$WORLD/$server.$port" ] || { echo "Couldn't connect to $server:$port" >&2; exit 1; }
rate=$(cat "$WORLD/$HOST.rate" 2>/dev/null || echo 96.50)
[ "$rate" != hang ] || { touch "$WORLD/hanging"; exec /bin/sleep 60; }
rm "$WORLD/$server.$port"
echo '---------------------------------------------------------------------------------------'
echo ' #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]'
printf ' 65536      552000           0.00               %s  \t\t   0.184000\n' "$rate"
)sh";

/// Three leaves of two hosts under two spines, with LIDs in that order.
class LinkTest : public testing::Test {
 protected:
  LinkTest() {
    use(fat_tree({{2, 3}, {2}}));
    for (const auto& [name, text] :
         {std::pair{"bin/ssh", kSsh}, std::pair{"bin/srun", kSrun}, std::pair{"bin/ib_write_bw", kWriteBw},
          std::pair{"bin/sleep", std::string_view("#!/bin/sh\nexec /bin/sleep \"0.$1\"\n")}}) {
      std::filesystem::permissions(dir.write(name, text), std::filesystem::perms::owner_all);
    }
    // PATH holds nothing else, so the real ssh cannot be found.
    for (const std::string tool :
         {"awk", "cat", "dirname", "grep", "mkdir", "mktemp", "rm", "sh", "timeout", "touch", "tr", "wc"}) {
      const bool in_usr = std::filesystem::exists("/usr/bin/" + tool);
      std::filesystem::create_symlink((in_usr ? "/usr/bin/" : "/bin/") + tool, dir / ("bin/" + tool));
    }
  }

  void use(const Blueprint& blueprint, std::size_t lmc = 0) const {
    const Fabric fabric = generate(blueprint, {.shuffle_addresses = false, .lmc = lmc});
    dir.write("f.topo", topology_text(fabric));
    dir.write("lfts", tables_text(fabric, shortest_tables(fabric, 3)));
  }
  Outcome plan(const Arguments& more = {}) const {
    return run_ibweave(Arguments{"linktest", "plan", "f.topo", "lfts", "-o", "t"} + more, options);
  }
  Outcome locate(const Arguments& more = {}) const {
    return run_ibweave(Arguments{"linktest", "locate", "f.topo", "lfts", "t/plan.txt", "t/results.txt"} + more,
                       options);
  }
  Outcome run_script(const Arguments& arguments = {}) const {
    return run(Arguments{dir / "t/run.sh"} + arguments, options);
  }
  /// Writes each of the plan's rows in a form such as "$1 $2 $3 96".
  void write_results(const std::string& header, const std::string& form) const {
    const std::string rows = std::regex_replace(dir.read("t/plan.txt"), std::regex("#.*\n"), "");
    dir.write("t/results.txt", header + std::regex_replace(rows, std::regex(" *(\\d+) +(\\d+) +(\\d+)"), form));
  }
  std::size_t lines(std::string_view name) const { return split(dir.read(name), "\n").size(); }

  TempDir dir;
  RunOptions options{.directory = dir.path(), .environment = {"PATH=" + dir / "bin", "WORLD=" + dir.path()}};
};

TEST_F(LinkTest, RunsAPlanAndNamesTheSlowHost) {
  ASSERT_THAT(plan({"--locate"}), FieldsAre(0, HasSubstr("to tell them apart"), ""));
  EXPECT_THAT(run_script({"--dry-run"}), FieldsAre(0, HasSubstr("ssh -n -o BatchMode=yes"), ""));
  EXPECT_FALSE(dir.has("calls") || dir.has("t/results.txt"));

  dir.write("node00003.rate", "48.10");
  ASSERT_THAT(run_script({"--parallel", "4"}), FieldsAre(0, HasSubstr("Next:"), ""));
  EXPECT_EQ(lines("t/results.txt"), lines("t/plan.csv"));
  EXPECT_THAT(locate(), FieldsAre(1,
                                  AllOf(HasSubstr("Suspect   \"node00003 HCA-1\" port 1 -> \"leaf1\" port 2"),
                                        HasSubstr("or the host itself"), HasSubstr("48.1 Gb/s")),
                                  ""));
  EXPECT_EQ(Json::parse(locate({"--json"}).out)["suspects"].size(), 1);
  EXPECT_EQ(plan({"--locate"}).status, 0);
  EXPECT_THAT(plan(), FieldsAre(2, "", HasSubstr("results of another plan")));
}

TEST_F(LinkTest, ResumesAfterAnInterruptionAndTimesOut) {
  ASSERT_EQ(plan().status, 0);
  dir.write("node00004.rate", "hang");
  Process script({dir / "t/run.sh", "--srun", "--parallel", "2"}, options);
  script.wait_until([&] { return dir.has("hanging"); });
  script.signal(SIGTERM);
  EXPECT_THAT(script.wait(), FieldsAre(130, _, HasSubstr("interrupted")));
  const std::string kept = dir.read("t/results.txt");
  EXPECT_THAT(kept, AllOf(HasSubstr(" 96.50\n"), Not(HasSubstr(" 0\n"))));

  EXPECT_THAT(run_script({"--srun", "--seconds", "1", "--timeout", "2"}),
              FieldsAre(1, _, HasSubstr("failed: node00004")));
  EXPECT_THAT(dir.read("t/results.txt"), AllOf(testing::StartsWith(kept), HasSubstr(" 0\n")));
  EXPECT_EQ(lines("t/results.txt"), lines("t/plan.csv"));
  EXPECT_EQ(locate().status, 1);

  dir.write("node00004.rate", "95");
  dir.write("calls", "");
  EXPECT_EQ(run_script({"--retry-failed"}).status, 0);
  EXPECT_THAT(dir.read("calls"), Not(testing::ContainsRegex("node0000[0-35] [^\n]* node")));
  EXPECT_THAT(locate(), FieldsAre(0, HasSubstr("Suspects  none"), HasSubstr("earlier result")));
}

TEST_F(LinkTest, FindsDevicesByNameOrGuidAndAimsAtOtherLids) {
  Blueprint blueprint = torus({2}, 1);
  blueprint.rename(blueprint.find("node00000"), "node00000 mlx5_3");
  use(blueprint, 3);
  const Fabric fabric = fabric_of(dir.read("f.topo"));
  const std::string guid = to_string(fabric.node(fabric.endpoint(fabric.hosts()[1]).node).guid).substr(2);
  dir.write("sys/node00001/class/infiniband/mlx5_0/node_guid", "0000:0000:0000:0001\n");
  ASSERT_EQ(Json::parse(plan({"--json"}).out)["untestable"], 0);
  EXPECT_EQ(run_script().status, 1);

  dir.write("sys/node00001/class/infiniband/mlx5_1/node_guid",
            std::regex_replace(guid, std::regex("(....)(?=.)"), "$1:") + "\n");
  EXPECT_EQ(run_script({"--retry-failed"}).status, 0);
  EXPECT_THAT(dir.read("calls"), AllOf(HasSubstr("node00000 -d mlx5_3 -i 1"), HasSubstr("node00001 -d mlx5_1 -i 1"),
                                       HasSubstr("--dlid ")));
}

TEST_F(LinkTest, KeepsDescriptionsOutOfCommandsAndFormulas) {
  Blueprint blueprint = fat_tree({{2, 3}, {2}});
  const std::vector<DraftId> hosts = blueprint.all(Role::kHost);
  blueprint.rename(hosts[0], "$(touch marker) HCA-1");
  blueprint.rename(hosts[1], "=1+1,\x1b[2J");
  blueprint.rename(hosts[2], "-oOption x");
  blueprint.rename(hosts[3], "good mlx`id`0");
  use(blueprint);
  EXPECT_THAT(plan({"--locate"}),
              FieldsAre(0, Not(HasSubstr("\x1b")), AllOf(HasSubstr("3 ports"), Not(HasSubstr("\x1b")))));
  const std::string csv = dir.read("t/plan.csv");
  EXPECT_THAT(csv, AllOf(testing::MatchesRegex("[a-z0-9_,\n]*"), HasSubstr(",good,,")));
  EXPECT_THAT(run_script(), FieldsAre(1, _, HasSubstr("for want of a host name")));
  EXPECT_EQ(locate().status, 3);

  dir.write("t/plan.csv", std::regex_replace(csv, std::regex("good"), "a;b"));
  EXPECT_THAT(run_script(), FieldsAre(2, "", HasSubstr("is not a plain name")));
  EXPECT_EQ(run_script({"--seconds", "x"}).status, 2);
}

TEST_F(LinkTest, LimitsAPlanToHostsOrCables) {
  EXPECT_THAT(plan({"--hosts", "node[00000-00003]", "--exclude", "node00003"}).out,
              HasSubstr("let more hosts take part"));
  EXPECT_THAT(dir.read("t/plan.csv"), Not(testing::ContainsRegex("node0000[345]")));
  const Json one = Json::parse(plan({"--links", "leaf0:1", "--json"}).out);
  EXPECT_EQ(one["flows"], 2);
  EXPECT_EQ(one["stages"], 1);
  EXPECT_THAT(plan({"--hosts", "node00000"}), FieldsAre(2, "", HasSubstr("a flow needs two")));
  EXPECT_THAT(plan({"--links", "node00000", "--exclude", "node00000"}), FieldsAre(1, HasSubstr("no flow can run"), ""));
}

TEST_F(LinkTest, OffersAPlanForSuspectsThatLookAlike) {
  ASSERT_EQ(plan({"--links", "node00000"}).status, 0);
  write_results("", "$1 $2 $3 40");
  EXPECT_THAT(locate({"-o", "again"}),
              FieldsAre(1, AllOf(HasSubstr("cannot tell the next"), HasSubstr("again/run.sh")), HasSubstr("idle")));
  EXPECT_GT(lines("again/plan.csv"), lines("t/plan.csv"));
}

TEST_F(LinkTest, ReadsResultsInAnyCommonFormAndRefusesBadOnes) {
  ASSERT_EQ(plan().status, 0);
  for (const auto& [header, form] :
       {std::pair{"", "$1 $2 $3 96"}, std::pair{"stage\tfrom\tto\tGb/s\n", "$1\t$2\t$3\t96,5"},
        std::pair{"\xef\xbb\xbf\"Stage\",\"From\",\"To\",\"Rate\"\r\n", "$1,$2, $3,\"96.5\"\r"},
        std::pair{"sep=;\na;b;c;d\n", "$1.0;$2;$3;96,5"}}) {
    write_results(header, form);
    EXPECT_THAT(locate(), FieldsAre(0, HasSubstr("Suspects  none"), "")) << form;
  }
  for (const auto& [form, message] :
       {std::pair{"$1 $2 $3 nan", "results.txt:1: 'nan' is not a rate"}, std::pair{"$1 $2 $3 -1", "not a rate"},
        std::pair{"$1 $2 $3", "has no result"}, std::pair{"$1 $2", "has 2 columns"},
        std::pair{"9 $2 $3 96", "the plan has no row"}, std::pair{"$1 $2 999 96", "not the LID of a host"}}) {
    write_results("", form);
    EXPECT_THAT(locate(), FieldsAre(2, "", HasSubstr(message)));
  }
  dir.write("t/plan.txt", dir.read("t/plan.txt") + dir.read("t/plan.txt"));
  EXPECT_THAT(locate(), FieldsAre(2, "", HasSubstr("another flow of stage 1")));
}

TEST_F(LinkTest, PlansForTheTablesOfARealSite) {
  SKIP_WITHOUT_REAL_FILES();
  const std::string site = real_path("with-tables/avakas/");
  const Outcome planned =
      run_ibweave({"linktest", "plan", site + "ibnetdiscover.txt", site + "ibroute", "-o", dir / "t"});
  ASSERT_EQ(planned.status, 0) << planned;
  write_results("", "$1 $2 $3 30");
  // Reading the plan checks that its flows arrive and do not clash.
  const Outcome located = run_ibweave(
      {"linktest", "locate", site + "ibnetdiscover.txt", site + "ibroute", "t/plan.txt", "t/results.txt"}, options);
  EXPECT_THAT(located.out, HasSubstr("Results"));
}

}  // namespace
}  // namespace ibweave::test
