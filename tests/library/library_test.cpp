// The public library, through its header alone. What is tested here must keep working.
#include <future>

#include <gmock/gmock.h>

#include "ibweave/ibweave.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Library : public testing::Test {
 protected:
  [[nodiscard]] Fabric generated(const Arguments& shape) const {
    return read_fabric(dir_.write("fabric", run_ibweave(Arguments{"gen"} + shape).out));
  }
  [[nodiscard]] const TempDir& dir() const { return dir_; }

 private:
  TempDir dir_;
};

TEST_F(Library, LeavesUnprovenWhatTheFilesLeaveOpen) {
  const std::string cases = source_path("tests/cases/");
  const Tables partial =
      read_tables(read_fabric(cases + "incomplete-table/fabric.topo"), cases + "incomplete-table/tables");
  EXPECT_EQ(check(partial).safety(), Safety::kUnproven);
  EXPECT_THROW(write_tables(partial, dir() / "out"), Refused);

  const Tables tables =
      read_tables(read_fabric(cases + "adaptive/ibdiagnet2.db_csv"), cases + "adaptive/opensm-lfts.dump");
  EXPECT_THAT(check(tables).open_questions(), testing::ElementsAre(HasSubstr("AR_INFO")));
  const Report report = check(tables, Scope::kHosts, Options().assume("static").threads(1));
  EXPECT_EQ(report.safety(), Safety::kSafe);
  EXPECT_THAT(report.assumptions(), testing::Contains(HasSubstr("AR_INFO")));
  EXPECT_EQ(check(repair(tables.fabric(), tables)).safety(), Safety::kSafe);
  EXPECT_THROW(static_cast<void>(Options().assume("luck")), BadInput);
}

TEST_F(Library, ScoresLintsTracesAndUpdatesAsTheCommandsDo) {
  const Fabric fabric = generated({"tree", "--radix", "8", "--fail-cables", "1"});
  const auto printed = [&](const Arguments& arguments) {
    const std::string out = run_ibweave(arguments + Arguments{"--json"}).out;
    return out.substr(0, out.size() - 1);
  };
  const std::string file = dir() / "fabric";
  const std::string old = dir() / "old";
  write_tables(route(fabric), old);
  const Tables tables = read_tables(fabric, old);
  const Score figures = score(tables);
  EXPECT_EQ(figures.json(), printed({"score", file, old}));
  EXPECT_GT(figures.ebb(), 0.5);
  EXPECT_GE(figures.max_routes(), 28);
  EXPECT_DOUBLE_EQ(figures.mean_hops(), 2.0 * 28 / 31);

  EXPECT_EQ(lint(fabric).json(), printed({"lint", file}));
  EXPECT_EQ(lint(fabric).findings().at(0).kind, "missing_cable");
  EXPECT_EQ(lint(fabric.without("leaf0"), fabric).findings().at(0).severity, Severity::kWarning);

  const Trace way = trace(tables, "node00000", "node00031");
  EXPECT_EQ(way.json(), printed({"trace", file, old, "node00000", "node00031"}));
  EXPECT_EQ(way.arrival(), Safety::kSafe);
  EXPECT_EQ(way.hops().size(), 4U);
  EXPECT_THROW(trace(tables, "node00000", "nobody"), BadInput);

  const Update stages = update(tables, repair(fabric.without("spine0"), tables), dir() / "stages");
  EXPECT_TRUE(stages.is_hitless());
  EXPECT_EQ(stages.safety(), Safety::kSafe);
  ASSERT_EQ(stages.folders().size(), stages.stages());
  const Tables running = read_tables(fabric.without("spine0"), stages.folders().back());
  EXPECT_THROW(update(running, running, dir() / "stages"), BadInput);
}

TEST_F(Library, PlansNoUpdateOfAdaptiveTablesUnlessToldThatTheyAreStatic) {
  const std::string cases = source_path("tests/cases/adaptive/");
  const Tables tables = read_tables(read_fabric(cases + "ibdiagnet2.db_csv"), cases + "safe.far");
  EXPECT_EQ(update(tables, tables).safety(), Safety::kUnproven);
  EXPECT_EQ(update(tables, tables, {}, Options().assume("static")).safety(), Safety::kSafe);
}

TEST_F(Library, ReportsProgressAndStopsWhenAsked) {
  const Fabric fabric = read_graph(dir().write("edges", "a b\nb c\nc d\nd e\ne a\na c\n"), 3);
  EXPECT_EQ(fabric.hosts().size(), 15U);
  std::size_t reports = 0;
  const auto count = [&](std::string_view /*stage*/, std::size_t done, std::size_t total) {
    return ++reports > 0 && done <= total;
  };
  EXPECT_EQ(check(route(fabric, Options().progress(count))).safety(), Safety::kSafe);
  EXPECT_GT(reports, 1U);
  const Options stop = Options().progress([](std::string_view, std::size_t, std::size_t) { return false; });
  EXPECT_THROW(route(fabric, stop), Stopped);
  EXPECT_THROW(write_tables(route(fabric), dir() / "out", stop), Stopped);
  EXPECT_FALSE(dir().has("out"));
}

