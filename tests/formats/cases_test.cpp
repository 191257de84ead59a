// The program on the small files of tests/cases, each of which stands for a fault of real captures, and on real ones.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "reading.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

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
  for (const auto& [name, file] :
       {std::pair("lid-65535", "fabric.topo"), {"tabs-lost", "fabric.topo"}, {"chassis-guid", "fabric.topo"}}) {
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
