// The commands `linktest plan` and `linktest locate`, and the files that they read.
#include "link_test.h"

namespace ibweave::test {
namespace {

using Json = nlohmann::json;
using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

TEST_F(LinkTest, RunsAPlanAndNamesTheSlowHost) {
  ASSERT_THAT(plan({"--locate"}), FieldsAre(0, HasSubstr("to tell them apart"), ""));
  EXPECT_THAT(run_script({"--dry-run"}), FieldsAre(0, HasSubstr("ssh -T -o BatchMode=yes"), ""));
  EXPECT_FALSE(dir.has("calls") || dir.has("t/results.txt"));

  dir.write("node00003.rate", "48.10");
  ASSERT_THAT(run_script({"--parallel", "4"}), FieldsAre(0, HasSubstr("Next:"), ""));
  EXPECT_EQ(verdict()["measured"], lines("t/plan.csv") - 1);
  EXPECT_THAT(locate(), FieldsAre(1,
                                  AllOf(HasSubstr("Suspect   \"node00003 HCA-1\" port 1 -> \"leaf1\" port 2"),
                                        HasSubstr("or the host itself"), HasSubstr("48.1 Gb/s")),
                                  ""));
  EXPECT_EQ(Json::parse(locate({"--json"}).out)["suspects"].size(), 1);
  EXPECT_EQ(plan({"--locate"}).status, 0);
  EXPECT_THAT(plan(), FieldsAre(2, "", HasSubstr("results of another plan")));
}

TEST_F(LinkTest, KeepsDescriptionsOutOfCommandsAndFormulas) {
  generate::Blueprint blueprint = generate::fat_tree({{2, 3}, {2}});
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
  EXPECT_THAT(locate(), FieldsAre(3, HasSubstr("for want of a host name"), ""));

  dir.write("t/plan.csv", std::regex_replace(csv, std::regex("good"), "a;b"));
  EXPECT_THAT(run_script(), FieldsAre(2, "", HasSubstr("is not a plain name")));
  EXPECT_EQ(run_script({"--seconds", "x"}).status, 2);
}

TEST_F(LinkTest, LosesNoEditOfPlanCsv) {
  ASSERT_EQ(plan({"--locate"}).status, 0);
  EXPECT_THAT(plan(), FieldsAre(0, HasSubstr("plan.txt, plan.csv, run.sh in"), ""));
  const std::string fresh = dir.read("t/plan.csv");
  const std::string edited = std::regex_replace(fresh, std::regex("node00001,"), "other,mlx5_1");
  dir.write("t/plan.csv", edited);
  EXPECT_THAT(plan(), FieldsAre(0, HasSubstr("plan.csv.new"), HasSubstr("kept plan.csv")));
  EXPECT_EQ(dir.read("t/plan.csv"), edited);
  EXPECT_EQ(dir.read("t/plan.csv.new"), fresh);

  dir.write("t/plan.csv.old", "older");
  EXPECT_THAT(plan({"--locate"}), FieldsAre(0, _, HasSubstr("is now plan.csv.old2")));
  EXPECT_EQ(dir.read("t/plan.csv.old"), "older");
  EXPECT_EQ(dir.read("t/plan.csv.old2"), edited);
  EXPECT_THAT(dir.read("t/plan.csv"), Not(HasSubstr("other")));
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

constexpr const char* kFormat2 = "# ibweave linktest results, format 2\n";

TEST_F(LinkTest, OpensAndResumesAFolderOfFormat1) {
  const std::string sample = source_path("tests/linktest/format1/");
  dir.write("f.topo", read_file(sample + "fabric.topo"));
  dir.write("lfts", read_file(sample + "tables.txt"));
  for (const std::string name : {"plan.txt", "plan.csv", "results.txt"})
    dir.write("t/" + name, read_file(sample + name));
  EXPECT_THAT(locate(), FieldsAre(1, HasSubstr("23 of 23 flows measured"), ""));
  for (const Json& change : Json::diff(Json::parse(read_file(sample + "locate.json")), verdict()))
    EXPECT_EQ(change["op"], "add") << change;

  // The first flow has a 0 that may be the old runner's own fault.
  const std::string old = std::regex_replace(dir.read("t/results.txt"), std::regex("\n1 1 9 96.50"), "\n1 1 9 0");
  dir.write("t/results.txt", old);
  EXPECT_THAT(locate().err, HasSubstr("results.txt:2: the run.sh that wrote this 0"));
  ASSERT_EQ(plan({"--locate"}).status, 0);
  EXPECT_EQ(dir.read("t/plan.csv"), read_file(sample + "plan.csv"));
  EXPECT_EQ(run_script({"--retry-failed"}).status, 0);
  EXPECT_EQ(lines("connected"), 1);
  EXPECT_THAT(dir.read("t/results.txt"),
              AllOf(testing::StartsWith(old + kFormat2), testing::EndsWith("1 1 9 96.50\n")));
  EXPECT_THAT(locate(), FieldsAre(1, HasSubstr("2 slow"), Not(HasSubstr("wrote this 0"))));
}

TEST_F(LinkTest, ReadsUnmeasuredFlowsAndRefusesBadMarks) {
  ASSERT_EQ(plan().status, 0);
  write_results(kFormat2, "# unmeasured $1 $2 $3 no_login");
  EXPECT_THAT(locate(), FieldsAre(3,
                                  AllOf(HasSubstr("0 of"), HasSubstr("could not start"), HasSubstr("Unproven"),
                                        HasSubstr("not every link was tested"), Not(HasSubstr("Healthy"))),
                                  ""));
  write_results("# round 0\n# unmeasured so far: none\n", "$1 $2 $3 96");
  EXPECT_THAT(locate(), FieldsAre(0, _, "")) << "in format 1, a comment is only a comment";
  for (const auto& [form, message] :
       {std::pair{"# unmeasured $1 $2 $3 bored", "results.txt:2: 'bored' is not a known cause"},
        std::pair{"# unmeasured $1 $2", "is not an unmeasured flow"},
        std::pair{"# unmeasured 9 $2 $3 dropped", "results.txt:2: the plan has no row"},
        std::pair{"# round 3\n# round 2", "results.txt:3: '2' is not a round that can follow round 3"},
        std::pair{"# failed_once $1 $2", "is not a flow that failed once"},
        std::pair{"# round x", "results.txt:2: 'x' is not a round"},
        std::pair{"# ibweave linktest results, format 3", "results.txt:2: the results have format '3'"}}) {
    write_results(kFormat2, form);
    EXPECT_THAT(locate(), FieldsAre(2, "", HasSubstr(message)));
  }
  EXPECT_THAT(run_script(), FieldsAre(2, "", HasSubstr("results.txt:2: this script does not know the format")));
  dir.write("t/results.txt", "1 2 3 9");
  EXPECT_THAT(run_script(), FieldsAre(2, "", HasSubstr("results.txt:1: the line has no end")));
}

TEST_F(LinkTest, JudgesEachRoundAlone) {
  ASSERT_EQ(plan({"--locate"}).status, 0);
  const std::string sound = rows_as("$1 $2 $3 96");
  const std::string lid = std::string(split(sound, " ")[1]);
  const std::string slow = std::regex_replace(sound, std::regex("(\\d+ " + lid + " \\d+) 96"), "$1 40");
  dir.write("t/results.txt", std::string(kFormat2) + "# round 4\n" + rows_as("# unmeasured $1 $2 $3 dropped") +
                                 "# round 5\n" + slow + "# round 6\n" + sound + "# round 7\n" + slow + "# round 8\n" +
                                 slow.substr(0, slow.find('\n') + 1));
  EXPECT_THAT(locate(), FieldsAre(1, AllOf(HasSubstr("slow in 3 of 5 rounds"), HasSubstr("round 5, stage")), ""));
  const Json found = verdict();
  ASSERT_EQ(found["suspects"].size(), 1) << "the last round alone has several";
  EXPECT_EQ(found["suspects"][0]["rounds"], Json({5, 7, 8}));
  EXPECT_EQ(found["measured"], found["flows"]);
  for (const char* key : {"unmeasured_flows", "unmeasured_links", "hidden_links"})
    EXPECT_EQ(found[key].size(), 0) << key;
}

TEST_F(LinkTest, ListsWhatWentWrongInSingleRoundsOfASoak) {
  ASSERT_EQ(plan().status, 0);
  const std::string sound = rows_as("$1 $2 $3 96");
  const std::string flow = sound.substr(0, sound.find(" 96\n"));
  const std::string others = sound.substr(sound.find('\n') + 1);
  const std::string start = kFormat2 + sound + "# round 2\n";
  dir.write("t/results.txt", start + sound);
  EXPECT_EQ(locate().status, 0);

  dir.write("t/results.txt", start + "# failed_once " + flow + "\n" + sound);
  EXPECT_THAT(locate(), FieldsAre(3, AllOf(HasSubstr("Suspects  none"), HasSubstr("round 2, stage 1")), ""));
  EXPECT_EQ(verdict()["failed_once_flows"].size(), 1);

  dir.write("t/results.txt", start + "# unmeasured " + flow + " dropped\n" + others + "# round 3\n" + others);
  EXPECT_THAT(locate(), FieldsAre(3, AllOf(HasSubstr("in some rounds"), HasSubstr("in 1 of 3 rounds")), ""));
  const Json lapses = verdict()["partly_measured_flows"];
  ASSERT_EQ(lapses.size(), 2);
  EXPECT_EQ(lapses[0]["cause"], "not_run");
  EXPECT_EQ(lapses[1]["cause"], "dropped");
  EXPECT_EQ(lapses[1]["missed_rounds"], 1);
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
