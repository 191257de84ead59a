#include <gmock/gmock.h>

#include "api/files.h"
#include "api/flows.h"
#include "diagnose/suspects.h"
#include "fabric/describe.h"
#include "fabric/workload.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/random.h"
#include "testing/command_test.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

enum class Ailment : std::uint8_t { kNone, kNarrow, kErrors, kFlaps, kStall };

/// A job on a busy fabric, with two samples of counters. Healthy links have old errors, a trickle of new ones, and
/// waiting that follows their load within a factor of three either way. Faults off the job's links must not count.
class JobSimulation {
 public:
  JobSimulation(const Fabric& fabric, const Routing& routing, std::uint64_t seed)
      : fabric_(fabric), routing_(routing), random_(seed) {
    hosts_ = hosts_by_name(fabric);
    if (seed % 2 == 0) random_.shuffle(hosts_);
    const std::size_t size = 8 + random_.below(56);
    hosts_.erase(hosts_.begin(), hosts_.begin() + static_cast<std::ptrdiff_t>(random_.below(hosts_.size() - size)));
    hosts_.resize(size);
    flows_ = api::follow_flows(fabric, routing, hosts_, hosts_, analysis::Pairing::kAllToAll);
  }

  /// Whether the first suspect is the bad cable, or for kNone whether there is no suspect.
  bool is_diagnosed(Ailment ailment) {
    const diagnose::JobLinks job(fabric_, hosts_, flows_);
    const PortId bad = job.links[random_.below(job.links.size())];
    CounterHistory counters{CounterSample(fabric_), CounterSample(fabric_)};
    const IdVector<PortId, std::uint64_t> backlog = ailment == Ailment::kNarrow || ailment == Ailment::kStall
                                                        ? back_pressure(job, bad, ailment)
                                                        : IdVector<PortId, std::uint64_t>(fabric_.ports().size());
    const bool is_calm = random_.below(2) == 0;  // so most links never wait
    for (const PortId port : fabric_.ports()) {
      const auto count = [&](Counter counter, std::uint64_t old, std::uint64_t gain) {
        counters.before.add(port, counter, CounterWidth::kExtended, old);
        counters.now.add(port, counter, CounterWidth::kExtended, old + gain);
      };
      const bool has_errors =
          (port == bad && ailment == Ailment::kErrors) || (!job.uses_cable(port) && random_.below(50) == 0);
      count(Counter::kSymbolErrors, random_.below(20) == 0 ? random_.below(5000) : 0,
            has_errors               ? 30 + random_.below(5000)
            : random_.below(30) == 0 ? random_.below(4)
                                     : 0);
      count(Counter::kLinkDowned, random_.below(5),
            port == bad && ailment == Ailment::kFlaps ? 1 + random_.below(9) : 0);
      const auto usual = static_cast<std::uint64_t>(1000 * job.load[port]);
      count(Counter::kXmitWait, random_.below(1'000'000'000),
            (is_calm && random_.below(5) > 0 ? 0 : (usual + 500) * (10 + random_.below(80)) / 30) + backlog[port]);
      count(Counter::kXmitData, 0, 400 * (usual + 500));
    }
    const Fabric narrowed = with_link_narrowed(ailment == Ailment::kNarrow ? bad : PortId());
    const std::vector suspects = diagnose::find_suspects({narrowed, hosts_, flows_}, &counters);
    if (ailment == Ailment::kNone) return suspects.empty();
    return !suspects.empty() && (suspects[0].port == bad || suspects[0].port == fabric_.port(bad).peer);
  }

 private:
  /// Each flow over the bad link makes the links before it wait. A stalled link waits too, and a narrow one does not.
  [[nodiscard]] IdVector<PortId, std::uint64_t> back_pressure(const diagnose::JobLinks& job, PortId bad,
                                                              Ailment ailment) const {
    const auto each =
        static_cast<std::uint64_t>(100'000 * std::max(1.0, static_cast<double>(hosts_.size()) / job.load[bad]));
    IdVector<PortId, std::uint64_t> ticks(fabric_.ports().size());
    const NextHops routes(fabric_, routing_.tables);
    for (const EndpointId from : hosts_) {
      for (const EndpointId to : hosts_) {
        std::vector<PortId> path = {fabric_.endpoint(from).port};
        routes.follow(fabric_.endpoint(from).home, fabric_.endpoint(to).lid,
                      [&](PortId link) { path.push_back(link); });
        path.push_back(fabric_.port(fabric_.endpoint(to).port).peer);
        const auto at = std::ranges::find(path, bad);
        if (from == to || at == path.end()) continue;
        for (const PortId link : std::span(path.begin(), at + (ailment == Ailment::kStall ? 1 : 0)))
          ticks[link] += each;
      }
    }
    return ticks;
  }

  [[nodiscard]] Fabric with_link_narrowed(PortId link) const {
    FabricBuilder builder = to_builder(fabric_);
    for (FabricBuilder::DraftCable& cable : builder.cables) {
      for (const DraftPort end : {cable.near, cable.far}) {
        if (fabric_.find_port(builder.nodes[end.node].node.guid, end.number) == link) cable.link.width = 2;
      }
    }
    Warnings warnings;
    return builder.build(warnings);
  }

  const Fabric& fabric_;
  const Routing& routing_;
  Random random_;
  std::vector<EndpointId> hosts_;
  analysis::FlowReport flows_;
};

TEST(Diagnose, PutsTheOneBadLinkFirstAndSparesHealthyJobs) {
  constexpr std::uint64_t kJobs = 20;
  const std::vector<generate::Blueprint> shapes = {
      generate::fat_tree(generate::full_tree_shape(8, 3)), generate::fat_tree({.down = {12, 12}, .up = {6}}),
      generate::director_tree({.leaves = 20, .hosts = 6, .directors = 2, .radix = 12, .is_loose = true}, 1),
      generate::dragonfly({4, 3, 2}), generate::torus({5, 5}, 3)};
  std::map<Ailment, std::size_t> right;
  for (const generate::Blueprint& shape : shapes) {
    const Fabric fabric = generate::generate(shape);
    const TempDir dir;
    ASSERT_EQ(run_ibweave({"route", "-", "-o", dir.path()}, {.input = topology_text(fabric)}).status, 0);
    const Routing routing = api::load_routing(fabric, {dir.path()});
    for (std::uint64_t seed = 0; seed < kJobs; ++seed) {
      JobSimulation job(fabric, routing, seed);
      for (const Ailment ailment :
           {Ailment::kNone, Ailment::kNarrow, Ailment::kErrors, Ailment::kFlaps, Ailment::kStall}) {
        right[ailment] += job.is_diagnosed(ailment) ? 1U : 0U;
      }
    }
  }
  for (const auto& [ailment, count] : right)
    EXPECT_GE(count, ailment == Ailment::kNone ? 100 : 95) << static_cast<int>(ailment);
}

using DiagnoseCommand = CommandTest;

TEST_F(DiagnoseCommand, NamesALinkOnWhichAPlacementCrowds) {
  dir.write("fabric", gen_text("tree --down 8,8 --up 8"));
  ASSERT_EQ(ibweave({"route", "fabric", "-R", "ftree", "-o", "routes"}).status, 0);
  EXPECT_EQ(report({"diagnose", "fabric", "routes", "--hosts", "node[00000-00031]"})["suspects"].size(), 0);
  // A whole leaf, and the one host of each other leaf that is reached over the same spine.
  const auto found =
      report({"diagnose", "fabric", "routes", "--hosts", "node[00000-00008,00016,00024,00032,00040,00048,00056]"});
  EXPECT_EQ(found["suspects"].at(0)["evidence"][0]["kind"], "contention");
  EXPECT_EQ(found["suspects"][0]["ends"][0]["name"], "leaf0");
  EXPECT_EQ(found["tightest_link"]["pressure"], 4);
  EXPECT_TRUE(found["test_command"].is_null());
}

TEST_F(DiagnoseCommand, GivesATestThatCoversTheSuspect) {
  const std::string fabric = source_path("tests/cases/counters/ibdiagnet2.db_csv");
  ASSERT_EQ(ibweave({"route", fabric, "-o", "my routes"}).status, 0);
  dir.write("names", "0x0000aa0000000100 \"leaf0\"\n");
  const auto found = report({"diagnose", fabric, "my routes", "--hosts", "n0[0-3]", "--node-name-map", "names"});
  EXPECT_THAT(found["test_command"].get<std::string>(), HasSubstr(" --node-name-map names "));
  ASSERT_EQ(found["suspects"].size(), 1);
  EXPECT_EQ(found["suspects"][0]["ends"][0]["name"], "leaf0");
  EXPECT_EQ(found["suspects"][0]["ends"][0]["port"], 3);
  const Outcome test =
      run({"sh", "-c", build_path(found["test_command"].get<std::string>())}, {.directory = dir.path()});
  EXPECT_EQ(test.status, 0) << test;
  EXPECT_TRUE(dir.has("linktest/run.sh"));
  EXPECT_EQ(report({"diagnose", fabric, "my routes", "--hosts", "n0[0-1]"})["suspects"].size(), 0);
  EXPECT_EQ(ibweave({"diagnose", fabric, "my routes", "--hosts", "n00"}).status, 2);
}

TEST_F(DiagnoseCommand, TellsOfFlowsThatDoNotArrive) {
  const std::string folder = source_path("tests/cases/score-forwarding-loop/");
  const Outcome outcome = ibweave({"diagnose", folder + "fabric.topo", folder + "tables.dump", "--hosts", "*"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("2 flows cannot arrive"));
}

TEST_F(DiagnoseCommand, FindsTheSlowLinkOfARealCluster) {
  SKIP_WITHOUT_REAL_FILES();
  const auto found = report({"diagnose", real_path("with-tables/avakas/ibnetdiscover.txt"),
                             real_path("with-tables/avakas/ibroute"), "--hosts", "node[001-064]"});
  EXPECT_EQ(found["suspects"].at(0)["ends"][0]["name"], "node008 HCA-1");
  EXPECT_THAT(found["suspects"][0]["evidence"][0]["message"].get<std::string>(), HasSubstr("4xDDR"));
}

}  // namespace
}  // namespace ibweave::test
