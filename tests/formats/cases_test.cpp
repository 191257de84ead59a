// The program on the small files of tests/cases, each of which stands for a fault of real captures, and on real ones.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "reading.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Outcome in_case(const std::string& name, const Arguments& arguments) {
  return run_ibweave(arguments, {.directory = source_path("tests/cases/" + name)});
}

/// Switches, CA ports and cables, from `info --json`.
std::string counts_of(const Outcome& info) {
  EXPECT_EQ(info.status, 0) << info;
  const nlohmann::json facts = nlohmann::json::parse(info.out);
  return fmt::format("{} {} {}", facts["switches"].dump(), facts["ca_ports"].dump(), facts["cables"].dump());
}

TEST(Cases, OddlyWrittenCapturesReadWholeAndRouteWithoutAWord) {
  for (const auto& [name, file] : {std::pair("lid-65535", "fabric.topo"),
                                   {"tabs-lost", "fabric.topo"},
                                   {"chassis-guid", "fabric.topo"},
                                   {"lst-newline-in-name", "subnet.lst"}}) {
    const Outcome info = in_case(name, {"info", file, "--json"});
    EXPECT_EQ(counts_of(info), "4 4 8") << name;
    EXPECT_EQ(info.err, "") << name;
    EXPECT_EQ(in_case(name, {"route", file}).status, 0) << name;
  }
}

TEST(Cases, Lid65535IsNoLid) {
  EXPECT_THAT(in_case("lid-65535", {"info", "fabric.topo", "--json"}).out, HasSubstr("\"ports_without_lid\": 2"));
  const Outcome lint = in_case("lid-65535", {"lint", "fabric.topo"});
  EXPECT_THAT(lint.out, AllOf(HasSubstr("LID"), HasSubstr("n01 HCA-1"))) << lint;
}

TEST(Cases, CapturesThatLackSomethingReadWithOneWarning) {
  for (const auto& [name, file, counts, warning] :
       {std::tuple("port-not-available", "iblinkinfo.txt", "6 7 15", "iblinkinfo.txt:23: the link is up"),
        {"switches-only", "switches-only-l.txt", "4 4 8", "a cut would not show"}}) {
    const Outcome info = in_case(name, {"info", file, "--json"});
    EXPECT_EQ(counts_of(info), counts) << name;
    EXPECT_THAT(split(info.err, "\n"), testing::ElementsAre(HasSubstr(warning)));
  }
}

TEST(Cases, TodaysFormatsAndSystemTypesAreRead) {
  for (const auto& [name, file] : {std::pair("known-file-not-named", "ibdiagnet2.net_dump"),
                                   {"topo-current-types", "plain.topo"},
                                   {"topo-current-types", "server.topo"}}) {
    const Outcome info = in_case(name, {"info", file, "--json"});
    EXPECT_EQ(counts_of(info), "1 2 2") << file;
    EXPECT_EQ(info.err, "") << file;
  }
}

TEST(Cases, AListOfSwitchesGetsOneError) {
  const Outcome info = in_case("known-file-not-named", {"info", "ibswitches.txt"});
  EXPECT_EQ(info.status, 2);
  EXPECT_THAT(split(info.err, "\n"), testing::ElementsAre(AllOf(HasSubstr("no cables"), HasSubstr("from ibswitches"))));
}

TEST(Cases, OnlyASwitchsFirstPrivateTableIsRead) {
  const Outcome check = in_case("fdbs-plft-line", {"check", "fabric.topo", "ibdiagnet2.fdbs"});
  EXPECT_EQ(check.status, 0) << check;
  EXPECT_EQ(check.err, "");
  const TempDir dir;
  const std::string two = read_file(source_path("tests/cases/fdbs-plft-line/ibdiagnet2.fdbs")) + "PLFT_NUM: 1\n";
  const Outcome refused = in_case("fdbs-plft-line", {"check", "fabric.topo", dir.write("two", two)});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("several private tables"));
  for (const auto& [number, error] : {std::pair("0x1", "several private tables"),
                                      {"abc", "expected the number of a private table"},
                                      {"0abc", "expected the number of a private table"},
                                      {"", "expected the number of a private table"}}) {
    const std::string odd = dir.write("odd", replaced(two, "PLFT_NUM: 1", fmt::format("PLFT_NUM: {}", number)));
    EXPECT_THAT(in_case("fdbs-plft-line", {"check", "fabric.topo", odd}), testing::FieldsAre(2, "", HasSubstr(error)));
  }
}

Outcome route_case(const std::string& name, const Arguments& flags) {
  return in_case(name, Arguments{"route", "fabric.topo", "--json"} + flags);
}

std::string engine_of(const Outcome& routed) {
  EXPECT_EQ(routed.status, 0) << routed;
  return nlohmann::json::parse(routed.out)["engine"];
}

