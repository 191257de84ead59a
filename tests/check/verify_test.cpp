// The verifier, on cases worked by hand and against the naive walker.
#include "verify/verify.h"

#include <gmock/gmock.h>

#include "engines/auto/auto_engine.h"
#include "engines/classic/classic.h"
#include "fabric/builder.h"
#include "formats/tables/routing_files.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/parallel.h"
#include "testing/engines.h"
#include "testing/fabric_text.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"
#include "testing/routing_folder.h"
#include "verify/lane_classes.h"
#include "verify/sl_symmetry.h"
#include "verify/transition.h"

namespace ibweave::test {
namespace {

constexpr verify::Traffic kHosts = verify::Traffic::kBetweenHosts;

Fabric with_data_lanes(const Fabric& fabric, const std::function<std::uint8_t()>& lanes) {
  FabricBuilder builder = to_builder(fabric);
  for (FabricBuilder::DraftCable& cable : builder.cables) cable.link.data_lanes = lanes();
  Warnings ignored;
  return builder.build(ignored);
}

TEST(Ring, NeedsItsDatelineOnRealLanes) {
  const Fabric ring = generate::generate(generate::torus({5}, 1));
  Routing routing = dateline_routing(ring);
  EXPECT_EQ(verify::verify(ring, routing).verdict(kHosts), verify::Verdict::kSafe);
  EXPECT_EQ(verify::verify(ring, routing).lanes, 2);
  EXPECT_EQ(verify::count_asymmetric_pairs(ring, routing.path_sls), 0);
  EXPECT_EQ(verify::verify(ring, routing, {.ignore_path_sls = true}).of(kHosts).credit_loop.size(), 5);

  const verify::Verification narrow = verify::verify(with_data_lanes(ring, [] { return 1; }), routing);
  EXPECT_TRUE(narrow.lanes_folded);
  EXPECT_EQ(narrow.verdict(kHosts), verify::Verdict::kUnsafe);
  routing.sl2vl = uniform_sl2vl(ring, LaneMap(Lane(0)));
  EXPECT_EQ(verify::verify(ring, routing).verdict(kHosts), verify::Verdict::kUnsafe);
}

TEST(Ring, CountsEachPairWithTwoSlsOnce) {
  const Fabric ring = generate::generate(generate::torus({5}, 1));
  const NodeId odd = ring.endpoint(ring.hosts()[2]).node;
  EXPECT_EQ(
      verify::count_asymmetric_pairs(ring, path_sls_from(ring, [&](NodeId from, Lid) { return Sl(from == odd); })), 4);
}

/// The loop must be closed, and each step's packet must really take that turn.
void expect_true_loop(const Fabric& fabric, const Routing& routing, const std::vector<verify::LoopStep>& loop,
                      const NaiveResult& naive, int hosts_needed) {
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const verify::LoopStep& next = loop[(i + 1) % loop.size()];
    EXPECT_TRUE(naive.waits.contains({{loop[i].link, loop[i].lane}, {next.link, next.lane}}));
    const auto [source, lid] = loop[i].cause;
    ASSERT_TRUE(lid.valid());
    if (!source.valid()) continue;
    EXPECT_GE(int{fabric.endpoint(source).sends_data()} + int{fabric.endpoint(fabric.owner(lid)).sends_data()},
              hosts_needed);
    std::vector<PortId> links;
    for (SwitchId at = fabric.endpoint(source).home; at.valid() && links.size() <= 2 * fabric.switches().size();) {
      links.push_back(fabric.port_id(at, routing.tables.port(at, lid)));
      at = links.back().valid() ? fabric.peer_switch(links.back()) : SwitchId();
    }
    const std::array turn = {loop[i].link, next.link};
    EXPECT_TRUE(std::search(links.begin(), links.end(), turn.begin(), turn.end()) != links.end());
  }
}

void expect_agreement(const Fabric& fabric, const Routing& routing, const verify::Verification& result,
                      bool on_sl0 = false) {
  for (int kind = 0; kind < 3; ++kind) {
    SCOPED_TRACE("traffic " + std::to_string(kind));
    const NaiveResult naive = walk_every_pair(fabric, routing, static_cast<Pairs>(kind), on_sl0);
    const verify::TrafficReport& report = result.of(static_cast<verify::Traffic>(kind));
    EXPECT_EQ(report.pairs, naive.pairs);
    EXPECT_EQ(report.disconnected_pairs, naive.disconnected);
    EXPECT_EQ(report.unreachable_pairs, naive.unreachable);
    EXPECT_EQ(report.unproven_pairs, naive.unproven);
    EXPECT_EQ(!report.credit_loop.empty(), naive.credit_loop);
    EXPECT_EQ(!result.multicast_faults.empty(), naive.broken_multicast);
    EXPECT_EQ(result.verdict(static_cast<verify::Traffic>(kind)) == verify::Verdict::kSafe, naive.safe());
    if (kind == 2) {
      EXPECT_EQ(result.lanes, naive.lanes);
    }
    expect_true_loop(fabric, routing, report.credit_loop, naive, 2 - kind);
  }
}

/// Changes one thing about a routing at random.
class Vandal {
 public:
  Vandal(const Fabric& fabric, Random& random) : fabric_(fabric), random_(random) {}