TEST_F(Library, WritesWhatTheCommandWritesAndReadsItBack) {
  const Fabric fabric = generated({"torus", "8", "--hosts", "1"});
  EXPECT_EQ(fabric.switches().size(), 8U);
  EXPECT_THAT(fabric.warnings(), testing::IsEmpty());
  const Tables tables = route(fabric, Options().lanes(2).threads(1));
  const std::vector<std::string> files = write_tables(tables, dir() / "library");
  ASSERT_EQ(run_ibweave({"route", dir() / "fabric", "--lanes", "2", "-o", dir() / "command"}).status, 0);
  EXPECT_THAT(files, testing::Contains("opensm-lfts.dump"));
  for (const std::string& file : files) EXPECT_EQ(dir().read("library/" + file), dir().read("command/" + file));

  const Tables read = read_tables(fabric, dir() / "command");
  const Report report = check(read, Scope::kAll);
  EXPECT_EQ(report.safety(), Safety::kSafe);
  EXPECT_EQ(report.pairs(), 16U * 15);
  EXPECT_EQ(report.lanes(), 2U);
  EXPECT_EQ(write_tables(read, dir() / "again"), files);
  const std::uint64_t first = fabric.switches().front();
  EXPECT_EQ(read.port(first, fabric.lid(first).value()), 0);
  for (const std::uint64_t host : fabric.hosts())
    EXPECT_EQ(read.port(first, fabric.lid(host).value()).value(), tables.port(first, fabric.lid(host).value()));
  EXPECT_EQ(read.port(first, 0xffff), std::nullopt);
  EXPECT_EQ(read.port(0, 1), std::nullopt);
  EXPECT_EQ(fabric.lid(0), std::nullopt);
  EXPECT_EQ("ibweave " + version() + "\n", run_ibweave({"--version"}).out);
}

TEST_F(Library, RepairsTablesOfAnEarlierFabricFromSeveralThreads) {
  const Tables old = route(generated({"tree", "--radix", "8"}));
  const Fabric damaged = old.fabric().without("spine[0-1],leaf2:7");
  EXPECT_EQ(damaged.switches().size(), 10U);
  write_tables(old, dir() / "old");
  EXPECT_GT(check(read_tables(old.fabric().without("leaf2:7"), dir() / "old")).unreachable_pairs(), 0U);
  auto sparing = std::async(std::launch::async, [&] { return repair(damaged, old, Options().max_changes(0)); });
  const Tables repaired = repair(damaged, old);
  EXPECT_EQ(check(repaired, Scope::kAll).safety(), Safety::kSafe);
  EXPECT_GT(repaired.changed(), 0U);
  EXPECT_LE(sparing.get().changed(), repaired.changed());
  EXPECT_THAT(repaired.notes().front(), HasSubstr("Repaired"));
  EXPECT_GT(check(route(damaged.without("spine[2-3]"))).disconnected_pairs(), 0U);
}

TEST_F(Library, SaysNoAndWritesNothingUnsafe) {
  const Fabric ring = generated({"torus", "8", "--hosts", "1"});
  EXPECT_THAT([&] { route(ring, Options().engine("ftree")); }, ThrowsMessage<Refused>(HasSubstr("ftree refuses")));
  const Tables looping = route(ring, Options().engine("ar_ftree,ftree,minhop"));
  EXPECT_THAT(looping.notes().at(0), HasSubstr("ar_ftree is an adaptive routing engine"));
  EXPECT_EQ(check(looping).safety(), Safety::kUnsafe);
  EXPECT_EQ(check(looping).credit_loop().size(), 8U);
  EXPECT_THROW(write_tables(looping, dir() / "routes"), Refused);
  EXPECT_FALSE(dir().has("routes"));

  write_tables(route(ring), dir() / "routes");
  const std::string text = dir().read("routes/opensm-lfts.dump");
  const Tables partial = read_tables(ring, dir().write("cut", text.substr(0, text.rfind("Unicast"))));
  EXPECT_EQ(check(partial).safety(), Safety::kUnproven);
  EXPECT_THROW(write_tables(partial, dir() / "routes"), Refused);
}

TEST_F(Library, ReportsBadInput) {
  const Fabric fabric = generated({"tree", "--radix", "4"});
  EXPECT_THAT([&] { read_fabric(dir() / "nothing"); }, ThrowsMessage<BadInput>(HasSubstr("nothing")));
  EXPECT_THAT([&] { return fabric.without("nobody"); }, ThrowsMessage<BadInput>(HasSubstr("nobody")));
  EXPECT_THROW(read_tables(fabric, dir() / "fabric"), BadInput);
  EXPECT_THROW(write_tables(route(fabric), dir() / "fabric"), BadInput);
  EXPECT_THAT([] { return Options().engine("best"); }, ThrowsMessage<BadInput>(HasSubstr("best")));
  EXPECT_THAT([] { return Options().lanes(16); }, ThrowsMessage<BadInput>(HasSubstr("1 to 15")));
}

}  // namespace
}  // namespace ibweave::test