TEST(Cases, AChainPassesOverNvidiasEngines) {
  const std::string note = "ar_updn is an adaptive routing engine of NVIDIA's";
  const Outcome conf = route_case("nvidia-engine", {"-F", "default.conf"});
  EXPECT_EQ(engine_of(conf), "updn");
  EXPECT_THAT(conf.err, AllOf(HasSubstr("default.conf:1: " + note), HasSubstr("Only its static tables are modelled")));
  const Outcome chain = route_case("nvidia-engine", {"-R", "ar_updn,pqft,dnup"});
  EXPECT_EQ(engine_of(chain), "dnup");
  EXPECT_THAT(chain.err, AllOf(HasSubstr(note), HasSubstr("pqft is an engine of NVIDIA's")));
  EXPECT_EQ(route_case("nvidia-engine", {"-F", "default.conf", "-R", "auto"}).err, "");
  EXPECT_THAT(in_case("nvidia-engine", {"score", "fabric.topo", "--engines", "ar_updn,auto"}).err,
              HasSubstr(note + " subnet manager, which ibweave does not have; passing"));

  const Outcome alone = route_case("nvidia-engine", {"-R", "ar_updn"});
  EXPECT_EQ(alone.status, 2);
  EXPECT_THAT(alone.err, AllOf(HasSubstr(note), HasSubstr("-R updn")));

  const TempDir dir;
  const auto with_conf = [&](const std::string& list) {
    return route_case("nvidia-engine", {"-F", dir.write("conf", "routing_engine " + list + "\n")});
  };
  EXPECT_EQ(engine_of(with_conf("ar_ftree,no_fallback")), "ftree");
  EXPECT_EQ(engine_of(with_conf("ar_dor")), "minhop");
  EXPECT_EQ(with_conf("ar_dor,no_fallback").status, 2);
}

TEST(Cases, APortGroupNamesRoots) {
  const Outcome routed = in_case("nvidia-root-file", {"route", "fabric.topo", "-F", "opensm.conf", "--explain"});
  EXPECT_EQ(routed.status, 0) << routed;
  std::vector<std::string_view> roots = split(routed.out, "\n");
  std::erase_if(roots, [](std::string_view line) { return line.find("rank 0") == std::string_view::npos; });
  EXPECT_THAT(roots, testing::ElementsAre(HasSubstr("spine0"), HasSubstr("spine1"))) << routed;
  const Outcome hinted = route_case("nvidia-root-file", {"-F", "opensm.conf", "-R", "auto"});
  EXPECT_EQ(engine_of(hinted) + hinted.err, "auto");
  EXPECT_THAT(route_case("nvidia-root-file", {"-a", "roots.conf"}).err,
              HasSubstr("roots.conf:1: 'top_tier' is not a GUID, nor a port group"));
}

TEST(Cases, AFileThatOpensmConfNamesAndLacksStopsOnlyTheEnginesThatNeedIt) {
  const std::string cause = "copied.conf:2: root_guid_file names /nonexistent/ufm/roots.conf";
  const Outcome classic = route_case("nvidia-root-file", {"-F", "copied.conf"});
  EXPECT_EQ(classic.status, 2);
  EXPECT_THAT(classic.err, HasSubstr("error: " + cause));
  const Outcome hinted = route_case("nvidia-root-file", {"-F", "copied.conf", "-R", "auto"});
  EXPECT_EQ(engine_of(hinted), "auto");
  EXPECT_THAT(hinted.err, HasSubstr("warning: " + cause));
  EXPECT_THAT(route_case("nvidia-root-file", {"-F", "copied.conf", "-R", "minhop"}).err, Not(HasSubstr(cause)));
  EXPECT_EQ(route_case("nvidia-root-file", {"-a", "/nonexistent"}).status, 2);

  const TempDir dir;
  const std::string conf = dir.write("conf", "root_guid_file roots.conf\npgrp_policy_file lost\ncn_guid_file lost\n");
  const Outcome ungrouped = route_case("nvidia-root-file", {"-F", conf, "-R", "auto"});
  EXPECT_EQ(engine_of(ungrouped), "auto");
  EXPECT_THAT(ungrouped.err,
              AllOf(HasSubstr("conf:2: pgrp_policy_file names lost"), HasSubstr("conf:3: cn_guid_file names lost")));
}

TEST(Cases, AMissingFileOfGroupsCostsOnlyTheRootsThatNameOne) {
  const TempDir dir;
  const auto route_with = [&](const std::string& roots, const char* engine) {
    const std::string conf = fmt::format("root_guid_file {}\npgrp_policy_file lost\n", dir.write("roots", roots));
    return route_case("nvidia-root-file", {"-F", dir.write("conf", conf), "-R", engine});
  };
  const Outcome mixed = route_with("top_tier\n0x1234\nspine0\n", "auto");
  EXPECT_EQ(engine_of(mixed), "auto");
  EXPECT_THAT(mixed.err, AllOf(HasSubstr("roots:1: ignored 'top_tier'"), HasSubstr("roots:2: ignored 0x"),
                               Not(HasSubstr("roots:3"))));
  EXPECT_THAT(route_with("0x1234\n", "auto").err, HasSubstr("no root is left"));
  EXPECT_EQ(route_with("top_tier\nspine0\n", "updn").status, 2);
}

TEST(RealFiles, EveryWholeFabricIsDescribedAndRoutedSafely) {
  SKIP_WITHOUT_REAL_FILES();
  for (const auto& [name, counts, is_whole] : real_fabrics()) {
    if (!is_whole) continue;
    EXPECT_EQ(counts_of(run_ibweave({"info", real_path(name), "--json"})), counts) << name;
    const Outcome routed =
        run_ibweave({"route", real_path(name), "--effort", "fast", "--json"}, {.limit = std::chrono::minutes(15)});
    EXPECT_EQ(routed.status, 0) << name << routed;
    EXPECT_THAT(routed.out, HasSubstr("\"verdict\": \"safe\"")) << name;
  }
}

}  // namespace
}  // namespace ibweave::test
