// `info` and `route` as a user meets them.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json report(const Arguments& arguments, const std::string& topology) {
  const Outcome outcome = run_ibweave(arguments + Arguments{"-", "--json"}, {.input = topology});
  EXPECT_EQ(outcome.status, 0) << outcome;
  return json::parse(outcome.out);
}

TEST(Info, CountsAndNamesTheShape) {
  const std::string topology = gen_text("tree --radix 4 --levels 3 --aggregation-nodes --link 4xHDR --lmc 1");
  const json info = report({"info"}, topology);
  EXPECT_EQ(info["switches"], 20);
  EXPECT_EQ(info["hosts"], 16);
  EXPECT_EQ(info["ca_ports"], 36);
  EXPECT_EQ(info["cables"], 68);
  EXPECT_EQ(info["speeds"]["4xHDR"], 68);
  EXPECT_EQ(info["islands"][0]["shape"], "tree");
  EXPECT_EQ(info["islands"][0]["levels"][2]["switches"], 4);
  EXPECT_THAT(run_ibweave({"info", "-"}, {.input = topology}).out,
              HasSubstr("level 1: 8 switches, 16 hosts, 16 cables up"));
}

TEST(Route, SaysWhatItFoundAndWhatToTypeNext) {
  const TempDir dir;
  const Outcome outcome = run_ibweave({"route", "-", "-o", dir / "routes"}, {.input = gen_text("tree --radix 8")});
  EXPECT_EQ(outcome.status, 0) << outcome;
  for (const char* part : {"a fat tree of 2 levels", "closed form", "safe: every LID", "Busiest", "covers unicast",
                           "opensm -R file,no_fallback -U "}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
  EXPECT_TRUE(dir.has("routes/opensm-ftree-ca-order.dump"));
}

TEST(Route, WritesLaneFilesOnlyWhileTheyAreNeeded) {
  const TempDir dir;
  const std::string fabric = dir.write("ring.topo", gen_text("torus 14 --hosts 1"));
  const auto route_and_check = [&](const char* lanes) {
    json routed = report({"route", "--lanes", lanes, "-o", dir / "routes"}, read_file(fabric));
    const Outcome checked = run_ibweave({"check", fabric, dir / "routes", "--all"});
    EXPECT_EQ(checked.status, 0) << checked;
    return routed;
  };
  const json with_lanes = route_and_check("8");
  EXPECT_EQ(with_lanes["lanes"], 2);
  EXPECT_EQ(with_lanes["lanes_by"], "path_sl");
  EXPECT_TRUE(with_lanes["opensm_command"].is_null());
  EXPECT_TRUE(dir.has("routes/path-sl.dump") && dir.has("routes/sl2vl.dump"));
  EXPECT_EQ(route_and_check("1")["lanes"], 1);
  EXPECT_FALSE(dir.has("routes/path-sl.dump") || dir.has("routes/sl2vl.dump"));
}

TEST(Route, TakesSteeringFromFlagsAndFiles) {
  const TempDir dir;
  const std::string topology = gen_text("tree --radix 8");
  EXPECT_EQ(report({"route"}, topology)["max_routes"], 28);
  EXPECT_GT(report({"route", "--avoid", "spine1", "--effort", "best"}, topology)["max_routes"], 28);
  const std::string jobs = dir.write("jobs", "node[00000-00007]\n");
  EXPECT_THAT(report({"route", "--jobs", jobs}, topology)["notes"].dump(), HasSubstr("traffic"));

  const Outcome bad =
      run_ibweave({"route", "-", "--jobs", dir.write("bad", "node00001\nnobody\n")}, {.input = topology});
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, HasSubstr("bad:2"));
}

TEST(Route, RepairsOldTablesInPlace) {
  const TempDir dir;
  const Arguments from{"route", "--from", dir / "routes"};
  report({"route", "-o", dir / "routes"}, gen_text("tree --radix 8"));
  const std::string damaged = gen_text("tree --radix 8 --fail-cables 1");
  const json least = report(from + Arguments{"--max-changes", "0"}, damaged);
  const json repaired = report(from + Arguments{"-o", dir / "routes"}, damaged);
  EXPECT_GT(least["changed"], 0);
  EXPECT_LE(least["changed"], repaired["changed"]);
  EXPECT_EQ(repaired["transition"]["safe"], false);
  const json again = report(from, damaged);
  EXPECT_EQ(again["changed"], 0);
  EXPECT_EQ(again["transition"]["safe"], true);
  EXPECT_EQ(run_ibweave({"route", "-", "--max-changes", "5"}, {.input = damaged}).status, 2);
}

TEST(Route, ProvesItsTablesForRealFabrics) {
  SKIP_WITHOUT_REAL_FILES();
  for (const char* name : {"topograph-ndr.txt", "loginoff.txt", "ufm-small.txt", "ibtopotool-2.txt"}) {
    EXPECT_EQ(report({"route"}, read_file(real_path("ibnetdiscover/") + name))["verdict"], "safe") << name;
  }
}

}  // namespace
}  // namespace ibweave::test