  void change_entry(Routing& routing) {
    const SwitchId id = any_switch();
    const PortNumber port =
        random_.below(8) == 0 ? PortNumber() : PortNumber(random_.below(fabric_.ports(id).size() + 1));
    routing.tables.set(id, any_lid(), port);
  }

  void change_sl(Routing& routing) {
    const NodeId source = fabric_.endpoint(fabric_.owner(any_lid())).node;
    const Lid destination = any_lid();
    const Sl sl = Sl(any_lane());
    routing.path_sls = path_sls_from(fabric_, [&](NodeId node, Lid lid) {
      return node == source && lid == destination ? sl : routing.path_sls.sl(node, lid);
    });
  }

  void change_row(Routing& routing) {
    if (routing.sl2vl.empty() && random_.below(4) > 0) routing.sl2vl = uniform_sl2vl(fabric_, LaneMap());
    const SwitchId id = any_switch();
    LaneMap map;
    for (const Sl sl : IdRange<Sl>(0, kSlCount)) map.set(sl, Lane(any_lane()));
    const PortNumber in = any_port(id);
    routing.sl2vl.set(fabric_, id, in, any_port(id), map);
  }

  void cut_table(Routing& routing) {
    const SwitchId id = any_switch();
    const Lid first = any_lid();
    std::ranges::fill(routing.tables.row(id).subspan(first.index()), PortNumber());
    routing.tables.set_partial_from(id, first);
  }

  /// Lanes that depend on the source, the ports and the SL all at once.
  void scramble_lanes(Routing& routing) {
    routing.path_sls = path_sls_from(fabric_, [&](NodeId, Lid) { return Sl(random_.below(3)); });
    routing.sl2vl = uniform_sl2vl(fabric_, LaneMap());
    for (std::size_t count = 4 * fabric_.switch_ports().size(); count > 0; --count) change_row(routing);
  }

  /// Takes a port, or both ends of a cable, out of a tree or into it.
  void change_tree(MulticastTree& tree) {
    const SwitchId id = any_switch();
    const PortId port = fabric_.port_id(id, any_port(id));
    const bool add = std::erase(tree.ports, port) == 0;
    if (add) tree.ports.push_back(port);
    if (fabric_.peer_switch(port).valid() && random_.below(2) == 0) {
      std::erase(tree.ports, fabric_.port(port).peer);
      if (add) tree.ports.push_back(fabric_.port(port).peer);
    }
    std::ranges::sort(tree.ports);
  }

 private:
  SwitchId any_switch() { return SwitchId(random_.below(fabric_.switches().size())); }
  PortNumber any_port(SwitchId id) { return PortNumber(random_.below(fabric_.ports(id).size())); }
  std::size_t any_lane() { return random_.below(10) == 0 ? 15 : random_.below(3); }
  Lid any_lid() {
    const Endpoint& endpoint = fabric_.endpoint(EndpointId(random_.below(fabric_.endpoints().size())));
    return endpoint.lid + random_.below(endpoint.lid_count());
  }

  const Fabric& fabric_;
  Random& random_;
};

/// Calls `test` with small fabrics, some with few lanes. IBWEAVE_SEEDS=N multiplies their number.
void for_small_fabrics(std::uint64_t first_seed, std::size_t count,
                       const std::function<void(const Fabric&, Random&)>& test) {
  constexpr std::size_t kMostLids = 60;
  const char* const factor = std::getenv("IBWEAVE_SEEDS");
  count *= factor == nullptr ? 1 : std::stoul(factor);
  for (std::uint64_t seed = first_seed; count > 0 && !testing::Test::HasFailure(); ++seed) {
    const Fabric fabric = random_fabric(seed);
    if (fabric.top_lid().index() > kMostLids || fabric.switches().empty()) continue;
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    test(seed % 4 == 0 ? with_data_lanes(fabric, [&] { return 1U << random.below(4); }) : fabric, random);
    --count;
  }
}

Routing classic_or_auto(std::string_view engine, const Fabric& fabric,
                        std::span<const engines::MulticastGroup> groups = {}) {
  engines::EngineResult result = engine_chain(engine).front().route(fabric, {{}, {}, {}, groups, nullptr, {}});
  engines::Solution* const solution = std::get_if<engines::Solution>(&result);
  return solution == nullptr ? engines::route_auto(fabric, {}).routing : std::move(solution->routing);
}

Routing any_routing(const Fabric& fabric, Random& random) {
  switch (random.below(6)) {
    case 0: return {shortest_tables(fabric, random.next())};
    case 1: return classic_or_auto("lash", fabric);
    case 2: return classic_or_auto("dnup", fabric);
    case 3: return classic_or_auto("ftree", fabric);
    default: return engines::route_auto(fabric, {.lanes = 1 + random.below(3)}).routing;
  }
}

TEST(NaiveWalker, AgreesWhereLanesGoByClassesOfWaysIn) {
  std::map<verify::Verdict, std::size_t> verdicts;
  for_small_fabrics(7000, 150, [&](const Fabric& fabric, Random& random) {
    Routing routing{shortest_tables(fabric, random.next())};
    const std::uint64_t seed = random.next();
    for (const PortId in : fabric.switch_ports()) {
      const SwitchId id = fabric.switch_at(in);
      for (const PortId out : fabric.ports(id)) {
        const std::size_t kind = in == out ? 3 : in.index() % 3;
        const Lane lane(fabric.peer_switch(out).valid() ? Random(seed + 4 * out.index() + kind).below(3) : 0);
        routing.sl2vl.set(fabric, id, fabric.port(in).number, fabric.port(out).number, LaneMap(lane));
      }
    }
    ASSERT_TRUE(verify::find_lane_classes({fabric, routing, false}));
    if (random.below(3) == 0) Vandal(fabric, random).change_entry(routing);
    const verify::Verification result = verify::verify(fabric, routing);
    expect_agreement(fabric, routing, result);
    ++verdicts[result.verdict(verify::Traffic::kAll)];
  });
  EXPECT_GT(verdicts[verify::Verdict::kSafe], 10U);
  EXPECT_GT(verdicts[verify::Verdict::kUnsafe], 10U);
}

TEST(NaiveWalker, AgreesOnFilesWithOneEntrySlOrRowCorrupted) {
  std::map<verify::Verdict, std::size_t> verdicts;
  const TempDir dir;
  for_small_fabrics(1, 100, [&](const Fabric& fabric, Random& random) {
    const Routing good = any_routing(fabric, random);
    for (const auto change : {&Vandal::change_entry, &Vandal::change_entry, &Vandal::change_sl, &Vandal::change_row}) {
      Routing routing = good;
      (Vandal(fabric, random).*change)(routing);
      write_routing(dir, fabric, routing,
                    random.below(2) == 0 ? formats::EntryComments::kGuids : formats::EntryComments::kNone);
      Warnings warnings;
      const verify::Verification result =
          verify::verify(fabric, formats::read_routing(fabric, {dir.path()}, warnings).routing);
      expect_agreement(fabric, routing, result);
      ++verdicts[result.verdict(kHosts)];
    }
  });
  EXPECT_GT(verdicts[verify::Verdict::kSafe], 100);
  EXPECT_GT(verdicts[verify::Verdict::kUnsafe], 50);
  EXPECT_GT(verdicts[verify::Verdict::kUnproven], 5);
}

TEST(NaiveWalker, AgreesOnWreckedRoutings) {
  for_small_fabrics(1'000'000, 120, [](const Fabric& fabric, Random& random) {
    Routing routing = any_routing(fabric, random);
    Vandal vandal(fabric, random);
    for (std::size_t count = random.below(30); count > 0; --count) vandal.change_entry(routing);
    if (random.below(3) == 0) vandal.cut_table(routing);
    if (random.below(2) == 0) vandal.scramble_lanes(routing);
    const bool on_sl0 = random.below(4) == 0;
    expect_agreement(fabric, routing, verify::verify(fabric, routing, {.ignore_path_sls = on_sl0}), on_sl0);
  });
}

TEST(NaiveWalker, AgreesOnMulticastTrees) {
  std::size_t broken = 0;
  for_small_fabrics(2'000'000, 80, [&](const Fabric& fabric, Random& random) {
    std::vector<engines::MulticastGroup> groups = {{.mlid = Lid(0xc000)}, {.mlid = Lid(0xc001)}};
    for (const EndpointId host : fabric.hosts()) groups[random.below(2)].members.push_back(host);
    Routing routing = engines::route_auto(fabric, {}).routing;
    routing.multicast = classic_or_auto("minhop", fabric, groups).multicast;
    for (MulticastTree& tree : routing.multicast) {
      tree.sl = Sl(random.below(4) / 3);
      if (random.below(2) == 0) Vandal(fabric, random).change_tree(tree);
    }
    const verify::Verification result = verify::verify(fabric, routing);
    expect_agreement(fabric, routing, result);
    broken += result.multicast_faults.size();
  });
  EXPECT_GT(broken, 10);
}

TEST(Transition, TwoSafeRoutingsCanLoopWhenMixed) {
  const Fabric ring = generate::generate(generate::torus({3}, 1));
  const Routing direct{shortest_tables(ring)};
  const Endpoint& host = ring.endpoint(ring.hosts()[0]);
  const auto via_neighbour = [&](std::size_t step) {
    const SwitchId from((host.home.index() + step) % 3);
    const Lid other = ring.endpoint(EndpointId((host.home.index() + 3 - step) % 3)).lid;
    Routing routing = direct;
    routing.tables.set(from, host.lid, direct.tables.port(from, other));
    EXPECT_EQ(verify::verify(ring, routing).verdict(kHosts), verify::Verdict::kSafe);
    return routing;
  };
  EXPECT_TRUE(verify::judge_mixtures(ring, direct, via_neighbour(1)).safe());
  const verify::Transition transition = verify::judge_mixtures(ring, via_neighbour(1), via_neighbour(2));
  EXPECT_EQ(transition.looping_lid, host.lid);
  EXPECT_EQ(transition.forwarding_loop.size(), 2);
}

TEST(Transition, NamesTheLowestLidThatCanCircle) {
  const Fabric fabric = generate::generate(generate::fat_tree({{40, 30}, {2}}));
  const Routing before{shortest_tables(fabric)};
  Routing after = before;
  std::vector<Lid> looping;
  for (const EndpointId id : fabric.hosts()) {
    const Endpoint& host = fabric.endpoint(id);
    const SwitchId leaf = fabric.endpoint(fabric.hosts()[0]).home;
    if (host.home == leaf) continue;
    after.tables.set(leaf, host.lid, PortNumber(42));  // by the other spine, which is harmless
    if (host.lid.index() < 1100) continue;
    after.tables.set(host.home, host.lid, PortNumber(41));
    looping.push_back(host.lid);
  }
  const verify::Transition transition = verify::judge_mixtures(fabric, before, after);
  EXPECT_EQ(transition.looping_lid, std::ranges::min(looping));
  EXPECT_EQ(transition.forwarding_loop.size(), 2);
}

TEST(Transition, RandomMixturesNeverLoopWhereItIsSafe) {
  std::map<bool, std::size_t> counts;
  for_small_fabrics(3'000'000, 80, [&](const Fabric& fabric, Random& random) {
    const Routing before = any_routing(fabric, random);
    Routing after = random.below(2) == 0 ? any_routing(fabric, random) : before;
    Vandal(fabric, random).change_entry(after);
    if (random.below(4) == 0) Vandal(fabric, random).change_sl(after);
    const auto kind = static_cast<int>(random.below(3));
    const auto loops = [&](const Routing& routing) {
      return walk_every_pair(fabric, routing, Pairs(kind)).credit_loop;
    };
    EXPECT_EQ(verify::judge_mixtures(fabric, after, after, verify::Traffic(kind)).safe(), !loops(after));
    const bool safe = verify::judge_mixtures(fabric, before, after, verify::Traffic(kind)).safe();
    ++counts[safe];
    for (int round = 0; safe && round < 4; ++round) {
      Routing mixed = random.below(2) == 0 ? before : after;
      mixed.sl2vl = (random.below(2) == 0 ? before : after).sl2vl;
      for (const SwitchId id : fabric.switches()) {
        std::ranges::copy((random.below(2) == 0 ? before : after).tables.row(id), mixed.tables.row(id).begin());
      }
      EXPECT_FALSE(loops(mixed));
    }
  });
  EXPECT_GT(std::min(counts[true], counts[false]), 5);
}

TEST(Verify, SeesOneBadEntryAnywhereInALargeTable) {
  const Fabric fabric = generate::generate(generate::mesh({70}, 1), {.lmc = 6});
  Routing routing{shortest_tables(fabric)};
  ASSERT_GT(fabric.top_lid().index(), 4097);
  EXPECT_EQ(verify::verify(fabric, routing).verdict(verify::Traffic::kAll), verify::Verdict::kSafe);
  for (const Lid lid : {Lid(4095), Lid(4096), fabric.top_lid()}) {
    ASSERT_TRUE(fabric.owner(lid).valid());
    for (const SwitchId id : fabric.switches()) {
      const PortNumber good = std::exchange(routing.tables.row(id)[lid.index()], PortNumber());
      EXPECT_GT(verify::verify(fabric, routing).of(verify::Traffic::kAll).unreachable_pairs, 0);
      routing.tables.set(id, lid, good);
    }
  }
}

TEST(Verify, FindsTheSameOnAnyNumberOfThreads) {
  const Fabric fabric = generate::generate(generate::torus({8, 8}, 4));
  Routing routing{shortest_tables(fabric, 1)};
  Random random(1);
  for (int count = 0; count < 200; ++count) Vandal(fabric, random).change_entry(routing);
  const auto findings = [&](std::size_t threads) {
    std::vector<std::tuple<std::size_t, std::uint64_t, verify::Path>> found;
    run_with_threads(threads, [&] {
      const verify::TrafficReport report = verify::verify(fabric, routing).of(verify::Traffic::kAll);
      for (const verify::Fault& fault : report.faults)
        found.emplace_back(fault.where.index(), fault.pairs, fault.example);
      for (const verify::LoopStep& step : report.credit_loop) found.emplace_back(step.link.index(), 0, step.cause);
    });
    return found;
  };
  EXPECT_GT(findings(1).size(), 50);
  EXPECT_TRUE(findings(1) == findings(4));
}

}  // namespace
}  // namespace ibweave::test
